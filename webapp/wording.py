"""Wording in the language of the request, and the interface's languages as Django and browsers name them."""

from functools import cache
from typing import Any

from django.utils.translation import get_language

from builder.core.catalogs import ENGLISH, closest_language, interface_languages, translations
from builder.core.messages import Message

# Django knows Chinese only by its script.
_TAGS = {"zh": "zh-hans"}
# From 100 on, a number's plural form depends only on its last two digits.
_COUNTS_WITH_OWN_FORM = 200


def language() -> str:
    return closest_language(get_language() or ENGLISH, interface_languages())


def say(wording: str, /, **values: Any) -> str:
    """Takes what `Message` takes."""
    return Message(wording, **values).say(language())


def language_tag(language: str) -> str:
    """A catalog's language as Django's settings, its cookie and HTML's `lang` spell it."""
    return _TAGS.get(language, language.lower().replace("_", "-"))


@cache
def language_name(language: str) -> str:
    """What its own speakers call it."""
    from babel import Locale, UnknownLocaleError  # slow to import, and the settings import this module

    try:
        return Locale.parse(language).display_name or language
    except (UnknownLocaleError, ValueError):
        return language


def script_wording(language: str) -> dict[str, Any]:
    """What `say.js` translates with. A context stands before its wording, as in gettext's own files."""
    known = translations(language)
    # A catalog may come without the comments that tell where each wording is used.
    needed = {key for each in interface_languages()[1:] for key in translations(each).in_scripts}
    return {
        "texts": {
            "\x04".join(filter(None, key)): known.texts[key] for key in sorted(needed & known.texts.keys())
        },
        "pluralForms": "".join(str(known.plural_form(count)) for count in range(_COUNTS_WITH_OWN_FORM)),
    }
