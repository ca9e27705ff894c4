"""The worker's hold on a child: a confined fork of a parent, with one change's files in its job folder."""

import os
import tempfile
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

from builder.core.errors import Failure
from builder.core.limits import MEGABYTE, Limits
from builder.core.messages import Message
from builder.engines.project.checkouts import write_files
from builder.engines.project.parents import ParentProcess
from builder.engines.project.protocol import AgentError, ChildMessage
from builder.sandbox.frames import is_silent, socket_pair
from builder.sandbox.watch import ChildWatch, remove_folder
from builder.sources.snapshot import Snapshot
from galley_agent import wire

_PAGE_LIMITS_PER_REQUEST = 10  # a request that reads many pages has the time limit anew for each, up to this
_GRACE_SECONDS = 5  # for the watch to strike first, since it knows why
_HTML_PER_SOURCE_BYTE = 4
_LARGEST_ANSWERS = {"file": 48 * MEGABYTE, "objects": 48 * MEGABYTE}  # a video in Base64; a huge site's names


class ChildFailed(Exception):
    def __init__(self, failure: Failure, is_dead: bool = False, page: str | None = None) -> None:
        super().__init__(failure.message.en)
        self.failure, self.is_dead = failure, is_dead
        self.page = page  # the docname that it was reading


def _out_of_memory() -> Failure:
    return Failure("out-of-memory", Message("The page needs too much memory."))


def failure_of(error: AgentError) -> Failure:
    if error.kind == "MemoryError":
        return _out_of_memory()
    if error.kind == "RecursionError":
        return Failure("too-deep", Message("The page is nested too deeply."))
    return Failure("page-crashed", Message("The page could not be built. {detail}", detail=error))


def _failure_at(limit: str | None, limits: Limits) -> Failure:
    if limit == "time":
        seconds = f"{limits.page_seconds:g}"
        return Failure(
            "too-slow", Message("The page was stopped at the limit of {seconds} s.", seconds=seconds)
        )
    if limit == "memory":
        return _out_of_memory()
    if limit == "processes":
        return Failure("page-crashed", Message("The page was stopped because it started too many programs."))
    if limit == "disk":
        return Failure("page-crashed", Message("The page was stopped because it wrote too much to disk."))
    return Failure("child-died", Message("Sphinx stopped unexpectedly on this page."))


class ChildProcess:
    def __init__(self, parent: ParentProcess) -> None:
        self.parent = parent
        self._job = job = Path(tempfile.mkdtemp(dir=parent.jobs))
        self._connection, theirs = socket_pair()
        try:
            with theirs:
                self._watch = ChildWatch(parent.tree, parent.fork(job, theirs), job, parent.limits)
        except BaseException:
            self._connection.close()
            remove_folder(job)
            raise
        self._watch.allow(None)

    @property
    def is_waiting(self) -> bool:
        return is_silent(self._connection)

    def give(self, snapshot: Snapshot, paths: Collection[str]) -> None:
        """The files of the snapshot that it is to see over the parent's.

        Only before the first request: after it, the child may have laid links in its folder.
        """
        try:
            _write_upper(snapshot, paths, self._job / "upper", self.parent.limits)
        except BaseException:
            self.close()
            raise

    def ask(self, action: str, result_type: Any, **arguments: Any) -> Any:
        limits, page = self.parent.limits, None
        last_moment = time.monotonic() + _PAGE_LIMITS_PER_REQUEST * limits.page_seconds
        most_bytes = _LARGEST_ANSWERS.get(action, _HTML_PER_SOURCE_BYTE * limits.page_bytes)
        try:
            self._allow(limits.page_seconds)
            wire.send(self._connection, {"do": action, **arguments})
            while True:
                frame = wire.receive(self._connection, most_bytes)
                message = ChildMessage[result_type].model_validate_json(frame)
                if message.reading is None:
                    break
                page = message.reading
                self._allow(min(limits.page_seconds, last_moment - time.monotonic()))
        except wire.FrameTooLarge as error:
            self.close()
            said = Message("What Sphinx made is over the limit of {size} MB.", size=most_bytes // MEGABYTE)
            raise ChildFailed(Failure("too-large", said), is_dead=True, page=page) from error
        except (OSError, ValueError) as error:
            self.close()
            limit = "time" if isinstance(error, TimeoutError) else self._watch.exceeded
            raise ChildFailed(_failure_at(limit, limits), is_dead=True, page=page) from error
        self._watch.allow(None)
        if message.error:
            raise ChildFailed(failure_of(message.error))
        if message.result is None:
            raise ChildFailed(_failure_at(None, limits))
        return message.result

    def _allow(self, seconds: float) -> None:
        if seconds <= 0:
            raise TimeoutError
        self._watch.allow(seconds)
        self._connection.settimeout(seconds + _GRACE_SECONDS)

    def close(self) -> None:
        self._connection.close()
        self._watch.close()


def _write_upper(snapshot: Snapshot, paths: Collection[str], upper: Path, limits: Limits) -> None:
    upper.mkdir()
    write_files(snapshot, paths, upper / "checkout", limits.change_bytes)
    # Python takes cached bytecode to be current if the source has the same size and second.
    later = time.time() + 2
    for file in upper.rglob("*.py"):
        os.utime(file, (later, later))
