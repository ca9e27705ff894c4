"""Whether a translator may have meant to change a piece of code or an address."""

import builtins
import re
from keyword import iskeyword
from urllib.parse import urlsplit

from rapidfuzz.distance.OSA import distance

from builder.languages.english_words import PROGRAMMING_TERMS, is_common, is_word
from builder.lint.catalog_page import CatalogPage, Translation
from builder.markup.document import Markup, Run

_WORDS = re.compile(r"[A-Za-z_ ]+")
_WORD = re.compile(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])")
_FILLED_IN = re.compile(r"""<[^<>]*+>|\{[^{}]*+\}|\[[^\[\]]*+\]|"[^"]*+"|'[^']*+'""")
# These stand for something of the reader's, and their translations often look English: valor, dossier.
_STAND_INS = frozenset(
    """a an another bar baz date dir directory example file filename folder foo here host key module my name
    new number old other package password path project sample some spam text the this to user username value
    version your""".split()  # noqa: SIM905
)
_PYTHON_NAMES = frozenset(name for each in (builtins, str, list, dict) for name in dir(each))
# One of these in place of another is other code, and no translation.
_COMMANDS = frozenset(
    """close delete disable dump dumps enable get load loads off on open post pull push put quiet read start
    stop verbose write""".split()  # noqa: SIM905
)
_PLACE = re.compile(r"www|[a-z]{2}(?:-[a-z]{2,4})?")  # a host's label for a language or country
_LONGEST_COMMAND = 500
_LONG_HOST = 12  # characters, from which two hosts are not two letters apart by chance
# With none of these inside, either quotation mark makes the same string, in a shell too.
_PLAIN_STRING = re.compile(r"""(['"])([^'"$`\\!]{2,}+)\1""")
_TITLE = re.compile(r"[A-Z][a-z]++(?:-[A-Za-z][a-z]++)*(?: [A-Z][a-z]++(?:-[A-Za-z][a-z]++)*)+")
_CLASSES = re.compile(r"((?:[A-Z][a-z]++)*[A-Z][a-z]+)s")
_OPTION = re.compile(r"(?<!\S)-\S++")
_UNSPLIT = re.compile(r"--?[A-Za-z][\w-]*+|\w[\w.]*+")  # an option or a name
_PATH = re.compile(r"[\w.~-]*+/[\w./-]++")
_JOINABLE = re.compile(r"(\w++) (?=((?:--?[A-Za-z]|\w)\w*+))")
_WORD_OUTSIDE_PATHS = re.compile(r"(?<![\w./\\-])[a-z]{4,}+(?![\w./\\(=-])")


def is_latin(page: CatalogPage) -> bool:
    """In such a language, a translated word cannot be told from a wrong one by its letters."""
    return page.language.script == "Latn"


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)}


def _is_english(word: str, lost: set[str]) -> bool:
    """The dictionary has some foreign words too, such as `indice` for `index`. They are rare in it."""
    is_cognate = any(each[:3] == word[:3] and each not in word and word not in each for each in lost)
    return word in _PYTHON_NAMES or (is_common(word) if is_cognate else is_word(word))


def _is_other_code(translation: Translation, old: str, new: str) -> bool:
    """Whether English took the place of English, as in `max_size` and `min_size`."""
    if {old, new} <= _PYTHON_NAMES:
        return True
    theirs, ours = (_words(_FILLED_IN.sub(" ", each)) for each in (old, new))
    lost, added = theirs - ours, ours - theirs
    native = _words(translation.prose) - _words(translation.source_prose)
    are_terms = lost and all(word in PROGRAMMING_TERMS or word in _COMMANDS for word in lost | added)
    is_related = theirs & ours or new.endswith(old) or old.endswith(new) or are_terms
    if not (is_related and added) or lost & _STAND_INS or added & native:
        return False
    is_filled_in = not old.isupper() and any(word.upper() in old for word in lost)
    return not is_filled_in and all(_is_english(word, lost) for word in added)


def _has_native_ending(old: str, new: str) -> bool:
    """As in `lista` and `tupla`. A slip seldom leaves a word with another last vowel."""
    return any(
        new == old[: found.start()] + stem + vowel + old[found.end() :] and not is_word(stem + vowel)
        for found in _WORD_OUTSIDE_PATHS.finditer(old[:200])
        for stem in {found[0], found[0].removesuffix("e").removesuffix("y")}
        for vowel in "aeio"
        if not stem.endswith(vowel)
    )


