"""Markdown's blocks, from markdown-it's block parser, with the columns that it does not keep."""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.dollarmath.index import math_block_dollar
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin
from mdit_py_plugins.myst_blocks.index import line_comment

from builder.markup import rst_names as names
from builder.markup.document import Block, Document, Flaw, Formula, Kind, Line, Link, Run, Span, own_text
from builder.markup.markdown_inline import scan_markdown
from builder.markup.scan import normalise_label

# Levels of blocks in blocks, of which a list takes two. At its limit, markdown-it drops the text.
MYST_DEEPEST = 20
DEEPEST_MARKDOWN = 100
_LINES_A_COMMENT = 1000
_MATH_BLOCK = math_block_dollar(allow_blank_lines=True)


def _math_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """The plugin's rule, which searches to the end for each `$$` that never closes. Once is enough."""
    searched = state.env.setdefault("ends_with_no_closing_dollars", set())
    if end in searched or not state.src.startswith("$$", start := state.bMarks[first] + state.tShift[first]):
        return False
    if _MATH_BLOCK(state, first, end, silent):
        return True
    if state.src.find("$$", start + 2, state.eMarks[first]) < 0:
        searched.add(end)
    return False


def _line_comment(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """The plugin's rule copies a comment's whole text for each line that it adds."""
    return line_comment(state, first, min(end, first + _LINES_A_COMMENT), silent)


_PARSER = (
    MarkdownIt("commonmark", {"inline_definitions": True, "maxNesting": DEEPEST_MARKDOWN})
    .enable("table")
    .use(front_matter_plugin)
    .use(myst_block_plugin)
    .use(dollarmath_plugin)
    .use(amsmath_plugin)
    .use(colon_fence_plugin)
)
_PARSER.block.ruler.at("math_block", _math_block)
_PARSER.block.ruler.at(
    "myst_line_comment", _line_comment, {"alt": ["paragraph", "reference", "blockquote", "list"]}
)
_CONTAINERS = {"list_item_open": Kind.ITEM, "blockquote_open": Kind.QUOTE}
_CELL = re.compile(r"(?>(?:[^|\\]|\\.?)*)")
_QUOTE_MARKS = re.compile(r"[> \t]*+")
_NOT_ONLY_TEXT = re.compile(r"```|~~~|^(?::|    |---|\(.*\)=$|%)", re.MULTILINE)
_DEEPLY_INDENTED = re.compile(r"^[ \t>*+\d.-]{9}", re.MULTILINE)
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}\s*(.*)")


