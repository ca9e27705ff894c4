"""A catalog's texts as one document, a passage to a line, so that what reads a page can read them too."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from itertools import accumulate
from typing import NamedTuple

from babel.messages.pofile import escape

from builder.core.findings import Edit
from builder.core.text import Format, Source, format_of, with_plain_lines
from builder.markup.catalog import Catalog, Entry
from builder.markup.document import Document, Kind, Line, Run, Span
from builder.markup.markdown_inline import scan_markdown
from builder.markup.parse import parse
from builder.markup.positions import Positions
from builder.markup.rst_inline import scan_rst
from builder.markup.rst_names import CODE_DIRECTIVES

_GAP = "\n\n"
_NOQA = re.compile(r"(?<!\\)#\s*noqa\s*\Z")
_RST_SIGNS = re.compile(r"``|:[a-z]+:`|`_|::\Z")
_MARKDOWN_SIGNS = re.compile(r"\]\(|\{[a-z:]+\}`|(?<![`:\w])`[^`\s][^`]{0,200}+`(?![`_])")
# A catalog does not say which entries are code blocks. One of several lines keeps its line breaks.
_CODE = re.compile(
    r"""\A(?:>>>|\$|#|//|/\*|\.\.\.) |\S {2,}(?:#|//) |\A[\w.\[\], ]{1,80}+= \S|\A[\w.]++\(["']"""
    r"|\A[\w.]++\([^(),=]*+[,=][^()]*+\);?\Z"
)
_STARTS_BLOCK = re.compile(r"[^\w`(（「“\"]|[*_]|\(?\w{1,9}[.)](?:\s|\Z)|\([^()]*+\)=\Z")
_MARKUP = re.compile(r"`|\]\(")


class Syntax(StrEnum):
    RST = auto()
    MARKDOWN = auto()
    PLAIN = auto()  # a message of a template or a program, in which only HTML tags are markup


class Passage(NamedTuple):
    """One translation, or one plural form of it, without what Sphinx takes off its end."""

    entry: Entry
    form: int
    source: str
    text: str

    @property
    def written(self) -> str:
        return self.entry.msgstrs[self.form]

    @property
    def is_noqa(self) -> bool:
        """Whether the translator has told Sphinx that the references differ on purpose."""
        return bool(_NOQA.search(self.written))


def located_syntax(entry: Entry) -> Syntax | None:
    for path, _ in entry.locations:
        if kind := format_of(path):
            return Syntax.RST if kind is Format.RST else Syntax.MARKDOWN
        if path.endswith("docstring") or path == "of":  # "module.py:docstring of name:3", cut at its spaces
            return Syntax.RST
    return (
        Syntax.PLAIN if any(path.endswith((".html", ".py", ".js")) for path, _ in entry.locations) else None
    )


def _usual_syntax(catalog: Catalog, located: Iterable[Syntax | None]) -> Syntax:
    if known := Counter(filter(None, located)):
        return known.most_common(1)[0][0]
    rst = sum(bool(_RST_SIGNS.search(entry.msgid)) for entry in catalog.entries)
    markdown = sum(
        bool(_MARKDOWN_SIGNS.search(entry.msgid) and not _RST_SIGNS.search(entry.msgid))
        for entry in catalog.entries
    )
    return Syntax.MARKDOWN if markdown > rst else Syntax.RST


def syntaxes(catalog: Catalog) -> list[Syntax]:
    """Of each entry, by its location comment. One without goes with the others, or with their markup."""
    located = [located_syntax(entry) for entry in catalog.entries]
    usual = _usual_syntax(catalog, located) if None in located else Syntax.RST
    return [each or usual for each in located]


def is_code(msgid: str, syntax: Syntax) -> bool:
    if syntax is Syntax.PLAIN:
        return False
    if "\n" in msgid:
        return syntax is Syntax.RST or not _MARKUP.search(msgid) or "\n " in msgid or "\n\n" in msgid
    return bool(_CODE.search(msgid)) and not _MARKUP.search(msgid)


def lines_of_code(documents: Sequence[Document]) -> set[str]:
    """A page's code blocks of one line, which `is_code` may miss, less what the page also has as prose."""
    code = {
        document.read(block.verbatim[-1])
        for document in documents
        for block in document.blocks
        if block.verbatim and (block.kind is Kind.CODE or block.name in CODE_DIRECTIVES - {"parsed-literal"})
    }
    return code - {run.text for document in documents for run in document.runs}


