"""Comments that silence rules: `.. galley-disable-next-line term-nin` or `<!-- galley-disable-file -->`."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from builder.lint.document import Document, Kind, Markup, Span

_REQUEST = re.compile(
    r"galley-disable-(file|line|next-line|next-block)\b((?:[ \t,，、]++[a-z][a-z0-9-]*[a-z0-9])*+)"
)
_NAME = re.compile(r"[a-z][a-z0-9-]*")
_FILLED = re.compile(r"\S")
_EVERY_RULE = "*"


class Request(NamedTuple):
    extent: str
    names: list[Span]
    comment: Span


def _comments(document: Document) -> Iterator[Span]:
    yield from (Span(block.start, block.end) for block in document.of_kind(Kind.COMMENT))
    for run in document.runs:
        for inline in run.inlines:
            if inline.kind is Markup.TAG and document.text.startswith("<!--", inline.start):
                yield Span(inline.start, inline.end)


def requests_in(document: Document) -> Iterator[Request]:
    if "galley-disable" not in document.text:
        return
    for comment in _comments(document):
        for request in _REQUEST.finditer(document.text, *comment):
            names = [Span(*name.span()) for name in _NAME.finditer(document.text, *request.span(2))]
            yield Request(request[1], names, comment)


class Silences:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._in_file: set[str] = set()
        self._on_lines: set[tuple[str, int]] = set()
        self._block_ends: dict[int, int] = {}
        for extent, spans, comment in requests_in(document):
            names = {document.read(span) for span in spans} or {_EVERY_RULE}
            if extent == "file":
                self._in_file |= names
            else:
                self._on_lines |= {(name, line) for line in self._lines(extent, comment) for name in names}

    def _line(self, offset: int) -> int:
        return bisect_right(self._document.line_starts, offset)

    def _lines(self, extent: str, comment: Span) -> range:
        following = _FILLED.search(self._document.text, self._document.whole_line(comment.end).end)
        start = comment.start if extent == "line" or not following else following.start()
        if extent == "next-block" and not self._block_ends:
            self._block_ends = {block.start: block.end for block in reversed(self._document.blocks)}
        end = self._block_ends.get(start, start) if extent == "next-block" else start
        return range(self._line(start), self._line(end) + 1)

    def hold(self, rule: str, offset: int) -> bool:
        if not self._in_file and not self._on_lines:
            return False
        line = self._line(offset)
        return any(name in self._in_file or (name, line) in self._on_lines for name in (rule, _EVERY_RULE))
