"""Which findings a change brought in. A finding is followed to the base through the diff."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from builder.core.findings import Finding
from builder.core.sequences import reach_for
from builder.lint.line_changes import Hunk, edited_lines, hunks_between

# How much of its line, on each side, tells one finding from a like one beside it.
_CONTEXT = 8
_LONGEST_KEY = 200
# How many lines a finding about a paragraph or a page may slide when the line that it stood on is changed.
_SLIDE = 2


@dataclass(frozen=True, eq=False)
class _Placed:
    """A finding with the text around it, and its place in terms that both versions share."""

    finding: Finding
    before: str
    own: str
    after: str
    line: int  # in the head; for a removed line with no edited version, where its hunk is
    shares_line: bool  # whether both versions have its line, edited or not
    hunk: Hunk | None

    @property
    def gist(self) -> str:
        """A message's first sentence. Later ones give advice, which depends on the rest of the site."""
        return self.finding.message.en.partition(". ")[0].rstrip(".")


Key = Callable[[_Placed], Hashable]

# For findings on one line, from the surest likeness to the loosest.
_ON_ONE_LINE: list[Key] = [
    lambda each: (each.before, each.own, each.after, each.gist),
    lambda each: (each.before[-_CONTEXT:], each.own, each.after[:_CONTEXT], each.gist),
    lambda each: (each.before[-_CONTEXT:], each.own, each.gist),
    lambda each: (each.own, each.after[:_CONTEXT], each.gist),
    lambda each: (each.own, each.gist),
    lambda each: (each.before, each.own[:_CONTEXT], each.gist),
    lambda each: (each.before, each.own, each.after, each.finding.severity),
]


class _Diff:
    def __init__(self, base_text: str, text: str) -> None:
        self._base_lines, self._lines = base_text.split("\n"), text.split("\n")
        self._hunks = list(hunks_between(base_text, text))
        self._reach = reach_for(sum(len(each.removed) + len(each.added) for each in self._hunks))
        self._edits: dict[Hunk, tuple[dict[int, int], set[int]]] = {}

    def _edits_in(self, hunk: Hunk) -> tuple[dict[int, int], set[int]]:
        """The edited version of each removed line that has one, and the set of those versions."""
        if hunk not in self._edits:
            successors = dict(edited_lines(hunk, self._base_lines, self._lines, self._reach))
            self._edits[hunk] = successors, set(successors.values())
        return self._edits[hunk]

    def _last_hunk(self, line: int, side: Callable[[Hunk], range]) -> Hunk | None:
        count = bisect_right(self._hunks, line, key=lambda hunk: side(hunk).start)
        return self._hunks[count - 1] if count else None

    def in_head(self, finding: Finding) -> _Placed:
        line, parts = finding.line - 1, _parts(finding, self._lines)
        hunk = self._last_hunk(line, lambda each: each.added)
        if hunk and line in hunk.added:
            return _Placed(finding, *parts, line, line in self._edits_in(hunk)[1], hunk)
        return _Placed(finding, *parts, line, True, None)

    def in_base(self, finding: Finding) -> _Placed:
        line, parts = finding.line - 1, _parts(finding, self._base_lines)
        hunk = self._last_hunk(line, lambda each: each.removed)
        if hunk and line in hunk.removed:
            successors = self._edits_in(hunk)[0]
            return _Placed(finding, *parts, successors.get(line, hunk.added.stop), line in successors, hunk)
        shift = hunk.added.stop - hunk.removed.stop if hunk else 0
        return _Placed(finding, *parts, line + shift, True, None)


def _parts(finding: Finding, lines: list[str]) -> tuple[str, str, str]:
    """The text before a finding on its line, its own text, and the text after."""
    line = lines[finding.line - 1] if finding.line <= len(lines) else ""
    start, end = finding.column - 1, finding.end_column - 1 if finding.end_line == finding.line else len(line)
    return (
        line[max(start - _LONGEST_KEY, 0) : start].lstrip(),
        line[start : min(end, start + _LONGEST_KEY)],
        line[end : end + _LONGEST_KEY],
    )


def _rewrapped(new: _Placed, old: _Placed) -> bool:
    """Whether the words on both sides are the same, as far as both lines go. The lines were broken anew."""
    before = min(len(new.before), len(old.before), _CONTEXT)
    after = min(len(new.after), len(old.after), _CONTEXT)
    return (
        before + after >= _CONTEXT // 2
        and new.before.endswith(old.before[len(old.before) - before :])
        and new.after[:after] == old.after[:after]
    )


class _Pairing:
    """Each finding of the base answers for at most one of the head's."""

    _MOST_TRIED = 20  # of the alike findings in one place, so that the work stays linear

    def __init__(self, head: Iterable[_Placed], base: Iterable[_Placed]) -> None:
        self.new, self._gone = dict.fromkeys(head), dict.fromkeys(base)

    def pair(
        self,
        place: Callable[[_Placed], Hashable | None],
        key: Key,
        fits: Callable[[_Placed, _Placed], bool] = lambda new, old: True,
    ) -> None:
        """Those of one rule with the same place and key. A finding whose place is None takes no part."""
        waiting: defaultdict[Hashable, deque[_Placed]] = defaultdict(deque)
        for old in self._gone if self.new else ():
            if (where := place(old)) is not None:
                waiting[where, old.finding.rule, key(old)].append(old)
        for new in list(self.new) if waiting else ():
            alike = waiting.get((place(new), new.finding.rule, key(new)), deque())
            for old, _ in zip(alike, range(self._MOST_TRIED), strict=False):
                if fits(new, old):
                    alike.remove(old)
                    del self.new[new], self._gone[old]
                    break


def mark_new(
    findings: Sequence[Finding], text: str, base_findings: Sequence[Finding], base_text: str
) -> list[Finding]:
    """`findings`, with `new` false where the base has the same one on the same line, edited or not.

    The texts are `Source.text`. Whatever stands on a line that the diff adds is new, even if it was moved.
    """
    if {each.rule for each in findings}.isdisjoint(each.rule for each in base_findings):
        return [replace(each, new=True) for each in findings]
    diff = _Diff(base_text, text)
    placed = [diff.in_head(each) for each in findings]
    pairing = _Pairing(placed, map(diff.in_base, base_findings))
    for likeness in _ON_ONE_LINE:
        pairing.pair(lambda each: each.line if each.shares_line else None, likeness)
    pairing.pair(lambda each: each.hunk, lambda each: (each.own, each.gist), _rewrapped)
    pairing.pair(
        lambda each: "anywhere",
        lambda each: each.gist,
        lambda new, old: not new.hunk and not old.shares_line and abs(new.line - old.line) <= _SLIDE,
    )
    return [replace(each.finding, new=each in pairing.new) for each in placed]
