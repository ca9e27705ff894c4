"""List a new API in the table of its module's Overview page."""

import re
from collections import Counter
from dataclasses import dataclass

from builder.core.text import Format, format_of
from builder.drafting.line_endings import editor_text
from builder.markup.unfinished import unfilled
from builder.plugins.docstrings.source import docstrings_in
from builder.plugins.paddle.rules.overview import overview_of
from builder.plugins.paddle.settings import house_style
from builder.site.site import Site

_ROW = re.compile(r'( ++)"( ?):ref:`([\w.\\]++) ?<[^<>`]++>` *+", *+"[^"]*+" *+')
_NEW_TABLE = '.. csv-table::\n    :header: "API 名称", "API 功能"\n\n'


@dataclass(frozen=True)
class _Row:
    line: int
    table: int
    name: str
    margin: str
    padding: str


def _rows(lines: list[str]) -> list[_Row]:
    rows, table = [], 0
    for number, line in enumerate(lines):
        table += "csv-table::" in line
        if table and (row := _ROW.fullmatch(line)):
            rows.append(_Row(number, table, row[3].replace("\\", ""), row[1], row[2]))
    return rows


def _table_for(site: Site, name: str, rows: list[_Row]) -> list[_Row]:
    """The one with most APIs from the same source file, or else from the same module."""
    own = docstrings_in(site.api).find(name)
    siblings = [row for row in rows if row.name.rpartition(".")[0] == name.rpartition(".")[0]] or rows
    alike = [row for row in siblings if row.name.endswith("_") == name.endswith("_")] or siblings
    nearest = [
        row
        for row in alike
        if own and (api := docstrings_in(site.api).find(row.name)) and api.file == own.file
    ]
    [(table, _)] = Counter(row.table for row in nearest or alike).most_common(1)
    return [row for row in rows if row.table == table]


def overview_entry(site: Site, path: str, name: str, label: str) -> dict[str, str]:
    """The Overview's new text by its path; nothing if there is none, or it has the entry."""
    file_name = house_style(site.profile).overview
    overview = overview_of(site, path, file_name) if file_name else None
    if not overview or format_of(overview) is not Format.RST:
        return {}
    if label.lower() in site.scans[overview].references:
        return {}
    text = editor_text(site.source(overview).raw)
    lines = text.split("\n")

    def row(margin: str, padding: str) -> str:
        return f'{margin}"{padding}:ref:`{name} <{label}>`{padding}", "{unfilled("一句话说明功能")}"'

    if not (rows := _rows(lines)):
        return {overview: f"{text.rstrip()}\n\n{_NEW_TABLE}{row('    ', '')}\n"}
    table = _table_for(site, name, rows)
    # Tables are sorted only roughly, so it follows the name that precedes it most closely.
    earlier = [each for each in table if each.name.lower() < name.lower()]
    neighbour = max(earlier, key=lambda each: each.name.lower()) if earlier else table[0]
    lines.insert(neighbour.line + bool(earlier), row(neighbour.margin, neighbour.padding))
    return {overview: "\n".join(lines)}
