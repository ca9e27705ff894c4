"""Pages that no change touched are rendered when they are first viewed."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from django.conf import settings

from builder.core.text import FORMATS
from builder.pipeline import pages_to_build
from builder.search import Hit, search
from builder.site import Place, Site, counterpart, place_of
from builder.sources import renamed_earlier
from webapp.jobs.models import BULK, INTERACTIVE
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


@dataclass(frozen=True)
class Query:
    site: SiteRef
    language: str
    text: str


@job("site.search", BULK)  # the first search indexes the site, which must not slow anyone's preview
def search_site(request: Query) -> list[Hit]:
    loaded = load_project(request.site.project_id)
    site, folder = loaded.site(request.site), settings.CACHE_DIR / "search" / str(request.site.project_id)
    built = pages_to_build(loaded.pipeline.checker, site, request.language)
    return search(folder, site, request.language, request.text, built)


@dataclass(frozen=True)
class MissingPage:
    site: SiteRef
    place: Place
    renames: tuple[tuple[str, str], ...]  # the change's own, as old and new paths


def _possible_files(site: Site, missing: Place) -> Iterator[list[str]]:
    """The page's own, and then those of each page that it may have been generated for."""
    layout = site.layout
    stems = [own := layout.folder(missing.language) + missing.docname]
    for language in layout.written_codes if site.index(missing.language).generated else ():
        if twin := layout.twin_docname(f"{own}.rst", language):
            stems.append(layout.folder(language) + twin)
    for stem in dict.fromkeys(stems):
        if posixpath.normpath(f"/{stem}.rst") == f"/{stem}.rst":  # git refuses the others
            yield [stem + suffix for suffix in FORMATS]


def _address_after(site: Site, missing: Place, renames: Iterable[tuple[str, str]]) -> str | None:
    layout, language, docname = site.layout, missing.language, missing.docname
    for old, new in renames:
        if layout.docname(old, language) == docname:
            same_site = layout.docname(new, language)
            return Place(language, same_site).address if same_site else layout.address(new)
        if layout.language(old) != language and layout.twin_docname(old, language) == docname:
            twin = counterpart(site, place_of(site, new), language)
            if twin and twin.docname in site.index(language).generated:
                return twin.address
    return None


@job("site.find_renamed", INTERACTIVE)
def find_renamed(request: MissingPage) -> str | None:
    """The new address of a page that this change or an earlier one renamed, or that was generated for one."""
    loaded, missing = load_project(request.site.project_id), request.place
    site = loaded.site(request.site)
    address = _address_after(site, missing, request.renames)
    if not address and (commit := request.site.commit):
        renamed = partial(renamed_earlier, loaded.mirror, commit, site.snapshot.files)
        address = _address_after(site, missing, filter(None, map(renamed, _possible_files(site, missing))))
    return None if address == missing.address else address
