"""Where the parts of a `.po` file lie. Babel keeps no columns, and passes over much that gettext refuses."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from babel.messages.pofile import unescape

from builder.core.errors import InputError
from builder.core.findings import Finding, Severity
from builder.core.messages import Message
from builder.core.text import Source, shown

BROKEN_RULE = "catalog-syntax"
LINE_ENDING = re.compile(r"\r\n?|\n")
_START = re.compile(r"\s*(#~\s*)?(?:(msgctxt|msgid_plural|msgid|msgstr(?:\[\d{1,3}\])?)(?: \s*|\Z))?")
_STRING = re.compile(r'"((?>(?:[^"\\]++|\\[\\"abfnrtv0-7]|\\x[0-9a-fA-F])*))')
_CHARACTER = re.compile(r"\\.|.", re.DOTALL)
_CONFLICT = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")


class BrokenCatalog(InputError):
    def __init__(self, path: str, line: int, column: int, cause: Message) -> None:
        super().__init__(
            "broken-catalog", Message("{path}, line {line}: {cause}", path=path, line=line, cause=cause)
        )
        self.finding = Finding(path, line, column, line, column + 1, BROKEN_RULE, Severity.ERROR, cause)


class Piece(NamedTuple):
    """What stands between the quotes on one line, still escaped."""

    line: int
    column: int
    written: str


@dataclass
class Field:
    """A keyword such as `msgstr` with its string, which may go on over several lines."""

    keyword: str
    line: int
    pieces: list[Piece]

    @property
    def last_line(self) -> int:
        return self.pieces[-1].line

    @property
    def text(self) -> str:
        return "".join(unescape(f'"{piece.written}"') for piece in self.pieces)

    @cached_property
    def _places(self) -> list[tuple[int, int, int]]:
        """The line, column and end column of each character of `text`."""
        places = []
        for line, column, written in self.pieces:
            for found in _CHARACTER.finditer(written):
                start, end = column + found.start(), column + found.end()
                if end - start == 1 or len(unescape(f'"{found[0]}"')) == 1:
                    places.append((line, start, end))
                else:  # Babel leaves an octal escape as it is written.
                    places += [(line, start, start + 1), (line, start + 1, end)]
        return places

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a character of `text`, or of the closing quote."""
        if offset < len(self._places):
            return self._places[offset][:2]
        line, column, written = self.pieces[-1]
        return line, column + len(written)

    def locate(self, start: int, end: int) -> tuple[int, int, int, int]:
        """As a finding has it: line, column, end line and the column after the end."""
        if end <= start or start >= len(self._places):
            return *self.position(start), *self.position(start)
        line, _, column = self._places[min(end, len(self._places)) - 1]
        return *self.position(start), line, column

    def offset_at(self, line: int, column: int) -> int:
        """The reverse of `position`. A place outside the string gives its nearer end."""
        return bisect_left(self._places, (line, column))


@dataclass
class Outline:
    """One entry's lines."""

    first_line: int
    obsolete: bool = False
    flags: list[str] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)

    @property
    def msgid(self) -> Field:
        return next(each for each in self.fields if each.keyword == "msgid")

    @property
    def msgstrs(self) -> tuple[Field, ...]:
        return tuple(each for each in self.fields if each.keyword.startswith("msgstr"))

    @cached_property
    def key(self) -> tuple[str | None, str]:
        return self.fields[0].text if self.fields[0].keyword == "msgctxt" else None, self.msgid.text

    @property
    def is_header(self) -> bool:
        return not self.obsolete and self.key == (None, "")

    @property
    def is_whole(self) -> bool:
        return bool(self.fields) and self.fields[-1].keyword.startswith("msgstr")

    @property
    def expected(self) -> tuple[str, ...]:
        """The keywords that may come next, the usual one first."""
        last = self.fields[-1].keyword if self.fields else ""
        if last.startswith("msgstr["):
            return "msgid", "msgctxt", f"msgstr[{len(self.msgstrs)}]"
        following = {
            "msgctxt": ("msgid",),
            "msgid": ("msgstr", "msgid_plural"),
            "msgid_plural": ("msgstr[0]",),
        }
        return following.get(last, ("msgid", "msgctxt"))


