"""From a selection on the rendered page to lines of the source. A rendered block knows only its first."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz.fuzz import partial_ratio_alignment

from builder.compare import HIDDEN, find_quote

_END = 16  # characters at each end of a selection that are looked for, where markup hides the whole
_ALIKE = 75  # percent
_FENCE = re.compile(r"\s*(`{3,}|~{3,}|:{3,}(?=\{)|\$\$)")
_UNDERLINE = re.compile(r"""([-=~^"'*+#._])\1{2,}+\s*""")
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


def _shown_words(text: str) -> str:
    return "".join(filter(str.isalnum, HIDDEN.sub("", text)))


def _lines_by_its_ends(lines: Sequence[str], quote: str) -> tuple[int, int] | None:
    """Counted from 0, for a quote that markup hides as a whole."""
    pieces, quote = [_shown_words(line) for line in lines], _shown_words(quote)
    text, starts = "".join(pieces), [0, *accumulate(map(len, pieces))]
    head = partial_ratio_alignment(quote[:_END], text, score_cutoff=_ALIKE) if quote else None
    tail = head and partial_ratio_alignment(quote[-_END:], text[head.dest_start :], score_cutoff=_ALIKE)
    if not (head and tail):
        return None
    start, end = head.dest_start, head.dest_start + tail.dest_end - 1
    return bisect_right(starts, start) - 1, bisect_right(starts, end) - 1


def _stop(lines: Sequence[str], selection: Selection) -> int:
    return min(max(selection.next_block or len(lines) + 1, selection.last_block + 1), len(lines) + 1)


def _blocks(lines: Sequence[str], selection: Selection) -> Sequence[str]:
    return lines[selection.first_block - 1 : _stop(lines, selection) - 1]


def _with_adornment(lines: Sequence[str], start: int, end: int) -> tuple[int, int]:
    """A suggestion that lengthens a title must lengthen the lines under and over it too."""
    if end >= len(lines) or not _UNDERLINE.fullmatch(lines[end]) or lines[end - 1].startswith("#"):
        return start, end
    return start - (1 < start == end and lines[start - 2] == lines[end]), end + 1


def locate(lines: Sequence[str], selection: Selection) -> tuple[int, int]:
    """The first and the last line. Text that is not in the source, as in a copied example, gets its block."""
    first, last_block, blocks = selection.first_block, selection.last_block, _blocks(lines, selection)
    text = "\n".join(blocks)
    span = find_quote(text, selection.quote, selection.prefix)
    found = [text.count("\n", 0, at) for at in span] if span else _lines_by_its_ends(blocks, selection.quote)
    if not found:
        return first, _block_end(lines, last_block, _stop(lines, selection))
    start, end = (first + each for each in found)
    end = max(start, end, last_block)
    return _with_adornment(lines, start, end) if end == last_block else (start, end)


def source_prefix(lines: Sequence[str], selection: Selection) -> str:
    """The selection's prefix as the source has it."""
    text = "\n".join(_blocks(lines, selection))
    span = find_quote(text, selection.quote, selection.prefix)
    return text[: span[0]] if span else selection.prefix
