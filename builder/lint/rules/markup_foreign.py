"""One format's syntax in the other."""

import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.page import Page, has_han
from builder.lint.rule import Problem, rule
from builder.lint.settings import Scope
from builder.markup.document import Kind, Markup, Run, Span
from builder.markup.replacements import Replacement, insert
from builder.markup.rst_blocks import DIRECTIVE
from builder.markup.rst_inline import may_follow, may_precede
from builder.markup.rst_names import DIRECTIVES, ROLES
from builder.site.tex_macros import draws_dollars

_MARKDOWN_LINK = re.compile(
    r"(!?)\[([^\[\]\n]{1,200}+)\]\(((?:https?://|\.\.?/|#)[^\s()]{1,500}+|[\w/-]{1,200}+\.(?:md|html|png|jpg))\)"
)
_MARKDOWN_LINE = re.compile(
    r"(?P<fence>```+[\w+ ]*$)|(?P<heading>#{2,6} \S)|(?P<table>\|? *:?-{3,}+:? *\|[-:| ]*$)"
)
_VARIABLE = re.compile(r"\$[{(]?[A-Z]{2,}+_[A-Z]{2}")  # of a shell, as in $ROS_HOME
_DOLLAR_MATH = re.compile(r"\$\$?+(?=[^$\n]{0,200}?[\\_^])[^$\n\s][^$\n]{0,200}+(?<!\s)\$\$?")
_RST_ROLE = re.compile(r":({}):\Z".format("|".join(sorted(ROLES))))
_TIGHT_HEADING = re.compile(r"#{2,6}(?=[^\s#])")
_PIPE_RULE = re.compile(r"\|? *+:?-{2,}+:? *+\|[-:| ]*+")


def _as_rst_link(page: Page, link: re.Match[str]) -> list[Replacement] | None:
    start, end = link.span()
    if link[1] or not link[3].startswith("http") or not link[3].isascii() or set(link[2]) & set("`<>*\\"):
        return None
    before = "" if may_precede(page.text[start - 1 : start]) else " "
    after = "" if may_follow(page.text[end : end + 1]) else " "
    return [
        Replacement(Span(start, start + 1), f"{before}`"),
        Replacement(Span(link.end(2), link.start(3)), " <"),
        Replacement(Span(end - 1, end), f">`__{after}"),
    ]


@rule(
    Severity.ERROR,
    on=Scope.RST,
    explains="start-string without end-string|Line block ends without",
    covers=("prose", "unclosed-markup", "glued-markup", "padded-markup", "missing-blank-line"),
)
def markdown_in_rst(page: Page) -> Iterator[Problem]:
    """This is Markdown, which an RST page shows as it is."""
    document, text, prose = page.document, page.text, page.prose
    for link in _MARKDOWN_LINK.finditer(text) if "](" in text else ():
        if prose[link.start()] == text[link.start()]:
            said = Message("This is a Markdown link. In RST, write `text <address>`_.")
            if link[1]:
                said = Message("This is a Markdown picture. In RST, use “.. image::”.")
            span = Span(*link.span())
            yield Problem(span, said, _as_rst_link(page, link), certain=page.is_east_asian(span))
    for math in _DOLLAR_MATH.finditer(text) if "$" in prose else ():
        is_formula = prose[math.start()] == "$" and not has_han(math[0]) and not _VARIABLE.match(math[0])
        if is_formula and not page.ask(draws_dollars, page.input.language):
            yield Problem(
                Span(*math.span()),
                Message("This is Markdown's math. In RST, write :math:`…`."),
            )
    opened = None
    for block in document.blocks:
        for line in block.lines if block.kind in (Kind.PARAGRAPH, Kind.OTHER) else ():
            found = (
                text[line.start] in "`#|-:" and _MARKDOWN_LINE.match(text, line.start, line.end)
                if line.start != line.end
                else None
            )
            span = Span(line.start, line.end)
            if found and found["fence"]:
                if opened:
                    said = Message("This is a Markdown code fence. In RST, use “.. code-block::”.")
                    yield Problem(opened, said, reach=Span(opened.start, line.end))
                opened = None if opened else span
            elif found and not opened:
                yield Problem(span)


def _rst_inlines(page: Page, run: Run) -> Iterator[Problem]:
    for inline in run.inlines:
        if inline.kind is not Markup.CODE:
            continue
        if role := _RST_ROLE.search(page.text, max(inline.start - 12, run.start), inline.start):
            said = Message("“:{role}:” is an RST role, which Markdown shows as it is.", role=role[1])
            yield Problem(Span(role.start(), inline.end), said)
        elif page.text.startswith(">`_", inline.end - 2):
            said = Message("This is an RST link. In Markdown, write [text](address).")
            yield Problem(Span(inline.start, inline.end + 1), said)


@rule(Severity.ERROR, on=Scope.MARKDOWN, covers=("prose",))
def rst_in_markdown(page: Page) -> Iterator[Problem]:
    """This is RST, which a Markdown page shows as it is."""
    text = page.text
    for run in page.document.runs:
        if ":`" in run.text or ">`_" in run.text:
            yield from _rst_inlines(page, run)
        for line in run.lines if ".. " in run.text else ():
            directive = DIRECTIVE.match(text, line.start, line.end)
            is_label = text.startswith(".. _", line.start) and text[line.end - 1] == ":"
            if (is_label or (directive and directive[1] in DIRECTIVES)) and page.prose[line.start] == ".":
                yield Problem(Span(line.start, line.end))


@rule(Severity.ERROR, on=Scope.MARKDOWN)
def undrawn_block(page: Page) -> Iterator[Problem]:
    """This heading or table is shown as plain text. A heading needs a space after its hashes, and a table
    as many cells in its rule as in its header.
    """
    text = page.text
    for block in page.document.of_kind(Kind.PARAGRAPH):
        for line in block.lines:
            if hashes := _TIGHT_HEADING.match(text, line.start, line.end):
                said = Message("A heading needs a space after its hashes.")
                span, opens = Span(line.start, line.end), line is block.lines[0]
                if (
                    opens or not text[hashes.end()].islower()
                ):  # else a sentence wraps before a word like ##ing
                    yield Problem(
                        span, said, [insert(hashes.end(), " ")], certain=opens and page.is_east_asian(span)
                    )
            elif _PIPE_RULE.fullmatch(text, line.start, line.end):
                said = Message("This rule does not match a header row above it, so no table is drawn.")
                yield Problem(Span(line.start, line.end), said)


RULES = [markdown_in_rst, rst_in_markdown, undrawn_block]
