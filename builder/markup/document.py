"""A parsed page. Every position is an offset into `Document.text`."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

# What stands in `Document.prose` for each character that is not prose.
OUTSIDE = "\x00"  # block markup, indentation, code blocks, comments
OPAQUE = "\x01"  # inline code, a formula, a URL, a role: it reads as one word
MACRO = "macro"  # the name of a block that is one of `Document.macros`
NO_MACROS = re.compile("(?!)")
MARK = "\x02"  # markup that the reader never sees, such as the stars of bold text


class Span(NamedTuple):
    start: int
    end: int


class Line(NamedTuple):
    """A line, or the part of one that belongs to a block, without the white space around it."""

    start: int
    end: int
    column: int  # from 0, with tabs expanded


class Kind(StrEnum):
    TITLE = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    DEFINITION = auto()  # its first child is the term
    FIELD = auto()
    QUOTE = auto()
    DIRECTIVE = auto()
    COMMENT = auto()
    TARGET = auto()
    CODE = auto()
    MATH = auto()
    TABLE = auto()
    HTML = auto()
    OTHER = auto()


@dataclass(slots=True, eq=False)
class Block:
    kind: Kind
    lines: Sequence[Line]  # never empty; the first and last are not blank
    parent: "Block | None"
    name: str = ""  # of a directive or field; a code block's language; a title's or table's style
    level: int = 0  # of a title, from 1
    argument: Span | None = None  # a directive's first line after `::`; a title's or label's text
    verbatim: Sequence[Line] = ()  # the lines that are code or TeX
    children: list["Block"] = field(default_factory=list)
    rows: list[list[Span]] = field(default_factory=list)  # a Markdown table's cells, header first

    @property
    def start(self) -> int:
        return self.lines[0].start

    @property
    def end(self) -> int:
        return self.lines[-1].end

    @property
    def head(self) -> Span:
        return Span(self.lines[0].start, self.lines[0].end)

    def ancestors(self) -> Iterator["Block"]:
        block = self.parent
        while block:
            yield block
            block = block.parent


class Markup(StrEnum):
    CODE = auto()
    MATH = auto()
    ROLE = auto()
    DEFAULT_ROLE = auto()
    LINK = auto()
    PICTURE = auto()
    URL = auto()
    NAME = auto()  # RST's `name_`, `[1]_` and `|name|`, which need a definition
    STRONG = auto()
    EMPHASIS = auto()
    TAG = auto()
    ESCAPE = auto()


class Inline(NamedTuple):
    """Inline markup as its author meant it. A `Flaw` says where the parser will disagree."""

    kind: Markup
    start: int
    end: int
    inner: Span  # between the delimiters
    words: Span | None = None  # the part that is prose
    target: Span | None = None
    role: str = ""


class Flaw(NamedTuple):
    """Something that the format's parser rejects or misreads."""

    kind: str
    span: Span
    subject: Block | Inline | None = None


@dataclass(slots=True, eq=False)
class Run:
    """The text of one paragraph, title or cell."""

    lines: Sequence[Line]
    block: Block
    text: str  # from its first character to its last, with spaces for whatever is not its own
    inlines: list[Inline]
    flaws: list[Flaw]

    @property
    def start(self) -> int:
        return self.lines[0].start

    @property
    def end(self) -> int:
        return self.lines[-1].end

    def read(self, span: Span) -> str:
        return self.text[span.start - self.start : span.end - self.start]


class Link(NamedTuple):
    kind: str  # "ref", "doc", "link", "picture", "file" or "name"
    target: str
    span: Span
    titled: bool = False


class Formula(NamedTuple):
    tex: str  # as long as its source, so that `start` plus an index is an offset
    start: int
    display: bool
    bare: bool = False  # Sphinx passes it on as it is, in no environment of its own


def line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1])]


def own_text(text: str, lines: Sequence[Line]) -> str:
    """From the first line's start to the last one's end, with the gaps between lines blanked."""
    start, end, _ = lines[0]
    pieces = [text[start:end]]
    for line in lines[1:]:
        pieces += ["\n".ljust(line.start - end), text[line.start : line.end]]
        end = line.end
    return "".join(pieces)


