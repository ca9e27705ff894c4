"""The parameter list of a Chinese API page, against the house style and the page's own signature."""

import re
from collections.abc import Iterator

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.page import Page, has_han
from builder.lint.rule import Problem, rule
from builder.markup.api_page import DescribedObject, ParameterEntry, read_entry
from builder.markup.document import Kind, Span
from builder.markup.replacements import Replacement, insert
from builder.markup.signature import WrittenParameter
from builder.plugins.paddle.page_kinds import (
    API_PAGES,
)
from builder.plugins.paddle.rules.api_layout import api_of

_OPTIONAL = re.compile(r" ?[,，] ?(?:[Oo]ptional|可选的|可选项|可选参数)(?!\[)")
_CONSTANT = r"None|True|False|[-+]?\d++(?:\.\d*+)?(?>(?:[eE][-+]?\d++)?)"
_STATED_DEFAULT = re.compile(
    rf"(?:默认|缺省)值?(?:为|是|[:：]){{1,2}} ?`{{0,2}}({_CONSTANT})`{{0,2}}(?= ?(?:[。，,；）)]|\.?$))",
    re.MULTILINE,
)
_NEXT_LINE_IS_TEXT = re.compile(r"[ \t]*+\n[ \t]*+(?![-+*] )\S")
_SENTENCE_ENDS = tuple("。！？：:；")


def _entries(page: Page) -> Iterator[tuple[ParameterEntry, WrittenParameter | None]]:
    for part in api_of(page).parts:
        parameters = {each.name: each for each in (part.signature and part.signature.parameters) or ()}
        for entry in part.entries:
            yield entry, parameters.get(entry.name)


def _format_fault(page: Page, entry: ParameterEntry) -> Problem | None:
    text, head, kind = page.text, entry.head, entry.type_span
    written = page.document.read(head)
    bold = written.startswith("**") and written.endswith("**")
    if not kind:
        starred = written.strip("*").startswith("\\") or entry.name in ("args", "kwargs")
        said = Message("Give {name}'s type in brackets: “- **name** (type) - description”.", name=entry.name)
        return None if starred else Problem(head, said)
    span = Span(head.start, entry.description.start)
    before, after = Span(head.end, kind.start), Span(kind.end, entry.description.start)
    dash = page.document.read(after)[1:].strip()
    described = entry.description.start < entry.item.lines[0].end
    tidy = [Replacement(before, " ("), Replacement(after, ") -" + " " * described)]
    # The dash may be the sign of a number, as in "(int) -1 表示…".
    certain = not (text[after.end - 1] == "-" and text[after.end : after.end + 1].isdigit())
    if not bold:
        plain = written == entry.name
        said = Message("Write the name in bold: “- **name** (type) - description”.")
        return Problem(
            span,
            said,
            [Replacement(Span(head.start, kind.start), f"**{written}** ("), tidy[1]] if plain else None,
            reach=after,
            certain=certain,
        )
    if dash not in ("-", "–", "—") and (described or dash not in ("", ":", "：")):
        said = Message("Put “ - ” between the type and the description: “- **name** (type) - description”.")
        return Problem(span, said, tidy, reach=after, certain=certain)
    if (
        described
        and (page.document.read(before), page.document.read(after)) != (" (", ") - ")
        and text[head.end] == " "
    ):
        said = Message(
            "The house style has ASCII brackets and “ - ” here: “- **name** (type) - description”."
        )
        return Problem(span, said, tidy, Severity.HINT, reach=head, certain=certain)
    return None


@rule(Severity.WARNING, on=API_PAGES, covers=("mixed-punctuation",))
def parameter_format(page: Page) -> Iterator[Problem]:
    """Each parameter is a list item of the form “- **name** (type) - description”."""
    for entry, _ in _entries(page):
        if problem := _format_fault(page, entry):
            yield problem


def _documented(page: Page, part: DescribedObject) -> set[str]:
    """Names that the section mentions as a list item or in bold, at whatever depth."""
    sections = [each for each in part.sections if each.name in ("parameters", "keywords")]
    items = (block for each in sections for block in each.blocks if block.kind is Kind.ITEM)
    names = {name for item in items if (entry := read_entry(page.text, item)) for name in entry.names}
    return names.union(*(_BOLD_NAME.findall(page.text, *each.body) for each in sections))


_BOLD_NAME = re.compile(r"\*\*(\w+)\*\*", re.ASCII)


