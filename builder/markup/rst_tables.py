"""The cells of RST's grid, simple and CSV tables. Columns are measured by display width."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from docutils.utils import column_width

from builder.markup.document import Flaw, Line, Span, own_text

GRID_BORDER = re.compile(r"\+[-=][-=+]*[-=]\+")
SIMPLE_BORDER = re.compile(r"=+(?: +=+)*")
_SPAN_RULE = re.compile(r"[-= ]+")
_CSV_CELL = re.compile(r' *+(?:"((?>(?:[^"]|"")*))"|([^",\n][^,\n]*+))?(,|\s*+\Z|[ \t]*+\n\s*+)?')
# A multi-line cell is scanned across the table's whole width, so the columns bound the work.
_MOST_COLUMNS = 64

Cells = tuple[list[list[Line]], list[Flaw]]


def width(text: str) -> int:
    return len(text) if text.isascii() else column_width(text)


def offsets_by_column(text: str, line: Line) -> dict[int, int]:
    """For each display column at which a character starts, counted from the line's start, its offset."""
    found, column = {}, 0
    for offset in range(line.start, line.end):
        found[column] = offset
        column += width(text[offset])
    found[column] = line.end
    return found


def _cell_line(text: str, start: int, end: int) -> Line:
    piece = text[start:end]
    indent = len(piece) - len(piece.lstrip())
    return Line(start + indent, start + indent + len(piece.strip()), indent)


def grid_cells(text: str, lines: Sequence[Line]) -> Cells:
    rows = [text[line.start : line.end] for line in lines]
    flaws = [
        Flaw("table-row", Span(line.start, line.end))
        for line, row in zip(lines, rows, strict=True)
        if width(row) != len(rows[0]) or row[-1] not in "+|"
    ]
    if not flaws and not GRID_BORDER.fullmatch(rows[-1]):
        flaws = [Flaw("table-end", Span(lines[-1].start, lines[-1].end))]
    borders = (row for row in rows if GRID_BORDER.fullmatch(row))
    edges = sorted({match.start() for row in borders for match in re.finditer(r"\+", row)})
    if flaws or len(edges) > _MOST_COLUMNS:
        return [], flaws
    cells: list[list[Line]] = []
    growing: dict[tuple[int, int], list[Line]] = {}
    regular = rows[0].count("+")
    for line, row in zip(lines, rows, strict=True):
        offsets = offsets_by_column(text, line)
        walls = [edge for edge in edges if edge in offsets and text[offsets[edge]] in "+|"]
        if len(walls) < regular == row.count("|") == len(edges):
            flaws.append(Flaw("table-row", Span(line.start, line.end)))
        continued = {}
        for left, right in pairwise(walls):
            start, end = offsets[left] + 1, offsets[right]
            if text[start - 1] == "+" and not text[start:end].strip("-="):
                continue
            if (left, right) not in growing:
                cells.append([])
            continued[left, right] = growing.get((left, right), cells[-1])
            continued[left, right].append(_cell_line(text, start, end))
        growing = continued
    return ([], flaws) if flaws else (cells, [])


def simple_columns(border: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer("=+", border)]


def simple_cells(text: str, lines: Sequence[Line]) -> Cells:
    """A line whose first column is empty continues the row above."""
    columns = simple_columns(text[lines[0].start : lines[0].end])
    cells: list[list[Line]] = []
    growing: list[list[Line]] = []
    flaws = []
    for line, following in pairwise(lines if len(columns) <= _MOST_COLUMNS else ()):
        row, below = text[line.start : line.end], text[following.start : following.end]
        if not row:
            for cell in growing:
                cell.append(line)
            continue
        if _SPAN_RULE.fullmatch(row) or (below.startswith("-") and _SPAN_RULE.fullmatch(below)):
            growing = []
            continue
        shift = line.column - lines[0].column
        owners = [offset for offset in range(line.start, line.end) for _ in range(width(text[offset]))]
        owners = [line.start] * shift + owners
        margins = (
            owners[column]
            for (_, end), (start, _) in pairwise(columns)
            for column in range(max(end, shift), min(start, len(owners)))
        )
        if any(text[offset] != " " for offset in margins):
            flaws.append(Flaw("table-row", Span(line.start, line.end)))
            continue
        starts = [owners[start] for start, _ in columns if start < len(owners)]
        if not growing or shift < columns[0][1]:
            growing = [[] for _ in columns]
            cells += growing
        starts += [line.end] * (len(columns) + 1 - len(starts))
        for cell, (left, _), (start, end) in zip(growing, columns, pairwise(starts), strict=True):
            own = _cell_line(text, start, end)
            cell.append(own._replace(column=own.column + max(shift - left, 0)))
    return ([], flaws) if flaws else (cells, [])


def _split_lines(table: str, base: int, start: int, end: int) -> Iterator[Line]:
    for piece in table[start:end].split("\n"):
        first = base + start + len(piece) - len(piece.lstrip())
        yield Line(first, first + len(piece.strip()), 0)
        start += len(piece) + 1


def csv_cells(text: str, lines: Sequence[Line]) -> Cells:
    table, base = own_text(text, lines), lines[0].start
    cells, flaws, position = [], [], 0
    while position < len(table):
        cell = _CSV_CELL.match(table, position)
        assert cell
        if cell[3] is None:
            end = table.find("\n", cell.end())
            end = len(table) if end < 0 else end
            flaws.append(Flaw("csv", Span(base + cell.end(), base + min(cell.end() + 1, end))))
            position = end + 1
            continue
        if cell[1] or cell[2]:
            cells.append(list(_split_lines(table, base, *cell.span(1 if cell[1] else 2))))
        position = cell.end()
    return cells, flaws
