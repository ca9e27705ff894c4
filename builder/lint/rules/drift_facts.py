"""What a page or a docstring says about one function, class or method, in a form that can be compared."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from builder.markup.api_page import ApiPage
from builder.markup.document import Block, Document, Formula, Kind, Span
from builder.markup.parse import parse
from builder.markup.signature import Signature, WrittenParameter
from builder.profiles import Profile
from builder.site.expanders import macro_examples

T = TypeVar("T")
NOWHERE = Span(0, 0)  # the place of whatever comes from a docstring
RETURN_FIELDS = ("return", "returns", "yields", "Returns")
_PYTHON = ("", "python", "python3", "py", "pycon")
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode")


@dataclass(frozen=True)
class Passage:
    text: str
    span: Span = NOWHERE
    start: int = 0  # of `text` in its page


@dataclass(frozen=True)
class DocumentedParameter:
    text: str  # with the parameter's type
    start: int = 0  # of `text` in its page
    name_span: Span = NOWHERE


@dataclass
class PageFacts:
    text: str
    parameters: tuple[WrittenParameter, ...] | None  # None where they are not known
    described: dict[str, DocumentedParameter] = field(default_factory=dict)
    sections: dict[str, Passage] = field(default_factory=dict)  # the body of each, at its heading
    examples: list[Passage] = field(default_factory=list)
    spans: Sequence[Span] = ()  # of the pieces of `text` in its page
    summary: Passage = Passage("")  # what stands between the signature and the sections
    given_formulas: Sequence[Formula] | None = None
    copied_examples: int = 0  # those that the page's macros bring in
    receiver: str = ""  # what a method calls its object

    def in_page(self, span: Span) -> Span:
        """For a span of `text`."""
        offset = span.start
        for start, end in self.spans:
            if offset < end - start:
                return Span(start + offset, start + offset + span.end - span.start)
            offset -= end - start
        return NOWHERE

    @cached_property
    def names(self) -> dict[str, WrittenParameter]:
        return {each.name: each for each in self.parameters or ()}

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


def field_parameter(name: str) -> str | None:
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


def _add_block(facts: PageFacts, document: Document, block: Block) -> None:
    if block.kind is not Kind.FIELD:
        heading = facts.sections.get("examples")
        if _is_python(document, block) or (
            heading and heading.span.start < block.start and not facts.examples
        ):
            facts.examples.append(code_of(document, block))
    elif name := field_parameter(block.name):
        facts.described[name] = DocumentedParameter(
            document.text[block.start : block.end], block.start, block.head
        )
    elif block.name in RETURN_FIELDS:
        body = document.text[block.start : block.end].split(":", 2)[-1]
        facts.sections["returns"] = Passage(body, block.head, block.end - len(body))


def page_facts(document: Document, api: ApiPage, profile: Profile) -> Iterator[tuple[Signature, PageFacts]]:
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
        facts = PageFacts(
            "".join(map(document.read, spans)), parameters, spans=spans, given_formulas=formulas(spans)
        )
        facts.copied_examples = macro_examples(profile, facts.text)
        for section in sections(spans):
            body = Passage(document.read(section.body), section.heading, section.body.start)
            facts.sections.setdefault(section.name, body)
        for entry in entries(spans):
            text = document.text[entry.head.end : entry.description.end]
            facts.described |= dict.fromkeys(
                entry.names, DocumentedParameter(text, entry.head.end, entry.name_span)
            )
        for block in blocks(spans):
            _add_block(facts, document, block)
        ends = [each.span.start for name, each in facts.sections.items() if name != "other"]
        ends += [each.name_span.start for each in facts.described.values()]
        start = signature.span.end
        facts.summary = Passage(document.text[start : min([*ends, spans[0].end])], signature.name_span, start)
        yield signature, facts
