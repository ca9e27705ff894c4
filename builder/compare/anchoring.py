"""Carry comments from one version of a source file to the next.

A comment stays on its text or is outdated. When in doubt it is outdated: that costs a reviewer a glance,
whereas a comment that has slipped to similar text misleads.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from rapidfuzz.distance import Indel, LCSseq, Postfix, Prefix

from builder.compare.line_diff import LineDiff, item_name
from builder.compare.moves import Moves
from builder.compare.quotes import Span, adjoining, find_quote, nearest
from builder.core.text import Source

MOST_LINES = 100_000  # far more than a real page has
_CONTEXT = 24  # characters on each side of a quote that must be recognisable for it to change lines
_SAME_CONTEXT = 0.8  # the share of them that must agree
_SAME_LINE = 0.6  # and for a short quote to stay on its edited line
_PHRASE_BYTES = 24  # eight Chinese characters, or about five English words
_NEARBY = 40  # lines that a paragraph may run on for
_OCCURRENCES = 50  # of one quote that are told apart
# Whitespace, and what a reader of the rendered page does not see or sees in another form.
_MARKUP = re.compile(r"[\s*`_\\|$\"'“”‘’–—-]+")
_LEADER = re.compile(r"[.=~:+-]{3,}")  # alike in any two lines
_HIDDEN = re.compile(r":[a-z:]{2,21}+(?<=:)(?=`)|<[^<>\n]{1,500}>|\]\([^()\n]{0,500}\)|[\[\]]")

_Reading = Callable[[str], str]  # keeps the characters of a line that a quote is compared with
_Lines = tuple[int, int]  # the first and the last


@dataclass(frozen=True)
class LineAnchor:
    line: int  # from 1
    end_line: int
    quote: str = ""  # selected in the source or on the rendered page; empty for the whole lines
    prefix: str = ""  # what stands before the quote on its line, to tell repeats apart


@dataclass(frozen=True)
class LinePlacement:
    line: int
    end_line: int
    outdated: bool  # then the lines are what stands there now


def carry(anchors: Iterable[LineAnchor], old_text: str, new_text: str) -> list[LinePlacement]:
    """Where each anchor into `old_text` belongs in `new_text`."""
    old, new = _lines(old_text), _lines(new_text)
    if max(len(old), len(new)) > MOST_LINES:
        return _around_the_change(anchors, old, new)
    carrier = _Carrier(old, new)
    return [carrier.place(anchor) for anchor in anchors]


def _around_the_change(anchors: Iterable[LineAnchor], old: list[str], new: list[str]) -> list[LinePlacement]:
    """Only what lies above the first changed line, or below the last, stays."""
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])

    def place(first: int, last: int) -> LinePlacement:
        if first >= 1 and last <= head:
            return LinePlacement(first, last, outdated=False)
        if first > len(old) - tail and last <= len(old):
            return LinePlacement(first + len(new) - len(old), last + len(new) - len(old), outdated=False)
        line = min(head + 1, len(new))
        return LinePlacement(line, line, outdated=True)

    return [place(anchor.line, max(anchor.line, anchor.end_line)) for anchor in anchors]


def _lines(text: str) -> list[str]:
    return Source("", text).text.removesuffix("\n").split("\n")


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _without_markup(text: str) -> str:
    return _MARKUP.sub("", text)


def _as_rendered(text: str) -> str:
    return _without_markup(_HIDDEN.sub("", text))


def _around(line: str, span: Span) -> tuple[str, str]:
    return _LEADER.sub("", line[: span[0]])[-_CONTEXT:], _LEADER.sub("", line[span[1] :])[:_CONTEXT]


def _is_recognisable(old_context: tuple[str, str], new_context: tuple[str, str]) -> bool:
    """Whether the rest of an edited line bears out that it is still about the same thing."""
    # Measured against what the old line had, since adding to a line leaves what it said.
    kept = sum(map(LCSseq.similarity, old_context, new_context))
    return kept >= _SAME_LINE * sum(map(len, old_context))


def _is_another(old_line: str, span: Span, equals: list[Span], new_line: str, found: Span) -> bool:
    """Whether what was found has the surroundings of another of the old line's equal phrases."""
    own = adjoining(old_line, span, new_line, found)
    return any(adjoining(old_line, other, new_line, found) > own for other in equals)


