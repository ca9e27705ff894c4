"""Comments that silence rules: `.. galley-disable-next-line term-nin` or `<!-- galley-disable-file -->`."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from builder.lint.cover import Cover
from builder.markup.document import Document, Kind, Markup, Span

_REQUEST = re.compile(
    r"galley-disable-(file|line|next-line|next-block)\b((?>(?:[ \t,，、]++[a-z][a-z0-9-]*[a-z0-9])*))"
)
_NAME = re.compile(r"[a-z][a-z0-9-]*")
_FILLED = re.compile(r"\S")
EVERY_RULE = "*"
_IGNORED = re.compile(r"\bignore-([a-z-]++)")
_WEBLATE_CHECKS = {
    "all-checks": EVERY_RULE,
    "duplicate": "entry-doubled",
    "double-space": "entry-doubled",
    "kashida": "kashida",
    "md-link": "entry-link",
    "md-reflink": "entry-reference",
    "md-syntax": "entry-emphasis",
    "punctuation-spacing": "french-punctuation-spacing",
    "python-brace-format": "entry-placeholder",
    "python-format": "entry-placeholder",
    "reused": "entry-copied",
    "rst-references": "entry-reference",
    "same": "entry-copied",
    "xml-tags": "entry-tag",
} | {f"end-{mark}": "entry-ending" for mark in ("stop", "colon", "question", "exclamation", "ellipsis")}


class SilencingComment(NamedTuple):
    extent: str
    names: list[Span]
    comment: Span


def _comments(document: Document) -> Iterator[Span]:
    yield from (Span(block.start, block.end) for block in document.of_kind(Kind.COMMENT))
    for run in document.runs:
        for inline in run.inlines:
            if inline.kind is Markup.TAG and document.text.startswith("<!--", inline.start):
                yield Span(inline.start, inline.end)


def requests_in(document: Document) -> Iterator[SilencingComment]:
    if "galley-disable" not in document.text:
        return
    for comment in _comments(document):
        for request in _REQUEST.finditer(document.text, *comment):
            names = [Span(*name.span()) for name in _NAME.finditer(document.text, *request.span(2))]
            yield SilencingComment(request[1], names, comment)


def silenced(document: Document) -> Cover:
    """The text in which each rule, or `EVERY_RULE`, says nothing."""
    requests = list(requests_in(document))
    block_ends = {block.start: block.end for block in reversed(document.blocks)} if requests else {}

    @cache  # many requests may share a line
    def filled_after(line: Span) -> re.Match[str] | None:
        return _FILLED.search(document.text, line.end)

    def reach(extent: str, comment: Span) -> Span:
        if extent == "file":
            return Span(0, len(document.text) + 1)
        following = extent != "line" and filled_after(document.whole_line(comment.end))
        start = following.start() if following else comment.start
        end = block_ends.get(start, start) if extent == "next-block" else start
        return Span(document.line_start(start), document.whole_line(end).end + 1)

    return Cover(
        (name, reach(extent, comment))
        for extent, names, comment in requests
        for name in [document.read(span) for span in names] or [EVERY_RULE]
    )


def silenced_in_entry(comments: str, extent: str) -> set[str]:
    """The rules that the comments above a catalog's entry name, in a request or in Weblate's flags."""
    requests = (request for request in _REQUEST.finditer(comments) if request[1] == extent)
    names = {name for request in requests for name in _NAME.findall(request[2]) or [EVERY_RULE]}
    return names | {
        _WEBLATE_CHECKS[check] for check in _IGNORED.findall(comments) if check in _WEBLATE_CHECKS
    }
