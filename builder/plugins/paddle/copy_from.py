"""`COPY-FROM: name` or `COPY-FROM: name:example` puts an example from a docstring into a page."""

import re
from dataclasses import dataclass

from builder.core.messages import Message, comma_list
from builder.core.text import Expansion
from builder.plugins.docstrings.docstring import Example, examples
from builder.plugins.docstrings.source import docstrings_in
from builder.site.expanders import Expander
from builder.site.questions import Ask
from builder.site.site import Site

MOST_LINES = 1000  # in one page
_LONGEST_TARGET = 400
_KEYWORD = re.compile("COPY-FROM", re.IGNORECASE)
# With no colon, only a lone dotted name is taken for an attempt: a sentence may start with the keyword.
_LINE = re.compile(
    r"(?P<indent>\s*+)COPY-FROM(?:\s*+(?P<colon>[:：])|\s++(?=\w++\.[\w.:-]++\s*+$))\s*+(?P<target>.*)",
    re.IGNORECASE,
)
_NEEDS_COLON = Message("COPY-FROM must be followed by an ASCII colon, as in “COPY-FROM: name”.")
_MALFORMED = Message("Write “COPY-FROM: name” or “COPY-FROM: name:example”.")
_TOO_MANY = Message("A page may have at most {most_lines} COPY-FROM lines.", most_lines=MOST_LINES)


@dataclass(frozen=True)
class CopyFromProblem:
    line: int
    column: int
    end_column: int
    name: str  # as written, with any `:example`
    checked: bool  # False when there is no API source to check against
    reason: Message
    may_be_unmerged: bool = False  # naming a code PR may bring its example


@dataclass(frozen=True)
class CopiedExample:
    code: str | None = None
    reason: Message | None = None  # why there is no code
    checked: bool = True
    may_be_unmerged: bool = False


def _chosen(found: list[Example], label: str) -> Example | None:
    if not label:
        return next((each for each in found if each.under_heading), None)
    numbered = {str(number): each for number, each in enumerate(found, 1)}
    return next((each for each in found if each.name == label), numbered.get(label))


def _no_example(name: str, label: str, found: list[Example]) -> Message:
    if not found:
        return Message("The docstring of {name} has no example.", name=name)
    labels = [each.name or str(number) for number, each in enumerate(found[:20], 1)]
    if label:
        return Message(
            "{name} has no example “{label}”. It has: {labels}.",
            name=name,
            label=label,
            labels=comma_list(labels),
        )
    return Message(
        "{name} has no code under “Examples:”, so name a block. It has: {labels}.",
        name=name,
        labels=comma_list(labels),
    )


def copied_example(site: Site, name: str, label: str) -> CopiedExample:
    source = docstrings_in(site.api)
    api = source.find(name)
    if api is None:
        return CopiedExample(
            None, source.why_absent(name), not source.unavailable, not source.is_under_review
        )
    found = list(examples(api.doc, bare=source.conventions.bare_examples))
    if example := _chosen(found, label):
        return CopiedExample(example.code)
    return CopiedExample(reason=_no_example(name, label, found), may_be_unmerged=not source.is_under_review)


def _look_up(line: re.Match[str], ask: Ask) -> CopiedExample:
    target = line["target"].rstrip()
    name, _, label = (part.strip() for part in target.partition(":"))
    if line["colon"] != ":":
        return CopiedExample(reason=_NEEDS_COLON)
    if not name or ":" in label or len(target) > _LONGEST_TARGET:
        return CopiedExample(reason=_MALFORMED)
    return ask(copied_example, name, label)


def _directive(written: str, example: CopiedExample) -> list[str]:
    if example.code is not None:
        return [".. code-block:: python", "", *(f"    {line}" for line in example.code.split("\n"))]
    title = (
        "未找到代码示例 / Example not found" if example.checked else "代码示例未检查 / Example not checked"
    )
    return [
        f".. admonition:: {title}",
        f"    :class: copy-from-{'missing' if example.checked else 'unchecked'}",
        "",
        "    .. code-block:: text",
        "",
        f"        {written}",
    ]


def copy_from_lines(text: str) -> list[int]:
    return [number for number, line in enumerate(text.split("\n"), 1) if _LINE.match(line)]


def expand_copy_from(text: str, ask: Ask) -> tuple[Expansion, list[CopyFromProblem]]:
    """`text` is RST with LF endings. A line that does not resolve becomes a visible placeholder."""
    if not _KEYWORD.search(text):
        return Expansion(text), []
    lines: list[str] = []
    origins: list[int] = []
    problems = []
    count = 0
    for number, written in enumerate(text.split("\n"), 1):
        made = [written]
        if count <= MOST_LINES and (line := _LINE.match(written)):
            count += 1
            example = _look_up(line, ask) if count <= MOST_LINES else CopiedExample(reason=_TOO_MANY)
            directive = _directive(written.strip(), example)
            made = ["", *((line["indent"] + each).rstrip() for each in directive), ""]
            if example.reason:
                name = line["target"].rstrip()
                start = line.start("target") if name else line.end("indent")
                end = len(written.rstrip())
                verdict = example.checked, example.reason, example.may_be_unmerged
                problems.append(CopyFromProblem(number, start + 1, end + 1, name, *verdict))
        lines += made
        origins += [number] * len(made)
    return Expansion("\n".join(lines), tuple(origins)) if count else Expansion(text), problems


COPY_FROM = Expander(
    "COPY-FROM",
    opening=r"(?i:COPY-FROM)[ \t]*+[:：]",
    expand=lambda text, ask: expand_copy_from(text, ask)[0],
    count_examples=lambda text: len(copy_from_lines(text)),
)
