"""One language's site: its documents, labels and objects, and who refers to what."""

import posixpath
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from sphinx.util.matching import patmatch

from builder.core.text import format_of
from builder.markup.mentions import SECTION_MARK, name_key
from builder.markup.scan import PageScan
from builder.site.generated import GeneratedPage, page_generator
from builder.site.layout import Layout
from builder.site.plain_settings import SECTION_LABELS


class Label(NamedTuple):
    name: str
    path: str
    docname: str
    line: int
    title: str | None  # still in the markup of `path`


class ApiObject(NamedTuple):
    name: str
    kind: str
    docname: str


Entry = TypeVar("Entry", Label, ApiObject)
# Of one name on one page. It keeps indexing linear when a page repeats a name without end.
_MOST_DEFINITIONS = 200
_FAR_FROM_ORIGIN = 500  # changed pages
_DEEPEST_FOLDER = 100
_ANY_PAGE = "/"


@lru_cache(maxsize=4096)
def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    """As in Sphinx, a folder that matches takes all that is in it along."""
    folder = posixpath.dirname(name)
    return any(patmatch(name, each) for each in patterns) or (bool(folder) and _matches(folder, patterns))


def matches_patterns(patterns: tuple[str, ...], folder: str, path: str) -> bool:
    name = "/".join(path.removeprefix(folder).split("/")[:_DEEPEST_FOLDER])
    return bool(patterns) and path.startswith(folder) and _matches(name, patterns)


class SiteIndex:
    """Built from a similar index by redoing the changed pages, so its cost follows the change."""

    def __init__(
        self,
        layout: Layout,
        language: str,
        scans: Mapping[str, PageScan],
        changed: Iterable[str],
        similar: "SiteIndex | None" = None,
    ) -> None:
        self.layout = layout
        self.language = language
        self._excluded = layout.excluded(language)
        self._generator = page_generator(layout.profile, language)
        self.scans = scans  # by path, of the pages of every language
        self.documents: dict[str, str] = dict(similar.documents) if similar else {}  # docname to path
        self.generated: dict[str, GeneratedPage] = dict(similar.generated) if similar else {}  # by docname
        # Every definition of each label, in Sphinx's reading order: the last one counts.
        self.labels: dict[str, list[Label]] = dict(similar.labels) if similar else {}
        # By the last part of the dotted name, which is all that a reference has to give.
        self.objects_by_last_name: dict[str, list[ApiObject]] = (
            dict(similar.objects_by_last_name) if similar else {}
        )
        touched = {docname for path in changed for docname in self._docnames_touched_by(path)}
        # Who asks for what is worked out for one index, and serves all that differ little from it.
        self._origin: SiteIndex | None = None
        self._since_origin: set[str] = set()
        if similar and len(since := similar._since_origin | touched) < _FAR_FROM_ORIGIN:
            self._origin, self._since_origin = similar._origin or similar, since
        self._tables: dict[Callable[[PageScan], Iterable[str]], dict[str, list[str]]] = {}
        for docname in touched:
            if similar:
                self._forget(docname, similar)
            self._learn(docname)

    @cached_property
    def objects(self) -> dict[str, ApiObject]:
        return {each.name: each for named in self.objects_by_last_name.values() for each in named}

    def excludes(self, path: str) -> bool:
        """Such a page is previewed, but the built site lacks it, so no other page can refer to it."""
        return matches_patterns(self._excluded, self.layout.folder(self.language), path)

    def _docnames_touched_by(self, path: str) -> Iterator[str]:
        if (docname := self.layout.docname(path, self.language)) is not None:
            yield docname
        if self._generator and (generated := self._generator.docname_decided_by(self.layout, path)):
            yield generated

    def _offers(self, docname: str) -> tuple[list[Label], list[ApiObject]]:
        if page := self.generated.get(docname):
            title = page.api_name.rpartition(".")[2].replace("_", r"\_")
            labels = [Label(page.label, page.path, docname, 1, title)]
            scan = self.scans[page.described_in]
        elif (path := self.documents.get(docname)) and not self.excludes(path):
            scan = self.scans[path]
            labels = [Label(name, path, docname, line, title) for name, line, title in scan.labels]
        else:
            return [], []
        return labels, [ApiObject(name, kind, docname) for name, kind, _line in scan.objects]

    def _learn(self, docname: str) -> None:
        if path := self.layout.path(docname, self.language):
            self.documents[docname] = path
        elif self._generator and (page := self._generator.page(self.layout, self.scans, docname)):
            self.generated[docname] = page
        labels, objects = self._offers(docname)
        _add(self.labels, ((label.name, label) for label in labels))
        _add(self.objects_by_last_name, ((each.name.rpartition(".")[2], each) for each in objects))

    def _forget(self, docname: str, similar: "SiteIndex") -> None:
        self.documents.pop(docname, None)
        self.generated.pop(docname, None)
        labels, objects = similar._offers(docname)
        for name in {label.name for label in labels}:
            _remove(self.labels, name, docname)
        for name in {each.name.rpartition(".")[2] for each in objects}:
            _remove(self.objects_by_last_name, name, docname)

    def _table(self, keys_of: Callable[[PageScan], Iterable[str]]) -> dict[str, list[str]]:
        """Docnames by key: of every page, or with an origin, of those that differ from it."""
        if keys_of not in self._tables:
            table = defaultdict(list)
            for docname in self._since_origin & self.documents.keys() if self._origin else self.documents:
                for key in keys_of(self.scans[self.documents[docname]]):
                    table[key].append(docname)
            self._tables[keys_of] = table
        return self._tables[keys_of]

    def _docnames(self, keys_of: Callable[[PageScan], Iterable[str]], key: str) -> list[str]:
        inherited = self._origin._table(keys_of).get(key, ()) if self._origin else ()
        own = self._table(keys_of).get(key, [])
        return own + [docname for docname in inherited if docname not in self._since_origin]

    def _paths(self, keys_of: Callable[[PageScan], Iterable[str]], keys: Iterable[str]) -> list[str]:
        return sorted({self.documents[each] for key in keys for each in self._docnames(keys_of, key)})

    def _suspects(self, names: set[str]) -> list[str]:
        return self._paths(_asked_for, names)

    def pages_asking(self, keys: set[str], bare: bool) -> list[str]:
        """The paths of the pages that may refer to one of these keys, as `mentions` makes them."""
        return self._paths(_asks, keys) + (self._paths(_bare_asks, keys) if bare else [])

    def definers(self, key: str, parts: Mapping[str, list[str]], settings: Mapping[str, Any]) -> list[str]:
        """The pages, in reading order, of which only Sphinx can tell whether they define a key.

        `parts` has the paths of the pages whose included files may.
        """
        page = None
        if not key.startswith(SECTION_MARK):
            docnames = self._docnames(_defines, key)
        elif SECTION_LABELS in settings["extensions"]:
            if settings.get("autosectionlabel_prefix_document"):
                page, _, title = key.removeprefix(SECTION_MARK).partition(":")
                key = SECTION_MARK + title
            docnames = self._docnames(_sections, key.removeprefix(SECTION_MARK))
        else:
            return []
        docnames += [self.layout.docname(path, self.language) or "" for path in parts.get(key, ())]
        return sorted(
            docname
            for docname in self.documents.keys() & docnames
            if page is None or page == name_key(docname)
            if not self.excludes(self.documents[docname])
        )

    def possible_parents(self, docname: str) -> set[str]:
        """The docnames of the pages whose toctrees may name or match a page."""
        keys = (posixpath.basename(docname), _ANY_PAGE)
        return {parent for key in keys for parent in self._docnames(_listed, key)}

    def numbering_pages(self) -> list[str]:
        """The docnames of those that may hold a numbered toctree."""
        return self._docnames(_numbering, _ANY_PAGE)

    def pages_referring_to(self, labels: set[str], files: set[str]) -> Iterator[str]:
        """Pages that name one of these labels or files. A link may leave out or change the suffix."""
        stems = files | {posixpath.splitext(file)[0] for file in files}
        for path in self._suspects(labels | {posixpath.basename(stem) for stem in stems}):
            scan = self.scans[path]
            if not labels.isdisjoint(scan.references) or self._leads_to(path, scan.links, stems):
                yield path

    def pages_embedding(self, files: set[str]) -> Iterator[str]:
        for path in self._suspects({posixpath.basename(file) for file in files}):
            if self._leads_to(path, self.scans[path].embeds, files):
                yield path

    def _leads_to(self, path: str, links: Iterable[str], files: set[str]) -> bool:
        return any(self.layout.resolve(path, _file_of(link)) in files for link in links)


