"""Finds a site's gettext catalogs, and which pages each one translates, without running `conf.py`."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from builder.languages import Language, language_named
from builder.site.conf_py import COMPUTED, Conf
from builder.sources.catalog_repositories import LINKED_LOCALES
from builder.sources.snapshot import Snapshot

_CATALOG = re.compile(r"(|.*/)([A-Za-z]{2,3}(?:[-_@][A-Za-z0-9]{2,8}){0,2})/LC_MESSAGES/(.+)\.po")
_USUAL_FOLDER = "locales"  # Sphinx's default
_APPLICATION_DOMAINS = {"sphinx", "django", "djangojs", "messages"}
_Domains = dict[str, dict[str, dict[str, str]]]  # by locale folder, language and text domain, the path


@dataclass(frozen=True)
class Catalogs:
    """Where one language's catalogs are, and Sphinx's settings for them."""

    folders: tuple[str, ...]  # such as `docs/locale/ja/LC_MESSAGES/`; the first has precedence
    compact: bool | str = True  # `gettext_compact`
    shows_fuzzy: bool = False  # `gettext_allow_fuzzy_translations`
    additional_targets: tuple[str, ...] = ()  # `gettext_additional_targets`
    smart_quotes: bool = True  # `smartquotes`
    # What a build with `conf.py` must be told besides its language, as with `-D`. Empty where it knows.
    locale_dirs: tuple[str, ...] = ()
    overrides_compact: bool = False

    def domain(self, docname: str) -> str:
        """The name of a page's catalog."""
        if isinstance(self.compact, str):
            return self.compact
        return docname.partition("/")[0] if self.compact else docname


def _domains(snapshot: Snapshot) -> _Domains:
    found: _Domains = defaultdict(lambda: defaultdict(dict))
    for path in snapshot.files:
        if path.endswith(".po") and (named := _CATALOG.fullmatch(path)):
            found[named[1]][named[2]][named[3]] = path
    return found


def _names_in(found: _Domains, folders: Collection[str]) -> set[str]:
    return {name for folder in folders for domains in found[folder].values() for name in domains}


def _in_repository(source: str, folder: str) -> str:
    path = posixpath.normpath(posixpath.join(source, folder))
    return "" if path == "." else f"{path}/"


def _plain_compact(settings: Mapping[str, Any], conf: Conf) -> bool | str | None:
    """None where only the catalogs' names can tell."""
    if isinstance(given := settings.get("gettext_compact"), bool | str):
        return given
    values = conf.possible.get("gettext_compact")
    if values is None or len(values) > 1 or values != conf.certain.get("gettext_compact"):
        return None
    return bool(values) and (values[0] in ("True", "1") or values[0])


def _compact_by_names(names: set[str], docnames: Collection[str]) -> bool | str:
    if any("/" in name and name in docnames for name in names):
        return False
    own = names - _APPLICATION_DOMAINS
    if len(own) == 1 and own.isdisjoint(each.partition("/")[0] for each in docnames):
        return own.pop()
    return True


def _likely_folders(found: _Domains, root: str, docnames: Collection[str], compact: object) -> list[str]:
    """Those whose catalogs are named after pages. An application's own catalogs are not."""
    wanted = {compact} if isinstance(compact, str) else {*docnames, *(n.partition("/")[0] for n in docnames)}
    matches = {folder: len(wanted & _names_in(found, [folder]) - _APPLICATION_DOMAINS) for folder in found}
    best = max(matches, key=lambda folder: (matches[folder], folder.startswith(root), folder))
    if matches[best]:
        return [best]
    # One catalog for all pages may have any name, so only its place can speak for it.
    inside = [each for each in sorted(found) if root and each.startswith(root)]
    return [each for each in inside if len(_names_in(found, [each]) - _APPLICATION_DOMAINS) == 1][:1]


def _real_folder(snapshot: Snapshot, folder: str, domains: Mapping[str, str]) -> str:
    """Where git keeps the catalogs, if `LC_MESSAGES` is a link to another folder."""
    real = {snapshot.real_path(path).removesuffix(f"{name}.po") for name, path in domains.items()}
    only = real.pop() if len(real) == 1 else folder
    return only if only.endswith("/") or not only else folder


def find_catalogs(
    snapshot: Snapshot, settings: Mapping[str, Any], conf: Conf, root: str, source: str, docnames: set[str]
) -> dict[Language, Catalogs]:
    """`settings` are the profile's, which come before those of `conf.py`. `source` is Sphinx's folder."""
    if not (found := _domains(snapshot)):
        return {}
    compact = _plain_compact(settings, conf)
    named = list(map(str, settings.get("locale_dirs", ()))) or conf["locale_dirs"]
    folders = [_in_repository(source, each) for each in dict.fromkeys(named or [_USUAL_FOLDER])]
    folders = [each for each in folders if each in found]
    is_told = "locale_dirs" in settings
    # Such settings are often computed, or given on the command line.
    if not folders and (not named or any(COMPUTED in each for each in named)):
        folders, is_told = _likely_folders(found, root, docnames, compact), not named
    if linked := [each for each in found if each == LINKED_LOCALES]:
        folders, is_told = linked, True
    tells_compact = "gettext_compact" in settings or "gettext_compact" not in conf.possible or bool(linked)
    by_names = _compact_by_names(_names_in(found, folders), docnames)
    # Translators with a repository of their own need not follow the sources' conf.py.
    if compact is None or (linked and "gettext_compact" not in settings and by_names is not True):
        compact = by_names
    fuzzy, targets = "gettext_allow_fuzzy_translations", "gettext_additional_targets"
    catalogs: dict[Language, Catalogs] = {}
    for locale in sorted({locale for folder in folders for locale in found[folder]}):
        if language_named(re.split("[-_@]", locale)[0]):
            catalogs[Language(locale.replace("@", "-"), locale)] = Catalogs(
                tuple(
                    _real_folder(snapshot, f"{each}{locale}/LC_MESSAGES/", found[each][locale])
                    for each in folders
                    if locale in found[each]
                ),
                compact,
                bool(settings.get(fuzzy, conf.certain.get(fuzzy))),
                tuple(settings.get(targets, conf.certain.get(targets, ()))),
                bool(settings.get("smartquotes", conf.possible.get("smartquotes", True))),
                tuple(posixpath.relpath(f"/{each}", f"/{source}") for each in folders) if is_told else (),
                tells_compact,
            )
    # A folder with nothing but `sphinx.po` translates the theme's words, and no page.
    return {
        language: each
        for language, each in catalogs.items()
        for wanted in [set(map(each.domain, docnames))]
        if any(not wanted.isdisjoint(found[folder].get(language.locale, ())) for folder in folders)
    }
