"""A child: lay one change over the parent's site, read what it touches, and answer requests."""

from __future__ import annotations

import base64
import gc
import json
import os
import socket
import sys
from collections.abc import Callable
from typing import Any

from galley_agent import source_map, wire
from galley_agent.bibliographies import reload_bibliographies
from galley_agent.catalogs import ChangedCatalogs
from galley_agent.docstrings import update_docstrings
from galley_agent.exports import Baseline, exports_of, pages_showing
from galley_agent.inventory import objects_of
from galley_agent.loaded_site import LoadedSite, describe_error
from galley_agent.packages import modules_in
from galley_agent.programs_view import forget_news_fragments
from galley_agent.restarting import Restart
from galley_agent.stubs import stubs_of, update_stubs
from galley_agent.writing import Writer

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000  # doctrees are many small objects that all stay alive


def _content(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


class ChildServer:
    """Made in the parent, and used only in its forks."""

    def __init__(self, site: LoadedSite, writer: Writer, baseline: Baseline) -> None:
        self._site, self._writer, self._baseline = site, writer, baseline
        self._modules = modules_in(site.checkout)
        self._pages_read: set[str] = set()
        self._touched: set[str] = set()
        self._errors: dict[str, dict[str, str]] = {}
        self._has_started_again = False
        self._job = ""

    def serve(self, connection: socket.socket, job: str) -> None:
        self._job = job
        sys.dont_write_bytecode = True
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        self._site.on_page = lambda docname: wire.send(connection, {"reading": docname})
        handlers: dict[str, Callable[..., Any]] = {
            "load": self._load,
            "exports": self._exports,
            "dependants": self._dependants,
            "body": lambda docname: self._writer.body(docname),
            "file": self._file,
            "objects": lambda: objects_of(self._site),
        }
        while True:
            request = json.loads(wire.receive(connection))
            try:
                reply = {"result": handlers[request.pop("do")](**request)}
            except BaseException as error:
                reply = {"error": describe_error(error, self._site.checkout)}
            wire.send(connection, reply)

    def _absolute(self, paths: list[str]) -> set[str]:
        return {os.path.join(self._site.checkout, path) for path in paths}

    def _read_or_blank(self, read: Callable[..., None], blanked: list[str]) -> Callable[..., None]:
        """A page on which Sphinx stops is read as an empty one, so that the others can still be shown."""
        site = self._site

        def read_page(docname: str, **options: Any) -> None:
            if docname not in blanked:
                try:
                    return read(docname, **options)
                except BaseException as error:
                    self._errors[docname] = describe_error(error, site.checkout)
                site.app.events.emit("env-purge-doc", site.env, docname)
                site.env.clear_doc(docname)
                site.env.ref_context.clear()
                site.env.temp_data.clear()
            with open(site.source_of(docname), "w") as file:
                is_notebook = site.source_of(docname).endswith(".ipynb")
                file.write(
                    '{"cells":[],"metadata":{},"nbformat":4,"nbformat_minor":4}' if is_notebook else ""
                )
            return read(docname, **options)

        return read_page

    def _load(
        self,
        changed: list[str],
        added: list[str],
        removed: list[str],
        text_only: list[str],
        blanked: list[str],
        start_again_for: list[str],
    ) -> dict[str, Any]:
        """`changed` has every path that differs from the parent's, among them the added and the removed."""
        site = self._site
        paths, unimported = self._absolute(changed), self._absolute(text_only)
        edited = paths - unimported - self._absolute(removed)
        old_sources = {name: _content(file) for name, file in self._modules.items() if file in edited}
        old_stubs = stubs_of(site, paths)
        catalogs = ChangedCatalogs(site, paths)
        restart = Restart(site, paths, self._absolute(start_again_for)) if start_again_for else None
        site.overlay.begin(os.path.join(self._job, "upper"), self._absolute(removed), unimported)
        if not changed:
            return {}
        source_map.forget_files()
        forget_news_fragments()
        for name, old_source in old_sources.items():
            update_docstrings(name, self._modules[name], old_source, _content(self._modules[name]))
        read_anyway = catalogs.compile()
        if restart:
            site = self._site = restart.run()
            self._has_started_again = True
            read_anyway |= restart.pages_to_read(site)
        env = site.env
        update_stubs(site, paths, old_stubs & site.generated.paths)
        reload_bibliographies(site.app, paths)
        generated = set(site.overlay.written)
        come_or_gone = (self._absolute(added + removed) | generated) - catalogs.accounted_for
        if not come_or_gone:
            env.find_files = lambda *_: None  # a walk through every folder, which would find the same
        known = set(env.all_docs)

        def outdated(_config_changed: bool) -> tuple[set[str], set[str], set[str]]:
            stale = site.pages_using((paths | generated) - catalogs.accounted_for, come_or_gone)
            return env.found_docs - known, stale | read_anyway, known - env.found_docs

        site.builder.read_doc = self._read_or_blank(site.builder.read_doc, blanked)
        self._pages_read = set(site.read(outdated))
        site.check_consistency()
        if restart:
            self._writer = Writer(site)
        self._writer.note_new_toctrees()
        gone = known - set(env.all_docs)
        self._touched = self._pages_read | gone | self._baseline.renumbered(site)
        return {
            "documents": site.documents(self._pages_read),
            "removed": sorted(gone),
            "errors": self._errors,
            "unread": sorted(filter(None, map(site.in_repository, restart.unread if restart else ()))),
        }

    def _exports(self) -> dict[str, list[str]]:
        """Those that may differ from the parent's."""
        return {name: sorted(entries) for name, entries in exports_of(self._site, self._touched).items()}

    def _dependants(
        self, changed: list[str], come_or_gone: list[str], base_exports: dict[str, list[str]]
    ) -> list[str]:
        """The pages that may differ from the base's. The arguments tell how that base differs."""
        site, baseline = self._site, self._baseline.exports
        pages = self._touched | base_exports.keys()
        before = {page: set(base_exports.get(page, baseline.get(page, ()))) for page in pages}
        catalogs = [path.removesuffix(".po") + ".mo" for path in changed if path.endswith(".po")]
        paths = self._absolute(changed + catalogs)
        readers = site.pages_using(paths, self._absolute(come_or_gone + catalogs))
        if self._has_started_again or not base_exports:  # what was read was then read for this change
            readers |= self._pages_read
        return sorted(
            (readers | pages_showing(site, before, exports_of(site, pages))) & site.env.all_docs.keys()
        )

    def _file(self, name: str) -> list[str]:
        """Its content in Base64, or nothing if there is no such file."""
        content = self._writer.file(name, self._touched)
        return [] if content is None else [base64.b64encode(content).decode()]
