"""Docstrings from an unmerged pull request of the package's own repository, with no checkout or build."""

import re
import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from builder.core.errors import InputError, OperatorError
from builder.core.locking import locked
from builder.core.messages import Message
from builder.plugins.docstrings.conventions import Conventions
from builder.plugins.docstrings.files import PackageFiles, digest, is_module
from builder.plugins.docstrings.resolver import Package
from builder.plugins.docstrings.source import PackageSource
from builder.plugins.docstrings.store import MODULE_BYTES, SummaryStore
from builder.profiles import ApiSettings, Profile
from builder.sources.git import BareRepository, GitError, Repository
from builder.sources.remote import Remote
from builder.sources.repair import clear_locks, may_be_damage

Result = TypeVar("Result")

MOST_MODULES = 20_000
_FETCH_SECONDS = 300
_FILE_MODES = ("100644", "100755")  # not symbolic links or submodules
_COMMIT = re.compile("[0-9a-f]{40}")


def _unreachable(remote: Remote, error: GitError) -> OperatorError:
    return OperatorError(
        "code-remote-unreachable",
        Message(
            "The code repository {remote} cannot be fetched: {detail}", remote=remote, detail=error.detail
        ),
    )


class _Clone(BareRepository):
    """Has only the commits and modules that were asked for, so a damaged one is simply started afresh."""

    def __init__(self, remote: Remote | str, cache_dir: Path) -> None:
        self.remote = Remote(remote) if isinstance(remote, str) else remote
        super().__init__(cache_dir.absolute() / "code" / f"{digest([self.remote.url])}.git")

    def _create(self) -> None:
        new = BareRepository(self.path.with_suffix(".part"))
        shutil.rmtree(new.path, ignore_errors=True)
        new.path.mkdir()
        new.run("init", "--quiet", "--bare")
        new.path.rename(self.path)

    def update(self, work: Callable[[], Result]) -> Result:
        """Under the lock, so that any lock file of git's was left by a process that was killed."""
        try:
            with locked(self.path.with_suffix(".lock")):
                if self.path.exists():
                    clear_locks(self.path)
                    try:
                        return work()
                    except GitError as error:
                        if not may_be_damage(error):
                            raise
                    shutil.rmtree(self.path)
                self._create()
                return work()
        except GitError as error:
            raise _unreachable(self.remote, error) from error

    def fetch(self, *arguments: str, stdin: bytes = b"") -> None:
        settings = {
            "remote.origin.url": self.remote.location,
            "remote.origin.promisor": "true",
            "remote.origin.partialclonefilter": "blob:none",
            "gc.auto": "0",
            "maintenance.auto": "false",
            # Nothing is offered as known: a commit that is here does not mean that its files are.
            "fetch.negotiationAlgorithm": "noop",
        }
        command = ("fetch", "--quiet", "--no-tags", "--filter=blob:none", "--no-write-fetch-head", *arguments)
        self.remote.run(self, *command, settings=list(settings.items()), stdin=stdin, seconds=_FETCH_SECONDS)

    def read(self, blob: str) -> bytes | None:
        with closing(BareRepository(self.path)) as reader:  # a source is never closed, so it keeps no process
            return next(reader.read_blobs([blob], MODULE_BYTES))


def _fetch_head(clone: _Clone, number: int) -> str:
    ref = f"refs/pull/{number}/head"
    try:
        clone.fetch("--depth=1", "origin", f"+{ref}:{ref}")
    except GitError as error:
        if "couldn't find remote ref" not in error.detail:
            raise
        raise InputError(
            "no-such-code-pr",
            Message(
                "The code repository {remote} has no pull request {number}.",
                remote=clone.remote,
                number=number,
            ),
        ) from None
    return clone.text("rev-parse", "--verify", f"{ref}^{{commit}}")


def _folder(api: ApiSettings) -> str:
    return f"{api.code_folder.strip('/')}/".lstrip("/")


def _modules(repository: Repository, commit: str, api: ApiSettings) -> dict[str, str]:
    """The blob id of each of the package's modules, by path from the folder that holds the package."""
    folder, package = _folder(api), api.package
    modules = {}
    for entry in repository.run("ls-tree", "-r", "-z", commit, "--", f"{folder}{package}/").split(b"\0")[:-1]:
        facts, _, path = entry.decode(errors="replace").partition("\t")
        mode, _kind, blob = facts.split()
        if mode in _FILE_MODES and is_module(path.removeprefix(folder), package):
            modules[path.removeprefix(folder)] = blob
    if not 0 < (count := len(modules)) <= MOST_MODULES:
        raise InputError(
            "bad-code-pr",
            Message(
                "The code PR has {count} Python files in {folder}{package}; it needs 1 to {most_modules}.",
                count=count,
                folder=folder,
                package=package,
                most_modules=MOST_MODULES,
            ),
        )
    return modules


def _objects(repository: Repository) -> set[str]:
    """Those on this machine. Asking for one by its id would fetch it."""
    return set(
        repository.text(
            "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)"
        ).split()
    )


