"""What a template or a merge leaves for the author to finish."""

import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.page import Page
from builder.lint.rule import Problem, rule, shown
from builder.markup.document import Span

_UNFILLED = re.compile(r"【(?:待填写|To fill in)[:：] ?([^【】\n]{1,200}+)】")
_MARKER = re.compile(r"^(<{7,}+|>{7,}+) \S.*", re.MULTILINE)


def unfilled(what: str, language: str = "zh") -> str:
    """How a template marks a place."""
    return f"【待填写：{what}】" if language == "zh" else f"【To fill in: {what}】"


def conflicts_in(text: str) -> list[Span]:
    """Each from its opening marker through the closing one of the same length, which git lets vary."""
    openings: dict[int, int] = {}
    conflicts = []
    for marker in _MARKER.finditer(text):
        if marker[1].startswith("<"):
            openings[len(marker[1])] = marker.start()
        elif (start := openings.pop(len(marker[1]), None)) is not None:
            conflicts.append(Span(start, marker.end()))
    return sorted(conflicts)


# An entry that is not written yet describes nothing that the English lacks, and a blank is no wrong category,
# link or code.
@rule(
    Severity.WARNING,
    explains="at token: '【'|target not found: '(?:【|%E3%80%90)",
    covers=("drift-parameter", "mapping-title", "mapping-heading", "dead-link"),
)
def unfilled_place(page: Page) -> Iterator[Problem]:
    """A template left this place for you to fill in. Replace it, brackets and all."""
    for place in _UNFILLED.finditer(page.text):
        what = shown(place[1])
        said = Message("Still to be written: {what}.", what=what)
        yield Problem(Span(*place.span()), said, reach=page.document.whole_line(place.start()))


@rule(
    Severity.ERROR,
    explains="Title|title|Unexpected|unindent|Missing matching underline",
    covers=("malformed-title", "short-underline", "missing-blank-line"),
)
def merge_conflict(page: Page) -> Iterator[Problem]:
    """A merge left two versions of these lines. Keep what is right and remove the markers."""
    for conflict in conflicts_in(page.text):
        yield Problem(Span(conflict.start, page.text.index("\n", conflict.start)), reach=conflict)
