"""The lines of a pull request's diff, which are the only ones that GitHub lets a review comment on."""

import re

from builder.sources import Repository

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# What GitHub shows, whatever this machine's git is configured to.
_OPTIONS = ("--unified=3", "--inter-hunk-context=0", "--find-renames", "--diff-algorithm=myers", "--no-color")


def hunks(repository: Repository, base: str, head: str, paths: set[str], of_base: bool) -> list[range]:
    """`paths` are one file's names before and after."""
    command = ("--literal-pathspecs", "diff", *_OPTIONS, "--no-ext-diff", base, head, "--", *sorted(paths))
    sides = (each[:2] if of_base else each[2:] for each in _HUNK.findall(repository.run(*command)))
    return [range(int(start), int(start) + int(length or 1)) for start, length in sides]
