"""How likely a Chinese block and an English one are to say the same thing."""

import math
import posixpath
import re
import unicodedata
from collections import Counter
from importlib.resources import files

from rapidfuzz.distance import Indel

from builder.compare.blocks import pictures_in
from builder.compare.outline import Kind, Part
from builder.compare.sequences import NEVER, Pair

_STEM = 5
_WORD = re.compile(r"[a-z]+(?![a-z0-9_])|[a-z0-9_]+(?:\.[0-9]+)*")
_HAN = re.compile("[\u3400-\u9fff]")
_LETTERS_PER_HAN = 3.0  # of English, for the same meaning
_GLOSSARY_WEIGHT = 0.6  # a translated word is weaker evidence than a name that both sides spell alike
_CODE_READ = 600


def _stem(word: str) -> str:
    return word[:_STEM] if word.isalpha() else word


def _read_glossary() -> tuple[dict[str, str], dict[str, str]]:
    chinese: dict[str, str] = {}
    english: dict[str, str] = {}
    for line in files(__package__).joinpath("glossary.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            stems = [_stem(word) for word in line.split() if word.isascii()]
            chinese |= {word: stems[0] for word in line.split() if not word.isascii()}
            english |= dict.fromkeys(stems, stems[0])
    return {word: english[stem] for word, stem in chinese.items()}, english


_CHINESE_TERMS, _SYNONYMS = _read_glossary()
_CHINESE_TERM = re.compile("|".join(sorted(_CHINESE_TERMS, key=len, reverse=True)))
_TRANSLATED = frozenset(_CHINESE_TERMS.values())

# What a pair of kinds starts with, before its words count. Kinds not listed never match.
_PRIORS = {(kind, kind): 0.0 for kind in Kind} | {
    (Kind.HEADING, Kind.HEADING): 0.4,
    (Kind.SIGNATURE, Kind.SIGNATURE): 2.0,
    (Kind.BOX_TITLE, Kind.BOX_TITLE): 0.0,
    (Kind.FORMULA, Kind.FORMULA): 0.5,
    (Kind.PICTURE, Kind.PICTURE): 0.7,
    (Kind.ROW, Kind.ROW): 0.3,
}
for _one, _other, _prior in (
    (Kind.HEADING, Kind.PROSE, -0.7),
    (Kind.HEADING, Kind.SIGNATURE, -0.7),
    (Kind.FORMULA, Kind.PROSE, -1.3),
    (Kind.CODE, Kind.PROSE, -1.5),
    (Kind.CODE, Kind.FORMULA, -1.0),
):
    _PRIORS[_one, _other] = _PRIORS[_other, _one] = _prior


def _clues(part: Part) -> set[str]:
    text = unicodedata.normalize("NFKC", part.text).lower()
    stems = map(_stem, _WORD.findall(text))
    clues = {_SYNONYMS.get(stem, stem) for stem in stems}
    clues.update(_CHINESE_TERMS[word] for word in _CHINESE_TERM.findall(text))
    links = (link.get("href", "").partition("#")[0] for link in part.element.iter("a"))
    for address in (*links, *pictures_in(part.element)):
        if name := posixpath.splitext(posixpath.basename(address.rstrip("/")))[0]:
            clues.add("/" + name.removesuffix("_cn").removesuffix("_en"))
    return clues


def _size(part: Part) -> float:
    return math.log(20 + len(part.text) + (_LETTERS_PER_HAN - 1) * len(_HAN.findall(part.text)))


class _Side:
    def __init__(self, parts: list[Part]) -> None:
        self.parts = parts
        self.clues = [_clues(part) for part in parts]
        self.counts = Counter(clue for clues in self.clues for clue in clues)
        self.sizes = [_size(part) for part in parts]
        self.totals: list[float] = []

    def keep(self, weights: dict[str, float]) -> None:
        self.clues = [clues & weights.keys() for clues in self.clues]
        self.totals = [math.fsum(weights[clue] for clue in clues) for clues in self.clues]


class Likeness:
    """Scores pairs of blocks by position. Above zero, a match is more likely than not."""

    def __init__(self, chinese: list[Part], english: list[Part]) -> None:
        self._chinese, self._english = _Side(chinese), _Side(english)
        blocks = len(chinese) + len(english)
        # An English word that the Chinese page never uses says nothing; a rare one that it does, much.
        self._weights = {
            clue: math.log(1 + blocks / (count + self._english.counts[clue]))
            * (_GLOSSARY_WEIGHT if clue in _TRANSLATED else 1)
            for clue, count in self._chinese.counts.items()
        }
        self._chinese.keep(self._weights)
        self._english.keep(self._weights)

    def landmarks(self) -> list[Pair]:
        """Pairs that share a clue found nowhere else on either page."""
        places = {
            clue: place
            for place, clues in enumerate(self._english.clues)
            for clue in clues
            if self._english.counts[clue] == 1 == self._chinese.counts[clue]
        }
        pairs = {
            (place, places[clue])
            for place, clues in enumerate(self._chinese.clues)
            for clue in clues & places.keys()
        }
        return sorted(pairs)

    def __call__(self, left: int, right: int) -> float:
        one, other = self._chinese.parts[left], self._english.parts[right]
        score = _PRIORS.get((one.kind, other.kind))
        if score is None:
            return NEVER
        if one.label and other.label:
            return 2.0 if one.label == other.label else NEVER
        if one.name and other.name and one.name != other.name:
            score -= 0.2 if one.name in other.name or other.name in one.name else 1.0
        score += 0.6 * (one.leads and other.leads)
        if one.kind is other.kind and one.kind in (Kind.CODE, Kind.FORMULA):
            return score + 4 * (
                Indel.normalized_similarity(one.text[:_CODE_READ], other.text[:_CODE_READ]) - 0.4
            )
        if one.level and other.level:
            score += 0.4 if one.level == other.level else -0.3
        score -= 0.4 * (one.opens_item != other.opens_item) + 0.2 * (one.list_depth != other.list_depth)
        score -= 0.4 * (one.boxed != other.boxed)
        score -= min(1.3, 1.2 * max(0.0, abs(self._chinese.sizes[left] - self._english.sizes[right]) - 0.25))
        return score + self._agreement(left, right)

    def _agreement(self, left: int, right: int) -> float:
        """From about -1, for many clues and none shared, to about 3."""
        shared = math.fsum(
            map(self._weights.__getitem__, self._chinese.clues[left] & self._english.clues[right])
        )
        total = (self._chinese.totals[left] + self._english.totals[right]) / 2
        return 4 * (shared - 0.25 * total) / (total + 2)
