"""Show a change's docstrings on the objects that the parent has loaded, without running its code."""

from __future__ import annotations

import ast
import inspect
import linecache
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from types import FunctionType
from typing import Any, NamedTuple

from sphinx.pycode import ModuleAnalyzer

_DEEPEST_WRAPPING = 20


class _Definition(NamedTuple):
    names: tuple[str, ...]  # the path from the module to it
    first_line: int  # as code objects count it: that of the first decorator
    docstring: str | None


def _definitions(node: ast.AST, names: tuple[str, ...] = ()) -> Iterator[_Definition]:
    if isinstance(node, ast.Module):
        yield _Definition((), 1, ast.get_docstring(node, clean=False))
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
            first_line = min(each.lineno for each in (child, *child.decorator_list))
            yield _Definition((*names, child.name), first_line, ast.get_docstring(child, clean=False))
            yield from _definitions(child, (*names, child.name))
        elif not isinstance(child, ast.expr):
            yield from _definitions(child, names)


def _member(module: Any, names: tuple[str, ...]) -> Any:
    for name in names:
        module = getattr(module, "__dict__", {}).get(name)
    return module


def _layers(member: Any) -> list[Any]:
    """A member and whatever it wraps, each of which has a copy of the docstring."""
    layers = [] if member is None else [member]
    for layer in layers:
        if len(layers) > _DEEPEST_WRAPPING or isinstance(layer, type) or inspect.ismodule(layer):
            break
        for name in ("__func__", "__wrapped__", "fget", "func", "callback"):
            with suppress(Exception):
                inner = getattr(layer, name)
                if callable(inner) and not any(inner is each for each in layers):
                    layers.append(inner)
    return layers


def _rewritten(current: object, old: str | None, new: str | None) -> object:
    """A decorator may have added to the docstring, and Python 3.13 takes away its indentation."""
    if current == old or not (isinstance(current, str) and old):
        return new if not current or current == old else current
    if old in current:
        return current.replace(old, new or "", 1)
    clean, clean_old = inspect.cleandoc(current), inspect.cleandoc(old).strip()
    if clean_old in clean:
        return clean.replace(clean_old, inspect.cleandoc(new or "").strip(), 1)
    return _with_lines_replaced(clean, clean_old, inspect.cleandoc(new or "").strip())


def _with_lines_replaced(current: str, old: str, new: str) -> str:
    """For a docstring that was a template: make the same edit in what it was expanded to."""
    lines, before, after = current.split("\n"), old.split("\n"), new.split("\n")
    blocks = SequenceMatcher(None, before, lines, autojunk=False).get_matching_blocks()
    places = {a + step: b + step for a, b, size in blocks for step in range(size)}
    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for kind, start, end, new_start, new_end in reversed(edits):
        if kind != "equal":
            first = max((to + 1 for line, to in places.items() if line < start), default=0)
            last = min((to for line, to in places.items() if line >= end), default=len(lines))
            first = places.get(start, first) if end > start else first
            last = places.get(end - 1, last - 1) + 1 if end > start else first
            lines[first:last] = after[new_start:new_end]
    return "\n".join(lines)


def _is_command_with_help(member: Any, docstring: str | None) -> bool:
    """Click keeps a copy of a function's docstring, unless it was given a help text."""
    if not any(each.__module__ == "click.core" for each in type(member).__mro__):
        return False
    return (getattr(member, "help", "") or "").split() == (docstring or "").split()


def _update(member: Any, old: _Definition, new: _Definition, file: str) -> bool:
    """Returns whether the member is known to come from this very definition."""
    layers = _layers(member)
    own = [each for each in layers if isinstance(each, FunctionType) and each.__code__.co_filename == file]
    own = [each for each in own if each.__code__.co_name == old.names[-1]]
    if own and all(each.__code__.co_firstlineno != old.first_line for each in own):
        return False  # an overload, a setter or another branch of an `if` has the same name
    for function in own:  # so that links to the source lead to the right line
        function.__code__ = function.__code__.replace(co_firstlineno=new.first_line)
    if isinstance(member, type) and vars(member).get("__firstlineno__") == old.first_line:
        member.__firstlineno__ = new.first_line  # type: ignore[attr-defined]
    if old.docstring != new.docstring:
        for layer, current in [(each, each.__doc__) for each in layers]:
            with suppress(AttributeError, TypeError):
                layer.__doc__ = _rewritten(current, old.docstring, new.docstring)
        if _is_command_with_help(member, old.docstring):
            member.help = new.docstring
    return bool(own)


def update_docstrings(module_name: str, file: str, old_source: bytes, new_source: bytes) -> None:
    """The n-th definition of a name in the old source is taken for the n-th in the new one."""
    linecache.cache.pop(file, None)
    ModuleAnalyzer.cache.pop(("module", module_name), None)
    ModuleAnalyzer.cache.pop(("file", file), None)
    newer = defaultdict(list)
    for definition in _definitions(ast.parse(new_source)):
        newer[definition.names].append(definition)
    done = set()
    for old in _definitions(ast.parse(old_source)):
        new = newer[old.names].pop(0) if newer[old.names] else old
        member = _member(sys.modules[module_name], old.names)
        if old != new and old.names not in done and _update(member, old, new, file):
            done.add(old.names)
