"""The title, headings and sections of a page that maps a PyTorch API, as its format guide asks for them."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from builder.core.findings import Severity
from builder.core.messages import Message, comma_list
from builder.core.text import shown
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.markup.document import Span
from builder.plugins.docstrings.lookups import english_api
from builder.plugins.paddle.mapping_guide import guide_has_category
from builder.plugins.paddle.mapping_page import MappedApi, MappingPage, MappingRow
from builder.plugins.paddle.page_kinds import (
    MAPPING_PAGES,
    as_mapping_page,
    stem_of,
)

# In the guide's order: where two apply, the later one is the page's.
CATEGORIES = (
    "无参数",
    "参数完全一致",
    "仅参数名不一致",
    "paddle 参数更多",
    "参数默认值不一致",
    "torch 参数更多",
    "输入参数用法不一致",
    "输入参数类型不一致",
    "返回参数类型不一致",
    "组合替代实现",
    "可删除",
    "功能缺失",
    "仅 API 调用方式不一致",  # outside that order: its parameters need no table
)
NO_PARAMETERS, IDENTICAL, RENAMED, OURS_MORE, DEFAULTS, THEIRS_MORE = range(6)
COMPOSED = CATEGORIES.index("组合替代实现")
_SQUEEZED = {name.replace(" ", ""): rank for rank, name in enumerate(CATEGORIES)}
_LOOSELY = {name.lower().removeprefix("仅"): rank for name, rank in _SQUEEZED.items()}
# What a summary claims, and the categories that can bear it out.
_CLAIMS = [
    (re.compile(r"(?i)torch ?(?:相比 ?paddle ?支持更多|参数更多)"), range(THEIRS_MORE, COMPOSED)),
    (re.compile(r"(?i)paddle ?(?:相比 ?pytorch ?支持更多|参数更多)"), range(OURS_MORE, COMPOSED)),
    (re.compile(r"仅参数名不(?:一致|同)"), range(RENAMED, RENAMED + 1)),
    (re.compile(r"参数(?:和用法)?完全一致"), range(IDENTICAL + 1)),
    (re.compile(r"[，均]无参数"), (NO_PARAMETERS, CATEGORIES.index("返回参数类型不一致"))),
]
_NO_EXAMPLE = re.compile("[不无]需要转写|无转写方式|无法转写")
_LONGEST_ADDRESS = 1000  # the pattern below takes quadratic time
_PAGE_NAME = re.compile(r"/generated/([\w.]+)\.html|/api/((?:\w+/)+\w+?)(?:_cn|_en)\.html")


def mapping_of(page: Page) -> MappingPage:
    mapping = page.derived(as_mapping_page)
    assert mapping
    return mapping


def subject_of(page: Page) -> str | None:
    """The API that the page is for. Where all its own names agree, it is the file that is misnamed."""
    mapping = mapping_of(page)
    titled, theirs = mapping.name.text if mapping.name else None, mapping.theirs
    agree = theirs and {theirs.name, *(each.name for each in theirs.signatures)} == {titled}
    return titled if agree or not page.input.placed else stem_of(page)


def namesake_of(page: Page) -> str | None:
    """Paddle's API of the same name as PyTorch's, if it has one."""
    subject = subject_of(page) or ""
    if not subject.startswith("torch."):
        return None
    name = page.profile.api.package + subject.removeprefix("torch")
    return name if page.ask(english_api, name, []).main else None


def rank_of(mapping: MappingPage) -> int | None:
    """Of a misspelt category too, and of one as an older guide spells it."""
    written = mapping.category.text if mapping.category else ""
    return _LOOSELY.get(written.lower().replace(" ", "").removeprefix("仅").replace("pytorch", "torch"))


def _is_category(page: Page, written: str) -> bool:
    return written.replace(" ", "") in _SQUEEZED or page.ask(guide_has_category, written)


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
    elif not _is_category(page, written := mapping.category.text):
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


def rank_shown_by(rows: list[MappingRow]) -> int:
    """The least category that a table's rows allow."""
    rank = IDENTICAL
    for row in rows:
        theirs, ours = row.theirs.names, row.ours.names
        if theirs and row.ours.is_vacant:
            rank = max(rank, THEIRS_MORE)
        elif "默认值不一致" in row.remark.text or "默认值不同" in row.remark.text:
            rank = max(rank, DEFAULTS)
        elif ours and row.theirs.is_vacant and ours != ["name"]:
            rank = max(rank, OURS_MORE)
        elif theirs and ours and theirs != ours:
            rank = max(rank, RENAMED)
    return rank


