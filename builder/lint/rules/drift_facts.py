"""What a page or a docstring says about one function, class or method, in a form that can be compared."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from builder.markup.document import Block, Document, Formula, Kind, Span
from builder.markup.parse import parse
from builder.plugins.docstrings import docstring
from builder.plugins.docstrings.api_page import ApiPage
from builder.plugins.docstrings.lookups import ApiText
from builder.plugins.docstrings.signature import Parameter, Signature
from builder.plugins.paddle.copy_from import copy_from_lines

T = TypeVar("T")
NOWHERE = Span(0, 0)  # the place of whatever comes from a docstring
_DOCSTRING_SECTIONS = {
    "parameters": "arg args argument arguments param params parameter parameters other-parameters",
    "keywords": "keyword-args keyword-arguments kwargs",
    "returns": "return returns yield yields",
    "shape": "shape shapes",
    "examples": "example examples",
    "other": "note notes warning warnings raises attribute attributes references see-also",
}
_SECTION_OF = {title: name for name, titles in _DOCSTRING_SECTIONS.items() for title in titles.split()}
_DOCSTRING_ENTRY = re.compile(
    r"(?:[-*] )?[\\*`]*+(\w++(?>(?:[*`]*+, ?[\\*`]*+\w++)*))[*`]*+ *+(?:[(:（]|-|$)"
)
_FIELD_LINE = re.compile(r":([^:`]{1,200}+):(?: |$)")
_RETURN_FIELDS = ("return", "returns", "yields", "Returns")
_PYTHON = ("", "python", "python3", "py", "pycon")
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode")


@dataclass(frozen=True)
class Passage:
    text: str
    span: Span = NOWHERE


@dataclass(frozen=True)
class Description:
    text: str  # with the parameter's type
    start: int = 0  # of `text` in its page
    name_span: Span = NOWHERE


@dataclass
class Facts:
    text: str
    parameters: tuple[Parameter, ...] | None  # None where they are not known
    described: dict[str, Description] = field(default_factory=dict)
    sections: dict[str, Passage] = field(default_factory=dict)  # the body of each, at its heading
    examples: list[Passage] = field(default_factory=list)
    given_formulas: Sequence[Formula] | None = None
    receiver: str = ""  # what a method calls its object

    @cached_property
    def names(self) -> dict[str, Parameter]:
        return {each.name: each for each in self.parameters or ()}

    @cached_property
    def copied_examples(self) -> int:
        return len(copy_from_lines(self.text))

    @cached_property
    def formulas(self) -> Sequence[Formula]:
        if self.given_formulas is not None:
            return self.given_formulas
        return parse(self.text, is_rst=True).formulas if "math:" in self.text else ()


def is_code(block: Block) -> bool:
    return bool(block.verbatim) and (block.kind is Kind.CODE or block.name in _CODE_DIRECTIVES)


def code_of(document: Document, block: Block) -> Passage:
    return Passage("\n".join(document.read(line) for line in block.verbatim), block.head)


def _is_python(document: Document, block: Block) -> bool:
    if block.kind is Kind.CODE:  # a doctest, or a literal block that may hold anything
        return block.name in _PYTHON[1:]
    return (document.read(block.argument) if block.argument else "") in _PYTHON


def _field_parameter(name: str) -> str | None:
    """For Sphinx's `:param int size:`, "size"."""
    kind, _, rest = name.partition(" ")
    return rest.rpartition(" ")[2].strip("\\*") if kind in ("param", "parameter", "arg", "keyword") else None


def _own_spans(document: Document, api: ApiPage) -> list[list[Span]]:
    """For each part. A section that the page's object lacks is its own, if it outranks the member before."""
    levels = {title.start: title.level for title in document.of_kind(Kind.TITLE)}
    spans = [[part.span] for part in api.parts]
    for part, own in zip(api.members, spans[1:], strict=True):
        level = levels.get(part.span.start, 0)
        outer = (each for each in part.sections if each.block.kind is Kind.TITLE and each.block.level < level)
        if (section := next(outer, None)) and not api.main.section(section.name):
            own[0] = Span(part.span.start, section.block.start)
            spans[0].append(Span(section.block.start, part.span.end))
    return spans


def _within(items: Iterable[T], start_of: Callable[[T], int]) -> Callable[[list[Span]], list[T]]:
    ordered = sorted(items, key=start_of)
    starts = [start_of(item) for item in ordered]
    return lambda spans: [
        item
        for start, end in spans
        for item in ordered[bisect_left(starts, start) : bisect_left(starts, end)]
    ]


def _add_block(facts: Facts, document: Document, block: Block) -> None:
    if block.kind is not Kind.FIELD:
        heading = facts.sections.get("examples")
        if _is_python(document, block) or (
            heading and heading.span.start < block.start and not facts.examples
        ):
            facts.examples.append(code_of(document, block))
    elif name := _field_parameter(block.name):
        facts.described[name] = Description(document.text[block.start : block.end], block.start, block.head)
    elif block.name in _RETURN_FIELDS:
        body = document.text[block.start : block.end].split(":", 2)[-1]
        facts.sections["returns"] = Passage(body, block.head)


