"""Changes one entry of a catalog and no other byte. Babel and polib would write the whole file anew."""

import re
from collections.abc import Iterator

from babel.messages.pofile import escape

from builder.core.findings import Edit
from builder.markup.catalog import Catalog, Entry
from builder.markup.catalog_syntax import Field, saved_lines
from builder.markup.replacements import with_edits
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
    return with_edits(catalog.source, translation_edits(catalog, entry, text, form))


def translation_edits(
    catalog: Catalog, entry: Entry, text: str, form: int = 0, like: Field | None = None
) -> tuple[Edit, ...]:
    """The same change by line and column, in the file's order. `like` has the text, wrapped as is wanted."""
    edits = list(_without_fuzzy(entry, saved_lines(catalog.source))) if entry.fuzzy else []
    if text != entry.msgstrs[form]:
        field = entry.msgstr_fields[form]
        first, last = field.pieces[0], field.pieces[-1]
        limit = None if "no-wrap" in entry.flags else _line_width(catalog, [field])
        lines = (
            [f'"{each.written}"' for each in like.pieces] if like else _wrapped(text, first.column - 2, limit)
        )
        end = last.column + len(last.written) + 1
        edits.append(Edit(first.line, first.column - 1, last.line, end, "\n".join(lines)))
    return tuple(edits)


def new_entry_edits(catalog: Catalog, msgid: str, text: str, header: str) -> tuple[Edit, ...]:
    """Adds an entry after the last that is in use. `header` starts a file that has none of either."""
    lines, limit = saved_lines(catalog.source), _line_width(catalog, [])
    written = "\n".join(
        keyword + "\n".join(_wrapped(each, len(keyword), limit))
        for keyword, each in (("msgid ", msgid), ("msgstr ", text))
    )
    if last := catalog.entries[-1] if catalog.entries else catalog.header:
        end = last.last_line, len(lines[last.last_line - 1]) + 1
        edits = [Edit(*end, *end, f"\n\n{written}")]
    else:
        edits = [Edit(1, 1, 1, 1, f"{header}\n{written}\n")]
    # `msgfmt` refuses an obsolete entry beside one in use with its `msgid`.
    for old in catalog.obsolete:
        if old.key == (None, msgid):
            edits.append(Edit(old.first_line, 1, old.last_line, len(lines[old.last_line - 1]) + 1, ""))
    return tuple(sorted(edits, key=lambda edit: edit.line))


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


def _line_width(catalog: Catalog, own: list[Field]) -> int | None:
    """Where this catalog's translations are wrapped, or None if they are not. `own` is the entry's."""
    translations = [field for entry in catalog.entries for field in entry.msgstr_fields]
    sources = [entry.msgid_field for entry in catalog.entries]
    for fields in (own, translations, sources):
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
