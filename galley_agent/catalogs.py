"""Compile the gettext catalogs that a change edits, and find the pages that it translates anew."""

from __future__ import annotations

import gettext
import os
from collections.abc import Collection
from contextlib import suppress

import sphinx.locale
from sphinx.util.i18n import CatalogRepository, docname_to_domain

from galley_agent.loaded_site import LoadedSite


def _compiled(path: str) -> str:
    return path.removesuffix(".po") + ".mo"


def _translations(path: str) -> set[tuple[object, object]]:
    try:
        with open(_compiled(path), "rb") as file:
            return set(gettext.GNUTranslations(file)._catalog.items())  # type: ignore[attr-defined]
    except (OSError, ValueError, LookupError):
        return set()


def forget_removed_catalogs(paths: Collection[str]) -> None:
    """Sphinx would go on using what it compiled from them."""
    for path in paths:
        if path.endswith(".po") and not os.path.exists(path):
            with suppress(FileNotFoundError):
                os.remove(_compiled(path))


class ChangedCatalogs:
    """Make it while the base's files are still in view."""

    def __init__(self, site: LoadedSite, changed: Collection[str]) -> None:
        self._site, config = site, site.app.config
        folders = [
            os.path.abspath(os.path.join(site.env.srcdir, each, config.language, "LC_MESSAGES")) + os.sep
            for each in config.locale_dirs
        ]
        catalogs = [path for path in changed if path.endswith(".po")]
        self._domains = {
            path: path.removeprefix(folder).removesuffix(".po")
            for path in catalogs
            for folder in folders
            if path.startswith(folder)
        }
        self._before = {path: _translations(path) for path in self._domains}
        # Sphinx would read every page of a changed catalog. Their passages tell which of them need it.
        self.accounted_for = {*catalogs, *map(_compiled, catalogs)} if site.is_translated else set()

    def compile(self) -> set[str]:
        """Returns the pages that have a passage whose translation differs."""
        site, config = self._site, self._site.app.config
        if not self._domains:
            return set()
        every = CatalogRepository(site.env.srcdir, config.locale_dirs, config.language, "utf-8-sig").catalogs
        for path in self._domains if config.gettext_auto_build else ():
            with suppress(FileNotFoundError):  # or it would stand in for a catalog that Sphinx cannot read
                os.remove(_compiled(path))
        site.builder.compile_catalogs({e for e in every if os.path.abspath(e.po_path) in self._domains}, "")
        forget_removed_catalogs(self._domains)
        gettext._translations.clear()  # type: ignore[attr-defined]
        msgids: dict[str, set[object]] = {}
        for path, domain in self._domains.items():
            if domain != "sphinx":  # that one is Sphinx's own, which is loaded only as it starts
                sphinx.locale.translators.pop(("general", domain), None)
            differing = self._before[path] ^ _translations(path)
            msgids.setdefault(domain, set()).update(msgid for msgid, _text in differing)
        return {
            docname
            for docname, notes in site.notes.items()
            if (changed := msgids.get(docname_to_domain(docname, config.gettext_compact)))
            if any(msgid in changed for msgid, _source, _line in notes.passages)
        }