def without_suffix(target: str) -> str:
    return posixpath.splitext(target)[0] if format_of(target) else target


def _listed(scan: PageScan) -> set[str]:
    return {
        _ANY_PAGE if toctree.glob else posixpath.basename(without_suffix(target))
        for toctree in scan.toctrees
        for _title, target in toctree.entries
    }


def _numbering(scan: PageScan) -> list[str]:
    return [_ANY_PAGE] if scan.mentions.numbered else []


def _asks(scan: PageScan) -> set[str]:
    return scan.mentions.asks


def _bare_asks(scan: PageScan) -> set[str]:
    return scan.mentions.bare_asks


def _defines(scan: PageScan) -> set[str]:
    return scan.mentions.names | scan.mentions.words


def _sections(scan: PageScan) -> set[str]:
    return scan.mentions.sections


def _file_of(link: str) -> str:
    return unquote(link).removesuffix(".html")


def _asked_for(scan: PageScan) -> set[str]:
    """Labels, and the last parts of links."""
    return {*scan.references, *(_file_of(link).rpartition("/")[2] for link in scan.links)}


# Lists are shared with similar indexes, so they are replaced and never changed.
def _add(table: dict[str, list[Entry]], entries: Iterable[tuple[str, Entry]]) -> None:
    """Of one page."""
    added = defaultdict(list)
    for key, entry in entries:
        added[key].append(entry)
    for key, own in added.items():
        known = table.get(key, [])
        place = bisect(known, own[0].docname, key=attrgetter("docname"))
        table[key] = known[:place] + own[:_MOST_DEFINITIONS] + known[place:]


def _remove(table: dict[str, list[Entry]], key: str, docname: str) -> None:
    if remaining := [entry for entry in table.pop(key, []) if entry.docname != docname]:
        table[key] = remaining
