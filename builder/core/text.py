"""One page's source text, the same however the file was saved."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from builder.core.errors import InputError
from builder.core.messages import Message


class Format(StrEnum):
    RST = ".rst"
    MARKDOWN = ".md"
    NOTEBOOK = ".ipynb"


FORMATS = {kind.value: kind for kind in Format}
# docutils ends a line at these, where git and editors do not.
_FALSE_LINE_BREAKS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_OTHER_SPELLINGS = {".markdown": Format.MARKDOWN, ".rest": Format.RST}
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def can_name_a_file(name: str) -> bool:
    """Wider than `str.isprintable`, which refuses every space but ASCII's."""
    return not _CONTROL.search(name)


def with_plain_lines(text: str) -> str:
    """Only LF ends a line, and every character keeps its offset."""
    for character in _FALSE_LINE_BREAKS:
        text = text.replace(character, " ")
    return text


def format_of(path: str) -> Format | None:
    stem, dot, suffix = path.rpartition(".")
    return FORMATS.get(dot + suffix) if stem[-1:] not in ("", "/") else None


def intended_format(path: str) -> Format | None:
    """For a name such as `a.MD`, which looks like a page's but which Sphinx passes over."""
    stem, dot, suffix = path.rpartition(".")
    if format_of(path) or stem[-1:] in ("", "/"):
        return None
    return (FORMATS | _OTHER_SPELLINGS).get(dot + suffix.lower().rstrip())


@dataclass(frozen=True)
class Source:
    path: str  # relative to the repository; its suffix gives the format
    raw: str  # as saved, with any byte order mark and its own line endings

    @classmethod
    def decode(cls, path: str, data: bytes) -> "Source":
        try:
            # A NUL is valid UTF-8, but only ever a sign of UTF-16 or of a file that is not text.
            return cls(path, data.replace(b"\0", b"\xff").decode())
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(
                "not-utf8",
                Message("{path} is not UTF-8 (see line {line}). Save it as UTF-8.", path=path, line=line),
                (path, line),
            ) from None

    @property
    def format(self) -> Format:
        return format_of(self.path) or Format.RST

    @cached_property
    def text(self) -> str:
        """With LF endings and no byte order mark. Lines and columns are counted in this."""
        return with_plain_lines(self.raw.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


@dataclass(frozen=True)
class Expansion:
    """Text made from a source for Sphinx to read, with the author's line for each of its lines."""

    text: str
    origins: tuple[int, ...] | None = None  # None where the lines are the author's own

    def author_line(self, line: int) -> int:
        if not self.origins:
            return line
        return self.origins[min(max(line, 1), len(self.origins)) - 1]


_LONGEST_QUOTE = 80


def shown(text: str) -> str:
    """An author's text, short enough for a message."""
    text = " ".join(text[: 4 * _LONGEST_QUOTE].split())
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
