"""A run of RST as docutils itself reads it, which differs from `rst_inline` wherever that finds a flaw."""

from collections import Counter
from copy import copy
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import Inliner
from docutils.utils import new_document

_SETTINGS = get_default_settings(Parser)
_SETTINGS.report_level = _SETTINGS.halt_level = 5  # messages are counted, not printed or raised


@dataclass(frozen=True)
class Reading:
    complaints: Counter[str]
    verbatim: Counter[str]  # code and formulas that end where their author meant them to
    lookups: set[tuple[str, str]]  # each role, or "name", with its text


def _any_role(rawsource: str, text: str, role: str, lineno: int) -> tuple[list[nodes.Node], list[Any]]:
    return [nodes.inline(rawsource, text, role=role)], []


_INLINER: Any = Inliner()
_INLINER.init_customizations(_SETTINGS)
_INLINER.interpreted = _any_role


def strict_reading(text: str) -> Reading:
    document = new_document("", _SETTINGS)
    inliner = copy(_INLINER)  # it keeps its state on itself, and is slow to make
    memo: Any = SimpleNamespace(document=document, reporter=document.reporter, language=None)
    found, messages = inliner.parse(text, 1, memo, document)
    verbatim: Counter[str] = Counter()
    lookups = set()
    for node in found:
        if not isinstance(node, nodes.Element):
            continue
        if isinstance(node, nodes.literal) or node.get("role") in ("math", "code"):
            verbatim[node.astext()] += "`" not in node.astext()
        elif node.get("role"):
            lookups.add((node["role"].removeprefix("py:"), node.astext()))
        elif name := node.get("refname") or (node.get("anonymous") and node.astext()):
            lookups.add(("name", name))
    return Reading(Counter(message[0].astext() for message in messages), verbatim, lookups)
