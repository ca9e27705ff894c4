"""Which passages of a source page have changed since their translation was last brought up to date."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice, pairwise

from rapidfuzz.distance import Indel

from builder.compare.copy_edits import (
    bounds,
    changed_terms,
    moves_a_bound,
    says_the_opposite,
    says_the_same,
    sentence_count,
)
from builder.compare.joint_versions import joint_versions, regrouping_versions, rewording_versions
from builder.compare.leftovers import facts_in, keeps_what_was_replaced, replaced_facts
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
    gone, come = replaced_facts(before, after)
    return bool(gone or come) and facts_in(translation, come) == come and not facts_in(translation, gone)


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


def _may_be_tidying(before: Passage, after: Passage) -> bool:
    """It adds no clause or sentence, and replaces no number."""
    growth = len(after.words) - len(before.words)
    if growth >= _CLAUSE or (growth > 1 and sentence_count(after) > sentence_count(before)):
        return False
    return not (_numbers(before) - _numbers(after) and _numbers(after) - _numbers(before))


@dataclass(frozen=True)
class _Excuses:
    """The versions of the source in which some rewording does not count."""

    joint: Collection[int]  # reword a passage in both pages, which excuses any rewording
    mixed: Collection[int]  # work on other passages of the translation, which excuses polish
    tidying: Collection[int]  # are said by their authors to mend the form

    def cover(self, order: int, before: Passage, after: Passage) -> bool:
        return not says_the_opposite(before, after) and (
            order in self.joint
            or (order in self.mixed and _may_be_polish(before, after))
            or (order in self.tidying and _may_be_tidying(before, after))
        )


def _is_followed(before: Passage, after: Passage, translation: Lineage) -> bool:
    """Whether the translation had the very same edit, as of `>` to `<`, which needs no rewording."""
    change = changed_terms(before, after)
    steps = pairwise(passage for _, passage in translation.states)
    return bool(change) and any(change <= changed_terms(*step) for step in steps)


def _edit(
    source: Lineage,
    translation: Lineage,
    excuses: _Excuses,
    names: Collection[str],
    languages: tuple[Language, Language],
) -> StalePassage | None:
    """`names` are the words left untranslated."""
    now = source.now

    def stale(before: Passage, order: int) -> StalePassage:
        lines, words = (_lines(now), _lines(translation.now)), max(1, Indel.distance(before.words, now.words))
        return StalePassage(Staleness.EDITED, before.in_full, now.in_full, *lines, words, order)

    wordings = translation.translations()
    translated = wordings[-1][1]
    # A translation that is put back as it once was is as old as it was then.
    updated = next(order for order, each in wordings if each.words == translated.words)
    edits = [(order, old, new) for (_, old), (order, new) in pairwise(source.states)]
    unanswered = (
        (order, old)
        for order, old, new in edits
        if order > updated
        and not (
            says_the_same(old, new) or excuses.cover(order, old, new) or _is_followed(old, new, translation)
        )
    )
    for order, before in islice(unanswered, 1):
        agrees = _already_agrees(before, now, translated) or _mends_a_name(before, now, translated, names)
        if _is_news(before, now, source.born > translation.born) and not agrees:
            return stale(before, order)
    # Work on a translation does not make it current while it keeps a number, name or link that is gone.
    for order, before, _ in reversed(edits):
        if keeps_what_was_replaced(before, now, translated, translation.now, languages):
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
        if (
            at in alone
            and lost.removed is not None
            and lost.born <= kept.translations()[-1][0] < lost.removed
        ):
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


def _growth(versions: Versions) -> dict[int, int]:
    """How many words each version adds."""
    lengths = [(order, sum(len(each.words) for each in passages)) for order, passages in versions]
    return {order: new - old for (_, old), (order, new) in pairwise(lengths)}


def _is_left_out(passage: StalePassage, growth: Mapping[int, int], translated: Mapping[int, int]) -> bool:
    """Whether the source grew by this whole sentence, and the translation by too little to hold it."""
    is_sentence = passage.kind is Staleness.ADDED and passage.words >= 2 * _CLAUSE
    gain = growth.get(passage.order, 0) - max(translated.get(passage.order, 0), 0)
    return is_sentence and gain >= passage.words - _CLAUSE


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
    found = _joined(added)
    if alone := set(range(len(translation))) - set(matched.values()):
        found += _joined(_removals(with_removed, translation, alone, languages))
    # Tidying may split a paragraph or join two, but that leaves the page about as long as it was.
    sizes = Counter(each.order for _, each in added)
    growth, translated = _growth(source_versions), _growth(translation_versions)
    only_tidied = {order for order in tidying if sizes[order] < 2}
    found = [
        each
        for each in found
        if (each.order not in minor or _is_left_out(each, growth, translated))
        and not (each.order in only_tidied and 2 * abs(growth[each.order]) < each.words)
    ]
    excuses = _Excuses(minor, mixed, tidying)
    names = {
        name
        for each in translation
        if not each.now.is_code and _is_foreign(each.now)
        for name in _names(each.now)
    }
    found += filter(
        None, (_edit(source[at], translation[matched[at]], excuses, names, languages) for at in matched)
    )
    caught_up = _written_from_translation(source, translation, matched)
    found = [each for each in found if each.order not in caught_up]
    level = sorted((translation[theirs].now.line, source[ours].now.line) for ours, theirs in matched.items())

    def place(stale: StalePassage) -> float:
        if stale.lines or not stale.translation_lines:
            return stale.lines[0] if stale.lines else 0
        return max((ours for theirs, ours in level if theirs < stale.translation_lines[0]), default=0) + 0.5

    return sorted(found, key=place)
