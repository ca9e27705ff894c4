"""Misspelt English words and identifiers, in English prose and among the words of other scripts."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.languages.english_words import (
    PROGRAMMING_TERMS,
    corrections,
    is_common,
    is_compound,
    is_word,
    neighbours,
    slips,
)
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.rules.drift_pair import pair_of
from builder.markup.document import Kind, Markup, Run, Span
from builder.site.site import Site

# An identifier's parts are words too: batch_size, DataLoader, float32.
_WORD = re.compile(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])")
_LETTERS = "A-Za-z\u00c0-\u024f"
_TOKEN = re.compile(rf"[{_LETTERS}0-9_][-{_LETTERS}0-9_./\\@'’&]*+")
_MORE_OF_THE_WORD = re.compile(r"(?:\\ | \\)?\*{1,3}(?:\\ | \\)?[A-Za-z]")  # read either way
_NOT_WORDS = re.compile(r"[^\x00-\x7f’]|[\\@&]|/.*[/.]|\d[a-z]+\d+[a-z]+\d")  # paths, addresses, hashes
_SHORTEST, _LONGEST = 4, 30
_MOST_UNKNOWN = 300  # different words on a page that are looked into
_UNMISTAKABLE = 8  # letters: a word so long is not one letter away from another by chance
_CYRILLIC = re.compile("[\u0400-\u04ff]")  # Serbian and Uzbek are written in Latin letters too
_GIVEN_NAME = re.compile(r"(?:[a-z,] |\()[A-Z][a-z]++(?:[ -][A-Z][a-z]++)?[ -]\Z")  # within a sentence
_DELIBERATE = 3  # uses on one page


def _words(text: str) -> Iterator[str]:
    return map(str.lower, _WORD.findall(text))


@lru_cache(maxsize=8)
def _words_of_names(names: frozenset[str]) -> frozenset[str]:
    """Without those that are a slip for a far commoner one: a file's name may be misspelt too."""
    counts = Counter(_words(" ".join(names)))
    return frozenset(
        word
        for word, count in counts.items()
        if all(counts[each] < 20 * count for each in slips(word[:_LONGEST]))
    )


def project_words_like(site: Site, language: str, words: list[str]) -> list[str]:
    """The words in the names of the site's pages and objects that are among these, or one slip from one."""
    index = site.index(language)
    known = site.kept(
        (project_words_like, language),
        lambda: _words_of_names(frozenset(chain(index.documents, index.objects_by_last_name))),
    )
    asked = [word for word in words[:_MOST_UNKNOWN] if len(word) <= _LONGEST]
    return sorted(
        {each for word in asked for each in chain([word], slips(word), neighbours(word)) if each in known}
    )


class _Use(NamedTuple):
    written: str
    span: Span
    in_a_name: bool  # in code font, or as a part of an identifier

    @property
    def word(self) -> str:
        return self.written.lower()


def _uses(text: str, start: int, in_code: bool) -> Iterator[_Use]:
    for token in _TOKEN.finditer(text):
        if len(token[0]) < _SHORTEST or _NOT_WORDS.search(token[0]):
            continue
        in_a_name = in_code or not all(part.isalpha() for part in re.split("[-/]", token[0].rstrip(".'’-/")))
        for word in _WORD.finditer(text, *token.span()):
            is_part = (
                text[word.end() : word.end() + 1].isupper() or text[word.start() - 1 : word.start()].isalpha()
            )
            is_contracted = text.startswith(("'t", "’t"), word.end())
            if _SHORTEST <= len(word[0]) <= _LONGEST and not word[0].isupper() and not is_contracted:
                yield _Use(word[0], Span(start + word.start(), start + word.end()), in_a_name or is_part)


def _is_partly_bold(text: str, span: Span) -> bool:
    """As where the letters of an abbreviation are picked out: **R**equests."""
    before = text[max(span.start - 6, 0) : span.start][::-1]
    return bool(_MORE_OF_THE_WORD.match(before) or _MORE_OF_THE_WORD.match(text, span.end))


