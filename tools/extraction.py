"""Finds the wordings in Python, rules' manuals, templates and scripts."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.template.base import Lexer, TokenType
from django.utils.text import unescape_string_literal

_SAYING = {"Message", "say", "wording.say"}
_RULE_DECORATORS = {"rule", "change_rule", "entry_rule"}
_OPTIONS = ("context", "plural")
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_SCRIPT_OPTION = re.compile(rf"\s*(context|plural): ({_STRING}),?")
_SCRIPT_CALL = re.compile(
    r"(?<![\w#.])(?<!function )say\(\s*"
    rf"(?:({_STRING})\s*(?:\)|,\s*(?:\)|\{{((?:{_SCRIPT_OPTION.pattern})*))))?"
)


class Wording(NamedTuple):
    text: str
    context: str = ""
    plural: str = ""


class NotLiteralError(ValueError):
    def __init__(self, line: int | None) -> None:
        super().__init__(f"line {line}: a wording is one English literal, followed only by named values")


def _name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _literal(node: ast.expr) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    raise NotLiteralError(node.lineno)


def _in_python(source: str) -> Iterator[Wording]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and _name(node.func) in _SAYING:
            if len(node.args) != 1:
                raise NotLiteralError(node.lineno)
            # A variable hands on a wording that is found where it is written.
            if not isinstance(node.args[0], ast.Name | ast.Attribute):
                options = {
                    str(each.arg): _literal(each.value) for each in node.keywords if each.arg in _OPTIONS
                }
                yield Wording(_literal(node.args[0]), **options)
        elif isinstance(node, ast.FunctionDef) and any(
            isinstance(each, ast.Call) and _name(each.func) in _RULE_DECORATORS
            for each in node.decorator_list
        ):
            yield Wording(" ".join((ast.get_docstring(node) or "").split()))


def _in_template(source: str) -> Iterator[Wording]:
    for token in Lexer(source).tokenize():
        if token.token_type is TokenType.BLOCK and token.contents.startswith("say "):
            _, text, *rest = token.split_contents()
            if text[0] not in "\"'" or any(each[0] in "\"'" for each in rest):
                raise NotLiteralError(token.lineno)
            named = (each.partition("=") for each in rest)
            options = {name: unescape_string_literal(value) for name, _, value in named if name in _OPTIONS}
            yield Wording(unescape_string_literal(text), **options)


def _in_script(source: str) -> Iterator[Wording]:
    for call in _SCRIPT_CALL.finditer(source):
        if not call[1]:
            raise NotLiteralError(source.count("\n", 0, call.start()) + 1)
        options = {name: json.loads(value) for name, value in _SCRIPT_OPTION.findall(call[2] or "")}
        yield Wording(json.loads(call[1]), **options)


_READERS = {".py": _in_python, ".html": _in_template, ".js": _in_script}


def wordings_in(file: Path) -> set[Wording]:
    if file.suffix not in _READERS or file.name.endswith(".min.js"):
        return set()
    try:
        return {each for each in _READERS[file.suffix](file.read_text("utf-8")) if each.text}
    except NotLiteralError as error:
        raise ValueError(f"{file}, {error}") from None
