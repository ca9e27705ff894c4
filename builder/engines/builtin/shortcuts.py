"""Quicker equivalents of three parts of docutils, which together are a fifth of a page's time."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cache, cached_property
from typing import Any

import sphinx.util.docutils
from docutils import nodes
from docutils.parsers.rst.states import RSTState
from docutils.utils import DependencyList

Condition = type | Callable[[nodes.Node], bool] | None

plain_findall = nodes.Node.findall
_get_settings = sphinx.util.docutils._get_settings
_known_settings: dict[str, Any] = {}
_add_transitions = RSTState.add_initial_transitions


def _descendants(root: nodes.Node, condition: Condition, include_self: bool) -> Iterator[nodes.Node]:
    """docutils hands each node up through a generator for each ancestor, in some sixty walks of a page.

    As there, a node's children are looked at only after the caller has had it, and so may have changed it.
    """
    kind, test = (condition, None) if isinstance(condition, type) else (object, condition)
    stack = [iter((root,) if include_self else root.children)]
    while stack:
        for node in stack[-1]:
            if isinstance(node, kind) and (test is None or test(node)):
                yield node
            if node.children:
                stack.append(iter(node.children))
                break
        else:
            stack.pop()


def findall(
    self: nodes.Node,
    condition: Condition = None,
    include_self: bool = True,
    descend: bool = True,
    siblings: bool = False,
    ascend: bool = False,
) -> Iterator[nodes.Node]:
    if descend and not siblings and not ascend:
        return _descendants(self, condition, include_self)
    return plain_findall(self, condition, include_self, descend, siblings, ascend)


def _put_off_transitions(state: RSTState) -> None:
    """Each list and directive gets a parser of fifteen states, and enters one or two of them."""
    del state.transitions, state.transition_order


def _on_first_use(name: str) -> cached_property[Any]:
    def add_transitions(state: RSTState) -> Any:
        state.transitions, state.transition_order = {}, []
        _add_transitions(state)
        return getattr(state, name)

    attribute = cached_property(add_transitions)
    attribute.__set_name__(RSTState, name)
    return attribute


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


@cache
def take_shortcuts() -> None:
    setattr(nodes.Node, "findall", findall)  # noqa: B010 (mypy refuses to assign to a method)
    setattr(RSTState, "add_initial_transitions", _put_off_transitions)  # noqa: B010
    sphinx.util.docutils._get_settings = _settings  # type: ignore[assignment]
    for name in ("transitions", "transition_order"):
        setattr(RSTState, name, _on_first_use(name))
