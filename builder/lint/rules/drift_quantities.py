"""What the words around a number make of it: a limit, a measure, a place in an order, or a count of one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.languages.numbers import Number, unmatched
from builder.lint.rule import Problem
from builder.lint.rules.drift_pair import Pair
from builder.lint.rules.drift_passages import Subject, Translated
from builder.markup.document import Span

_MORE = r"(?:greater|larger|bigger|more|higher)\s+than|[大多高][于於]|超[过過]|>|\\gt"
_LESS = r"(?:less|smaller|fewer|lower)\s+than|[小少低][于於]|<|\\lt"
_OR_EQUAL = r"(?:\s+or\s+equals?(?:\s+to)?|或?者?等[于於]|=)"
_EQUAL_OR = r"(?:equals?(?:\s+to)?\s+or\s+|等[于於]或者?)"
_AT_LEAST = r"at least|至少[为是有]?|≥|\\geq?"
_AT_MOST = r"at most|(?:至多|最多)[为是有]?|≤|\\leq?"
# "Not less than 0" and "at least 0" part the numbers at the same place, just under 0.
_LIMIT = re.compile(
    rf"(?<![-=<>])(?:不能?|not?\s+(?:be\s+)?)?(?:(?P<under>(?:{_MORE}){_OR_EQUAL}|{_EQUAL_OR}(?:{_MORE})|{_AT_LEAST}|{_LESS})"
    rf"|(?P<over>(?:{_LESS}){_OR_EQUAL}|{_EQUAL_OR}(?:{_LESS})|{_AT_MOST}|{_MORE}))[\s`]{{0,4}}\Z",
    re.IGNORECASE,
)
_LIMIT_AFTER = re.compile(r" ?(?:(?P<under><=|≤|>(?!=))|(?P<over>>=|≥|<(?![=/]|br)))")
_SIGN_OF_A_LIMIT = re.compile(r"[于於超至最<>≤≥\\]|than|at (?:least|most)")  # which is much quicker to find
_REACH = 50  # characters
_ORDINAL = re.compile(r"(?<=[Tt]he\s)(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)\b")
_AXIS = re.compile(r"\s+(?:dim|axis)")
_HAS_ONE = re.compile("(?<=[有含])一(?=[个個])")
_NTH = re.compile(r"(?<!倒[数數])第[ `]{0,3}\Z")
_ONE = re.compile(r"\b(?:one|single)(?=\s+(?!(?:of|or|and|is|can|to|by|that|which|in|for|with)\b)[a-z])")


class Side(NamedTuple):
    text: str
    numbers: Sequence[Number]


class Difference(NamedTuple):
    here: Span
    there: Span
    is_sure: bool = True


def _limits(side: Side) -> dict[Decimal, dict[str | None, Span]]:
    limits: dict[Decimal, dict[str | None, Span]] = {}
    for number in side.numbers if _SIGN_OF_A_LIMIT.search(side.text.lower()) else ():
        before = _LIMIT.search(side.text, max(number.start - _REACH, 0), number.start)
        if found := before or _LIMIT_AFTER.match(side.text, number.end):
            span = Span(min(found.start(), number.start), max(found.end(), number.end))
            for amount in number.amounts:
                limits.setdefault(amount, {})[found.lastgroup] = span
    return limits


def _other_limits(ours: Side, theirs: Side, is_sure: bool) -> Iterator[Difference]:
    """One number that is a limit on both sides, but another: "greater than 0" and "at least 0"."""
    here = _limits(ours)
    for amount, there in _limits(theirs).items() if here else ():
        if amount in here and there.keys().isdisjoint(here[amount]):
            yield Difference(min(here[amount].values()), min(there.values()), is_sure)


def _lone_measures(one: Side, other: Side) -> dict[tuple[str, Decimal], Span]:
    shared = {measure for each in other.numbers for measure in each.measures}
    return {
        (measure.kind, amount): Span(each.start, each.end + len(each.unit))
        for each in one.numbers
        if each.measures and each.certain and shared.isdisjoint(each.measures)
        for measure in each.measures
        for amount in each.amounts
    }


def other_units(ours: Side, theirs: Side) -> Iterator[Difference]:
    there = _lone_measures(theirs, ours)
    return (
        Difference(span, there[key]) for key, span in _lone_measures(ours, theirs).items() if key in there
    )


def axes_from_zero(english: Side) -> list[Number]:
    """The 1 that "the second dimension" implies, as in `axis=1`."""
    return [
        replace(each, values=frozenset([max(each.amounts) - 1]))
        for each in english.numbers
        if _ORDINAL.match(english.text, each.start) and _AXIS.match(english.text, each.end)
    ]


def _other_ordinals(ours: Side, theirs: Side) -> Iterator[Difference]:
    """A translation may count from 0, so "the second" is also rightly 第 1."""
    there = [each for each in theirs.numbers if _ORDINAL.match(theirs.text, each.start)]
    here = [
        each for each in ours.numbers if there and _NTH.search(ours.text, max(each.start - 6, 0), each.start)
    ]
    if here and len(here) == len(there):
        stated = {value for each in theirs.numbers if each.certain for value in each.values}
        stated |= {max(each.amounts) - less for each in there for less in (0, 1)}
        for one, other in zip(here, there, strict=True):
            if stated.isdisjoint(one.values):
                axis = _AXIS.match(theirs.text, other.end)
                yield Difference(Span(one.start, one.end), Span(other.start, other.end), bool(axis))


def _other_counts(ours: Side, theirs: Side) -> Iterator[Difference]:
    """Neither "one" nor 一个 is surely a number, except where the other side has another in its place."""
    here, there = unmatched(ours.numbers, theirs.numbers), unmatched(theirs.numbers, ours.numbers)
    if len(here) + len(there) != 1:
        return
    [number] = here + there
    span, one, translated_one = (
        Span(number.start, number.end),
        _ONE.search(theirs.text),
        _HAS_ONE.search(ours.text),
    )
    if not number.in_words:
        return  # a number in digits that one side lacks is reported as that
    if here and one and not any(1 in each.values for each in ours.numbers):
        yield Difference(span, Span(*one.span()), is_sure=False)
    elif there and translated_one and not one:
        yield Difference(Span(*translated_one.span()), span, is_sure=False)


def quantity_problem(pair: Pair, passage: Translated, ours: Side, theirs: Side) -> Problem | None:
    if not ours.numbers or not theirs.numbers:
        return None
    # Free prose says "later than 5.4" for "5.4 or later".
    is_exact = passage.subject not in (Subject.SUMMARY, Subject.PARAGRAPH)
    differences = chain(
        other_units(ours, theirs), _other_ordinals(ours, theirs), _other_limits(ours, theirs, is_exact)
    )
    if passage.subject is not Subject.SUMMARY:
        differences = chain(differences, _other_counts(ours, theirs))
    if not (found := next(differences, None)):
        return None
    here, there = (
        " ".join(side.text[start:end].replace("`", "").split())
        for side, (start, end) in ((ours, found.here), (theirs, found.there))
    )
    said = pair.differs(Message("The numbers differ"), [here], [there])
    return Problem(passage.span(*found.here), said, severity=None if found.is_sure else Severity.HINT)
