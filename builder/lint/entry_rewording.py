"""Whether a translator may have meant to change a piece of code or an address."""

import builtins
import re
from keyword import iskeyword
from urllib.parse import urlsplit

from rapidfuzz.distance.OSA import distance

from builder.languages.english_words import is_word
from builder.lint.catalog_page import CatalogPage, Translation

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
_PLACE = re.compile(r"www|[a-z]{2}(?:-[a-z]{2,4})?")  # a host's label for a language or country
_LONG_HOST = 12  # characters, from which two hosts are not two letters apart by chance


def is_latin(page: CatalogPage) -> bool:
    """In such a language, a translated word cannot be told from a wrong one by its letters."""
    return page.language.script == "Latn"


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)}


def _is_other_code(translation: Translation, old: str, new: str) -> bool:
    """Whether English took the place of English, as in `max_size` and `min_size`."""
    if {old, new} <= _PYTHON_NAMES:
        return True
    theirs, ours = (_words(_FILLED_IN.sub(" ", each)) for each in (old, new))
    lost, added = theirs - ours, ours - theirs
    native = _words(translation.prose) - _words(translation.source_prose)
    is_related = theirs & ours or new.endswith(old) or old.endswith(new)
    if not (is_related and added) or lost & _STAND_INS or added & native:
        return False
    is_filled_in = not old.isupper() and any(word.upper() in old for word in lost)
    return not is_filled_in and all(word in _PYTHON_NAMES or is_word(word) for word in added)


def may_be_reworded(page: CatalogPage, translation: Translation, old: str, new: str) -> bool:
    """Translators put the names and texts of an example into their own words."""
    if any(each.isalpha() and not each.isascii() for each in set(new) - set(old)):
        return True
    if old.startswith("-") or iskeyword(old) or _WORDS.sub("", old) != _WORDS.sub("", new):
        return False
    is_slip = len(old) >= 4 and distance(old.lower(), new.lower()) <= 1
    return is_latin(page) and not is_slip and not _is_other_code(translation, old, new)


def _is_mistyped(old: str, new: str) -> bool:
    """Of two hosts, whatever language or country each names."""
    old, new = (
        ".".join(each for each in host.split(".") if not _PLACE.fullmatch(each)) for host in (old, new)
    )
    return new.isascii() and 0 < distance(old, new, score_cutoff=2) <= 1 + (len(old) >= _LONG_HOST)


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
    return bool(page.languages & (own - theirs)) or was.netloc != now.netloc or not new.isascii()
