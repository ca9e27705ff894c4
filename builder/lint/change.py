"""What a rule about a whole change is given, and what it gives back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.text import Source, format_of
from builder.lint.settings import Settings
from builder.markup.document import Span
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind

_FIRST_LINE = re.compile(r"\S.*")


def first_line(source: Source) -> Span:
    """Where a problem with the page as a whole is shown."""
    line = _FIRST_LINE.search(source.text)
    return Span(*line.span()) if line else Span(0, 0)


@dataclass(frozen=True)
class ChangeProblem:
    source: Source
    span: Span  # in `source.text`
    message: Message


@dataclass(frozen=True)
class WholeChange:
    site: Site
    base: Site
    changes: Sequence[Change]  # of every file, not only pages
    settings: Settings

    def new_pages(self) -> list[str]:
        """Files in a page's format that were added, or moved to where they are."""
        arrivals = (ChangeKind.ADDED, ChangeKind.RENAMED)
        return [each.path for each in self.changes if each.kind in arrivals and format_of(each.path)]

    def source(self, path: str) -> Source:
        try:
            return self.site.source(path)
        except InputError:
            return Source(path, "")  # the render says what is wrong
