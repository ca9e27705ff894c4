"""What differs between two snapshots."""

from collections.abc import Mapping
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
    docname: str = ""  # which of its pages is meant, where the file is a gettext catalog


def overlay_changes(
    base: Mapping[str, str], files: Mapping[str, str | None], renames: Mapping[str, str]
) -> list[Change]:
    """`base` and `files` give blob ids by path, with None for a removal; `renames` gives old paths by new."""
    moved = {new: old for new, old in renames.items() if files.get(new) and old in base and new not in base}
    changes = []
    for path, blob in sorted(files.items()):
        if path in moved:
            changes.append(Change(path, ChangeKind.RENAMED, moved[path]))
        elif path not in base and blob:
            changes.append(Change(path, ChangeKind.ADDED, None))
        elif blob != base.get(path) and (blob or path not in moved.values()):
            changes.append(Change(path, ChangeKind.MODIFIED if blob else ChangeKind.DELETED, path))
    return changes
