"""A git repository on this machine, read through git's plumbing with no checkout."""

import hashlib
import os
import re
import signal
import subprocess
import threading
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import IO

from builder.core.errors import InputError, OperatorError
from builder.core.messages import Message
from builder.sources.changes import Change, ChangeKind
from builder.sources.git_environment import configured_environment, isolated_environment, with_settings
from builder.sources.snapshot import Snapshot, blob_id, with_symlinks
from builder.sources.symlinks import link_on_disk

_Process = subprocess.Popen[bytes]

_SYMLINK_MODE = "120000"
_FILE_MODE = "100"
_COMMIT_ID = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
_DIFFERENCES_KEPT = 4
_LONGEST_LINK = 4096
_KINDS = {"A": ChangeKind.ADDED, "D": ChangeKind.DELETED, "R": ChangeKind.RENAMED}
# Few enough ids to fit a pipe's buffer, so that writing them never waits for a reader,
# and to hold all of their contents at once.
_BATCH = 48
# The reader lives as long as the worker, and git's defaults would let it grow to hundreds of megabytes.
_SMALL_CACHES = (
    ("core.deltaBaseCacheLimit", "8m"),
    ("core.packedGitWindowSize", "1m"),
    ("core.packedGitLimit", "8m"),
)
_BARE_SETTINGS = (
    ("core.bare", "true"),
    ("gc.pruneExpire", "never"),  # commits that a force-push left behind still have previews and comments
)
_PLAIN_OUTPUT = (
    ("color.ui", "false"),
    ("diff.autoRefreshIndex", "true"),
    ("diff.orderFile", os.devnull),
    ("diff.relative", "false"),
    ("i18n.logOutputEncoding", "UTF-8"),
    ("log.showSignature", "false"),
)


class GitError(OperatorError):
    """`detail` is empty where git only answered no."""

    def __init__(self, detail: str) -> None:
        super().__init__("git-failed", Message("git failed: {detail}", detail=detail))
        self.detail = detail


def _names(output: bytes) -> list[str]:
    return output.decode(errors="replace").split("\0")[:-1]


