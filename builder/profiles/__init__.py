"""A profile says how a repository's documentation is laid out, rendered and linted."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config

from builder.core.errors import OperatorError
from builder.core.messages import Message
from builder.core.plugins import load_plugins
from builder.languages import Language, language_named
from builder.profiles.from_plugins import implied_plugins, plugin_profile, recognisers
from builder.profiles.unknown_keys import faults

__all__ = ["Profile", "load_profile", "recognisers"]

BUILT_IN = Path(__file__).parent
_USUAL_ROOTS = ("docs/source", "docs", "doc/source", "doc", "source", "")
_FIT_FOR_AN_ADDRESS = re.compile("[A-Za-z][A-Za-z0-9_-]{0,19}")
_NO_OTHER_KEYS = with_config(ConfigDict(extra="forbid"))


@_NO_OTHER_KEYS
@dataclass(frozen=True)
class LanguageSettings:
    """What is left out is found in each commit."""

    folder: str | None = None  # under the source root
    suffix: str | None = None  # ends the file names of this language alone
    home: str = ""  # the root document
    locale: str = ""  # Sphinx's `language`


@_NO_OTHER_KEYS
@dataclass(frozen=True)
class ApiSettings:
    package: str = ""  # the importable name whose docstrings are the English API pages
    folder: str = ""  # where API pages live, under a language's source folder
    code_folder: str = ""  # the folder that holds the package in its own repository
    code_pr_key: str = ""  # names the code PR in a pull request's description


@_NO_OTHER_KEYS
@dataclass(frozen=True)
class Profile:
    name: str
    # The first that a commit has is its source root. The last, empty one stands for the whole repository.
    roots: Annotated[tuple[str, ...], Field(min_length=1)] = _USUAL_ROOTS
    languages: dict[str, LanguageSettings] = field(default_factory=dict)  # by code
    detect_languages: bool = False  # beside those that are named; with none named, they always are
    source_language: str = ""  # what the others are translated from
    live_site: str = ""  # a regular expression for the published site's URLs: groups `language`, `page`
    live_url: str = ""  # the published site, up to the language
    repository_files: str = ""  # a regular expression for URLs of this repository's files: group `path`
    plugins: tuple[str, ...] = ()  # with those of the profiles that it extends
    complete: bool = False  # `sphinx` holds all that pages depend on, so no `conf.py` can define more
    api: ApiSettings = ApiSettings()
    sphinx: dict[str, Any] = field(default_factory=dict)
    lint: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return sha256(repr(self).encode()).hexdigest()[:16]

    @property
    def finds_languages(self) -> bool:
        """Whether it takes a commit to tell which languages there are."""
        return self.detect_languages or not self.languages

    def language(self, code: str) -> Language:
        """Of any code that a site with this profile can have."""
        if code not in self.languages:
            return Language.of(code)
        return Language(
            code, self.languages[code].locale or (language_named(code) or Language.of(code)).locale
        )


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged


def _extended(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Plug-ins add up, where any other list replaces the inherited one."""
    merged = _merged(base, over)
    if isinstance(base.get("plugins"), list) and isinstance(over["plugins"], list):
        merged["plugins"] = base["plugins"] + [
            each for each in over["plugins"] if each not in base["plugins"]
        ]
    return merged


def _unusable(name: str, cause: object) -> OperatorError:
    said = Message("The profile {name} cannot be used: {cause}", name=name, cause=cause)
    return OperatorError("bad-profile", said)


def _file_of(name: str, beside: Path) -> Path:
    if name.endswith(".toml"):
        return beside / name
    path = BUILT_IN / f"{name}.toml"
    if found := path if path.exists() else plugin_profile(name):
        return found
    raise _unusable(
        name, Message("no profile has this name. Give sphinx, a plug-in's profile or a .toml file.")
    )


def _read(path: Path, extending: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path.resolve() in extending:
        raise _unusable(str(path), Message("it extends itself."))
    table = tomllib.loads(path.read_text("utf-8-sig"))
    parents = table.pop("extends", [])
    inherited: dict[str, Any] = {}
    for parent in parents if isinstance(parents, list) else [parents]:
        file = _file_of(str(parent), path.parent)
        inherited = _extended(inherited, _read(file, (*extending, path.resolve())))
    if "plugins" not in table:
        table["plugins"] = implied_plugins(table)
    return _extended(inherited, table)


def _language_fault(profile: Profile) -> Message | None:
    for code, settings in profile.languages.items():
        if not _FIT_FOR_AN_ADDRESS.fullmatch(code) or not (settings.locale or language_named(code)):
            return Message("languages.{code} is not a language's code, such as en, ja or pt_BR.", code=code)
    source = profile.source_language
    if (
        source
        and source not in profile.languages
        and not (profile.finds_languages and language_named(source))
    ):
        return Message("source_language is {code}, which is not one of its languages.", code=source)
    return None


@cache
def load_profile(name: str) -> Profile:
    """`name` is `sphinx`, a plug-in's profile or the path of a TOML file."""
    try:
        file = _file_of(name, Path())
        profile = TypeAdapter(Profile).validate_python({"name": file.stem} | _read(file))
    except ValidationError as error:
        raise _unusable(name, faults(error, Profile, also=["extends"])) from error
    except (OSError, ValueError) as error:
        raise _unusable(name, error) from error
    if fault := _language_fault(profile):
        raise _unusable(name, fault)
    load_plugins(profile.plugins)  # so that a missing one is said once, not for each page
    return profile
