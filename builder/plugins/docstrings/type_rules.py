"""The types of parameters and results that differ between the two languages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.rules.drift_pair import pair_of
from builder.lint.rules.drift_passages import Subject, Translated, translated_passages

# Each kind of value, with the words that name it. A class of the package's own is a kind by itself.
_KINDS = {
    "tensor": "tensor tensors variable variables lodtensor densetensor value parameter parameters 张量",
    "int": "int ints integer integers int32 int64 long 整数 整型",
    "float": "float floats double float32 float64 浮点",
    "complex": "complex",
    "bool": "bool boolean 布尔",
    "str": "str string strings basestring 字符串",
    "bytes": "bytes",
    "list": "list lists 列表",
    "tuple": "tuple tuples 元组",
    "set": "set",
    "dict": "dict dictionary mapping ordereddict 字典",
    "callable": "callable function func 函数",
    "ndarray": "ndarray array",
    "dtype": "dtype vartype datatype",
}
_KIND_OF = {word: frozenset([kind]) for kind, words in _KINDS.items() for word in words.split()}
_KIND_OF |= dict.fromkeys(
    ["number", "scalar", "real", "numeric", "标量"], frozenset(["int", "float", "complex"])
)
_KIND_OF |= dict.fromkeys(["sequence", "iterable", "序列"], frozenset(["list", "tuple", "set"]))
_INTERCHANGEABLE = ({"list", "tuple"}, {"int", "float"}, {"str", "dtype"})
_PLAINLY_TYPES = ("tensor", "int", "float", "bool", "str", "string", "list", "tuple", "dict")
_NAME = re.compile(
    "|".join([r"[A-Za-z_]\w*+(?!\.[A-Za-z_])", *(word for word in _KIND_OF if not word.isascii())]), re.ASCII
)
_BRACKETED = re.compile(
    r"[\s*`\\]*+(?:[-*] )?[\w*`\\, ]*?[(（]((?>(?:[^()（）\n]|\([^()\n]*+\))+))[)）]", re.ASCII
)
_WORD = r"(?::\w+:)?[`*]*+[A-Za-z_][\w.]*+[`*]*+(?: ?[\[(][\w., |`\[\]]{1,60}[\])])?`*+"
_OPENING_TYPE = re.compile(
    rf"[\s*-]*+(?:(?:输出|返回)(?:值|结果|类型)?[为是的]? ?|一个 ?|多维 ?)*"
    rf"(?:`*+(?P<name>\w++)[*`]*+ ?[(（](?P<named>[\w.|, \[\]]++)[)）]"
    rf"|(?P<bare>{_WORD}(?:(?: ?\| ?| or | of | ?或 ?){_WORD})*)) ?(?:[，,:：。.–-]|$)",
    re.ASCII | re.MULTILINE,
)
_ELEMENTS = re.compile(r"(?<!Optional)(?<!Union)[\[(（][^\[\]()]*+[\])）]|\bof [\w.]++")
_ARRAY_OF = re.compile(r"\b\w++\[\]")
_LIST_ITEM = re.compile(r"^[ \t]*+[-*] ", re.MULTILINE)
_NOT_A_TYPE = ("optional", "union", "required", "none", "or", "of", "default", "true", "false")


@lru_cache(maxsize=1024)
def _kinds(name: str) -> frozenset[str]:
    lower = name.lower()
    return _KIND_OF["tensor"] if lower.endswith("tensor") else _KIND_OF.get(lower, frozenset())


def _kinds_in(text: str) -> set[str]:
    return {kind for name in _NAME.findall(text) for kind in _kinds(name)}


def _names(written: str) -> list[str]:
    return list(dict.fromkeys(name for name in _NAME.findall(written) if name.lower() not in _NOT_A_TYPE))


def _lacking(names: Sequence[str], text: str) -> list[str]:
    """Those of the names of types that a text does not have, under any spelling."""
    known = _kinds_in(text)
    return [name for name in names if _kinds(name) and known.isdisjoint(_kinds(name))]


@dataclass(frozen=True)
class _Type:
    written: str
    start: int

    @property
    def outer(self) -> str:
        """Without the types of elements, which one side often leaves out."""
        return _ELEMENTS.sub(" ", _ELEMENTS.sub(" ", _ARRAY_OF.sub("list", self.written)))

    @property
    def elements(self) -> str:
        return " ".join(_ELEMENTS.findall(self.written))

    @property
    def classes(self) -> list[str]:
        """A class or an alias may stand for any type."""
        return [name for name in _names(self.outer) if not _kinds(name)]


def _type_of(text: str, subject: Subject) -> _Type | None:
    if subject is Subject.PARAMETER:
        found = _BRACKETED.match(text)
        return found and _Type(found[1], found.start(1))
    found = _OPENING_TYPE.match(text)
    if not found or len(_LIST_ITEM.findall(text)) > 1:  # a list describes the parts of the result
        return None
    if found["named"] and _kinds(found["name"]):  # as in tuple(Tensor)
        return _Type(text[found.start("name") : found.end("named") + 1], found.start("name"))
    return _Type(found[found.lastgroup or 0], found.start(found.lastgroup or 0))


class _Difference(NamedTuple):
    here: list[str]
    there: list[str]
    is_sure: bool = False


def _against_a_sentence(ours: _Type, english: str) -> _Difference | None:
    """The English of a result often names its type somewhere in its first sentence."""
    named = [name for name in _names(english.strip().partition(". ")[0]) if name.lower() in _PLAINLY_TYPES]
    if named and not ours.classes and _kinds_in(ours.written).isdisjoint(_kinds_in(english)):
        return _Difference(_names(ours.outer), named[:1])
    return None


def _difference(passage: Translated, ours: _Type) -> _Difference | None:
    theirs = _type_of(passage.english, passage.subject)
    if not _names(ours.outer):
        return None
    if not theirs or not _names(theirs.outer) or (passage.subject is Subject.RESULT and theirs.classes):
        return _against_a_sentence(ours, passage.english) if passage.subject is Subject.RESULT else None
    here, there = _lacking(_names(ours.outer), theirs.outer), _lacking(_names(theirs.outer), ours.outer)
    # A description may make up for what its brackets leave out.
    untold_here, untold_there = _lacking(here, passage.english), _lacking(there, passage.text)
    if here and there:
        is_other = _kinds_in(ours.outer).isdisjoint(_kinds_in(theirs.outer))
        is_sure = bool(untold_here or untold_there) and (is_other or bool(untold_here and untold_there))
        return _Difference(here, there, is_sure and not ours.classes and not theirs.classes)
    our_classes, their_classes = (
        [name for name in one.classes if name.lower() not in text.lower() and not name.endswith("Like")]
        for one, text in ((ours, passage.english), (theirs, passage.text))
    )
    if (here or our_classes) and (there or their_classes):
        return _Difference(here + our_classes, there + their_classes)
    if (untold_here and not theirs.classes) or (untold_there and not ours.classes):
        # Which of these a page names is mostly habit, since one is taken for the other.
        is_habit = any(
            _kinds_in(f"{ours.outer} {theirs.outer}")
            >= each
            >= _kinds_in(" ".join(untold_here + untold_there))
            for each in _INTERCHANGEABLE
        )
        is_plain = passage.subject is Subject.PARAMETER and not ours.classes and not theirs.classes
        return _Difference(untold_here, untold_there, is_plain and not is_habit)
    here, there = (
        _lacking(_names(one.elements), other.written) for one, other in ((ours, theirs), (theirs, ours))
    )
    return _Difference(here, there) if here and there else None


@rule(Severity.WARNING)
def drift_type(page: Page) -> Iterator[Problem]:
    """Give a parameter or result the type that the English gives it. Other names for one type are alike,
    such as `str` and `string`. Where a class may stand for the type, or one side only adds a like one
    such as `tuple` to `list`, this is a hint.
    """
    pair = pair_of(page)
    for passage in translated_passages(page):
        is_typed = passage.subject in (Subject.PARAMETER, Subject.RESULT)
        ours = _type_of(passage.text, passage.subject) if is_typed else None
        if ours and (found := _difference(passage, ours)):
            here, there, is_sure = found
            said = (
                Message("The type of {name} differs", name=shown(passage.parameter))
                if passage.parameter
                else Message("The type of the result differs")
            )
            span = passage.span(ours.start, ours.start + len(ours.written))
            yield Problem(span, pair.differs(said, here, there), severity=None if is_sure else Severity.HINT)


RULES = [drift_type]
