"""The sidebar's HTML. It can have hundreds of entries, over which a template takes longer than the page."""

from html import escape
from urllib.parse import quote

from builder.site import Entry


def sidebar_html(entries: list[Entry], root: str) -> str:
    """`root` is the address of the language's site, with its last slash."""
    return f"<ul>{''.join(_item(entry, root) for entry in entries)}</ul>"


def _item(entry: Entry, root: str) -> str:
    state = ' class="open"' if entry.children else ' class="closed"' if entry.has_children else ""
    current = ' aria-current="page"' if entry.current else ""
    link = f'<a href="{escape(root)}{quote(entry.docname)}.html"{current}>{escape(entry.title)}</a>'
    caption = f'<li class="caption">{escape(entry.caption)}</li>' if entry.caption else ""
    return f"{caption}<li{state}>{link}{sidebar_html(entry.children, root) if entry.children else ''}</li>"
