"""Paragraphs that were both moved and edited, which a diff of lines sees as one removed and another added."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import Indel

from builder.compare.line_diff import item_name

_READ = 1000  # characters of a paragraph by which it is recognised
_TELLING_BYTES = 24  # anything shorter may be like another by chance
_ALIKE = 0.6  # the share of characters that must agree
_LEAD = 0.1  # by which the best match must beat the next
_ITEM = re.compile(r"\s*(?:[-*+]\s|\d{1,9}[.)]\s|\|)")


def _paragraphs(lines: list[str]) -> list[range]:
    """List items and table rows are paragraphs too."""
    found: list[range] = []
    for number, line in enumerate(lines):
        if not line.strip():
            continue
        if found and found[-1].stop == number and not _ITEM.match(line):
            found[-1] = range(found[-1].start, number + 1)
        else:
            found.append(range(number, number + 1))
    return found


class _Version:
    def __init__(self, lines: list[str]) -> None:
        self.paragraphs = _paragraphs(lines)
        self.starts = [each.start for each in self.paragraphs]
        self.texts = [
            "".join("".join(lines[each.start : each.stop]).split())[:_READ] for each in self.paragraphs
        ]
        self.names = [item_name(lines[start]) for start in self.starts]

    def holding(self, line: int) -> int:
        return bisect_right(self.starts, line) - 1


def _clearly_best(text: str, candidates: Mapping[int, str]) -> int | None:
    best = process.extract(
        text, candidates, scorer=Indel.normalized_similarity, limit=2, score_cutoff=_ALIKE - _LEAD
    )
    if not best or best[0][1] < _ALIKE or (len(best) > 1 and best[0][1] - best[1][1] < _LEAD):
        return None
    return int(best[0][2])


class Moves:
    """Lines count from 0. `successors` has the lines that the diff could follow."""

    def __init__(self, old_lines: list[str], new_lines: list[str], successors: Mapping[int, int]) -> None:
        self._old, self._new = _Version(old_lines), _Version(new_lines)
        self._successors = successors
        self._found: dict[int, int | None] = {}

    @cached_property
    def _left(self) -> dict[int, str]:
        """The old paragraphs of which the diff lost a line."""
        followed = set(self._successors)
        lost = (at for at, lines in enumerate(self._old.paragraphs) if not followed.issuperset(lines))
        return {at: self._old.texts[at] for at in lost}

    @cached_property
    def _arrived(self) -> dict[int, str]:
        taken = set(self._successors.values())
        fresh = (at for at, lines in enumerate(self._new.paragraphs) if not taken.issuperset(lines))
        return {at: self._new.texts[at] for at in fresh}

    def _match(self, one: int) -> int | None:
        text = self._left.get(one, "")
        other = _clearly_best(text, self._arrived) if len(text.encode()) >= _TELLING_BYTES else None
        if other is None or self._old.names[one] != self._new.names[other]:
            return None
        return other if _clearly_best(self._arrived[other], self._left) == one else None

    def _successor(self, one: int) -> int | None:
        if one not in self._found:
            self._found[one] = self._match(one)
        return self._found[one]

    def around(self, first: int, last: int) -> tuple[range, range] | None:
        """The old paragraphs that hold these lines, and what they have become if that is in one piece."""
        start, end = self._old.holding(first), self._old.holding(last)
        new_start, new_end = self._successor(start), self._successor(end)
        if new_start is None or new_end is None or new_end - new_start != end - start:
            return None
        was = range(self._old.starts[start], self._old.paragraphs[end].stop)
        now = range(self._new.starts[new_start], self._new.paragraphs[new_end].stop)
        return (was, now) if last in was else None