def _tokens(text: str, environment: dict[str, Any]) -> list[Token]:
    tokens: list[Token] = []
    _PARSER.block.parse(text, _PARSER, environment, tokens)
    return tokens


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.document = Document(text, is_rst=False)
        self.source_lines = text.split("\n")
        self.open: list[Block] = []

    def line(self, number: int) -> Line:
        source = self.source_lines[number]
        indent = len(source) - len(source.lstrip())
        start = self.document.line_starts[number] + (indent if indent < len(source) else 0)
        return Line(start, start + len(source.strip()), indent)

    def located(self, first: int, content: str) -> Iterator[Line]:
        """Where the lines of a token's content stand, without the marks of lists and quotes."""
        for number, piece in zip(range(first, len(self.source_lines)), content.split("\n"), strict=False):
            piece = piece.strip()
            column = max(self.source_lines[number].rfind(piece), 0) if piece else 0
            start = self.document.line_starts[number] + column
            yield Line(start, start + len(piece), column)

    def add(self, kind: Kind, token: Token, name: str = "") -> Block:
        first, last = token.map or (0, 1)
        lines = [self.line(number) for number in range(first, min(last, len(self.source_lines)))]
        while len(lines) > 1 and lines[-1].start == lines[-1].end:
            lines.pop()
        return self.document.add(kind, lines, self.open[-1] if self.open else None, name)

    def run(self, lines: list[Line], block: Block) -> None:
        if lines := [line for line in lines if line.start != line.end]:
            text = own_text(self.text, lines)
            found = scan_markdown(text, lines[0].start, block.kind is Kind.HTML, self.document.link_names)
            self.document.add_run(Run(lines, block, text, *found))

    def table(self, token: Token) -> None:
        table = self.add(Kind.TABLE, token, "pipe")
        for line in [table.lines[0], *table.lines[2:]]:
            marks = _QUOTE_MARKS.match(self.text, line.start, line.end)
            position = marks.end() if marks and table.parent else line.start
            position += self.text.startswith("|", position)
            row = []
            while position < line.end and (cell := _CELL.match(self.text, position, line.end)):
                start = position + len(cell[0]) - len(cell[0].lstrip())
                row.append(Span(start, start + len(cell[0].strip())))
                self.run([Line(*row[-1], 0)], table)
                position = cell.end() + 1
            table.rows.append(row)

    def fence(self, token: Token, first: int) -> None:
        directive = _DIRECTIVE.match(token.info.strip())
        name = directive[1] if directive else token.info.strip().partition(" ")[0]
        block = self.add(Kind.DIRECTIVE if directive else Kind.CODE, token, name)
        block.verbatim = (
            list(self.located(first + 1, token.content.removesuffix("\n"))) if token.content else ()
        )
        if len(block.lines) < len(block.verbatim) + 2:
            self.document.flaws.append(Flaw("open-fence", block.head, block))
        if directive and directive[2] and name in names.PICTURE_DIRECTIVES | names.FILE_DIRECTIVES:
            kind = "picture" if name in names.PICTURE_DIRECTIVES else "file"
            end = block.lines[0].end
            self.document.links.append(Link(kind, directive[2], Span(end - len(directive[2]), end)))
        elif directive and name in names.ADMONITIONS and not _NOT_ONLY_TEXT.search(token.content):
            self.run(list(block.verbatim), block)
            block.verbatim = ()
        holds_blocks = directive and name in names.BODY_ONLY_DIRECTIVES | names.BODY_DIRECTIVES
        if holds_blocks and _DEEPLY_INDENTED.search(token.content):
            self.note_depth(_tokens(token.content, {}), first + 1)

    def note_depth(self, tokens: list[Token], first: int) -> None:
        """Flaws the first line of each outermost block that MyST, or even Galley, does not read."""
        passed: set[str] = set()
        for token in tokens:
            if token.level == 0:
                passed.clear()
            elif token.type in _CONTAINERS and token.map:
                for kind, limit in (("too-deep", MYST_DEEPEST), ("cut-off", DEEPEST_MARKDOWN)):
                    if token.level + 1 >= limit and kind not in passed:
                        passed.add(kind)
                        line = self.line(first + token.map[0])
                        self.document.flaws.append(Flaw(kind, Span(line.start, line.end)))

    def math(self, token: Token) -> None:
        block = self.add(Kind.MATH, token)
        block.verbatim = block.lines
        quoted = any(each.kind is Kind.QUOTE for each in self.open)
        marks = (_QUOTE_MARKS.match(self.text, line.start, line.end) for line in block.lines)
        lines = [Line(mark.end(), mark.endpos, 0) for mark in marks if mark] if quoted else block.lines
        source = own_text(self.text, lines)
        start, end = (
            (0, len(source)) if token.type == "amsmath" else (source.find("$$") + 2, source.rfind("$$"))
        )
        self.document.formulas.append(
            Formula(source[start:end], lines[0].start + start, True, token.type == "amsmath")
        )

    def definition(self, token: Token) -> None:
        block = self.add(Kind.TARGET, token)
        url = token.meta["url"]
        start = self.text.find(url, block.start, block.end)
        if start >= 0 and not token.meta["label"].startswith("^"):
            self.document.links.append(Link("link", url, Span(start, start + len(url))))

    def read(self, token: Token, following: Token) -> None:
        kind, first = token.type, token.map[0] if token.map else 0
        if kind in _CONTAINERS:
            self.open.append(self.add(_CONTAINERS[kind], token, token.markup))
        elif kind in ("list_item_close", "blockquote_close"):
            self.open.pop()
        elif kind in ("paragraph_open", "heading_open"):
            block = self.add(Kind.PARAGRAPH if kind == "paragraph_open" else Kind.TITLE, token, token.markup)
            lines = list(self.located(first, following.content))
            block.argument = Span(lines[0].start, lines[-1].end)
            block.level = int(token.tag[1]) if block.kind is Kind.TITLE else 0
            self.run(lines, block)
        elif kind == "table_open":
            self.table(token)
        elif kind in ("fence", "colon_fence"):
            self.fence(token, first)
        elif kind == "code_block":
            block = self.add(Kind.CODE, token)
            block.verbatim = block.lines
        elif kind in ("math_block", "math_block_label", "amsmath"):
            self.math(token)
        elif kind == "html_block":
            self.run(list(self.located(first, token.content.rstrip("\n"))), self.add(Kind.HTML, token))
        elif kind == "myst_target":
            block = self.add(Kind.TARGET, token, normalise_label(token.content))
            self.document.labels.append(Link("ref", block.name, Span(block.start + 1, block.end - 2)))
        elif kind == "definition":
            self.definition(token)
        elif kind in ("myst_line_comment", "front_matter", "hr"):
            self.add(Kind.COMMENT if kind == "myst_line_comment" else Kind.OTHER, token, kind)


def parse_markdown(text: str) -> Document:
    parser = _Parser(text)
    environment: dict[str, Any] = {}
    tokens = _tokens(text, environment)
    parser.note_depth(tokens, 0)
    parser.document.link_names.update(environment.get("references", ()))
    for token, following in zip(tokens, tokens[1:] + tokens[:1], strict=True):
        parser.read(token, following)
    return parser.document
