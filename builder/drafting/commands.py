"""Editing commands that go by display width, in which a Chinese character takes two columns."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

from builder.core.errors import InputError
from builder.core.findings import Edit
from builder.core.messages import Message
from builder.core.text import Format
from builder.markup.document import Kind
from builder.markup.grid_layout import laid_out
from builder.markup.parse import parse
from builder.markup.replacements import replaced
from builder.markup.rst_tables import GRID_BORDER, width
from builder.markup.unfinished import conflicts_in

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+")
_SIMPLE_BORDER = re.compile(r"=++(?>(?: ++=++)+)")
_CELL_GAP = re.compile(r" {2,}+|\t++")
_BAR = re.compile(r"(?<!\\)\|")
_MARKDOWN_RULE = re.compile(r":?-++:?")
_SHORTEST_UNDERLINE = 4  # docutils reads a shorter one as text, should the title grow
_MOST_CELLS, _MOST_CHARACTERS = 20_000, 500_000  # of a table as it is written out


def _edit(lines: Sequence[str], rows: range, new: Sequence[str]) -> Edit:
    return Edit(rows.start + 1, 1, rows.stop, len(lines[rows.stop - 1]) + 1, "\n".join(new))


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _refuse_conflict(text: str, lines: Sequence[str], rows: range) -> None:
    """Its markers would be taken for underlines or borders, and rewritten."""
    start, end = (sum(len(each) + 1 for each in lines[:index]) for index in (rows.start, rows.stop))
    if any(conflict.start < end and start < conflict.end for conflict in conflicts_in(text)):
        raise InputError("in-conflict", Message("Settle the conflict here first."))


def fit_underline(text: str, line: int) -> Edit:
    """For the title at a line, or above or below it. A title with no underline gets one."""
    lines = text.split("\n")

    def is_rule(index: int) -> bool:
        return 0 <= index < len(lines) and bool(_ADORNMENT.fullmatch(lines[index].strip()))

    def is_words(index: int) -> bool:
        return 0 <= index < len(lines) and bool(lines[index].strip()) and not is_rule(index)

    nearby = (line - 2, line) if is_rule(line - 1) else (line - 1,)
    title = next(filter(is_words, nearby), None)
    if title is None:
        raise InputError("no-title", Message("Put the cursor on a title first."))
    underlined = is_rule(title + 1)
    earlier = (lines[index] for index in range(title - 2, 0, -1) if is_rule(index) and is_words(index - 1))
    model = lines[title + 1] if underlined else next(earlier, "=")
    mark, margin = model.strip()[0], _margin(model if underlined else lines[title])
    overlined = is_rule(title - 1) and lines[title - 1].strip()[0] == mark and not is_words(title - 2)
    rule = margin + mark * max(width(lines[title].rstrip()) - len(margin), _SHORTEST_UNDERLINE)
    rows = range(title - overlined, title + 1 + underlined)
    _refuse_conflict(text, lines, rows)
    return _edit(lines, rows, [*[rule] * overlined, lines[title], rule])


def _run_at(lines: Sequence[str], index: int, belongs: Callable[[str], bool]) -> range:
    if not (0 <= index < len(lines) and belongs(lines[index].strip())):
        return range(0)
    start, stop = index, index + 1
    while start > 0 and belongs(lines[start - 1].strip()):
        start -= 1
    while stop < len(lines) and belongs(lines[stop].strip()):
        stop += 1
    return range(start, stop)


def _check_size(cells: int, characters: int) -> None:
    if cells > _MOST_CELLS or characters > _MOST_CHARACTERS:
        raise InputError("too-large", Message("This table is too large to be re-aligned."))


def _widths(cells: Sequence[Sequence[str]], least: int) -> list[int]:
    _check_size(len(cells) * max(map(len, cells)), 0)
    widths = [max(least, *map(width, column)) for column in zip_longest(*cells, fillvalue="")]
    _check_size(0, len(cells) * sum(widths))
    return widths


def _padded(cells: Sequence[str], widths: Sequence[int]) -> list[str]:
    filled = [*cells, *[""] * (len(widths) - len(cells))]
    return [cell + " " * (columns - width(cell)) for cell, columns in zip(filled, widths, strict=True)]


def _grid(rows: Sequence[str]) -> list[str] | None:
    _widths([re.split("[+]" if GRID_BORDER.fullmatch(row) else "[|]", row) for row in rows], 0)
    document = parse("\n".join(rows), is_rst=True)
    table = next(iter(document.of_kind(Kind.TABLE)), None)
    edits = laid_out(document, table) if table and table.name == "grid" else None
    return None if edits is None else replaced(document.text, edits).split("\n")


def _simple(rows: Sequence[str]) -> list[str] | None:
    """Cells are told apart by two spaces, since their columns can no longer be trusted."""
    count = len(rows[0].split())
    cells = {row: _CELL_GAP.split(row) for row in rows if not _SIMPLE_BORDER.fullmatch(row)}
    if not cells or any(len(each) != count for each in cells.values()):
        return None
    widths = _widths([cells[row] for row in rows if row in cells], 2)
    border = "  ".join("=" * columns for columns in widths)
    return ["  ".join(_padded(cells[row], widths)).rstrip() if row in cells else border for row in rows]


def _markdown(rows: Sequence[str]) -> list[str] | None:
    inner = (
        row.removeprefix("|") if row.endswith("\\|") else row.removeprefix("|").removesuffix("|")
        for row in rows
    )
    cells = [[cell.strip() for cell in _BAR.split(row)] for row in inner]
    if len(cells) < 2 or not all(map(_MARKDOWN_RULE.fullmatch, cells[1])):
        return None
    rules = cells.pop(1)
    widths = _widths(cells, 3)
    padded = [_padded(row, widths[: max(len(row), len(cells[0]))]) for row in cells]
    rules += ["-"] * (len(cells[0]) - len(rules))
    padded.insert(
        1, [rule[0] + "-" * (widths[n] - 2) + rule[-1] for n, rule in enumerate(rules[: len(cells[0])])]
    )
    return [f"| {' | '.join(row)} |" for row in padded]


def _table_at(
    lines: Sequence[str], index: int, kind: Format
) -> tuple[range, Callable[[Sequence[str]], list[str] | None]]:
    if kind is not Format.RST:
        return _run_at(lines, index, lambda row: "|" in row), _markdown
    if rows := _run_at(lines, index, lambda row: row.startswith(("+-", "+=", "|"))):
        return rows, _grid
    borders = [each for each in _run_at(lines, index, bool) if _SIMPLE_BORDER.fullmatch(lines[each].strip())]
    return range(borders[0], borders[-1] + 1) if borders[1:] else range(0), _simple


def realign_table(text: str, line: int, kind: Format) -> Edit:
    """A grid, simple or Markdown table at a line."""
    lines = text.split("\n")
    rows, lay_out = _table_at(lines, line - 1, kind)
    if not rows:
        raise InputError("no-table", Message("Put the cursor in a table first."))
    _refuse_conflict(text, lines, rows)
    new = lay_out([lines[index].strip() for index in rows])
    if new is None:
        raise InputError(
            "irregular-table",
            Message(
                "This table cannot be re-aligned: each row needs one cell for each column, and none may span."
            ),
        )
    return _edit(lines, rows, [_margin(lines[rows.start]) + row for row in new])
