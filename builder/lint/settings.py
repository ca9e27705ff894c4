"""The `[lint]` table of a profile."""

import re
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Literal

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from builder.core.errors import OperatorError
from builder.core.findings import Severity
from builder.core.messages import Message
from builder.profiles import Profile


class Scope(StrEnum):
    """The pages that a rule looks at."""

    ANY = auto()
    RST = auto()
    MARKDOWN = auto()  # and a notebook's text
    CHINESE = auto()  # any page with Chinese in it
    API = auto()  # a Chinese API page, where the profile asks for the house style
    MAPPING = auto()  # a page that maps another framework's API to the project's
    LIVE_MARKDOWN = auto()  # Markdown, where the live site draws it with recommonmark


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Term:
    """A wording to avoid. It becomes the rule `term-<its key>`."""

    pattern: re.Pattern[str]  # sought in prose alone
    en: str
    zh: str = ""
    replacement: str | None = None  # only where it is always right
    replace_if: re.Pattern[str] | None = None  # or only where this matches at the same place
    severity: Severity = Severity.WARNING
    scope: Scope = Scope.CHINESE
    unless_line: re.Pattern[str] | None = None  # the term is right on a line that has this
    unless_page: re.Pattern[str] | None = None  # or on a page whose path or text has this


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Settings:
    rules: dict[str, Severity | Literal["off"]] = field(default_factory=dict)
    terms: dict[str, Term] = field(default_factory=dict)
    live_markdown: Literal["myst", "recommonmark"] = "myst"
    api_style: bool = False  # hold Chinese API pages to Paddle's house style
    api_label_prefix: str = "cn_api_"
    overview: str = ""  # the file name, without its suffix, of the page that lists a folder's APIs
    mapping_pages: re.Pattern[str] | None = None  # sought in a page's path
    unlisted_pages: re.Pattern[str] | None = None  # pages that need no toctree


def bad_lint_settings(profile: Profile, detail: object) -> OperatorError:
    return OperatorError(
        "bad-profile",
        Message(
            "The lint settings of the profile {name} cannot be used: {detail}",
            name=profile.name,
            detail=detail,
        ),
    )


def read_settings(profile: Profile) -> Settings:
    try:
        return TypeAdapter(Settings).validate_python(profile.lint)
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise bad_lint_settings(profile, "; ".join(causes)) from None
