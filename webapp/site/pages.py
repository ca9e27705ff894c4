"""A page of the site with what its frame shows around it."""

from dataclasses import dataclass, replace

from builder.core.catalogs import closest_language, interface_languages
from builder.core.errors import InputError
from builder.core.messages import Message
from builder.engines import Addresses, place
from builder.languages import Language
from builder.pipeline import Checker
from builder.site import Entry, Place, Site, counterpart, find_translations, translated_title
from webapp.wording import language_tag

_MOST_TITLES_TRANSLATED = 60


@dataclass(frozen=True)
class SitePage:
    place: Place
    language: Language
    title: str
    html: str
    notice: Message | None  # why there is no body
    path: str  # of its file, or of the page that it is generated for; "" if there is no such page
    other_languages: list[tuple[Language, str]]  # with the address of the counterpart, or else of the home
    home: str
    sidebar: list[Entry]
    breadcrumbs: list[Entry]

    @property
    def docname_in_catalog(self) -> str:
        return self.place.docname if self.path.endswith(".po") else ""


def _address_in(site: Site, where: Place, language: Language) -> str:
    other = counterpart(site, where, language.code)
    return other.address if other else f"{language.code}/"


def frame_language(language: Language, otherwise: str) -> str:
    """The interface's language around a page, as Django names it: the page's, if it has a catalog."""
    spoken = closest_language(language.tag, interface_languages())
    return language_tag(spoken if spoken.partition("_")[0] == language.base else otherwise)


def _translated(site: Site, language: str, entries: list[Entry], parent: str) -> list[Entry]:
    """Each title may take a catalog's reading, so a very long list stays in the source language."""
    titles, captions = site.navigation(language).titles, [each.caption for each in entries if each.caption]
    translations = find_translations(site, language, parent, captions) if captions else {}
    return [
        replace(
            each,
            title=translated_title(site, language, each.docname)
            if each.title == titles.get(each.docname) and len(entries) <= _MOST_TITLES_TRANSLATED
            else each.title,
            children=_translated(site, language, each.children, each.docname),
            caption=translations.get(each.caption, each.caption),
        )
        for each in entries
    ]


def site_page(checker: Checker, site: Site, where: Place, addresses: Addresses) -> SitePage:
    index, navigation = site.index(where.language), site.navigation(where.language)
    generated = index.generated.get(where.docname)
    path = generated.described_in if generated else index.documents.get(where.docname, "")
    is_translated = site.layout.has_catalogs(where.language)
    path = site.layout.catalog(where.docname, where.language) if path and is_translated else path
    title, html, notice = navigation.titles.get(where.docname, ""), "", None
    try:
        page = checker.page_of(site, where.language, where.docname)
        path = path or (page.source.path if checker.engine else "")  # which may have generated it
        # The same work as the build's, so that a changed page comes from the cache.
        outcome = checker.render(site, page) if generated else checker.check_page(site, page)
        title, html = outcome.title or title, place(outcome.html, site, page, addresses)
        notice = outcome.failure.message if outcome.failure and not html else outcome.notice
    except InputError as error:
        notice = error.failure.message
    others = [
        (each, _address_in(site, where, each))
        for each in site.layout.languages
        if each.code != where.language
    ]
    sidebar, breadcrumbs = (
        _translated(site, where.language, entries, navigation.home) if is_translated else entries
        for entries in (navigation.sidebar(where.docname), navigation.breadcrumbs(where.docname))
    )
    return SitePage(
        where,
        site.layout.named(where.language),
        title,
        html,
        notice,
        path,
        others,
        navigation.landing,
        sidebar,
        breadcrumbs,
    )
