"""The text that a page takes in from elsewhere, where its substitutions and macros may be defined."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from docutils.parsers.rst.directives.misc import Include

from builder.core.text import with_plain_lines
from builder.markup.document import Document, Kind
from builder.markup.parse import parse
from builder.site.questions import Ask
from builder.site.site import Site

_MOST_FILES = 50


def included_text(site: Site, path: str, target: str) -> str:
    """Empty if it cannot be read. As in Sphinx, even a nested include is found from the page at `path`."""
    if target.startswith("<") and target.endswith(">"):  # docutils' own, such as <isonum.txt>
        standard = {file.name: file for file in Path(Include.standard_include_path).glob("*.txt")}
        return standard[target[1:-1]].read_text("utf-8") if target[1:-1] in standard else ""
    return site.text(site.layout.resolve(path, target))


def _targets(document: Document) -> list[str]:
    heads = {block.start for block in document.of_kind(Kind.DIRECTIVE) if block.name == "include"}
    lines = {document.line_start(start) for start in heads}
    files = (link for link in document.links if link.kind == "file")
    return [link.target for link in files if document.line_start(link.span.start) in lines]


def included_documents(
    document: Document, path: str, settings: Mapping[str, Any], ask: Ask
) -> list[Document]:
    """Its includes at any depth, and in RST the project's prolog and epilog."""
    around = (settings.get(key) for key in ("rst_prolog", "rst_epilog") if document.is_rst)
    found = [parse(with_plain_lines(text), is_rst=True) for text in around if text]
    waiting = [target for each in (document, *found) for target in _targets(each)]
    seen: set[str] = set()
    while waiting and len(seen) < _MOST_FILES:
        if (target := waiting.pop()) not in seen:
            seen.add(target)
            found.append(parse(ask(included_text, path, target), document.is_rst))
            waiting += _targets(found[-1])
    return found
