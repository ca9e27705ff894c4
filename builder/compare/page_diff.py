"""Show what changed between two renderings of a page."""

import re
from copy import deepcopy
from dataclasses import dataclass

from lxml import etree
from rapidfuzz.distance import Indel

from builder.compare.blocks import (
    HEADINGS,
    Element,
    TooComplexError,
    blocks_of,
    classes,
    is_formula,
    mark_partners,
    parse,
    pictures_in,
    serialise,
    text_of,
    wrap,
)
from builder.compare.merging import insert_removed_blocks
from builder.compare.numbering import has_numbers, note_labelled_by, text_without_numbers, without_counts
from builder.compare.words import (
    PLACEHOLDER,
    Removal,
    copy_of_old,
    link_target,
    mark_content,
    mark_whole,
    mark_words,
    restore,
)
from builder.core.sequences import NEVER, Pair, best_matches, gaps, reach_for, surely_equal

_WORD_BUDGET = 600_000  # characters of changed blocks compared by word; later ones are replaced whole
_ELEMENT_COST = 10  # an element takes as long as so many characters
_READ = 400  # characters of a block by which its new version is recognised
_ALIKE = 0.45  # the share of them that must agree
_RUN_BONUS = 0.2  # less will do in the same place
# Attributes that shift when something else on the page changes. Links are compared apart.
_INCIDENTAL = re.compile(
    r' (?:id|data-line|data-entry|data-msgid|data-source-\w+|href|rel)="[^"]*"'
    r'| class="(?:row|field)-(?:odd|even)"'
)
_SOFT_BREAK = '<span class="soft-break">\n</span>'
_FRAMES = frozenset({"ul", "ol", "blockquote", "dd", "table", "thead", "details", "center"})
_TAG = re.compile(r"<[^<>]*>")
_LINE_OR_ID = re.compile(r' (?:id|data-line|data-entry|data-source-\w+)="[^"]*"')


@dataclass(frozen=True)
class RenderedDiff:
    before: str
    after: str
    inline: str  # the new page, with what was removed put back in
    changes: int  # an edited block is one, and so is a run of added or removed blocks


@dataclass(frozen=True, slots=True)
class _Content:
    """What identifies a block, whatever its styling and the numbers that Sphinx gave out."""

    kind: str
    text: str
    pictures: tuple[str, ...]


def diff(before_html: str, after_html: str) -> RenderedDiff:
    """Blocks carry `data-pair` or `data-alone`, as after `align`.

    A changed one has `data-changed`: `added`, `removed`, `edited`, or `restyled` where the words are the
    same. `data-change="n"` is on the first block of each change. Beside other changes, a block in which
    only a number has shifted is marked but is no change: it has `data-renumbered`.
    """
    try:
        old_root, new_root = parse(before_html), parse(after_html)
        old, new = _markable_blocks(old_root), _markable_blocks(new_root)
    except TooComplexError:
        return _whole_pages(before_html, after_html)
    pairs, edited = _pair_blocks(old, new)
    renumbered = [pair for pair in edited if _differ_in_numbers_alone(old[pair[0]], new[pair[1]])]
    marks = _Marks()
    for left, right in edited:
        marks.mark_pair(old[left], new[right])
    mark_partners(old, new, pairs)
    for blocks, change, tag in ((old, "removed", "del"), (new, "added", "ins")):
        for block in blocks:
            if block.get("data-alone") is not None:
                block.set("data-changed", change)
                mark_whole(block, tag)
    if len(renumbered) < len(edited) or len(pairs) < max(len(old), len(new)):
        for left, right in renumbered:
            for block in (old[left], new[right]):
                block.set("data-renumbered", "")
    changes = _number_changes(old, new, pairs)
    before, after = serialise(old_root), _finished(deepcopy(new_root))
    marks.merge()
    insert_removed_blocks(new_root, old, new, pairs)
    return RenderedDiff(before, after, _finished(new_root), changes)


def _markable_blocks(root: Element) -> list[Element]:
    """A mark inside a formula would become part of its TeX, so formulas get a block around them."""
    return [wrap(block, "div") if is_formula(block) else block for block in blocks_of(root)]


def _finished(root: Element) -> str:
    etree.strip_tags(root, PLACEHOLDER)
    return serialise(root)


def _whole_pages(before_html: str, after_html: str) -> RenderedDiff:
    def bare(html: str) -> str:
        return _TAG.sub(lambda tag: _LINE_OR_ID.sub("", tag[0]), html)

    old = bare(before_html)
    if old == bare(after_html):
        return RenderedDiff(before_html, after_html, after_html, 0)
    removed = '<div data-changed="removed" data-change="1">{}</div>' if before_html else ""
    added = f'<div data-changed="added" data-change="1">{after_html}</div>' if after_html else ""
    return RenderedDiff(removed.format(before_html), added, removed.format(old) + added, 1)


def _content(block: Element) -> _Content:
    numbered = has_numbers(block)
    note = note_labelled_by(block) if numbered else None
    if note is not None:  # a label belongs with its footnote, whichever number it now has
        return _Content("label", " ".join(text_without_numbers(note).split()), ())
    text = text_without_numbers(block) if numbered else text_of(block)
    if block.tag in ("pre", "tr", "hr"):
        kind = block.tag
    elif len(block) == 1 and is_formula(block[0]) and not block.text and not block[0].tail:
        kind = "formula"
    else:
        kind = "text" if text.strip() else "picture"
    pictures = tuple(pictures_in(block))
    return _Content(kind, text if kind == "pre" else " ".join(text.split()), pictures)


def _frame(element: Element) -> object:
    if element.tag == "ol":
        return (
            element.tag,
            element.get("start", "1"),
            set(classes(element)) - {"simple"},
        )  # how it is numbered
    return element.tag if element.tag in _FRAMES else classes(element)


