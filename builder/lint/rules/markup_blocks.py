"""Blank lines, indentation and white space."""

import re
from collections.abc import Iterator
from itertools import pairwise

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint.page import Page, has_han
from builder.lint.rule import Problem, rule
from builder.lint.settings import Scope
from builder.markup.api_page import read_entry
from builder.markup.document import OPAQUE, Block, Document, Kind, Line, Span
from builder.markup.replacements import Replacement, insert
from builder.markup.rst_blocks import ADORNMENT, BULLET, DIRECTIVE, ENUMERATOR
from builder.markup.rst_tables import GRID_BORDER

_TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]++$", re.MULTILINE)
_TABS = re.compile(r"\t[ \t]*")
_MARKER_AND_NO_BREAK_SPACE = re.compile(
    r"^[ \t\xa0]*+(?:[-*+]|[0-9]{1,3}\.|#{1,6}|\.\.(?: [\w:-]{1,40}::)?)(\xa0)", re.MULTILINE
)
_DANGLING_HYPHEN = re.compile(r"(?<=[a-z])-\n")
_UNDERINDENTED_LITERAL = re.compile(r"[^ ].*::")
_WIDE_LIST = re.compile(r"(\u3000[ \u3000]*+)(?=([-*+] )[^\n]*+\n\n?\1\2)")
_YEAR = re.compile(r"\(?\d{3}")  # or any other number too great for an item's
_RUN_IN_LIST = re.compile(r"\((?:a\) .{1,200}? \(b|1\) .{1,200}? \(2|i\) .{1,200}? \(ii)\) ")
_INITIAL = re.compile(r"[A-Z]\. [A-Z]")
_SENTENCE_ENDS = tuple("。：:.；;！？")
_NEEDS_BLANK = Message("A blank line must come between this line and the block above.")


def blank_line_before(document: Document, offset: int) -> list[Replacement]:
    return [insert(document.line_start(offset), "\n")]


def _opens_block(text: str, line: Span | Line) -> bool:
    if _YEAR.match(text, line.start, line.end):
        return False
    return any(each.match(text, line.start, line.end) for each in (BULLET, ENUMERATOR, DIRECTIVE))


def _ends_sentence(text: str, end: int, following: Span | Line) -> bool:
    """A full stop before a small letter or a digit may only end an abbreviation."""
    goes_on = text[following.start].islower() or text[following.start].isdigit()
    return text.endswith(_SENTENCE_ENDS, 0, end) and not (text[end - 1] in ".;" and goes_on)


def _is_plain(block: Block) -> bool:
    """Whether its lines are lines of the file, and not parts of a table's."""
    return not any(each.kind is Kind.TABLE or each.name == "csv-table" for each in block.ancestors())


def _swallowed(text: str, paragraph: Block) -> Iterator[tuple[Line, Message, bool]]:
    """A line that was meant to start a block, what became of it, and whether a blank line mends it."""
    lines = paragraph.lines
    items = [line for line in lines if text[line.start].isascii() and _opens_block(text, line)]
    for above, line in pairwise(lines):
        if not text[line.start].isascii():
            continue
        # An English sentence may wrap before a dash or an initial, so one such line makes no list.
        ends = _SENTENCE_ENDS if len(items) > 1 or has_han(text, above.start, above.end) else ":"
        introduced = text.endswith(ends, above.start, above.end)
        if DIRECTIVE.match(text, line.start, line.end):
            yield (
                line,
                Message("With no blank line above it, this directive is shown as text."),
                False,
            )
        elif GRID_BORDER.fullmatch(text, line.start, line.end):
            yield (
                line,
                Message("With no blank line above it, this table is shown as text."),
                False,
            )
        elif line.end - line.start > 3 and ADORNMENT.fullmatch(text, line.start, line.end):
            yield (
                above,
                Message("With no blank line above it, this title is shown as text."),
                True,
            )
        elif _RUN_IN_LIST.match(text, line.start, line.end) or (
            not introduced and _INITIAL.match(text, line.start, line.end)
        ):
            continue
        elif _opens_block(text, line) and (introduced or _opens_block(text, above)):
            said = Message("With no blank line above it, this list runs into the paragraph.")
            starts_above = not introduced and above is not lines[0]
            yield above if starts_above else line, said, introduced and not _opens_block(text, lines[0])


