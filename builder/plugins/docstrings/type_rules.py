"""The types of parameters and results that differ between the two languages."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.rules.drift_pair import pair_of
from builder.markup.document import Span
from builder.plugins.docstrings.declared_types import RESULT
from builder.plugins.docstrings.typed_pairs import Typed, typed_pairs
from builder.plugins.docstrings.written_types import WrittenType, kinds_in, kinds_of, type_names

_INTERCHANGEABLE = ({"list", "tuple"}, {"int", "float"}, {"str", "dtype"})
_PLAINLY_TYPES = ("tensor", "int", "float", "bool", "str", "string", "list", "tuple", "dict")


def _lacking(names: Sequence[str], text: str) -> list[str]:
    """Those of the names of types that a text does not have, under any spelling."""
    known = kinds_in(text)
    return [name for name in names if kinds_of(name) and known.isdisjoint(kinds_of(name))]


class _Difference(NamedTuple):
    here: list[str]
    there: list[str]
    is_sure: bool = False


def _against_a_sentence(ours: WrittenType, english: str) -> _Difference | None:
    """The English of a result often names its type somewhere in its first sentence."""
    named = [
        name for name in type_names(english.strip().partition(". ")[0]) if name.lower() in _PLAINLY_TYPES
    ]
    if named and not ours.classes and kinds_in(ours.written).isdisjoint(kinds_in(english)):
        return _Difference(type_names(ours.outer), named[:1])
    return None


def _left_out(ours: WrittenType, theirs: WrittenType) -> list[str]:
    """The members of an English union that a list of types lacks, though its description may name them."""
    written = ours.written.lower()
    classes = [name for name in theirs.classes if name.lower() not in written and not name.endswith("Like")]
    return _lacking(type_names(theirs.outer), ours.written.replace("False", "bool")) + classes


def _difference(typed: Typed) -> _Difference | None:
    ours, theirs, is_result = typed.ours, typed.theirs, typed.name == RESULT
    if theirs and theirs.written == ours.written:
        return None
    in_union = _left_out(ours, theirs) if theirs and not is_result and "|" in theirs.outer else []
    if not type_names(ours.outer):
        return _Difference([], in_union) if in_union and ours.written.startswith("None") else None
    if (
        not theirs
        or not type_names(theirs.outer)
        or (is_result and theirs.classes and not theirs.is_declared)
    ):
        return _against_a_sentence(ours, typed.english) if is_result else None
    here, there = (
        _lacking(type_names(ours.outer), theirs.outer),
        _lacking(type_names(theirs.outer), ours.outer),
    )
    if ours.is_declared and " of " in theirs.written:  # other languages put the elements first
        here = _lacking(here, theirs.written)
    # A description may make up for what its brackets leave out.
    untold_here, untold_there = _lacking(here, typed.english), _lacking(there, typed.text)
    if here and there:
        is_other = kinds_in(ours.outer).isdisjoint(kinds_in(theirs.outer))
        is_sure = bool(untold_here or untold_there) and (is_other or bool(untold_here and untold_there))
        return _Difference(here, there, is_sure and not ours.classes and not theirs.classes)
    our_classes, their_classes = (
        [name for name in one.classes if name.lower() not in text.lower() and not name.endswith("Like")]
        for one, text in ((ours, typed.english), (theirs, typed.text))
    )
    if (here or our_classes) and (there or their_classes):
        return _Difference(here + our_classes, there + their_classes)
    if (untold_here and not theirs.classes) or (untold_there and not ours.classes):
        # Which of these a page names is mostly habit, since one is taken for the other.
        is_habit = any(
            kinds_in(f"{ours.outer} {theirs.outer}") >= each >= kinds_in(" ".join(untold_here + untold_there))
            for each in _INTERCHANGEABLE
        )
        is_plain = not is_result and not ours.classes and not theirs.classes
        return _Difference(untold_here, untold_there, is_plain and not is_habit)
    if in_union:
        return _Difference([], in_union)
    # The elements that only the English has may still be another member of the union here.
    here = _lacking(type_names(ours.elements), theirs.written)
    there = _lacking(type_names(theirs.elements), ours.elements)
    return _Difference(here, there) if here and there else None


@rule(Severity.WARNING)
def drift_type(page: Page) -> Iterator[Problem]:
    """Give a parameter or result the type that the English gives it. Other names for one type are alike,
    such as `str` and `string`. Where a class may stand for the type, or one side only adds a like one
    such as `tuple` to `list`, this is a hint.
    """
    pair = pair_of(page)
    for typed in typed_pairs(page):
        if not (found := _difference(typed)):
            continue
        here, there, is_sure = found
        if typed.ours.has_foreign_words and not kinds_in(" ".join(here)):
            continue  # they may name the type that seems to be missing
        if typed.name is None:
            said = Message("The types differ")
        elif typed.name == RESULT:
            said = Message("The type of the result differs")
        else:
            said = Message("The type of {name} differs", name=shown(typed.name))
        span = Span(typed.ours.start, typed.ours.start + len(typed.ours.written))
        yield Problem(span, pair.differs(said, here, there), severity=None if is_sure else Severity.HINT)


RULES = [drift_type]
