"""git's diff as numbered lines, to be shown."""

import re
from dataclasses import dataclass, field

from builder.sources.changes import ChangeKind

_HUNK = re.compile(r"@@ -(\d++)\S*+ \+(\d++)")
_KINDS = {"+": "added", "-": "removed", " ": "same"}
MOST_LINES_SHOWN = 3000  # of one file


@dataclass(frozen=True)
class DiffLine:
    kind: str  # "added", "removed", "same" or "gap"
    before: int | None = None
    after: int | None = None
    text: str = ""


@dataclass
class FileDiff:
    path: str
    kind: ChangeKind = ChangeKind.MODIFIED
    moved_from: str = ""
    lines: list[DiffLine] = field(default_factory=list)
    not_shown: int = 0


def _unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name.startswith('"') else name


def _header(line: str) -> FileDiff:
    """Both names are the same unless a rename follows, so the line is cut in the middle."""
    names = line.removeprefix("diff --git ")
    return FileDiff(_unquoted(names[: len(names) // 2]).removeprefix("a/"))


def read_diff(diff: str) -> list[FileDiff]:
    files: list[FileDiff] = []
    before = after = None
    for line in diff.split("\n"):
        if line.startswith("diff --git "):
            files.append(_header(line))
            before = after = None
        elif hunk := _HUNK.match(line):
            before, after = int(hunk[1]), int(hunk[2])
            if 0 < len(files[-1].lines) < MOST_LINES_SHOWN:
                files[-1].lines.append(DiffLine("gap"))
        elif line.startswith("rename from "):
            files[-1].kind, files[-1].moved_from = (
                ChangeKind.RENAMED,
                _unquoted(line.removeprefix("rename from ")),
            )
        elif line.startswith(("new file ", "deleted file ")):
            files[-1].kind = ChangeKind.ADDED if line.startswith("new") else ChangeKind.DELETED
        elif line.startswith("rename to "):
            files[-1].path = _unquoted(line.removeprefix("rename to "))
        elif before is not None and after is not None and (kind := _KINDS.get(line[:1])):
            numbers = (None if kind == "added" else before, None if kind == "removed" else after)
            before, after = before + (kind != "added"), after + (kind != "removed")
            if len(files[-1].lines) < MOST_LINES_SHOWN:
                files[-1].lines.append(DiffLine(kind, *numbers, line[1:].removesuffix("\r")))
            else:
                files[-1].not_shown += 1
    return files
