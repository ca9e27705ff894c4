"""A docstring as numbered lines, and the examples in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from builder.plugins.docstrings.summary import Docstring

_LONGEST = 200_000  # characters; Paddle's longest docstring has about 20,000
_FALSE_LINE_BREAK = re.compile("[\0\r\v\f\x1c\x1d\x1e\x85\u2028\u2029]")
_TEST_COMMENT = re.compile(r"# ?(?:x?doctest|type):")
_CODE_BLOCK = re.compile(r"\.\. ++code-block ?:: *+(?:python3?|pycon|py)$")
_OPTION = re.compile(r":([\w-]++):(.*)")


class DocstringLine(NamedTuple):
    number: int  # in the Python file
    text: str

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())


@dataclass(frozen=True)
class Example:
    name: str | None
    code: str
    under_heading: bool  # comes after "Examples:"


def dedented(lines: Sequence[DocstringLine]) -> list[DocstringLine]:
    """Without their common margin, or blank lines at either end."""
    filled = [place for place, line in enumerate(lines) if line.text]
    if not filled:
        return []
    margin = min(lines[place].indent for place in filled)
    return [DocstringLine(number, text[margin:]) for number, text in lines[filled[0] : filled[-1] + 1]]


def clean_lines(doc: Docstring | None) -> tuple[DocstringLine, ...]:
    """As `inspect.cleandoc` gives it, less what is meant for doctest and type checkers."""
    if doc is None:
        return ()
    lines = []
    text = _FALSE_LINE_BREAK.sub(" ", doc.text[:_LONGEST]).expandtabs()
    for number, line in zip(doc.lines or count(doc.line), text.split("\n"), strict=False):
        if (
            "#" in line
            and line.lstrip().startswith((">>>", "...", "#"))
            and (comment := _TEST_COMMENT.search(line))
        ):
            line = line[: comment.start()]
            if line.strip() in ("", "..."):
                continue
        if line.strip() != ">>>":
            lines.append(DocstringLine(number, line.rstrip()))
    if not lines or not lines[0].text:
        return tuple(dedented(lines))
    first, *rest = lines
    gap = [DocstringLine(first.number + 1, "")] if rest and not rest[0].text else []
    return tuple(dedented([DocstringLine(first.number, first.text.lstrip()), *gap, *dedented(rest)]))


def block_end(lines: Sequence[DocstringLine], head: int) -> int:
    """Where the lines indented under `lines[head]` end."""
    indent = lines[head].indent
    end = head + 1
    while end < len(lines) and (not lines[end].text or lines[end].indent > indent):
        end += 1
    return end


def _code(lines: Sequence[DocstringLine]) -> str:
    return "\n".join(line.text for line in dedented(lines))


def examples(lines: Sequence[DocstringLine], *, bare: bool) -> Iterator[Example]:
    """The Python code blocks and, with `bare`, the doctests that stand outside any."""
    under_heading = False
    place = 0
    while place < len(lines):
        text = lines[place].text.lstrip()
        start, end = place, place + 1
        if "Examples:" in text or "Example:" in text:
            under_heading = True
        elif _CODE_BLOCK.match(text):
            start, end = place + 1, block_end(lines, place)
            options = {}
            while start < end and (option := _OPTION.match(lines[start].text.lstrip())):
                options[option[1]] = option[2].strip()
                start += 1
            if code := _code(lines[start:end]):
                yield Example(options.get("name"), code, under_heading)
        elif text.startswith(".. code-block"):  # in another language
            end = block_end(lines, place)
        elif bare and text.startswith(">>> "):
            while end < len(lines) and (lines[end].text or _continues(lines[end + 1 : end + 2])):
                end += 1
            yield Example(None, _code(lines[start:end]), under_heading)
        place = end


def _continues(following: Sequence[DocstringLine]) -> bool:
    return any(line.text.lstrip().startswith(">>> ") for line in following)
