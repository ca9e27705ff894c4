"""Fit a body from a project's own Sphinx to the workspace, which has none of its scripts, styles or files."""

import base64
import mimetypes
import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable
from html import escape
from urllib.parse import quote, unquote

import lxml.html
from lxml.html import HtmlElement

from builder.core.errors import InputError
from builder.core.limits import MEGABYTE
from builder.core.text import Source
from builder.engines.project.protocol import Body
from builder.engines.sanitise import sanitise_page
from builder.markup.notebook import read_cells
from builder.sources.snapshot import Snapshot

_MOST_INLINED_BYTES = 8 * MEGABYTE
_LINES_PER_CELL = 10_000  # MyST-NB gives the first line of a notebook's third cell as 30002
_SOURCE_LINES = re.compile(r' data-(?:source-)?line="\d+"| data-source-path="[^"]*"')
# Identifiers that extensions number through the whole site, or make at random.
_IDENTIFIERS = re.compile(r' id="[^"]*"')


def _having(*classes: str) -> str:
    return " or ".join(f"contains(concat(' ', @class, ' '), ' {each} ')" for each in classes)


_DECORATIONS = f".//a[{_having('headerlink')}] | .//svg[{_having('sd-octicon', 'sd-material-icon')}]"
# Tabs' switches, and the styles that come with a notebook's tables, would be shown as their source.
_MACHINERY = f".//input[{_having('tab-input')}] | .//div[{_having('output', 'output_area')}]//style"
_TAB_LABELS = f".//label[{_having('sd-tab-label', 'tab-label')}] | .//button[{_having('sphinx-tabs-tab')}]"


def _show_every_tab(root: HtmlElement) -> None:
    """Each label becomes a heading above its panel."""
    panels = {each.get("id"): each for each in root.xpath(".//*[@role='tabpanel']")}
    for label in root.xpath(_TAB_LABELS):
        panel = panels.get(label.get("aria-controls", ""))
        label.tag = "p"
        label.set("class", "sd-tab-label rubric")
        if panel is not None and label not in panel.iterancestors() and panel is not label:
            panel.addprevious(label)


def _link_files(
    root: HtmlElement,
    body: Body,
    docname: str,
    path: str,
    snapshot: Snapshot,
    read: Callable[[str], bytes | None],
) -> None:
    """A committed file is linked where it lies, as by the built-in engine. A generated picture is inlined."""
    room = _MOST_INLINED_BYTES
    for drawing in root.xpath(".//object[@data and starts-with(@type, 'image/')]"):
        drawing.set("alt", drawing.text_content().strip())
        drawing.tag, drawing[:], drawing.text = "img", [], None
        drawing.set("src", drawing.attrib.pop("data"))
    for element in root.xpath(".//img[@src] | .//a[@href]"):
        attribute = "src" if element.tag == "img" else "href"
        name = posixpath.normpath(posixpath.join(posixpath.dirname(docname), unquote(element.get(attribute))))
        if not name.startswith(("_images/", "_downloads/", "_static/")):
            continue
        source = body.copied_files.get(name, "")
        kind = mimetypes.guess_type(name)[0] or ""
        if source in snapshot.files:
            element.set(attribute, quote(posixpath.relpath(source, posixpath.dirname(path) or ".")))
        elif element.tag == "img" and kind.startswith("image/") and room > 0 and (content := read(name)):
            room -= len(content)
            if room >= 0:
                element.set("src", f"data:{kind};base64,{base64.b64encode(content).decode()}")


def author_lines(source: Source | None) -> Callable[[int], int | None]:
    """From a line as Sphinx counts it to the line of the file. They differ only if `source` is a notebook."""
    if source is None:
        return lambda line: line if line > 0 else None
    try:
        cells = read_cells(source)
    except InputError:
        cells = []
    file_lines = [0, *(match.end() for match in re.finditer("\n", source.text))]

    def in_notebook(line: int) -> int | None:
        number, within = divmod(line, _LINES_PER_CELL)
        if not 0 < number <= len(cells) or not cells[number - 1].text:
            return None
        cell = cells[number - 1]
        starts = [0, *(match.end() for match in re.finditer("\n", cell.text))]
        return bisect_right(file_lines, cell.piece_start(starts[min(max(within - 1, 1), len(starts)) - 1]))

    return in_notebook


def workspace_body(
    body: Body,
    docname: str,
    path: str,
    snapshot: Snapshot,
    read: Callable[[str], bytes | None],
    author_line: Callable[[int], int | None],
) -> str:
    """`read` gives a file of the built site. Raises InputError for HTML that is too slow to clean."""
    parser = lxml.html.HTMLParser(huge_tree=True, encoding="utf-8")
    root: HtmlElement = lxml.html.document_fromstring(
        f"<body>{body.html}".encode(errors="replace"), parser=parser
    )[0]
    for decoration in root.xpath(f"{_DECORATIONS} | {_MACHINERY}"):
        decoration.drop_tree()
    _show_every_tab(root)
    for dropdown in root.xpath(f".//details[{_having('sd-dropdown')}]"):
        dropdown.set("open", "")  # or it would hide its changes and comments
    _link_files(root, body, docname, path, snapshot, read)
    for block in root.xpath(".//*[@data-line]"):
        given = block.attrib.pop("data-line")
        if re.fullmatch("[0-9]{1,9}", given) and (line := author_line(int(given))):
            block.set("data-line", str(line))
    return sanitise_page(
        escape(root.text or "") + "".join(lxml.html.tostring(each, encoding=str) for each in root)
    )


def reads_alike(one: str, other: str) -> bool:
    """Whether two bodies differ at most in where their text comes from."""
    one, other = (_IDENTIFIERS.sub("", _SOURCE_LINES.sub("", each)) for each in (one, other))
    return one == other
