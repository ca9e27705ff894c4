"""Markdown that the live site, which is built with recommonmark, draws differently."""

import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.markup.document import Kind, Markup, Span
from builder.markup.markdown_inline import flanks, is_punctuation
from builder.markup.replacements import insert
from builder.plugins.paddle.page_kinds import (
    LIVE_MARKDOWN,
)

_UNDERSCORE = re.compile(r"(?<![\\_*])[_*](?![_*])")
_STRUCK = re.compile(r"~~[^~\s][^~\n]{0,200}+~~")


@rule(Severity.WARNING, on=LIVE_MARKDOWN)
def table_needs_blank_line(page: Page) -> Iterator[Problem]:
    """The live site draws a table only after a blank line. Here it will show the bars as text."""
    document = page.document
    for table in document.of_kind(Kind.TABLE):
        start = document.line_start(table.start)
        if start and not table.parent and document.read(document.whole_line(start - 1)).strip():
            yield Problem(table.head, fix=[insert(start, "\n")])


@rule(Severity.WARNING, on=LIVE_MARKDOWN)
def indented_table(page: Page) -> Iterator[Problem]:
    """The live site does not draw a table that is indented or quoted. Move it to the margin."""
    for table in page.document.of_kind(Kind.TABLE):
        if table.parent:
            yield Problem(table.head)


def _emphasis_in(page: Page, formulas: list[Span]) -> Span | None:
    """The first formula that opens what CommonMark, knowing no math, would take for emphasis."""
    text = page.text
    opened: dict[str, Span] = {}
    for formula in formulas:
        for mark in _UNDERSCORE.finditer(text, *formula):
            before, after = text[mark.start() - 1], text[mark.end() : mark.end() + 1] or " "
            opens, closes = flanks(before, after), flanks(after, before)
            if mark[0] == "_":
                opens, closes = (
                    opens and (not closes or is_punctuation(before)),
                    closes and (not opens or is_punctuation(after)),
                )
            if closes and mark[0] in opened:
                return opened[mark[0]]
            if opens:
                opened.setdefault(mark[0], formula)
    return None


@rule(Severity.WARNING, on=LIVE_MARKDOWN)
def math_becomes_emphasis(page: Page) -> Iterator[Problem]:
    """The live site turns the underscores or stars in this formula into emphasis, which breaks it. A space
    on each side of them prevents that.
    """
    document = page.document
    if not document.formulas:
        return
    groups = [[Span(block.start, block.end)] for block in document.of_kind(Kind.MATH)]
    groups += [
        [Span(each.start, each.end) for each in run.inlines if each.kind is Markup.MATH]
        for run in document.runs
        if run.block.kind is not Kind.HTML
    ]
    for formulas in groups:
        if formula := _emphasis_in(page, formulas):
            yield Problem(formula)


@rule(Severity.WARNING, on=LIVE_MARKDOWN)
def myst_only_syntax(page: Page) -> Iterator[Problem]:
    """The preview draws this, but the live site's Markdown has no directives, roles, labels or
    strikethrough.
    """
    document = page.document
    yield from (Problem(block.head) for block in document.of_kind(Kind.DIRECTIVE))
    yield from (Problem(label.span) for label in document.labels)
    yield from (Problem(Span(*struck.span())) for struck in _STRUCK.finditer(page.prose))
    for run in document.runs if "}`" in page.text else ():
        yield from (
            Problem(Span(each.start, each.end)) for each in run.inlines if page.text[each.start] == "{"
        )


RULES = [table_needs_blank_line, indented_table, math_becomes_emphasis, myst_only_syntax]
