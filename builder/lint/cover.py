"""Whether any of many spans holds a place, in logarithmic time."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from builder.markup.document import Span


class Cover:
    """Spans, which may overlap, filed under names."""

    def __init__(self, named: Iterable[tuple[str, Span]]) -> None:
        grouped = defaultdict(list)
        for name, span in sorted(named):
            grouped[name].append(span)
        self._reaches = {
            name: ([start for start, _ in spans], list(accumulate((end for _, end in spans), max)))
            for name, spans in grouped.items()
        }

    def holds(self, name: str, offset: int) -> bool:
        starts, ends = self._reaches.get(name, ((), ()))
        index = bisect_right(starts, offset)
        return index > 0 and offset < ends[index - 1]
