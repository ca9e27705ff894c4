"""Note on each block of a translated page which passage of the source it is, as a catalog names it."""

from __future__ import annotations

import logging
import re
from typing import Any
from urllib.parse import quote

from docutils import nodes
from sphinx.addnodes import desc_content
from sphinx.application import Sphinx
from sphinx.util.nodes import extract_messages

_MSGID = "galley_msgid"
_MYST_WARNINGS = logging.getLogger("sphinx.myst_parser.warnings_")
_TRANSLATED_AT = re.compile(r":(\d+):<translated>")
BEFORE_TRANSLATION = 19  # the priority of a transform that runs just before Sphinx's `Locale`


def _is_sphinxs_own(block: nodes.Element) -> bool:
    """Such as "Parameters" in a function's description, which Sphinx has translated by itself."""
    return isinstance(block, nodes.field_name) and isinstance(block.parent.parent.parent, desc_content)


def note_passages(document: nodes.document) -> list[tuple[str, nodes.Element]]:
    """Each passage's msgid and node. Call it before the document is translated."""
    found = [(msgid, node) for node, msgid in extract_messages(document)]
    for msgid, node in found:
        # The text of a `:param:` field is an inline that Sphinx dissolves into its paragraph.
        block = node.parent if isinstance(node, nodes.inline) and node.parent is not None else node
        if isinstance(block, (nodes.TextElement, nodes.image)) and not _is_sphinxs_own(block):
            block.setdefault(_MSGID, msgid)
    return found


def keep_markdown_lines(app: Sphinx) -> None:
    """MyST counts the lines of a translation from 1, so its warnings would all be about the page's first."""
    parsers: dict[str, Any] = app.registry.source_parsers
    if "markdown" not in parsers:
        return

    class Parser(parsers["markdown"]):  # type: ignore[misc,valid-type]
        def parse(self, text: str, document: nodes.document) -> None:
            place = _TRANSLATED_AT.search(str(document.get("source")))

            def at_the_passage(record: logging.LogRecord) -> bool:
                location = getattr(record, "location", None)
                if place and isinstance(location, tuple):
                    record.location = location[0], int(place[1])
                return True

            _MYST_WARNINGS.addFilter(at_the_passage)
            try:
                super().parse(text, document)
            finally:
                _MYST_WARNINGS.removeFilter(at_the_passage)

    parsers["markdown"] = Parser


def passage_attributes(node: Any) -> dict[str, str]:
    """Percent-encoded, since docutils turns an attribute's line breaks into spaces."""
    msgid = node.get(_MSGID) if isinstance(node, nodes.Element) else None
    return {"data-msgid": quote(msgid, errors="replace")} if msgid else {}
