"""List a new page in a toctree, where readers will look for it."""

import posixpath
import re

from builder.core.text import Format, format_of
from builder.drafting.line_endings import editor_text
from builder.site.site import Site

_TOCTREE = re.compile(r"\.\. ++toctree ?::")


def _nearest_index(site: Site, path: str) -> str | None:
    language = site.layout.language(path)
    home, folder = site.layout.home(language), site.layout.docname(path, language) or ""
    while folder:
        folder = posixpath.dirname(folder)
        index = site.layout.path(posixpath.join(folder, home), language)
        if index and index != path and format_of(index) is Format.RST and site.scans[index].toctrees:
            return index
    return None


def toctree_entry(site: Site, path: str) -> dict[str, str]:
    """The nearest index page's new text by its path, with the page at the end of its last toctree."""
    index = _nearest_index(site, path)
    lines = editor_text(site.source(index).raw).split("\n") if index else []
    start = next((place for place in reversed(range(len(lines))) if _TOCTREE.match(lines[place])), None)
    if index is None or start is None:
        return {}
    last = start
    for place in range(start + 1, len(lines)):
        if lines[place][:1].strip():
            break
        last = place if lines[place].strip() else last
    entry = posixpath.relpath(path, posixpath.dirname(index) or ".")
    if entry in map(str.strip, lines[start : last + 1]):
        return {}
    margin = lines[last].removesuffix(lines[last].lstrip()) or "    "
    is_first = last == start or lines[last].lstrip().startswith(":")
    lines[last + 1 : last + 1] = [*[""] * is_first, margin + entry]
    return {index: "\n".join(lines)}
