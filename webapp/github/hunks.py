"""The lines of a pull request's diff, which are the only ones that GitHub lets a review comment on."""

import re
import tempfile
from pathlib import Path

from builder.sources import Repository

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# What GitHub shows, whatever this machine's git is configured to.
_OPTIONS = ("--unified=3", "--inter-hunk-context=0", "--find-renames", "--diff-algorithm=myers", "--no-color")


def hunks(repository: Repository, base: str, head: str, paths: set[str], of_base: bool) -> list[range]:
    """`paths` are one file's names before and after."""
    command = ("--literal-pathspecs", "diff", *_OPTIONS, "--no-ext-diff", base, head, "--", *sorted(paths))
    return _ranges(repository.run(*command), of_base)


def _ranges(diff: bytes, of_base: bool) -> list[range]:
    sides = (each[:2] if of_base else each[2:] for each in _HUNK.findall(diff))
    return [range(int(start), int(start) + int(length or 1)) for start, length in sides]


def hunks_between(before: bytes | None, after: bytes | None, of_base: bool) -> list[range]:
    """For two versions of a file of which no repository here has both."""
    with tempfile.TemporaryDirectory(prefix="galley-diff-") as folder:
        repository = Repository(Path(folder))
        repository.run("init", "--quiet", "--bare")
        blobs = [
            repository.run("hash-object", "-w", "--stdin", stdin=each or b"").decode().strip()
            for each in (before, after)
        ]
        return _ranges(repository.run("diff", *_OPTIONS, *blobs), of_base)
