"""Run the base's conf.py and extensions again in a child, for prose that only the start of Sphinx reads."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from galley_agent.loaded_site import LoadedSite

_PROSE = (".rst", ".md", ".ipynb")
# Python files among a change's differ only in docstrings, or else the overlay hides them.
_NO_TEMPLATES = (".py", ".pyi", ".po", ".bib", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".csv")
_JINJA = re.compile(rb"\{[{%].{0,2000}?[}%]\}|\{[{%].*", re.DOTALL)


def _jinja_in(path: str) -> list[bytes]:
    with suppress(OSError), open(path, "rb") as file:
        return [] if path.endswith((*_NO_TEMPLATES, ".ipynb")) else _JINJA.findall(file.read())
    return []


def _settings(site: LoadedSite) -> dict[str, str]:
    """Those that pages are read with. Only plain values count: a function never equals its earlier self."""
    read_with: dict[str, Any] = {each.name: each.value for each in site.app.config if each.rebuild == "env"}
    return {
        name: json.dumps(value, skipkeys=True, default=lambda _: None) for name, value in read_with.items()
    }


class Restart:
    """Make it while the base's files are still in view. `inputs` are the changed files that it is for."""

    def __init__(self, site: LoadedSite, changed: Collection[str], inputs: Collection[str]) -> None:
        self._earlier, self._changed, self._inputs = site, set(changed), set(inputs)
        self._jinja = {path: _jinja_in(path) for path in changed}
        self.unread: set[str] = set()  # the changed files that the new start was to read, and did not

    def _may_be_code(self, path: str) -> bool:
        is_text = path in self._inputs or path.lower().endswith(_PROSE + _NO_TEMPLATES)
        return not is_text or _jinja_in(path) != self._jinja[path]

    def run(self) -> LoadedSite:
        removed = {path for path in self._changed if not os.path.exists(path)}
        hidden = set(filter(self._may_be_code, self._changed - removed))
        with self._earlier.overlay.hiding(hidden):
            site = self._earlier.started_again(self._changed)
        site.on_page, generated, uses = self._earlier.on_page, site.generated, site.setup_uses
        if len(generated.come_or_gone - generated.paths) > len(removed):
            raise FileNotFoundError("a file was not generated again, as by a program that cannot write here")
        site.overlay.written -= generated.paths - generated.changed
        wanted = (uses.opened | uses.probed) - set(map(site.source_of, site.env.all_docs))
        self.unread = (hidden & wanted) | (self._inputs - removed - uses.opened)
        return site

    def pages_to_read(self, site: LoadedSite) -> set[str]:
        return set(site.env.all_docs) if _settings(site) != _settings(self._earlier) else set()
