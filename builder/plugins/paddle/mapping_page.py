"""A Markdown page that maps another framework's API to the project's."""

import re
from dataclasses import dataclass, field

from builder.markup.document import Block, Document, Kind, Span, own_text
from builder.markup.signature import Signature, read_signature

_TITLE = re.compile(r"\\?[\[【] *+([^\]】\\]*+)\\?[\]】](?!\() *+(.*)")
_LINKED = re.compile(r"\[ *+([^\]]++)\] ?\((.*)\)")
_DOTTED = re.compile(r"[A-Za-z_](?>(?:\w|\\_)*)(?>(?:\.(?>(?:\w|\\_)+))+)", re.ASCII)
_DECORATION = re.compile(r"</?[a-z][^<>]*+>|[`\\]")
_DOT_BEFORE_BRACKET = re.compile(r"[^.(（]*+\.")
_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_SECTIONS = {"table": re.compile("参数(?:映射|差异|对比|说明)"), "examples": re.compile("(?:转写|代码)示例")}


@dataclass
class MappedApi:
    """One framework's heading, with the signature under it."""

    heading: Block
    name: str
    name_span: Span
    url: Span | None
    signatures: list[Signature] = field(default_factory=list)


@dataclass(frozen=True)
class MappingCell:
    span: Span
    text: str  # without tags, backticks or escapes

    @property
    def names(self) -> list[str]:
        return _WORD.findall(self.text)

    @property
    def is_dash(self) -> bool:
        return bool(self.text) and not self.text.strip("-–—－ ")

    @property
    def is_vacant(self) -> bool:
        """A dash, or an empty cell that should be one."""
        return self.is_dash or not self.text


@dataclass(frozen=True)
class MappingRow:
    theirs: MappingCell
    ours: MappingCell
    remark: MappingCell


@dataclass
class MappingPage:
    title: Block | None = None
    category: MappingCell | None = None
    name: MappingCell | None = None  # in the title
    theirs: MappedApi | None = None
    ours: MappedApi | None = None
    summary: Block | None = None
    table: Block | None = None
    rows: list[MappingRow] = field(default_factory=list)
    sections: dict[str, Block] = field(default_factory=dict)  # "table" and "examples", by their headings


def _cell(document: Document, span: Span) -> MappingCell:
    return MappingCell(span, _DECORATION.sub("", document.read(span)).strip())


def _side(document: Document, heading: Block, words: Span) -> MappedApi | None:
    linked = _LINKED.match(document.text, *words)
    name = _DOTTED.match(document.text, *(linked.span(1) if linked else words))
    if not name or not (linked or name.end() == words.end):
        return None
    return MappedApi(
        heading, name[0].replace("\\", ""), Span(*name.span()), Span(*linked.span(2)) if linked else None
    )


def _signatures(document: Document, code: Block) -> list[Signature]:
    """Overloads follow one another, each from the margin."""
    found: list[Signature] = []
    text, base = own_text(document.text, code.verbatim), code.verbatim[0].start
    for line in code.verbatim:
        is_inside = found and line.start < found[-1].span.end
        if is_inside or len(found) > 20 or not _DOT_BEFORE_BRACKET.match(document.text, line.start, line.end):
            continue
        signature = read_signature(text[line.start - base : line.start - base + 5000], line.start)
        if signature and "." in signature.name:
            found.append(signature)
    return found


def read_mapping_page(document: Document, package: str) -> MappingPage:
    page = MappingPage()
    side = None
    for block in document.blocks:
        if block.kind is Kind.TITLE and (words := block.argument):
            side = None
            if not page.title:
                page.title = block
                parts = _TITLE.match(document.text, *words)
                page.category = _cell(document, Span(*parts.span(1))) if parts else None
                page.name = _cell(document, Span(*parts.span(2)) if parts else words)
            elif not page.sections and not page.ours and (side := _side(document, block, words)):
                if page.theirs or side.name.startswith(package):
                    page.ours, page.summary = side, None
                else:
                    page.theirs = side
            for name, heading in _SECTIONS.items():
                if heading.match(document.text, *words):
                    page.sections.setdefault(name, block)
        elif block.kind is Kind.CODE and side and block.verbatim and not page.summary:
            side.signatures += _signatures(document, block)
        elif block.kind is Kind.PARAGRAPH and side and side.signatures:
            page.summary = page.summary or block
        elif block.kind is Kind.TABLE and not page.table and len(block.rows[0]) == 3:
            page.table = block
            for row, line in zip(block.rows[1:], block.lines[2:], strict=True):
                spans = [*row, *[Span(line.end, line.end)] * 3][:3]
                page.rows.append(MappingRow(*(_cell(document, span) for span in spans)))
    return page
