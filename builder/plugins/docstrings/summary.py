"""A Python module reduced to its names, signatures and docstrings. Nothing in it is run.

This file imports the standard library alone, because it is also run as a script: the process that
parses a stranger's code under limits of time and memory.
"""

import ast
import json
import os
import re
import resource
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace

VERSION = 4  # of the summaries kept on disk
_MEMORY_BYTES = 400 * 1024 * 1024
_LONGEST_DEFAULT = 200
_METHOD_KINDS = {
    "property": "property",
    "cached_property": "property",
    "setter": "property",
    "deleter": "property",
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
}


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str  # with its stars; "*" and "/" are the separators
    default: str | None = None


@dataclass(frozen=True, slots=True)
class Docstring:
    text: str
    line: int
    lines: tuple[int, ...] = ()  # of each line of the text, where escapes make that differ from counting

    @property
    def last_line(self) -> int:
        return self.lines[-1] if self.lines else self.line + self.text.count("\n")


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    kind: str  # "function", "class", "property", "staticmethod" or "classmethod"
    line: int
    doc: Docstring | None = None
    parameters: tuple[Parameter, ...] | None = None  # None where no one list describes it
    deprecation: dict[str, str] | None = None  # the literal arguments of `@deprecated`
    bases: tuple[str, ...] = ()
    body_line: int = 0  # of its first statement
    # What its body binds: a class's members, or the functions nested in a function.
    names: "dict[str, list[Definition | Reference]]" = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Reference:
    """`from module import path`, where `module` may start with dots, or with no module `name = path`."""

    module: str | None
    path: str


Names = dict[str, list[Definition | Reference]]  # every binding of each name, the one that counts last


@dataclass(frozen=True, slots=True)
class Summary:
    names: Names = field(default_factory=dict)
    stars: tuple[str, ...] = ()  # modules imported with `*`
    lists: dict[str, list[str]] = field(default_factory=dict)  # of strings, such as `__all__`
    assigned_docs: dict[str, Docstring] = field(default_factory=dict)  # `name.__doc__ = "..."`
    described: dict[str, Definition] = field(default_factory=dict)  # `register("f", "doc", "def f()")`
    fault: str | None = None  # why the module could not be read


def _dotted(node: ast.expr) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def _string(node: ast.expr | None) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value.encode(errors="replace").decode()  # an escape can spell a lone surrogate
    return None


def _lines_of(node: ast.Constant, source: Sequence[bytes]) -> tuple[int, ...]:
    """A backslash joins two lines of the file in a string, and an escape may split one."""
    numbers = [node.lineno]
    for number in range(node.lineno, (node.end_lineno or 0) + 1):
        escapes = re.findall(rb"\\(.?)", source[number - 1])
        numbers += [number] * escapes.count(b"n")
        if b"" not in escapes and number != node.end_lineno:
            numbers.append(number + 1)
    return tuple(numbers)


def _note_lines(tree: ast.Module, code: bytes) -> None:
    source = code.splitlines()
    for statement in ast.walk(tree):
        match statement:
            case (
                ast.Expr(ast.Constant(str(text)) as node) | ast.Assign(value=ast.Constant(str(text)) as node)
            ):
                counted = tuple(range(node.lineno, node.lineno + text.count("\n") + 1))
                may_be_raw = counted[-1] == node.end_lineno and "\\" in text
                if not may_be_raw and (lines := _lines_of(node, source)) != counted:
                    vars(node)["lines"] = lines if len(lines) == len(counted) else ()


def _doc(node: ast.expr) -> Docstring | None:
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    text = "".join(
        ast.unparse(part.value).join("{}") if isinstance(part, ast.FormattedValue) else _string(part) or ""
        for part in parts
    )
    return Docstring(text, node.lineno, getattr(node, "lines", ())) if text.strip() else None


