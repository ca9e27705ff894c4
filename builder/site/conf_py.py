"""What a `conf.py` may set and call. It is parsed, and never run."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

_LONGEST = 200_000
_MOST_PATTERNS, _MOST_STARS = 200, 5
_GROWING = ("append", "extend", "insert", "add", "update", "setdefault")
# In a text's place, where it is worked out when the file runs.
COMPUTED = "\0"


def parsed(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as of `"\d"`
            return ast.parse(text) if len(text) <= _LONGEST else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _texts(value: ast.expr | None) -> list[str]:
    """A string, a list's items or a table's keys. A true flag is one text, and a false one none."""
    match value:
        case ast.Constant(value=constant):
            return [str(constant)] if constant else []
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return [text for item in items for text in _texts(item)]
        case ast.Dict(keys=keys):
            return [text for key in keys for text in _texts(key)]
        case ast.BinOp(left=one, op=ast.Add(), right=other) | ast.IfExp(body=one, orelse=other):
            return _texts(one) + _texts(other)
        case ast.JoinedStr(values=parts):
            return ["".join(text for part in parts for text in _texts(part))]
        case ast.Call(func=ast.Name(id="dedent") | ast.Attribute(attr="dedent"), args=[text]):
            return _texts(text)
    return [COMPUTED]


@dataclass
class Conf:
    """What running a `conf.py` may do, whichever of its branches are taken."""

    possible: dict[str, list[str]] = field(default_factory=dict)  # the `_texts` of each setting
    certain: dict[str, list[str]] = field(default_factory=dict)  # those that no condition guards
    calls: dict[str, list[str]] = field(default_factory=dict)  # by method, such as `add_role`, its names
    strings: set[str] = field(default_factory=set)  # all, wherever they are
    may_shrink: set[str] = field(default_factory=set)  # settings that may lose some of their `certain` texts
    is_opaque: bool = False  # it takes settings from elsewhere, or cannot be parsed

    def __getitem__(self, setting: str) -> list[str]:
        return self.possible.get(setting, [])

    def patterns(self, setting: str) -> tuple[str, ...]:
        """The paths that it surely names. Each is matched with every page, so only the cheap ones count."""
        sure = () if setting in self.may_shrink else self.certain.get(setting, ())
        return tuple(each for each in sure if each.count("*") <= _MOST_STARS)[:_MOST_PATTERNS]


def assignments(node: ast.AST) -> Iterator[tuple[str, list[str]]]:
    match node:
        case ast.Assign(targets=targets, value=value):
            pass
        case (
            ast.AnnAssign(target=target, value=ast.expr() as value)
            | ast.AugAssign(target=target, value=value)
        ):
            targets = [target]
        case ast.Expr(ast.Call(func=ast.Attribute(value=target, attr=method), args=[*_, value])) if (
            method in _GROWING
        ):
            targets = [target]
        case ast.ImportFrom(names=names):
            yield from ((each.asname or each.name, [COMPUTED]) for each in names)
            return
        case _:
            return
    for each in targets:
        match each:
            case ast.Name(id=name) | ast.Attribute(attr=name):  # the second as in `app.config.rst_epilog`
                yield name, _texts(value)
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                yield from ((part.id, [COMPUTED]) for part in parts if isinstance(part, ast.Name))
            case ast.Subscript(value=ast.Name(id=name), slice=key):
                yield name, _texts(key)
            case ast.Subscript():  # as in `mathjax3_config["tex"]["macros"]`
                yield from ((name, [COMPUTED]) for name in re.findall(r"^\w+(?=\[)", ast.unparse(each)))


def _shrinking(module: ast.Module) -> Iterator[str]:
    top = set(module.body)
    for node in ast.walk(module):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="remove" | "pop" | "clear")):
                yield name
            case ast.Assign() | ast.AnnAssign() if node not in top:
                yield from (name for name, _ in assignments(node))
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign() | ast.Expr() if node in top:
                is_chosen = any(isinstance(each, ast.IfExp) for each in ast.walk(node))
                yield from (name for name, _ in assignments(node) if is_chosen)


def _read(module: ast.Module) -> Conf:
    conf = Conf(may_shrink=set(_shrinking(module)))
    functions = (each for each in module.body if isinstance(each, ast.FunctionDef))
    in_functions = {node for function in functions for node in ast.walk(function)}
    for node in ast.walk(module):
        for name, texts in assignments(node):
            conf.possible.setdefault(name, []).extend(texts)
        match node:
            case ast.Constant(value=str(text)):
                conf.strings.add(text)
            case ast.alias(name="*" | "setup") | ast.Call(func=ast.Name(id="globals")):
                conf.is_opaque = True
            case (
                ast.Call(func=ast.Name(id="exec"), args=[_], keywords=[])
                | ast.Call(func=ast.Name(id="locals"))
            ):
                conf.is_opaque |= node not in in_functions  # where it sets only the function's own names
            case ast.Call(func=ast.Attribute(attr=method) | ast.Name(id=method), args=given, keywords=named):
                names = [*given[:2], *(each.value for each in named)]
                plain = [text for each in names if isinstance(each, ast.Constant) for text in _texts(each)]
                first = _texts(names[0]) if names else []
                conf.calls.setdefault(method, []).extend(first + plain)
    for statement in module.body:
        for name, texts in assignments(statement):
            earlier = [] if isinstance(statement, ast.Assign | ast.AnnAssign) else conf.certain.get(name, [])
            conf.certain[name] = earlier + [each for each in texts if COMPUTED not in each]
    return conf


@lru_cache(maxsize=32)
def read_conf(text: str) -> Conf:
    try:
        return _read(module) if (module := parsed(text)) else Conf(is_opaque=True)
    except RecursionError:
        return Conf(is_opaque=True)
