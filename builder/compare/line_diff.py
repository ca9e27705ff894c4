"""Where each line of a source file went in its next version."""

import re
from bisect import bisect_left
from collections import Counter

from rapidfuzz.distance import Indel

from builder.core.sequences import Pair, best_matches, gaps, reach_for, surely_equal

_READ = 300  # characters of a line by which its edited version is recognised
_ALIKE = 0.5  # the share of them that must agree
_RUN_BONUS = 0.15
# What a line needs for its reappearance elsewhere to count as a move: two Chinese characters, or a word.
_TELLING = re.compile(r"[^\W\x00-\x7f]{2}|\w{5}")
_ITEM_NAME = re.compile(r"(?:[-*+] ?[*`]{0,2}|[*`]{1,2})(\w{1,80})[*`]{0,2} ?[(（:：–—-]")
_ROW_NAME = re.compile(
    r"\|(?: {0,9}\d{1,6} {0,9}\|)? {0,9}[\[`]{0,2}([A-Za-z_][\w.]{0,80})[`\]]{0,2} {0,80}[(|]"
)


def item_name(line: str) -> str:
    """`axis`, for the list item or table row that describes it. Such lines often differ in nothing else."""
    match = _ITEM_NAME.match(line.lstrip()) or _ROW_NAME.match(line.lstrip())
    return match[1] if match else ""


class _Version:
    """The lines that are not blank, each with its number and the line that it is indented under."""

    def __init__(self, lines: list[str]) -> None:
        self.numbers = [number for number, line in enumerate(lines) if line.strip()]
        self.texts = [lines[number].strip() for number in self.numbers]
        self.names = [item_name(text) for text in self.texts]
        self.counts = Counter(self.texts)
        self.parents: list[int] = []
        open_lines = [(-1, -1)]
        for place, number in enumerate(self.numbers):
            indent = len(lines[number]) - len(lines[number].lstrip())
            while open_lines[-1][0] >= indent:
                open_lines.pop()
            self.parents.append(open_lines[-1][1])
            open_lines.append((indent, place))

    def item_above(self, place: int) -> str:
        """The name of the item that a line continues."""
        parent = self.parents[place]
        return "" if self.names[place] or parent < 0 else self.names[parent]


class LineDiff:
    """Lines count from 0. Blank lines and indentation play no part."""

    def __init__(self, old_lines: list[str], new_lines: list[str]) -> None:
        old, new = self._old, self._new = _Version(old_lines), _Version(new_lines)
        self._old_count, self._new_count = len(old_lines), len(new_lines)
        pairs = surely_equal(old.texts, new.texts)
        moves = self._moves(pairs)
        pairs += self._edits(pairs, set(moves.values()))
        pairs = sorted(pair for pair in pairs if not self._changed_hands(*pair))
        edited = dict(pairs)
        moves = {one: other for one, other in moves.items() if not self._stayed(one, edited.get(one))}
        pairs = [pair for pair in pairs if pair[0] not in moves]
        self._in_order = [(old.numbers[one], new.numbers[other]) for one, other in pairs]
        self._kept = [
            (old.numbers[one], new.numbers[other])
            for one, other in pairs
            if old.texts[one] == new.texts[other]
        ]
        self.successors = dict(self._in_order) | {
            old.numbers[one]: new.numbers[other] for one, other in moves.items()
        }
        """For an old line, the new one that is the same line, edited or not."""

    def _moves(self, pairs: list[Pair]) -> dict[int, int]:
        """Lines that each version has once, out of order: telling ones, and those that went with them."""
        old, new = self._old, self._new
        placed, taken = {one for one, _ in pairs}, {other for _, other in pairs}
        free = {text: at for at, text in enumerate(new.texts) if at not in taken and new.counts[text] == 1}
        moves = {
            at: free[text]
            for at, text in enumerate(old.texts)
            if text in free and old.counts[text] == 1 and _TELLING.search(text)
            if not self._changed_hands(at, free[text])
        }
        taken.update(moves.values())
        for start, end in list(moves.items()):
            for step in (1, -1):
                one, other = start + step, end + step
                while (
                    0 <= one < len(old.texts)
                    and 0 <= other < len(new.texts)
                    and old.texts[one] == new.texts[other]
                    and not (one in placed or one in moves or other in taken)
                ):
                    moves[one] = other
                    taken.add(other)
                    one, other = one + step, other + step
        return moves

    def _edits(self, pairs: list[Pair], moved_in: set[int]) -> list[Pair]:
        open_gaps = list(gaps(pairs, range(len(self._old.texts)), range(len(self._new.texts))))
        reach = reach_for(sum(len(left) + len(right) for left, right in open_gaps))
        edits = []
        for left, right in open_gaps:
            free = [at for at in right if at not in moved_in]
            edits += best_matches(left, free, self._likeness, reach, _RUN_BONUS)
        return edits

    def _likeness(self, one: int, other: int) -> float:
        old, new = self._old, self._new
        score = Indel.normalized_similarity(old.texts[one][:_READ], new.texts[other][:_READ]) - _ALIKE
        if old.texts[one] == new.texts[other]:
            return score + 0.2
        if old.names[one] and new.names[other]:
            score += 0.4 if old.names[one] == new.names[other] else -0.4
        return score

    def _stayed(self, one: int, other: int | None) -> bool:
        """Edited where it stood, so that the line with its old words elsewhere is a new one."""
        return other is not None and self._likeness(one, other) > 0.2

    def _changed_hands(self, one: int, other: int) -> bool:
        """The same words, but now about another item: "Default: None." under the next parameter."""
        was, now = self._old.item_above(one), self._new.item_above(other)
        return bool(was and now and was != now)

    def hunk(self, first: int, last: int) -> tuple[range, range]:
        """The changed lines around old lines `first` to `last`, in each version."""
        return self._between(self._kept, first, last)

    def replacement(self, first: int, last: int) -> range:
        """What stands in the place of old lines; empty, at that place, if nothing does."""
        return self._between(self._in_order, first, last)[1]

    def _between(self, pairs: list[Pair], first: int, last: int) -> tuple[range, range]:
        above, below = bisect_left(pairs, (first, 0)), bisect_left(pairs, (last + 1, 0))
        start = pairs[above - 1] if above else (-1, -1)
        stop = pairs[below] if below < len(pairs) else (self._old_count, self._new_count)
        return range(start[0] + 1, stop[0]), range(start[1] + 1, stop[1])
