"""Group the pages of a large change by the kinds of edit that they have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from builder.compare.edit_kinds import Edit, Kind, Sample, shortened

_COMMON = 3  # pages that must have a kind of edit; an edit of a rarer kind makes its page an exception
_SAMPLES = 3
_UNIFORM = 10  # pages that have an edit equally often, from which one that has it more often stands out
_NEAR = 8  # characters on each side that tell where an edit is; further off, another edit may lie
_FOLLOWS_RENAMING = ("follows a renaming",)

T = TypeVar("T")


@dataclass(frozen=True)
class Group:
    paths: list[str]  # the examples first
    examples: int  # between them, the examples of all groups have every kind of edit that is in a group
    samples: list[Sample]  # the first is what the group is for; any others are edits that come with it


@dataclass(frozen=True)
class Exceptional:
    path: str
    samples: list[Sample]  # of the edits that few other pages have


@dataclass(frozen=True)
class Grouping:
    exceptions: list[Exceptional]  # those that look most like a group's pages come first
    groups: list[Group]  # the smallest first


def _kinds(pages: Mapping[str, Sequence[Edit]]) -> dict[str, dict[Kind, Sample]]:
    """Each edit is described in the way that the most pages share."""
    seen: Counter[Kind | None] = Counter()
    for edits in pages.values():
        seen.update({kind for each in edits for kind in (*each.literal, each.own_name) if kind})

    def by_name(edit: Edit) -> Kind | None:
        is_better = seen[edit.own_name] >= max(_COMMON, min(seen[kind] for kind in edit.literal))
        return edit.own_name if is_better else None

    renamings = {each.renaming for edits in pages.values() for each in edits if by_name(each)}

    def described(edit: Edit) -> Sequence[Kind]:
        if kind := by_name(edit):
            return [kind]
        return [_FOLLOWS_RENAMING] if edit.sample.removed and edit.renaming in renamings else edit.literal

    found: dict[Kind, dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    kinds: dict[str, dict[Kind, Sample]] = {path: {} for path in pages}
    for path, edits in pages.items():
        for edit in reversed(edits):
            for kind in described(edit):
                kinds[path][kind] = edit.sample
                found[kind][path].append(edit.sample)
    for kind, by_page in found.items():
        for path in _having_too_many(by_page):
            kinds[path][*kind, "once more"] = by_page[path][0]
        for path in _having_it_elsewhere(by_page):
            kinds[path][*kind, "elsewhere"] = by_page[path][0]
    return kinds


def _usual(per_page: Iterable[T], pages: int) -> T | None:
    """What nearly all of many pages share."""
    [(usual, sharing)] = Counter(per_page).most_common(1)
    return usual if sharing >= _UNIFORM and pages - sharing < _COMMON else None


def _having_too_many(by_page: Mapping[str, Sequence[Sample]]) -> list[str]:
    """A search and replace may hit one place too many."""
    usual = _usual(map(len, by_page.values()), len(by_page))
    return [path for path, own in by_page.items() if usual and len(own) > usual]


def _having_it_elsewhere(by_page: Mapping[str, Sequence[Sample]]) -> list[str]:
    """Or it may hit the middle of a sentence, where on every other page it changes one and the same line."""
    places = {
        path: {(each.before[-_NEAR:], each.after[:_NEAR]) for each in own} for path, own in by_page.items()
    }
    usual = _usual((place for own in places.values() for place in own), len(by_page))
    return [path for path, own in places.items() if usual and usual not in own]


def _samples(samples: Sequence[Sample]) -> list[Sample]:
    return [shortened(each) for each in list(dict.fromkeys(samples))[:_SAMPLES]]


def group_pages(pages: Mapping[str, Sequence[Edit]]) -> Grouping:
    """A page with only common kinds of edit joins the group of the rarest. The others are exceptions."""
    kinds = _kinds(pages)
    counts = Counter(kind for own in kinds.values() for kind in own)
    members: dict[Kind, list[str]] = defaultdict(list)
    rare: dict[str, list[Kind]] = {}
    for path, own in kinds.items():
        rarest = min(own, key=lambda kind: (counts[kind], kind), default=None)
        if rarest and counts[rarest] >= _COMMON:
            members[rarest].append(path)
        else:
            rare[path] = [kind for kind in reversed(own) if counts[kind] < _COMMON]
    groups: list[Group] = []
    shown: set[Kind] = set(members)
    for kind, paths in sorted(members.items(), key=lambda item: (len(item[1]), item[0])):
        examples: list[str] = []
        samples: list[Sample] = []
        while True:
            best = max(paths, key=lambda path: (len(kinds[path].keys() - shown), -len(pages[path])))
            unseen = [each for each in kinds[best] if each not in shown]
            if examples and not unseen:
                break
            samples += [kinds[best][each] for each in (*([] if examples else [kind]), *unseen)]
            examples.append(best)
            shown.update(unseen)
        others = [path for path in paths if path not in examples]
        groups.append(Group(examples + others, len(examples), _samples(samples)))

    def oddness(path: str) -> tuple[bool, bool, int, int]:
        """One stray edit among the most usual ones is the easiest to miss."""
        usual = max((counts[kind] for kind in kinds[path] if counts[kind] >= _COMMON), default=0)
        is_spacing = not any(
            (kinds[path][kind].removed + kinds[path][kind].added).strip() for kind in rare[path]
        )
        return not usual, is_spacing, len(rare[path]), -usual

    exceptions = [
        Exceptional(path, _samples([kinds[path][each] for each in rare[path]]))
        for path in sorted(rare, key=oddness)
    ]
    return Grouping(exceptions, groups)
