"""Which language a text is in, by its script and then by its commonest words."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from builder.languages.language import Language

_SAMPLE = 20_000
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]")
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
# By ISO 15924 name: a word in the script, and the language that is assumed for it.
_ALPHABETS = {
    "Cyrl": (re.compile("[\u0400-\u04ff]+"), "ru"),
    "Arab": (re.compile("[\u0620-\u06d3]+"), "ar"),
    "Hebr": (re.compile("[\u05d0-\u05ea]+"), "he"),
    "Grek": (re.compile("[\u0386-\u03ce]{3,}"), "el"),  # a lone letter is a symbol
    "Deva": (re.compile("[\u0900-\u097f]+"), "hi"),
    "Thai": (re.compile("[\u0e01-\u0e4e]{1,5}"), "th"),  # it has no spaces between words
}
# Letters that set a language apart from the one that is assumed for its script.
_OWN_LETTERS = {"uk": ("Cyrl", re.compile("[іїєґ]")), "fa": ("Arab", re.compile("[پچژگکی]"))}
_COMMON_WORDS = {
    code: frozenset(words.split())
    for code, words in {
        "en": "the and of to is are this that with you your it be can how will not by on an a in for",
        "de": "der die das und ist nicht mit für ein eine sie den von zu auf wird werden dies diese im in",
        "fr": "le la les des est et une pour dans vous avec du que sur ce cette sont pas de un en à",
        "es": "el la los las es y una para con del que por se su este esta como de un en a",
        "pt": "o os um uma é para com não do da que em você seu são este esta como de e a",
        "it": "il lo gli è di che per con una non della sono questo questa come nel la le un e in a",
        "nl": "het een van en is niet met voor dat op te zijn deze dit wordt je de in",
        "id": "yang dan untuk dengan ini dari anda adalah pada tidak dapat akan di ke",
        "pl": "jest się nie na że oraz dla aby jak przez w z i do",
        "tr": "bir ve bu için ile olarak değil daha nasıl gibi",
        "vi": "của và là các được trong cho không một này bạn",
    }.items()
}
_LATIN_WORD = re.compile("[a-z\u00df-\u024f\u1e00-\u1eff]+")
_WORD_OF_PROSE = re.compile(r"(?<!\S)[a-z\u00df-\u024f\u1e00-\u1eff]++(?=[,.;:!?]?(?:\s|$))")
_EAST_ASIAN_SCRIPTS = {"zh": ("Hans", "Hant", "Jpan"), "ja": ("Jpan",), "ko": ("Kore",)}


def other_east_asian_language(text: str) -> str | None:
    """`ja` or `ko` for a text that may have Han characters but is not Chinese. A quotation does not count."""
    kana, hangul = len(_KANA.findall(text)), len(_HANGUL.findall(text))
    if not kana and not hangul:
        return None
    han = len(_HAN.findall(text))
    # Japanese prose has more kana than kanji, but a page of headings and terms has far fewer.
    return "ko" if hangul > max(kana, han) else "ja" if kana * 4 >= han and kana >= hangul else None


def _by_words(text: str) -> list[str]:
    """The languages of the Latin script whose common words the text has, the likeliest first."""
    words = Counter(_WORD_OF_PROSE.findall(text))
    scores = {code: sum(words[word] for word in common) for code, common in _COMMON_WORDS.items()}
    # One short word may be a name, or a word of a language that is not listed.
    least = {code: 1 if code == "en" else 2 for code in scores}
    return sorted((code for code in scores if scores[code] >= least[code]), key=lambda code: -scores[code])


def _by_script(text: str) -> tuple[str, Sequence[str]] | None:
    """The usual language of the text's script, and the scripts that it could be. None for Latin."""
    counts = {script: len(word.findall(text)) for script, (word, _) in _ALPHABETS.items()}
    counts[""] = sum(len(each.findall(text)) for each in (_HAN, _KANA, _HANGUL))
    script = max(counts, key=counts.__getitem__)
    # Markup and code are in Latin letters in any language, so only common words speak for Latin prose.
    prose = sum(word in _COMMON_WORDS["en"] for word in _WORD_OF_PROSE.findall(text))
    if counts[script] <= max(2 * prose, len(_LATIN_WORD.findall(text)) / 10):
        return None
    if not script:
        code = other_east_asian_language(text) or "zh"
        return code, _EAST_ASIAN_SCRIPTS[code]
    own = (code for code, (of, letters) in _OWN_LETTERS.items() if of == script and letters.search(text))
    return next(own, _ALPHABETS[script][1]), (script,)


@lru_cache(maxsize=32)  # each commit of a site is asked about with the same pages
def _signs_in(text: str) -> tuple[Sequence[str], Sequence[str]]:
    """The likely languages, and the possible scripts."""
    found = None if text.isascii() else _by_script(text)
    return ([found[0]], found[1]) if found else (_by_words(text), ())


def guess_language(text: str, among: Sequence[Language] | None = None) -> Language | None:
    """None if the text shows no sign of any language, or of any `among`."""
    codes, scripts = _signs_in(text[:_SAMPLE].lower())
    if among is None:
        return Language.of(codes[0]) if codes else None
    named = (each for code in codes for each in among if each.base == code)
    return next(named, None) or next((each for each in among if each.script in scripts), None)
