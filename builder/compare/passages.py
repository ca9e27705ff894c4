"""A page's source as a list of passages, and what each says apart from how it is punctuated or marked up."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape, unescape
from itertools import groupby

from builder.compare.alignment import align
from builder.compare.blocks import parse as parse_html
from builder.compare.definitions import Definition, Definitions
from builder.core.text import Format, Source
from builder.languages import Language
from builder.markup.document import Block, Document, Kind, Markup, Run, line_starts
from builder.markup.notebook import read_cells
from builder.markup.parse import parse
from builder.markup.rst_names import ADMONITIONS

_UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u3400-\u9fff\uf900-\ufaff"
_NUMBER = r"(?:(?<![\w-])-)?[0-9]+(?:\.[0-9]+)*"
_WORD = re.compile(rf"{_NUMBER}|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+|[<>=+%✓✗]")
_CODE_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+(?:\.[0-9]+)*|[-+*/<>=!&|%@^~]")
_CONTRACTED_NOT = re.compile(r"(?:\b(can|won)['’]t|\b(can)not|n['’]t)\b")
_MARKS = str.maketrans(dict.fromkeys("✅✔☑√⭕🟢", "✓") | dict.fromkeys("❌✘✖❎☒🚫🔴", "✗"))
# The parts of a listing or directive that are prose.
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|:?(?:caption|alt):)(?:[^!-~]|$).*|#[^\0-\x7f].*")
_ADDRESS = re.compile(r"""(?:src|href)=["']?([^"'\s>]+)""")
_TAG = re.compile(r"<!--.*?(?:-->|$)|</?[A-Za-z][^<>]*>", re.S)
_ENTITY = re.compile(r"&#?\w{1,32};")
_UNSEEN = (Kind.COMMENT, Kind.TARGET, Kind.OTHER, Kind.ITEM, Kind.FIELD, Kind.QUOTE, Kind.TABLE)
_LITERAL = (Markup.CODE, Markup.MATH, Markup.ROLE, Markup.DEFAULT_ROLE)


def folded(text: str) -> str:
    """With one sign for yes and one for no, which fill tables of what is supported."""
    return unicodedata.normalize("NFKC", text).translate(_MARKS)


def _spelt_out(contraction: re.Match[str]) -> str:
    verb = contraction[1] or contraction[2] or ""
    return f"{verb.replace('won', 'will')} not"


def with_entities_read(text: str) -> str:
    """Only those that end in a semicolon, since `?a=1&copy=2` holds none."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def word_count(text: str) -> int:
    """Where a script has no spaces, each character counts as a word."""
    return len(_WORD.findall(text))


@dataclass(frozen=True)
class Passage:
    """A paragraph, heading, list item, table row, listing, formula or directive."""

    line: int
    end_line: int
    tag: str  # the HTML element that it would be
    text: str  # as written
    shown: str  # without markup and addresses
    literals: tuple[str, ...] = ()  # what is in code font
    links: tuple[str, ...] = ()
    admonition: str = ""  # the kind of one that it opens, such as "note"
    definitions: tuple[Definition, ...] = ()  # those of the page that it uses

    @property
    def in_full(self) -> str:
        """With what the page says of it elsewhere."""
        own = f"[{self.admonition}] " * bool(self.admonition) + self.text
        return "\n".join([own, *(each.written for each in self.definitions)])

    @property
    def is_code(self) -> bool:
        return self.tag == "pre"

    @cached_property
    def words(self) -> tuple[str, ...]:
        text = folded(self.shown)
        if self.is_code:
            return tuple(_CODE_WORD.findall(_COMMENT.sub(lambda prose: prose[0].casefold(), text)))
        return tuple(_WORD.findall(_CONTRACTED_NOT.sub(_spelt_out, text.casefold())))

    @cached_property
    def facts(self) -> frozenset[str]:
        """What a translation has in the same spelling: numbers, and the words of code."""
        text = folded(self.shown)
        if self.is_code:
            return frozenset(
                _CODE_WORD.findall("\n".join(_COMMENT.sub("", line) for line in text.split("\n")))
            )
        names = (word for each in self.literals for word in _CODE_WORD.findall(folded(each)))
        return frozenset({*re.findall(_NUMBER, text), *(word for word in names if word[0].isalnum())})

    @cached_property
    def statements(self) -> frozenset[str]:
        """The lines of a listing, without comments, spacing, brackets or quotes."""
        lines = (" ".join(_CODE_WORD.findall(_COMMENT.sub("", line))) for line in self.shown.split("\n"))
        return frozenset(filter(None, lines))


def _shown(run: Run) -> str:
    pieces, at = [], run.start
    for each in run.inlines:
        if each.start < at or each.kind in (Markup.STRONG, Markup.EMPHASIS, Markup.ESCAPE):
            continue
        seen = each.words or (each.inner if each.kind in _LITERAL else None)
        pieces += [run.text[at - run.start : each.start - run.start], run.read(seen) if seen else " "]
        at = each.end
    return with_entities_read(_TAG.sub(" ", "".join(pieces) + run.text[at - run.start :]))


def _links(run: Run, definitions: Definitions) -> Iterator[str]:
    for each in run.inlines:
        if (defined := definitions.used_by(run, each)) and defined.address:
            yield defined.address
        elif each.target:
            yield run.read(each.target)
    yield from _ADDRESS.findall(run.text)


def _admonition_opened_by(block: Block) -> str:
    while not (block.kind is Kind.DIRECTIVE and block.name in ADMONITIONS):
        if not block.parent or block.parent.children[0] is not block:
            return ""
        block = block.parent
    return block.name


def _tag(block: Block) -> str:
    around = {each.kind for each in (block, *block.ancestors())}
    if block.kind is Kind.TITLE:
        return f"h{min(max(block.level, 1), 6)}"
    return "tr" if Kind.TABLE in around else "li" if Kind.ITEM in around else "p"


def _in_document(document: Document) -> Iterator[Passage]:
    """With offsets in place of lines."""
    runs = sorted(document.runs, key=lambda run: run.start)
    definitions = Definitions(document)
    for _, group in groupby(runs, lambda run: document.line_start(run.start)):
        row = list(group)
        used = filter(None, (definitions.used_by(run, each) for run in row for each in run.inlines))
        literals = (
            run.read(each.inner)
            for run in row
            for each in run.inlines
            if each.kind in _LITERAL and not each.words
        )
        yield Passage(
            row[0].start,
            max(run.end for run in row) - 1,
            _tag(row[0].block),
            " | ".join(" ".join(run.text.split()) for run in row),
            " ".join(map(_shown, row)),
            tuple(literals),
            tuple(link for run in row for link in _links(run, definitions)),
            _admonition_opened_by(row[0].block),
            tuple(dict.fromkeys(used)),
        )
    with_prose = {run.block for run in runs}
    for block in document.blocks:
        if block.kind in _UNSEEN or block in with_prose:
            continue
        if not block.children:
            lines = (
                block.verbatim if block.kind is Kind.CODE or block.name.startswith("code") else block.lines
            )
        else:  # of a directive with a body of prose, only a signature is left to read
            lines = block.lines[:1] if block.kind is Kind.DIRECTIVE and ":" in block.name else ()
        if lines:
            text = "\n".join(document.text[document.line_start(each.start) : each.end] for each in lines)
            yield Passage(block.start, lines[-1].end - 1, "pre", text, text)


def _in_notebook(source: Source) -> Iterator[Passage]:
    for cell in read_cells(source):
        if cell.kind == "markdown":
            found = list(_in_document(parse(cell.text, False)))
        else:
            found = [Passage(0, len(cell.text) - 1, "pre", cell.text, cell.text)] if cell.text else []
        for each in found:
            yield replace(each, line=cell.piece_start(each.line), end_line=cell.piece_start(each.end_line))


def passages_of(source: Source) -> list[Passage]:
    """In reading order. Raises InputError for a notebook that cannot be read."""
    if source.format is Format.NOTEBOOK:
        found = _in_notebook(source)
    else:
        found = _in_document(parse(source.text, source.format is Format.RST))
    starts = line_starts(source.text)
    placed = (
        replace(each, line=bisect_right(starts, each.line), end_line=bisect_right(starts, each.end_line))
        for each in found
    )
    return sorted((each for each in placed if each.words or each.links), key=lambda each: each.line)


def _html(passages: Sequence[Passage]) -> str:
    """As much of a page as alignment reads, without the cost of a render."""
    frames = {"tr": "<table><tr{}><td>{}</td></tr></table>", "li": "<ul><li><p{}>{}</p></li></ul>"}
    blocks = []
    for at, each in enumerate(passages):
        content = escape(each.shown)
        content += "".join(f'<a href="{escape(link)}"></a>' for link in each.links)
        if not each.words:
            content += f'<img src="{escape(each.links[0])}">'
        frame = frames.get(each.tag, f"<{each.tag}{{}}>{{}}</{each.tag}>")
        blocks.append(frame.format(f' data-at="{at}"', content))
    return "".join(blocks)


def partners(
    left: Sequence[Passage], right: Sequence[Passage], languages: tuple[Language, Language]
) -> dict[int, int]:
    """For each of `left` that has one, the position in `right` of the passage that says the same."""
    ours, theirs = (
        {
            block.get("data-pair"): int(block.get("data-at", ""))
            for block in parse_html(page).iterfind(".//*[@data-pair][@data-at]")
        }
        for page in align(_html(left), _html(right), languages)
    )
    return {at: theirs[pair] for pair, at in ours.items() if pair in theirs}
