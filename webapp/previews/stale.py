"""The stale passages of one page, which the workspace asks for once the page is on screen."""

from dataclasses import dataclass

from builder.pipeline import Stale, StalePages
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.site_ref import SiteRef
from webapp.storage import OUTCOMES


@dataclass(frozen=True)
class FindStale:
    site: SiteRef
    paths: tuple[str, str]  # of the two pages on show, in either order


@dataclass(frozen=True)
class StalePair:
    source: str
    translation: str
    passages: list[Stale]


@job("previews.find_stale", BULK)
def find_stale(request: FindStale) -> StalePair | None:
    """None unless one page is the other's source. As bulk work, it never holds up a page or a preview."""
    loaded = load_project(request.site.project_id)
    site = loaded.site(request.site)
    layout = site.layout
    for source, translation in (request.paths, request.paths[::-1]):
        if translation in site.snapshot.files and layout.twin(translation, layout.source.code) == source:
            pages = StalePages(site, loaded.mirror, request.site.commit, OUTCOMES)
            return StalePair(source, translation, next(pages.find([(source, translation)])))
    return None
