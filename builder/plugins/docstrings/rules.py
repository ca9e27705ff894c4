"""Signatures and parameter lists that differ between the two languages."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from builder.core.findings import Severity
from builder.core.messages import Message, joined
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.rules.drift_facts import PageFacts
from builder.lint.rules.drift_pair import Described, Pair, listed, pair_of
from builder.markup.document import Span
from builder.markup.signature import WrittenParameter
from builder.plugins.docstrings.listed_values import typed_passages

_LONGEST_DEFAULT = 200
_MOST_PARAMETERS = 200
_ENTRY_LIKE = re.compile(r"(?<!\w)(\w++)(?:\*\*| ?[(（]|[:：])", re.ASCII)
_PYBIND_NAME = re.compile(r"arg\d+")
_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_DTYPE_ALIASES = {"fp16": "float16", "bf16": "bfloat16", "fp32": "float32", "fp64": "float64"}
_C_TYPES = {"float": "float32", "double": "float64", "int": "int32"}
_DTYPE = "|".join(
    [r"b?float(?:16|32|64)|u?int(?:8|16|32|64)|complex(?:64|128)|bool", *_DTYPE_ALIASES, *_C_TYPES]
)
_DTYPES = re.compile(rf"(?<![a-z0-9_])({_DTYPE})(?:_t)?(?![a-z0-9_])", re.IGNORECASE)


def _written(parameters: Iterable[WrittenParameter]) -> str:
    whole = ", ".join(
        f"{each.stars}{each.name}" + ("" if each.default is None else f"={each.default}")
        for each in parameters
    )
    return f"({whole[:600]})"


def _comparable(each: Described) -> tuple[dict[str, WrittenParameter], dict[str, WrittenParameter]] | None:
    """The named parameters of both signatures. None if either hides them, as `*args` can."""
    if each.chinese.parameters is None or each.english.parameters is None:
        return None
    chinese, english = (
        {one.name: one for one in facts.parameters or () if not one.stars and one.name not in ("self", "cls")}
        for facts in (each.chinese, each.english)
    )
    if any(_PYBIND_NAME.fullmatch(name) for name in english):
        return None
    if each.english.receiver not in english:  # a function made a method may be shown as either
        chinese.pop(each.english.receiver, None)
    if _is_open(each.english):
        chinese = {name: one for name, one in chinese.items() if name in english}
    return chinese, english


def _is_open(facts: PageFacts) -> bool:
    return any(each.stars for each in facts.parameters or ())


def _one_sided(each: Described) -> tuple[list[str], list[str]]:
    """The parameters that only the English signature has, and those that only the Chinese has."""
    chinese, english = _comparable(each) or ({}, {})
    return [name for name in english if name not in chinese], [
        name for name in chinese if name not in english
    ]


@rule(Severity.WARNING)
def drift_signature(page: Page) -> Iterator[Problem]:
    """Give the same parameters, in the same order, as the English signature. A reader who passes them by
    position, or by a name that the code does not have, gets a wrong result or an error.
    """
    pair = pair_of(page)
    for each in pair.described:
        chinese, english = _comparable(each) or ({}, {})
        missing, extra = _one_sided(each)
        shared = [name for name in chinese if name in english]
        in_order = [name for name in english if name in chinese]
        moved = [name for name, other in zip(shared, in_order, strict=True) if name != other]
        faults = [
            fault.with_values(names=listed(names))
            for names, fault in (
                (missing, Message("lacks {names}")),
                (extra, Message("has {names}, which the English lacks")),
                (moved, Message("has {names} in another order than the English")),
            )
            if names
        ]
        if faults:
            right = _written(each.english.parameters or ())
            wrong = joined(Message("; it ", context="between the faults of a signature"), faults)
            message = pair.says(
                Message("The signature {faults}. In English it is {right}.", faults=wrong, right=right)
            )
            yield Problem(each.signature.span, message)


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.BinOp(left, operation, right) if type(operation) in _ARITHMETIC:
            return _ARITHMETIC[type(operation)](float(_literal(left)), float(_literal(right)))
        case ast.List(items) | ast.Tuple(items):
            return [_literal(item) for item in items]
    return ast.literal_eval(node)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-3)  # a page may round 1 / 3
    return bool(one == other)


def _defaults_differ(chinese: str | None, english: str | None) -> bool:
    """Only literals can be told apart: a name may stand for any value."""
    if chinese is None or english is None:
        return chinese != english
    if chinese == english or max(len(chinese), len(english)) > _LONGEST_DEFAULT:
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            values = [_literal(ast.parse(text, mode="eval").body) for text in (chinese, english)]
        return Ellipsis not in values and not _same(*values)
    except (SyntaxError, ValueError, TypeError, ArithmeticError):
        return False


@rule(Severity.WARNING)
def drift_default(page: Page) -> Iterator[Problem]:
    """Give each parameter the default that the English signature gives it. Values are compared, so `1e-5`
    equals `0.00001`; a default that is not a literal is not compared.
    """
    pair = pair_of(page)
    for each in pair.described:
        chinese, english = _comparable(each) or ({}, {})
        for name, ours in chinese.items():
            if name in english and _defaults_differ(ours.default, theirs := english[name].default):
                here, there, quoted = (shown(text or "") for text in (ours.default, theirs, name))
                absent = Message("absent")
                message = pair.says(
                    Message(
                        "The default of {name} is {here} here and {there} in English.",
                        name=quoted,
                        here=here or absent,
                        there=there or absent,
                    ),
                )
                yield Problem(ours.span, message)


def _described_only_in(each: Described, one: PageFacts, other: PageFacts) -> list[str]:
    """Leaves out what `drift-signature` reports, and names in a list too irregular to be read as entries."""
    skipped = {"self", each.english.receiver, *chain(*_one_sided(each))}
    skipped |= {name for facts in (one, other) for name, parameter in facts.names.items() if parameter.stars}
    only = [name for name in one.described if name not in other.described and name not in skipped]
    if only and "parameters" in other.sections:
        mentioned = set(_ENTRY_LIKE.findall(other.sections["parameters"].text))
        only = [name for name in only if name not in mentioned]
    return only[:_MOST_PARAMETERS]


def _one_sided_descriptions(pair: Pair, each: Described) -> Iterator[Problem]:
    chinese, english = each.chinese, each.english
    missing = [name for name in _described_only_in(each, english, chinese) if name in english.names]
    for name in _described_only_in(each, chinese, english):
        span, quoted = chinese.described[name].name_span, shown(name)
        if name in english.names:
            message = Message("The English does not describe {name}.", name=quoted)
            yield Problem(span, pair.says(message), severity=Severity.HINT)
        elif english.parameters is not None and not _is_open(english):
            said = Message("The English has no parameter {name}.", name=quoted)
            if missing:  # most likely the same parameter under two names
                other = shown(missing.pop(0))
                said = Message(
                    "The English has no parameter {name}, but describes {other}.", name=quoted, other=other
                )
            yield Problem(span, pair.says(said))
    places: dict[Span, list[str]] = {}
    for name in missing:
        is_in_signature = chinese.described and name in chinese.names
        places.setdefault(chinese.names[name].span if is_in_signature else each.anchor, []).append(name)
    for span, names in places.items():
        message = Message("Only the English describes {names}.", context="parameters", names=listed(names))
        yield Problem(span, pair.says(message))


@rule(Severity.WARNING, covered_by=("unfilled-place",))
def drift_parameter(page: Page) -> Iterator[Problem]:
    """Describe the same parameters in both languages. Where it is the English text that is wrong or
    incomplete, this is only a hint.
    """
    pair = pair_of(page)
    for each in pair.described:
        if each.english.described and not each.is_brief:
            yield from _one_sided_descriptions(pair, each)


def _dtypes(text: str) -> dict[str, Span]:
    """Each data type named, with its first mention. `float` and `int` count only among other names from C."""
    names = [(match[1].lower(), Span(*match.span())) for match in _DTYPES.finditer(text)]
    aliases = _DTYPE_ALIASES | (_C_TYPES if any(name == "double" for name, _ in names) else {})
    found: dict[str, Span] = {}
    for name, span in names:
        if name in aliases or name not in _C_TYPES:
            found.setdefault(aliases.get(name, name), span)
    return found


def _is_list(dtypes: dict[str, Span], text: str) -> bool:
    """A lone `bool` is a Python type, and a lone name after "default" is a value."""
    if len(dtypes) != 1:
        return bool(dtypes)
    [(name, span)] = dtypes.items()
    before = text[max(span.start - 20, 0) : span.start].lower()
    return name != "bool" and "默认" not in before and "default" not in before


@rule(Severity.WARNING)
def drift_dtypes(page: Page) -> Iterator[Problem]:
    """List the same data types for a parameter or result as the English does. It is checked where both
    list some.
    """
    pair = pair_of(page)
    for passage in page.derived(typed_passages):
        ours, theirs = _dtypes(passage.text), _dtypes(passage.english)
        if not _is_list(ours, passage.text) or not _is_list(theirs, passage.english):
            continue
        said = (
            Message("The data types of {name} differ", name=shown(passage.parameter))
            if passage.parameter
            else Message("The data types of the result differ")
        )
        here, there = (
            [name for name in one if name not in other] for one, other in ((ours, theirs), (theirs, ours))
        )
        if message := pair.differs(said, here, there):
            yield Problem(passage.span(min(ours.values()).start, max(ours.values()).end), message)


RULES = [drift_signature, drift_default, drift_parameter, drift_dtypes]
