"""Put right the lines that docutils gives to blocks, so that marks and comments land on their text."""

from collections.abc import Iterator

from docutils import nodes

_LOOK_AHEAD = 200  # lines searched for a block's opening text
_OPENING = 24  # characters of it


def _opening(node: nodes.Element) -> str:
    return node.rawsource.lstrip().partition("\n")[0].strip()[:_OPENING]


def _in_generated_table(node: nodes.Element) -> bool:
    return isinstance(node.parent, nodes.entry)


def correct_rst_lines(doctree: nodes.document, text: str) -> None:
    """docutils numbers a title by its underline, and a `csv-table` cell by its place in the cell."""
    lines = ["", *text.split("\n")]

    def line_holding(opening: str, candidates: Iterator[int] | range) -> int | None:
        return next((each for each in candidates if 0 < each < len(lines) and opening in lines[each]), None)

    for node in doctree.findall(lambda each: isinstance(each, nodes.title | nodes.term | nodes.paragraph)):
        assert isinstance(node, nodes.Element)
        if node.line and node.source == doctree["source"] and not _in_generated_table(node):
            nearby = (node.line + step for step in (0, -1, 1, -2, 2))
            node.line = line_holding(_opening(node), nearby) or node.line
    for table in doctree.findall(nodes.table):
        if table.line and table.source == doctree["source"]:
            start = table.line
            for row in table.findall(nodes.row):
                cells = [(cell, _opening(cell).partition('"')[0]) for cell in row.findall(nodes.paragraph)]
                for position, (cell, opening) in enumerate(cells):
                    found = line_holding(opening, range(start, start + _LOOK_AHEAD))
                    cell.source, cell.line = table.source, found or start
                    if position == 0:
                        row.source, row.line = table.source, (start := cell.line)
                start += bool(cells)
