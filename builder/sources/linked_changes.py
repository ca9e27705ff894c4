"""git names only the file or link that a change touched, and not the paths that lead through it."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from builder.sources.changes import Change, overlay_changes
from builder.sources.snapshot import Snapshot


def with_linked_files(changes: Iterable[Change], head: Snapshot, base: Snapshot) -> list[Change]:
    """And the paths that read differently through a symlink because of them."""
    changes = list(changes)
    touched = {path for each in changes for path in (each.path, each.base_path)}
    reached = {
        path: head.files.get(path)
        for path, real in (*base.real_paths.items(), *head.real_paths.items())
        if path not in touched
        if real in touched or not touched.isdisjoint(map(str, PurePosixPath(path).parents))
    }
    return changes + overlay_changes(base.files, reached, {})
