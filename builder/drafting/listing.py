"""List a new page where readers will look for it: an Overview's table, or a toctree."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass

from builder.core.text import Format, format_of
from builder.drafting.line_endings import editor_text
from builder.markup.unfinished import unfilled
from builder.plugins.paddle.rules.overview import overview_of
from builder.plugins.paddle.settings import house_style
from builder.site.site import Site

_ROW = re.compile(r'( ++)"( ?):ref:`([\w.\\]++) ?<[^<>`]++>` *+", *+"[^"]*+" *+')
_TOCTREE = re.compile(r"\.\. ++toctree ?::")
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
    own = site.api.find(name)
    siblings = [row for row in rows if row.name.rpartition(".")[0] == name.rpartition(".")[0]] or rows
    alike = [row for row in siblings if row.name.endswith("_") == name.endswith("_")] or siblings
    nearest = [row for row in alike if own and (api := site.api.find(row.name)) and api.file == own.file]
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


def _nearest_index(site: Site, path: str) -> str | None:
    language = site.layout.language(path)
    home, folder = site.layout.home(language), site.layout.docname(path, language) or ""
    while folder:
        folder = posixpath.dirname(folder)
        index = site.layout.path(posixpath.join(folder, home), language)
        if index and index != path and format_of(index) is Format.RST and site.scans[index].toctrees:
            return index
    return None


def toctree_entry(site: Site, path: str) -> dict[str, str]:
    """The nearest index page's new text by its path, with the page at the end of its last toctree."""
    index = _nearest_index(site, path)
    lines = editor_text(site.source(index).raw).split("\n") if index else []
    start = next((place for place in reversed(range(len(lines))) if _TOCTREE.match(lines[place])), None)
    if index is None or start is None:
        return {}
    last = start
    for place in range(start + 1, len(lines)):
        if lines[place][:1].strip():
            break
        last = place if lines[place].strip() else last
    entry = posixpath.relpath(path, posixpath.dirname(index) or ".")
    if entry in map(str.strip, lines[start : last + 1]):
        return {}
    margin = lines[last].removesuffix(lines[last].lstrip()) or "    "
    is_first = last == start or lines[last].lstrip().startswith(":")
    lines[last + 1 : last + 1] = [*[""] * is_first, margin + entry]
    return {index: "\n".join(lines)}