def _masked(run: Run) -> str:
    if not run.inlines:
        return run.text
    characters = list(run.text)
    base = run.start
    for kind, start, end, _inner, words, _target, _role in run.inlines:
        if words:
            characters[start - base : words.start - base] = MARK * (words.start - start)
            characters[words.end - base : end - base] = MARK * (end - words.end)
        else:
            filler = MARK if kind in (Markup.TAG, Markup.ESCAPE) else OPAQUE
            characters[start - base : end - base] = filler * (end - start)
    return "".join(characters)


@dataclass(eq=False)
class Document:
    text: str
    is_rst: bool
    macros: re.Pattern[str] = (
        NO_MACROS  # how the lines start that a plug-in replaces before Sphinx reads them
    )
    blocks: list[Block] = field(default_factory=list)  # all of them, each before its children
    runs: list[Run] = field(default_factory=list)
    flaws: list[Flaw] = field(default_factory=list)  # of blocks and of inline markup
    links: list[Link] = field(default_factory=list)
    labels: list[Link] = field(default_factory=list)  # defined here
    formulas: list[Formula] = field(default_factory=list)
    link_names: set[str] = field(default_factory=set)  # Markdown's `[name]: address`

    def add(self, kind: Kind, lines: Sequence[Line], parent: Block | None, name: str = "") -> Block:
        block = Block(kind, lines, parent, name)
        self.blocks.append(block)
        if parent:
            parent.children.append(block)
        return block

    def add_run(self, run: Run) -> None:
        self.runs.append(run)
        self.flaws += run.flaws
        for inline in run.inlines:
            if inline.kind is Markup.MATH:
                self.formulas.append(Formula(run.read(inline.inner), inline.inner.start, inline.role == "$$"))
            elif inline.target:
                kind = {"download": "file"}.get(inline.role, inline.role) or inline.kind.value
                target = run.read(inline.target)
                self.links.append(
                    Link("link" if kind == "url" else kind, target, inline.target, inline.words is not None)
                )

    def read(self, span: Span | Line) -> str:
        return self.text[span.start : span.end]

    def of_kind(self, kind: Kind) -> list[Block]:
        return self._by_kind.get(kind, [])

    def flawed(self, *kinds: str) -> list[Flaw]:
        return [flaw for flaw in self.flaws if flaw.kind in kinds]

    def line_start(self, offset: int) -> int:
        return self.line_starts[bisect_right(self.line_starts, offset) - 1]

    def whole_line(self, offset: int) -> Span:
        index = bisect_right(self.line_starts, offset)
        end = self.line_starts[index] - 1 if index < len(self.line_starts) else len(self.text)
        return Span(self.line_starts[index - 1], end)

    def run_at(self, offset: int) -> tuple[Run, Line] | None:
        """The run that holds an offset, and which of its lines. A line's end counts as inside it."""
        starts, owners = self._run_lines
        index = bisect_right(starts, offset) - 1
        return owners[index] if index >= 0 and offset <= owners[index][1].end else None

    def is_verbatim(self, offset: int) -> bool:
        """Whether an offset is on a line of a code block or displayed formula."""
        return self.line_start(offset) in self._verbatim_lines

    @cached_property
    def prose(self) -> str:
        """`text` with only its prose left. A line break is kept where a paragraph goes on."""
        masks = {run: _masked(run) for run in self.runs}
        pieces, position = [], 0
        for run, line in self._run_lines[1]:
            piece = masks[run][line.start - run.start : line.end - run.start + 1]
            pieces += [OUTSIDE * (line.start - position), piece]
            position = line.start + len(piece)
        return "".join(pieces).ljust(len(self.text), OUTSIDE)

    @cached_property
    def line_starts(self) -> list[int]:
        return line_starts(self.text)

    @cached_property
    def _by_kind(self) -> dict[Kind, list[Block]]:
        found: dict[Kind, list[Block]] = {}
        for block in self.blocks:
            found.setdefault(block.kind, []).append(block)
        return found

    @cached_property
    def _run_lines(self) -> tuple[list[int], list[tuple[Run, Line]]]:
        owners = sorted(((run, line) for run in self.runs for line in run.lines), key=lambda pair: pair[1])
        return [line.start for _, line in owners], owners

    @cached_property
    def _verbatim_lines(self) -> set[int]:
        return {self.line_start(line.start) for block in self.blocks for line in block.verbatim}
