"""Leave a placeholder where Sphinx would leave out a block.

The parsers put an error message in such a block's place, and Sphinx then filters the messages out.
Here each message is told the source that it replaced, and is turned into a placeholder just before that.
Until then the tree is exactly Sphinx's, so enclosing directives and warnings behave as they would.
"""

import re
from textwrap import dedent
from typing import Any

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.parsers.rst.states import Body
from myst_parser.mdit_to_docutils.base import DocutilsRenderer, token_line
from sphinx.application import Sphinx
from sphinx.transforms import FilterSystemMessages, SphinxTransform

from builder.markup.placeholders import PLACEHOLDER_CLASS, UNKNOWN_ROLE_CLASS, shown_source

_REPLACED = "replaced_source"
_WARNING, _ERROR = 2, 3  # docutils's levels
_DIAGRAMS = ("graphviz", "inheritance_diagram")  # drawn by a program that a preview does not run
# What a directive raises on unexpected input. Limits and the machine's faults still fail the page.
_CRASHES = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)

# Neither parser has a hook for these.
_run_rst_directive = Body.run_directive
_unknown_rst_directive = Body.unknown_directive
_malformed_rst_table = Body.malformed_table
_render_myst_directive = DocutilsRenderer.render_directive
_render_myst_role = DocutilsRenderer.render_myst_role


def _note_replaced(node: nodes.Element, text: str, place: tuple[str | None, int | None]) -> None:
    node[_REPLACED] = text
    node["source"], node["line"] = place


def _note_if_undrawn(
    result: list[Any], directive: type | None, text: str, place: tuple[str | None, int | None]
) -> list[nodes.Element]:
    """Returns any node to add to a directive's result."""
    for node in result:
        for each in (node, *node.children):  # a diagram with a caption is inside a figure
            if getattr(each, "tagname", "") in _DIAGRAMS and _REPLACED not in each:
                from_file = f"\n\n{each['code']}" if each.get("filename") else ""
                _note_replaced(each, text.rstrip() + from_file, place)
    if not all(isinstance(node, nodes.system_message) and _REPLACED not in node for node in result):
        return []
    if complaints := [node for node in result if node["level"] >= _WARNING]:
        for earlier in complaints[:-1]:
            earlier[_REPLACED] = ""
        _note_replaced(complaints[-1], text, place)
    elif directive is None:
        message = nodes.system_message(level=_WARNING, type="WARNING")
        _note_replaced(message, text, place)
        return [message]
    return []


def _crash_text(name: str, error: Exception) -> str:
    return f'The "{name}" directive raised {type(error).__name__}: {error}'


def _rst_directive(state: Any, directive: type, match: re.Match[str], name: str, *more: Any) -> Any:
    machine = state.state_machine
    start, place = machine.line_offset, machine.get_source_and_line(machine.abs_line_number())
    try:
        result, blank_finish = _run_rst_directive(state, directive, match, name, *more)
    except _CRASHES as error:
        message = state.reporter.error(_crash_text(name, error), source=place[0], line=place[1])
        result, blank_finish = [message], True
    text = "\n".join(machine.input_lines.data[start : machine.line_offset + 1])
    return result + _note_if_undrawn(result, directive, text, place), blank_finish


def _rst_unknown_directive(state: Any, name: str) -> Any:
    place = state.state_machine.get_source_and_line(state.state_machine.abs_line_number())
    [message], blank_finish = _unknown_rst_directive(state, name)
    _note_replaced(message, message[-1].astext(), place)
    return [message], blank_finish


def _rst_table(state: Any, block: Any, *more: Any, **named: Any) -> Any:
    [message] = _malformed_rst_table(state, block, *more, **named)
    source, offset = block.info(0) if block else (None, None)
    _note_replaced(message, message[-1].astext(), (source, None if offset is None else offset + 1))
    return [message]


def _myst_directive(renderer: Any, token: Any, name: str, *more: Any, **named: Any) -> None:
    parent, start = renderer.current_node, len(renderer.current_node)
    try:
        _render_myst_directive(renderer, token, name, *more, **named)
    except _CRASHES as error:
        renderer.current_node = parent
        parent += renderer.reporter.error(_crash_text(name, error), line=token_line(token, 0))
    directive, _ = directives.directive(name, renderer.language_module_rst, renderer.document)
    text = f"{token.markup}{token.info}\n{token.content}".removesuffix("\n") + f"\n{token.markup}"
    place = renderer.document["source"], token_line(token, 0)
    parent += _note_if_undrawn(parent.children[start:], directive, text, place)


def _myst_role(renderer: Any, token: Any) -> None:
    """MyST drops an unknown role's text, where docutils shows it as written."""
    parent, start = renderer.current_node, len(renderer.current_node)
    _render_myst_role(renderer, token)
    if all(isinstance(node, nodes.system_message) for node in parent.children[start:]):
        written = f"{{{token.meta['name']}}}`{token.content}`"
        parent += nodes.inline(written, written, classes=[UNKNOWN_ROLE_CLASS])


def _replaced_source(node: nodes.Element) -> str:
    if _REPLACED in node:
        return str(node[_REPLACED])
    # docutils quotes what it leaves out, such as a title at the wrong level.
    quoted = node.next_node(nodes.literal_block) if node["level"] >= _ERROR else None
    return quoted.astext() if quoted else ""


class _Placeholders(SphinxTransform):
    default_priority = FilterSystemMessages.default_priority - 1

    def apply(self, **_: Any) -> None:
        for node in list(self.document.findall(nodes.Element)):
            if _REPLACED not in node and not isinstance(node, nodes.system_message):
                continue
            if self.env.galley_build.is_from_conf(node.get("source")):  # type: ignore[attr-defined]
                continue
            if (text := _replaced_source(node)) and not isinstance(node.parent, nodes.TextElement):
                # With no raw source, Sphinx does not highlight it.
                block = nodes.literal_block("", shown_source(dedent(text)), classes=[PLACEHOLDER_CLASS])
                block.source, block.line = node.get("source"), node.get("line")
                block["ids"] = node["ids"]
                node.parent.replace(node, block)


def leave_placeholders(app: Sphinx) -> None:
    Body.run_directive = _rst_directive  # type: ignore[method-assign]
    Body.unknown_directive = _rst_unknown_directive  # type: ignore[method-assign]
    Body.malformed_table = _rst_table  # type: ignore[method-assign,assignment]
    DocutilsRenderer.render_directive = _myst_directive  # type: ignore[method-assign,assignment]
    DocutilsRenderer.render_myst_role = _myst_role  # type: ignore[method-assign,assignment]
    app.add_transform(_Placeholders)
