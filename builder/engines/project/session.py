"""A site with one change, as the rest of Galley sees it."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial

from builder.core.errors import InputError
from builder.core.findings import Severity, SphinxWarning
from builder.core.limits import Limits
from builder.core.messages import Message
from builder.core.pages import PageInput, Vocabulary
from builder.core.text import format_of
from builder.engines.project.bodies import author_lines, reads_alike, workspace_body
from builder.engines.project.children import ChildFailed
from builder.engines.project.forks import Fork
from builder.engines.project.inventories import inventory_of
from builder.engines.project.protocol import PlacedWarning
from builder.engines.seam import PASSING_FAILURES, Inventory, Rendered
from builder.site.site import Site
from builder.sources.changes import Change
from builder.sources.linked_changes import with_linked_files

_PAGES_KEPT, _CHARACTERS_KEPT = 200, 16_000_000
# A page that runs code can have its child answer anything.
_MOST_WARNINGS, _LONGEST_TEXT = 1000, 2000
_NOT_IN_A_TOCTREE = "isn't included in any toctree"
_NO_PAGE = Message(
    "The project's Sphinx makes no page of this file: conf.py excludes it, does not read files of its kind, "
    "or does not build its language."
)


class ProjectSession:
    def __init__(
        self,
        forks: Mapping[str, Fork],
        left_out: Callable[[], Sequence[str]],
        limits: Limits,
        session_of: Callable[[Site], "ProjectSession"],
        translated: Mapping[str, Callable[[], Fork]],
    ) -> None:
        """`forks` has one for each language with files of its own, the default first.

        `translated` makes those of the languages that have catalogs, each when it is first wanted.
        """
        self._make_translated, self._translated = translated, dict[str, Fork]()
        self.forks, self._left_out = forks, left_out
        self._limits, self._session_of = limits, session_of
        self._rendered: dict[tuple[Fork, str], Rendered] = {}
        self._inventories: dict[Fork, Inventory] = {}
        self._docnames: dict[Fork, dict[str, str]] = {}
        self._lock = threading.Lock()

    def _fork(self, language: str) -> Fork:
        if language in self.forks or language not in self._make_translated:
            return self.forks.get(language) or next(iter(self.forks.values()))
        if language not in self._translated or not self._translated[language].build.exists:
            fork = self._make_translated[language]()
            with self._lock:  # another thread may have been quicker, and its child is the one to share
                if language not in self._translated or not self._translated[language].build.exists:
                    self._translated[language] = fork
        return self._translated[language]

    @property
    def left_out(self) -> Sequence[str]:
        return self._left_out()

    @property
    def every_fork(self) -> list[Fork]:
        return [*self.forks.values(), *self._translated.values()]

    def _docname(self, fork: Fork, path: str) -> str | None:
        if fork not in self._docnames:
            self._docnames[fork] = {page.path: docname for docname, page in fork.documents.items()}
        return self._docnames[fork].get(path)

    def _find(self, page: PageInput) -> tuple[Fork, str] | None:
        own = self._fork(page.language)
        for fork in dict.fromkeys([own, *self.forks.values()]):
            if docname := self._docname(fork, page.source.path):
                return fork, docname
        return None

    def render(self, page: PageInput) -> Rendered:
        """A file that conf.py excludes, such as a fragment for other pages to include, has only a notice."""
        try:
            found = self._find(page)
        except ChildFailed as error:
            return Rendered(failure=error.failure)
        rendered = self.render_document(*found) if found else Rendered(notice=_NO_PAGE)
        if page.placed:
            return rendered
        return replace(
            rendered, warnings=tuple(w for w in rendered.warnings if _NOT_IN_A_TOCTREE not in w.text)
        )

    def render_document(self, fork: Fork, docname: str) -> Rendered:
        if (rendered := self._rendered.get((fork, docname))) is None:
            try:
                rendered = self._render(fork, docname)
            except (ChildFailed, InputError) as error:
                rendered = Rendered(failure=error.failure)
            if not rendered.failure or rendered.failure.code not in PASSING_FAILURES:
                self._keep((fork, docname), rendered)
        return rendered

    def _keep(self, key: tuple[Fork, str], rendered: Rendered) -> None:
        with self._lock:
            kept = self._rendered
            while (
                len(kept) >= _PAGES_KEPT or sum(len(each.html) for each in kept.values()) > _CHARACTERS_KEPT
            ):
                del kept[next(iter(kept))]
            kept[key] = rendered

    def _render(self, fork: Fork, docname: str) -> Rendered:
        path, snapshot = fork.documents[docname].path, fork.snapshot
        body = fork.body(docname)
        is_notebook = path.endswith(".ipynb") and path in snapshot.files
        author_line = author_lines(snapshot.source(path, self._limits.change_bytes) if is_notebook else None)

        def placed(warning: PlacedWarning) -> SphinxWarning:
            is_own = warning.path == path
            line = (author_line(warning.line) if is_own else max(warning.line, 0)) or 1
            if not is_own and warning.path not in snapshot.files:
                is_own, line = True, 1
            severity = Severity.ERROR if warning.is_error else Severity.WARNING
            category, text = warning.category[:_LONGEST_TEXT], warning.text[:_LONGEST_TEXT]
            return SphinxWarning(line, severity, category, text, "" if is_own else warning.path)

        html = workspace_body(body, docname, path, snapshot, fork.file, author_line)
        warnings = dict.fromkeys(map(placed, body.warnings[:_MOST_WARNINGS]))
        return Rendered(html, body.title[:_LONGEST_TEXT], tuple(warnings), passages=body.passages)

    def inventory(self, language: str) -> Inventory:
        fork = self._fork(language)
        if fork not in self._inventories:
            self._inventories[fork] = inventory_of(fork)
        return self._inventories[fork]

    def vocabulary(self, language: str) -> Vocabulary:
        return self._fork(language).build.record.report.vocabulary

    def _differing(
        self, fork: Fork, base: "ProjectSession", before: Fork, docnames: list[str]
    ) -> Iterator[str]:
        """The two sides have a child each, so they are written at the same time."""
        yield from (each for each in docnames if each not in before.documents)
        common = [each for each in docnames if each in before.documents]
        threads = ThreadPoolExecutor(1)
        try:
            older = threads.map(partial(base.render_document, before), common)
            for docname in common:
                if _has_changed(self.render_document(fork, docname), next(older)):
                    yield docname
        finally:
            threads.shutdown(cancel_futures=True)

    def affected_documents(
        self, base: "ProjectSession", edited: Collection[str]
    ) -> Iterator[tuple[str, str]]:
        """The language and docname of each page that reads differently, though its path is not `edited`."""
        for language, fork in self.forks.items():
            before = base.forks.get(language)  # an approved commit may add a language
            with suppress(ChildFailed):  # the edited pages report it
                documents = fork.documents
                possible = fork.pages_that_may_differ_from(before) if before else sorted(documents)
                unedited = [n for n in possible if n in documents and documents[n].path not in edited]
                differing = self._differing(fork, base, before, unedited) if before else unedited
                yield from ((language, each) for each in differing)

    def affected(self, base: Site, changes: Sequence[Change]) -> list[str]:
        """Also the edited pages whose suffix, such as `.txt`, is a page's only by conf.py."""
        head = next(iter(self.forks.values())).snapshot
        edited = {
            each.path for each in with_linked_files(changes, head, base.snapshot) if format_of(each.path)
        }
        found = self.affected_documents(self._session_of(base), edited)
        return sorted({self.forks[language].documents[docname].path for language, docname in found})

    def themed_file(self, language: str, name: str) -> bytes | None:
        """Raises InputError if the page cannot be built."""
        try:
            return self._fork(language).file(name)
        except ChildFailed as error:
            raise InputError(error.failure.code, error.failure.message) from error


def _has_changed(after: Rendered, before: Rendered) -> bool:
    """A reference that breaks may look the same and only warn."""
    has_new_warning = not {each.text for each in after.warnings} <= {each.text for each in before.warnings}
    return has_new_warning or before.failure != after.failure or not reads_alike(before.html, after.html)