def _is_native_stand_in(old: str, new: str) -> bool:
    """As in `exemple.ini` and `NOME`, which differ from the English in one vowel."""
    was, now = (each.lower().partition(".")[0] for each in (old, new))
    vowels = [{one, other} <= set("aeiou") for one, other in zip(was, now, strict=False) if one != other]
    return was in _STAND_INS and len(was) == len(now) and vowels == [True]


def may_be_reworded(page: CatalogPage, translation: Translation, old: str, new: str) -> bool:
    """Translators put the names and texts of an example into their own words."""
    if any(each in "¡¿" or (each.isalpha() and not each.isascii()) for each in set(new) - set(old)):
        return True
    # Of an option's value, only what stands for something of the reader's is translated.
    is_other_option = old.startswith("-") and (
        _OPTION.findall(old) != _OPTION.findall(new) or _STAND_INS.isdisjoint(_words(old) - _words(new))
    )
    if is_other_option or iskeyword(old) or _WORDS.sub("", old) != _WORDS.sub("", new):
        return False
    if not is_latin(page):
        return False
    if len(old) >= 4 and distance(old.lower(), new.lower()) <= 1:  # most often a slip
        return _has_native_ending(old, new) or _is_native_stand_in(old, new)
    return not _is_other_code(translation, old, new)


def _code_in(run: Run) -> set[str]:
    return {run.read(each.inner) for each in run.inlines if each.kind is Markup.CODE}


def is_same_code(translation: Translation, old: str, new: str) -> bool:
    """Whether the two are written differently and tell the reader the same."""
    was, now = _PLAIN_STRING.fullmatch(old), _PLAIN_STRING.fullmatch(new)
    if was and now:
        return was[2] == now[2]
    if now and old in (new[1:], new[:-1]):  # the source lacks a quotation mark
        return True
    if old.removesuffix("()") == new.removesuffix("()"):
        return True
    # A method, with or without its dot.
    if old.endswith("()") and old.removeprefix(".") == new.removeprefix("."):
        return True
    # “Pass `-q` to `make`” may become “run `make -q`”.
    option = new.removeprefix(f"{old} ")
    return option != new and option.startswith("-") and option in _code_in(translation.source)


def splits_or_joins(old: str, new: str) -> bool:
    """Of code that differs only in its spaces: whether a word, an option or a path is no longer one."""
    old, new = old[:_LONGEST_COMMAND], new[: _LONGEST_COMMAND * 2]
    words = old.split()
    # By itself, `a/b` may be a division.
    whole = (each for each in words if _UNSPLIT.fullmatch(each) or (len(words) > 1 and _PATH.fullmatch(each)))
    joined = (one + other for one, other in _JOINABLE.findall(old))
    return any(each not in new for each in whole) or any(each in new and each not in old for each in joined)


def may_be_told_in_prose(translation: Translation, code: str) -> bool:
    """Whether a translation that lacks this code may still say it."""
    if code.lower() in translation.run.text.lower():
        return True
    if "".join(code.lower().split()) in "".join(translation.prose.lower().split()):
        return True
    # A section or a button is named in the reader's language, and an English plural is no part of a name.
    plural = _CLASSES.fullmatch(code[:200])
    return bool(_TITLE.fullmatch(code) or (plural and plural[1] in _code_in(translation.run)))


def _is_mistyped(old: str, new: str) -> bool:
    """Of two hosts, whatever language or country each names."""
    old, new = (
        ".".join(each for each in host.split(".") if not _PLACE.fullmatch(each)) for host in (old, new)
    )
    return new.isascii() and 0 < distance(old, new, score_cutoff=2) <= 1 + (len(old) >= _LONG_HOST)


def is_same_page(old: str, new: str) -> bool:
    """Sites move to https after they are translated, and the old address leads to the new."""
    return old.replace("https://", "http://") == new.replace("https://", "http://")


def is_localised(page: CatalogPage, old: str, new: str) -> bool:
    """Whether the new address may be the same page in the reader's language."""
    if old.startswith("mailto:") and new.startswith("mailto:"):  # a team's own, or a made-up one
        return not _is_mistyped(old.rpartition("@")[2], new.rpartition("@")[2])
    if "://" not in old or "://" not in new:
        return False
    own, theirs = (set(re.split(r"[^a-z]+", each.lower())) for each in (new, old))
    try:
        was, now = urlsplit(old), urlsplit(new)
    except ValueError:
        return False
    if _is_mistyped(was.hostname or "", now.hostname or ""):
        return False
    has_own_letters = any(each.isalpha() and not each.isascii() for each in new)
    return bool(page.languages & (own - theirs)) or was.netloc != now.netloc or has_own_letters
