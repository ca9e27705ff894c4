"""Match the items of two sequences in order, with bounded work."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from rapidfuzz.distance import LCSseq

Pair = tuple[int, int]
Score = Callable[[int, int], float]

NEVER = float("-inf")
_SCORES = 200_000  # that one comparison of two pages may ask for
_EXACT_CELLS = 25_000_000  # rapidfuzz keeps a bit for each


def longest_chain(pairs: Iterable[Pair]) -> list[Pair]:
    """The most pairs that rise on both sides."""
    ordered = sorted(set(pairs), key=lambda pair: (pair[0], -pair[1]))
    ends: list[int] = []
    lengths = []
    for _, right in ordered:
        length = bisect_left(ends, right)
        ends[length : length + 1] = [right]
        lengths.append(length)
    chain: list[Pair] = []
    for pair, length in zip(reversed(ordered), reversed(lengths), strict=True):
        if length == len(ends) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]


def gaps(chain: Iterable[Pair], left: range, right: range) -> Iterator[tuple[range, range]]:
    """What lies before, between and after the pairs of a chain, where either side has anything."""
    one, other = left.start, right.start
    for next_one, next_other in (*chain, (left.stop, right.stop)):
        if one < next_one or other < next_other:
            yield range(one, next_one), range(other, next_other)
        one, other = next_one + 1, next_other + 1


def _whole(items: Sequence[object]) -> range:
    return range(len(items))


def _equal_ends(old: Sequence[Hashable], new: Sequence[Hashable], left: range, right: range) -> list[Pair]:
    shorter = min(len(left), len(right))
    head = next((n for n in range(shorter) if old[left[n]] != new[right[n]]), shorter)
    rest = shorter - head
    tail = next((n for n in range(rest) if old[left[~n]] != new[right[~n]]), rest)
    return [(left[n], right[n]) for n in (*range(head), *range(-tail, 0))]


def surely_equal(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """Items that each side has once, in order, and the equal items that adjoin them or the ends."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {item: place for place, item in enumerate(new) if new_counts[item] == 1}
    chain = longest_chain(
        (place, places[item]) for place, item in enumerate(old) if old_counts[item] == 1 and item in places
    )
    ends = [pair for gap in gaps(chain, _whole(old), _whole(new)) for pair in _equal_ends(old, new, *gap)]
    return sorted(chain + ends)


def common_items(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """A longest common subsequence; of very long sequences, only the common ends."""
    pairs = _equal_ends(old, new, _whole(old), _whole(new))
    for left, right in list(gaps(pairs, _whole(old), _whole(new))):
        if 0 < len(left) * len(right) <= _EXACT_CELLS:
            numbers: dict[Hashable, int] = {}
            one = [numbers.setdefault(old[place], len(numbers)) for place in left]
            other = [numbers.setdefault(new[place], len(numbers)) for place in right]
            for run in LCSseq.editops(one, other).as_matching_blocks():
                pairs += [(left[run.a + n], right[run.b + n]) for n in range(run.size)]
    return sorted(pairs)


def reach_for(items: int) -> int:
    """How far from the diagonal `best_matches` may look, for pages with so many items to match in all."""
    return max(2, _SCORES // (2 * items + 1))


def best_matches(
    left: Sequence[int], right: Sequence[int], score: Score, reach: int, run_bonus: float
) -> list[Pair]:
    """The rising pairs with the highest total score. One that directly follows another earns `run_bonus`."""
    if not left or not right:
        return []
    if len(left) < len(right):
        swapped = best_matches(right, left, lambda other, one: score(one, other), reach, run_bonus)
        return [(one, other) for other, one in swapped]
    # A path is (total, last pair, the path before it).
    start: tuple = (0.0, None, None)
    best = [start] * (len(right) + 1)  # by how many of `right` it may use
    ending_at = {0: start}  # paths whose last pair is in the row above
    reached = 0
    for row, one in enumerate(left):
        middle = row * len(right) // len(left)
        first, stop = max(0, middle - reach), min(len(right), middle + reach + 1)
        best[reached + 1 : stop + 1] = [best[reached]] * (stop - reached)
        reached, diagonal, ending_here = stop, best[first], {}
        for column in range(first, stop):
            above, beside = best[column + 1], best[column]
            winner = above if above[0] >= beside[0] else beside
            if (gain := score(one, right[column])) > NEVER:
                run = ending_at.get(column)
                if run and run[0] + run_bonus >= diagonal[0]:
                    diagonal, gain = run, gain + run_bonus
                path = ending_here[column + 1] = (diagonal[0] + gain, (one, right[column]), diagonal)
                if path[0] > winner[0]:
                    winner = path
            best[column + 1], diagonal = winner, above
        ending_at = ending_here
    path, last = best[reached], ending_at.get(len(right))
    if last and last[0] + run_bonus > path[0]:
        path = last
    pairs = []
    while path[1]:
        pairs.append(path[1])
        path = path[2]
    return pairs[::-1]
