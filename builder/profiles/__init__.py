"""A profile says how a repository's documentation is laid out, rendered and linted."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from builder.core.errors import OperatorError
from builder.core.messages import Message
from builder.core.plugins import load_plugins
from builder.profiles.from_plugins import implied_plugins, plugin_profile

BUILT_IN = Path(__file__).parent
LANGUAGES = ("zh", "en")


def other_language(language: str) -> str:
    return "en" if language == "zh" else "zh"


@dataclass(frozen=True)
class Language:
    home: str  # the root document
    locale: str  # Sphinx's `language`
    suffix: str = ""  # ends the file names of this language alone
    folder: str = ""  # under the source root


@dataclass(frozen=True)
class Api:
    package: str = ""  # the importable name whose docstrings are the English API pages
    folder: str = ""  # where API pages live, under a language's source folder
    code_folder: str = ""  # the folder that holds the package in its own repository
    code_pr_key: str = ""  # names the code PR in a pull request's description


@dataclass(frozen=True)
class Profile:
    name: str
    roots: tuple[str, ...]  # the first that a commit has is its source root
    languages: dict[str, Language]
    live_site: str = ""  # a regular expression for the published site's URLs: groups `language`, `page`
    live_url: str = ""  # the published site, up to the language
    repository_files: str = ""  # a regular expression for URLs of this repository's files: group `path`
    plugins: tuple[str, ...] = ()  # with those of the profiles that it extends
    api: Api = Api()
    sphinx: dict[str, Any] = field(default_factory=dict)
    lint: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def digest(self) -> str:
        return sha256(repr(self).encode()).hexdigest()[:16]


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


def _read(name: str) -> dict[str, Any]:
    path = Path(name) if name.endswith(".toml") else BUILT_IN / f"{name}.toml"
    path = path if path.exists() else plugin_profile(name) or path
    table = tomllib.loads(path.read_text("utf-8-sig"))
    inherited: dict[str, Any] = {}
    for parent in table.pop("extends", []):
        inherited = _extended(inherited, _read(parent))
    if "plugins" not in table:
        table["plugins"] = implied_plugins(table)
    return _extended(inherited, table)


@cache
def load_profile(name: str) -> Profile:
    """`name` is `paddle`, `sphinx` or the path of a TOML file."""
    try:
        profile = TypeAdapter(Profile).validate_python(_read(name))
        if set(profile.languages) != set(LANGUAGES):
            raise ValueError("it must define the languages zh and en")
    except (OSError, ValueError, ValidationError, RecursionError) as error:
        raise OperatorError(
            "bad-profile",
            Message(
                "The profile {name} cannot be used (give paddle, sphinx or a .toml file): {error}",
                name=name,
                error=error,
            ),
        ) from error
    load_plugins(profile.plugins)  # so that a missing one is said once, not for each page
    return profile
