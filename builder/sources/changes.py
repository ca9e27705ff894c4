"""What differs between two snapshots."""

from dataclasses import dataclass
from enum import StrEnum


class ChangeKind(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    RENAMED = "renamed"
    DELETED = "deleted"
    AFFECTED = "affected"  # its source is unchanged but its output is not


@dataclass(frozen=True)
class Change:
    path: str  # the new one after a rename
    kind: ChangeKind
    base_path: str | None  # None for an added file
