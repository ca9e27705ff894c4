"""The addresses and substitutions that a page defines in one place and uses by name in another."""

import re
from typing import NamedTuple

from builder.markup.document import Document, Inline, Kind, Markup, Run
from builder.markup.scan import normalise_label

_ADDRESS = re.compile(r"(?:\.\. _`?([^`\n]{1,200}?)`?|\[(?!\^)([^\]\n]{1,200})\]):\s+<?([^\s>]+)")
_WRAPPED = re.compile(r"(?<=[^\s:])\n[ \t]++")  # RST joins the lines of an address
_SUBSTITUTION = re.compile(r"\.\. \|([^|\n]{1,200})\|\s+replace::\s+(.+)", re.DOTALL)


class Definition(NamedTuple):
    written: str
    address: str = ""
    wording: str = ""


class Definitions:
    def __init__(self, document: Document) -> None:
        self._by_name: dict[tuple[bool, str], Definition] = {}  # the flag is true for a substitution
        for block in (*document.of_kind(Kind.TARGET), *document.of_kind(Kind.OTHER)):
            text = document.text[block.start : block.end]
            if found := _ADDRESS.match(_WRAPPED.sub("", text) if document.is_rst else text):
                key = False, normalise_label(found[1] or found[2])
                self._by_name.setdefault(key, Definition(found[0], address=found[3]))
            elif found := _SUBSTITUTION.match(text):
                self._by_name[True, normalise_label(found[1])] = Definition(text, wording=found[2])

    def used_by(self, run: Run, inline: Inline) -> Definition | None:
        if inline.kind is Markup.NAME:
            return self._by_name.get((inline.role == "|", normalise_label(run.read(inline.inner))))
        if inline.kind is Markup.LINK and inline.target and (name := run.read(inline.target)).endswith("_"):
            return self._by_name.get((False, normalise_label(name[:-1])))
        return None
