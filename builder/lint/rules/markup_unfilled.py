"""What a template or a merge leaves for the author to finish."""

import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.markup.document import Span
from builder.markup.unfinished import UNFILLED, conflicts_in

_CONFLICT = re.compile("[cC]onfli|[kK]onflikt|冲突|衝突|競合|コンフリクト|충돌|[кК]онфликт")
_MENTIONS_OF_A_SUBJECT = 3
_GIT = re.compile(r"(?<![A-Za-z])[gG]it(?![A-Za-z])")


@rule(
    Severity.WARNING,
    explains="at token: '【'|target not found: '(?:【|%E3%80%90)",
    covers=("dead-link",),
)
def unfilled_place(page: Page) -> Iterator[Problem]:
    """A template left this place for you to fill in. Replace it, brackets and all."""
    for place in UNFILLED.finditer(page.text):
        what = shown(place[1])
        said = Message("Still to be written: {what}.", what=what)
        yield Problem(Span(*place.span()), said, reach=page.document.whole_line(place.start()))


def _is_about_conflicts(page: Page) -> bool:
    return len(_CONFLICT.findall(page.prose)) >= _MENTIONS_OF_A_SUBJECT and bool(_GIT.search(page.prose))


@rule(
    Severity.ERROR,
    explains="Title|title|Unexpected|unindent|Missing matching underline",
    covers=("malformed-title", "short-underline", "missing-blank-line"),
)
def merge_conflict(page: Page) -> Iterator[Problem]:
    """A merge left two versions of these lines. Keep what is right and remove the markers."""
    for conflict in conflicts_in(page.text):
        marker = Span(conflict.start, page.text.index("\n", conflict.start))
        may_be_example = page.document.is_verbatim(conflict.start) and page.derived(_is_about_conflicts)
        yield Problem(marker, reach=conflict, severity=Severity.HINT if may_be_example else None)


RULES = [unfilled_place, merge_conflict]
