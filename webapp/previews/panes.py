"""One rendered page as a side of a comparison."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from builder.compare import align, align_translation
from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.engines import Rendered, place
from builder.languages import Language
from builder.pipeline import Checker
from builder.site import Site
from webapp.previews.files import addresses


@dataclass(frozen=True)
class Pane:
    side: str  # its language's code, or "before", "after", "changes" or "source"
    language: Language
    path: str = ""
    html: str = ""
    notice: Message | None = None  # why there is no page
    origin: str = ""  # for a generated page: the release or commit
    primary: bool = False  # whether the findings are about this one
    written_at: tuple[str, int] | None = None  # in a code PR: the file and line that define it


def pane_of(site: Site, page: PageInput, rendered: Rendered, site_path: str) -> Pane:
    html = place(rendered.html, site, page, addresses(site, site_path)) if rendered.html else ""
    notice = rendered.failure.message if rendered.failure and not html else rendered.notice
    return Pane(page.language, site.layout.named(page.language), page.source.path, html, notice)


def rendered_pane(
    checker: Checker, site: Site, language: str, find: Callable[[], PageInput], site_path: str
) -> Pane:
    try:
        page = find()
    except InputError as error:
        return Pane(language, site.layout.named(language), notice=error.failure.message)
    return pane_of(site, page, checker.render(site, page), site_path)


def aligned(site: Site, own: Pane, other: Pane) -> tuple[Pane, Pane]:
    """Both, with matching blocks marked. They are matched alike whichever of the two is being read."""
    if not (own.html and other.html):
        return own, other
    codes = own.language.code, other.language.code
    if any(map(site.layout.has_catalogs, codes)) and (pages := align_translation(own.html, other.html)):
        return replace(own, html=pages[0]), replace(other, html=pages[1])
    # A generated page is the one whose members can be put in the other's order.
    if own.origin or (not other.origin and site.layout.pair(*codes) != codes):
        return _matched(site, other, own)[::-1]
    return _matched(site, own, other)


def _matched(site: Site, left: Pane, right: Pane) -> tuple[Pane, Pane]:
    languages = left.language, right.language
    suffixes = [site.layout.suffix(each.code) for each in languages]
    pages = align(left.html, right.html, languages, suffixes=suffixes, reorder_members=bool(right.origin))
    return replace(left, html=pages[0]), replace(right, html=pages[1])
