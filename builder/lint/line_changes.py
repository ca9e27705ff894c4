"""Which lines a change kept, edited and added, as the diff that its reviewers read shows them."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

from rapidfuzz.distance import LCSseq, Postfix, Prefix

from builder.core.sequences import NEVER, best_matches

_READ = 500  # characters of a line by which its edited version is recognised
_ALIKE = 0.5  # the share of them that must agree
_TELLING = 8  # a line of so many characters is also recognised inside a much longer one
_RUN_BONUS = 0.05
_SHORT_RUN = 2  # between longer ones, git may count a common line such as a blank one as changed
_LINE = re.compile(r"[^\n]*+\n|[^\n]++")
_PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


@dataclass(frozen=True)
class Hunk:
    """Removed lines, and those added in their place. Lines count from 0, and either range may be empty."""

    removed: range
    added: range


def _git_diff(old_text: str, new_text: str) -> list[bytes]:
    """Where lines repeat or move, several diffs are equally short. Only git gives the one GitHub shows."""
    with tempfile.TemporaryDirectory(prefix="galley-diff-") as folder:
        for name, text in (("old", old_text), ("new", new_text)):
            Path(folder, name).write_bytes(text.encode(errors="replace"))
        done = subprocess.run(
            ["git", f"--git-dir={os.devnull}", "diff", "--no-index", "--text", "old", "new"],
            cwd=folder,
            env={"PATH": os.environ.get("PATH", os.defpath)} | _PLAIN_GIT,
            capture_output=True,
            check=False,
        )
    if not done.stdout:  # the texts differ, so git has failed
        raise OSError(f"git diff failed: {done.stderr.decode(errors='replace')}")
    return done.stdout.split(b"\n")


def only_possible_hunk(old_text: str, new_text: str) -> Hunk | None:
    """The difference, if it is one run of lines that no diff could place otherwise. Most edits are."""
    old, new = (_LINE.findall(text) for text in (old_text, new_text))
    start = Prefix.similarity(old, new)
    kept = Postfix.similarity(old[start:], new[start:])
    hunk = Hunk(range(start, len(old) - kept), range(start, len(new) - kept))
    removed, added = old[start : hunk.removed.stop], new[start : hunk.added.stop]

    def can_slide(run: list[str]) -> bool:
        return bool(run) and (
            (start > 0 and old[start - 1] == run[-1]) or (kept > 0 and old[-kept] == run[0])
        )

    return (
        hunk if set(removed).isdisjoint(added) and not can_slide(removed) and not can_slide(added) else None
    )


def scattered_hunks(old_text: str, new_text: str) -> list[Hunk] | None:
    """The difference, if it is short runs of lines that the other version has nowhere."""
    old, new = (_LINE.findall(text) for text in (old_text, new_text))
    in_both = set(old) & set(new)
    kept_old, kept_new = ([at for at, line in enumerate(each) if line in in_both] for each in (old, new))
    if [old[at] for at in kept_old] != [new[at] for at in kept_new]:
        return None
    kept = [(-1, -1), *zip(kept_old, kept_new, strict=True), (len(old), len(new))]
    gaps = (Hunk(range(one[0] + 1, other[0]), range(one[1] + 1, other[1])) for one, other in pairwise(kept))
    hunks = [each for each in gaps if each.removed or each.added]
    return hunks if all(max(len(each.removed), len(each.added)) <= _SHORT_RUN for each in hunks) else None


def hunks_between(old_text: str, new_text: str) -> Iterator[Hunk]:
    if old_text == new_text:
        return iter(())
    if hunk := only_possible_hunk(old_text, new_text):
        return iter([hunk])
    return iter(scattered_hunks(old_text, new_text) or hunks_by_git(old_text, new_text))


def hunks_by_git(old_text: str, new_text: str) -> Iterator[Hunk]:
    lines = [line for line in _git_diff(old_text, new_text) if not line.startswith(b"\\")]
    start = next(at for at, line in enumerate(lines) if line.startswith(b"@@"))
    old = new = 0
    for changed, run in groupby(lines[start:], lambda line: line.startswith((b"-", b"+"))):
        if changed:
            signs = [line[:1] for line in run]
            hunk = Hunk(range(old, old + signs.count(b"-")), range(new, new + signs.count(b"+")))
            old, new = hunk.removed.stop, hunk.added.stop
            yield hunk
            continue
        for line in run:
            if line.startswith(b"@@"):  # such as "@@ -12,7 +12,9 @@"
                old, new = (max(int(side[1:].split(b",")[0]) - 1, 0) for side in line.split()[1:3])
            else:
                old, new = old + 1, new + 1


def edited_lines(
    hunk: Hunk, old_lines: Sequence[str], new_lines: Sequence[str], reach: int
) -> list[tuple[int, int]]:
    """Each removed line with the added one that is the same line, edited. `reach` bounds the search."""

    def likeness(old: int, new: int) -> float:
        before, after = old_lines[old].strip()[:_READ], new_lines[new].strip()[:_READ]
        if not before or not after:
            return float(before == after)
        common, shorter = LCSseq.similarity(before, after), min(len(before), len(after))
        share = 2 * common / (len(before) + len(after))
        contained = shorter >= _TELLING and common >= 0.9 * shorter
        # Cubed, so that one close pair outweighs several lines that only follow the same pattern.
        return share**3 if share >= _ALIKE or contained else NEVER

    return best_matches(hunk.removed, hunk.added, likeness, reach, _RUN_BONUS)
