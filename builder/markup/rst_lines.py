"""Runs of lines, told apart by their indentation."""

import re
from collections.abc import Sequence

from builder.markup.document import Line

Lines = Sequence[Line]
_MARGIN_WITH_NO_BREAK_SPACE = re.compile(" [ \xa0]{1,80} ")  # between spaces, docutils counts it as one


def split_lines(text: str) -> list[Line]:
    lines, position = [], 0
    for line in text.split("\n"):
        content = line.lstrip(" \t")
        if content.startswith("\xa0") and (margin := _MARGIN_WITH_NO_BREAK_SPACE.match(line)):
            content = line[margin.end() :]
        indent = len(line) - len(content)
        length = len(content.rstrip())
        column = len(line[:indent].expandtabs()) if indent and "\t" in line else indent
        start = position + indent if length else position
        lines.append(Line(start, start + length, column))
        position += len(line) + 1
    return lines


def trimmed(lines: Lines) -> Lines:
    first, last = 0, len(lines)
    while first < last and lines[first].start == lines[first].end:
        first += 1
    while first < last and lines[last - 1].start == lines[last - 1].end:
        last -= 1
    return lines[first:last]


def indented_end(lines: Lines, index: int, column: int) -> int:
    """The index after the last line, from `index` on, of those that reach `column`."""
    end = index
    for each in range(index, len(lines)):
        line = lines[each]
        if line.start != line.end:
            if line.column < column:
                break
            end = each + 1
    return end


def blank_after(lines: Lines, index: int) -> int:
    while index < len(lines) and lines[index].start != lines[index].end:
        index += 1
    return index


def margin_of(lines: Lines) -> int:
    return min((line.column for line in lines if line.start != line.end), default=0)
