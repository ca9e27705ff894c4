"""Which pages lie under a numbered toctree, and so have section numbers."""

from collections.abc import Iterable
from functools import cached_property

from builder.site.dependants import Listings, scans_of
from builder.site.site import Site


class _NumberedPages:
    def __init__(self, site: Site, language: str) -> None:
        self._site, self._index = site, site.index(language)

    def _holders(self) -> set[str]:
        site = self._site
        including = (
            site.layout.docname(page, self._index.language) or ""
            for page, parts in site.inclusions.parts.items()
            if any(scan.mentions.numbered for scan in parts.values())
        )
        return self._index.documents.keys() & {*self._index.numbering_pages(), *including}

    @cached_property
    def under(self) -> dict[str, set[str]]:
        """By each page that may hold a numbered toctree, the pages that its toctrees lead to."""
        if not (holders := self._holders()):
            return {}
        listings, children = Listings(self._site, self._index.language), dict[str, set[str]]()
        for docname in self._index.documents:
            for parent, _ in listings.of(docname):
                children.setdefault(parent, set()).add(docname)
        found = {}
        for holder in sorted(holders):
            found[holder] = reached = set[str]()
            waiting = {holder}
            while waiting := {child for each in waiting for child in children.get(each, ())} - reached:
                reached |= waiting
        return found

    def has_one_section(self, docname: str) -> bool:
        """At its top level, and no toctree. A scan may see too many headings, but misses none."""
        scans = scans_of(self._site, self._index.documents[docname])
        is_alone = len(scans) == 1 and not scans[0].toctrees and bool(scans[0].title)
        return is_alone and len(scans[0].mentions.top_headings) == 1


def _numbered(site: Site, language: str) -> _NumberedPages:
    return site.kept((_NumberedPages, language), lambda: _NumberedPages(site, language))


def numbered_with(site: Site, language: str, docnames: Iterable[str]) -> dict[str, set[str]]:
    """Of the numbered toctrees at or above these pages: the page that holds each, and those under it."""
    wanted = set(docnames)
    under = _numbered(site, language).under
    return {holder: pages for holder, pages in under.items() if holder in wanted or pages & wanted}


def section_counting(site: Site, language: str, docnames: list[str]) -> tuple[list[str], list[str]]:
    """The pages where the count of these pages' sections starts, and the others that surely count as one."""
    found = numbered_with(site, language, docnames)
    others = set().union(*found.values()).difference(docnames)
    return list(found), sorted(filter(_numbered(site, language).has_one_section, others))