def _against_signature(page: Page, part: DescribedObject, is_main: bool) -> Iterator[Problem]:
    signature = part.signature
    if not signature or signature.unreadable or (signature.parameters is None and not is_main):
        return
    parameters = signature.parameters or ()
    if not parameters and part.entries:
        if is_main and not api_of(page).directive.name.endswith("decorator"):
            yield Problem(
                signature.name_span,
                Message("The signature has no parameters, but the page lists some."),
            )
        return
    known = set(signature.names)
    strays = (
        []
        if any(each.stars for each in parameters)
        else [each for each in part.entries if each.name not in known]
    )
    listed = {name for entry in part.entries for name in entry.names}
    absent = [
        each
        for each in parameters
        if each.name not in listed and not each.stars and each.name not in ("self", "cls")
    ]
    if absent:
        mentioned = _documented(page, part)
        absent = [each for each in absent if each.name not in mentioned]
    for entry in strays:
        said = Message("The signature has no parameter {name}.", name=shown(entry.name))
        if absent:  # most likely the same parameter under two names
            other = shown(absent.pop(0).name)
            said = Message("{problem} It has {other}, which is not described.", problem=said, other=other)
        yield Problem(entry.name_span, said)
    if part.entries:
        for each in absent:
            yield Problem(
                each.span,
                Message("The parameter {name} is not described.", name=shown(each.name)),
            )
    elif absent and is_main and not signature.name.endswith("_") and not part.section("parameters"):
        # An alias's page only points to the one that describes them.
        points_elsewhere = not part.sections and any(link.kind == "ref" for link in page.document.links)
        yield Problem(
            signature.name_span,
            Message("This page has no 参数 section for these parameters."),
            severity=Severity.HINT if points_elsewhere else None,
        )
    order = [name for name in signature.names if name in listed]
    written = [entry for entry in part.entries if entry.name in known]
    if len(order) == len(written):
        for name, entry in zip(order, written, strict=True):
            if name != entry.name:
                said = Message("In the signature, {name} comes here.", name=shown(name))
                yield Problem(entry.name_span, said)
                break


@rule(Severity.WARNING, on=API_PAGES, covered_by=("drift-parameter",))
def parameter_mismatch(page: Page) -> Iterator[Problem]:
    """The parameter list has the same names as the signature, in the same order."""
    api = api_of(page)
    for part in api.parts:
        yield from _against_signature(page, part, part is api.main)


@rule(Severity.WARNING, on=API_PAGES, covers=("mixed-punctuation",))
def parameter_optional(page: Page) -> Iterator[Problem]:
    """A parameter that has a default is marked 可选 after its type, and no other is."""
    for entry, parameter in _entries(page):
        kind = entry.type_span
        if not kind or (parameter and parameter.stars):
            continue
        if parameter and parameter.default is not None and not entry.optional:
            said = Message("{name} has a default, so mark it 可选.", name=entry.name)
            yield Problem(
                kind,
                said,
                [insert(kind.end, "，可选")] if entry.type.strip() else None,
                reach=Span(kind.end, kind.end),
            )
        elif parameter and parameter.default is None and entry.optional:
            said = Message("{name} is marked 可选, but the signature gives it no default.", name=entry.name)
            yield Problem(kind, said, reach=Span(kind.end, kind.end))
        elif other := _OPTIONAL.search(page.text, *kind):
            yield Problem(Span(*other.span()), Message("Write “，可选” here."), "，可选")


def _same_value(one: str, other: str) -> bool:
    try:
        return float(one) == float(other)
    except ValueError:
        return one == other


_is_constant = re.compile(_CONSTANT).fullmatch


@rule(Severity.WARNING, on=API_PAGES, covers=("drift-number",))
def parameter_default(page: Page) -> Iterator[Problem]:
    """A parameter's description gives the same default as the signature. Saying nothing of it is a hint."""
    for entry, parameter in _entries(page):
        if not parameter or parameter.default is None:
            continue
        default, description = parameter.default.strip(), page.document.read(entry.description)
        stated = list(_STATED_DEFAULT.finditer(page.text, *entry.description))
        # A default of None often stands for another value, which the description may give instead.
        comparable = _is_constant(default) and (
            default != "None" or (stated and stated[0][1] in ("True", "False"))
        )
        if stated and comparable and not any(_same_value(each[1], default) for each in stated):
            said = Message(
                "The signature gives {name} the default {default}, not {stated}.",
                name=entry.name,
                default=shown(default),
                stated=shown(stated[0][1]),
            )
            yield Problem(Span(*stated[0].span(1)), said)
        elif "默认" not in description and "缺省" not in description and default not in description:
            said = Message(
                "Say what {name}'s default, {default}, does.", name=entry.name, default=shown(default)
            )
            yield Problem(entry.name_span, said, severity=Severity.HINT)


@rule(Severity.WARNING, on=API_PAGES, covers=("mixed-punctuation",))
def parameter_full_stop(page: Page) -> Iterator[Problem]:
    """A parameter's description ends with a full stop, 。."""
    for entry, _ in _entries(page):
        children, end = entry.item.children, entry.description.end
        words = page.document.read(entry.description)
        is_sentence = len(children) == 1 and children[0].kind is Kind.PARAGRAPH and has_han(words)
        if is_sentence and not words.rstrip("*）)").endswith(_SENTENCE_ENDS):
            yield full_stop(page, end)


def full_stop(page: Page, end: int) -> Problem:
    """For a sentence that should end at `end` and does not."""
    last = Span(end - 1, end)
    mark = page.prose[end - 1]
    if mark in "，,、":
        return Problem(last)  # it may have been cut short
    is_dot = mark == "." and page.text[end - 2] != "."
    is_closed = not is_dot and (mark in "?!.;:？！；：…" or page.text[end - 2] in "。？！")
    goes_on = page.document.is_rst and bool(_NEXT_LINE_IS_TEXT.match(page.text, end))
    return Problem(last, fix="。" if is_dot else [insert(end, "。")], certain=not (is_closed or goes_on))


RULES = [parameter_format, parameter_mismatch, parameter_optional, parameter_default, parameter_full_stop]
