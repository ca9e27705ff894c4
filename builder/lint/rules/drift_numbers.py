"""Numbers, dimensions and ranges that differ between a passage and its English."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from functools import cache, cached_property, lru_cache
from itertools import islice, product
from typing import NamedTuple

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.languages.numbers import Number, as_written, numbers_in, unmatched
from builder.lint.cover import Cover
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.rules.drift_constants import constant_problem
from builder.lint.rules.drift_pair import Pair, pair_of
from builder.lint.rules.drift_passages import Subject, Translated, running_text, translated_passages
from builder.lint.rules.drift_quantities import Side, axes_from_zero, quantity_problem
from builder.lint.rules.drift_stated_defaults import default_problem, signature_default
from builder.markup.document import Span

_DIMENSION = re.compile(
    r"[`\s]{0,3}[-－]? ?(?:[Dd](?![A-Za-z])|[Dd]imension|dims?\b|[维維](?!度的?大小)|次元)"
)
_DATA = re.compile("tensor|input|array|张量|数组|输入", re.IGNORECASE)
_AN_AXIS = re.compile(r"(?:第|最后|最後|前|后|last|first)[ `]*\Z")
_RANGE = re.compile(r"[\[(（][^\[\]()（）,，\n]{1,20}[,，][^\[\]()（）,，\n]{1,20}[\])）]")
_BRACKETED = re.compile(r"[\[(（]([^\[\]()（）\n,，]{1,20}+(?:[,，][^\[\]()（）\n,，]{1,20}+){1,7})[\])）]")
_MOST_BRACKETED = 50
_ROUNDINGS = Context(3), Context(4)
_OF_A_RANGE = re.compile(r"\b(?:range|interval)\b")


@lru_cache(maxsize=64)  # a page's earlier version is linted next, and much is stock wording
def _numbers(text: str, language: str) -> Sequence[Number]:
    """A long fraction also stands for its first digits, since a page may round 1 / 3."""
    numbers = numbers_in(text, language)
    for at, number in enumerate(numbers):
        if number.in_words or number.end - number.start < 4:
            continue
        fractions = [each for each in number.values if isinstance(each, Decimal) and abs(each) < 10]
        rounded = {rounding.plus(each) for each in fractions for rounding in _ROUNDINGS}
        numbers[at] = replace(number, values=number.values | rounded) if rounded - number.values else number
    return numbers


@dataclass(frozen=True)
class _Side:
    text: str  # its running text
    whole: str  # with its formulas and code
    language: str

    @cached_property
    def stated(self) -> Sequence[Number]:
        return _numbers(self.text, self.language)

    def lacks(self, numbers: Sequence[Number], implied: Sequence[Number]) -> list[Number]:
        """Code is full of numbers, so it is read only when one is looked for."""
        if not any(each.certain for each in numbers):
            return []
        every = self.stated if self.whole == self.text else _numbers(self.whole, self.language)
        return unmatched(numbers, [*every, *implied])

    def dimensions(self) -> list[Number]:
        return [
            each
            for each in self.stated
            if _DIMENSION.match(self.text, each.end)
            and not _AN_AXIS.search(self.text, max(each.start - 8, 0), each.start)
        ]

    def is_of_data(self, number: Number) -> bool:
        return bool(_DATA.search(self.text, number.end, number.end + 25))

    def bounds(self) -> list[Number]:
        if not self.stated or not _RANGE.search(self.text):
            return []
        ranges = Cover(("", Span(*found.span())) for found in _RANGE.finditer(self.text))
        return [each for each in self.stated if ranges.holds("", each.start)]

    def written(self, numbers: Sequence[Number]) -> list[str]:
        return list(dict.fromkeys(as_written(each, self.text) for each in numbers))


def _in_digits(numbers: Sequence[Number]) -> list[Number]:
    return [each for each in numbers if each.certain and not each.in_words]


class _Bracketed(NamedTuple):
    """A range or a shape."""

    items: tuple[str, ...]
    closed: tuple[bool, bool]  # whether each end has a square bracket


def _bracketed(text: str) -> dict[_Bracketed, re.Match[str]]:
    return {
        _Bracketed(
            tuple(re.split("[,，]", re.sub(r"[\s\\`]|\.0\b", "", found[1]).lower())),
            (found[0][0] == "[", found[0][-1] == "]"),
        ): found
        for found in islice(_BRACKETED.finditer(text), _MOST_BRACKETED)
    }


def _bracket_problem(pair: Pair, passage: Translated) -> Problem | None:
    """The same items in another order, or the same bounds with another end left open."""
    if not (ours := _bracketed(passage.words)):
        return None
    theirs = _bracketed(passage.english_words)
    our_items, their_items = ({each.items for each in side} for side in (ours, theirs))
    for here, there in product(ours, theirs):
        if here in theirs or there in ours:
            continue
        if here.items == there.items:
            # Round brackets may as well be a tuple's, unless one end is square.
            is_sure = len(set(here.closed)) > 1 or len(set(there.closed)) > 1
            is_range = len(here.items) == 2 and not any("inf" in each for each in here.items)
            differs = is_range and (is_sure or bool(_OF_A_RANGE.search(passage.english_words)))
        else:
            is_sure = False
            is_reordered = sorted(here.items) == sorted(there.items)
            is_a_shape = not any(each.isalpha() and len(each) > 2 for each in here.items)  # not (int, str)
            is_unknown = here.items not in their_items and there.items not in our_items
            differs = is_reordered and is_a_shape and is_unknown
        if differs:
            said = pair.differs(Message("The ranges or shapes differ"), [ours[here][0]], [theirs[there][0]])
            return Problem(
                passage.span(*ours[here].span()), said, severity=None if is_sure else Severity.HINT
            )
    return None


def _number_problem(
    pair: Pair, passage: Translated, language: str, anywhere: Callable[[str, str], list[Number]]
) -> Problem | None:
    ours = _Side(passage.words, passage.text, language)
    theirs = _Side(passage.english_words, passage.english, pair.language.base)

    def problem(said: Message, here: list[Number], there: list[Number], is_sure: bool) -> Problem:
        span = passage.span(here[0].start, here[0].end) if here else passage.first_line
        message = pair.differs(said, ours.written(here), theirs.written(there))
        return Problem(span, message, severity=None if is_sure else Severity.HINT)

    if not ours.stated and not any(each.certain for each in theirs.stated):
        return None
    implied = numbers_in(signature_default(passage), "en")
    english = Side(theirs.text, theirs.stated)
    only_here = theirs.lacks(ours.stated, implied + axes_from_zero(english))
    only_there = ours.lacks(theirs.stated, implied)
    is_retold = passage.subject is Subject.SUMMARY
    for said, of_kind in (
        (Message("The dimensions differ"), _Side.dimensions),
        (Message("The ranges or shapes differ"), _Side.bounds),
    ):
        one, other = of_kind(ours), of_kind(theirs)
        here, there = unmatched(one, other), unmatched(other, one)
        if here and there:
            is_sure = len(one) == len(other) or (here[0] in only_here and there[0] in only_there)
            # A 1-D convolution gives a 3-D tensor.
            is_sure = is_sure and ours.is_of_data(here[0]) == theirs.is_of_data(there[0])
            return problem(said, here, there, is_sure)
    said = Message("The numbers differ")
    if only_here and only_there:
        is_swap = len(ours.written(only_here)) == len(theirs.written(only_there)) == 1
        in_digits = not only_here[0].in_words and not only_there[0].in_words
        return problem(said, only_here, only_there, is_swap and in_digits and not is_retold)
    if found := quantity_problem(pair, passage, Side(ours.text, ours.stated), english):
        return found
    here, there = _in_digits(ours.stated), _in_digits(theirs.stated)
    if len(here) == len(there):
        # The new number may be one that the passage has elsewhere too.
        changed = [(one, other) for one, other in zip(here, there, strict=True) if unmatched([one], [other])]
        if len(changed) == 1:
            return problem(said, [changed[0][0]], [changed[0][1]], is_sure=False)
    # A sentence may have moved to another passage.
    dimensions = set(ours.dimensions())
    here = [each for each in only_here if not each.in_words or each in dimensions]
    there = [] if is_retold else _in_digits(only_there)
    if is_retold or passage.subject is Subject.PARAGRAPH:
        here = here and unmatched(here, anywhere(passage.all_english, pair.language.base))
    there = there and unmatched(there, anywhere(passage.all_text, language))
    return problem(said, here, there, is_sure=False) if here or there else None


@rule(Severity.WARNING)
def drift_number(page: Page) -> Iterator[Problem]:
    """Give the same numbers, units, limits, dimensions, ranges, defaults and constants as the English.
    They are read however each language writes them, so 2-D, 二维 and two are alike. Where only one side has
    a number, or the English looks wrong, this is only a hint.
    """
    pair, language = pair_of(page), page.profile.language(page.input.language).base
    anywhere = cache(lambda text, language: numbers_in(running_text(text), language))
    for passage in translated_passages(page):
        problem = (
            default_problem(pair, passage)
            or _number_problem(pair, passage, language, anywhere)
            or _bracket_problem(pair, passage)
        )
        if found := list(filter(None, (problem, constant_problem(pair, passage, page.language)))):
            yield min(found, key=lambda each: each.severity is Severity.HINT)


RULES = [drift_number]