def _bare(text: str, syntax: Syntax) -> str:
    text = with_plain_lines(_NOQA.sub("", text)).replace("\n", " ").rstrip()
    if syntax is Syntax.RST:
        text = text.removesuffix("::").rstrip()  # it announces a code block, and is no punctuation
    return text


def passages_of(entry: Entry, syntax: Syntax) -> list[Passage]:
    """Those that a build reads as markup. A fuzzy translation is not shown, so it has none."""
    if entry.fuzzy or is_code(entry.msgid, syntax):
        return []
    sources = [entry.msgid, *[entry.plural or ""] * (len(entry.msgstrs) - 1)]
    if entry.plural and len(entry.msgstrs) == 1:
        sources = [entry.plural]
    passages = (
        Passage(entry, form, _bare(source, syntax), _bare(text, syntax))
        for form, (source, text) in enumerate(zip(sources, entry.msgstrs, strict=True))
    )
    return [each for each in passages if each.source and each.text]


def joined(texts: Iterable[str]) -> str:
    return "".join(text + _GAP for text in texts)


def parse_passages(text: str, syntax: Syntax) -> Document:
    """Each is a paragraph, whatever it starts with, so one cannot change how the next is read."""
    document = Document(text, syntax is Syntax.RST)
    for found in re.finditer(".+", text):
        lines, start = [Line(*found.span(), 0)], found.start()
        block = document.add(Kind.HTML if syntax is Syntax.PLAIN else Kind.PARAGRAPH, lines, None)
        if syntax is Syntax.RST:
            scanned = scan_rst(found[0], start)
        else:
            scanned = scan_markdown(found[0], start, syntax is Syntax.PLAIN, ())
        document.add_run(Run(lines, block, found[0], *scanned))
    return document


def opening_block(text: str, syntax: Syntax) -> Kind:
    """What the parser takes a text for. Sphinx drops a translation that is not a paragraph."""
    if syntax is Syntax.PLAIN or not _STARTS_BLOCK.match(text):
        return Kind.PARAGRAPH
    blocks = parse(text[:2000] + "\n", syntax is Syntax.RST).blocks
    return blocks[0].kind if blocks else Kind.PARAGRAPH


def is_one_paragraph(written: str, syntax: Syntax) -> bool:
    """Whether a text that starts as a paragraph stays one through its line breaks."""
    text = with_plain_lines(written).strip()[:2000]
    if "\n" not in text:
        return True
    blocks = parse(text + "\n", syntax is Syntax.RST).blocks
    return [each.kind for each in blocks] == [Kind.PARAGRAPH]


class PassagePositions(Positions):
    """From the joined translations back into the catalog, through its quotes, escapes and wrapping."""

    def __init__(self, source: Source, passages: Sequence[Passage], syntax: Syntax) -> None:
        self.source = source
        self.text = joined(each.text for each in passages)
        self._passages = passages
        self._syntax = syntax
        self._offsets = [0, *accumulate(len(each.text) + len(_GAP) for each in passages[:-1])]

    def index_at(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1

    def span_of(self, index: int) -> Span:
        return Span(self._offsets[index], self._offsets[index] + len(self._passages[index].text))

    def _within(self, span: Span) -> tuple[Passage, int, int]:
        index = self.index_at(span.start)
        start, end = self.span_of(index)
        return self._passages[index], span.start - start, min(span.end, end) - start

    def locate(self, span: Span) -> tuple[int, int, int, int]:
        passage, start, end = self._within(span)
        return passage.entry.msgstr_fields[passage.form].locate(start, end)

    def edit(self, span: Span, text: str) -> Edit | None:
        passage, start, end = self._within(span)
        edited = passage.text[:start] + text + passage.text[end:]
        was, now = (opening_block(each, self._syntax) for each in (passage.text, edited))
        if not edited.strip() or now not in (was, Kind.PARAGRAPH):
            return None
        return Edit(*self.locate(span), escape(text)[1:-1])

    def index_on_line(self, number: int) -> int | None:
        index = bisect_right(self._passages, number, key=lambda each: each.entry.first_line) - 1
        return index if index >= 0 and number <= self._passages[index].entry.last_line else None

    def file_line(self, number: int) -> Span:
        """Any line of an entry stands for its whole translation."""
        index = self.index_on_line(number)
        return Span(len(self.text), 0) if index is None else self.span_of(index)
