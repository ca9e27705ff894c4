"""One set of files laid over one build. Its child is made when needed, and again after it was let go."""

import base64
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from builder.core.errors import Failure, OperatorError
from builder.core.messages import Message
from builder.engines.project.builds import Build
from builder.engines.project.checkouts import differing, is_plain_path
from builder.engines.project.children import ChildFailed, ChildProcess, failure_of
from builder.engines.project.parents import ParentProcess
from builder.engines.project.pool import Pool
from builder.engines.project.protocol import Body, DefinedObject, Loaded
from builder.engines.seam import PASSING_FAILURES, Destination
from builder.sources.snapshot import Snapshot

_MOST_FATAL_PAGES = 3  # each has used up a limit, so a change with more is given up
_ATTEMPTS = 2
_LONGEST_PATH = 4096


def _is_inside(path: str) -> bool:
    """A page that runs code can have its child name any path, which would be stored and linked to."""
    return len(path) <= _LONGEST_PATH and is_plain_path(path)


class Fork:
    """Safe to share between threads, which take turns. Its methods raise ChildFailed."""

    def __init__(
        self,
        pool: Pool,
        build: Build,
        start: Callable[[], ParentProcess],
        snapshot: Snapshot,
        text_only: Collection[str],
    ) -> None:
        self.build, self.snapshot = build, snapshot
        self._pool, self._start, self._text_only = pool, start, sorted(text_only)
        self._changed = sorted(filter(is_plain_path, differing(build.record.files, snapshot.files)))
        self._read_at_start = build.record.report.read_only_at_start.intersection(self._changed)
        self._starts_again = bool(self._read_at_start)
        self._child: ChildProcess | None = None
        self._loaded = Loaded()
        self._documents: dict[str, Destination] | None = None
        self._fatal: dict[str, Failure] = {}  # the pages that ended a child as it read them
        self._failure: Failure | None = None  # why no child can load these files
        self._lock = threading.RLock()

    @property
    def was_unlucky(self) -> bool:
        """Whether it met a limit that a less busy machine might not meet."""
        return any(each and each.code in PASSING_FAILURES for each in (self._failure, *self._fatal.values()))

    def _new_child(self, parent: ParentProcess) -> ChildProcess:
        files, parents_files = self.snapshot.files, self.build.record.files
        while not self._failure:
            child = self._pool.spare_of(parent).child_of(parent)
            child.give(self.snapshot, [path for path in self._changed if path in files])
            try:
                self._loaded = child.ask(
                    "load",
                    Loaded,
                    changed=self._changed,
                    added=[path for path in self._changed if path not in parents_files],
                    removed=[path for path in self._changed if path not in files],
                    text_only=self._text_only,
                    blanked=list(self._fatal),
                    start_again_for=sorted(self._read_at_start) if self._starts_again else [],
                )
                return child
            except ChildFailed as error:
                child.close()
                if not parent.can_fork:
                    raise ConnectionResetError("the parent has gone") from error
                # conf.py may need the network, or all the pages more time than a child has.
                if self._starts_again and (error.page is None or self._fatal):
                    self._starts_again, self._fatal = False, {}
                elif error.page is None or error.page in self._fatal or len(self._fatal) == _MOST_FATAL_PAGES:
                    self._failure = error.failure
                else:
                    self._fatal[error.page] = error.failure
        raise ChildFailed(self._failure)

    def _attempt(self, work: Callable[[ChildProcess], Any]) -> Any:
        with self._pool.parent(self.build.folder, self._start) as parent:
            if self._child and self._child.parent is not parent:
                self.release_child()
            self._child = self._child or self._new_child(parent)
            try:
                return work(self._child)
            except ChildFailed as error:
                if error.is_dead:
                    self._child = None
                raise

    def _with_child(self, work: Callable[[ChildProcess], Any]) -> Any:
        """A child or parent may have been killed as it waited, which is no page's fault."""
        try:
            with self._lock:
                for attempts_left in reversed(range(_ATTEMPTS)):
                    try:
                        return self._attempt(work)
                    except ChildFailed as error:
                        if not (attempts_left and error.is_dead and error.failure.code == "child-died"):
                            raise
                    except (ConnectionError, ProcessLookupError, TimeoutError):
                        continue
        finally:
            self._pool.note_idle(self)
        raise OperatorError("renderer-failed", Message("The project's Sphinx keeps stopping on this server."))

    def _ask(self, action: str, result_type: Any, **arguments: Any) -> Any:
        return self._with_child(lambda child: child.ask(action, result_type, **arguments))

    def release_child(self) -> None:
        if self._lock.acquire(blocking=False):
            try:
                if self._child:
                    child, self._child = self._child, None
                    child.close()
            finally:
                self._lock.release()

    @property
    def documents(self) -> dict[str, Destination]:
        """By docname."""
        with self._lock:
            if self._documents is None:
                loaded = self._with_child(lambda _child: self._loaded) if self._changed else Loaded()
                read = {name: page for name, page in loaded.documents.items() if _is_inside(page.path)}
                known = self.build.record.report.documents | read
                self._documents = {name: page for name, page in known.items() if name not in loaded.removed}
            return self._documents

    @property
    def unread_files(self) -> frozenset[str]:
        """The changed files that only the start of Sphinx reads, and that no new start has used."""
        if self._starts_again and self._documents is None:  # or a child has loaded them already
            with suppress(ChildFailed):  # the pages report it
                self._with_child(lambda _child: None)
        return self._loaded.unread.intersection(self._changed) if self._starts_again else self._read_at_start

    def body(self, docname: str) -> Body:
        def write(child: ChildProcess) -> Body:
            if docname in self._fatal:
                raise ChildFailed(self._fatal[docname])
            if docname in self._loaded.errors:
                raise ChildFailed(failure_of(self._loaded.errors[docname]))
            return child.ask("body", Body, docname=docname)

        return self._with_child(write)

    def file(self, name: str) -> bytes | None:
        encoded = self._ask("file", list[str], name=name) if is_plain_path(name) else []
        try:
            return base64.b64decode(encoded[0]) if encoded else None
        except ValueError:
            return None

    def objects(self) -> list[DefinedObject]:
        return self._ask("objects", list[DefinedObject])

    def pages_that_may_differ_from(self, base: "Fork") -> list[str]:
        if base.build.folder != self.build.folder:  # they run different code, which may change anything
            return sorted(self.documents)
        changed = differing(base.snapshot.files, self.snapshot.files)
        if not changed:
            return []
        return self._ask(
            "dependants",
            list[str],
            changed=sorted(changed),
            come_or_gone=[p for p in changed if p not in base.snapshot.files or p not in self.snapshot.files],
            base_exports=base._ask("exports", dict[str, list[str]]) if base._changed else {},
        )