def _statements(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """With conditional ones inlined, the likeliest to run last."""
    for statement in body:
        match statement:
            case ast.If():
                yield from _statements([*statement.body, *statement.orelse])
            case ast.Try():
                handlers = [each for handler in statement.handlers for each in handler.body]
                yield from _statements([*handlers, *statement.body, *statement.orelse])
            case ast.With():
                yield from _statements(statement.body)
            case _:
                yield statement


def _default(node: ast.expr | None) -> str | None:
    if node is None:
        return None
    text = ast.unparse(node)
    return text if len(text) <= _LONGEST_DEFAULT and text.isprintable() else "..."


def _parameters(arguments: ast.arguments) -> Iterator[Parameter]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    for count, (argument, default) in enumerate(zip(positional, defaults, strict=True), 1):
        yield Parameter(argument.arg, _default(default))
        if count == len(arguments.posonlyargs):
            yield Parameter("/")
    if arguments.vararg or arguments.kwonlyargs:
        yield Parameter(f"*{arguments.vararg.arg if arguments.vararg else ''}")
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield Parameter(argument.arg, _default(default))
    if arguments.kwarg:
        yield Parameter(f"**{arguments.kwarg.arg}")


def _fields(node: ast.ClassDef) -> Iterator[Parameter]:
    for statement in node.body:
        match statement:
            case ast.AnnAssign(target=ast.Name(name)) if "ClassVar" not in ast.unparse(statement.annotation):
                yield Parameter(
                    name, "..." if isinstance(statement.value, ast.Call) else _default(statement.value)
                )


def _decorators(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> dict[str, ast.expr]:
    return {
        _dotted(each.func if isinstance(each, ast.Call) else each).rpartition(".")[2]: each
        for each in node.decorator_list
    }


def _deprecation(decorator: ast.expr | None) -> dict[str, str] | None:
    if not isinstance(decorator, ast.Call):
        return None if decorator is None else {}
    given = [(str(place), value) for place, value in enumerate(decorator.args)]
    given += [(keyword.arg or "", keyword.value) for keyword in decorator.keywords]
    return {name: text for name, value in given if (text := _string(value))}


def _definition(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, nested: bool) -> Definition:
    decorators = _decorators(node)
    first = node.body[0]
    common = Definition(
        node.name,
        "class",
        node.lineno,
        _doc(first.value) if isinstance(first, ast.Expr) else None,
        deprecation=_deprecation(decorators.get("deprecated")),
        body_line=first.lineno,
    )
    if isinstance(node, ast.ClassDef):
        bases = tuple(_dotted(each.value if isinstance(each, ast.Subscript) else each) for each in node.bases)
        has_fields = "dataclass" in decorators or any(base.endswith("NamedTuple") for base in bases)
        parameters = tuple(_fields(node)) if has_fields else None
        return replace(common, parameters=parameters, bases=bases, names=_names(node.body, nested=True))
    inner = [each for each in node.body if isinstance(each, ast.FunctionDef) and not nested]
    return replace(
        common,
        kind=next((_METHOD_KINDS[name] for name in decorators if name in _METHOD_KINDS), "function"),
        parameters=None if "overload" in decorators else tuple(_parameters(node.args)),
        names=_names(inner, nested=True),
    )


def _bindings(statement: ast.stmt, nested: bool) -> Iterator[tuple[str, Definition | Reference]]:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield statement.name, _definition(statement, nested)
        case ast.Import():
            for alias in statement.names:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                yield alias.asname or module, Reference(module, "")
        case ast.ImportFrom():
            module = "." * statement.level + (statement.module or "")
            for alias in statement.names:
                yield alias.asname or alias.name, Reference(module, alias.name)
        case ast.Assign(targets, value) if path := _dotted(value):
            yield from ((each.id, Reference(None, path)) for each in targets if isinstance(each, ast.Name))
        case ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value) if path := _dotted(value):
            yield name, Reference(None, path)


def _names(body: Sequence[ast.stmt], nested: bool = False) -> Names:
    names: Names = {}
    for statement in _statements(body):
        for name, binding in _bindings(statement, nested):
            earlier = names.setdefault(name, [])
            is_accessor = isinstance(binding, Definition) and binding.kind == "property"
            earlier.insert(0 if is_accessor else len(earlier), binding)  # a getter outranks its setter
    return names


def _described(doc: ast.expr, header: str) -> Definition | None:
    try:
        [node] = ast.parse(f"{header.strip()}: ...").body
    except (SyntaxError, ValueError):
        return None
    if not isinstance(node, ast.FunctionDef):
        return None
    return replace(_definition(node, nested=True), doc=_doc(doc), line=doc.lineno)


def _summary(body: Sequence[ast.stmt]) -> Summary:
    names = _names(body)
    stars = tuple(each.module or "" for each in names.pop("*", []) if isinstance(each, Reference))
    summary = Summary(names, stars)
    for statement in _statements(body):
        match statement:
            case (
                ast.Assign([ast.Name(name)], ast.List(items) | ast.Tuple(items))
                | ast.AnnAssign(target=ast.Name(name), value=ast.List(items))
            ):
                strings = [text for item in items if (text := _string(item)) is not None]
                if len(strings) == len(items):
                    summary.lists[name] = strings
            case ast.AugAssign(target=ast.Name(name)) | ast.Expr(
                ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"))
            ):
                summary.lists.pop(name, None)  # no longer known in full
            case ast.Assign([ast.Attribute(ast.Name(name), "__doc__")], value) if doc := _doc(value):
                summary.assigned_docs[name] = doc
            case ast.Expr(ast.Call(args=[ast.Constant(str(name)), text, ast.Constant(str(header))])):
                if name.isidentifier() and (definition := _described(text, header)):
                    summary.described[name] = definition
    return summary


def as_json(summary: Summary) -> bytes:
    return json.dumps(asdict(summary), separators=(",", ":")).encode()


def summarise(code: bytes) -> bytes:
    """The JSON of a module's summary, which names the fault if it cannot be parsed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
            if b"\\" in code:
                _note_lines(tree, code)
            return as_json(_summary(tree.body))
    except SyntaxError as error:
        return as_json(Summary(fault=f"line {error.lineno}: {error.msg}"))
    except (ValueError, RecursionError, MemoryError) as error:
        return as_json(Summary(fault=f"{type(error).__name__}: {error}".removesuffix(": ")))


def _serve(niceness: int) -> None:
    """Read modules, each after a line that gives its length, and write one summary a line."""
    os.nice(niceness)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    while length := sys.stdin.buffer.readline():
        sys.stdout.buffer.write(summarise(sys.stdin.buffer.read(int(length))) + b"\n")


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