def _missing(repository: Repository, modules: dict[str, str], fallback: PackageSource) -> set[str]:
    """The blobs that neither this machine nor the fallback has."""
    present = _objects(repository)
    return {
        blob for path, blob in modules.items() if blob not in present and not _holder(fallback, path, blob)
    }


def _fetch_modules(clone: _Clone, commit: str, api: ApiSettings, fallback: PackageSource) -> dict[str, str]:
    modules = _modules(clone, commit, api)
    if wanted := _missing(clone, modules, fallback):
        clone.fetch("--stdin", "origin", stdin="".join(f"{blob}\n" for blob in wanted).encode())
    return modules


def _holder(fallback: PackageSource, path: str, blob: str) -> PackageFiles | None:
    every = (package.files for package in fallback.packages)
    return next((files for files in every if path in files.paths and files.blob(path) == blob), None)


def fetch_code_pr(
    remote: Remote | str, number: int, profile: Profile, cache_dir: Path, fallback: PackageSource
) -> str:
    """Fetch the pull request as it is now, and give its head commit."""
    clone = _Clone(remote, cache_dir)

    def fetch() -> str:
        commit = _fetch_head(clone, number)
        _fetch_modules(clone, commit, profile.api, fallback)
        return commit

    return clone.update(fetch)


def _fetch_commit(clone: _Clone, number: int, commit: str) -> None:
    """For a commit that another machine fetched, which may no longer be the head."""
    if commit in _objects(clone) or _fetch_head(clone, number) == commit:
        return
    try:
        clone.fetch("--depth=1", "origin", commit)
    except GitError:
        raise _gone(number, commit) from None


def _gone(number: int, commit: str) -> InputError:
    return InputError(
        "no-such-commit",
        Message(
            "Code PR {number} has no commit {commit}. Refresh the preview to read its newest push.",
            number=number,
            commit=commit[:40],
        ),
    )


def open_code_pr(
    remote: Remote | str,
    number: int,
    commit: str,
    profile: Profile,
    cache_dir: Path,
    fallback: PackageSource,
    conventions: Conventions,
    against: str = "",
) -> PackageSource:
    """The package at one commit. A name that it lacks comes from `fallback`, unless `against` has it."""
    commits = [commit, against] if against else [commit]
    for each in commits:
        if not _COMMIT.fullmatch(each):
            raise _gone(number, each)
    sources = (_open(remote, number, each, profile.api, cache_dir, fallback, conventions) for each in commits)
    return _compared(next(sources), next(sources), cache_dir) if against else next(sources)


def _with_stubs(checkout: PackageFiles, release: PackageFiles, stubs: set[str]) -> PackageFiles:
    return replace(
        checkout,
        paths={*checkout.paths, *stubs},
        read=lambda name: (release if name in stubs else checkout).read(name),
        blobs=checkout.blobs | {name: release.blob(name) for name in stubs},
    )


@lru_cache(maxsize=8)
def _compared(source: PackageSource, other: PackageSource, cache_dir: Path) -> PackageSource:
    """Both get the stubs that only a build makes. A stub's class may take methods from the checkout."""
    checkouts, releases = [each.packages[0].files for each in (source, other)], source.packages[1:]
    for release in releases:
        stubs = {name for name in release.files.paths if name.endswith(".pyi")}.difference(
            *(each.paths for each in checkouts)
        )
        checkouts = [_with_stubs(each, release.files, stubs) for each in checkouts]
    own, others = (Package(each, SummaryStore(cache_dir)) for each in checkouts)
    return PackageSource([own, *releases], source.conventions, source.unavailable, others)


def _already_fetched(clone: _Clone, commit: str, api: ApiSettings, fallback: PackageSource) -> dict[str, str]:
    """Takes no lock, so that one slow fetch holds up no other preview."""
    with suppress(GitError):
        if clone.path.exists() and commit in _objects(clone):
            modules = _modules(clone, commit, api)
            return {} if _missing(clone, modules, fallback) else modules
    return {}


@lru_cache(maxsize=8)
def _open(
    remote: Remote | str,
    number: int,
    commit: str,
    api: ApiSettings,
    cache_dir: Path,
    fallback: PackageSource,
    conventions: Conventions,
) -> PackageSource:
    clone = _Clone(remote, cache_dir)

    def fetch() -> dict[str, str]:
        _fetch_commit(clone, number, commit)
        return _fetch_modules(clone, commit, api, fallback)

    modules = _already_fetched(clone, commit, api, fallback) or clone.update(fetch)

    def read(name: str) -> bytes | None:
        if holder := _holder(fallback, name, modules[name]):
            return holder.read(name)
        try:
            return clone.read(modules[name])
        except GitError:  # the cache has been damaged or deleted since
            return clone.update(lambda: clone.read(fetch()[name]))

    origin = f"{api.package} PR #{number} ({commit[:7]})"
    files = PackageFiles(
        origin, digest([origin, commit, api]), modules.keys(), read, False, _folder(api), modules
    )
    # With no release to fall back on, a name that the checkout lacks may yet exist: it is not checked.
    return PackageSource(
        [Package(files, SummaryStore(cache_dir)), *fallback.packages], conventions, fallback.unavailable
    )
