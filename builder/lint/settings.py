"""The `[lint]` table of a profile."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from enum import StrEnum, auto
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from builder.core.errors import OperatorError
from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.plugins import built_in_plugins, parts
from builder.profiles import Profile

Schema = TypeVar("Schema")


class Scope(StrEnum):
    """The pages that a rule looks at."""

    ANY = auto()
    RST = auto()
    MARKDOWN = auto()  # and a notebook's text
    CATALOG = auto()  # the translations in a `.po` file


@dataclass(frozen=True)
class Term:
    """A wording to avoid. It becomes the rule `term-<its key>`."""

    pattern: re.Pattern[str]  # sought in prose alone
    en: str
    zh: str = ""
    replacement: str | None = None  # only where it is always right
    replace_if: re.Pattern[str] | None = None  # or only where this matches at the same place
    severity: Severity = Severity.WARNING
    scope: str = ""  # a `Scope`, `chinese`, or the name of a plug-in's `PageKind`
    languages: tuple[str, ...] = ()  # codes. With neither these nor a scope, it is for Chinese
    unless_line: re.Pattern[str] | None = None  # the term is right on a line that has this
    unless_page: re.Pattern[str] | None = None  # or on a page whose path or text has this


@dataclass(frozen=True)
class Settings:
    rule_sets: tuple[str, ...] | None = None  # by default, all of the core's and of the profile's plug-ins
    rules: dict[str, Severity | Literal["off"]] = field(default_factory=dict)
    terms: dict[str, Term] = field(default_factory=dict)
    live_markdown: Literal["myst", "recommonmark"] = "myst"
    unlisted_pages: re.Pattern[str] | None = None  # pages that need no toctree
    member_underline: str = ""  # its character, where a house style keeps it at one length
    known_words: tuple[str, ...] = ()  # that are spelt right


def bad_lint_settings(profile: Profile, detail: object) -> OperatorError:
    return OperatorError(
        "bad-profile",
        Message(
            "The lint settings of the profile {name} cannot be used: {detail}",
            name=profile.name,
            detail=detail,
        ),
    )


@dataclass(frozen=True)
class LintKeys:
    """A plug-in's part: a dataclass whose fields are its own keys of `[lint]`. `lint_keys` reads them."""

    schema: type


def _keys(plugins: tuple[str, ...]) -> set[str]:
    return {key.name for each in parts(plugins, LintKeys) for key in fields(each.schema)}


def _validated(profile: Profile, schema: type[Schema]) -> Schema:
    own = {key.name for key in fields(schema)}  # type: ignore[arg-type]
    try:
        return TypeAdapter(schema).validate_python(
            {key: profile.lint[key] for key in own & profile.lint.keys()}
        )
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise bad_lint_settings(profile, "; ".join(causes)) from None


_VALIDATED: dict[tuple[str, type], Any] = {}


def lint_keys(profile: Profile, schema: type[Schema]) -> Schema:
    if (key := (profile.digest, schema)) not in _VALIDATED:
        _VALIDATED[key] = _validated(profile, schema)
    return _VALIDATED[key]


def refuse_unknown(profile: Profile, place: str, names: Iterable[str], known: Collection[str]) -> None:
    """`place` is what stands before such a name in the profile, as in `rules.`."""
    if unknown := sorted(set(names).difference(known)):
        [nearest] = get_close_matches(unknown[0], sorted(known), 1, cutoff=0)
        said = Message("{name} is unknown. Did you mean {nearest}?", name=place + unknown[0], nearest=nearest)
        raise bad_lint_settings(profile, said)


def read_settings(profile: Profile) -> Settings:
    """Checks the keys of the profile's plug-ins too."""
    known = {key.name for key in fields(Settings)} | _keys(profile.plugins)
    for plugin in built_in_plugins():
        for key in sorted(_keys((plugin,)) - known):
            if profile.lint.get(key):
                said = Message("{key} needs “{plugin}” among the profile's plugins.", key=key, plugin=plugin)
                raise bad_lint_settings(profile, said)
    switched_off = {key for key in _keys(built_in_plugins()) if not profile.lint.get(key)}
    refuse_unknown(profile, "", profile.lint.keys() - switched_off, known)
    for key, term in terms.items() if isinstance(terms := profile.lint.get("terms"), dict) else ():
        if isinstance(term, dict):
            refuse_unknown(profile, f"terms.{key}.", term, [each.name for each in fields(Term)])
    for each in parts(profile.plugins, LintKeys):
        lint_keys(profile, each.schema)
    return lint_keys(profile, Settings)