def _form(block: Element) -> tuple[object, ...]:
    """Everything about a block that a reader can see, apart from its content."""
    markup = etree.tostring(block, encoding="unicode", with_tail=False)
    markup = _INCIDENTAL.sub("", markup).replace("<span/>", "").replace(_SOFT_BREAK, "")
    markup = " ".join(markup.split())
    frames = [
        _frame(each)
        for each in block.iterancestors("div", *_FRAMES)
        if each.tag in _FRAMES or each.get("class", "").startswith(("admonition", "highlight-"))
    ]
    return markup, frames, [link_target(link) for link in block.iter("a")]


def _differ_in_numbers_alone(old: Element, new: Element) -> bool:
    if not (has_numbers(old) and has_numbers(new)) or _content(old) != _content(new):
        return False
    (old_markup, *old_rest), (new_markup, *new_rest) = _form(old), _form(new)
    return old_rest == new_rest and without_counts(str(old_markup)) == without_counts(str(new_markup))


def _likeness(one: _Content, other: _Content) -> float:
    if one.kind != other.kind:
        return NEVER
    if one == other:
        return 1.0
    if one.kind == "picture":
        names = ([source.rpartition("/")[2] for source in each.pictures] for each in (one, other))
        return 0.5 if next(names) == next(names) else 0.1
    alike = max(
        Indel.normalized_similarity(one.text[:_READ], other.text[:_READ]),
        Indel.normalized_similarity(one.text[-_READ:], other.text[-_READ:]) if len(one.text) > _READ else 0,
    )
    return alike - _ALIKE


def _pair_blocks(old: list[Element], new: list[Element]) -> tuple[list[Pair], list[Pair]]:
    """All pairs, and those of them that may differ."""
    old_contents, new_contents = [_content(block) for block in old], [_content(block) for block in new]

    def score(left: int, right: int) -> float:
        same_rank = (old[left].tag in HEADINGS) == (new[right].tag in HEADINGS)
        return _likeness(old_contents[left], new_contents[right]) - (0 if same_rank else 0.3)

    pairs = surely_equal(old_contents, new_contents)
    open_gaps = list(gaps(pairs, range(len(old)), range(len(new))))
    reach = reach_for(sum(len(left) + len(right) for left, right in open_gaps))
    for left_gap, right_gap in open_gaps:
        pairs += best_matches(left_gap, right_gap, score, reach, _RUN_BONUS)
    pairs.sort()
    return pairs, [
        (left, right)
        for left, right in pairs
        if old_contents[left] != new_contents[right] or _form(old[left]) != _form(new[right])
    ]


class _Marks:
    """Marks pairs of blocks, and remembers what the merged page needs from the old ones."""

    def __init__(self) -> None:
        self._budget = _WORD_BUDGET
        self._removals: list[Removal] = []
        self._replaced: list[tuple[Element, Element]] = []
        self._lost_cells: list[tuple[Element, Element, Element | None]] = []

    def mark_pair(self, old: Element, new: Element) -> None:
        restyled = _form(old) != _form(new)
        edited = self._mark_cells(old, new) if old.tag == "tr" else self._mark_text(old, new)
        for block in (old, new) if edited or restyled else ():
            block.set("data-changed", "edited" if edited else "restyled")

    def _mark_text(self, old: Element, new: Element) -> bool:
        size = sum(len(text_of(block)) + sum(_ELEMENT_COST for _ in block.iter()) for block in (old, new))
        if size > self._budget:
            if _content(old) == _content(new):
                return False
            self._replaced.append((mark_content(old, "del"), mark_content(new, "ins")))
            return True
        self._budget -= size
        removals = mark_words(old, new)
        self._removals += removals or []
        return removals is not None

    def _mark_cells(self, old_row: Element, new_row: Element) -> bool:
        old, new = list(old_row), list(new_row)
        pairs = [(at, at) for at in range(len(old))] if len(old) == len(new) else _pair_cells(old, new)
        edits = [self._mark_text(old[left], new[right]) for left, right in pairs]
        for removed, added in gaps(pairs, range(len(old)), range(len(new))):
            for at in added:
                mark_whole(new[at], "ins")
            for at in removed:
                mark_whole(old[at], "del")
                self._lost_cells.append(
                    (old[at], new_row, new[added.start] if added.start < len(new) else None)
                )
        return any(edits) or len(old) != len(new)

    def merge(self) -> None:
        for removal in self._removals:
            restore(removal)
        for old, new in self._replaced:
            new.addprevious(copy_of_old(old))
        for cell, row, following in self._lost_cells:
            if following is None:
                row.append(copy_of_old(cell))
            else:
                following.addprevious(copy_of_old(cell))


def _pair_cells(old: list[Element], new: list[Element]) -> list[Pair]:
    """Of rows that gained or lost a column."""
    old_contents, new_contents = [_content(cell) for cell in old], [_content(cell) for cell in new]

    def score(left: int, right: int) -> float:
        return _likeness(old_contents[left], new_contents[right])

    return best_matches(range(len(old)), range(len(new)), score, 3, _RUN_BONUS)


def _number_changes(old: list[Element], new: list[Element], pairs: list[Pair]) -> int:
    changes = [
        ((left, right), [old[left], new[right]])
        for left, right in pairs
        if new[right].get("data-changed") and new[right].get("data-renumbered") is None
    ]
    for removed, added in gaps(pairs, range(len(old)), range(len(new))):
        firsts = [old[at] for at in removed[:1]] + [new[at] for at in added[:1]]
        changes.append(((removed.start, added.start), firsts))
    for number, (_, blocks) in enumerate(sorted(changes, key=lambda change: change[0]), 1):
        for block in blocks:
            block.set("data-change", str(number))
    return len(changes)
