"""Docstrings from an unmerged pull request of the package's own repository, with no checkout or build."""

import re
import shutil
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from builder.apidoc.files import PackageFiles, digest, is_module
from builder.apidoc.resolver import Package
from builder.apidoc.source import ApiSource
from builder.apidoc.store import MODULE_BYTES, SummaryStore
from builder.errors import InputError, OperatorError
from builder.locking import locked
from builder.profiles import Api, Profile
from builder.sources.git import GitError, Repository
from builder.sources.mirror import without_credentials

MOST_MODULES = 20_000
_FETCH_SECONDS = 300
_FILE_MODES = ("100644", "100755")  # not symbolic links or submodules
_NUMBER = re.compile(r"(?:[#＃]|https?://[^\s?#]{1,300}/pull/)?(\d{1,9})(?:[/?#]\S*+|[.,;。，；])?")
_COMMIT = re.compile("[0-9a-f]{40}")


def named_code_pr(body: str, key: str) -> int | None:
    """The number on the last line of a pull request's description that reads `KEY=number`."""
    if not key:
        return None
    for line in reversed(body.removeprefix("\ufeff").splitlines()):
        name, equals, value = line.partition("=")
        if equals and name.strip() == key:
            number = _NUMBER.fullmatch(next(iter(value.split(maxsplit=1)), ""))
            return (int(number[1]) or None) if number else None
    return None


def _unreachable(remote: str, error: GitError) -> OperatorError:
    place, detail = without_credentials(remote), without_credentials(error.detail)
    return OperatorError(
        "code-remote-unreachable",
        f"The code repository {place} cannot be fetched: {detail}",
        f"无法获取代码仓库 {place}：{detail}",
    )


def _place(remote: str, cache_dir: Path) -> Path:
    return cache_dir.absolute() / "code" / f"{digest([remote])}.git"


def _repository(remote: str, path: Path) -> Repository:
    """Under the lock, so that any lock file of git's was left by a process that was killed."""
    if not path.exists():
        new = Repository(path.with_suffix(".part"))
        shutil.rmtree(new.path, ignore_errors=True)
        new.path.mkdir()
        new.run("init", "--quiet", "--bare", "--template=")
        settings = {
            "remote.origin.url": str(Path(remote).absolute()) if Path(remote).exists() else remote,
            "remote.origin.promisor": "true",
            "remote.origin.partialclonefilter": "blob:none",
            "gc.auto": "0",
            "maintenance.auto": "false",
        }
        for name, value in settings.items():
            new.run("config", "--", name, value)
        new.path.rename(path)
    for stale in [*path.glob("*.lock"), *path.glob("refs/**/*.lock")]:
        stale.unlink()
    return Repository(path)


def _fetch(repository: Repository, *arguments: str, stdin: bytes = b"") -> None:
    # Nothing is offered as known: a commit that is here does not mean that its files are.
    command = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--filter=blob:none")
    repository.run(*command, "--no-write-fetch-head", *arguments, stdin=stdin, seconds=_FETCH_SECONDS)


def _fetch_head(repository: Repository, remote: str, number: int) -> str:
    ref = f"refs/pull/{number}/head"
    try:
        _fetch(repository, "--depth=1", "origin", f"+{ref}:{ref}")
    except GitError as error:
        if "couldn't find remote ref" not in error.detail:
            raise
        place = without_credentials(remote)
        raise InputError(
            "no-such-code-pr",
            f"The code repository {place} has no pull request {number}.",
            f"代码仓库 {place} 中没有 PR {number}。",
        ) from None
    return repository.commit(ref)


def _folder(api: Api) -> str:
    return f"{api.code_folder.strip('/')}/".lstrip("/")


def _modules(repository: Repository, commit: str, api: Api) -> dict[str, str]:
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
            f"The code PR has {count} Python files in {folder}{package}; it needs 1 to {MOST_MODULES}.",
            f"代码 PR 的 {folder}{package} 中有 {count} 个 Python 文件，应为 1 至 {MOST_MODULES} 个。",
        )
    return modules


def _objects(repository: Repository) -> set[str]:
    """Those on this machine. Asking for one by its id would fetch it."""
    return set(
        repository.text(
            "cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)"
        ).split()
    )