def _suspects(page: Page, run: Run) -> list[_Use]:
    """Its words that no dictionary has. None if they are so many that it must be in another language."""
    prose = list(_uses(page.prose[run.start : run.end], run.start, in_code=False))
    unknown = [each for each in prose if _is_suspect(each.word) and not _is_partly_bold(page.text, each.span)]
    plain = [each for each in unknown if each.written.islower() and not each.in_a_name]
    if len(plain) >= 4 and 3 * len(plain) > len(prose) and run.text.isascii():
        return []
    for inline in run.inlines:
        if inline.kind in (Markup.CODE, Markup.DEFAULT_ROLE) or inline.role in ("attr", "code"):
            in_code = _uses(run.read(inline.inner), inline.inner.start, in_code=True)
            unknown += [each for each in in_code if _is_suspect(each.word)]
    return unknown


@lru_cache(maxsize=10_000)
def _is_suspect(word: str) -> bool:
    return bool(corrections(word)) or not is_word(word)


@dataclass
class _Vocabulary:
    """What a page, its English and its project spell, and so what a word on it may have been meant as."""

    page: Page
    suspects: list[_Use]
    is_english: bool

    @cached_property
    def on_page(self) -> Counter[str]:
        return Counter(_words(self.page.text))

    @cached_property
    def english(self) -> Set[str]:
        pair = pair_of(self.page)
        texts = [f"{each.english.text} {' '.join(each.english.names)}" for each in pair.described]
        return set(_words(" ".join([*texts, pair.guide.text if pair.guide else ""])))

    @cached_property
    def in_project(self) -> Set[str]:
        words = sorted({each.word for each in self.suspects})
        return set(self.page.ask(project_words_like, self.page.input.language, words))

    @cached_property
    def _suspected(self) -> Counter[str]:
        return Counter(each.word for each in self.suspects)

    def is_a_name(self, word: str) -> bool:
        """Whether something is really called so: code, an address or a signature has it."""
        return self.on_page[word] > self._suspected[word] or word in self.in_project

    def is_near_at_hand(self, word: str) -> bool:
        if corrections(word):
            return False
        if word in PROGRAMMING_TERMS or word in self.english:
            return True
        return self.on_page[word] > 0 and (is_word(word) or self.on_page[word] >= 2 or self.is_a_name(word))


def _is_inner_edit(word: str, meant: str) -> bool:
    """A letter more at either end more often makes another term: ctype, nargs, sizeof."""
    shorter, longer = sorted((word, meant), key=len)
    return word[0] == meant[0] and not longer.startswith(shorter) and word[:-1] != meant[:-1]


class _Guess(NamedTuple):
    meant: str
    is_sure: bool = False


def _from_the_list(use: _Use, vocabulary: _Vocabulary) -> _Guess | None:
    """A short or capitalised word may be somebody's name, and code may really be spelt so."""
    listed, is_a_name = corrections(use.word), vocabulary.is_a_name(use.word)
    at_hand = [each for each in listed if vocabulary.is_near_at_hand(each)]
    is_plain = not use.in_a_name and (use.written.islower() or len(use.word) > 6)
    if (is_a_name and use.in_a_name) or not (at_hand or is_plain):
        return None
    return _Guess((at_hand or listed)[0], not is_a_name and len(use.word) > 4)


def _is_unmistakable(use: _Use, meant: str, vocabulary: _Vocabulary) -> bool:
    """In another script, Latin letters are kept for terms, so there a shorter one is sure too."""
    is_term = meant in PROGRAMMING_TERMS or meant in vocabulary.english
    shortest = 5 if is_term and not vocabulary.is_english else _UNMISTAKABLE
    return len(meant) >= shortest and is_word(meant) and not use.in_a_name


