"""An API page in RST: its signature, sections, parameter entries and methods."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from builder.markup.document import Block, Document, Formula, Kind, Span, own_text
from builder.markup.rst_names import OBJECT_DIRECTIVES
from builder.markup.signature import Signature, read_signature

# What each section is called in the house style, then its other spellings.
SECTION_TITLES = {
    "parameters": ("参数", "参数说明", "参数列表", "输入参数", "Parameters", "Args"),
    "keywords": ("关键字参数", "Keyword Args"),
    "shape": ("形状", "Shape"),
    "returns": ("返回", "返回值", "返回结果", "Returns", "Return"),
    "return-type": ("返回类型", "返回值类型", "Return type"),
    "raises": ("抛出异常", "异常", "异常情况", "Raises"),
    "examples": ("代码示例", "示例代码", "代码实例", "代码样例", "Examples"),
    "attributes": ("属性", "Attributes"),
    "methods": ("方法", "Methods"),
}
_SECTION_OF = {title: name for name, titles in SECTION_TITLES.items() for title in titles}
_HEADING = re.compile(
    r"(?P<bold>\*\*)?(?P<title>{})(?P<number> ?[0-9一二三四五]{{1,2}})?".format(
        "|".join(sorted(_SECTION_OF, key=len, reverse=True))
    )
    + r"(?P<shut>\*\*)? ?(?:(?P<colon>：|:(?![a-z]+:`))(?(shut)|(?(bold)(?:\*\*)?))[ \t]*|$)"
)
_MEMBER = re.compile(r"[A-Za-z_](?>(?:[\w.]|\\_)*) ?(?:[(（].*)?", re.ASCII)
_ENTRY = re.compile(
    r"(?P<open>[*`\\]*+) ?(?P<name>[A-Za-z_](?>(?:\w|\\_|-(?=\w+\*))*))"
    r"(?P<more>(?>(?:[*`]*+ ?[,，、/] ?[*`]*+\w++)*))"
    r" ?(?P<close>[*`]*+)(?P<gap>(?>(?:\\ |[ \t])*))",
    re.ASCII,
)
_BRACKET = re.compile(r"[()（）]")
_DASH = re.compile(r"[ \t]*+(?>(?:(?:[-–—－：]|:(?![a-z]+:`))[ \t]*+)*)")


@dataclass(frozen=True)
class ParameterEntry:
    """`- **name** (type，可选) - description`."""

    names: tuple[str, ...]  # without stars; nearly always one
    name_span: Span
    head: Span  # the name with its markup
    type_span: Span | None  # between the brackets
    type: str
    description: Span  # to the end of the item, its sub-lists too
    item: Block

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def optional(self) -> bool:
        return "可选" in self.type or "optional" in self.type.lower()


@dataclass
class Section:
    name: str  # a key of SECTION_TITLES, or "other"
    title: str  # as written, without markup, number or colon
    heading: Span  # with its markup and colon
    block: Block  # a title, or the paragraph that stands in for one
    body: Span
    blocks: list[Block] = field(default_factory=list)  # at every depth


@dataclass
class DescribedObject:
    """The page's own object, or one of its methods or attributes."""

    signature: Signature | None
    span: Span
    sections: list[Section] = field(default_factory=list)
    entries: list[ParameterEntry] = field(default_factory=list)
    unread: list[Block] = field(default_factory=list)  # items of the parameter list that name nothing
    formulas: list[Formula] = field(default_factory=list)

    def section(self, name: str) -> Section | None:
        return self._firsts.get(name)

    @cached_property
    def _firsts(self) -> dict[str, Section]:
        return {each.name: each for each in reversed(self.sections)}


@dataclass(frozen=True)
class ApiPage:
    title: Block | None
    directive: Block
    signature: Signature
    main: DescribedObject
    members: tuple[DescribedObject, ...]

    @property
    def parts(self) -> tuple[DescribedObject, ...]:
        return (self.main, *self.members)

    @property
    def is_class(self) -> bool:
        return self.directive.name.endswith("class")


def _closing_bracket(text: str, start: int, end: int) -> int | None:
    depth = 0
    for bracket in _BRACKET.finditer(text, start, end):
        depth += 1 if bracket[0] in "(（" else -1
        if not depth:
            return bracket.start()
    return None


