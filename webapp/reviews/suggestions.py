"""A suggested replacement as the reader would see it."""

from dataclasses import dataclass, replace

from lxml import html

from builder.compare import diff
from builder.core.errors import InputError
from builder.core.pages import PageInput
from builder.core.text import Source, format_of
from builder.site import page_at, page_with_line
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.panes import pane_of
from webapp.previews.site_ref import SiteRef
from webapp.reviews.prose import lines_of
from webapp.reviews.sources import open_document

_MOST_BLOCKS = 30


@dataclass(frozen=True)
class Suggested:
    site: SiteRef
    site_path: str
    path: str
    line: int
    end_line: int
    text: str


def _changed_blocks(inline: str) -> str:
    """Without ids and line numbers, which belong to the page beside which it is shown."""
    root = html.fragment_fromstring(inline, create_parent="div")
    for element in root.iter("*"):
        for name in ("id", "data-line", "data-pair", "data-alone", "data-change", "data-entry", "data-msgid"):
            element.attrib.pop(name, None)
    blocks = root.xpath(".//*[@data-changed][not(ancestor::*[@data-changed])]")[:_MOST_BLOCKS]
    frames = {"tr": "<table>{}</table>", "li": "<ul>{}</ul>", "dt": "<dl>{}</dl>", "dd": "<dl>{}</dl>"}
    return "".join(
        frames.get(block.tag, "{}").format(html.tostring(block, encoding="unicode", with_tail=False))
        for block in blocks
    )


@job("reviews.render_suggestion", INTERACTIVE)
def render_suggestion(request: Suggested) -> str:
    """The blocks that it changes, with the changes marked; nothing if the page would look the same."""
    loaded = load_project(request.site.project_id)
    site = loaded.site(request.site)
    document = open_document(site, request.path)
    document.check_lines(request.line, request.end_line)
    is_catalog = site.layout.is_catalog(document.path)
    if not (format_of(document.path) or is_catalog):  # a file of code
        return ""
    lines = list(document.lines)
    lines[request.line - 1 : request.end_line] = lines_of(request.text)
    if document.docstring_file:
        language = site.layout.language(document.path)
        before = PageInput(Source(document.path, document.text), language, site.layout.folder(language))
    else:
        docname = page_with_line(site, document.path, request.line) if is_catalog else ""
        before = page_at(site, document.path, docname)
    after = replace(before, source=Source(document.path, "\n".join(lines) + "\n"))
    old, new = (
        pane_of(site, page, loaded.pipeline.checker.render(site, page), request.site_path)
        for page in (before, after)
    )
    if new.notice:
        raise InputError("bad-suggestion", new.notice)
    return _changed_blocks(diff(old.html, new.html).inline)
