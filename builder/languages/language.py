"""A language's codes, names and direction, from Babel's copy of the Unicode locale data."""

import re
from dataclasses import dataclass
from functools import lru_cache

from babel import Locale, UnknownLocaleError, localedata
from babel.core import get_global, parse_locale

_CODE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?")
# What projects call their folders, where that is not the language's code.
_CUSTOMARY = {
    "cn": "zh",
    "chinese": "zh",
    "tw": "zh-tw",
    "jp": "ja",
    "japanese": "ja",
    "kr": "ko",
    "english": "en",
    "no": "nb",
}
_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}  # gettext's, as in `sr@latin`
# Sphinx has these languages' catalogs only under a territory.
_SPHINX_LOCALES = {"zh": "zh_CN", "nb": "nb_NO", "uk": "uk_UA"}


@dataclass(frozen=True)
class Language:
    code: str  # in addresses and JSON: `zh`, `ja`, `pt-br`
    locale: str  # Sphinx's `language`: `zh_CN`, `ja`, `pt_BR`

    @classmethod
    def of(cls, code: str) -> "Language":
        """The language that Galley gave this code."""
        base, *rest = code.replace("_", "-").split("-")
        spelt = "_".join([base, *(part.title() if len(part) == 4 else part.upper() for part in rest)])
        return cls(code, _SPHINX_LOCALES.get(code, spelt))

    @property
    def base(self) -> str:
        """Without script or territory, as rules and glossaries name it: `pt` for `pt_BR`."""
        return re.split("[-_@]", self.locale)[0].lower()

    @property
    def script(self) -> str:
        """Such as `Latn`, `Arab` or `Hans`."""
        name, _, modifier = self.locale.partition("@")
        return _MODIFIERS.get(modifier.lower()) or _likely(name.replace("-", "_"))[1]

    @property
    def tag(self) -> str:
        """For HTML's `lang`. Browsers choose Chinese glyphs by script."""
        if self.base == "zh":
            return f"zh-{self.script}"
        return self.locale.partition("@")[0].replace("_", "-")

    @property
    def direction(self) -> str:
        """For HTML's `dir`."""
        data = _locale_data(self.tag)
        return data.text_direction if data else "ltr"

    @property
    def name(self) -> str:
        """In the language itself, as a language menu shows it."""
        name = self.name_in(self.tag)
        return name[:1].upper() + name[1:]

    def name_in(self, language: str) -> str:
        """`language` is the reader's, such as the interface's."""
        named = self.base if self.locale in _SPHINX_LOCALES.values() else self.tag
        data, reader = _locale_data(named), _locale_data(language)
        return (data and reader and data.get_display_name(reader)) or self.code


ENGLISH = Language.of("en")


@lru_cache(maxsize=256)
def _locale_data(identifier: str) -> Locale | None:
    try:
        return Locale.parse(identifier.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return None


@lru_cache(maxsize=256)
def _likely(identifier: str) -> tuple[str, str]:
    """The usual territory and script of a language."""
    table = get_global("likely_subtags")
    base, *rest = identifier.split("_")
    _, territory, script, *_ = parse_locale(table.get(identifier) or table.get(base) or "und")
    return territory or "", next((part for part in rest if len(part) == 4), script or "Latn")


@lru_cache(maxsize=1024)
def language_named(name: str) -> Language | None:
    """However a folder, a suffix or `conf.py` spells it: `zh_cn`, `zh-CN` and `zh_Hans` are one language."""
    spelt = _CODE.fullmatch(_CUSTOMARY.get(name.lower(), name.lower()))
    if not spelt:
        return None
    base, script, territory = spelt[1], (spelt[2] or "").title(), (spelt[3] or "").upper()
    # Only what is written somewhere counts, or `to_do` would be Tongan in the Dominican Republic.
    scripts = [script] if script else ["", "Hans", "Hant", "Latn", "Cyrl", "Arab"]
    if not any(localedata.exists("_".join(filter(None, (base, each, territory)))) for each in scripts):
        return None
    usual_territory, usual_script = _likely(base)
    if base == "zh" and script == "Hant":
        script, territory = "", territory or "TW"
    # `ja_JP` is just Japanese. Plain `pt` is commonly Portugal's, though Brazil's has more speakers.
    is_usual = territory == usual_territory and base != "pt"
    parts = base, "" if script == usual_script else script, "" if is_usual else territory
    return Language.of("-".join(filter(None, parts)).lower())
