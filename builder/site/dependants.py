"""The pages whose output may depend on changed files, as far as the scans can tell."""

import posixpath
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from heapq import heappop, heappush
from typing import NamedTuple
from urllib.parse import unquote

from builder.markup.scan import PageScan, Toctree
from builder.site.conf_settings import site_settings
from builder.site.index import without_suffix
from builder.site.shared_definitions import shared_definitions
from builder.site.site import Site

_MOST_PATTERNS = 50  # of one page. Any more are taken to match every page
_LONGEST_PATTERN = 200
_ByName = dict[str, set[Toctree]]


def scans_of(site: Site, path: str) -> list[PageScan]:
    """A page's own, and those of the files that it includes."""
    return [site.scans[path], *site.inclusions.parts.get(path, {}).values()] if path in site.scans else []


def _parts(site: Site) -> Iterator[tuple[str, str, PageScan]]:
    for page, parts in site.inclusions.parts.items():
        for part, scan in parts.items():
            yield page, part, scan


def _parts_leading_to(site: Site, files: set[str], shown_only: bool) -> Iterator[str]:
    for page, part, scan in _parts(site):
        for link in scan.embeds if shown_only else scan.links:
            if not files.isdisjoint(site.inclusions.meanings(page, part, unquote(link))):
                yield page


def _through_definitions(
    site: Site, language: str, labels: set[str], files: set[str], shown_only: bool
) -> set[str]:
    shared = shared_definitions(site, language)

    def leads_there(scan: PageScan) -> bool:
        paths = (
            site.layout.resolve(shared.home, link) for link in (scan.embeds if shown_only else scan.links)
        )
        return not (labels.isdisjoint(scan.references) and files.isdisjoint(paths))

    return shared.pages_using_any(leads_there)


def pages_including(site: Site, files: set[str]) -> set[str]:
    return {page for page, part, _scan in _parts(site) if part in files}


def unlocalised(site: Site, language: str, files: set[str]) -> set[str]:
    """In Japanese, Sphinx shows `flow.ja.png` for `flow.png`."""
    ending = f".{site.layout.named(language).locale}"
    split = map(posixpath.splitext, files)
    return {stem.removesuffix(ending) + suffix for stem, suffix in split if stem.endswith(ending)}


def pages_showing(site: Site, language: str, files: set[str]) -> set[str]:
    files = files | unlocalised(site, language, files)
    names = files | {posixpath.splitext(file)[0] + ".*" for file in files}
    return {
        *site.index(language).pages_embedding(names),
        *_parts_leading_to(site, names, shown_only=True),
        *_through_definitions(site, language, set(), names, shown_only=True),
    }


def pages_linking(site: Site, language: str, labels: set[str], files: set[str]) -> set[str]:
    stems = files | {posixpath.splitext(file)[0] for file in files}
    return {
        *site.index(language).pages_referring_to(labels, files),
        *_parts_leading_to(site, stems, shown_only=False),
        *_through_definitions(site, language, labels, stems, shown_only=False),
    }


def pages_asking(site: Site, language: str, keys: set[str]) -> set[str]:
    bare = bool(site_settings(site, language).get("default_role"))

    def asks(scan: PageScan) -> bool:
        return not keys.isdisjoint(scan.mentions.asks) or (
            bare and not keys.isdisjoint(scan.mentions.bare_asks)
        )

    return {
        *site.index(language).pages_asking(keys, bare),
        *(page for page, _part, scan in _parts(site) if asks(scan)),
        *shared_definitions(site, language).pages_using_any(asks),
    }


class TocChange(NamedTuple):
    level: int  # the least depth at which a toctree that lists the page shows it
    docname: str
    in_subheading: bool = False
    hidden: bool = False  # a hidden toctree lies on the way


class Listings:
    """The toctrees of one language's site, without their entries, by the pages that they list."""

    def __init__(self, site: Site, language: str) -> None:
        self._site, self._index = site, site.index(language)
        pages = {page for page, _part, scan in _parts(site) if scan.toctrees}
        self._through_parts = {site.layout.docname(page, language) for page in pages}
        self._entries: dict[str, tuple[_ByName, _ByName]] = {}

    def _read(self, parent: str) -> tuple[_ByName, _ByName]:
        names: _ByName = {}
        patterns: _ByName = {}
        for scan in scans_of(self._site, self._index.documents[parent]):
            for toctree in scan.toctrees:
                options = toctree._replace(entries=(), caption="")
                for _title, target in toctree.entries:
                    name = posixpath.join("/", posixpath.dirname(parent), without_suffix(target))
                    name = posixpath.normpath(name).lstrip("/")
                    if toctree.glob and any(sign in name for sign in "*?["):
                        cheap = len(patterns) < _MOST_PATTERNS and len(name) < _LONGEST_PATTERN
                        patterns.setdefault(name if cheap else "*", set()).add(options)
                    else:
                        names.setdefault(name, set()).add(options)
        return names, patterns

    def of(self, docname: str) -> Iterator[tuple[str, Toctree]]:
        for parent in self._index.documents.keys() & (
            self._index.possible_parents(docname) | self._through_parts
        ):
            if parent not in self._entries:
                self._entries[parent] = self._read(parent)
            names, patterns = self._entries[parent]
            matching = (toctrees for pattern, toctrees in patterns.items() if fnmatchcase(docname, pattern))
            yield from ((parent, each) for each in names.get(docname, set()).union(*matching))


def pages_listing(site: Site, language: str, changes: Iterable[TocChange]) -> set[str]:
    """Those with a toctree that reaches as deep as one of these changes."""
    documents, pages, seen = site.index(language).documents, set(), set()
    listings, waiting = Listings(site, language), sorted(changes)
    while waiting:
        change = heappop(waiting)  # the shallowest first, since it shows wherever a deeper one does
        if (way := change._replace(level=0)) in seen:
            continue
        seen.add(way)
        for parent, toctree in listings.of(change.docname):
            pruned = change.in_subheading and toctree.titles_only
            concealed = change.hidden and not toctree.shows_hidden
            if toctree.depth >= change.level and not pruned and not concealed:
                pages.add(documents[parent])
            hidden = change.hidden or not toctree.depth
            heappush(waiting, TocChange(change.level + 1, parent, change.in_subheading, hidden))
    return pages