def _from_the_vocabulary(use: _Use, vocabulary: _Vocabulary) -> _Guess | None:
    word, is_repeated = use.word, vocabulary.on_page[use.word] > 1
    for meant in slips(word):
        if vocabulary.is_near_at_hand(meant) or meant in vocabulary.in_project:
            return _Guess(meant, len(meant) > 4 and (not is_repeated or meant in PROGRAMMING_TERMS))
    if is_compound(word) and len(word) > 6:
        return None
    near = [each for each in neighbours(word) if len(each) > 4 or each in PROGRAMMING_TERMS]
    inner = [each for each in near if _is_inner_edit(word, each)]
    if meant := next(filter(vocabulary.is_near_at_hand, inner), ""):
        return _Guess(meant, not is_repeated and _is_unmistakable(use, meant, vocabulary))
    # An abbreviation, such as "diff", is no misspelling of its own plural.
    cut_short = (each for each in near if each.startswith(word) and (each[-1] != "s" or word[-1] == "s"))
    mistyped = (each for each in near if len(each) == len(word) > 5 and not is_repeated)
    likely = chain(
        filter(vocabulary.is_near_at_hand, chain(cut_short, mistyped)),
        (each for each in inner if len(each) > 5 and each in vocabulary.in_project),
    )
    if use.written.islower() and not use.in_a_name:
        far = chain(slips(word), (each for each in inner if len(each) > 6))
        likely = chain(likely, (each for each in far if len(each) > 4 and is_common(each)))
    return next(map(_Guess, likely), None)


def _guess(use: _Use, vocabulary: _Vocabulary) -> _Guess | None:
    if corrections(use.word):
        return _from_the_list(use, vocabulary)
    is_meant = vocabulary.is_a_name(use.word) or use.word in vocabulary.english
    if is_meant or (
        vocabulary.on_page[use.word] >= _DELIBERATE and PROGRAMMING_TERMS.isdisjoint(slips(use.word))
    ):
        return None
    return _from_the_vocabulary(use, vocabulary)


def _may_be_surname(page: Page, use: _Use) -> bool:
    place = page.document.run_at(use.span.start)
    if page.language.base != "en" or use.written.islower() or not place:
        return False
    follows_name = _GIVEN_NAME.search(page.text, max(use.span.start - _LONGEST, 0), use.span.start)
    return bool(follows_name) and place[0].block.kind is not Kind.TITLE


@rule(Severity.WARNING)
def misspelt_word(page: Page) -> Iterator[Problem]:
    """This English word or identifier looks misspelt. It is a well-known misspelling, or is in no dictionary
    and one slip away from a word of the page, its English or the project. The less sure ones are hints. List
    words that are right in the profile's `known_words`.
    """
    language = page.language
    is_latin = language.script == "Latn" or (language.script == "Cyrl" and not _CYRILLIC.search(page.prose))
    if is_latin and language.base != "en":
        return  # its own words would be taken for misspelt English
    known = {word.lower() for word in page.settings.known_words}
    suspects = [use for run in page.document.runs for use in _suspects(page, run) if use.word not in known]
    looked_into = set(islice(dict.fromkeys(use.word for use in suspects), _MOST_UNKNOWN))
    vocabulary = _Vocabulary(
        page, [use for use in suspects if use.word in looked_into], language.base == "en"
    )
    guesses: dict[tuple[str, bool], _Guess | None] = {}
    for use in vocabulary.suspects:
        key = use.written, use.in_a_name
        if key not in guesses:
            guesses[key] = _guess(use, vocabulary)
        if guess := guesses[key]:
            is_sure = guess.is_sure and (
                vocabulary.is_near_at_hand(guess.meant) or not _may_be_surname(page, use)
            )
            meant = guess.meant if use.written.islower() else guess.meant.capitalize()
            said = Message("“{word}” looks misspelt. Did you mean “{meant}”?", word=use.written, meant=meant)
            yield Problem(use.span, said, meant, severity=None if is_sure else Severity.HINT, certain=False)


RULES = [misspelt_word]
