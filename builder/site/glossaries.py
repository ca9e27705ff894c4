"""The terms of a site's glossaries. A reference may name one in its translated wording too."""

from collections import defaultdict

from builder.markup.mentions import term_key
from builder.site.dependants import scans_of
from builder.site.site import Site
from builder.site.translations import reading_of


def _terms(site: Site, language: str, docname: str) -> set[str]:
    path = site.index(language).documents.get(docname)
    return {term for scan in scans_of(site, path) for term in scan.mentions.terms} if path else set()


def terms_in_catalog(site: Site, path: str) -> list[str]:
    """The keys of those that its pages may define."""
    language, docnames = site.layout.language(path), site.layout.catalog_docnames(path)
    return sorted({term for docname in docnames for term in _terms(site, language, docname)})


def translated_terms(site: Site, language: str) -> dict[str, set[str]]:
    """By the key of a term's translation, the docnames of the pages that may define it."""

    def collect() -> dict[str, set[str]]:
        pages = defaultdict(set)
        for docname in site.index(language).documents:
            terms = _terms(site, language, docname)
            for path in site.layout.catalog_paths(docname, language) if terms else ():
                for msgid, (text, _is_fuzzy) in reading_of(site, path).translations.items():
                    if term_key(msgid) in terms:
                        pages[term_key(text)].add(docname)
        return dict(pages)

    return site.kept((translated_terms, language), collect) if site.layout.has_catalogs(language) else {}
