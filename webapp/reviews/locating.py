"""From a selection on the rendered page to lines of the source. A rendered block knows only its first."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz.fuzz import partial_ratio_alignment

_END = 16  # characters at each end of a selection that are looked for, where markup hides the whole
_ALIKE = 75  # percent
_FENCE = re.compile(r"\s*(`{3,}|~{3,}|:{3,}(?=\{)|\$\$)")
# Formulas, roles' names and links' targets.
_NOT_SELECTABLE = re.compile(
    r":math:`[^`]{1,300}`|\$[^$]{1,300}\$|:\w{1,20}:(?=`)|<[^<>]{1,300}>|\]\([^()]{1,300}\)"
)
_TABLE_RULE = re.compile(r"\s*\+[-=+]+\s*|\s*\|[-:| ]+")


@dataclass(frozen=True)
class Selection:
    first_block: int  # the line of the block where it starts
    last_block: int
    next_block: int | None = None  # the line of the block after that
    quote: str = ""
    prefix: str = ""  # the first block's text before it


def _indent(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


def _block_end(lines: Sequence[str], first: int, stop: int) -> int:
    """The last line of the block that opens at `first`, without the labels and markers of the next one."""
    opening = lines[first - 1]
    if fence := _FENCE.match(opening):
        closing = (at for at in range(first + 1, stop) if lines[at - 1].rstrip().endswith(fence[1]))
        if fence[1] not in opening[fence.end() :] and (found := next(closing, None)):
            return found
    last, margin = first, _indent(opening)
    for number in range(first + 1, stop):
        line = lines[number - 1]
        if not line.strip() or _TABLE_RULE.fullmatch(line):
            continue
        nested = _indent(line) > margin
        if number > last + 1 and not (nested and not line.lstrip().startswith(".. ")):
            break
        last = number
    return last


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _words(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _shown_words(text: str) -> str:
    return _words(_NOT_SELECTABLE.sub("", text))


def _find(selection: Selection, text: str, reading: Callable[[str], str]) -> tuple[int, int] | None:
    """The same occurrence as on the page."""
    quote = reading(selection.quote)
    if not quote or quote not in text:
        return None
    start = text.find(quote)
    for _ in range(reading(selection.prefix).count(quote)):
        if (later := text.find(quote, start + len(quote))) < 0:
            break
        start = later
    return start, start + len(quote)


def _find_ends(selection: Selection, text: str) -> tuple[int, int] | None:
    quote = _shown_words(selection.quote)
    head = partial_ratio_alignment(quote[:_END], text, score_cutoff=_ALIKE) if quote else None
    tail = head and partial_ratio_alignment(quote[-_END:], text[head.dest_start :], score_cutoff=_ALIKE)
    return (head.dest_start, head.dest_start + tail.dest_end) if head and tail else None


def locate(lines: Sequence[str], selection: Selection) -> tuple[int, int]:
    """The first and the last line. Text that is not in the source, as in a copied example, gets its block."""
    first, last_block = selection.first_block, selection.last_block
    stop = min(max(selection.next_block or len(lines) + 1, last_block + 1), len(lines) + 1)
    for reading, exactly in ((_unspaced, True), (_words, True), (_shown_words, True), (_shown_words, False)):
        pieces = [reading(line) for line in lines[first - 1 : stop - 1]]
        text, starts = "".join(pieces), [0, *accumulate(map(len, pieces))]
        if found := _find(selection, text, reading) if exactly else _find_ends(selection, text):
            start, end = (first + bisect_right(starts, at) - 1 for at in (found[0], found[1] - 1))
            return start, max(start, end, last_block)
    return first, _block_end(lines, last_block, stop)
