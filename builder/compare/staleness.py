"""Which passages of a source page have changed since their translation was last brought up to date."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from rapidfuzz.distance import Indel

from builder.compare.copy_edits import bounds, moves_a_bound, says_the_same
from builder.compare.joint_versions import joint_versions, regrouping_versions, rewording_versions
from builder.compare.lineage import Lineage, lineages
from builder.compare.passages import Passage, partners
from builder.core.sequences import gaps, longest_chain
from builder.languages import Language

Versions = Sequence[tuple[int, Sequence[Passage]]]  # by their order in the history, oldest first
_CLAUSE = 4  # words
_NAME = re.compile(r"[a-z][a-z0-9_]*(?:[-./][a-z0-9_]+)*")


class Staleness(StrEnum):
    EDITED = "edited"
    ADDED = "added"
    REMOVED = "removed"


@dataclass(frozen=True)
class StalePassage:
    kind: Staleness
    before: str  # the source's text when the passage was translated
    after: str
    lines: tuple[int, int] | None  # the first and the last in the source page
    translation_lines: tuple[int, int] | None
    words: int  # how many differ
    order: int  # of the version that made it stale


def _lines(passage: Passage) -> tuple[int, int]:
    return passage.line, passage.end_line


def _is_foreign(passage: Passage) -> bool:
    """Whether it is in other letters than Latin ones: for the most part or, for a listing, at all."""
    foreign = sum(word[0] > "\u036f" for word in passage.words)
    return foreign > (0 if passage.is_code else len(passage.words) / 2)


def _targets(passage: Passage) -> set[str]:
    """The pages and files that it leads to. Each language has its own folders, suffixes and anchors."""
    names = (posixpath.basename(link.partition("#")[0].rstrip("/")) for link in passage.links)
    return {posixpath.splitext(name)[0].casefold() for name in names} - {""}


def _has(passage: Passage, facts: frozenset[str]) -> frozenset[str]:
    """Those that it has, also where it leaves a name out of code font."""
    return facts & (passage.facts | set(re.findall(r"\w+", passage.shown, re.ASCII)))


def _replaced_facts(before: Passage, after: Passage) -> tuple[frozenset[str], frozenset[str]]:
    """Those that an edit took out, and those that it brought in."""
    return before.facts - _has(after, before.facts), after.facts - _has(before, after.facts)


def _keeps_what_was_replaced(before: Passage, after: Passage, translation: Passage) -> bool:
    """Whether the translation has a number, name or link that the source replaced, and not its successor."""
    gone, come = _replaced_facts(before, after)
    if gone and come and _has(translation, gone) == gone and not _has(translation, come):
        return True
    old, new, kept = _targets(before), _targets(after), _targets(translation)
    return bool((old - new) & kept and new - old) and not (new - old) & kept


def _names(passage: Passage) -> set[str]:
    return set(_NAME.findall(passage.shown.casefold()))


def _mends_a_name(before: Passage, after: Passage, translation: Passage, names: Collection[str]) -> bool:
    """Whether the edit only puts right a name that the translation never had wrong."""
    gone, come = _names(before) - _names(after), _names(after) - _names(before)
    is_swap = gone and len(gone) == len(come) and not any(char.isdigit() for name in gone for char in name)
    return bool(is_swap) and all(name in names for name in come) and not gone & _names(translation)


def _already_agrees(before: Passage, after: Passage, translation: Passage) -> bool:
    """Whether the source only caught up with its translation, as where the translators write first."""
    if after.words == translation.words:
        return True
    if after.is_code and before.statements != after.statements:
        gone, come = before.statements - after.statements, after.statements - before.statements
        return come <= translation.statements and not gone & translation.statements
    if _is_foreign(before) != _is_foreign(after):
        return True  # the source's own text was translated
    if moves_a_bound(before, after) and bounds(after) == bounds(translation):
        return True
    gone, come = _replaced_facts(before, after)
    return bool(gone or come) and _has(translation, come) == come and not _has(translation, gone)


def _may_be_polish(before: Passage, after: Passage) -> bool:
    """It takes about as many words, and leaves numbers and bounds alone."""
    is_level = abs(len(after.words) - len(before.words)) < _CLAUSE
    return is_level and _numbers(before) == _numbers(after) and not moves_a_bound(before, after)


def _is_news(before: Passage, after: Passage, is_translated: bool) -> bool:
    """Prose that was translated from the other page is often polished later."""
    if is_translated and not after.is_code and _may_be_polish(before, after):
        return False
    return not says_the_same(before, after)


def _numbers(passage: Passage) -> set[str]:
    return {fact for fact in passage.facts if fact[-1].isdigit()}


def _edit(
    source: Lineage,
    translation: Lineage,
    minor: Collection[int],
    mixed: Collection[int],
    names: Collection[str],
) -> StalePassage | None:
    """Rewording in the `minor` versions does not count, and nor does polish in the `mixed` ones, which also
    work on other passages of the translation. `names` are the words left untranslated.
    """
    now, translated = source.now, translation.now

    def stale(before: Passage, order: int) -> StalePassage:
        lines, words = (_lines(now), _lines(translated)), max(1, Indel.distance(before.words, now.words))
        return StalePassage(Staleness.EDITED, before.text, now.text, *lines, words, order)

    updated, rewordings = translation.rewordings()[-1], source.rewordings()
    if source.born > updated:
        updated = source.born  # the translation had it first
    polished = {
        order
        for (_, old), (order, new) in pairwise(source.states)
        if order in mixed and _may_be_polish(old, new)
    }
    rewordings = [order for order in rewordings if order not in polished]
    first = next((order for order in rewordings if order > updated and order not in minor), None)
    before = None if first is None else source.at(first - 1)
    if first is not None and before and _is_news(before, now, source.born > translation.born):
        agrees = _already_agrees(before, now, translated) or _mends_a_name(before, now, translated, names)
        return None if agrees else stale(before, first)
    # Work on a translation does not make it current while it keeps a number, name or link that is gone.
    for (_, before), (order, _) in reversed(list(pairwise(source.states))):
        if _keeps_what_was_replaced(before, now, translated):
            return stale(before, order)
    return None


def _additions(
    source: Sequence[Lineage], translation: Sequence[Lineage], matched: dict[int, int], begun: int
) -> Iterator[tuple[int, StalePassage]]:
    """Passages with no partner that were written after both pages were begun."""
    taken = set(matched.values())
    everywhere = {each.now.words for each in translation}
    for left, right in gaps(longest_chain(matched.items()), range(len(source)), range(len(translation))):
        # A translator may split or join paragraphs, so what stands opposite may hold this one's translation.
        opposite = [translation[at] for at in right if at not in taken]
        for at in left:
            lineage, now = source[at], source[at].now
            if at in matched or lineage.born <= begun or now.words in everywhere:
                continue
            if not any(each.now.is_code == now.is_code for each in opposite):
                yield (
                    at,
                    StalePassage(
                        Staleness.ADDED, "", now.text, _lines(now), None, len(now.words), lineage.born
                    ),
                )


def _removals(
    source: Sequence[Lineage],
    translation: Sequence[Lineage],
    alone: set[int],
    languages: tuple[Language, Language],
) -> Iterator[tuple[int, StalePassage]]:
    """Passages of the translation whose only partner is one that the source has since lost."""
    earliest = min(translation[at].born for at in alone)
    source = [each for each in source if each.removed is None or each.removed > earliest]
    if all(each.removed is None for each in source):
        return
    for ours, at in partners(
        [each.now for each in source], [each.now for each in translation], languages
    ).items():
        lost, kept = source[ours], translation[at]
        if at in alone and lost.removed is not None and lost.born <= kept.rewordings()[-1] < lost.removed:
            words = len(lost.now.words)
            yield (
                at,
                StalePassage(
                    Staleness.REMOVED, lost.now.text, "", None, _lines(kept.now), words, lost.removed
                ),
            )


def _written_from_translation(
    source: Sequence[Lineage], translation: Sequence[Lineage], matched: dict[int, int]
) -> set[int]:
    """The source's versions that mostly added what the translation had already.

    Some pages are written in the other language first. What such a version words freely is not news.
    """
    added = Counter(each.born for each in source)
    known = Counter(source[at].born for at in matched if translation[matched[at]].born < source[at].born)
    return {order for order, count in known.items() if count > 1 and 3 * count >= added[order]}


def _joined(found: Iterable[tuple[int, StalePassage]]) -> list[StalePassage]:
    """Neighbours that one commit added, or removed, are one passage."""

    def span(one: tuple[int, int] | None, other: tuple[int, int] | None) -> tuple[int, int] | None:
        return one and other and (one[0], other[1])

    runs: list[StalePassage] = []
    last = -2
    for at, each in sorted(found, key=lambda pair: pair[0]):
        if at == last + 1 and (run := runs[-1]).order == each.order:
            runs[-1] = replace(
                run,
                before=f"{run.before}\n\n{each.before}".strip(),
                after=f"{run.after}\n\n{each.after}".strip(),
                lines=span(run.lines, each.lines),
                translation_lines=span(run.translation_lines, each.translation_lines),
                words=run.words + each.words,
            )
        else:
            runs.append(each)
        last = at
    return runs


def stale_passages(
    source_versions: Versions,
    translation_versions: Versions,
    languages: tuple[Language, Language],
    tidying: Collection[int] = (),
) -> list[StalePassage]:
    """In reading order. Each passage is dated by itself, so work on one does not make another current.

    `tidying` has the versions of the source whose authors say that they only mend its form.
    """
    with_removed = lineages(source_versions)
    source = [each for each in with_removed if each.removed is None]
    ever_translated = lineages(translation_versions)
    translation = [each for each in ever_translated if each.removed is None]
    matched = partners([each.now for each in source], [each.now for each in translation], languages)
    # Whoever rewords a passage in both pages has seen what the source now says. What else
    # such a commit does to the source is too often polish to be marked.
    minor = joint_versions(ever_translated, {translation[matched[at]]: source[at] for at in matched})
    if mixed := rewording_versions(ever_translated) - minor:
        minor |= mixed & regrouping_versions(with_removed)
    begun = max(source_versions[0][0], translation_versions[0][0])
    added = list(_additions(source, translation, matched, begun))
    # Tidying may split a paragraph, but "Add a section and fix a typo" does add a section.
    sizes = Counter(each.order for _, each in added)
    only_tidied = {order for order in tidying if sizes[order] < 2}
    found = _joined(added)
    if alone := set(range(len(translation))) - set(matched.values()):
        found += _joined(_removals(with_removed, translation, alone, languages))
    found = [each for each in found if each.order not in minor and each.order not in only_tidied]
    minor.update(tidying)
    names = {
        name
        for each in translation
        if not each.now.is_code and _is_foreign(each.now)
        for name in _names(each.now)
    }
    found += filter(
        None, (_edit(source[at], translation[matched[at]], minor, mixed, names) for at in matched)
    )
    caught_up = _written_from_translation(source, translation, matched)
    found = [each for each in found if each.order not in caught_up]
    level = sorted((translation[theirs].now.line, source[ours].now.line) for ours, theirs in matched.items())

    def place(stale: StalePassage) -> float:
        if stale.lines or not stale.translation_lines:
            return stale.lines[0] if stale.lines else 0
        return max((ours for theirs, ours in level if theirs < stale.translation_lines[0]), default=0) + 0.5

    return sorted(found, key=place)