@rule(
    Severity.WARNING,
    on=Scope.RST,
    explains="ends without a blank line|Unexpected indentation",
    covers=("mistyped-directive",),
)
def missing_blank_line(page: Page) -> Iterator[Problem]:
    """Blocks are parted by blank lines. Without one, a list, title or directive runs into the text above."""
    document, text = page.document, page.text
    seen = set()
    for _, span, block in document.flawed("unindent"):
        assert isinstance(block, Block)
        if span not in seen and not _is_misaligned(document, span, block):
            if block.kind is Kind.TABLE and text[span.start] in "+|":
                continue
            # A blank line in the middle of a sentence would only silence the warning about it.
            is_over = _ends_sentence(text, block.end, span) or _opens_block(text, span)
            explicit = block.kind in (Kind.DIRECTIVE, Kind.TARGET, Kind.COMMENT, Kind.TABLE, Kind.CODE)
            holds_words = block.kind is Kind.COMMENT or (
                block.kind is Kind.DIRECTIVE and bool(block.children)
            )
            fix = (
                blank_line_before(document, span.start)
                if (is_over or explicit) and _is_plain(block)
                else None
            )
            yield Problem(span, _NEEDS_BLANK, fix, certain=is_over or not holds_words)
        seen.add(span)
    for paragraph in document.of_kind(Kind.PARAGRAPH):
        for line, said, mends in _swallowed(text, paragraph) if len(paragraph.lines) > 1 else ():
            fix = blank_line_before(document, line.start) if mends and _is_plain(paragraph) else None
            reach = Span(line.start, paragraph.end)
            parts_sentences = text[paragraph.start : line.start].rstrip().endswith(_SENTENCE_ENDS)
            certain = parts_sentences and page.is_east_asian(reach)
            yield Problem(Span(line.start, line.end), said, fix, reach=reach, certain=certain)
            break


def _ends_in_directive(text: str, paragraph: Block) -> bool:
    """One that `missing-blank-line` reports, which stops at a paragraph's first fault."""
    last = paragraph.lines[-1]
    if len(paragraph.lines) == 1 or not DIRECTIVE.match(text, last.start, last.end):
        return False
    return next((line for line, _, _ in _swallowed(text, paragraph)), None) == last


def _column(document: Document, offset: int) -> int:
    return len(document.text[document.line_start(offset) : offset].expandtabs())


def _is_misaligned(document: Document, line: Span, block: Block) -> bool:
    """Whether a line that ends a block too early lines up with nothing that could hold it."""
    column = _column(document, line.start)
    margins = {0, block.lines[0].column, *(each.lines[0].column for each in block.ancestors())}
    return _is_plain(block) and column not in margins


@rule(
    Severity.WARNING,
    on=Scope.RST,
    explains="ends without a blank line|Unexpected indentation|Literal block expected"
    "|Unexpected section title",
)
def bad_indentation(page: Page) -> Iterator[Problem]:
    """This line's indentation matches nothing above it, so it is drawn as a quotation or a new block."""
    document, text = page.document, page.text
    seen = set()
    for kind, span, block in document.flawed("unindent", "indent", "no-literal", "nested-title"):
        assert isinstance(block, Block)
        if span in seen:
            continue
        if kind == "indent":
            if block.kind is Kind.PARAGRAPH and _ends_in_directive(text, block):
                continue  # it is that directive's body
            listed = (
                _opens_block(text, span) and text.endswith(_SENTENCE_ENDS, 0, block.end) and _is_plain(block)
            )
            said = Message("This line is indented with no blank line above it.")
            yield Problem(span, said, blank_line_before(document, span.start) if listed else None)
        elif kind == "no-literal":
            yield Problem(
                span,
                Message("“::” promises an indented block of code, but none follows."),
                reach=Span(span.start, span.end + 3),
            )
        elif kind == "nested-title":
            yield Problem(
                span,
                Message("A title cannot be indented or stand inside another block."),
            )
        elif _is_misaligned(document, span, block):
            yield Problem(span, fix=_aligned(document, span, block))
        seen.add(span)
    for code in document.of_kind(Kind.CODE):
        margin = code.lines[0].column
        for line in code.verbatim:
            if 0 < line.column < margin and _UNDERINDENTED_LITERAL.fullmatch(text, line.start, line.end):
                yield Problem(
                    Span(line.start, line.end),
                    Message("This line is still inside the block of code above."),
                )
    if "\n\u3000" in text:
        yield from _lists_after_wide_spaces(document)


def _lists_after_wide_spaces(document: Document) -> Iterator[Problem]:
    """A lone line may as well name a quotation's author, or explain an asterisk."""
    for paragraph in document.of_kind(Kind.PARAGRAPH):
        if indent := _WIDE_LIST.match(document.text, document.line_start(paragraph.start)):
            said = Message("A full-width space does not indent, so this list is shown as text. Use spaces.")
            yield Problem(Span(*indent.span()), said)


def _aligned(document: Document, line: Span, block: Block) -> list[Replacement] | None:
    """Brings an item's next line under the item's text."""
    if block.kind is not Kind.ITEM or not block.argument or _opens_block(document.text, line):
        return None
    indent = Span(document.line_start(line.start), line.start)
    return [Replacement(indent, " " * _column(document, block.argument.start))]


