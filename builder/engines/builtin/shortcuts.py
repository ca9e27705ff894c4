"""The shortcuts through docutils that both engines take, and those that need Galley's own Sphinx."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any

import sphinx.util.docutils
from docutils import nodes
from docutils.parsers.rst.states import NestedStateMachine, RSTStateMachine
from docutils.transforms.references import DanglingReferencesVisitor
from docutils.utils import DependencyList
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.transforms.post_transforms.code import HighlightLanguageTransform, HighlightLanguageVisitor
from sphinx.util.nodes import NodeMatcher
from sphinx_design.aside import AsideHtmlTransform
from sphinx_design.dropdown import DropdownHtmlTransform
from sphinx_design.tabs import TabSetHtmlTransform

from builder.engines.builtin.highlighting import speed_up_highlighting
from galley_agent.shortcuts import findall, speed_up_docutils

_get_settings = sphinx.util.docutils._get_settings
_walk = nodes.Node.walk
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


class _StatesOnFirstUse(dict[str, Any]):
    """Each list and directive gets a parser of fifteen states, and enters one or two of them."""

    def __init__(self, machine: Any, classes: Iterable[type]) -> None:
        self._machine, self._classes = machine, {each.__name__: each for each in classes}

    def __missing__(self, name: str) -> Any:
        state = self[name] = self._classes[name](self._machine, self._machine.debug)
        if hasattr(self._machine, "memo"):  # it is running already
            state.runtime_init()
        return state


def _put_off_states(machine: Any, classes: Iterable[type]) -> None:
    machine.states = _StatesOnFirstUse(machine, classes)


def _adopt(parent: Any, child: Any) -> None:
    """docutils climbs to the document four times for each child, and raises at the top if there is none."""
    child.parent = holder = parent
    while (document := holder._document) is None:
        if (holder := holder.parent) is None:
            return
    child._document = document
    if child.source is None:
        child.source = document.current_source
    if child.line is None:
        child.line = document.current_line


def _walk_document(document: nodes.document, visitor: nodes.NodeVisitor) -> bool:
    if not isinstance(visitor, DanglingReferencesVisitor):
        return _walk(document, visitor)
    kinds = (nodes.reference, nodes.footnote_reference, nodes.citation_reference)
    for node in list(_findall(document, kinds)):
        visitor.dispatch_visit(node)
    return False


def _set_languages(transform: HighlightLanguageTransform) -> None:
    visitor = HighlightLanguageVisitor(transform.document, transform.config.highlight_language)
    visitor.visit_document(transform.document)
    for node in list(_findall(transform.document, (addnodes.highlightlang, nodes.literal_block))):
        visitor.dispatch_visit(node)
        if isinstance(node, addnodes.highlightlang):
            node.parent.remove(node)


def _may_have_components(transform: SphinxPostTransform) -> bool:
    return nodes.container in _kinds_made and SphinxPostTransform.is_supported(transform)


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


_SHORTCUTS: tuple[tuple[object, str, object], ...] = (
    (sphinx.util.docutils, "_get_settings", _settings),
    (RSTStateMachine, "add_states", _put_off_states),
    (NestedStateMachine, "add_states", _put_off_states),
    (nodes.Element, "__new__", staticmethod(_new_element)),
    (nodes.Node, "findall", _findall),
    (nodes.Node, "setup_child", _adopt),
    (nodes.document, "walk", _walk_document),
    (HighlightLanguageTransform, "apply", _set_languages),
    (AsideHtmlTransform, "is_supported", _may_have_components),
    (DropdownHtmlTransform, "is_supported", _may_have_components),
    (TabSetHtmlTransform, "is_supported", _may_have_components),
)


def take_shortcuts() -> None:
    speed_up_docutils()
    speed_up_highlighting()
    forget_nodes()
    for owner, name, shortcut in _SHORTCUTS:
        setattr(owner, name, shortcut)
