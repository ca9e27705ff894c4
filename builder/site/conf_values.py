"""The values of a `conf.py` that can be worked out without running it."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from textwrap import dedent
from typing import Any

from builder.site.conf_py import assignments, parsed
from builder.site.plain_settings import SUBSTITUTIONS

# Names that repeat each other could otherwise make a huge value of a small file.
_MOST_CHARACTERS_COPIED = 1_000_000
_READ_THE_ENVIRONMENT = ("os.environ.get", "os.getenv", "environ.get", "getenv")


class _NotPlain(Exception):
    pass


@dataclass
class ConfValues:
    """What the statements at the top level assign, with no environment variable set."""

    known: dict[str, Any] = field(default_factory=dict)
    in_doubt: set[str] = field(default_factory=set)  # running the file may change or add to these

    @property
    def texts(self) -> dict[str, str]:
        return {name: value for name, value in self.known.items() if isinstance(value, str)}


def _changed_by(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        yield from (name for name, _ in assignments(node))
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):  # by `for`, `with` or `del`
            yield node.id


class _Reader:
    def __init__(self) -> None:
        self.values = ConfValues()
        self._copied = 0
        self._holders: dict[str, set[str]] = defaultdict(set)  # by a table's name, the values that it is in

    def _named(self, name: str) -> Any:
        is_sure = name in self.values.known and name not in self.values.in_doubt
        if not is_sure or self._copied > _MOST_CHARACTERS_COPIED:
            raise _NotPlain
        self._copied += len(repr(self.values.known[name]))
        return self.values.known[name]

    def _text(self, node: ast.expr | None) -> str:
        if not isinstance(value := self._value(node), str | int):
            raise _NotPlain
        return str(value)

    def _value(self, node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(value=constant):
                return constant
            case ast.Name(id=name):
                return self._named(name)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return tuple(map(self._value, items))
            case ast.Dict(keys=keys, values=values) if all(keys):
                return dict(zip(map(self._text, filter(None, keys)), map(self._value, values), strict=True))
            case ast.Call(func=ast.Name(id="dict"), args=[], keywords=named) if all(k.arg for k in named):
                return {each.arg: self._value(each.value) for each in named}
            case ast.JoinedStr(values=parts):
                return "".join(map(self._text, parts))
            case ast.FormattedValue(value=inner, conversion=-1, format_spec=None):
                return self._text(inner)
            case ast.BinOp(left=one, op=ast.Add(), right=other):
                both = self._value(one), self._value(other)
                if all(isinstance(each, str) for each in both):
                    return "".join(both)
            case ast.Call(func=ast.Name(id="dedent") | ast.Attribute(attr="dedent"), args=[text]):
                return dedent(self._text(text))
            case ast.Call(func=called, args=[_, default]) if ast.unparse(called) in _READ_THE_ENVIRONMENT:
                return self._value(default)
        raise _NotPlain

    def _known_entries(self, table: ast.expr) -> Iterator[tuple[str, Any]]:
        for key, value in zip(table.keys, table.values, strict=True) if isinstance(table, ast.Dict) else ():
            with suppress(_NotPlain):
                yield self._text(key), self._value(value)

    def _assign(self, targets: list[ast.expr], value: ast.expr) -> None:
        names = [each.id for each in targets if isinstance(each, ast.Name)]
        try:
            self.values.known |= dict.fromkeys(names, self._value(value))
        except _NotPlain:
            for name in names:
                self.values.known.pop(name, None)
            if SUBSTITUTIONS in names:
                self.values.known[SUBSTITUTIONS] = dict(self._known_entries(value))
            raise
        for used in ast.walk(value):
            if isinstance(used, ast.Name) and isinstance(self.values.known.get(used.id), dict):
                self._holders[used.id].update(names)
        if len(names) < len(targets):  # as in `extlinks["issue"] = …`
            raise _NotPlain

    def _run(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets=targets, value=value):
                self._assign(targets, value)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign([target], value)
            case ast.AugAssign(target=ast.Name(id=name), op=operator, value=value):
                so_far = ast.Constant(self.values.known.get(name))  # even if a part of it is missing
                self.values.known[name] = self._value(ast.BinOp(so_far, operator, value))
            case _:
                raise _NotPlain

    def read(self, statement: ast.stmt) -> None:
        try:
            self._run(statement)
        except _NotPlain:
            changed = set(_changed_by(statement))
            while changed := changed - self.values.in_doubt:
                self.values.in_doubt |= changed
                changed = {holder for name in changed for holder in self._holders[name]}


@lru_cache(maxsize=32)
def conf_values(text: str) -> ConfValues:
    """A file that is not Python has none."""
    reader, module = _Reader(), parsed(text)
    with suppress(RecursionError, ValueError):  # the second for a number that is too long to print
        for statement in module.body if module else ():
            reader.read(statement)
    return reader.values
