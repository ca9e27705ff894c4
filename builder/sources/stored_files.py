"""Pictures and downloads that a repository has, but that a preview cannot serve."""

from enum import StrEnum, auto
from threading import Lock

from builder.sources.snapshot import Snapshot

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LONGEST_POINTER = 1024  # by Git LFS's specification
_MOST_REMEMBERED = 50_000


class FileProblem(StrEnum):
    TOO_LARGE = auto()
    IN_LFS = auto()
    EMPTY = auto()


# By blob id and size limit, since reading every picture for each view of its page would be slow.
_flaws: dict[tuple[str, int], FileProblem | None] = {}
_remembering = Lock()


def _flaw_in(data: bytes | None) -> FileProblem | None:
    if data is None:
        return FileProblem.TOO_LARGE
    if len(data) < _LONGEST_POINTER and data.startswith(_LFS_POINTER):
        return FileProblem.IN_LFS
    return None if data else FileProblem.EMPTY


def flaw_of(snapshot: Snapshot, path: str, limit: int) -> FileProblem | None:
    """None too if there is no such file."""
    if (blob := snapshot.files.get(path)) is None:
        return None
    with _remembering:
        if (blob, limit) in _flaws:
            return _flaws[blob, limit]
    [data] = snapshot.read_blobs([blob], limit)
    with _remembering:
        if len(_flaws) >= _MOST_REMEMBERED:
            _flaws.clear()
        flaw = _flaws[blob, limit] = _flaw_in(data)
    return flaw
