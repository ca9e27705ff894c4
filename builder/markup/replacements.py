"""Edits of a page by offsets into its text, and how they are applied to a file as it was saved."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from builder.core.findings import Edit, Finding
from builder.core.text import Source
from builder.markup.document import Span


class Replacement(NamedTuple):
    span: Span
    text: str


_LINE_ENDING = re.compile(r"\r\n?|\n")


def replaced(text: str, replacements: Iterable[Replacement], base: int = 0) -> str:
    """`base` is the offset at which `text` starts. The replacements must not overlap."""
    pieces, position = [], 0
    for (start, end), new in sorted(replacements):
        pieces += [text[position : start - base], new]
        position = end - base
    return "".join(pieces) + text[position:]


def compatible(fixes: Iterable[Sequence[Replacement]]) -> list[Replacement]:
    """The replacements of each fix that neither overlaps nor touches an earlier one."""
    taken: list[Span] = []
    chosen: list[Replacement] = []

    def is_free(span: Span) -> bool:
        index = bisect_left(taken, span)
        clear_before = index == 0 or taken[index - 1].end < span.start
        return clear_before and (index == len(taken) or span.end < taken[index].start)

    for fix in fixes:
        if all(is_free(each.span) for each in fix):
            chosen += fix
            for each in fix:
                insort(taken, each.span)
    return chosen


def _with_fixes(raw: str, fixes: Iterable[Sequence[Edit]]) -> str:
    endings = list(_LINE_ENDING.finditer(raw))
    starts = [int(raw.startswith("\ufeff")), *(ending.end() for ending in endings)]

    def replacement(edit: Edit) -> Replacement:
        span = Span(starts[edit.line - 1] + edit.column - 1, starts[edit.end_line - 1] + edit.end_column - 1)
        ending = endings[min(edit.line, len(endings)) - 1][0] if endings else "\n"
        return Replacement(span, edit.text.replace("\n", ending))

    return replaced(raw, compatible(list(map(replacement, fix)) for fix in fixes))


def apply_fixes(source: Source, findings: Sequence[Finding]) -> str:
    """The raw text with its byte order mark and line endings kept. A fix that meets another waits."""
    return _with_fixes(source.raw, (each.fix for each in findings if each.fix and each.path == source.path))


def with_edits(source: Source, edits: Sequence[Edit]) -> str:
    """Like `apply_fixes`, for edits that do not overlap."""
    return _with_fixes(source.raw, [edits])


def insert(offset: int, text: str) -> Replacement:
    return Replacement(Span(offset, offset), text)
