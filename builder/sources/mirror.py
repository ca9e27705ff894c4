"""A bare copy of a remote repository, fetched with git alone. It repairs itself when it is found damaged."""

import hashlib
import logging
import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from builder.core.errors import GalleyError, InputError
from builder.core.locking import locked
from builder.core.messages import Message
from builder.sources.git import BareRepository, GitError
from builder.sources.remote import Remote, TokenSource
from builder.sources.remote import is_local as is_local
from builder.sources.remote import without_credentials as without_credentials
from builder.sources.repair import KEPT_REFS, clear_locks, is_sound, may_be_damage, salvage
from builder.sources.snapshot import Snapshot

Progress = Callable[[str], None]
Result = TypeVar("Result")

logger = logging.getLogger(__name__)
_CLONE_SECONDS = 3600
_LISTING_SECONDS = 0.2
_REMOTE_HEAD = "refs/upstream/HEAD"
# With the star, a remote whose HEAD names no branch is no error.
_BRANCHES = ("+refs/heads/*:refs/heads/*", f"+HEAD*:{_REMOTE_HEAD}*")
_UPKEEP, _NO_UPKEEP = (("fetch.writeCommitGraph", "true"),), (("maintenance.auto", "false"),)
_COMMIT_GRAPH = "objects/info/commit-graphs/commit-graph-chain"
_SECONDS_WITHOUT_UPKEEP = 24 * 3600
_COMMIT_ID = re.compile(r"(?<![0-9a-f])(?:[0-9a-f]{64}|[0-9a-f]{40})(?![0-9a-f])")
# Checking a large repository is slow, so after a false alarm it rests for this many times as long.
_SLOW_CHECK_SECONDS, _REST_FACTOR = 5, 10


class _Listing(threading.local):
    """The branches as this thread's last fetch left them. The steps that follow a fetch all ask for them."""

    rows: Sequence[list[str]] = ()
    good_until = 0.0


