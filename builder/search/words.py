"""Text as words, in scripts that have no spaces too."""

import re
from functools import lru_cache
from unicodedata import normalize

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Each character counts as a word, so that any run of
# them is found as a phrase, with no dictionary.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff"
    "\uac00-\ud7af"
)
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_BETWEEN_TERMS = re.compile(r"[\s,;、。]+")


def folded(text: str) -> str:
    """Whatever its case, width and accents."""
    return normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text).lower()))


@lru_cache(maxsize=8192)
def _folded_character(character: str) -> str:
    return plain if len(plain := folded(character)) == 1 else character


def folded_in_place(text: str) -> str:
    """Every character keeps its position, so that a match in the result can be cut out of `text`."""
    return text.translate({ord(each): _folded_character(each) for each in set(text)})


def words_of(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def terms_of(query: str) -> list[list[str]]:
    """The parts of a query that may stand apart in a page, each as its words."""
    return list(filter(None, map(words_of, _BETWEEN_TERMS.split(folded(query)))))


def phrase_pattern(words: list[str]) -> re.Pattern[str]:
    """Finds the words, one after another, in a folded text that still has its punctuation."""
    start = "" if re.match(f"[{_UNSPACED}]", words[0]) else rf"(?<![^\W_{_UNSPACED}])"
    return re.compile(start + r"[\W_]{0,20}".join(map(re.escape, words)))