def _missing(repository: Repository, modules: dict[str, str], fallback: ApiSource) -> set[str]:
    """The blobs that neither this machine nor the fallback has."""
    present = _objects(repository)
    return {
        blob for path, blob in modules.items() if blob not in present and not _holder(fallback, path, blob)
    }


def _fetch_modules(repository: Repository, commit: str, api: Api, fallback: ApiSource) -> dict[str, str]:
    modules = _modules(repository, commit, api)
    if wanted := _missing(repository, modules, fallback):
        _fetch(repository, "--stdin", "origin", stdin="".join(f"{blob}\n" for blob in wanted).encode())
    return modules


def _holder(fallback: ApiSource, path: str, blob: str) -> PackageFiles | None:
    every = (package.files for package in fallback.packages)
    return next((files for files in every if path in files.paths and files.blob(path) == blob), None)


def fetch_code_pr(remote: str, number: int, profile: Profile, cache_dir: Path, fallback: ApiSource) -> str:
    """Fetch the pull request as it is now, and give its head commit."""
    path = _place(remote, cache_dir)
    try:
        with locked(path.with_suffix(".lock")):
            repository = _repository(remote, path)
            commit = _fetch_head(repository, remote, number)
            _fetch_modules(repository, commit, profile.api, fallback)
            return commit
    except GitError as error:
        raise _unreachable(remote, error) from error


def _fetch_commit(repository: Repository, remote: str, number: int, commit: str) -> None:
    """For a commit that another machine fetched, which may no longer be the head."""
    if commit in _objects(repository) or _fetch_head(repository, remote, number) == commit:
        return
    try:
        _fetch(repository, "--depth=1", "origin", commit)
    except GitError:
        raise _gone(number, commit) from None


def _gone(number: int, commit: str) -> InputError:
    return InputError(
        "no-such-commit",
        f"Code PR {number} has no commit {commit[:40]}. Refresh the preview to read its newest push.",
        f"代码 PR {number} 中没有提交 {commit[:40]}，请刷新预览以读取最新的推送。",
    )


def open_code_pr(
    remote: str, number: int, commit: str, profile: Profile, cache_dir: Path, fallback: ApiSource
) -> ApiSource:
    """The package at a commit that `fetch_code_pr` gave. A name that it lacks comes from `fallback`."""
    if not _COMMIT.fullmatch(commit):
        raise _gone(number, commit)
    return _open(remote, number, commit, profile.api, cache_dir, fallback)


def _already_fetched(path: Path, commit: str, api: Api, fallback: ApiSource) -> dict[str, str]:
    """Takes no lock, so that one slow fetch holds up no other preview."""
    repository = Repository(path)
    if not path.exists() or commit not in _objects(repository):
        return {}
    modules = _modules(repository, commit, api)
    return {} if _missing(repository, modules, fallback) else modules


@lru_cache(maxsize=8)
def _open(remote: str, number: int, commit: str, api: Api, cache_dir: Path, fallback: ApiSource) -> ApiSource:
    path = _place(remote, cache_dir)
    try:
        modules = _already_fetched(path, commit, api, fallback)
        if not modules:
            with locked(path.with_suffix(".lock")):
                repository = _repository(remote, path)
                _fetch_commit(repository, remote, number, commit)
                modules = _fetch_modules(repository, commit, api, fallback)
    except GitError as error:
        raise _unreachable(remote, error) from error

    def read(name: str) -> bytes | None:
        if holder := _holder(fallback, name, modules[name]):
            return holder.read(name)
        with closing(Repository(path)) as reader:  # a source is never closed, so it keeps no process
            return next(reader.read_blobs([modules[name]], MODULE_BYTES))

    origin = f"{api.package} PR #{number} ({commit[:7]})"
    files = PackageFiles(
        origin, digest([origin, commit, api]), modules.keys(), read, False, _folder(api), modules
    )
    # With no release to fall back on, a name that the checkout lacks may yet exist: it is not checked.
    return ApiSource([Package(files, SummaryStore(cache_dir)), *fallback.packages], fallback.unavailable)
