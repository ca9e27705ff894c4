"""Changes one entry of a catalog and no other byte. Babel and polib would write the whole file anew."""

import re
from collections.abc import Iterator

from babel.messages.pofile import escape

from builder.core.findings import Edit
from builder.markup.catalog import Catalog, Entry
from builder.markup.catalog_syntax import LINE_ENDING, Field, saved_lines
from builder.markup.document import Span
from builder.markup.replacements import Replacement, replaced
from builder.markup.rst_tables import width

_GETTEXT_WIDTH = 79
_BABEL_WIDTH = 76
_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef"
_OPENING, _CLOSING = "（「『《〈【“‘(\\[", "，。、；：！？）」』》〉】”’,.;:!?)\\]"
# A line may end after spaces, or beside a wide character unless that strands a punctuation mark.
_BREAK = re.compile(
    rf"(?<= )(?! )|(?<=[{_WIDE}])(?<![{_OPENING}])(?![\s{_CLOSING}])"
    rf"|(?<![{_OPENING}])(?=[{_WIDE}])(?![{_CLOSING}])"
)


def with_translation(catalog: Catalog, entry: Entry, text: str, form: int = 0) -> str:
    """The file as it was saved, with this translation, which is no longer fuzzy."""
    raw = catalog.source.raw
    endings = list(LINE_ENDING.finditer(raw))
    starts = [int(raw.startswith("\ufeff")), *(ending.end() for ending in endings)]
    return replaced(
        raw,
        (
            Replacement(
                Span(
                    starts[edit.line - 1] + edit.column - 1, starts[edit.end_line - 1] + edit.end_column - 1
                ),
                edit.text.replace("\n", endings[min(edit.line, len(endings)) - 1][0]),
            )
            for edit in translation_edits(catalog, entry, text, form)
        ),
    )


def translation_edits(catalog: Catalog, entry: Entry, text: str, form: int = 0) -> tuple[Edit, ...]:
    """The same change by line and column, in the file's order."""
    lines = saved_lines(catalog.source)
    edits = list(_without_fuzzy(entry, lines)) if entry.fuzzy else []
    if text != entry.msgstrs[form]:
        field = entry.msgstr_fields[form]
        first, last = field.pieces[0], field.pieces[-1]
        limit = None if "no-wrap" in entry.flags else _line_width(catalog, field)
        written = "\n".join(_wrapped(text, first.column - 2, limit))
        edits.append(
            Edit(first.line, first.column - 1, last.line, last.column + len(last.written) + 1, written)
        )
    return tuple(edits)


def _without_fuzzy(entry: Entry, lines: list[str]) -> Iterator[Edit]:
    """The earlier source text, in `#|` comments, goes with the flag, as it does in gettext's tools."""
    for number in range(entry.first_line, entry.msgid_line):
        line = lines[number - 1]
        bare = line.strip()
        flags = [flag.strip() for flag in bare[2:].split(",")] if bare.startswith("#,") else []
        others = [flag for flag in flags if flag not in ("fuzzy", "")]
        if "fuzzy" in flags and others:
            yield Edit(number, 1, number, len(line) + 1, "#, " + ", ".join(others))
        elif "fuzzy" in flags or bare.startswith("#|"):
            yield Edit(number, 1, number + 1, 1, "")


def _line_width(catalog: Catalog, own: Field) -> int | None:
    """Where this catalog's translations are wrapped, or None if they are not."""
    if _is_overlong(own):
        return None
    translations = [field for entry in catalog.entries for field in entry.msgstr_fields]
    sources = [entry.msgid_field for entry in catalog.entries]
    for fields in ([own], translations, sources):
        wrapped, overlong = sum(map(_is_wrapped, fields)), sum(map(_is_overlong, fields))
        if overlong > wrapped:
            return None
        if wrapped:
            break
    widths = [
        width(piece.written) + 2 for field in sources for piece in field.pieces[1:] if " " in piece.written
    ]
    return _BABEL_WIDTH if len(widths) > 5 and max(widths) <= _BABEL_WIDTH else _GETTEXT_WIDTH


def _is_wrapped(field: Field) -> bool:
    return any(piece.written and not piece.written.endswith("\\n") for piece in field.pieces[:-1])


def _is_overlong(field: Field) -> bool:
    return not _is_wrapped(field) and any(
        width(piece.written) + 2 > _GETTEXT_WIDTH and _BREAK.search(piece.written, 1, len(piece.written) - 1)
        for piece in field.pieces
    )


def _wrapped(text: str, indent: int, limit: int | None) -> list[str]:
    """Quoted strings. Text that needs more than the keyword's line starts below it, as in gettext."""
    paragraphs = re.findall(r"[^\n]*\n|[^\n]+", text)
    if len(paragraphs) <= 1 and (limit is None or indent + width(escape(text)) <= limit):
        return [escape(text)]
    lines = [""]
    for paragraph in paragraphs:
        lines.append("")
        for word in _BREAK.split(paragraph):
            if limit and lines[-1] and word and width(escape(lines[-1] + word)) > limit:
                lines.append("")
            lines[-1] += word
    return [escape(line) for line in lines]
