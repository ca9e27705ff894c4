"""Sets each type that a page gives beside the one that its English gives to the same thing."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from builder.lint.cover import Cover
from builder.lint.page import Page
from builder.lint.rules.drift_facts import is_code
from builder.lint.rules.drift_guides import GuideSection, matched_sections
from builder.lint.rules.drift_pair import Described, pair_of
from builder.lint.rules.drift_passages import Translated, translated_passages
from builder.markup.document import Span
from builder.plugins.docstrings.declared_types import Declaration, Form, declarations
from builder.plugins.docstrings.listed_values import typed_passages
from builder.plugins.docstrings.written_types import (
    WrittenType,
    declared_type,
    is_only_a_type,
    is_surely_a_type,
    type_names,
    type_of,
)


class Typed(NamedTuple):
    """A parameter, result or cell, with its type and its description on each side."""

    name: str | None  # None where the type stands by itself, as in a cell
    ours: WrittenType  # its `start` is in the page
    theirs: WrittenType | None
    text: str
    english: str


def _by_name(
    ours: Iterable[Declaration], theirs: Iterable[Declaration], in_page: Callable[[int], int]
) -> Iterator[Typed]:
    """A name that is declared several times is compared in order, unless the types only changed places."""
    sides: dict[tuple[str, str | None, bool], tuple[list[Declaration], list[Declaration]]] = {}
    for side, found in enumerate((ours, theirs)):
        for each in found:
            if each.form is not Form.ENTRY or is_surely_a_type(declared_type(each).written):
                key = each.owner, each.name, each.form is Form.ANNOTATION
                sides.setdefault(key, ([], []))[side].append(each)
    for here, there in sides.values():
        names = [
            sorted(sorted(type_names(declared_type(each).written)) for each in side) for side in (here, there)
        ]
        if len(here) == len(there) and names[0] != names[1]:
            for one, other in zip(here, there, strict=True):
                declared = declared_type(one, in_page(one.start))
                yield Typed(one.name, declared, declared_type(other), one.line, other.line)


def _of_an_api(each: Described, passages: Iterable[Translated]) -> Iterator[Typed]:
    def in_page(start: int) -> int:
        return each.chinese.in_page(Span(start, start)).start

    # An API's entries are among its passages.
    ours, theirs = (
        {(one.name, one.form): one._replace(owner="") for one in declarations(text, with_entries=False)}
        for text in (each.chinese.text, each.english.text)
    )
    for passage in passages:
        key = passage.parameter, Form.FIELD
        if field := ours.pop(key, None):
            here = declared_type(field, in_page(field.start))
        elif written := type_of(passage.text, passage.subject):
            here = replace(written, start=passage.start + written.start)
        else:
            continue
        there = declared_type(theirs[key]) if key in theirs else type_of(passage.english, passage.subject)
        yield Typed(passage.parameter, here, there, passage.text, passage.english)
    yield from _by_name(ours.values(), theirs.values(), in_page)


def _of_apis(page: Page) -> Iterator[Typed]:
    passages: dict[Span, list[Translated]] = {}
    for passage in page.derived(typed_passages):
        if passage.described:
            passages.setdefault(passage.described.anchor, []).append(passage)
    for each in pair_of(page).described:
        yield from _of_an_api(each, passages.get(each.anchor, ()))


def _declared_in(section: GuideSection) -> Iterator[Declaration]:
    listings = Cover(("", Span(each.start, each.end)) for each in section.blocks if is_code(each))
    for each in declarations(section.text):
        start = section.span.start + each.start
        if not listings.holds("", start):
            yield each._replace(start=start)


def _of_a_guide(page: Page) -> Iterator[Typed]:
    for match in matched_sections(page):
        yield from _by_name(_declared_in(match.ours), _declared_in(match.theirs), lambda start: start)
    for cell in translated_passages(page):
        if cell.is_cell and is_only_a_type(cell.text) and is_only_a_type(cell.english):
            ours = WrittenType(cell.text, cell.start, is_declared=True)
            yield Typed(None, ours, WrittenType(cell.english, 0, is_declared=True), cell.text, cell.english)


def typed_pairs(page: Page) -> Iterator[Typed]:
    return chain(_of_apis(page), _of_a_guide(page))
