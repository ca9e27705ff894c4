"""From offsets in the text that is linted to lines and columns in the author's file."""

import json
from bisect import bisect_right

from builder.core.errors import InputError
from builder.core.findings import Edit
from builder.core.text import Format, Source
from builder.markup.document import Span, line_starts
from builder.markup.notebook import read_cells

# Stands for a cell that is not Markdown, so that a list does not run on across it.
_OTHER_CELL = "\n\n```\n```\n\n"


class Positions:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self._starts = line_starts(source.text)

    def _in_file(self, span: Span) -> Span:
        return span

    def _line_and_column(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def locate(self, span: Span) -> tuple[int, int, int, int]:
        start, end = self._in_file(span)
        return *self._line_and_column(start), *self._line_and_column(end)

    def edit(self, span: Span, text: str) -> Edit | None:
        return Edit(*self.locate(span), text)

    def file_line(self, number: int) -> Span:
        """What a line of the author's file holds of the linted text."""
        number = min(max(number, 1), len(self._starts))
        end = self._starts[number] - 1 if number < len(self._starts) else len(self.source.text)
        return Span(self._starts[number - 1], end)


class _NotebookPositions(Positions):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        try:
            cells = read_cells(source)
        except InputError:
            cells = []  # the render says what is wrong
        pieces: list[str] = []
        self._offsets: list[int] = []
        for cell in cells:
            markdown = cell.kind == "markdown" and bool(cell.text)
            pieces.append(cell.text + "\n\n" if markdown else _OTHER_CELL)
            known = cell.offsets if markdown else self._offsets[-1:] or [0]
            self._offsets += known + known[-1:] * (len(pieces[-1]) - len(known))
        self._offsets += self._offsets[-1:] or [0]
        self.text = "".join(pieces)

    def _in_file(self, span: Span) -> Span:
        return Span(self._offsets[span.start], self._offsets[span.end])

    def edit(self, span: Span, text: str) -> Edit | None:
        start, end = self._in_file(span)
        try:
            # An edit must stay inside one JSON string.
            if json.loads(f'"{self.source.text[start:end]}"') != self.text[span.start : span.end]:
                return None
        except ValueError:
            return None
        return super().edit(span, json.dumps(text, ensure_ascii=self.source.text.isascii())[1:-1])

    def file_line(self, number: int) -> Span:
        start, end = super().file_line(number)
        last = len(self.text)
        return Span(*(min(bisect_right(self._offsets, offset - 1), last) for offset in (start, end)))


def positions_in(source: Source) -> Positions:
    return _NotebookPositions(source) if source.format is Format.NOTEBOOK else Positions(source)