def saved_lines(source: Source) -> list[str]:
    """Unlike `Source.text`, this leaves a line separator inside a string as it is."""
    return LINE_ENDING.split(source.raw.removeprefix("\ufeff"))


def outline(path: str, lines: Sequence[str]) -> list[Outline]:
    entries: list[Outline] = []

    def lacking(entry: Outline) -> BrokenCatalog:
        cause = Message("This entry has no `{keyword}`.", keyword=entry.expected[0])
        return BrokenCatalog(path, entry.fields[-1].line, 1, cause)

    for number, line in enumerate(lines, 1):
        bare = line.strip()
        if bare in ("", "#~"):
            continue
        if not entries:
            entries.append(Outline(number))
        entry = entries[-1]
        if bare[0] == "#" and (bare[1:2] != "~" or bare[2] == "|"):
            if entry.is_whole:
                entries.append(entry := Outline(number))
            elif entry.fields:
                raise lacking(entry)
            if bare.startswith("#,"):
                entry.flags += filter(None, (flag.strip() for flag in bare[2:].split(",")))
            continue
        obsolete, keyword, piece = _read_line(path, number, line, "".join(lines[number : number + 1]))
        if keyword and keyword not in entry.expected:
            if entry.fields and not entry.is_whole and keyword in ("msgid", "msgctxt"):
                raise lacking(entry)
            cause = Message(
                "`{expected}` must come here, not `{found}`.", expected=entry.expected[0], found=keyword
            )
            raise BrokenCatalog(path, number, 1, cause)
        if keyword in ("msgid", "msgctxt") and entry.is_whole:
            entries.append(entry := Outline(number))
        if entry.fields and obsolete != entry.obsolete:
            raise BrokenCatalog(
                path, number, 1, Message("Either every line of an entry starts with `#~`, or none.")
            )
        entry.obsolete = obsolete
        if keyword:
            entry.fields.append(Field(keyword, number, []))
        elif not entry.fields:
            raise BrokenCatalog(path, number, 1, Message("This string follows no `msgid` or `msgstr`."))
        entry.fields[-1].pieces += filter(None, [piece])
    if entries and entries[-1].fields and not entries[-1].is_whole:
        raise lacking(entries[-1])
    return [entry for entry in entries if entry.fields]


def _read_line(path: str, number: int, line: str, following: str) -> tuple[bool, str | None, Piece | None]:
    start = _START.match(line)
    assert start  # every part of the pattern is optional
    if start[2] and start.end() == len(line) and following.removeprefix("#~").lstrip().startswith('"'):
        return bool(start[1]), start[2], None
    string = _STRING.match(line, start.end())
    stop = string.end() if string else start.end()
    rest = line[stop:].rstrip(" \t")
    if string and rest == '"':
        return bool(start[1]), start[2], Piece(number, string.start(1) + 1, string[1])
    if line.startswith(_CONFLICT):
        cause = Message("A merge conflict is left here. Keep one side and remove the marks.")
    elif not string:
        cause = Message(
            'A line holds a comment, or a string in straight quotes such as `msgstr "…"`, not “{text}”.',
            text=shown(line),
        )
    elif rest.startswith("\\") and len(rest) > 1:
        cause = Message("`{escape}` is no escape in a catalog. Write a backslash as `\\\\`.", escape=rest[:2])
    elif rest.startswith('"'):
        cause = Message('Text follows the closing quote. Write a quote inside a string as `\\"`.')
    else:
        cause = Message("This string has no closing quote on its line.")
    raise BrokenCatalog(path, number, stop + 1, cause)
