"""Match the blocks of a page with those of its counterpart in another language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lxml import etree

from builder.compare.blocks import Element, TooComplexError, blocks_of, mark_partners, parse, serialise
from builder.compare.clues import ClueFinder
from builder.compare.likeness import Likeness
from builder.compare.outline import Part, PartKind, has_signature, outline
from builder.compare.vocabulary import vocabulary_of
from builder.core.sequences import NEVER, Pair, best_matches, gaps, longest_chain, reach_for
from builder.languages import Language

_HOLE = "member-here"
_RUN_BONUS = 0.35  # translations keep their order, so a match makes the next one likelier
_SURE = 1.2  # a score that needs no support from its place on the page
_TRANSLATED_SHARE = 0.5  # of the shorter page that matches, when one translates the other
_SMALL_PAGE = 2500  # pairs of blocks; a larger one is first cut at its landmarks


def align(
    left_html: str,
    right_html: str,
    languages: tuple[Language, Language],
    *,
    suffixes: Sequence[str] = (),
    reorder_members: bool = False,
) -> tuple[str, str]:
    """Both pages, with `data-pair="n"` on matched blocks and `data-alone` on the others.

    A pair that cannot sit level, because the pages put it in different orders, has `data-moved` too.
    `suffixes` end the file names of each language, so that links to a page's two versions count as alike.
    `reorder_members` first puts the right page's methods in the left page's order: for a page made
    from docstrings, whose order nobody chose.
    Pages too complex to compare come back as they are.
    """
    try:
        roots = parse(left_html), parse(right_html)
        left_blocks, right_blocks = blocks_of(roots[0]), blocks_of(roots[1])
    except TooComplexError:
        return left_html, right_html
    roles = vocabulary_of(languages[0]).sections | vocabulary_of(languages[1]).sections
    left_parts, right_parts = outline(left_blocks, roles), outline(right_blocks, roles)
    if reorder_members:
        _reorder_members(roots[1], right_parts, left_parts)
        right_blocks = [part.element for part in right_parts]
    pairs = _match(left_parts, right_parts, ClueFinder(languages, suffixes))
    mark_partners(left_blocks, right_blocks, pairs)
    for left, right in set(pairs).difference(longest_chain(pairs)):
        left_blocks[left].set("data-moved", "")
        right_blocks[right].set("data-moved", "")
    return serialise(roots[0]), serialise(roots[1])


def align_translation(left_html: str, right_html: str) -> tuple[str, str] | None:
    """Like `align`, for a page that catalogs translate block by block. None if their blocks differ."""
    try:
        roots = parse(left_html), parse(right_html)
        left, right = blocks_of(roots[0]), blocks_of(roots[1])
    except TooComplexError:
        return None
    if [each.tag for each in left] != [each.tag for each in right]:
        return None
    mark_partners(left, right, ((at, at) for at in range(len(left))))
    return serialise(roots[0]), serialise(roots[1])


def _reorder_members(root: Element, parts: list[Part], model: list[Part]) -> None:
    """In the tree and in `parts`. Members that the model lacks go last."""
    ranks = {member: rank for rank, member in enumerate(dict.fromkeys(part.member for part in model))}
    by_class: dict[Element | None, dict[Element, int]] = defaultdict(dict)
    for part in parts:
        if part.kind is PartKind.SIGNATURE and part.name and (member := part.element.getparent()) is not None:
            by_class[member.getparent()].setdefault(member, ranks.get(part.name, len(ranks)))
    for members in by_class.values():
        holes = [root.makeelement(_HOLE) for _ in members]
        for member, hole in zip(members, holes, strict=True):
            member.addprevious(hole)
        for member, hole in zip(sorted(members, key=members.__getitem__), holes, strict=True):
            hole.addprevious(member)
    etree.strip_tags(root, _HOLE)
    places = {element: at for at, element in enumerate(root.iter(*{part.element.tag for part in parts}))}
    parts.sort(key=lambda part: places[part.element])


def _match(left_parts: list[Part], right_parts: list[Part], finder: ClueFinder) -> list[Pair]:
    """Methods that only one page has are set aside unread: on a large class, that is most of the work."""
    left, right = list(range(len(left_parts))), list(range(len(right_parts)))
    if has_signature(left_parts) and has_signature(right_parts):
        shared = {part.member for part in left_parts} & {part.member for part in right_parts}
        left = [at for at in left if left_parts[at].member in shared]
        right = [at for at in right if right_parts[at].member in shared]
    pairs = _Matcher([left_parts[at] for at in left], [right_parts[at] for at in right], finder).match()
    return [(left[one], right[other]) for one, other in pairs]


def _sections(parts: list[Part]) -> dict[tuple[str, str], list[int]]:
    sections = defaultdict(list)
    for place, part in enumerate(parts):
        sections[part.member, "parameters" if part.role == "keywords" else part.role].append(place)
    return sections


def _first_by_name(parts: list[Part], places: Iterable[int]) -> dict[str, int]:
    """Shallow items first: a nested list may reuse a parameter's name."""
    named = sorted((place for place in places if parts[place].name), key=lambda at: parts[at].list_depth)
    return {parts[place].name: place for place in reversed(named)}


