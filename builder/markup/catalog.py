"""A gettext catalog as Sphinx reads it, which is through Babel, with the place of each entry in its file."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from gettext import c2py
from io import BytesIO

from babel.messages import Catalog as BabelCatalog
from babel.messages import Message as BabelMessage
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileParser

from builder.core.messages import Message
from builder.core.text import Source, shown
from builder.markup.catalog_syntax import BrokenCatalog, Field, Outline, outline, saved_lines

SUFFIX = ".po"


def is_catalog(path: str) -> bool:
    return path.endswith(SUFFIX) and path.rpartition("/")[2] != SUFFIX


@dataclass(frozen=True)
class Entry:
    """Lines count from 1, and a range includes its last."""

    msgid: str
    msgstrs: tuple[str, ...]  # one, or one for each plural form
    context: str | None
    plural: str | None
    flags: frozenset[str]
    obsolete: bool
    locations: tuple[tuple[str, int | None], ...]
    first_line: int  # of its comments, if it has any
    msgid_field: Field
    msgstr_fields: tuple[Field, ...]

    @property
    def key(self) -> tuple[str | None, str]:
        return self.context, self.msgid

    @property
    def msgstr(self) -> str:
        return self.msgstrs[0]

    @property
    def fuzzy(self) -> bool:
        return "fuzzy" in self.flags

    @property
    def translated(self) -> bool:
        """Whether a build shows the translation."""
        return bool(self.msgstr) and not self.fuzzy and not self.obsolete

    @property
    def msgid_line(self) -> int:
        return self.msgid_field.line

    @property
    def msgstr_line(self) -> int:
        return self.msgstr_fields[0].line

    @property
    def last_line(self) -> int:
        return self.msgstr_fields[-1].last_line

    def position(self, offset: int, form: int = 0) -> tuple[int, int]:
        """The line and column of a character of the translation."""
        return self.msgstr_fields[form].position(offset)


@dataclass(frozen=True)
class Catalog:
    source: Source
    entries: tuple[Entry, ...]  # in the file's order, without the header and the obsolete
    obsolete: tuple[Entry, ...]
    header: Entry | None

    @cached_property
    def headers(self) -> Mapping[str, str]:
        """By name in lower case, such as `language`."""
        fields = (line.partition(":") for line in (self.header.msgstr if self.header else "").split("\n"))
        return {name.strip().lower(): value.strip() for name, colon, value in fields if colon}

    def find(self, msgid: str, context: str | None = None) -> Entry | None:
        return self._by_key.get((context, msgid))

    def entry_at(self, line: int) -> Entry | None:
        index = bisect_right(self.entries, line, key=lambda each: each.first_line) - 1
        return self.entries[index] if index >= 0 and line <= self.entries[index].last_line else None

    @cached_property
    def _by_key(self) -> dict[tuple[str | None, str], Entry]:
        return {entry.key: entry for entry in self.entries}


class _QuietParser(PoFileParser):
    def _invalid_pofile(self, line: str, lineno: int, msg: str) -> None:
        """Babel would print it, in the midst of a command's output."""


def read_as_sphinx(lines: Iterable[str]) -> BabelCatalog:
    """Passes over what a build only warns of. Raises ValueError or LookupError where a build gives up."""
    catalog = BabelCatalog()
    _QuietParser(catalog).parse(lines)
    # A build reads the file as UTF-8, and then compiles it in the charset that its header names.
    if catalog.charset != "utf-8":
        write_mo(BytesIO(), catalog)
    try:
        c2py(catalog.plural_expr)  # gettext loads no catalog whose formula it cannot compile
    except SyntaxError as error:
        raise ValueError(f"{error.msg} in plural form") from None
    return catalog


def _why_unread(error: Exception) -> Message:
    if isinstance(error, UnicodeEncodeError):
        return Message(
            "This header's charset has no “{character}”, so Sphinx drops the catalog. Write `charset=UTF-8`.",
            character=shown(error.object[error.start]),
        )
    return Message("Sphinx cannot read this: {cause}", cause=shown(str(error)))


def read_catalog(source: Source) -> Catalog:
    """Raises `BrokenCatalog` at the first line that `msgfmt` would refuse or Sphinx would misread."""
    lines = saved_lines(source)
    outlines = outline(source.path, lines)
    header = next((each for each in outlines if each.is_header), None)
    _refuse_duplicates(source.path, outlines)
    # Babel stumbles over these comments, which gettext allows and which hold nothing that a build uses.
    readable = ["" if line.lstrip().startswith(("#~|", "#-")) else line for line in lines]
    try:
        parsed = read_as_sphinx(readable)
    except (ValueError, LookupError) as error:
        raise BrokenCatalog(source.path, header.msgid.line if header else 1, 1, _why_unread(error)) from None
    messages = {message.lineno: message for message in (*parsed, *parsed.obsolete.values())}
    entries = [
        _entry(each, messages[each.msgid.line])
        for each in outlines
        if each is not header and each.msgid.line in messages
    ]
    return Catalog(
        source,
        tuple(entry for entry in entries if not entry.obsolete),
        tuple(entry for entry in entries if entry.obsolete),
        _entry(header, BabelMessage("")) if header else None,
    )


def _entry(place: Outline, message: BabelMessage) -> Entry:
    ids = (message.id,) if isinstance(message.id, str) else tuple(message.id)
    return Entry(
        msgid=ids[0],
        # Babel drops plural forms that it does not expect.
        msgstrs=tuple(each.text for each in place.msgstrs),
        context=message.context,
        plural=ids[1] if len(ids) > 1 else None,
        flags=frozenset(place.flags),  # Babel adds and drops format flags by its own guess
        obsolete=place.obsolete,
        locations=tuple(message.locations),
        first_line=place.first_line,
        msgid_field=place.msgid,
        msgstr_fields=place.msgstrs,
    )


def _refuse_duplicates(path: str, outlines: list[Outline]) -> None:
    """Babel would keep the first translation and drop the second without a word."""
    first_lines: dict[tuple[str | None, str], int] = {}
    for each in outlines:
        if each.obsolete:
            continue
        first = first_lines.setdefault(each.key, each.msgid.line)
        if first != each.msgid.line:
            cause = Message("This `msgid` already has an entry, on line {line}. Keep one.", line=first)
            raise BrokenCatalog(path, each.msgid.line, 1, cause)
