"""What a docstring says, in the form that the drift rules compare."""

import re
from collections.abc import Iterator, Sequence

from builder.lint.rules.drift_facts import (
    NOWHERE,
    RETURN_FIELDS,
    DocumentedParameter,
    PageFacts,
    Passage,
    field_parameter,
)
from builder.markup.signature import WrittenParameter
from builder.plugins.docstrings import docstring
from builder.plugins.docstrings.lookups import ApiText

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


def _heading(lines: Sequence[docstring.DocstringLine], place: int) -> tuple[str, str] | None:
    """The section that a line opens, in Google's or NumPy's style, and any text after its colon."""
    title, colon, rest = lines[place].text.partition(":")
    is_underlined = place + 1 < len(lines) and lines[place + 1].text.startswith("---")
    name = (colon or is_underlined) and _SECTION_OF.get("-".join(title.strip(" *").lower().split()))
    if not name:
        return None
    if title.islower() and rest:
        return None  # a sentence that goes on, as in "shape :math:`N`"
    if lines[place].indent and (rest.strip(" *") or name == "other" or title.islower()):
        return None  # part of a parameter's description
    return name, rest.strip(" *")


def _sections(
    lines: Sequence[docstring.DocstringLine],
) -> Iterator[tuple[str, list[docstring.DocstringLine]]]:
    headings = [(place, heading) for place in range(len(lines)) if (heading := _heading(lines, place))]
    ends = [place for place, _ in headings[1:]] + [len(lines)]
    for (place, (name, rest)), end in zip(headings, ends, strict=False):
        opening = [docstring.DocstringLine(0, f"    {rest}")] if rest else []
        yield name, [*opening, *(line for line in lines[place + 1 : end] if line.text.strip("- "))]


def _entries(
    body: Sequence[docstring.DocstringLine], known: dict[str, WrittenParameter]
) -> Iterator[tuple[str, str]]:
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


def _summary(lines: Sequence[docstring.DocstringLine]) -> str:
    """The text before the first section, notes apart."""
    for place, line in enumerate(lines):
        heading = _heading(lines, place)
        if (heading and heading[0] != "other" and not line.indent) or _FIELD_LINE.match(line.text):
            return "\n".join(each.text for each in lines[:place])
    return "\n".join(each.text for each in lines)


def docstring_facts(api: ApiText) -> PageFacts:
    parameters = None
    if api.parameters is not None and api.kind != "property":
        parameters = tuple(
            WrittenParameter(name, each.name.removesuffix(name), each.default, NOWHERE)
            for each in api.parameters
            if (name := each.name.strip("*/"))
        )
    facts = PageFacts(api.doc, parameters, receiver=api.receiver)
    lines = [docstring.DocstringLine(0, text) for text in api.doc.split("\n")]
    facts.summary = Passage(_summary(lines))
    for name, body in _sections(lines):
        facts.sections.setdefault(name, Passage("\n".join(line.text for line in body)))
        if name in ("parameters", "keywords"):
            for parameter, text in _entries(body, facts.names):
                facts.described.setdefault(parameter, DocumentedParameter(text))
    for place, line in enumerate(lines):
        if marker := _FIELD_LINE.match(line.text):
            text = "\n".join(each.text for each in lines[place : docstring.block_end(lines, place)])
            if described := field_parameter(marker[1]):
                facts.described[described] = DocumentedParameter(text)
            elif marker[1] in RETURN_FIELDS:
                facts.sections["returns"] = Passage(text[marker.end() :])
    facts.examples = [
        Passage(each.code) for each in docstring.examples(lines, bare=True) if each.under_heading
    ]
    return facts
