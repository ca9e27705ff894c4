"""Which of MyST's syntax a Markdown page has."""

from typing import Any

from myst_parser.config.main import TopmatterReadError, read_topmatter

from builder.core.pages import PageInput
from builder.core.text import Format
from builder.profiles import Profile
from builder.site.conf_settings import page_settings
from builder.site.plain_settings import PLAIN_MYST_SYNTAX
from builder.site.questions import Ask

_SETTING = "myst_enable_extensions"


def front_matter(text: str) -> dict[str, Any]:
    try:
        return read_topmatter(text) or {}
    except TopmatterReadError:
        return {}  # Sphinx says so


def chosen_syntax(keys: dict[str, Any], profile: Profile) -> list[Any] | None:
    """What a front matter puts in place of the project's choice, where it has a say."""
    named = keys["myst"].get("enable_extensions") if isinstance(keys.get("myst"), dict) else None
    return named if isinstance(named, list) and not profile.complete else None


def myst_syntax(page: PageInput, profile: Profile, ask: Ask) -> set[str]:
    """Front matter may only choose plain syntax: else it could switch on templates, which are code."""
    is_markdown = page.source.format is Format.MARKDOWN
    chosen = chosen_syntax(front_matter(page.source.text), profile) if is_markdown else None
    if chosen is not None:
        return {each for each in PLAIN_MYST_SYNTAX if each in chosen}
    syntax = set(page_settings(page, profile, ask).get(_SETTING, ()))
    is_notebook = page.source.format is Format.NOTEBOOK  # its outputs become Markdown of Galley's own making
    return syntax.union(profile.sphinx.get(_SETTING, ()) if is_notebook else ())