class _Matcher:
    def __init__(self, left_parts: list[Part], right_parts: list[Part], finder: ClueFinder) -> None:
        self._left_parts, self._right_parts = left_parts, right_parts
        self._score = Likeness(left_parts, right_parts, finder)
        self._reach = reach_for(len(left_parts) + len(right_parts))
        self._partners: dict[int, int] = {}
        self._taken: set[int] = set()

    def match(self) -> list[Pair]:
        everything = range(len(self._left_parts)), range(len(self._right_parts))
        if has_signature(self._left_parts) and has_signature(self._right_parts):
            theirs = _sections(self._right_parts)
            for key, section in _sections(self._left_parts).items():
                self._match_section(section, theirs.get(key, []))
            for gap in gaps(longest_chain(self._partners.items()), *everything):
                self._match_across_sections(*gap)
        else:
            self._match_guide(*everything)
        self._drop_stray_box_titles()
        return list(self._partners.items())

    def _accept(self, pairs: Iterable[Pair]) -> None:
        for left, right in pairs:
            self._partners[left] = right
            self._taken.add(right)

    def _free(self, left: Iterable[int], right: Iterable[int]) -> tuple[list[int], list[int]]:
        return [at for at in left if at not in self._partners], [at for at in right if at not in self._taken]

    def _landmarks(self) -> list[Pair]:
        return longest_chain(pair for pair in self._score.landmarks() if self._score(*pair) > 1.5 * _SURE)

    def _match_guide(self, left: range, right: range) -> None:
        pairs = self._landmarks() if len(left) * len(right) > _SMALL_PAGE else []
        for gap in list(gaps(pairs, left, right)):
            pairs += best_matches(*gap, self._score, self._reach, _RUN_BONUS)
        if len(pairs) < _TRANSLATED_SHARE * min(len(left), len(right)):
            # One page has been rewritten since it was translated, so a block's place says nothing.
            pairs = [pair for pair in pairs if pair == (0, 0) or self._score(*pair) > _SURE]
        self._accept(pairs)

    def _match_section(self, left: list[int], right: list[int]) -> None:
        """Parameters by name, in any order; then what follows each, and the rest, in order."""
        theirs = _first_by_name(self._right_parts, right)
        ours = _first_by_name(self._left_parts, left)
        named = {place: theirs[name] for name, place in ours.items() if name in theirs}
        self._accept(named.items())
        their_runs = dict(_runs_after(right, set(named.values())))
        # In the same section of an API page, blocks correspond unless something speaks against it.
        for opener, run in _runs_after(left, set(named)):
            self._accept(
                best_matches(
                    run, their_runs[named.get(opener, -1)], self._in_section, self._reach, _RUN_BONUS
                )
            )

    def _in_section(self, left: int, right: int) -> float:
        part = self._left_parts[left]
        return self._score(left, right) + (0.9 if part.role and not part.name else 0.2)

    def _match_across_sections(self, left: range, right: range) -> None:
        """What one page files under another heading than the other does."""

        def score(one: int, other: int) -> float:
            ours, theirs = self._left_parts[one], self._right_parts[other]
            return self._score(one, other) - _SURE / 2 if ours.member == theirs.member else NEVER

        self._accept(best_matches(*self._free(left, right), score, self._reach, 0))

    def _drop_stray_box_titles(self) -> None:
        """One "Note" is like another, so titles match only where what they introduce does."""
        for left, right in list(self._partners.items()):
            if (
                self._left_parts[left].kind is PartKind.BOX_TITLE
                and self._partners.get(left + 1) != right + 1
            ):
                del self._partners[left]


def _runs_after(places: list[int], openers: set[int]) -> Iterator[tuple[int, list[int]]]:
    """Each opener with the places up to the next one; -1 stands for the start."""
    opener = -1
    run: list[int] = []
    for place in places:
        if place in openers:
            yield opener, run
            opener, run = place, []
        else:
            run.append(place)
    yield opener, run
