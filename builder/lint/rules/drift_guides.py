"""Matches the sections and paragraphs of a guide with those of its English twin.

Lint has the two sources and no HTML, so it cannot use the side-by-side view's alignment. It also wants
less: a pair that is in doubt is better left out than compared.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from builder.core.sequences import NEVER, Score, best_matches
from builder.lint.page import Page
from builder.lint.rules.drift_pair import pair_of
from builder.markup.document import Block, Document, Kind, Run, Span

_WORD = re.compile(r"[a-z][a-z0-9_]++|\d++")
_STEM = 6  # letters: enough to tell names apart, and few enough to pass over an ending
_MOST_BLOCKS = 5000
_REACH = 12
_RUN_BONUS = 0.2
_ALIKE = 0.5  # the share of their names and numbers that a passage and its translation have in common
_LENGTHS_ALIKE = 0.5


def _words(text: str) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(text.lower())}


@dataclass(eq=False)
class GuideSection:
    """From one title to the next, of whatever level."""

    document: Document
    span: Span
    title: Block | None = None
    blocks: list[Block] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return self.document.read(self.span)

    @cached_property
    def words(self) -> set[str]:
        return _words(self.text)


@dataclass(frozen=True)
class MatchedSections:
    ours: GuideSection
    theirs: GuideSection
    runs: list[tuple[Run, Run]]

    @property
    def is_close(self) -> bool:
        """Whether one is a translation of the other, paragraph for paragraph, and not a retelling."""
        fewer, more = sorted((len(self.ours.runs), len(self.theirs.runs)))
        return len(self.runs) >= 0.7 * max(fewer, more - 1)  # a short section may lack just its note

    @property
    def sure_runs(self) -> list[tuple[Run, Run]]:
        """Cells are too short to be told apart, so they count only where no row is added or moved."""
        ours, theirs = ([run.text for run in each.runs if is_cell(run)] for each in (self.ours, self.theirs))
        counts = Counter(ours), Counter(theirs)
        in_place = len(ours) == len(theirs) and not any(
            one != other
            and counts[0][one] == counts[1][one] == 1
            and counts[0][other] == counts[1][other] == 1
            for one, other in zip(ours, theirs, strict=True)
        )
        return [pair for pair in self.runs if in_place or not is_cell(pair[0])]


def is_cell(run: Run) -> bool:
    return any(
        each.kind is Kind.TABLE or each.name == "list-table" for each in (run.block, *run.block.ancestors())
    )


def _sections(document: Document) -> list[GuideSection]:
    sections = [GuideSection(document, Span(0, len(document.text)))]
    parts: list[Block | Run] = [*document.blocks, *document.runs]
    for each in sorted(parts, key=lambda each: each.start):
        if isinstance(each, Run):
            sections[-1].runs.append(each)
            continue
        if each.kind is Kind.TITLE:
            sections[-1].span = Span(sections[-1].span.start, each.start)
            sections.append(GuideSection(document, Span(each.start, len(document.text)), each))
        sections[-1].blocks.append(each)
    return sections


def _shape(run: Run) -> tuple[Kind, bool]:
    return run.block.kind, any(each.kind is Kind.ITEM for each in run.block.ancestors())


def _matches(ours: Sequence[object], theirs: Sequence[object], score: Score) -> list[tuple[int, int]]:
    return best_matches(range(len(ours)), range(len(theirs)), score, _REACH, _RUN_BONUS)


class _Matcher:
    def __init__(self, ours: list[GuideSection], theirs: list[GuideSection]) -> None:
        self._ours, self._theirs = ours, theirs
        # A word that only one page has was translated, and says nothing of what matches.
        self._shared = set().union(*(each.words for each in ours))
        self._shared &= set().union(*(each.words for each in theirs))
        sizes = [sum(len(run.text) for each in side for run in each.runs) + 1 for side in (ours, theirs)]
        self._growth = sizes[1] / sizes[0]

    def _overlap(self, ours: set[str], theirs: set[str]) -> float | None:
        """The share of the translation's untranslated words that the English has. None if it has none."""
        kept = ours & self._shared
        return len(kept & theirs) / len(kept) if kept else None

    def _lengths_alike(self, ours: str, theirs: str) -> float:
        lengths = len(ours) * self._growth + 20, len(theirs) + 20
        return min(lengths) / max(lengths)

    def _section_score(self, one: int, other: int) -> float:
        ours, theirs = self._ours[one], self._theirs[other]
        overlap = self._overlap(ours.words, theirs.words)
        if bool(ours.title) != bool(theirs.title) or (overlap is not None and overlap < _ALIKE):
            return NEVER
        return (overlap or _ALIKE) + self._lengths_alike(ours.text, theirs.text)

    def _runs(self, ours: list[Run], theirs: list[Run]) -> Iterator[tuple[Run, Run]]:
        shapes = [[_shape(run) for run in side] for side in (ours, theirs)]
        words = [[_words(run.text) for run in side] for side in (ours, theirs)]

        def score(one: int, other: int) -> float:
            if shapes[0][one] != shapes[1][other]:
                return NEVER
            alike = self._lengths_alike(ours[one].text, theirs[other].text)
            overlap = self._overlap(words[0][one], words[1][other])
            return (_ALIKE if overlap is None else 2 * overlap) + alike if alike > _LENGTHS_ALIKE else NEVER

        if shapes[0] == shapes[1]:
            pairs = [(at, at) for at in range(len(ours)) if score(at, at) > NEVER]
        else:
            pairs = [pair for pair in _matches(ours, theirs, score) if score(*pair) > 2 * _ALIKE]
        return ((ours[one], theirs[other]) for one, other in pairs)

    def match(self) -> Iterator[MatchedSections]:
        for one, other in _matches(self._ours, self._theirs, self._section_score):
            ours, theirs = self._ours[one], self._theirs[other]
            yield MatchedSections(ours, theirs, list(self._runs(ours.runs, theirs.runs)))


def _matched_sections(page: Page) -> list[MatchedSections]:
    english = pair_of(page).guide
    if (
        not english
        or max(len(each.runs) + len(each.blocks) for each in (page.document, english)) > _MOST_BLOCKS
    ):
        return []
    return list(_Matcher(_sections(page.document), _sections(english)).match())


def matched_sections(page: Page) -> list[MatchedSections]:
    return page.derived(_matched_sections)
