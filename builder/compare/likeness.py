"""How likely two blocks in different languages are to say the same thing."""

import math
import re
from collections import Counter

from rapidfuzz.distance import Indel

from builder.compare.clues import ClueFinder
from builder.compare.outline import Part, PartKind
from builder.core.sequences import NEVER, Pair

# How many letters of an alphabet say as much as one character: of Han, of kana and of Hangul.
_DENSE_SCRIPTS = (
    (re.compile("[\u3400-\u9fff]"), 3.0),
    (re.compile("[\u3041-\u30ff]"), 1.4),
    (re.compile("[\uac00-\ud7a3]"), 2.2),
)
_GLOSSARY_WEIGHT = 0.6  # a translated word is weaker evidence than a name that both sides spell alike
_CODE_READ = 600

# What a pair of kinds starts with, before its words count. Kinds not listed never match.
_PRIORS = {(kind, kind): 0.0 for kind in PartKind} | {
    (PartKind.HEADING, PartKind.HEADING): 0.4,
    (PartKind.SIGNATURE, PartKind.SIGNATURE): 2.0,
    (PartKind.BOX_TITLE, PartKind.BOX_TITLE): 0.0,
    (PartKind.FORMULA, PartKind.FORMULA): 0.5,
    (PartKind.PICTURE, PartKind.PICTURE): 0.7,
    (PartKind.ROW, PartKind.ROW): 0.3,
}
for _one, _other, _prior in (
    (PartKind.HEADING, PartKind.PROSE, -0.7),
    (PartKind.HEADING, PartKind.SIGNATURE, -0.7),
    (PartKind.FORMULA, PartKind.PROSE, -1.3),
    (PartKind.CODE, PartKind.PROSE, -1.5),
    (PartKind.CODE, PartKind.FORMULA, -1.0),
):
    _PRIORS[_one, _other] = _PRIORS[_other, _one] = _prior


def _size(part: Part) -> float:
    scripts = () if part.text.isascii() else _DENSE_SCRIPTS
    extra = sum((letters - 1) * len(script.findall(part.text)) for script, letters in scripts)
    return math.log(20 + len(part.text) + extra)


class _Side:
    def __init__(self, parts: list[Part], finder: ClueFinder, side: int) -> None:
        found = [finder.find(part, side) for part in parts]
        self.parts = parts
        self.clues = [each.certain | each.possible for each in found]
        self.certain = {clue for each in found for clue in each.certain}
        self.counts = Counter(clue for clues in self.clues for clue in clues)
        self.sizes = [_size(part) for part in parts]
        self.totals: list[float] = []

    def keep(self, weights: dict[str, float]) -> None:
        self.clues = [clues & weights.keys() for clues in self.clues]
        self.totals = [math.fsum(weights[clue] for clue in clues) for clues in self.clues]


class Likeness:
    """Scores pairs of blocks by position. Above zero, a match is more likely than not."""

    def __init__(self, left: list[Part], right: list[Part], finder: ClueFinder) -> None:
        self._left, self._right = _Side(left, finder, 0), _Side(right, finder, 1)
        blocks, ours, theirs = len(left) + len(right), self._left.counts, self._right.counts
        # An ordinary word that the other page never uses says nothing; a rare one that it does, much.
        self._weights = {
            clue: math.log(1 + blocks / (ours[clue] + theirs[clue]))
            * (_GLOSSARY_WEIGHT if clue in finder.translated else 1)
            for clue in self._left.certain | self._right.certain | (ours.keys() & theirs.keys())
        }
        self._left.keep(self._weights)
        self._right.keep(self._weights)

    def landmarks(self) -> list[Pair]:
        """Pairs that share a clue found nowhere else on either page."""
        places = {
            clue: place
            for place, clues in enumerate(self._right.clues)
            for clue in clues
            if self._right.counts[clue] == 1 == self._left.counts[clue]
        }
        pairs = {
            (place, places[clue])
            for place, clues in enumerate(self._left.clues)
            for clue in clues & places.keys()
        }
        return sorted(pairs)

    def __call__(self, left: int, right: int) -> float:
        one, other = self._left.parts[left], self._right.parts[right]
        score = _PRIORS.get((one.kind, other.kind))
        if score is None:
            return NEVER
        if one.label and other.label:
            return 2.0 if one.label == other.label else NEVER
        if one.name and other.name and one.name != other.name:
            score -= 0.2 if one.name in other.name or other.name in one.name else 1.0
        score += 0.6 * (one.leads and other.leads)
        if one.kind is other.kind and one.kind in (PartKind.CODE, PartKind.FORMULA):
            return score + 4 * (
                Indel.normalized_similarity(one.text[:_CODE_READ], other.text[:_CODE_READ]) - 0.4
            )
        if one.level and other.level:
            score += 0.4 if one.level == other.level else -0.3
        score -= 0.4 * (one.opens_item != other.opens_item) + 0.2 * (one.list_depth != other.list_depth)
        score -= 0.4 * (one.boxed != other.boxed)
        score -= min(1.3, 1.2 * max(0.0, abs(self._left.sizes[left] - self._right.sizes[right]) - 0.25))
        return score + self._agreement(left, right)

    def _agreement(self, left: int, right: int) -> float:
        """From about -1, for many clues and none shared, to about 3."""
        shared = math.fsum(map(self._weights.__getitem__, self._left.clues[left] & self._right.clues[right]))
        total = (self._left.totals[left] + self._right.totals[right]) / 2
        return 4 * (shared - 0.25 * total) / (total + 2)
