"""Pages that no change touched are rendered when they are first viewed."""

from dataclasses import dataclass

from builder.site import Place
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.files import addresses, file_url
from webapp.previews.loaded_projects import load_project
from webapp.previews.site_ref import SiteRef
from webapp.site.pages import SitePage, site_page


@dataclass(frozen=True)
class Visit:
    site: SiteRef
    language: str
    name: str = ""  # a docname, or a file's path under the language's folder
    site_path: str = ""


@job("site.show_page", INTERACTIVE)
def show_page(request: Visit) -> SitePage:
    """With no name, the language's first page."""
    loaded = load_project(request.site.project_id)
    site = loaded.site(request.site)
    docname = site.layout.stored_docname(request.name, request.language)
    where = Place(request.language, docname or site.navigation(request.language).landing)
    with loaded.pipeline.batch(request.site.owner) as checker:
        return site_page(checker, site, where, addresses(site, request.site_path))


@job("site.find_file", INTERACTIVE)
def find_file(request: Visit) -> str | None:
    site = load_project(request.site.project_id).site(request.site)
    return file_url(site, site.layout.stored_path(site.layout.folder(request.language) + request.name))


@job("site.list_languages", INTERACTIVE)
def list_languages(ref: SiteRef) -> tuple[str, ...]:
    return load_project(ref.project_id).site(ref).layout.codes


@job("site.list_pages", INTERACTIVE)
def list_pages(request: Visit) -> list[tuple[str, str, str]]:
    return load_project(request.site.project_id).site(request.site).navigation(request.language).search_list()
