"""The title, headings and sections of a page that maps a PyTorch API, as its format guide asks for them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from builder.core.findings import Severity
from builder.core.messages import Message, comma_list
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.markup.document import Span
from builder.plugins.paddle.api_pages import has_api_page
from builder.plugins.paddle.mapping_page import MappedApi
from builder.plugins.paddle.page_kinds import MAPPING_PAGES, stem_of
from builder.plugins.paddle.rules.mapping_category import (
    CATEGORIES,
    COMPOSED,
    NO_PARAMETERS,
    is_category,
    rank_by_signatures,
    rank_of,
    rank_shown,
)
from builder.plugins.paddle.rules.mapping_subject import mapping_of, namesake_of, subject_of

_NO_EXAMPLE = re.compile("[不无]需要转写|无转写方式|无法转写")
_LONGEST_ADDRESS = 1000  # the pattern below takes quadratic time
_PAGE_NAME = re.compile(r"/generated/([\w.]+)\.html|/api/((?:\w+/)+\w+?)(?:_cn|_en)\.html")


@rule(Severity.WARNING, on=MAPPING_PAGES, covers=("prose", "terms"), covered_by=("unfilled-place",))
def mapping_title(page: Page) -> Iterator[Problem]:
    """A mapping page's title is one of the guide's categories in brackets, then the API that the file
    is named for.
    """
    mapping = mapping_of(page)
    if not mapping.title or not mapping.name:
        yield Problem(page.document.whole_line(0))
        return
    if not mapping.category:
        yield Problem(
            mapping.title.head,
            Message("This title lacks its category, as in “[ 仅参数名不一致 ]”."),
        )
    elif not is_category(page, written := mapping.category.text):
        meant = rank_of(mapping)
        said = Message(
            "“{written}” is not a category. They are: {categories}.",
            written=shown(written),
            categories=comma_list(CATEGORIES),
        )
        start = mapping.category.span.start
        yield Problem(
            Span(start, start + len(page.document.read(mapping.category.span).rstrip())),
            said,
            None if meant is None else CATEGORIES[meant],
        )
    if page.input.placed and mapping.name.text != stem_of(page):
        said = Message(
            "The title names {text}, but the file is for {stem}.",
            text=shown(mapping.name.text),
            stem=stem_of(page),
        )
        yield Problem(mapping.name.span, said)


def _name_to_head(page: Page, ours: MappedApi) -> str | None:
    """If the signature is that of PyTorch's namesake, a heading that differs is the one that is wrong."""
    signed = [each.name for each in ours.signatures]
    return signed[0] if signed != [ours.name] and signed == [namesake_of(page)] else None


def _heading_faults(page: Page, side: MappedApi, expected: str | None) -> Iterator[Problem]:
    if expected and side.name != expected:
        said = Message(
            "This heading names {name}, but the page is for {expected}.",
            name=shown(side.name),
            expected=shown(expected),
        )
        yield Problem(side.name_span, said)
    for signature in side.signatures:
        if signature.name != side.name and signature.name != expected:
            said = Message(
                "This signature names {name}, but its heading {heading}.",
                name=shown(signature.name),
                heading=shown(side.name),
            )
            yield Problem(signature.name_span, said)
        elif expected and signature.name == side.name and side.name != expected:
            said = Message(
                "This signature names {name}, but the page is for {expected}.",
                name=shown(signature.name),
                expected=shown(expected),
            )
            yield Problem(signature.name_span, said)
        elif signature.unreadable and page.document.read(signature.unreadable) in "(（），":
            yield Problem(
                signature.unreadable,
                Message("This part of the signature is not valid Python.", context="on a mapping page"),
            )


@rule(Severity.WARNING, on=MAPPING_PAGES, covered_by=("unfilled-place",))
def mapping_heading(page: Page) -> Iterator[Problem]:
    """The first heading and signature name the API that the file is named for, and the second pair
    agree too. If the title names the same other API as they do, only `mapping-title` reports it.
    """
    mapping = mapping_of(page)
    if mapping.theirs:
        yield from _heading_faults(page, mapping.theirs, subject_of(page))
    if mapping.ours:
        yield from _heading_faults(page, mapping.ours, _name_to_head(page, mapping.ours))


def _missing_link(page: Page, side: MappedApi) -> Problem:
    is_ours = side is mapping_of(page).ours and page.input.has_repository
    has_no_page = is_ours and not page.ask(has_api_page, page.input.language, side.name)
    said = Message("This heading has no link to the API's page.")
    severity = Severity.HINT if has_no_page else None
    return Problem(side.name_span, said, severity=severity, reach=side.heading.head)


@rule(Severity.WARNING, on=MAPPING_PAGES, covers=("empty-link",))
def mapping_link(page: Page) -> Iterator[Problem]:
    """Each API's heading links to that API's own page. Where the site has none for it, a missing link is
    a hint.
    """
    mapping = mapping_of(page)
    for side in filter(None, (mapping.theirs, mapping.ours)):
        if not side.url or side.url.start == side.url.end:
            yield _missing_link(page, side)
            continue
        url = unquote(page.document.read(side.url)).replace("\\", "")
        linked = _PAGE_NAME.search(url, 0, _LONGEST_ADDRESS)
        last = (linked[1] or linked[2]).replace("/", ".").rpartition(".")[2] if linked else ""
        fitting = {"overview", *(part.strip("_") for part in side.name.lower().split("."))}
        if last and last.lower().removesuffix("__upper").strip("_") not in fitting:
            said = Message(
                "This link leads to the page of {last}, not of {name}.",
                last=shown(last),
                name=shown(side.name),
            )
            yield Problem(side.url, said)


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_sections(page: Page) -> Iterator[Problem]:
    """A page has 参数映射 unless it is 无参数, 组合替代实现 or 仅 API 调用方式不一致, and 转写示例 where
    something must be rewritten.
    """
    mapping = mapping_of(page)
    rank, sections = rank_of(mapping), mapping.sections
    for name, right in (("table", "参数映射"), ("examples", "转写示例")):
        words = sections[name].argument if name in sections else None
        if words and not page.text.startswith(right, words.start):
            span = Span(words.start, words.start + len(right))
            yield Problem(span, Message("This heading should read “{right}”.", right=right), right)
    if mapping.table and (not mapping.rows or page.derived(rank_shown) == NO_PARAMETERS):
        said = Message("This table maps nothing. A page with no parameters has no 参数映射.")
        yield Problem(sections.get("table", mapping.table).head, said)
    if rank is None or not mapping.category:
        return
    has_table = mapping.table or "table" in sections
    if NO_PARAMETERS < rank < COMPOSED and not has_table and rank_by_signatures(page) is None:
        said = Message("A page of this category needs a 参数映射 table.")
        yield Problem(mapping.category.span, said)
    to_rewrite = [
        row
        for row in mapping.rows
        if "需要转写" in row.remark.text and not _NO_EXAMPLE.search(row.remark.text)
    ]
    if "examples" not in sections and (rank == COMPOSED or to_rewrite):
        span = to_rewrite[0].remark.span if to_rewrite else mapping.category.span
        yield Problem(
            span,
            Message("This needs rewriting, but the page has no 转写示例."),
        )


RULES = [mapping_title, mapping_heading, mapping_link, mapping_sections]
