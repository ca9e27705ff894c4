"""Carry comments from one version of a gettext catalog to the next, which tools re-wrap and reorder."""

from collections.abc import Sequence

from builder.compare.anchoring import LineAnchor, LinePlacement, carry
from builder.compare.quotes import occurrences
from builder.core.errors import InputError
from builder.core.text import Source
from builder.markup.catalog import Catalog, read_catalog


def _with_its_entry(anchor: LineAnchor, old: Catalog, new: Catalog) -> LinePlacement | None:
    """None unless the comment is on a whole translation. A suggestion for a part would not fit a new wrap."""
    was = old.entry_at(anchor.line)
    if not was or anchor.line > was.msgstr_line or anchor.end_line != was.last_line:
        return None
    if (now := new.find(was.msgid, was.context)) is None:
        return None
    is_same = (now.msgstrs, now.fuzzy) == (was.msgstrs, was.fuzzy)
    is_still_quoted = bool(anchor.quote and now.translated and occurrences(now.msgstr, anchor.quote))
    first = now.msgstr_line
    if anchor.line < was.msgstr_line:  # it takes in the msgid, or the flags above that
        first = max(now.msgid_line - max(was.msgid_line - anchor.line, 0), now.first_line)
    return LinePlacement(first, now.last_line, outdated=not (is_same or is_still_quoted))


def carry_in_catalog(anchors: Sequence[LineAnchor], old_text: str, new_text: str) -> list[LinePlacement]:
    """Like `carry`, but a comment on a translation follows its msgid."""
    by_lines = carry(anchors, old_text, new_text)
    try:
        old, new = read_catalog(Source("", old_text)), read_catalog(Source("", new_text))
    except InputError:
        return by_lines
    return [_with_its_entry(each, old, new) or place for each, place in zip(anchors, by_lines, strict=True)]