def _start(folder: Path, arguments: Sequence[str], environment: dict[str, str], stderr: int) -> _Process:
    try:
        return subprocess.Popen(
            ["git", "-C", str(folder), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=environment,
            start_new_session=True,
        )
    except FileNotFoundError as error:
        raise GitError("git is not installed") from error


def run_git(
    folder: Path,
    arguments: Sequence[str],
    environment: dict[str, str],
    stdin: bytes = b"",
    seconds: float = 120,
    progress: Callable[[str], None] | None = None,
) -> bytes:
    """git's output. With `progress`, each line of its chatter goes there instead."""
    with _start(
        folder, arguments, environment, subprocess.STDOUT if progress else subprocess.PIPE
    ) as process:
        overdue = threading.Event()

        def stop() -> None:
            overdue.set()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        timer = threading.Timer(seconds, stop)
        timer.daemon = True
        timer.start()
        try:
            if progress:
                output, errors = b"", _follow(process, progress)
                process.wait()
            else:
                output, errors = process.communicate(stdin)
        finally:
            timer.cancel()
    if overdue.is_set():
        raise GitError(f"no answer within {seconds:g} s")
    if process.returncode < 0:
        raise GitError(f"fatal: git died of signal {-process.returncode}")
    if process.returncode:
        raise GitError(errors.decode(errors="replace").strip()[-600:])
    return output


class Repository:
    """git runs here with none of the user's configuration."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._readers: dict[str, _Process] = {}
        self._reading = threading.RLock()
        self._held: list[dict[str, bytes]] = []
        self._known_difference = lru_cache(_DIFFERENCES_KEPT)(self._list_difference)

    def environment(self) -> dict[str, str]:
        return isolated_environment()

    def run(self, *arguments: str, stdin: bytes = b"", seconds: float = 120) -> bytes:
        return run_git(self.path, arguments, self.environment(), stdin, seconds)

    def text(self, *arguments: str) -> str:
        return self.run(*arguments).decode(errors="replace").strip()

    def find_commit(self, revision: str) -> str | None:
        try:
            return self.text("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        except GitError as error:
            if "fatal" in error.detail:
                raise
            return None

    def commit(self, revision: str) -> str:
        if found := self.find_commit(revision):
            return found
        raise InputError("no-such-commit", Message("There is no commit {revision}.", revision=revision))

    def merge_base(self, one: str, *others: str) -> str | None:
        try:
            return self.text("merge-base", one, *others)
        except GitError as error:
            if error.detail:
                raise
            return None

    def read_blobs(self, ids: Sequence[str], limit: int) -> Iterator[bytes | None]:
        for start in range(0, len(ids), _BATCH):
            yield from self._read_batch(ids[start : start + _BATCH], limit)

    @contextmanager
    def holding(self, blobs: dict[str, bytes]) -> Iterator[None]:
        """Answer from these meanwhile. A lasting cache would keep damage from being found and mended."""
        self._held.append(blobs)
        try:
            yield
        finally:
            self._held.remove(blobs)

    def _ask(self, mode: str, ids: Sequence[str]) -> IO[bytes]:
        """The replies of a long-lived `git cat-file`. Before git 2.36, each mode needs a process."""
        if mode not in self._readers or self._readers[mode].poll() is not None:
            environment = with_settings(self.environment(), _SMALL_CACHES)
            self._readers[mode] = _start(self.path, ["cat-file", mode], environment, subprocess.DEVNULL)
        reader = self._readers[mode]
        assert reader.stdin and reader.stdout
        reader.stdin.write("".join(f"{each}\n" for each in ids).encode())
        reader.stdin.flush()
        return reader.stdout

    def _read_batch(self, ids: Sequence[str], limit: int) -> list[bytes | None]:
        held = ChainMap(*self._held)
        if all(each in held and len(held[each]) <= limit for each in ids):
            return [held[each] for each in ids]
        with self._reading:
            try:
                sizes = self._ask("--batch-check", ids)
                small = [each for each in ids if _size(sizes, each) <= limit]
                contents = self._ask("--batch", small)
                found = {each: _content(contents, each) for each in small}
            except OSError as error:
                self.close()
                raise GitError(f"cannot read {error}") from error
        return [found.get(each) for each in ids]

    def close(self) -> None:
        with self._reading:
            while self._readers:
                _, reader = self._readers.popitem()
                reader.kill()
                with suppress(OSError):
                    reader.communicate()

    def snapshot(self, commit: str) -> Snapshot:
        files: dict[str, str] = {}
        links: dict[str, str] = {}
        for entry in _names(self.run("ls-tree", "-r", "-z", "--full-tree", commit)):
            mode, kind, rest = entry.split(" ", 2)
            identity, _, path = rest.partition("\t")
            if kind == "blob":
                (links if mode == _SYMLINK_MODE else files)[path] = identity
        targets = self.read_blobs(list(links.values()), _LONGEST_LINK)
        named = ((target or b"").decode(errors="replace") for target in targets)
        return replace(with_symlinks(files, zip(links, named, strict=True), self.read_blobs), commit=commit)

    def _list_difference(self, base: str, head: str) -> list[tuple[list[str], str]]:
        fields = _names(self.run("diff-tree", "-r", "-z", "--no-renames", base, head, "--"))
        return [(facts.split(), path) for facts, path in zip(fields[::2], fields[1::2], strict=True)]

    def difference(self, base: str, head: str) -> list[tuple[list[str], str]]:
        """For each file: its modes and ids, old and new, with a status; and its path.

        Every step of a build asks this of the same two commits.
        """
        are_fixed = _COMMIT_ID.fullmatch(base) and _COMMIT_ID.fullmatch(head)
        return (self._known_difference if are_fixed else self._list_difference)(base, head)

    def snapshot_near(self, commit: str, known_commit: str, known: Snapshot) -> Snapshot:
        """`snapshot`, at a cost that follows the difference from one that is already known."""
        files = dict(known.files)
        for (_, mode, _, identity, _), path in self.difference(known_commit, commit):
            if mode == _SYMLINK_MODE or known.has_links:
                return self.snapshot(commit)
            if mode.startswith(_FILE_MODE):
                files[path] = identity
            else:
                files.pop(path, None)
        return replace(known, files=files, commit=commit)

    def working_snapshot(self) -> Snapshot:
        """The files of a checkout as they are now, with untracked ones that git does not ignore."""
        files: dict[str, str] = {}
        places: dict[str, Path] = {}
        links = []
        for path in _names(self.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")):
            file = self.path / path
            if file.is_symlink():
                links.append((path, link_on_disk(file)))
            elif file.is_file():
                files[path] = blob_id(file.read_bytes())
                places[files[path]] = file

        def read_blobs(ids: Sequence[str], limit: int) -> Iterator[bytes | None]:
            return (
                places[each].read_bytes() if places[each].stat().st_size <= limit else None for each in ids
            )

        return with_symlinks(files, links, read_blobs)

    def changes(self, base: str, head: str | None) -> list[Change]:
        """Between two commits or, with no `head`, from a commit to the tracked working files."""
        listed = [(facts[-1], path) for facts, path in self.difference(base, head)] if head else []
        if head and not {"A", "D"} <= {status for status, _ in listed}:  # nothing can have been renamed
            fields: Iterator[str] = chain.from_iterable(listed)
        else:
            options = ("--name-status", "-z", "--find-renames", "-l5000", "--no-ext-diff")
            fields = iter(_names(self.run("diff", *options, base, *([head] if head else []), "--")))
        changes = []
        for status in fields:
            kind = _KINDS.get(status[0], ChangeKind.MODIFIED)
            old = next(fields)
            new = next(fields) if kind is ChangeKind.RENAMED else old
            changes.append(Change(new, kind, None if kind is ChangeKind.ADDED else old))
        return changes


class BareRepository(Repository):
    """One that Galley made. However damaged it is, git never takes a repository around it for it."""

    def environment(self) -> dict[str, str]:
        return with_settings(isolated_environment(), _BARE_SETTINGS) | {"GIT_DIR": "."}


class Checkout(Repository):
    """A user's own. Their configuration says which folders to trust, and which files to ignore or convert."""

    def environment(self) -> dict[str, str]:
        # `safe.bareRepository` guards against straying into a bare repository, not against naming one.
        named = [("safe.bareRepository", "all")] if (self.path / "HEAD").is_file() else []
        return with_settings(configured_environment(), [*_PLAIN_OUTPUT, *named])


def _size(replies: IO[bytes], blob: str) -> int:
    header = replies.readline().split()
    if len(header) != 3:
        raise OSError(f"object {blob}")
    return int(header[2])


def _content(replies: IO[bytes], blob: str) -> bytes:
    data = replies.read(_size(replies, blob) + 1)[:-1]
    if not is_blob(blob, data):
        raise OSError(f"object {blob}, which is damaged")
    return data


def object_hash(like: str, data: bytes) -> str:
    """In whichever of git's two hashes the id `like` is."""
    return hashlib.new("sha256" if len(like) == 64 else "sha1", data, usedforsecurity=False).hexdigest()


def is_blob(identity: str, data: bytes) -> bool:
    return object_hash(identity, b"blob %d\0%s" % (len(data), data)) == identity


def _follow(process: _Process, progress: Callable[[str], None]) -> bytes:
    """Report each line as it comes, and return those that are not progress."""
    assert process.stdout
    complaints = []
    with open(process.stdout.fileno(), errors="replace", closefd=False) as lines:
        for line in lines:
            if "%" in line:
                progress(line.strip())
            else:
                complaints.append(line)
    return "".join(complaints).encode()
