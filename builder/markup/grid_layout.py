"""Lay out a grid table again, after its cells have changed width."""

from builder.markup.document import Block, Document, Span
from builder.markup.replacements import Replacement
from builder.markup.rst_tables import GRID_BORDER, width


def laid_out(document: Document, table: Block) -> list[Replacement] | None:
    """Pads the cells of a grid table by display width. Only for one where no cell spans others."""
    rows = [document.read(line) for line in table.lines]
    widths = [len(part) for part in rows[0].split("+")[1:-1]]
    cells = [row.split("+" if GRID_BORDER.fullmatch(row) else "|") for row in rows]
    if any(len(parts) != len(widths) + 2 or parts[0] or parts[-1] for parts in cells):
        return None
    for row, parts in zip(rows, cells, strict=True):
        for index, part in enumerate(parts[1:-1] if row[0] == "|" else ()):
            if (needed := width(part.rstrip())) > widths[index]:
                widths[index] = needed + 1
    edits = []
    for line, row, parts in zip(table.lines, rows, cells, strict=True):
        position = line.start + 1
        for part, columns in zip(parts[1:-1], widths, strict=True):
            kept, filler = (part.rstrip(), " ") if row[0] == "|" else ("", row[1])
            padding = filler * (columns - width(kept))
            if kept + padding != part:
                edits.append(Replacement(Span(position + len(kept), position + len(part)), padding))
            position += len(part) + 1
    return edits
