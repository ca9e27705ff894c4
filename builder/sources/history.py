"""The versions that files went through, read from git's log."""

from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass

from builder.core.text import FORMATS
from builder.sources.changes import Change, ChangeKind
from builder.sources.git import Repository

_FEW = (
    4  # up to so many files, it is quicker to ask git for their earlier names than to read every page's log
)
_MOST_COMMITS = 20_000
# A merge counts as one change, at the time when the branch took it in.
_LOG = ("log", "--first-parent", "-m", "-z", "--find-renames", "-l5000", f"--max-count={_MOST_COMMITS}")
_MOST_RENAMES = 10  # of one file
_HEADER = "\x01"


@dataclass(frozen=True, slots=True)
class Commit:
    id: str  # empty for text that is not committed
    date: str  # such as 2024-01-31
    subject: str


@dataclass(frozen=True, slots=True)
class Version:
    blob: str
    path: str  # at that time
    commit: Commit
    order: int  # higher is later; dates are no guide, since a rebase or a wrong clock may give any


def _entries(log: bytes) -> Iterator[tuple[str, str, Version]]:
    """The status letter, the earlier path and the new version of each changed file, newest first."""
    fields = iter(log.decode(errors="replace").split("\0")[:-1])
    commit, order = Commit("", "", ""), 0
    for field in fields:
        if field.startswith(_HEADER):
            commit, order = Commit(*field.removeprefix(_HEADER).split(" ", 2)), order - 1
            continue
        *_, blob, status = field.split()
        old = next(fields)
        new = next(fields) if status[0] in "RC" else old
        yield status[0], old, Version(blob, new, commit, order)


def _names_of(repository: Repository, commit: str, path: str) -> Iterator[str]:
    yield path
    log = repository.run(*_LOG, "--follow", "--name-only", "--format=", commit, "--", f":(literal){path}")
    yield from filter(None, log.decode(errors="replace").split("\0"))


def _last_rename(repository: Repository, commit: str, paths: Collection[str]) -> Change | None:
    wanted = [f":(literal){path}" for path in paths]
    options = ("--first-parent", "--min-parents=1", "--max-count=1")
    removal = wanted and repository.text("rev-list", *options, commit, "--", *wanted)
    changes = repository.changes(f"{removal}^", removal) if removal else []
    return next(
        (each for each in changes if each.kind is ChangeKind.RENAMED and each.base_path in paths), None
    )


def renamed_earlier(
    repository: Repository, commit: str, files: Container[str], paths: Iterable[str]
) -> tuple[str, str] | None:
    """The last of `paths` to be removed, and its name among `files`, which are those of `commit`."""
    first = change = _last_rename(repository, commit, [each for each in paths if each not in files])
    for _ in range(_MOST_RENAMES):
        if not (first and first.base_path and change):
            break
        if change.path in files:
            return first.base_path, change.path
        change = _last_rename(repository, commit, [change.path])
    return None


def page_histories(repository: Repository, commit: str, paths: Collection[str]) -> dict[str, list[Version]]:
    """The versions of each page up to `commit`, oldest first and through renames. All orders are below 0."""
    histories: dict[str, list[Version]] = {path: [] for path in paths}
    if not paths:
        return histories
    if len(paths) <= _FEW:
        wanted = {f":(literal){name}" for path in paths for name in _names_of(repository, commit, path)}
    else:
        wanted = {f":(glob)**/*{suffix}" for suffix in FORMATS}
    options = ("--raw", "--no-abbrev", "--date=short", f"--format={_HEADER}%H %cd %s")
    followed = dict(histories)  # by the name that each file has at the commit being read
    renamed: dict[str, list[Version]] = {}
    order = 0
    for status, old, version in _entries(repository.run(*_LOG, *options, commit, "--", *sorted(wanted))):
        if version.order != order:  # an earlier name holds only from the next commit on
            followed, renamed, order = followed | renamed if renamed else followed, {}, version.order
        if status == "D" or (versions := followed.get(version.path)) is None:
            continue
        versions.append(version)
        if status in "ARC":
            del followed[version.path]
        if status == "R":
            renamed[old] = versions
    return {path: versions[::-1] for path, versions in histories.items()}
