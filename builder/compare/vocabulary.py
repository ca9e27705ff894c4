"""What alignment knows of a language: its script, its names for API sections, and its glossary, if any."""

import gettext
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from builder.languages import ENGLISH, Language

_STEM = 5
_SECTIONS = {
    "parameters": ("Parameters", "Parameter", "Args", "Arguments", "Params"),
    "keywords": ("Keyword Arguments", "Keyword Args", "Other Parameters"),
    "returns": ("Returns", "Return", "Yields"),
    "return type": ("Return type",),
    "shape": ("Shape", "Shapes"),
    "raises": ("Raises", "Raise"),
    "attributes": ("Attributes", "Variables", "Properties"),
    "methods": ("Methods",),
    "examples": ("Examples", "Example", "Code example", "Code examples"),
}
_WRITTEN_WITH_HAN = ("Hans", "Hant", "Jpan")


def stem(word: str) -> str:
    return word[:_STEM] if word.isalpha() else word


@dataclass(frozen=True)
class LanguageVocabulary:
    script: str  # ISO 15924, such as "Latn"
    sections: dict[str, str]  # the role that a heading announces, by its text in lower case
    terms: dict[str, str]  # the English stem of each word in the glossary
    synonyms: dict[str, str]  # English stems that the glossary counts as one
    term_pattern: re.Pattern[str] | None
    has_meanings: bool  # whether its words can be compared with English ones

    def meanings(self, text: str) -> Iterator[str]:
        """The English stems of the glossary's words in a lower-case text."""
        return (self.terms[word] for word in (self.term_pattern.findall(text) if self.term_pattern else ()))


def _as_sphinx_translates(locale: str) -> dict[str, list[str]]:
    catalog = gettext.translation("sphinx", str(files("sphinx") / "locale"), [locale], fallback=True)
    return {role: [catalog.gettext(name) for name in names] for role, names in _SECTIONS.items()}


@cache
def vocabulary_of(language: Language) -> LanguageVocabulary:
    file = files(__package__) / "glossaries" / f"{language.base}.toml"
    glossary = tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}
    is_english = language.base == ENGLISH.base  # which every glossary translates into
    own_sections = {} if is_english else glossary.get("sections") or _as_sphinx_translates(language.locale)
    sections = {
        name.lower(): role
        for table in (own_sections, _SECTIONS)
        for role, names in table.items()
        for name in names
    }
    first_stems: dict[str, str] = {}
    synonyms: dict[str, str] = {}
    for english, words in glossary.get("terms", {}).items():
        stems = [stem(word) for word in english.split()]
        first_stems |= dict.fromkeys(words.split(), stems[0])
        synonyms |= dict.fromkeys(stems, stems[0])
    terms = {word: synonyms[first] for word, first in first_stems.items()}
    longest_first = sorted(map(re.escape, terms), key=len, reverse=True)
    pattern = re.compile("|".join(longest_first)) if terms else None
    script = "Hani" if language.script in _WRITTEN_WITH_HAN else language.script
    return LanguageVocabulary(script, sections, terms, synonyms, pattern, bool(terms) or is_english)
