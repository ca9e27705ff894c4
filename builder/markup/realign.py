"""The further edits that keep an RST underline or table aligned when a fix changes its text's width."""

from collections.abc import Sequence

from builder.markup.document import Block, Document, Kind, Line, Span
from builder.markup.replacements import Replacement, insert
from builder.markup.rst_tables import offsets_by_column, simple_columns, width


def growth(text: str, fix: Sequence[Replacement]) -> int:
    return sum(width(new) - width(text[start:end]) for (start, end), new in fix)


def aligned_table(block: Block) -> Block | None:
    """The table, drawn in characters, that holds a block."""
    tables = (each for each in (block, *block.ancestors()) if each.kind is Kind.TABLE)
    return next((table for table in tables if table.name in ("grid", "simple")), None)


def spare_columns(document: Document, title: Block) -> int:
    words, underline = title.lines[-2:]
    return underline.end - underline.start - width(document.read(words)) - (words.column - underline.column)


def lengthened(document: Document, title: Block, grown: int) -> list[Replacement]:
    """Rewrites the lines whole, even unchanged, so that two fixes of one title never go in together."""
    rules = title.lines[::2] if len(title.lines) == 3 else title.lines[1:]
    extra = max(grown - spare_columns(document, title), 0)
    return [
        Replacement(Span(line.start, line.end), document.read(line) + document.text[line.start] * extra)
        for line in rules
    ]


def _filled(text: str, line: Line, offset: int, count: int) -> Replacement:
    """Widens a line in front of `offset`. The character there is rewritten, to keep other fixes away."""
    before = text[offset - 1]
    ruled = before in "-=" and (
        text[offset : offset + 1] == "+" or not text[line.start : line.end].strip("-= ")
    )
    end = min(offset + 1, line.end)
    return Replacement(Span(offset, end), (before if ruled else " ") * count + text[offset:end])


def _edges(text: str, table: Block) -> list[int]:
    """The display columns at which the top border parts its cells."""
    top = text[table.lines[0].start : table.lines[0].end]
    if table.name == "simple":
        return [end for _, end in simple_columns(top)[:-1]]
    return [index for index, character in enumerate(top) if character == "+"]


def _wall(text: str, table: Block, edges: list[int], line: Line, column: int) -> tuple[int, int] | None:
    """The display column and offset of the first cell boundary on a line, from `column` on."""
    shift = line.column - table.lines[0].column
    offsets = {each + shift: offset for each, offset in offsets_by_column(text, line).items()}
    for edge in edges:
        if edge >= column and edge in offsets and (table.name == "simple" or text[offsets[edge]] in "+|"):
            return edge, offsets[edge]
    return None


def realigned(document: Document, table: Block, fix: Sequence[Replacement]) -> list[Replacement] | None:
    """A fix within one line of one cell, with the padding it needs; None if that cannot be had."""
    text, grown = document.text, growth(document.text, fix)
    start, end = min(each.span.start for each in fix), max(each.span.end for each in fix)
    row = next((line for line in table.lines if line.start <= start and end <= line.end), None)
    if row is None or any("\n" in each.text for each in fix):
        return None
    column = row.column - table.lines[0].column + width(text[row.start : end])
    edges = _edges(text, table)
    found = _wall(text, table, edges, row, column)
    if not grown or (not found and table.name == "simple"):
        return list(fix)  # a simple table's last column has no right edge
    if not found:
        return None
    edge, wall = found
    padding = wall - end - len(text[end:wall].rstrip(" "))
    kept = min(padding, 1) if table.name == "grid" else 0
    if grown <= padding - kept:
        stop = min(wall + 1, row.end)
        return [*fix, Replacement(Span(wall - padding, stop), " " * (padding - grown) + text[wall:stop])]
    edits = list(fix)
    for line in table.lines:
        other = _wall(text, table, edges, line, edge) if line.start != line.end else None
        if line is row:
            edits.append(_filled(text, line, wall, 0))
        elif other:
            edits.append(_filled(text, line, other[1], grown))
        elif line.start != line.end and line.column - table.lines[0].column > edge:
            edits.append(insert(line.start, " " * grown))
    return edits
