"""What two blocks in different languages can have in common: names, numbers, addresses and words."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from builder.compare.blocks import pictures_in, text_of
from builder.compare.outline import Part
from builder.compare.vocabulary import stem, vocabulary_of
from builder.languages import Language

_ASCII_WORD = re.compile(r"[a-z]+(?![a-z0-9_])|[a-z0-9_]+(?:\.[0-9]+)*")
_HAN_PAIR = re.compile("(?=([\u3400-\u9fff]{2}))")
_OTHER_WORD = re.compile(r"[^\W\x00-\x7f]+")
_BEFORE_A_NUMBER = re.compile("(?<=[a-z])(?=[0-9])")
_MARK = re.compile("[\u0300-\u036f]")
_SHORTEST_COGNATE = 4  # letters: shorter words, such as "do" and "no", are alike by chance


@dataclass(frozen=True)
class Clues:
    certain: set[str]  # a translation would have them too, so it counts against a match if it does not
    possible: set[str]  # they count only if the other page has them somewhere


class ClueFinder:
    """For one pair of languages. `side` is 0 for the first and 1 for the second."""

    def __init__(self, languages: tuple[Language, Language], suffixes: Sequence[str]) -> None:
        self._sides = [vocabulary_of(language) for language in languages]
        self._suffixes = suffixes
        self._same_script = self._sides[0].script == self._sides[1].script
        self._translates = all(side.has_meanings for side in self._sides)
        glossaries = self._sides if self._translates else []
        self._synonyms = {word: first for side in glossaries for word, first in side.synonyms.items()}
        self.translated: Set[str] = {meaning for side in glossaries for meaning in side.terms.values()}

    def _stems(self, text: str) -> set[str]:
        if not self._translates:  # every name then counts, also where no space parts it from its version
            text = _BEFORE_A_NUMBER.sub(" ", text)
        return {self._synonyms.get(each, each) for each in map(stem, _ASCII_WORD.findall(text))}

    def _addresses(self, part: Part) -> Iterator[str]:
        links = (link.get("href", "").partition("#")[0] for link in part.element.iter("a"))
        for address in (*links, *pictures_in(part.element)):
            if name := posixpath.splitext(posixpath.basename(address.rstrip("/")))[0]:
                for suffix in self._suffixes:
                    name = name.removesuffix(suffix)
                yield "/" + name

    def find(self, part: Part, side: int) -> Clues:
        own, text = self._sides[side], unicodedata.normalize("NFKC", part.text).lower()
        kept = {*self._addresses(part), *(own.meanings(text) if self._translates else ())}
        if own.script != "Latn":
            # Whatever is in Latin letters was left untranslated.
            cognates = _HAN_PAIR.findall(text) if own.script == "Hani" else _OTHER_WORD.findall(text)
            return Clues(kept | self._stems(text), set(map(stem, cognates)) if self._same_script else set())
        if self._translates and not self._same_script:
            return Clues(set(), kept | self._stems(text))  # the other page's names and terms are enough
        words = self._stems(_MARK.sub("", unicodedata.normalize("NFD", text)))
        code = self._stems(" ".join(text_of(each) for each in part.element.iter("code")).lower())
        names = {word for word in words if not word.isalpha() or word in code}
        shortest = _SHORTEST_COGNATE if self._same_script else 1
        return Clues(kept | names, {word for word in words if len(word) >= shortest})
