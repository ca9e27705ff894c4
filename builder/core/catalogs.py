"""The gettext catalogs that translate Galley's wording: one `LANGUAGE.po` in a folder for each language."""

import gettext
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages import Catalog

ENGLISH = "en"  # the language of the source, which needs no catalog

_folders = [Path(__file__).parents[1] / "locale"]


@dataclass(frozen=True)
class Translations:
    """By context and English wording, each with a text for every plural form of the language."""

    texts: dict[tuple[str, str], tuple[str, ...]]
    in_scripts: frozenset[tuple[str, str]]  # those that the browser needs
    plural_form: Callable[[int], int]


def register_catalogs(folder: Path) -> None:
    """Add a plug-in's `locale` folder. Where it repeats a wording, the earlier translation holds."""
    if folder not in _folders:
        _folders.append(folder)
        translations.cache_clear()


def catalog_files() -> list[Path]:
    return [file for folder in _folders for file in sorted(folder.glob("*.po"))]


@cache
def interface_languages() -> tuple[str, ...]:
    """English, and each language that the core has a catalog for. This reads none of them."""
    return ENGLISH, *sorted(file.stem for file in _folders[0].glob("*.po") if file.stem != ENGLISH)


def closest_language(wanted: str, offered: Collection[str]) -> str:
    """`pt-br` finds `pt_BR`, `zh-hans` finds `zh`, and a language that is not offered finds English."""
    if wanted in offered:
        return wanted
    wanted = wanted.lower().replace("-", "_")
    known = {language.lower(): language for language in offered}
    return known.get(wanted) or known.get(wanted.partition("_")[0], ENGLISH)


def read_catalog(file: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po  # slow to import, and English needs none of it

    try:
        # Editors on Windows may save a byte order mark, which Babel does not expect.
        return read_po(file.read_text("utf-8-sig").split("\n"), locale=file.stem, abort_invalid=True)
    except (PoFileError, ValueError) as error:
        raise ValueError(
            f"{file} is not a gettext catalog in UTF-8, named for its language: {error}"
        ) from None


@cache
def _read(file: Path) -> Translations:
    catalog = read_catalog(file)
    texts, in_scripts = {}, set()
    for entry in catalog:
        key = entry.context or "", entry.id if isinstance(entry.id, str) else entry.id[0]
        forms = (entry.string,) if isinstance(entry.string, str) else tuple(entry.string or ())
        if entry.id and forms and all(forms) and not entry.fuzzy:
            texts[key] = forms
            if any(path.endswith(".js") for path, _ in entry.locations):
                in_scripts.add(key)
    return Translations(texts, frozenset(in_scripts), gettext.c2py(catalog.plural_expr))


@cache
def translations(language: str) -> Translations:
    """Of one of the interface's languages other than English, from the core and every plug-in."""
    core, *others = (_read(file) for file in catalog_files() if file.stem == language)
    texts = {key: forms for each in reversed([core, *others]) for key, forms in each.texts.items()}
    return Translations(texts, core.in_scripts.union(*(each.in_scripts for each in others)), core.plural_form)


def load_catalogs() -> None:
    """Call this before forking, or each child would read them for itself."""
    for language in interface_languages()[1:]:
        translations(language)


def translate(language: str, wording: str, context: str = "", plural: str = "", count: int = 1) -> str:
    """The wording in a language, with its placeholders unfilled; in English if it has no translation."""
    if language != ENGLISH and (language := closest_language(language, interface_languages())) != ENGLISH:
        known = translations(language)
        if forms := known.texts.get((context, wording)):
            return forms[min(known.plural_form(count), len(forms) - 1)]
    return plural if plural and count != 1 else wording
