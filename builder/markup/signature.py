"""A function's signature as a page writes it, which is often not valid Python."""

import re
from dataclasses import dataclass

from builder.markup.document import Span

_NAME = re.compile(r"\s*+(?:(?:class|def)\s++|@)?([A-Za-z_](?>(?:[\w.]|\\_)*))\s*+", re.ASCII)
_PIECE = re.compile(r"""'[^'\n]{0,200}+'|"[^"\n]{0,200}+"|[()\[\]{}<>,，（）]""")
_PARAMETER = re.compile(
    r"\\?(\*?)\\?(\*?)\s*+((?>(?:\w|\\_)+))\s*+(:[^=]*+)?(?:=\s*+(.*))?", re.ASCII | re.DOTALL
)


@dataclass(frozen=True)
class WrittenParameter:
    name: str  # without stars
    stars: str  # "", "*" or "**"
    default: str | None  # as written
    span: Span  # of the name


@dataclass(frozen=True)
class Signature:
    name: str
    name_span: Span
    span: Span
    parameters: tuple[WrittenParameter, ...] | None  # None where there are no brackets
    unreadable: Span | None = None  # the first thing in it that is not Python

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.parameters or ()]


def _split(text: str, opened: int) -> tuple[list[Span], Span | None, int]:
    """The comma-separated parts after an opening bracket, the first fault, and where the list ends."""
    parts, fault, depth, start = [], None, 0, opened
    for piece in _PIECE.finditer(text, opened):
        mark = piece[0]
        if mark in "，（）":
            fault = fault or Span(*piece.span())
        if mark in "([{（":
            depth += 1
        elif mark in ")]}）" and depth:
            depth -= 1
        elif mark in ",，)）" and not depth:
            parts.append(Span(start, piece.start()))
            start = piece.end()
            if mark in ")）":
                return parts, fault, start
    return [*parts, Span(start, len(text))], fault or Span(opened - 1, opened), len(text)


def read_signature(text: str, base: int) -> Signature | None:
    """The signature that opens `text`, whose offset in its document is `base`."""
    name = _NAME.match(text)
    if not name:
        return None
    dotted, name_span = name[1].replace("\\", ""), Span(base + name.start(1), base + name.end(1))
    if not text.startswith(("(", "（"), name.end()):
        return Signature(dotted, name_span, name_span, None)
    parts, fault, end = _split(text, name.end() + 1)
    if text[name.end()] == "（":
        fault = Span(name.end(), name.end() + 1)
    parameters = []
    for start, stop in parts:
        written = text[start:stop].strip()
        start = stop - len(text[start:stop].lstrip())
        if part := _PARAMETER.fullmatch(written):
            span = Span(base + start + part.start(3), base + start + part.end(3))
            parameters.append(WrittenParameter(part[3].replace("\\", ""), part[1] + part[2], part[5], span))
        elif written not in ("", "*", "\\*", "/", "..."):
            fault = fault or Span(start, start + len(written))
    unreadable = fault and Span(base + fault.start, base + fault.end)
    return Signature(dotted, name_span, Span(name_span.start, base + end), tuple(parameters), unreadable)
