"""Find which of several equal phrases in a source text a reader selected, and where it is after an edit."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from rapidfuzz.distance import Indel, Postfix, Prefix

Span = tuple[int, int]  # the offsets of its first character and of the one after its last

_MOST_OCCURRENCES = 200
_CONTEXT = 1000  # characters on each side that are compared
_ADJOINING = 24  # and those that count double, so that a phrase is followed when its clause moves
# Formulas, roles' names and links' targets, which cannot be selected on the rendered page.
HIDDEN = re.compile(r":math:`[^`]{1,300}`|\$[^$]{1,300}\$|:\w{1,20}:(?=`)|<[^<>]{1,300}>|\]\([^()]{1,300}\)")
_SPACE = re.compile(r"\s+")
_NOT_SHOWN = re.compile(HIDDEN.pattern + r"|[\s*`_\\|$\"'“”‘’–—\[\]#-]")
_NOT_WORDS = re.compile(r"[\W_]+")
_NOT_SHOWN_WORDS = re.compile(HIDDEN.pattern + r"|[\W_]")


class _Reading:
    """A text without what `dropped` matches, and the way back to the text's own offsets."""

    def __init__(self, source: str, dropped: re.Pattern[str]) -> None:
        self._dropped = dropped
        self._in_source, self._in_text, pieces = [0], [0], []
        for match in dropped.finditer(source):
            pieces.append(source[self._in_source[-1] : match.start()])
            self._in_source.append(match.end())
            self._in_text.append(self._in_text[-1] + len(pieces[-1]))
        self.text = "".join(pieces) + source[self._in_source[-1] :]
        self._in_text.append(len(self.text) + 1)

    def _source_offset(self, offset: int) -> int:
        piece = bisect_right(self._in_text, offset) - 1
        return self._in_source[piece] + offset - self._in_text[piece]

    def _text_offset(self, source_offset: int) -> int:
        piece = bisect_right(self._in_source, source_offset) - 1
        return min(self._in_text[piece] + source_offset - self._in_source[piece], self._in_text[piece + 1])

    def shows(self, span: Span) -> bool:
        return self._text_offset(span[0]) < self._text_offset(span[1])

    def before(self, span: Span) -> str:
        end = self._text_offset(span[0])
        return self.text[max(0, end - _CONTEXT) : end]

    def find(self, quote: str) -> list[Span]:
        needle, at = self._dropped.sub("", quote), -1
        spans: list[Span] = []
        while needle and len(spans) < _MOST_OCCURRENCES and (at := self.text.find(needle, at + 1)) >= 0:
            spans.append((self._source_offset(at), self._source_offset(at + len(needle) - 1) + 1))
        return spans


def occurrences(source: str, quote: str) -> list[Span]:
    """Where the source has the quote, as it is or with markup in it."""
    for patterns in ((_SPACE, _NOT_SHOWN), (_NOT_WORDS, _NOT_SHOWN_WORDS)):
        spans: list[Span] = []
        for pattern in patterns:
            spans += [
                (start, end)
                for start, end in _Reading(source, pattern).find(quote)
                if not any(known <= start and end <= known_end for known, known_end in spans)
            ]
        if spans:
            return sorted(spans)
    return []


def find_quote(source: str, quote: str, prefix: str) -> Span | None:
    """The occurrence that follows `prefix`. Both may come from the source or from the rendered page."""
    if quote and source.startswith(prefix + quote):
        return len(prefix), len(prefix) + len(quote)
    spans = occurrences(source, quote)
    if len(spans) < 2:
        return spans[0] if spans else None
    written, shown = _Reading(source, _SPACE), _Reading(source, _NOT_SHOWN)
    as_written, as_shown = (each.sub("", prefix)[-_CONTEXT:] for each in (_SPACE, _NOT_SHOWN))

    def unlikeness(span: Span) -> tuple[bool, bool, bool, int]:
        before = shown.before(span)
        exact = written.before(span) == as_written
        return (
            not exact,
            not before.endswith(as_shown),
            not shown.shows(span),
            Indel.distance(before, as_shown),
        )

    return min(spans, key=unlikeness)


def _sides(text: str, span: Span) -> tuple[str, str]:
    return text[max(0, span[0] - _CONTEXT) : span[0]], text[span[1] : span[1] + _CONTEXT]


def adjoining(text: str, span: Span, other_text: str, other_span: Span) -> int:
    """How many characters right beside the two spans are the same."""
    (before, after), (other_before, other_after) = _sides(text, span), _sides(other_text, other_span)
    shared = Postfix.similarity(before, other_before), Prefix.similarity(after, other_after)
    return sum(min(each, _ADJOINING) for each in shared)


def nearest(text: str, span: Span, other_text: str, candidates: Sequence[Span]) -> Span:
    """The candidate in `other_text` whose surroundings are most like those of `span` in `text`."""

    def unlikeness(candidate: Span) -> int:
        edits = sum(map(Indel.distance, _sides(text, span), _sides(other_text, candidate)))
        return edits - 2 * adjoining(text, span, other_text, candidate)

    return candidates[0] if len(candidates) == 1 else min(candidates, key=unlikeness)


def follow_quote(old: str, span: Span, new: str, quote: str) -> Span | None:
    """Where the occurrence at `span` is in the edited text."""
    if old == new:
        return span
    candidates = occurrences(new, quote)
    return nearest(old, span, new, candidates) if candidates else None
