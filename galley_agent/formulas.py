"""Note on a formula the project's macros that it uses, as the workspace has none of the project's scripts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from docutils import nodes

MATHJAX_SETTINGS = ("mathjax_config", "mathjax2_config", "mathjax3_config", "mathjax4_config")
_USED_NAME = re.compile(r"\\begin\s*\{([^{}]{1,40})\}|\\([A-Za-z]+)")
_MOST_CHARACTERS = 10_000  # of one formula's definitions


def tex_names(tex: str) -> list[str]:
    """The commands and environments in it."""
    return [environment or command for environment, command in _USED_NAME.findall(tex)]


def _entries(table: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Of a table's table. MathJax 2 spells the names with capitals."""
    for key, inner in table.items() if isinstance(table, Mapping) else ():
        if str(key).lower() == name and isinstance(inner, Mapping):
            yield from ((str(each), value) for each, value in inner.items())


def _definition(head: str, value: Any, bodies: int) -> str:
    """After its bodies, a value may give the number of arguments and the first one's default."""
    parts = list(value) if isinstance(value, (list, tuple)) else [value]
    options = "".join(f"[{each}]" for each in parts[bodies : bodies + 2] if each is not None)
    return head + options + "".join(f"{{{each}}}" for each in parts[:bodies])


def configured_macros(setting: Callable[[str], Any]) -> dict[str, str]:
    """By name, the TeX that defines each command and environment of the settings for MathJax."""
    found = {}
    for each in MATHJAX_SETTINGS:
        tex = dict(_entries(setting(each), "tex"))
        for name, value in _entries(tex, "macros"):
            found[name] = _definition(f"\\newcommand{{\\{name}}}", value, bodies=1)
        for name, value in _entries(tex, "environments"):
            found[name] = _definition(f"\\newenvironment{{{name}}}", value, bodies=2)
    return found


def formula_attributes(node: Any, macros: Callable[[], Mapping[str, str]]) -> dict[str, str]:
    """`macros` is called only for a formula that has a command."""
    waiting = tex_names(node.astext()) if isinstance(node, (nodes.math, nodes.math_block)) else []
    defined = macros() if waiting else {}
    used: dict[str, str] = {}
    room = _MOST_CHARACTERS
    while waiting:
        name = waiting.pop()
        if name in defined and name not in used and len(defined[name]) <= room:
            used[name] = defined[name]
            room -= len(defined[name])
            waiting += tex_names(defined[name])
    return {"data-macros": "".join(used.values())} if used else {}
