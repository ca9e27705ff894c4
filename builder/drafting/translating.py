"""One passage's translation as edits of its catalog, which may lack the entry or be yet to come."""

from dataclasses import dataclass

from builder.core.findings import Edit
from builder.languages import Language
from builder.markup.catalog import Catalog, Entry
from builder.markup.catalog_editing import new_entry_edits, translation_edits
from builder.markup.catalog_syntax import saved_lines

_HEADER = """msgid ""
msgstr ""
"Language: {locale}\\n"
"MIME-Version: 1.0\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Content-Transfer-Encoding: 8bit\\n"
"""


@dataclass(frozen=True)
class ShownEntry:
    msgstr: str
    fuzzy: bool
    line: int  # of its `msgstr`
    comments: str  # what translators and authors have noted above it


def shown_entry(catalog: Catalog, entry: Entry) -> ShownEntry:
    above = (
        line.strip() for line in saved_lines(catalog.source)[entry.first_line - 1 : entry.msgid_line - 1]
    )
    comments = (line[2:].strip() for line in above if line.startswith(("# ", "#. ")))
    return ShownEntry(entry.msgstr, entry.fuzzy, entry.msgstr_line, "\n".join(comments))


def _with_ends_like(msgid: str, typed: str) -> str:
    """`msgfmt` refuses a line break at either end that only one of the two has.

    Sphinx drops a translation that starts with a space.
    """
    text = typed.replace("\r\n", "\n").strip("\n")
    text = text if msgid.lstrip("\n").startswith((" ", "\t")) else text.lstrip(" \t\n")
    return "\n" * msgid.startswith("\n") + text + "\n" * msgid.endswith("\n") if text.strip() else ""


def translating_edits(
    catalog: Catalog, msgid: str, typed: str, language: Language, before: Catalog | None = None
) -> tuple[Edit, ...]:
    """`before` is the catalog as the draft began. Text that is typed back to that gets its old lines back."""
    text = _with_ends_like(msgid, typed)
    if entry := catalog.find(msgid):
        old = before and before.find(msgid)
        return translation_edits(
            catalog, entry, text, like=old.msgstr_fields[0] if old and old.msgstr == text else None
        )
    return new_entry_edits(catalog, msgid, text, _HEADER.format(locale=language.locale)) if text else ()