class _Flat:
    """Lines run together, so that a quote is found across line breaks."""

    def __init__(self, lines: Iterable[str]) -> None:
        pieces = list(lines)
        self.text = "".join(pieces)
        self.starts = [0, *accumulate(map(len, pieces))]

    def of(self, first: int, last: int) -> str:
        return self.text[self.starts[first] : self.starts[last + 1]]

    def find(self, quote: str, lines: range) -> list[int]:
        offsets: list[int] = []
        start, stop = self.starts[lines.start], self.starts[lines.stop]
        while len(offsets) < _OCCURRENCES and (start := self.text.find(quote, start, stop)) >= 0:
            offsets.append(start)
            start += len(quote)
        return offsets

    def around(self, offset: int, length: int) -> tuple[str, str]:
        end = offset + length
        reach = 10 * _CONTEXT
        before, after = self.text[max(0, offset - reach) : offset], self.text[end : end + reach]
        return _LEADER.sub("", before)[-_CONTEXT:], _LEADER.sub("", after)[:_CONTEXT]

    def spans(self, quote: str, first: int, last: int) -> list[Span]:
        """Within `of(first, last)`."""
        offsets = (each - self.starts[first] for each in self.find(quote, range(first, last + 1)))
        return [(offset, offset + len(quote)) for offset in offsets]

    def lines_at(self, offset: int, length: int) -> tuple[int, int]:
        return bisect_right(self.starts, offset) - 1, bisect_right(self.starts, offset + length - 1) - 1


