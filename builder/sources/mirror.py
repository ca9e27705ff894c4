"""A bare copy of a remote repository, fetched with git alone."""

import hashlib
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from builder.errors import InputError, OperatorError
from builder.locking import locked
from builder.sources.git import GitError, Repository

Progress = Callable[[str], None]

# What a fetch that was killed leaves behind, to fail every later one.
_FETCH_LOCKS = ("refs/heads/**/*.lock", "refs/pull/*/*.lock", "packed-refs.lock", "objects/info/**/*.lock")
_CLONE_SECONDS = 3600
_BRANCHES = "+refs/heads/*:refs/heads/*"
# Commits that a force-push left behind still have previews and comments.
_SETTINGS = (
    "gc.pruneExpire=never",
    "fetch.writeCommitGraph=true",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=30",
)


def is_local(remote: str) -> bool:
    return remote.startswith("file://") or not re.match(r"[^/]+:", remote)


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/@\s]{1,500}@", "", text)


class Mirror(Repository):
    def __init__(self, remote: str, cache_dir: Path, fetch_seconds: float = 300) -> None:
        super().__init__(cache_dir / "git" / f"{hashlib.sha256(remote.encode()).hexdigest()[:16]}.git")
        is_path = is_local(remote) and not remote.startswith("file://")
        self.remote = str(Path(remote).expanduser().absolute()) if is_path else remote
        self._fetch_seconds = fetch_seconds
        self._lock = self.path.with_suffix(".lock")

    @property
    def exists(self) -> bool:
        return self.path.exists()

    def _unreachable(self, error: GitError) -> OperatorError:
        remote, detail = without_credentials(self.remote), without_credentials(error.detail)
        return OperatorError(
            "remote-unreachable",
            f"The repository {remote} could not be fetched. git said: {detail}",
            f"无法拉取仓库 {remote}。git 输出：{detail}",
        )

    def ensure(self, progress: Progress = lambda line: None) -> None:
        """Make the first copy. It appears whole or not at all."""
        if self.exists:
            return
        with locked(self._lock):
            if self.exists:
                return
            partial = self.path.with_suffix(".part")
            shutil.rmtree(partial, ignore_errors=True)
            options = ["--bare", "--progress", "--no-tags", *(f"--config={each}" for each in _SETTINGS)]
            try:
                Repository(self.path.parent).run(
                    "clone",
                    *options,
                    "--",
                    self.remote,
                    partial.name,
                    seconds=_CLONE_SECONDS,
                    progress=progress,
                )
            except GitError as error:
                raise self._unreachable(error) from error
            partial.rename(self.path)

    def _fetch(self, *refspecs: str) -> None:
        self.ensure()
        with locked(self._lock):
            for stale in (file for pattern in _FETCH_LOCKS for file in self.path.glob(pattern)):
                stale.unlink(missing_ok=True)
            options = ("--quiet", "--no-tags", "--prune", "--no-write-fetch-head")
            self.run("fetch", *options, "--", self.remote, *refspecs, seconds=self._fetch_seconds)

    def fetch_branches(self) -> None:
        try:
            self._fetch(_BRANCHES)
        except GitError as error:
            raise self._unreachable(error) from error

    def fetch_pull_request(self, number: int) -> str:
        """Its head. GitHub keeps this ref in the base repository, for forks too."""
        ref = f"refs/pull/{number}/head"
        try:
            self._fetch(_BRANCHES, f"+{ref}:{ref}")
        except GitError as error:
            if "couldn't find remote ref" not in error.detail:
                raise self._unreachable(error) from error
            raise InputError(
                "unknown-pr",
                f"There is no pull request #{number} in this repository. Is it an issue's number?",
                f"此仓库中没有 PR #{number}。这是不是 issue 的编号？",
            ) from error
        return self.commit(ref)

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
        self.run("update-ref", f"refs/galley/{commit}", commit)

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
        self.run("unpack-objects", "-q", stdin=pack)
        self.keep(commit)

    def branches(self, *conditions: str) -> dict[str, str]:
        """Each one's commit by its name, with the default branch first."""
        columns = "--format=%(refname:lstrip=2) %(objectname) %(HEAD)"
        rows = [
            line.rstrip(" ").split(" ")
            for line in self.text("for-each-ref", columns, *conditions, "refs/heads").split("\n")
        ]
        heads = {row[0]: row[1] for row in rows if row[1:]}
        # A bundle or a hand-made mirror may name no branch of its own.
        likely = (*(row[0] for row in rows if row[2:]), "develop", "main", "master")
        return {name: heads[name] for name in likely if name in heads} | heads

    def default_head(self) -> tuple[str, str]:
        """The default branch and its commit."""
        for branch, commit in self.branches().items():
            return branch, commit
        raise InputError("no-such-commit", "The repository has no branch.", "此仓库中没有任何分支。")

    def default_branch(self) -> str:
        return self.default_head()[0]
