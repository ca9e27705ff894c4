"""Titles and tables. RST measures both in columns, and a Chinese character takes two."""

from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.page import Page
from builder.lint.rule import Problem, rule
from builder.lint.settings import Scope
from builder.markup.document import Block, Kind, Span
from builder.markup.grid_layout import laid_out
from builder.markup.realign import lengthened, spare_columns
from builder.markup.rst_tables import width


def _may_be_short(page: Page, title: Block) -> bool:
    """Such a title is drawn as it should be. One that Sphinx takes for text has no `name`."""
    has_house_underline = bool(title.name) and title.name == page.settings.member_underline
    return has_house_underline and title.start in page.derived(_member_starts)


def _member_starts(page: Page) -> set[int]:
    return {member.span.start for member in page.api.members} if page.api else set()


@rule(Severity.WARNING, on=Scope.RST, explains="Title (?:under|over)line too short|Possible title underline")
def short_underline(page: Page) -> Iterator[Problem]:
    """A title's underline must be as wide as the title, in which a Chinese character takes two columns.
    Where the house style lets a method's be short, this is a hint.
    """
    for _, span, title in page.document.flawed("short-underline"):
        assert isinstance(title, Block)
        has = span.end - span.start
        needs = has - spare_columns(page.document, title)
        said = Message(
            "This underline is too short. It has {has} columns, and the title needs {needs}.",
            has=has,
            needs=needs,
        )
        mends = has > 2 and (title.name or not title.parent)
        yield Problem(
            span,
            said,
            lengthened(page.document, title, 0) if mends else None,
            Severity.HINT if _may_be_short(page, title) else None,
            reach=Span(title.start, title.end),
            certain=bool(title.name) or page.is_east_asian(span),  # with no name, Sphinx takes it for text
        )


@rule(
    Severity.ERROR,
    on=Scope.RST,
    explains="Inconsistent title style|Title level inconsistent|Title overline|Missing matching underline"
    "|Incomplete section title|Unexpected section title or transition|Invalid section title",
)
def malformed_title(page: Page) -> Iterator[Problem]:
    """This line does not make a title. An underline stands directly below its text, an overline must
    match it, and a title may go only one level below the title before it.
    """
    for kind, span, block in page.document.flawed("title-level", "overline"):
        assert isinstance(block, Block)
        if kind == "title-level":
            said = Message("This underline's character skips a level of titles.")
        else:
            said = Message("This line has no title directly above it, and no matching line below.")
        yield Problem(span, said, reach=Span(block.start, span.end))


@rule(
    Severity.ERROR,
    on=Scope.RST,
    explains="Malformed table|Blank line required after table|Error with CSV data|Insufficient data supplied",
)
def malformed_table(page: Page) -> Iterator[Problem]:
    """This table does not line up, so the whole of it is left out. A Chinese character takes two columns."""
    document = page.document
    reported = set()
    for kind, span, table in document.flawed("table-row", "table-end", "csv"):
        assert isinstance(table, Block)
        if table in reported and kind != "csv":
            continue
        reported.add(table)
        reach = Span(table.start, table.end)
        has, needs = width(document.read(span)), table.lines[0].end - table.lines[0].start
        if kind == "csv":
            said = Message("An ASCII comma must follow a cell's closing quote, or the table is left out.")
            yield Problem(span, said, "," if document.read(span) == "，" else None, reach=reach)
        elif kind == "table-end":
            yield Problem(span, Message("This table has no bottom border."), reach=reach)
        elif table.name == "grid" and has != needs:
            said = Message(
                "This row does not fit the table, so the table is left out. It is {has} columns wide and "
                "the border {needs}: a Chinese character takes two.",
                has=has,
                needs=needs,
            )
            yield Problem(span, said, laid_out(document, table), reach=reach)
        else:
            yield Problem(span, fix=laid_out(document, table) if table.name == "grid" else None, reach=reach)


@rule(Severity.WARNING, on=Scope.MARKDOWN)
def extra_table_cell(page: Page) -> Iterator[Problem]:
    """This row has more cells than the header, so its end is dropped. Write a bar inside a cell as “\\|”."""
    for table in page.document.of_kind(Kind.TABLE):
        for row in table.rows[1:]:
            if extra := [cell for cell in row[len(table.rows[0]) :] if cell.start != cell.end]:
                yield Problem(Span(extra[0].start, extra[-1].end))


RULES = [short_underline, malformed_title, malformed_table, extra_table_cell]
