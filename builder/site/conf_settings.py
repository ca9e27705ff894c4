"""The `conf.py` of one language's site, for the built-in engine, which reads it and does not run it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from builder.core.errors import InputError
from builder.core.pages import PageInput
from builder.profiles import Profile
from builder.site.conf_files import folders_above, is_anothers
from builder.site.conf_py import COMPUTED, Conf, read_conf
from builder.site.conf_values import ConfValues, conf_values
from builder.site.extensions import UNKNOWN, abilities
from builder.site.plain_settings import (
    FOLLOWED_EXTENSIONS,
    PLAIN_MYST_SYNTAX,
    SECTION_LABELS,
    SUBSTITUTION,
    SUBSTITUTIONS,
    plain_settings,
)
from builder.site.questions import Ask
from builder.site.site import Site

_CONF = "conf.py"
_MYST = "myst_enable_extensions"
_PREFIXED = "autosectionlabel_prefix_document"
_DEFINING = ("rst_prolog", "rst_epilog", "extlinks", SUBSTITUTIONS)  # a known part is better than none
_CONF_TEMPLATES = ("conf.py.in", "_toc.yml")  # CMake and Jupyter Book write the `conf.py`


@dataclass(frozen=True)
class ConfFile:
    path: str | None
    conf: Conf
    values: ConfValues

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those that the built-in engine follows."""
        doubted = self.values.in_doubt.difference(_DEFINING)
        found = plain_settings(
            {name: each for name, each in self.values.known.items() if name not in doubted}
        )
        if {"sphinx.ext.extlinks", COMPUTED}.isdisjoint(self.conf["extensions"]):
            found.pop("extlinks", None)
        followed = [each for each in FOLLOWED_EXTENSIONS if each in self.conf["extensions"]]
        if self.conf[_PREFIXED] and _PREFIXED not in found:  # then the labels' names are not known
            followed = [each for each in followed if each != SECTION_LABELS]
        found |= {"extensions": followed} if followed else {}
        unread = [] if self.conf["myst_sub_delimiters"] in ([], ["{", "}"]) else [SUBSTITUTION]
        syntax = [each for each in self.conf[_MYST] if each.isascii() and each not in unread]
        return found | ({_MYST: syntax} if self._names_its_myst_syntax else {})

    @property
    def _names_its_myst_syntax(self) -> bool:
        """A file that names none has none, unless one of its extensions may switch some on."""
        extensions = self.conf["extensions"]
        if (
            self.conf.is_opaque
            or COMPUTED in self.conf[_MYST]
            or {"myst_parser", "myst_nb"}.isdisjoint(extensions)
        ):
            return False
        return _MYST in self.conf.possible or UNKNOWN not in map(abilities, extensions)


def _find(site: Site, folder: str) -> str | None:
    """In the source folder or above it, or else where `sphinx-build -c` may be pointed."""
    files = site.snapshot.files
    above = (each + name for each in folders_above(folder) for name in (_CONF, *_CONF_TEMPLATES))
    if found := next((path for path in above if path in files), None):
        return found
    root = f"{site.layout.root}/".lstrip("/")
    inside = (path for path in files if path.endswith(f"/{_CONF}") and path.startswith(root))
    inside = (path for path in inside if root or not is_anothers(path))
    return min(inside, key=lambda path: (path.count("/"), path), default=None)


def _read(site: Site, folder: str) -> ConfFile:
    path = None if site.profile.complete else _find(site, folder)
    if path and path.endswith(_CONF):
        with suppress(InputError):
            text = site.source(path).text
            return ConfFile(path, read_conf(text), conf_values(text))
    return ConfFile(path, Conf(is_opaque=bool(path)), ConfValues())


def conf_file(site: Site, language: str) -> ConfFile:
    folder = site.layout.folder(language)
    return site.kept((ConfFile, folder), lambda: _read(site, folder))


def conf_settings(site: Site, language: str) -> dict[str, Any]:
    return conf_file(site, language).settings


def _with_profiles(settings: dict[str, Any], profile: Profile) -> dict[str, Any]:
    """The profile's come first, but it adds no Markdown syntax that the project's own build lacks."""
    merged = settings | profile.sphinx
    merged["extensions"] = [*profile.sphinx.get("extensions", ()), *settings.get("extensions", ())]
    if _MYST in settings:
        followed = {*PLAIN_MYST_SYNTAX, SUBSTITUTION, *profile.sphinx.get(_MYST, ())}
        merged[_MYST] = sorted(followed.intersection(settings[_MYST]))
    return merged


def site_settings(site: Site, language: str) -> dict[str, Any]:
    """The Sphinx settings of the built-in engine."""
    return _with_profiles(conf_settings(site, language), site.profile)


def page_settings(page: PageInput, profile: Profile, ask: Ask) -> dict[str, Any]:
    """`site_settings`, in a confined child."""
    has_conf = page.has_repository and not profile.complete
    return _with_profiles(ask(conf_settings, page.language) if has_conf else {}, profile)
