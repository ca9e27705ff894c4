"""A page of the site with what its frame shows around it."""

from dataclasses import dataclass

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.engines.links import Addresses, place
from builder.pipeline.checking import Checker
from builder.site.navigation import Entry
from builder.site.pairing import Place, counterpart
from builder.site.site import Site


@dataclass(frozen=True)
class SitePage:
    place: Place
    title: str
    html: str
    notice: Message | None  # why there is no body
    path: str  # of its file, or for generated English, of the Chinese page; "" if there is no such page
    other_address: str  # the counterpart, or else the other language's home
    home: str
    sidebar: list[Entry]
    breadcrumbs: list[Entry]


def site_page(checker: Checker, site: Site, where: Place, addresses: Addresses) -> SitePage:
    index, navigation = site.index(where.language), site.navigation(where.language)
    generated = index.generated.get(where.docname)
    path = generated.chinese_path if generated else index.documents.get(where.docname, "")
    title, html, notice = navigation.titles.get(where.docname, ""), "", None
    try:
        page = checker.page_of(site, where.language, where.docname)
        # The same work as the build's, so that a changed page comes from the cache.
        outcome = checker.render(site, page) if generated else checker.check_page(site, page)
        title, html = outcome.title or title, place(outcome.html, site, page, addresses)
        notice = outcome.failure.message if outcome.failure and not html else None
    except InputError as error:
        notice = error.failure.message
    other = counterpart(site, where)
    other_address = other.address if other else "en/" if where.language == "zh" else "zh/"
    around = navigation.sidebar(where.docname), navigation.breadcrumbs(where.docname)
    return SitePage(where, title, html, notice, path, other_address, navigation.landing, *around)