class _Carrier:
    """Lines count from 0 in here."""

    def __init__(self, old: list[str], new: list[str], same_context: float = _SAME_CONTEXT) -> None:
        self._old, self._new, self._same_context = old, new, same_context
        self._diff = LineDiff(old, new)
        self._paragraphs: dict[range, _Carrier] = {}  # for those that moved, by their old lines
        self._flats: dict[_Reading, tuple[_Flat, _Flat]] = {}

    def _flat(self, reading: _Reading) -> tuple[_Flat, _Flat]:
        if reading not in self._flats:
            self._flats[reading] = _Flat(map(reading, self._old)), _Flat(map(reading, self._new))
        return self._flats[reading]

    @cached_property
    def _moves(self) -> Moves:
        return Moves(self._old, self._new, self._diff.successors)

    def place(self, anchor: LineAnchor) -> LinePlacement:
        placement = self._by_lines(anchor)
        first, last = anchor.line - 1, max(anchor.line, anchor.end_line) - 1
        if not placement.outdated or {first, last} <= self._diff.successors.keys():
            return placement
        if (moved := self._moves.around(first, last)) is None:
            return placement
        was, now = moved
        if was not in self._paragraphs:
            # The paragraph is known to be the same, so less of a quote's context has to be.
            versions = self._old[was.start : was.stop], self._new[now.start : now.stop]
            self._paragraphs[was] = _Carrier(*versions, _SAME_LINE)
        paragraph = self._paragraphs[was]
        inner = paragraph._by_lines(
            replace(anchor, line=first + 1 - was.start, end_line=last + 1 - was.start)
        )
        return replace(inner, line=inner.line + now.start, end_line=inner.end_line + now.start)

    def _by_lines(self, anchor: LineAnchor) -> LinePlacement:
        if not 1 <= anchor.line <= len(self._old):
            line = min(max(anchor.line, 1), len(self._new))
            return LinePlacement(line, line, outdated=True)
        first, last = anchor.line - 1, min(max(anchor.line, anchor.end_line), len(self._old)) - 1
        lines = self._unchanged(first, last)
        if quoted := self._selected(anchor, first, last) or self._locate(anchor.quote, first, last):
            reading, offset, quote = quoted
            found = self._follow(reading, offset, quote)
            lines = found and (lines or found)
        elif not lines and (whole := self._flat(_unspaced)[0].of(first, last)):
            lines = self._rewrapped(_unspaced, self._flat(_unspaced)[0].starts[first], whole, alike=1)
        start, end = lines or self._standing_there(first, last)
        return LinePlacement(start + 1, end + 1, outdated=not lines)

    def _unchanged(self, first: int, last: int) -> _Lines | None:
        old, new = self._flat(_unspaced)
        if not (text := old.of(first, last)):
            return self._blank(first, last)
        inner_first, inner_last = old.lines_at(old.starts[first], len(text))
        start, end = self._diff.successors.get(inner_first), self._diff.successors.get(inner_last)
        if start is None or end is None or text != new.of(start, end):
            return None
        # Blank lines at the edges stay in the range for as long as they are there.
        wide = max(0, start - (inner_first - first)), min(len(self._new) - 1, end + last - inner_last)
        return wide if new.of(*wide) == text else (start, end)

    def _blank(self, first: int, last: int) -> _Lines | None:
        """Blank lines follow the line above them."""
        old, new = self._flat(_unspaced)
        above = old.lines_at(old.starts[first] - 1, 1)[0]
        successor = self._diff.successors.get(above) if above >= 0 else -1
        if successor is None:
            return None
        start, end = successor + first - above, successor + last - above
        return (start, end) if end < len(self._new) and not new.of(start, end) else None

    def _selected(self, anchor: LineAnchor, first: int, last: int) -> tuple[_Reading, int, str] | None:
        """The occurrence of the quote that follows its prefix."""
        lines = "\n".join(self._old[first : last + 1])
        if not (anchor.prefix and (span := find_quote(lines, anchor.quote, anchor.prefix))):
            return None
        for reading in (_unspaced, _without_markup, _as_rendered):
            old, needle = self._flat(reading)[0], reading(anchor.quote)
            offset = old.starts[first] + sum(len(reading(line)) for line in lines[: span[0]].split("\n"))
            if needle and old.text.startswith(needle, offset):
                return reading, offset, needle
        return None

    def _locate(self, quote: str, first: int, last: int) -> tuple[_Reading, int, str] | None:
        """A rendered block knows only its first line, so its quote may lie further down the paragraph."""
        limit = min(len(self._old), last + _NEARBY)
        paragraph_end = next((at for at in range(last + 1, limit) if not self._old[at].strip()), limit)
        for lines in (range(first, last + 1), range(first, paragraph_end)):
            for reading in (_unspaced, _without_markup, _as_rendered):
                if (needle := reading(quote)) and (found := self._flat(reading)[0].find(needle, lines)):
                    return reading, found[0], needle
        return None

    def _follow(self, reading: _Reading, offset: int, quote: str) -> _Lines | None:
        old, new = self._flat(reading)
        first, last = old.lines_at(offset, len(quote))
        start, end = self._diff.successors.get(first), self._diff.successors.get(last)
        if start is not None and end is not None and start <= end and self._same_item(first, start):
            was, now, at = old.of(first, last), new.of(start, end), offset - old.starts[first]
            span, ours = (at, at + len(quote)), old.spans(quote, first, last)
            theirs = new.spans(quote, start, end)
            found = nearest(was, span, now, theirs) if theirs else None
            if found and len(theirs) < len(ours) and _is_another(was, span, ours, now, found):
                return None
            named = item_name(self._old[first]) and item_name(self._new[start])
            if found and (
                named
                or _is_recognisable(_around(was, span), _around(now, found))
                # A few words can recur by chance, and a stock sentence by habit.
                or (
                    len(quote.encode()) >= _PHRASE_BYTES
                    and old.text.count(quote) == 1 == new.text.count(quote)
                )
            ):
                return new.lines_at(new.starts[start] + found[0], len(quote))
        return self._rewrapped(reading, offset, quote, self._same_context)

    def _same_item(self, old_line: int, new_line: int) -> bool:
        was, now = item_name(self._old[old_line]), item_name(self._new[new_line])
        return not was or not now or was == now

    def _rewrapped(self, reading: _Reading, offset: int, quote: str, alike: float) -> _Lines | None:
        """The quote among the lines changed with it: as often as before, and between the same words."""
        old, new = self._flat(reading)
        first, last = old.lines_at(offset, len(quote))
        old_hunk, new_hunk = self._diff.hunk(first, last)
        ours, theirs = old.find(quote, old_hunk), new.find(quote, new_hunk)
        if len(ours) != len(theirs) or offset not in ours:
            return None
        found = theirs[ours.index(offset)]
        lines = new.lines_at(found, len(quote))
        sides = zip(old.around(offset, len(quote)), new.around(found, len(quote)), strict=True)
        recognised = all(Indel.normalized_similarity(*side) >= alike for side in sides)
        return lines if recognised and self._same_item(first, lines[0]) else None

    def _standing_there(self, first: int, last: int) -> _Lines:
        successors = self._diff.successors
        start, end = successors.get(first), successors.get(last)
        if start is not None and end is not None and start <= end:
            return start, end
        place = self._diff.replacement(first, last)
        new = self._flat(_unspaced)[1]
        if place and (text := new.of(place.start, place.stop - 1)):
            start, end = new.lines_at(new.starts[place.start], len(text))
            return start, min(end, start + last - first + _NEARBY)
        line = min(place.stop, len(self._new) - 1)
        return line, line
