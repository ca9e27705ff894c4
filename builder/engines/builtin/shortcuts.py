"""The shortcuts through docutils that both engines take, and those that need Galley's own Sphinx."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import sphinx.util.docutils
from docutils import nodes
from docutils.utils import DependencyList
from sphinx.util.nodes import NodeMatcher

from galley_agent.shortcuts import findall, speed_up_docutils

_get_settings = sphinx.util.docutils._get_settings
_known_settings: dict[str, Any] = {}
_kinds_made: set[type] = set()  # of the page in hand: its nodes' classes, and their bases


def _settings(reader: type, parser: object, *, defaults: dict[str, Any], **options: Any) -> Any:
    """For every page, docutils sets up a parser of command lines only to ask it for its defaults."""
    plain = {name: value for name, value in defaults.items() if name != "env"}
    key = repr((reader, type(parser), plain, options))
    if key not in _known_settings:
        _known_settings[key] = _get_settings(reader, parser, defaults=plain, **options)  # type: ignore[arg-type]
    settings = copy(_known_settings[key])
    settings.record_dependencies = DependencyList()
    vars(settings).update({name: defaults[name] for name in defaults.keys() - plain.keys()})
    return settings


def _new_element(cls: type[nodes.Element], *_: Any, **__: Any) -> nodes.Element:
    if cls not in _kinds_made:
        _kinds_made.update(cls.__mro__)
    return object.__new__(cls)


def _findall(self: nodes.Node, condition: Any = None, *more: Any, **options: Any) -> Iterator[nodes.Node]:
    """Most of the walks of a page look for footnotes, citations or something else that it does not have."""
    kinds = condition.classes if isinstance(condition, NodeMatcher) else condition
    kinds = (kinds,) if isinstance(kinds, type) else kinds
    if kinds and isinstance(kinds, tuple) and _kinds_made.isdisjoint(kinds):
        return iter(())
    return findall(self, condition, *more, **options)


def forget_nodes() -> None:
    """Call it only when no node of an earlier page will be looked for again."""
    _kinds_made.clear()
    _kinds_made.update(nodes.Text.__mro__)


def take_shortcuts() -> None:
    speed_up_docutils()
    forget_nodes()
    nodes.Element.__new__ = staticmethod(_new_element)  # type: ignore[assignment]
    nodes.Node.findall = _findall  # type: ignore[method-assign, assignment]
    sphinx.util.docutils._get_settings = _settings  # type: ignore[assignment]
