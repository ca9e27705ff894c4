"""Carry a draft's changes onto a newer base, by git's three-way merge."""

import re
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import count
from pathlib import Path

from builder.core.messages import Message
from builder.drafting.checks import is_picture
from builder.drafting.line_endings import editor_text, saved_like
from builder.drafting.patch import ChangedFile
from builder.markup.unfinished import conflicts_in
from builder.sources.git import GitError
from builder.sources.git_environment import isolated_environment

_SECONDS = 60
_MOST_CONFLICTS_COUNTED = 127  # merge-file's exit status; a higher one is an error
_MINE = "draft"
_USUAL_MARKER_SIZE = 7
_LIKE_A_MARKER = re.compile(r"^(?:=++$|(?:<++|>++)(?= ))", re.MULTILINE)


class Conflict(StrEnum):
    LINES = "lines"
    WHOLE_FILE = "whole-file"
    DELETED_IN_BASE = "deleted-in-base"
    DELETED_IN_DRAFT = "deleted-in-draft"


EXPLANATIONS = {
    Conflict.LINES: Message("You and the base changed the same lines. Both versions are marked in the text."),
    Conflict.WHOLE_FILE: Message("The base changed this file too, and it cannot be merged. Yours is kept."),
    Conflict.DELETED_IN_BASE: Message("The base deleted this file. Yours is kept, as a new file."),
    Conflict.DELETED_IN_DRAFT: Message(
        "The base changed this file, which your draft deletes. It stays deleted."
    ),
}


def _marker_size(*texts: str) -> int:
    """One that sets the markers apart from every line of the texts, such as a title's `=======` underline."""
    taken = {len(run) for text in texts for run in _LIKE_A_MARKER.findall(text)}
    return next(size for size in count(_USUAL_MARKER_SIZE) if size not in taken)


def merge_text(ancestor: str, mine: str, theirs: str, their_name: str = "base") -> tuple[str, bool]:
    """The merged text, and whether it holds conflict markers."""
    with tempfile.TemporaryDirectory(prefix="galley-merge-") as folder:
        for name, text in (("mine", mine), ("ancestor", ancestor), ("theirs", theirs)):
            Path(folder, name).write_bytes(text.encode())
        labels = ["-L", _MINE, "-L", "ancestor", "-L", their_name]
        labels.append(f"--marker-size={_marker_size(mine, theirs)}")
        command = ["git", "-c", "merge.conflictStyle=merge", "merge-file", "--stdout", *labels]
        done = subprocess.run(
            [*command, "mine", "ancestor", "theirs"],
            cwd=folder,
            env=isolated_environment(),
            capture_output=True,
            timeout=_SECONDS,
        )
    if not 0 <= done.returncode <= _MOST_CONFLICTS_COUNTED:
        raise GitError(done.stderr.decode(errors="replace"))
    return done.stdout.decode(), done.returncode > 0


def has_markers(text: str) -> bool:
    """Only those of `merge_text` count: a page about git may show others."""
    text = editor_text(text)
    return any(text.startswith(f" {_MINE}\n", text.index(" ", each.start)) for each in conflicts_in(text))


def _merged(
    path: str, ancestor: bytes | None, mine: bytes | None, theirs: bytes | None
) -> tuple[bytes | None, Conflict | None]:
    if theirs in (ancestor, mine):
        return mine, None
    if mine == ancestor:
        return theirs, None
    if mine is None:
        return None, Conflict.DELETED_IN_DRAFT
    if theirs is None:
        return mine, Conflict.DELETED_IN_BASE
    sides = (ancestor or b"", mine, theirs)
    if is_picture(path) or any(b"\0" in side for side in sides):
        return mine, Conflict.WHOLE_FILE
    try:
        # Without their endings, so that a base which only changed those conflicts with nothing.
        text, conflicted = merge_text(*(editor_text(side.decode()) for side in sides))
    except UnicodeDecodeError:
        return mine, Conflict.WHOLE_FILE
    return saved_like(theirs.decode(), text).encode(), Conflict.LINES if conflicted else None


@dataclass(frozen=True)
class Rebased:
    contents: dict[str, bytes | None]  # to lay over the new base
    renames: dict[str, str]  # old paths by new
    conflicts: dict[str, Conflict]


def rebase(
    files: Sequence[ChangedFile], read: Callable[[str], bytes | None], moves: Mapping[str, str]
) -> Rebased:
    """`read` gives a file of the new base, and `moves` the new path of each file that the base renamed."""
    ancestors = {file.path: file.before for file in files}
    moved_away = {file.moved_from for file in files}
    result = Rebased({}, {}, {})
    for file in files:
        if file.path in moved_away:
            continue
        origin = file.moved_from or file.path
        upstream = moves.get(origin, origin)
        if upstream in ancestors and upstream != file.path:
            upstream = origin  # the draft has a file of its own there
        path = file.path if file.moved_from else upstream
        data, conflict = _merged(path, ancestors[origin], file.after, read(upstream))
        if path != upstream:
            result.contents[upstream], result.renames[path] = None, upstream
            data, clash = _merged(path, None, data, read(path))
            conflict = clash or conflict
        result.contents[path] = data
        if conflict:
            result.conflicts[path] = conflict
    return result