def page_facts(document: Document, api: ApiPage) -> Iterator[tuple[Signature, Facts]]:
    """The page's own object, then its members."""
    blocks = _within((b for b in document.blocks if b.kind is Kind.FIELD or is_code(b)), lambda b: b.start)
    formulas = _within(document.formulas, lambda formula: formula.start)
    sections = _within(
        (each for part in api.parts for each in part.sections), lambda each: each.heading.start
    )
    entries = _within((each for part in api.parts for each in part.entries), lambda each: each.head.start)
    for part, spans in zip(api.parts, _own_spans(document, api), strict=True):
        if not (signature := part.signature):
            continue
        parameters = None if signature.unreadable else signature.parameters
        facts = Facts("".join(map(document.read, spans)), parameters, given_formulas=formulas(spans))
        for section in sections(spans):
            facts.sections.setdefault(section.name, Passage(document.read(section.body), section.heading))
        for entry in entries(spans):
            text = document.text[entry.head.end : entry.description.end]
            facts.described |= dict.fromkeys(entry.names, Description(text, entry.head.end, entry.name_span))
        for block in blocks(spans):
            _add_block(facts, document, block)
        yield signature, facts


def _heading(lines: Sequence[docstring.Line], place: int) -> tuple[str, str] | None:
    """The section that a line opens, in Google's or NumPy's style, and any text after its colon."""
    title, colon, rest = lines[place].text.partition(":")
    is_underlined = place + 1 < len(lines) and lines[place + 1].text.startswith("---")
    name = _SECTION_OF.get("-".join(title.strip(" *").lower().split()))
    if not name or not (colon or is_underlined):
        return None
    if title.islower() and rest:
        return None  # a sentence that goes on, as in "shape :math:`N`"
    if lines[place].indent and (rest.strip(" *") or name == "other" or title.islower()):
        return None  # part of a parameter's description
    return name, rest.strip(" *")


def _sections(lines: Sequence[docstring.Line]) -> Iterator[tuple[str, list[docstring.Line]]]:
    headings = [(place, heading) for place in range(len(lines)) if (heading := _heading(lines, place))]
    ends = [place for place, _ in headings[1:]] + [len(lines)]
    for (place, (name, rest)), end in zip(headings, ends, strict=False):
        opening = [docstring.Line(0, f"    {rest}")] if rest else []
        yield name, [*opening, *(line for line in lines[place + 1 : end] if line.text.strip("- "))]


def _entries(body: Sequence[docstring.Line], known: dict[str, Parameter]) -> Iterator[tuple[str, str]]:
    """Forgives uneven indentation, where the name is one of the signature's."""
    heads = []
    for place, line in enumerate(body):
        entry = _DOCSTRING_ENTRY.match(line.text, line.indent)
        names = re.findall(r"\w+", entry[1]) if entry else []
        is_marked = entry is not None and entry[0].endswith(("(", ":", "（"))
        if line.indent <= body[0].indent:
            heads.append((place, names if is_marked or (names and names[0] in known) else []))
        elif is_marked and names[0] in known and ":" in line.text:
            heads.append((place, names))
    ends = [place for place, _ in heads[1:]] + [len(body)]
    for (place, names), end in zip(heads, ends, strict=False):
        text = "\n".join(line.text for line in body[place:end])
        yield from ((name, text) for name in names)


def docstring_facts(api: ApiText) -> Facts:
    parameters = None
    if api.parameters is not None and api.kind != "property":
        parameters = tuple(
            Parameter(name, each.name.removesuffix(name), each.default, NOWHERE)
            for each in api.parameters
            if (name := each.name.strip("*/"))
        )
    facts = Facts(api.doc, parameters, receiver=api.receiver)
    lines = [docstring.Line(0, text) for text in api.doc.split("\n")]
    for name, body in _sections(lines):
        facts.sections.setdefault(name, Passage("\n".join(line.text for line in body)))
        if name in ("parameters", "keywords"):
            for parameter, text in _entries(body, facts.names):
                facts.described.setdefault(parameter, Description(text))
    for place, line in enumerate(lines):
        if marker := _FIELD_LINE.match(line.text):
            text = "\n".join(each.text for each in lines[place : docstring.block_end(lines, place)])
            if described := _field_parameter(marker[1]):
                facts.described[described] = Description(text)
            elif marker[1] in _RETURN_FIELDS:
                facts.sections["returns"] = Passage(text[marker.end() :])
    facts.examples = [
        Passage(each.code) for each in docstring.examples(lines, bare=True) if each.under_heading
    ]
    return facts