@rule(Severity.WARNING, on=Scope.RST)
def accidental_definition(page: Page) -> Iterator[Problem]:
    """This line is indented further than the list item's text, so the line above is drawn as a bold term."""
    document = page.document
    for block in document.of_kind(Kind.DEFINITION):
        term, *body = block.children
        item = block.parent
        if not item or item.kind is not Kind.ITEM or not _is_plain(block):
            continue
        if not body or body[0].kind is not Kind.PARAGRAPH or term.end - term.start <= 30:
            continue
        if page.is_east_asian(term.head) or page.text[body[0].start].islower():  # the sentence goes on
            indent = " " * term.lines[0].column
            fix = [
                Replacement(Span(document.line_start(line.start), line.start), indent)
                for line in body[0].lines
            ]
            # Outside a list of parameters, a definition may be just what is meant.
            entry = read_entry(page.text, item)
            certain = bool(entry and entry.type_span) and page.is_east_asian(term.head)
            yield Problem(body[0].head, fix=fix if len(body) == 1 else None, certain=certain)


@rule(Severity.WARNING, on=Scope.MARKDOWN, explains="Lexing literal_block")
def unclosed_fence(page: Page) -> Iterator[Problem]:
    """This block of code is never closed, so all that follows it is shown as code."""
    for flaw in page.document.flawed("open-fence"):
        if not page.document.read(flaw.span).lstrip().startswith(":") or page.has_myst("colon_fence"):
            yield Problem(flaw.span)


@rule(Severity.WARNING)
def trailing_whitespace(page: Page) -> Iterator[Problem]:
    """This line ends in white space. Two spaces that break a line in Markdown are left alone."""
    document, text = page.document, page.text
    if page.path.endswith(".ipynb") or not (" \n" in text or "\t\n" in text or text.endswith((" ", "\t"))):
        return
    first = document.blocks[0] if document.blocks else None
    for space in _TRAILING_SPACE.finditer(text, first.end if first and first.name == "front_matter" else 0):
        start, end = space.span()
        goes_on = page.prose[start : start + 1] == "\n" or text[start - 1 : start] in ("\xa0", "\u3000")
        if not document.is_rst and space[0].endswith("  ") and goes_on:
            continue
        in_code = document.is_verbatim(start) or page.prose.startswith(OPAQUE, start)
        mends = not in_code and text[start - 1 : start] != "\\"
        blank = document.line_start(start) == start
        yield Problem(Span(start, end), fix="" if mends else None, severity=Severity.HINT if blank else None)


@rule(Severity.WARNING, on=Scope.RST)
def tab_character(page: Page) -> Iterator[Problem]:
    """RST takes a tab for up to eight spaces, whatever the editor shows. Use spaces."""
    document, last_line = page.document, -1
    for tabs in _TABS.finditer(page.text):
        start, end = document.whole_line(tabs.start())
        if start != last_line and tabs.end() < end and not document.is_verbatim(start):
            indent = page.text[start : tabs.end()]
            fix = None if indent.strip() else [Replacement(Span(start, tabs.end()), indent.expandtabs())]
            yield Problem(Span(*tabs.span()), fix=fix)
        last_line = start


@rule(Severity.WARNING)
def no_break_space(page: Page) -> Iterator[Problem]:
    """This is a no-break space (U+00A0), as copied from a web page. The mark before it needs a
    plain space.
    """
    for marker in _MARKER_AND_NO_BREAK_SPACE.finditer(page.text) if "\xa0" in page.text else ():
        if not page.document.is_verbatim(marker.start()):
            # It is also the usual way to keep a line from starting a list, and two dots would hide theirs.
            line = page.document.whole_line(marker.start(1))
            hides = marker[0].endswith("..\xa0") and "::" not in page.document.read(line)
            yield Problem(Span(*marker.span(1)), fix=" ", certain=page.is_east_asian(line) and not hides)


@rule(Severity.HINT)
def missing_final_newline(page: Page) -> Iterator[Problem]:
    """The file's last line has no line ending."""
    end = len(page.text)
    if page.input.placed and page.text[-1:].strip():
        yield Problem(Span(end - 1, end), fix=[insert(end, "\n")])


@rule(Severity.HINT, on=Scope.RST)
def dangling_hyphen(page: Page) -> Iterator[Problem]:
    """A line break after a hyphen is shown as a space in the middle of the word."""
    for hyphen in _DANGLING_HYPHEN.finditer(page.prose):
        yield Problem(Span(hyphen.start(), hyphen.start() + 1))


RULES = [
    missing_blank_line,
    bad_indentation,
    accidental_definition,
    unclosed_fence,
    trailing_whitespace,
    tab_character,
    no_break_space,
    missing_final_newline,
    dangling_hyphen,
]
