"""Which pages lie under a numbered toctree, and so have section numbers."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from builder.core.errors import InputError
from builder.core.text import Format, format_of
from builder.markup.top_sections import is_one_section
from builder.site.dependants import Listings
from builder.site.site import Site

_BLOBS_KEPT = 50_000
_is_one_section: dict[tuple[str, Format | None], bool] = {}  # by blob id, and how it is read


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
    def _children(self) -> dict[str, set[str]]:
        listings, children = Listings(self._site, self._index.language), defaultdict(set)
        for docname in self._index.documents:
            for parent, _ in listings.of(docname):
                children[parent].add(docname)
        return children

    def _below(self, holder: str) -> set[str]:
        reached, waiting = set[str](), {holder}
        while waiting := {child for each in waiting for child in self._children.get(each, ())} - reached:
            reached |= waiting
        return reached

    @cached_property
    def under(self) -> dict[str, set[str]]:
        """By each page that may hold a numbered toctree, the pages that its toctrees lead to."""
        return {holder: self._below(holder) for holder in sorted(self._holders())}

    def _counts_as_one(self, docname: str) -> bool:
        path = self._index.documents[docname]
        if any(part.mentions.headings for part in self._site.inclusions.parts.get(path, {}).values()):
            return False
        key = self._site.snapshot.files[path], format_of(path)
        if (known := _is_one_section.get(key)) is None:
            if len(_is_one_section) > _BLOBS_KEPT:
                _is_one_section.clear()
            try:
                known = _is_one_section[key] = is_one_section(self._site.source(path))
            except InputError:
                return False
        return known

    def deciding(self, docnames: set[str]) -> set[str]:
        """These pages, those above them, and those beside any of them that may not count as one section."""
        above = set(docnames)
        while more := {each for each, below in self._children.items() if not above.isdisjoint(below)} - above:
            above |= more
        numbered = set().union(*self.under.values())
        beside = numbered & {child for each in above for child in self._children.get(each, ())}
        return above | {each for each in beside if not self._counts_as_one(each)}


def _numbered(site: Site, language: str) -> _NumberedPages:
    return site.kept((_NumberedPages, language), lambda: _NumberedPages(site, language))


def numbered_with(site: Site, language: str, docnames: Iterable[str]) -> dict[str, set[str]]:
    """Of the numbered toctrees at or above these pages: the page that holds each, and those under it."""
    wanted = set(docnames)
    under = _numbered(site, language).under
    return {holder: pages for holder, pages in under.items() if holder in wanted or pages & wanted}


def section_counting(site: Site, language: str, docnames: list[str]) -> tuple[list[str], list[str]]:
    """The pages where the count of these pages' sections starts, and those that Sphinx must read for it."""
    holders = list(numbered_with(site, language, docnames))
    return holders, sorted(_numbered(site, language).deciding(set(docnames))) if holders else []
