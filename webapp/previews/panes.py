"""One rendered page as a side of a comparison."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from builder.compare.alignment import align
from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.engines.links import place
from builder.engines.seam import Rendered
from builder.pipeline.checking import Checker
from builder.site.site import Site
from webapp.previews.files import addresses


@dataclass(frozen=True)
class Pane:
    side: str  # "zh", "en", "before", "after", "changes" or "source"
    language: str
    path: str = ""
    html: str = ""
    notice: Message | None = None  # why there is no page
    origin: str = ""  # for generated English: the release or commit
    primary: bool = False  # whether the findings are about this one


def pane_of(site: Site, page: PageInput, rendered: Rendered, site_path: str) -> Pane:
    html = place(rendered.html, site, page, addresses(site, site_path)) if rendered.html else ""
    notice = rendered.failure.message if rendered.failure and not html else None
    return Pane(page.language, page.language, page.source.path, html, notice)


def rendered_pane(
    checker: Checker, site: Site, language: str, find: Callable[[], PageInput], site_path: str
) -> Pane:
    try:
        page = find()
    except InputError as error:
        return Pane(language, language, notice=error.failure.message)
    return pane_of(site, page, checker.render(site, page), site_path)


def side_by_side(one: Pane, other: Pane) -> list[Pane]:
    """Chinese on the left, with matching blocks marked."""
    chinese, english = (one, other) if one.language == "zh" else (other, one)
    if not (chinese.html and english.html):
        return [chinese, english]
    left, right = align(chinese.html, english.html, reorder_members=bool(english.origin))
    return [replace(chinese, html=left), replace(english, html=right)]
