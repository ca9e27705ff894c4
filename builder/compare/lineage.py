"""Follow each passage of a page through the page's versions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from rapidfuzz.distance import Indel

from builder.compare.copy_edits import only_repunctuates, says_the_same
from builder.compare.passages import Passage
from builder.core.sequences import NEVER, best_matches, common_items, gaps, reach_for

_ALIKE = 0.4  # the share of its words by which an edited passage is recognised
_READ = 300  # words
_RUN_BONUS = 0.1


@dataclass(eq=False)
class Lineage:
    """One passage. Each state has the order of the version that brought it."""

    states: list[tuple[int, Passage]] = field(default_factory=list)
    removed: int | None = None

    @property
    def now(self) -> Passage:
        return self.states[-1][1]

    @property
    def born(self) -> int:
        return self.states[0][0]

    def at(self, order: int) -> Passage | None:
        return next((passage for since, passage in reversed(self.states) if since <= order), None)

    def rewordings(self) -> list[int]:
        """When it was written, and each time that it came to say something else."""
        steps = pairwise(self.states)
        return [self.born, *(order for (_, old), (order, new) in steps if not says_the_same(old, new))]

    def translations(self) -> list[tuple[int, Passage]]:
        """The states in which a translator worked on its words. A sign alone is no proof of that."""
        return self.states[:1] + [
            (order, new)
            for (_, old), (order, new) in pairwise(self.states)
            if not only_repunctuates(old, new) and not says_the_same(old, new)
        ]


def _successors(old: Sequence[Passage], new: Sequence[Passage]) -> dict[int, int]:
    """For each position in `new` that is not a new passage, the position in `old` that it comes from."""
    keys = [[(each.words or each.links) for each in side] for side in (old, new)]
    pairs = common_items(*keys)
    origins = {right: left for left, right in pairs}
    open_gaps = list(gaps(pairs, range(len(old)), range(len(new))))
    moved = defaultdict(list)
    for left, _ in open_gaps:
        for at in left:
            moved[keys[0][at]].append(at)
    for _, right in open_gaps:
        origins |= {at: moved[keys[1][at]].pop(0) for at in right if moved.get(keys[1][at])}
    taken = set(origins.values())

    def score(left: int, right: int) -> float:
        if old[left].is_code != new[right].is_code:
            return NEVER
        alike = Indel.normalized_similarity(old[left].words[:_READ], new[right].words[:_READ])
        return alike - _ALIKE if alike > _ALIKE else NEVER

    for left, right in open_gaps:
        gone, come = [at for at in left if at not in taken], [at for at in right if at not in origins]
        edited = best_matches(gone, come, score, reach_for(len(old) + len(new)), _RUN_BONUS)
        # What is left in equal numbers between two edits has been rewritten in place.
        for some, others in list(gaps(edited, left, right)):
            ours, theirs = [at for at in some if at not in taken], [at for at in others if at not in origins]
            if [old[at].tag for at in ours] == [new[at].tag for at in theirs]:
                edited += zip(ours, theirs, strict=True)
        origins |= {new_at: old_at for old_at, new_at in edited}
    return origins


def lineages(versions: Iterable[tuple[int, Sequence[Passage]]]) -> list[Lineage]:
    """The last version's passages in order, with each removed one after the passage that it followed."""
    everything: list[Lineage] = []
    for order, passages in versions:
        live = [each for each in everything if each.removed is None]
        origins = _successors([each.now for each in live], passages)
        following = [live[origins[at]] if at in origins else Lineage() for at in range(len(passages))]
        for lineage, passage in zip(following, passages, strict=True):
            # A passage that has only moved keeps its date, and takes its new lines.
            is_same = lineage.states and lineage.now.in_full == passage.in_full
            lineage.states.append((lineage.states.pop()[0] if is_same else order, passage))
        kept = set(following)
        removed_after: dict[Lineage | None, list[Lineage]] = defaultdict(list)
        previous = None
        for each in everything:
            if each in kept:
                previous = each
            else:
                each.removed = order if each.removed is None else each.removed
                removed_after[previous].append(each)
        everything = removed_after[None] + [one for each in following for one in (each, *removed_after[each])]
    return everything