class Mirror(BareRepository):
    _clone_options: tuple[str, ...] = ()
    _fetch_options: tuple[str, ...] = ()

    def __init__(
        self, remote: str, cache_dir: Path, fetch_seconds: float = 300, token: TokenSource | None = None
    ) -> None:
        super().__init__(cache_dir / "git" / f"{hashlib.sha256(remote.encode()).hexdigest()[:16]}.git")
        self.source = Remote(remote, token)
        self.remote = self.source.location
        # How to get back a commit that was lost. An owner who knows more of the commits may replace it.
        self.recover: Callable[[str], None] = self.require
        self._fetch_seconds = fetch_seconds
        self._lock = self.path.with_suffix(".lock")
        self._plain = BareRepository(self.path)  # the same repository, with no repair
        self._next_check = 0.0
        self._just_fetched = _Listing()

    @property
    def exists(self) -> bool:
        return self.path.exists()

    def ensure(self, progress: Progress = lambda line: None) -> None:
        """Make the first copy. It appears whole or not at all."""
        if self.exists:
            return
        with locked(self._lock):
            if not self.exists:
                self._clone(progress).rename(self.path)

    def _clone(self, progress: Progress = lambda line: None) -> Path:
        copy = self.path.with_suffix(".part")
        shutil.rmtree(copy, ignore_errors=True)
        # With hard links, damage to the copy would be damage to a local original too.
        command = (
            "clone",
            "--bare",
            "--progress",
            "--no-tags",
            "--no-hardlinks",
            *self._clone_options,
            "--",
            self.remote,
            copy.name,
        )
        try:
            self.source.run(BareRepository(copy.parent), *command, seconds=_CLONE_SECONDS, progress=progress)
        except GitError as error:
            raise self.source.unreachable(error) from error
        return copy

    def _replace_if_damaged(self) -> None:
        """The damaged copy stays until the new one is whole, and gives it the commits that only it has."""
        with locked(self._lock):
            if (started := time.monotonic()) < self._next_check:
                return
            if is_sound(self._plain):
                if (seconds := time.monotonic() - started) > _SLOW_CHECK_SECONDS:
                    self._next_check = time.monotonic() + _REST_FACTOR * seconds
                return
            logger.warning("The mirror of %s is damaged, and is being fetched again", self.source)
            copy, discarded = self._clone(), self.path.with_suffix(".damaged")
            salvage(self.path, copy)
            shutil.rmtree(discarded, ignore_errors=True)
            with suppress(FileNotFoundError):
                self.path.rename(discarded)
            copy.rename(self.path)
            shutil.rmtree(discarded, ignore_errors=True)

    def _recover_all(self, commits: Sequence[str]) -> None:
        for commit in commits:
            with suppress(InputError):  # it is gone for good, and the command will say so
                if not self.find_commit(commit):
                    self.recover(commit)

    def _repairing(self, attempt: Callable[[], Result], commits: Sequence[str] = ()) -> Result:
        """`attempt`, tried again after each remedy, the cheapest first. It needs `commits`."""
        for remedy in (self.ensure, self._replace_if_damaged):
            try:
                return attempt()
            except GitError as error:
                if not may_be_damage(error):
                    raise
                if ".lock" in error.detail:
                    with locked(self._lock):
                        clear_locks(self.path)
            remedy()
            self.close()
            self._recover_all(commits)
        return attempt()

    def run(self, *arguments: str, stdin: bytes = b"", seconds: float = 120) -> bytes:
        attempt = partial(self._plain.run, *arguments, stdin=stdin, seconds=seconds)
        revisions = arguments[: arguments.index("--")] if "--" in arguments else arguments
        # Asking whether an object exists must not fetch it.
        needed = [] if "--verify" in arguments else _COMMIT_ID.findall(" ".join(revisions))
        return self._repairing(attempt, needed)

    def _read_blobs_of(self, commit: str, ids: Sequence[str], limit: int) -> Iterator[bytes | None]:
        done = 0
        try:
            for data in self.read_blobs(ids, limit):
                done += 1
                yield data
        except GitError:
            yield from self._repairing(lambda: list(self.read_blobs(ids[done:], limit)), [commit])

    def snapshot(self, commit: str) -> Snapshot:
        snapshot = self._repairing(partial(super().snapshot, commit), [commit])
        return replace(snapshot, read_blobs=partial(self._read_blobs_of, commit))

    def snapshot_near(self, commit: str, known_commit: str, known: Snapshot) -> Snapshot:
        snapshot = super().snapshot_near(commit, known_commit, known)
        return replace(snapshot, read_blobs=partial(self._read_blobs_of, commit))

    def find_blob(self, blob: str, limit: int) -> bytes | None:
        """Its content, if this copy has it and it is within the limit."""
        try:
            self.run("rev-parse", "--verify", "--quiet", f"{blob}^{{blob}}")
            return self._repairing(lambda: next(self.read_blobs([blob], limit)))
        except GitError:
            return None

    def _had_upkeep_lately(self) -> bool:
        with suppress(OSError):
            return time.time() - (self.path / _COMMIT_GRAPH).stat().st_mtime < _SECONDS_WITHOUT_UPKEEP
        return False

    def _fetch(self, *refspecs: str, in_haste: bool = False) -> None:
        """Upkeep is a quarter of a small fetch's time, so one `in_haste` leaves it to the branches' fetch."""
        options = ("--quiet", "--no-tags", "--prune", "--no-write-fetch-head", "--update-head-ok")
        command = ("fetch", *options, *self._fetch_options, "--", self.remote, *refspecs)

        def attempt() -> None:
            with locked(self._lock):
                settings = _NO_UPKEEP if in_haste and self._had_upkeep_lately() else _UPKEEP
                self.source.run(self, *command, settings=settings, seconds=self._fetch_seconds)

        self._just_fetched.good_until = 0
        self.ensure()
        self._repairing(attempt)

    def _fetch_with_branches(self, *refs: str) -> dict[str, str]:
        """Gives each ref's commit, and follows the remote to another default branch."""
        self._fetch(*_BRANCHES, *(f"+{ref}:{ref}" for ref in refs), in_haste=bool(refs))
        columns = "--format=%(refname) %(objectname) %(HEAD)"
        listed = self.text("for-each-ref", columns, "refs/heads", _REMOTE_HEAD, *refs)
        rows = [line.rstrip(" ").split(" ") for line in listed.split("\n") if line]
        tips, current = {row[0]: row[1] for row in rows}, next((row[0] for row in rows if row[2:]), None)
        alike = [ref for ref, tip in tips.items() if tip == tips.get(_REMOTE_HEAD)]
        candidates = [ref for ref in alike if ref.startswith("refs/heads/")]
        # Only the remote can tell branches at one commit apart. A pull request does not wait for that.
        if candidates and (current not in candidates or (len(candidates) > 1 and not refs)):
            with suppress(GalleyError):  # the next fetch tries again
                if (
                    name := self.source.default_branch(self._fetch_seconds)
                ) and f"refs/heads/{name}" != current:
                    self.run("symbolic-ref", "HEAD", f"refs/heads/{name}")
        else:
            heads = [row for row in rows if row[0].startswith("refs/heads/")]
            self._just_fetched.rows = [[ref.removeprefix("refs/heads/"), *rest] for ref, *rest in heads]
            self._just_fetched.good_until = time.monotonic() + _LISTING_SECONDS
        return tips

    def fetch_branches(self) -> None:
        try:
            self._fetch_with_branches()
        except GitError as error:
            raise self.source.unreachable(error) from error

    def fetch_pull_request(self, number: int) -> str:
        """Its head. GitHub keeps this ref in the base repository, for forks too."""
        ref = f"refs/pull/{number}/head"
        try:
            return self._fetch_with_branches(ref).get(ref) or self.commit(ref)
        except GitError as error:
            if "couldn't find remote ref" not in error.detail:
                raise self.source.unreachable(error) from error
            raise InputError(
                "unknown-pr",
                Message(
                    "There is no pull request #{number} in this repository. Is it an issue's number?",
                    number=number,
                ),
            ) from error

    def fetch_tag(self, name: str) -> str | None:
        """Its commit. It is kept out of `refs/tags`, where its name could be taken for a commit's id."""
        # By its digest, or a tag `v2/rc1` that was deleted upstream would stand in the way of `v2`.
        kept = f"refs/upstream/tag-{hashlib.sha256(os.fsencode(name)).hexdigest()}"
        try:
            self._fetch(f"+refs/tags/{name}:{kept}")
        except GitError as error:
            if "couldn't find remote ref" not in error.detail:
                raise self.source.unreachable(error) from error
            return None
        return self.find_commit(kept)

    def require(self, commit: str, pull_request: int | None = None) -> None:
        """Have a commit that another machine resolved."""
        self.ensure()
        if self.find_commit(commit):
            return
        if pull_request:
            self.fetch_pull_request(pull_request)
        else:
            self.fetch_branches()
        if not self.find_commit(commit):
            with suppress(GitError):
                self._fetch(commit)
            self.commit(commit)

    def keep(self, commit: str) -> None:
        """Give a commit a ref of its own, so that it stays reachable after a force-push."""
        self.run("update-ref", f"{KEPT_REFS}/{commit}", commit)

    def pack(self, commit: str) -> bytes:
        """A commit with all that it needs and no branch has, for `unpack` on any machine."""
        branches = self.text(
            "for-each-ref", "--format=^%(objectname)", f"--no-contains={commit}", "refs/heads"
        )
        merged = self.merge_base(commit, self.default_head()[1])
        wanted = "\n".join([commit, *branches.split(), *([f"^{merged}"] if merged else []), ""])
        return self.run("pack-objects", "--revs", "--stdout", "--quiet", stdin=wanted.encode())

    def unpack(self, commit: str, pack: bytes) -> None:
        self.fetch_branches()
        self._plain.run("index-pack", "--stdin", stdin=pack)
        self._plain.run("update-ref", f"{KEPT_REFS}/{commit}", commit)

    def branches(self, *conditions: str) -> dict[str, str]:
        """Each one's commit by its name, with the default branch first."""
        columns = "--format=%(refname:lstrip=2) %(objectname) %(HEAD)"
        rows = self._just_fetched.rows
        if conditions or time.monotonic() > self._just_fetched.good_until:
            listed = self.text("for-each-ref", columns, *conditions, "refs/heads")
            rows = [line.rstrip(" ").split(" ") for line in listed.split("\n")]
        heads = {row[0]: row[1] for row in rows if row[1:]}
        # A bundle or a hand-made mirror may name no branch of its own.
        likely = (*(row[0] for row in rows if row[2:]), "develop", "main", "master")
        return {name: heads[name] for name in likely if name in heads} | heads

    def default_head(self) -> tuple[str, str]:
        """The default branch and its commit."""
        if not (branches := self.branches()):  # the file that lists them may be lost
            self.fetch_branches()
        for branch, commit in (branches or self.branches()).items():
            return branch, commit
        raise InputError("no-such-commit", Message("The repository has no branch."))

    def default_branch(self) -> str:
        return self.default_head()[0]


class History(Mirror):
    """Commits alone, which tell where a pull request began in a repository too large to copy."""

    _fetch_options = ("--filter=tree:0",)
    _clone_options = (*_fetch_options, "--config=log.mailmap=false")  # or `git log` would fetch that file
