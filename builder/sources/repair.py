"""Telling whether one of Galley's own repositories is damaged, and saving what only it holds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from builder.sources.git import BareRepository, GitError

KEPT_REFS = "refs/galley"

_SECONDS = 3600
_OBJECT_ID = re.compile(rb"\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b")
# Damage shows in too many ways to list, so these are the failures that say nothing of the repository.
_OTHER_CAUSES = re.compile(
    "unable to access 'http|Could not read from remote|Authentication failed"
    "|could not read (Username|Password)"
    "|repository '[^']{0,500}' not found|find remote ref|not our ref|unadvertised object|no answer within"
    "|RPC failed|early EOF|remote end hung up|unable to (connect|look up)"
    "|No space left|quota exceeded|not installed|dereferences to|is ambiguous"
)
# The old commits of many projects have these, and they are no damage.
_FAULTS_OF_FORM = """
    badDate badDateOverflow badEmail badName badTimezone duplicateEntries missingAuthor missingEmail
    missingNameBeforeEmail missingSpaceBeforeDate missingSpaceBeforeEmail multipleAuthors treeNotSorted
    zeroPaddedDate
"""


def may_be_damage(error: GitError) -> bool:
    return bool(error.detail) and not _OTHER_CAUSES.search(error.detail)


def clear_locks(repository: Path) -> None:
    """A git that was killed leaves them behind, and each fails every later command that needs it."""
    for stale in [*repository.rglob("*.lock"), repository / "packed-refs.new"]:
        stale.unlink(missing_ok=True)


def is_sound(repository: BareRepository) -> bool:
    """Reads every object."""
    lenient = (word for fault in _FAULTS_OF_FORM.split() for word in ("-c", f"fsck.{fault}=ignore"))
    try:
        repository.run(*lenient, "fsck", "--no-dangling", "--no-progress", seconds=_SECONDS)
    except GitError:
        return False
    return True


def _named_commits(repository: Path) -> set[str]:
    """Read from the files, because git lists no ref at all once one is damaged."""
    found: set[bytes] = set()
    for file in [repository / "packed-refs", *repository.glob("refs/**/*")]:
        with suppress(OSError):
            found.update(_OBJECT_ID.findall(file.name.encode(errors="replace") + b" " + file.read_bytes()))
    return {each.decode() for each in found}


class _Borrowing(BareRepository):
    """A repository that also sees the objects of another."""

    def __init__(self, path: Path, lender: Path) -> None:
        super().__init__(path)
        self._objects = f"../{lender.name}/objects"

    def environment(self) -> dict[str, str]:
        return super().environment() | {"GIT_ALTERNATE_OBJECT_DIRECTORIES": self._objects}


def _copy(
    commits: Sequence[str], source: BareRepository, target: BareRepository, known: Sequence[str]
) -> None:
    """Together where possible, and else in halves, so that a damaged commit costs none of the others."""
    try:
        wanted = "".join(f"{each}\n" for each in [*commits, *known]).encode()
        packing = ("-c", "core.commitGraph=false", "pack-objects", "--revs", "--stdout", "--quiet")
        pack = source.run(*packing, stdin=wanted, seconds=_SECONDS)
        target.run("index-pack", "--stdin", stdin=pack, seconds=_SECONDS)
        refs = "".join(f"update {KEPT_REFS}/{each} {each}\n" for each in commits)
        target.run("update-ref", "--stdin", stdin=refs.encode())
    except GitError:
        if half := len(commits) // 2:
            _copy(commits[:half], source, target, known)
            _copy(commits[half:], source, target, known)


def salvage(damaged: Path, fresh: Path) -> None:
    """Copy each commit that is still whole to a new clone beside it: the remote may no longer have it."""
    target = BareRepository(fresh)
    branches = target.text("for-each-ref", "--format=^%(objectname)", "refs/heads").split()
    _copy(sorted(_named_commits(damaged)), _Borrowing(fresh, damaged), target, branches)
