"""Builds on disk: each is a checkout of one base, with what Sphinx saved after reading it.

A finished build never changes. The next one starts as a copy of the nearest, so that Sphinx reads only
what differs, and the earlier one serves meanwhile and stays good if the new one fails.
"""

import fcntl
import os
import re
import secrets
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pydantic import TypeAdapter, ValidationError

from builder.engines.project.checkouts import add_history, differing, write_files
from builder.engines.project.interpreters import Environment
from builder.engines.project.protocol import BuildReport
from builder.sandbox.watch import remove_folder
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot

_BUILDS_KEPT = 4
_NAME = re.compile(r"[0-9a-f]{24}")
_NOT_COPIED = (".git", "__pycache__")


@dataclass(frozen=True)
class Record:
    """Kept beside the build's folder, where the project's code cannot write."""

    files: dict[str, str]
    environment: Environment
    report: BuildReport
    agent_version: str
    is_approved: bool = False  # made from a pull request's code, and so used for nothing else


_RECORD = TypeAdapter(Record)


class Build:
    """No process removes it while this object lives."""

    record: Record

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.checkout = folder / "checkout"
        self.jobs = folder.with_suffix(".jobs")
        self.log = folder.with_suffix(".log")
        self.starting_lock = folder.with_suffix(".starting")
        self.filled = folder.with_suffix(".filled")  # a committed file that is newer was rewritten by conf.py
        self._record_file = folder.with_suffix(".json")
        self._in_use: IO[bytes] = folder.with_suffix(".lock").open("wb")
        fcntl.flock(self._in_use, fcntl.LOCK_SH)

    def __del__(self) -> None:
        if hasattr(self, "_in_use"):
            self._in_use.close()

    @property
    def exists(self) -> bool:
        """Not if someone has cleared the cache."""
        return self._record_file.exists()

    def load(self) -> bool:
        with suppress(OSError, ValidationError):
            self.record = _RECORD.validate_json(self._record_file.read_bytes())
            return True
        return False

    def finish(self, record: Record) -> None:
        self.record = record
        partial = self._record_file.with_suffix(".partial")
        partial.write_bytes(_RECORD.dump_json(record))
        partial.replace(self._record_file)

    def note_use(self) -> None:
        with suppress(FileNotFoundError):
            os.utime(self._record_file)

    def discard(self) -> None:
        self._record_file.unlink(missing_ok=True)

    def fill(self, snapshot: Snapshot, seed: "Build | None", repository: Repository | None) -> None:
        self.checkout.mkdir(parents=True)
        copied: set[str] = set()
        if seed:
            stale = differing(seed.record.files, snapshot.files)
            copied = set(_copy(seed, self, {f"checkout/{path}" for path in stale}))
        write_files(
            snapshot, [path for path in snapshot.files if f"checkout/{path}" not in copied], self.checkout
        )
        self.filled.touch()
        if repository and snapshot.commit:
            add_history(self.checkout, repository, snapshot.commit)


def _regular_files(folder: Path) -> Iterator[tuple[str, IO[bytes], os.stat_result]]:
    """The project's code has run in the folder, so no link in it is followed."""
    for parent, folders, names, descriptor in os.fwalk(folder):
        folders[:] = [name for name in folders if name not in _NOT_COPIED]
        for name in set(names).difference(_NOT_COPIED):  # a file called .git would lead git elsewhere
            try:
                opened = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
            except OSError:
                continue
            with os.fdopen(opened, "rb") as file:
                if stat.S_ISREG((status := os.fstat(opened)).st_mode):
                    yield os.path.relpath(f"{parent}/{name}", folder), file, status


def _copy(seed: Build, build: Build, stale: Collection[str]) -> Iterator[str]:
    """Yields the paths that it copied. Their times are kept, since Sphinx goes by those.

    Sphinx's pickles hold absolute paths, and it starts afresh if they are another folder's. The two
    folders' names are random and equally long, so one can be written over the other in any format.
    """
    old_name, new_name = seed.folder.name.encode(), build.folder.name.encode()
    filled = seed.filled.stat().st_mtime_ns
    for path, file, status in _regular_files(seed.folder):
        is_committed = path.startswith("checkout/") and path.removeprefix("checkout/") in seed.record.files
        was_rewritten = is_committed and status.st_mtime_ns > filled
        if path in stale or was_rewritten or not path.startswith(("checkout/", "build/")):
            continue
        copy = build.folder / path
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(file.read() if is_committed else file.read().replace(old_name, new_name))
        copy.chmod(stat.S_IMODE(status.st_mode) & 0o755 | 0o600)
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        yield path


class Builds:
    """Those of one conf.py with one set of overrides, shared by the processes of a machine."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.building_lock = folder / "building"

    def _folders(self, suffix: str) -> list[Path]:
        """The most recently used comes first."""
        times = {}
        for file in self.folder.glob(f"*{suffix}"):
            with suppress(FileNotFoundError):
                if _NAME.fullmatch(file.stem):
                    times[file.with_suffix("")] = file.stat().st_mtime_ns
        return sorted(times, key=times.__getitem__, reverse=True)

    def finished(self) -> list[Build]:
        return [build for build in map(Build, self._folders(".json")) if build.load()]

    def new(self) -> Build:
        self.folder.mkdir(parents=True, exist_ok=True)
        return Build(self.folder / secrets.token_hex(12))

    def prune(self) -> None:
        """Remove unfinished builds and the least used, unless some process is using them."""
        kept = self._folders(".json")[:_BUILDS_KEPT]
        for folder in set(self._folders(".lock")) - set(kept):
            with suppress(BlockingIOError), folder.with_suffix(".lock").open("wb") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                folder.with_suffix(".json").unlink(missing_ok=True)
                remove_folder(folder)
                remove_folder(folder.with_suffix(".jobs"))
                for file in self.folder.glob(f"{folder.name}.*"):
                    file.unlink(missing_ok=True)
