"""Notebooks as text: their cells, with positions in the JSON file. Nothing is executed."""

import json
import json.scanner
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from json.decoder import scanstring  # type: ignore[attr-defined]
from typing import Any

from markdown_it import MarkdownIt

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.text import Expansion, Source, with_plain_lines
from builder.markup.notebook_outputs import fenced, output_markdown, undrawn_markdown, with_attachments

_BLOCKS = MarkdownIt().disable("inline")
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)


def as_text(string: str) -> str:
    """JSON can hold NULs and half characters, which no page or database can."""
    return with_plain_lines(re.sub("[\0\ud800-\udfff]", "\ufffd", string))


class _Located(str):
    """A JSON string that remembers where its characters stand in the file."""

    start: int
    end: int


@dataclass(frozen=True)
class Cell:
    kind: str  # "markdown", "code" or "raw"
    pieces: tuple[_Located, ...]
    outputs: tuple[dict[str, Any], ...]
    attachments: dict[str, Any]
    file_text: str

    @cached_property
    def text(self) -> str:
        return as_text("".join(self.pieces))

    @cached_property
    def offsets(self) -> list[int]:
        """For each character of `text`, and for its end, the offset in the notebook's `Source.text`."""
        starts = [
            match.start()
            for piece in self.pieces
            for match in _CHARACTER.finditer(self.file_text, piece.start, piece.end)
        ]
        return [*starts, self.pieces[-1].end if self.pieces else 0]

    @cached_property
    def _piece_ends(self) -> list[int]:
        return list(accumulate(map(len, self.pieces[:-1])))

    def piece_start(self, offset: int) -> int:
        """Enough to find an offset's line, since a JSON string never spans lines."""
        return self.pieces[bisect_right(self._piece_ends, offset)].start if self.pieces else 0


def _located(text: str, start: int, strict: bool) -> tuple[str, int]:
    value, end = scanstring(text, start, strict)
    located = _Located(value)
    located.start, located.end = start, end - 1
    return located, end


def _pieces(value: Any) -> tuple[_Located, ...]:
    pieces = (value,) if isinstance(value, str) else tuple(value)
    if not all(isinstance(piece, _Located) for piece in pieces):
        raise TypeError("a cell's text must be strings")
    return pieces


def _not_a_notebook(source: Source, cause: Exception) -> InputError:
    return InputError(
        "bad-notebook",
        Message(
            "{path} is not a valid notebook: {kind}: {cause}",
            path=source.path,
            kind=type(cause).__name__,
            cause=cause,
        ),
    )


MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


def read_cells(source: Source) -> list[Cell]:
    # nbformat drops positions, and findings must point into the author's file.
    decoder: Any = json.JSONDecoder()
    decoder.parse_string = _located
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        return [
            Cell(
                str(cell["cell_type"]),
                _pieces(cell["source"]),
                tuple(cell.get("outputs") or ()),
                dict(cell.get("attachments") or {}),
                source.text,
            )
            for cell in decoder.decode(source.text)["cells"]
        ]
    except MALFORMED as error:
        raise _not_a_notebook(source, error) from None


def _closing_fence(text: str) -> list[str]:
    """A fence that a cell leaves open would take in the text after it."""
    tokens = _BLOCKS.parse(f"{text}\n\ntext") if "```" in text or "~~~" in text else []
    return [last.markup for last in tokens[-1:] if last.type == "fence"]


def _markdown_lines(cell: Cell) -> Iterator[tuple[str, int]]:
    """Each line of a cell as Markdown, with the offset in the cell that it comes from."""
    starts = [0, *(match.end() for match in re.finditer("\n", cell.text))]
    blocks = []
    if cell.kind == "markdown":
        lines = (with_attachments(line, cell.attachments) for line in cell.text.split("\n"))
        yield from zip(lines, starts, strict=True)
        yield from ((fence, starts[-1]) for fence in _closing_fence(cell.text))
    elif cell.kind == "code":
        if cell.text.strip():
            yield from zip(fenced(cell.text, "python").split("\n"), [0, *starts, starts[-1]], strict=True)
        blocks = [block for output in cell.outputs for block in output_markdown(output)]
    elif cell.text.strip():
        yield from ((line, 0) for line in undrawn_markdown(cell.text).split("\n"))
    for block in blocks:
        yield from ((line, starts[-1]) for line in ["", *as_text(block).split("\n")])
    yield "", starts[-1]


def as_markdown(source: Source) -> Expansion:
    line_starts = [0, *(match.end() for match in re.finditer("\n", source.text))]
    try:
        rows = [
            (line, bisect_right(line_starts, cell.piece_start(offset)))
            for cell in read_cells(source)
            for line, offset in _markdown_lines(cell)
        ]
    except MALFORMED as error:
        raise _not_a_notebook(source, error) from None
    return Expansion("\n".join(line for line, _ in rows), tuple(origin for _, origin in rows))