def _rank_by_signatures(mapping: MappingPage) -> int | None:
    """For a page with no table: whether there is anything to map."""
    if not (mapping.theirs and mapping.theirs.signatures and mapping.ours and mapping.ours.signatures):
        return None
    theirs = [name for name in mapping.theirs.signatures[0].names if name != "self"]
    return None if theirs or set(mapping.ours.signatures[0].names) - {"name", "self"} else NO_PARAMETERS


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_category(page: Page) -> Iterator[Problem]:
    """The category follows from the table. Where several apply, it is the last in the guide's list."""
    mapping = mapping_of(page)
    rank = rank_of(mapping)
    if rank is None or not mapping.category or rank > THEIRS_MORE:
        return
    least = rank_shown_by(mapping.rows) if mapping.rows else _rank_by_signatures(mapping)
    if least is None or least == rank or (least < rank == DEFAULTS):
        return
    said = Message(
        "By its parameters this page is “{least}”, not “{category}”.",
        least=CATEGORIES[least],
        category=CATEGORIES[rank],
    )
    yield Problem(mapping.category.span, said)


def _against_the_claim(mapping: MappingPage, ranks: Collection[int]) -> Message | None:
    """`ranks` are the categories that bear the summary out. If the table does, the category is wrong."""
    rank = rank_of(mapping)
    shown_rank = rank_shown_by(mapping.rows) if mapping.rows else _rank_by_signatures(mapping)
    if (
        rank is not None
        and rank < COMPOSED
        and rank not in ranks
        and (shown_rank not in ranks or rank > THEIRS_MORE)
    ):
        return Message("This summary does not fit the category “{category}”.", category=CATEGORIES[rank])
    if shown_rank is not None and shown_rank not in ranks and (rank is None or rank <= THEIRS_MORE):
        return Message(
            "This summary does not fit the parameters, which are “{category}”.",
            category=CATEGORIES[shown_rank],
        )
    # A page of PyTorch's category may speak of Paddle's own parameters too, but only if there are some.
    claims_ours = OURS_MORE in ranks and shown_rank == THEIRS_MORE
    if claims_ours and all(row.theirs.names for row in mapping.rows):
        return Message("By the table, it is PyTorch that has more parameters.")
    return None


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_summary(page: Page) -> Iterator[Problem]:
    """The one-sentence summary agrees with the category and the table, and ends in punctuation."""
    mapping = mapping_of(page)
    summary = mapping.summary
    if not summary:
        return
    claims = ((claim.search(page.prose, summary.start, summary.end), ranks) for claim, ranks in _CLAIMS)
    found, ranks = next(((found, ranks) for found, ranks in claims if found), (None, ()))
    if found and (said := _against_the_claim(mapping, ranks)):
        yield Problem(Span(*found.span()), said)
    if page.prose[summary.end - 1].isalnum():
        yield Problem(
            Span(summary.end - 1, summary.end),
            Message("This summary lacks its closing punctuation."),
        )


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


@rule(Severity.WARNING, on=MAPPING_PAGES, covers=("empty-link",))
def mapping_link(page: Page) -> Iterator[Problem]:
    """Each API's heading links to that API's own page."""
    mapping = mapping_of(page)
    for side in filter(None, (mapping.theirs, mapping.ours)):
        if not side.url or side.url.start == side.url.end:
            yield Problem(
                side.name_span,
                Message("This heading has no link to the API's page."),
                reach=side.heading.head,
            )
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
    if mapping.table and not mapping.rows:
        said = Message("This table maps nothing. A page with no parameters has no 参数映射.")
        yield Problem(sections.get("table", mapping.table).head, said)
    if rank is None or not mapping.category:
        return
    has_table = mapping.table or "table" in sections
    if NO_PARAMETERS < rank < COMPOSED and not has_table and _rank_by_signatures(mapping) is None:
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


RULES = [mapping_title, mapping_category, mapping_summary, mapping_heading, mapping_link, mapping_sections]
