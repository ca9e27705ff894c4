"""Sphinx's HTML, with the author's line on each block and files linked where they lie."""

import posixpath
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx.writers.html5 import HTML5Translator

from builder.core.text import Expansion
from galley_agent.formulas import formula_attributes
from galley_agent.passages import passage_attributes
from galley_agent.source_lines import BLOCKS, OPENING_TAG


class PageTranslator(HTML5Translator):
    expansion: Expansion
    docname: str
    path_in_repository: Callable[[str], str | None]
    macros: Callable[[], dict[str, str]]

    def _author_line(self, node: nodes.Element) -> int | None:
        own = node.line and node.source in (None, self.document["source"])
        return self.expansion.author_line(node.line or 0) if own else None

    def _included_place(self, node: nodes.Element) -> dict[str, object]:
        if not (node.line and node.source and (path := self.path_in_repository(node.source))):
            return {}
        is_underlined = isinstance(node.parent, nodes.section) and self.document["source"].endswith(".rst")
        line = node.line - (isinstance(node, nodes.title) and is_underlined)  # docutils names the underline
        return {"data-source-path": path, "data-source-line": line}

    def starttag(self, node: nodes.Element, tagname: str, *args: Any, **attributes: Any) -> str:
        if isinstance(node, BLOCKS) and (line := self._author_line(node)):
            attributes["data-line"] = line
        elif isinstance(node, BLOCKS) and node.source != self.document["source"]:
            attributes |= self._included_place(node)
        attributes |= passage_attributes(node) | formula_attributes(node, self.macros)
        return super().starttag(node, tagname, *args, **attributes)

    def visit_raw(self, node: nodes.raw) -> None:
        block = not isinstance(node.parent, nodes.TextElement)
        if block and (line := self._author_line(node)) and (tag := OPENING_TAG.match(node.astext())):
            node[:] = [nodes.Text(f'{tag[0]} data-line="{line}"{node.astext()[tag.end() :]}')]
        super().visit_raw(node)

    def report_messages(self, node: nodes.Node) -> None:
        """docutils would write them into the page, with the job's folder. They are findings already."""

    def _from_page(self, path_in_source_folder: str) -> str:
        return "../" * self.docname.count("/") + path_in_source_folder

    def visit_image(self, node: nodes.image) -> None:
        file = next(iter(node.get("candidates", {}).values()), node["uri"])
        if "?" not in node.get("candidates", {}):
            node["uri"] = file
            self.builder.imgpath = ""
            self.builder.images[file] = posixpath.normpath(self._from_page(file))
        super().visit_image(node)

    def visit_download_reference(self, node: nodes.Element) -> None:
        if "filename" not in node:
            return super().visit_download_reference(node)
        href = quote(node["reftarget"])
        self.body.append(self.starttag(node, "a", "", CLASS="reference download internal", href=href))
        self.context.append("</a>")
        return None
