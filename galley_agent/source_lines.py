"""Put right the lines that docutils gives to blocks, so that marks and comments land on their text."""

from __future__ import annotations

import re
from collections.abc import Iterable

from docutils import nodes
from sphinx import addnodes

# Both engines mark these with their source line, and raw HTML on its first tag.
BLOCKS = (
    nodes.Admonition,
    nodes.caption,
    nodes.doctest_block,
    nodes.figure,
    nodes.image,
    nodes.line,
    nodes.list_item,
    nodes.literal_block,
    nodes.math_block,
    nodes.paragraph,
    nodes.row,
    nodes.rubric,
    nodes.table,
    nodes.term,
    nodes.title,
    addnodes.desc_signature,
)
OPENING_TAG = re.compile(r"\s*<[a-zA-Z][a-zA-Z0-9]*(?=[\s/>])")
_LOOK_AHEAD = 200  # lines searched for a cell's opening text
_OPENING = 24  # characters of it
_FIELD_OPENING = 5  # letters; few, because the source has markup between them


def _row_of(node: nodes.Element | None) -> nodes.row | None:
    while node is not None and not isinstance(node, nodes.row):
        node = node.parent
    return node


def _words(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _field_line(paragraph: nodes.Element, lines: list[str], start: int) -> int | None:
    """Sphinx rebuilds `:param x:` and `:returns:` as new paragraphs, which have no line."""
    holder = paragraph.parent
    if isinstance(holder, nodes.list_item):
        holder = holder.parent.parent
    if not isinstance(holder, nodes.field_body):
        return None
    first = paragraph.children[0] if paragraph.children else None
    name = _words(first.astext()) if isinstance(first, addnodes.literal_strong) else ""
    opening = _words(paragraph.astext())[:_FIELD_OPENING]
    for number in range(start, min(start + _LOOK_AHEAD, len(lines))):
        before, _, rest = lines[number].partition(":")
        field, _, body = rest.partition(":")
        if before.strip() or not field or field.startswith("type "):
            continue
        if _words(field.split(" ")[-1]) == name if name else opening and opening in _words(field + body):
            return number
    return None


def correct_rst_lines(doctree: nodes.document, text: str) -> None:
    """docutils numbers a title by its underline, and a `csv-table` cell by its place in the cell."""
    lines = ["", *text.split("\n")]

    def line_holding(opening: str, candidates: Iterable[int]) -> int | None:
        return next((each for each in candidates if 0 < each < len(lines) and opening in lines[each]), None)

    latest = 0
    for node in doctree.findall(lambda each: isinstance(each, (nodes.title, nodes.term, nodes.paragraph))):
        assert isinstance(node, nodes.Element)
        if not node.line and (found := _field_line(node, lines, latest + 1)):
            node.source, node.line = doctree["source"], found
            latest = found
            continue
        if not node.line or node.source != doctree["source"]:
            continue
        opening = node.rawsource.lstrip().partition("\n")[0].strip()[:_OPENING]
        if (row := _row_of(node)) is None:
            node.line = line_holding(opening, (node.line + step for step in (0, -1, 1))) or node.line
        else:
            start = row.line or latest + 1
            found = line_holding(opening.partition('"')[0], range(start, start + _LOOK_AHEAD))
            node.line = found or row.line or latest
            row.line = row.line or node.line
        latest = max(latest, node.line)
