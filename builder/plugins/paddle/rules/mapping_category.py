"""The category of a mapping page, and the summary that repeats it, against the page's parameters."""

import re
from collections.abc import Collection, Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.markup.document import Span
from builder.plugins.paddle.mapping_guide import guide_has_category
from builder.plugins.paddle.mapping_page import MappedApi, MappingCell, MappingPage, MappingRow
from builder.plugins.paddle.page_kinds import MAPPING_PAGES
from builder.plugins.paddle.rules.mapping_subject import (
    mapping_of,
    parameters_of,
    parameters_of_the_function,
    receiver_of,
    rows_that_belong,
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


def rank_of(mapping: MappingPage) -> int | None:
    """Of a misspelt category too, and of one as an older guide spells it."""
    written = mapping.category.text if mapping.category else ""
    return _LOOSELY.get(written.lower().replace(" ", "").removeprefix("仅").replace("pytorch", "torch"))


def is_category(page: Page, written: str) -> bool:
    return written.replace(" ", "") in _SQUEEZED or page.ask(guide_has_category, written)


def _rank_of_rows(rows: list[MappingRow]) -> int:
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


def rank_by_signatures(page: Page) -> int | None:
    """For a page with no table: whether there is anything to map."""
    theirs, ours = mapping_of(page).theirs, mapping_of(page).ours
    if not (theirs and theirs.signatures and ours and ours.signatures):
        return None
    ours_to_map = set(ours.signatures[0].names) - {"name", "self", page.derived(receiver_of)}
    return None if ours_to_map or set(theirs.signatures[0].names) - {"self"} else NO_PARAMETERS


def _unlisted(side: MappedApi | None, cells: list[MappingCell]) -> set[str] | None:
    """The side's parameters that have no row. None where its signature cannot tell."""
    parameters = parameters_of(side)
    if parameters is None or any(each.stars for each in parameters.values()):
        return None
    # A row for what the signature lacks is most likely a missing one, misspelt.
    if any(cell.text.isascii() and not parameters.keys() >= set(cell.names) for cell in cells):
        return None
    return parameters.keys() - {name for cell in cells for name in cell.names} - {"self"}


def _rank_of_missing_rows(page: Page) -> int | None:
    mapping = mapping_of(page)
    theirs = _unlisted(mapping.theirs, [row.theirs for row in mapping.rows])
    ours = _unlisted(mapping.ours, [row.ours for row in mapping.rows])
    if theirs is None or ours is None:
        return None
    theirs -= parameters_of_the_function(page)
    ours = {name for name in ours if name != page.derived(receiver_of)}
    only_theirs, only_ours = theirs - ours, ours - theirs - {"name"}
    if only_theirs and only_ours:
        return None  # they may be one parameter under two names
    if only_theirs or only_ours:
        return THEIRS_MORE if only_theirs else OURS_MORE
    return IDENTICAL if theirs else NO_PARAMETERS


def rank_shown(page: Page) -> int | None:
    """The least category that the page's parameters allow, if they show one."""
    if not mapping_of(page).rows:
        return rank_by_signatures(page)
    rows = rows_that_belong(page)
    ranks = (_rank_of_rows(rows) if rows else None, _rank_of_missing_rows(page))
    return max((rank for rank in ranks if rank is not None), default=None)


@rule(Severity.WARNING, on=MAPPING_PAGES)
def mapping_category(page: Page) -> Iterator[Problem]:
    """The category follows from the table. Where several apply, it is the last in the guide's list."""
    mapping = mapping_of(page)
    rank = rank_of(mapping)
    if rank is None or not mapping.category or rank > THEIRS_MORE:
        return
    least = page.derived(rank_shown)
    if least is None or least == rank or (least < rank == DEFAULTS):
        return
    said = Message(
        "By its parameters this page is “{least}”, not “{category}”.",
        least=CATEGORIES[least],
        category=CATEGORIES[rank],
    )
    yield Problem(mapping.category.span, said)


def _against_the_claim(page: Page, ranks: Collection[int]) -> Message | None:
    """`ranks` are the categories that bear the summary out. If the table does, the category is wrong."""
    mapping = mapping_of(page)
    rank = rank_of(mapping)
    shown_rank = page.derived(rank_shown)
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
    if found and (said := _against_the_claim(page, ranks)):
        yield Problem(Span(*found.span()), said)
    if page.prose[summary.end - 1].isalnum():
        yield Problem(
            Span(summary.end - 1, summary.end),
            Message("This summary lacks its closing punctuation."),
        )


RULES = [mapping_category, mapping_summary]