def read_entry(text: str, item: Block) -> ParameterEntry | None:
    start, end = item.argument or item.head
    head = _ENTRY.match(text, start, end)
    if not head:
        return None
    position, type_span = head.end(), None
    if text.startswith(("(", "（"), position) and (closed := _closing_bracket(text, position, end)):
        position, type_span = closed + 1, Span(position + 1, closed)
    dash = _DASH.match(text, position, end)
    assert dash
    if not (type_span or head["open"] or dash[0].strip()):
        return None
    names = (head["name"].replace("\\", ""), *re.findall(r"\w+", head["more"]))
    written = text[type_span.start : type_span.end] if type_span else ""
    head_span = Span(start, head.end("close") if head["close"] else head.end("more"))
    return ParameterEntry(
        names, Span(*head.span("name")), head_span, type_span, written, Span(dash.end(), item.end), item
    )


def _signature_of(document: Document, directive: Block) -> Signature | None:
    lines = [directive.lines[0]]
    for line in directive.lines[1:]:
        if line.start == line.end:
            break
        lines.append(line)
    start = directive.argument.start if directive.argument else directive.start
    return read_signature(own_text(document.text, lines)[start - directive.start :], start)


def _is_outermost(block: Block) -> bool:
    return all(
        each.kind in (Kind.QUOTE, Kind.DEFINITION) or each.name in OBJECT_DIRECTIVES
        for each in block.ancestors()
    )


def _landmarks(document: Document, directive: Block) -> Iterator[Section | DescribedObject]:
    """Where each section and member starts. Their ends are set later."""
    text = document.text
    for block in document.blocks:
        if block.start <= directive.start:
            continue
        if block.kind is Kind.DIRECTIVE and block.name in OBJECT_DIRECTIVES:
            yield DescribedObject(_signature_of(document, block), block.head)
        elif block.kind is Kind.TITLE and (words := block.argument):
            if heading := _HEADING.fullmatch(text, *words):
                yield Section(
                    _SECTION_OF[heading["title"]], heading["title"], words, block, Span(block.end, 0)
                )
            elif _MEMBER.fullmatch(text, *words):
                yield DescribedObject(read_signature(document.read(words), words.start), block.head)
            else:
                name = "examples" if "示例" in document.read(words) else "other"
                yield Section(name, document.read(words), words, block, Span(block.end, 0))
        elif block.kind is Kind.PARAGRAPH:
            for line in block.lines:
                heading = _HEADING.match(text, line.start, line.end)
                if not heading or (heading["title"] in ("属性", "方法", "异常") and not heading["bold"]):
                    continue  # everyday words, which also open a worked example
                if (line is block.lines[0] or heading["colon"]) and _is_outermost(block):
                    span = Span(line.start, line.start + len(heading[0].rstrip()))
                    yield Section(
                        _SECTION_OF[heading["title"]], heading["title"], span, block, Span(heading.end(), 0)
                    )


def _fill(document: Document, part: DescribedObject, blocks: list[Block], starts: list[int]) -> None:
    for section in part.sections:
        section.blocks = blocks[
            bisect_left(starts, section.body.start) : bisect_left(starts, section.body.end)
        ]
        if section.name not in ("parameters", "keywords"):
            continue
        for item in section.blocks:
            if item.kind is Kind.ITEM and _is_outermost(item):
                if entry := read_entry(document.text, item):
                    part.entries.append(entry)
                else:
                    part.unread.append(item)


def read_api_page(document: Document) -> ApiPage | None:
    """None unless the page describes a Python object."""
    objects = (block for block in document.of_kind(Kind.DIRECTIVE) if block.name in OBJECT_DIRECTIVES)
    directive = next(objects, None)
    if not document.is_rst or not directive or not (signature := _signature_of(document, directive)):
        return None
    end = len(document.text)
    parts = [DescribedObject(signature, Span(0, end))]
    section = None
    for landmark in _landmarks(document, directive):
        start = landmark.heading.start if isinstance(landmark, Section) else landmark.span.start
        if section:
            section.body = Span(section.body.start, start)
        section = landmark if isinstance(landmark, Section) else None
        if isinstance(landmark, Section):
            landmark.body = Span(landmark.body.start, end)
            parts[-1].sections.append(landmark)
        else:
            parts[-1].span = Span(parts[-1].span.start, start)
            parts.append(DescribedObject(landmark.signature, Span(start, end)))
    blocks = sorted(document.blocks, key=lambda block: block.start)
    starts = [block.start for block in blocks]
    formulas = sorted(document.formulas, key=lambda formula: formula.start)
    places = [formula.start for formula in formulas]
    for part in parts:
        _fill(document, part, blocks, starts)
        part.formulas = formulas[bisect_left(places, part.span.start) : bisect_left(places, part.span.end)]
    title = next((block for block in document.of_kind(Kind.TITLE) if block.start < directive.start), None)
    return ApiPage(title, directive, signature, parts[0], tuple(parts[1:]))
