"""Which English words are spelt right, and what a wrong one may stand for."""

import gzip
import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from string import ascii_lowercase

_PREFIXES = "un|re|pre|post|non|sub|super|de|dis|mis|multi|auto|inter|intra|over|under|up|down|in|co|bi|a"
_PREFIX = re.compile(f"(?:{_PREFIXES})(?=[a-z]{{4}})")
_SUFFIX = re.compile(
    r"(?<=[a-z]{3})(?:e?s|ed|ing|ers?|(?<=[ac]t)ors?|able|ability|ly|ness|less|wise|ize[ds]?|ations?)$"
)
_BRITISH = re.compile(
    r"(?<=[iy])s(?=e[drs]?s?$|ing$|ation|able)|(?<=[a-z]{2}o)u(?=r)|(?<=[ae]l)l(?=ed$|ing$|er)"
)
# The dictionary comes from everyday speech, so it lacks these.
PROGRAMMING_TERMS = frozenset(
    """args argument array async attr attribute backend bool boolean buffer builtin callable callback
    checkpoint class complex config const dataset debug decorator default dict double dtype enum false
    filename float frontend func function github index init inline inplace input integer iterable
    iterator json kernel kwargs lambda linux list localhost matrix metadata module namespace ndarray
    none numpy optional output param parameter plugin python regex runtime scalar scipy shape softmax
    stderr stdin stdout string struct tensor timestamp true tuple ubuntu uint unicode url value variable
    vector workflow yaml""".split()  # noqa: SIM905
)
# These are right too, but too short or too rare to be what a misspelt word was meant as.
_JARGON = frozenset(
    """admin bbox conf cython dist http https intro kwarg perceptron pprint pred proc pydantic repo sdist
    tmpfile transpile typeid util""".split()  # noqa: SIM905
)
_COMMON = 100  # uses in the dictionary's corpus; a rare word has the least, 50
_BLOCK = 32  # lines


def _data_file(package: str, path: str) -> bytes:
    """Neither package is imported: one is a command, and the other builds tables that are not needed."""
    return Path(str(distribution(package).locate_file(path))).read_bytes()


class _WordList:
    """Sorted lines that start with a word, joined in blocks. As dicts, the two lists would take 30 MB."""

    def __init__(self, lines: list[str], separator: str) -> None:
        lines.sort()
        self._separator = separator
        self._firsts = [each.encode() for each in lines[_BLOCK::_BLOCK]]  # copies, so the lines can be freed
        self._blocks = ["\n".join(["", *lines[at : at + _BLOCK]]) for at in range(0, len(lines), _BLOCK)]

    def get(self, word: str) -> str:
        """The rest of its line. Empty for a word that is not listed."""
        start = word + self._separator
        block = self._blocks[bisect_left(self._firsts, f"{start}\U0010ffff".encode(errors="replace"))]
        return block.partition(f"\n{start}")[2].partition("\n")[0]


@cache
def _frequencies() -> _WordList:
    data = gzip.decompress(_data_file("pyspellchecker", "spellchecker/resources/en.json.gz"))
    return _WordList([f"{word}\t{count}" for word, count in json.loads(data).items()], "\t")


@cache
def _misspellings() -> _WordList:
    return _WordList(_data_file("codespell", "codespell_lib/data/dictionary.txt").decode().splitlines(), "->")


def corrections(word: str) -> list[str]:
    """For a well-known misspelling, in lower case, what it stands for."""
    return [each.strip() for each in _misspellings().get(word).split(",") if each.strip()]


def _is_listed(word: str) -> bool:
    return bool(_frequencies().get(word)) or word in PROGRAMMING_TERMS or word in _JARGON


def is_word(word: str) -> bool:
    """Whether a lower-case word is English, or is made from one as technical writers do: "resampled"."""
    stems = {
        word,
        re.sub("(?<=[tb])re(?=s?$)", "er", word),
        _BRITISH.sub(lambda found: "z" * (found[0] == "s"), word),
    }
    if suffix := _SUFFIX.search(word):
        stem = word[: suffix.start()]
        stems |= {stem, f"{stem}e"} | ({stem[:-1]} if stem[-1] == stem[-2] and suffix[0] != "s" else set())
    stems |= {stem[prefix.end() :] for stem in stems if (prefix := _PREFIX.match(stem))}
    return any(map(_is_listed, stems))


def is_common(word: str) -> bool:
    return int(_frequencies().get(word) or 0) >= _COMMON or word in PROGRAMMING_TERMS


def is_compound(word: str) -> bool:
    """As in "codebase" and "lookup"."""
    return any(is_common(word[:at]) and is_common(word[at:]) for at in range(3, len(word) - 2))


def slips(word: str) -> Iterator[str]:
    """The word with two letters swapped, or a doubled one single. Few real terms are so near another."""
    for at in range(len(word) - 1):
        first, second = word[at], word[at + 1]
        yield word[:at] + (first if first == second else second + first) + word[at + 2 :]


def neighbours(word: str) -> Iterator[str]:
    """The words with one letter more, fewer or different."""
    for at in range(len(word) + 1):
        before, after = word[:at], word[at + 1 :]
        if at < len(word):
            yield before + after
            yield from (before + letter + after for letter in ascii_lowercase if letter != word[at])
        yield from (before + letter + word[at:] for letter in ascii_lowercase)
