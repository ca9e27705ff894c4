"""Quicker equivalents of parts of docutils that are up to a third of the time to read a page."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from types import FunctionType, MethodType
from typing import Any

import docutils
from docutils import nodes
from docutils.parsers.rst.states import Inliner, RSTState

_KNOWN_VERSIONS = ((0, 18), (0, 23))  # the first and the last in which these parts are as assumed here

plain_findall: Any = vars(nodes.Node).get("findall")  # a docutils from before Sphinx 7 may have none
_add_transitions = RSTState.add_initial_transitions
_customise = Inliner.init_customizations
_INLINE_SETTINGS = ("character_level_inline_markup", "pep_references", "rfc_references")
_model_inliners: dict[tuple[object, ...], Any] = {}


def _descendants(root: nodes.Node, condition: Any, include_self: bool) -> Iterator[nodes.Node]:
    """docutils hands each node up through a generator for each ancestor, in some sixty walks of a page.

    As there, a node's children are looked at only after the caller has had it, and so may have changed it.
    """
    kind, test = (condition, None) if isinstance(condition, (type, tuple)) else (object, condition)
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
    condition: Any = None,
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


def _copy_inliner(inliner: Any, settings: Any) -> None:
    """docutils puts its patterns together for each page, and for each passage that a catalog translates."""
    if type(inliner) is not Inliner or vars(inliner) != {"implicit_dispatch": []}:  # an extension's own
        return _customise(inliner, settings)
    # An extension may replace a method or a pattern of the class at any time.
    parts = (each for each in vars(Inliner).values() if isinstance(each, (str, FunctionType)))
    key = (*(getattr(settings, name, False) for name in _INLINE_SETTINGS), *parts)
    if key not in _model_inliners:
        _customise(model := Inliner(), settings)
        _model_inliners[key] = model
    vars(inliner).update({name: copy(each) for name, each in vars(_model_inliners[key]).items()})
    inliner.implicit_dispatch = [
        (pattern, MethodType(method.__func__, inliner)) for pattern, method in inliner.implicit_dispatch
    ]
    return None


def speed_up_docutils() -> None:
    if not _KNOWN_VERSIONS[0] <= docutils.__version_info__[:2] <= _KNOWN_VERSIONS[1]:
        return
    setattr(nodes.Node, "findall", findall)  # noqa: B010 (mypy refuses to assign to a method)
    setattr(RSTState, "add_initial_transitions", _put_off_transitions)  # noqa: B010
    setattr(Inliner, "init_customizations", _copy_inliner)  # noqa: B010
    for name in ("transitions", "transition_order"):
        setattr(RSTState, name, _on_first_use(name))
