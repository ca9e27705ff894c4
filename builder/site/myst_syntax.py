"""Which of MyST's syntax a Markdown page has, and which substitutions."""

from typing import Any

from myst_parser.config.main import TopmatterReadError, read_topmatter

from builder.core.pages import PageInput
from builder.core.text import Format
from builder.profiles import Profile
from builder.site.conf_settings import page_settings
from builder.site.plain_settings import PLAIN_MYST_SYNTAX, SUBSTITUTION, SUBSTITUTIONS, plain_substitutions
from builder.site.questions import Ask

_SETTING = "myst_enable_extensions"


def front_matter(text: str) -> dict[str, Any]:
    try:
        return read_topmatter(text) or {}
    except TopmatterReadError:
        return {}  # Sphinx says so


def myst_settings(keys: dict[str, Any]) -> dict[Any, Any]:
    """Those of a front matter."""
    return keys["myst"] if isinstance(keys.get("myst"), dict) else {}


def chosen_syntax(keys: dict[str, Any], profile: Profile) -> list[Any] | None:
    """What a front matter puts in place of the project's choice, where it has a say."""
    named = myst_settings(keys).get("enable_extensions")
    return named if isinstance(named, list) and not profile.complete else None


def myst_syntax(page: PageInput, profile: Profile, ask: Ask) -> set[str]:
    """Front matter may only choose plain syntax, and substitutions only where the project has them."""
    is_markdown = page.source.format is Format.MARKDOWN
    chosen = chosen_syntax(front_matter(page.source.text), profile) if is_markdown else None
    syntax = set(page_settings(page, profile, ask).get(_SETTING, ()))
    if chosen is not None:
        return {each for each in (*PLAIN_MYST_SYNTAX, *(syntax & {SUBSTITUTION})) if each in chosen}
    is_notebook = page.source.format is Format.NOTEBOOK  # its outputs become Markdown of Galley's own making
    return syntax.union(profile.sphinx.get(_SETTING, ()) if is_notebook else ())


def own_substitutions(keys: dict[str, Any]) -> dict[Any, Any]:
    """Those of a front matter. MyST still reads them at the top level, where they used to be."""
    named = keys.get("substitutions", myst_settings(keys).get("substitutions"))
    return named if isinstance(named, dict) else {}


def substitutions(page: PageInput, settings: dict[str, Any]) -> dict[str, Any]:
    """The site's, with the plain ones of a Markdown page over them."""
    own = own_substitutions(front_matter(page.source.text)) if page.source.format is Format.MARKDOWN else {}
    shared = {name: each for name, each in settings.get(SUBSTITUTIONS, {}).items() if name not in own}
    return shared | plain_substitutions(own)
