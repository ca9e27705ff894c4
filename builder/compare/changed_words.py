"""The words that differ between two short texts."""

import re
from typing import Literal

from builder.core.sequences import common_items, gaps

Piece = tuple[Literal["same", "removed", "added"], str]

_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff"
_TOKEN = re.compile(rf"\s+|[0-9]+(?:\.[0-9]+)+|[^\W{_UNSPACED}]+|.", re.S)


def text_diff(before: str, after: str) -> list[Piece]:
    """In reading order. A lone space between two edits is part of both, which reads better."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    edits: list[tuple[range, range]] = []
    for left, right in gaps(common_items(old, new), range(len(old)), range(len(new))):
        if edits and old[edits[-1][0].stop : left.start] == [" "]:
            earlier = edits.pop()
            left, right = range(earlier[0].start, left.stop), range(earlier[1].start, right.stop)
        edits.append((left, right))
    pieces: list[Piece] = []
    at = 0
    for left, right in edits:
        pieces.append(("same", "".join(old[at : left.start])))
        pieces.append(("removed", "".join(old[left.start : left.stop])))
        pieces.append(("added", "".join(new[right.start : right.stop])))
        at = left.stop
    pieces.append(("same", "".join(old[at:])))
    return [piece for piece in pieces if piece[1]]
