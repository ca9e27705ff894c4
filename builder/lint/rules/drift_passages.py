"""The passages of a page, each beside the English that it translates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache

from builder.lint.page import Page
from builder.lint.rules.drift_guides import is_cell, matched_sections
from builder.lint.rules.drift_pair import Described, pair_of
from builder.markup.document import Span

_LONGEST = 20_000  # characters of one passage
_NOT_RUNNING_TEXT = re.compile(
    r"^([ \t]*+)(?:\.\. ++(?:math|code|code-block|image|figure|raw) ?::.*|::)(?:\n\1[ \t].*|\n[ \t]*+$)*"
    r"|^[ \t]*+(?:>>>|\.\. _).*"
    r"|(?:https?://|www\.)[!-~]++|:(?:ref|doc):`[^`<]*+`|<[^<>\s]++>`|\]\([^()\s]*+\)|</?[a-z]++ [^<>]*+>"
    r"|\A\W*+\d{1,2}(?:\.\d{1,2})+ "  # the number of a section
    r"|^[ \t#*-]*+\d{1,2}(?:\.\d{1,2})*[.)）、](?!\d)|(?<![A-Za-z0-9_])[(（]\d[)）]",  # the number of an item
    re.MULTILINE,
)


def _blanked(found: re.Match[str]) -> str:
    return "\n".join(" " * len(line) for line in found[0].split("\n"))


@lru_cache(maxsize=64)  # a page's earlier version is linted next
def running_text(text: str) -> str:
    """With spaces for displayed code and formulas, addresses, and the numbers of items."""
    return _NOT_RUNNING_TEXT.sub(_blanked, text)


class Subject(Enum):
    SUMMARY = auto()  # of an API, which a translator often retells
    PARAMETER = auto()
    RESULT = auto()
    SHAPES = auto()
    PARAGRAPH = auto()  # of a guide


@dataclass(frozen=True)
class Translated:
    subject: Subject
    text: str
    start: int  # of `text` in the page
    english: str
    all_text: str  # around it: the whole of its API, or its section of a guide
    all_english: str
    described: Described | None = None
    parameter: str = ""
    is_cell: bool = False

    @cached_property
    def words(self) -> str:
        return running_text(self.text)

    @cached_property
    def english_words(self) -> str:
        return running_text(self.english)

    def span(self, start: int, end: int) -> Span:
        return Span(self.start + start, self.start + end)

    @property
    def first_line(self) -> Span:
        """Where to report what only the English has."""
        start = len(self.text) - len(self.text.lstrip())
        return self.span(start, start + len(self.text[start:].partition("\n")[0].rstrip()))


def _of_an_api(each: Described) -> Iterator[Translated]:
    ours, theirs = each.chinese, each.english
    around = ours.text, theirs.text, each
    yield Translated(Subject.SUMMARY, ours.summary.text, ours.summary.start, theirs.summary.text, *around)
    seen = set()  # one entry may describe several parameters
    for name, entry in ours.described.items():
        if name in theirs.described and entry.start not in seen:
            seen.add(entry.start)
            yield Translated(
                Subject.PARAMETER, entry.text, entry.start, theirs.described[name].text, *around, name
            )
    for name, subject in (("returns", Subject.RESULT), ("shape", Subject.SHAPES)):
        if (section := ours.sections.get(name)) and name in theirs.sections:
            yield Translated(subject, section.text, section.start, theirs.sections[name].text, *around)


def _translated(page: Page) -> list[Translated]:
    passages = [one for each in pair_of(page).described if not each.is_brief for one in _of_an_api(each)]
    passages += [
        Translated(
            Subject.PARAGRAPH,
            ours.text,
            ours.start,
            theirs.text,
            each.ours.text,
            each.theirs.text,
            is_cell=is_cell(ours),
        )
        for each in matched_sections(page)
        if each.is_close
        for ours, theirs in each.sure_runs
    ]
    return [
        each
        for each in passages
        if each.text.strip() and each.english.strip() and max(len(each.text), len(each.english)) < _LONGEST
    ]


def translated_passages(page: Page) -> list[Translated]:
    return page.derived(_translated)
