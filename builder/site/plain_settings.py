"""The settings that the built-in engine takes from a `conf.py`. Each is data, and none can name code."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from builder.markup.rst_names import PYTHON_ROLES, ROLES

# Sphinx fills these in with `%`, and stops on one that has no place or several.
_Pattern = Annotated[str, Field(pattern="^(?:[^%]|%%)*%s(?:[^%]|%%)*$")]
SUBSTITUTIONS = "myst_substitutions"
_KINDS: dict[str, Any] = {
    "version": str,
    "release": str,
    "rst_prolog": str,
    "rst_epilog": str,
    "default_role": Literal[*ROLES, *(f"py:{each}" for each in PYTHON_ROLES), "any"],
    "primary_domain": Literal["py", "c", "cpp", "js", "rst"],
    "extlinks": dict[str, tuple[_Pattern, _Pattern | None]],
    "highlight_language": str,
    "numfig": bool,
    "numfig_format": dict[str, _Pattern],
    "numfig_secnum_depth": int,
    "math_number_all": bool,
    "math_numfig": bool,
    "todo_include_todos": bool,
    "add_module_names": bool,
    "add_function_parentheses": bool,
    "show_authors": bool,
    "trim_footnote_reference_space": bool,
    "autosectionlabel_prefix_document": bool,
    "autosectionlabel_maxdepth": int,
    SUBSTITUTIONS: dict[str, str],
}
PLAIN_SETTINGS = tuple(_KINDS)
SECTION_LABELS = "sphinx.ext.autosectionlabel"
# Those whose markup the built-in engine draws without running them.
FOLLOWED_EXTENSIONS = (
    *(SECTION_LABELS, "sphinx.ext.doctest"),
    *("sphinx_inline_tabs", "sphinx_tabs.tabs", "sphinx_togglebutton"),
)
# Of MyST's extensions, this one is followed only where `conf.py` has it. `linkify` needs another package.
SUBSTITUTION = "substitution"
PLAIN_MYST_SYNTAX = (
    *("amsmath", "attrs_block", "attrs_inline", "colon_fence", "deflist", "dollarmath", "fieldlist"),
    *("html_admonition", "html_image", "replacements", "smartquotes", "strikethrough", "tasklist"),
)


@cache
def _checker(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(_KINDS[name])


def plain_substitutions(values: Mapping[Any, Any]) -> dict[str, str]:
    """Texts, numbers and dates, as MyST prints them."""
    found = {}
    for name, value in values.items():
        if isinstance(name, str) and isinstance(value, str | int | float | date):
            with suppress(ValueError):  # half a surrogate pair, or a number too long to print
                f"{name}{value}".encode()
                found[name] = str(value)
    return found


def plain_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Those among a file's values that are of the right kind."""
    found = {}
    if isinstance(table := values.get(SUBSTITUTIONS), dict):
        values = {**values, SUBSTITUTIONS: plain_substitutions(table)}
    for name in values.keys() & _KINDS.keys():
        with suppress(ValueError):
            value = _checker(name).validate_python(values[name])
            _checker(name).dump_json(value)  # half a surrogate pair could not be sent to a child
            found[name] = value
    return dict(sorted(found.items()))
