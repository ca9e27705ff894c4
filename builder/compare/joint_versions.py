"""Tell a commit that works on a page and its translation together from one that merely touches both."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from builder.compare.lineage import Lineage
from builder.compare.passages import Passage


def rewording_versions(translation: Sequence[Lineage]) -> set[int]:
    removals = {each.removed for each in translation if each.removed is not None}
    return removals | {order for each in translation for order, _ in each.translations()}


def joint_versions(translation: Sequence[Lineage], source_of: Mapping[Lineage, Lineage]) -> set[int]:
    """Those that change a passage in both pages. One with no partner now may have had one then."""
    joint = rewording_versions([each for each in translation if each not in source_of])
    for translated, source in source_of.items():
        joint |= dict(source.states).keys() & dict(translated.translations())
    return joint


def _holds(whole: Passage | None, part: Passage) -> bool:
    return whole is not None and " ".join(part.words) in " ".join(whole.words)


def regrouping_versions(source: Sequence[Lineage]) -> set[int]:
    """Those that split a passage in two, or join two."""
    orders = set()
    for neighbours in pairwise(source):
        for part, whole in (neighbours, neighbours[::-1]):
            if _holds(whole.at(part.born - 1), part.states[0][1]):
                orders.add(part.born)
            if part.removed is not None and _holds(whole.at(part.removed), part.now):
                orders.add(part.removed)
    return orders
