"""One language's site: its documents, labels and objects, and who refers to what."""

import posixpath
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from builder.index.scan import PageScan
from builder.profiles.layout import Layout
from builder.text import Format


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


@dataclass(frozen=True)
class GeneratedPage:
    """An English API page: no file, but the docstring of what a Chinese page describes."""

    path: str  # where its file would be
    api_name: str
    chinese_path: str


def generated_label(api_name: str) -> str:
    return "api_" + api_name.replace(".", "_").lower()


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
        self.scans = scans  # by path, of the pages of both languages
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
        for docname in touched:
            if similar:
                self._forget(docname, similar)
            self._learn(docname)

    @cached_property
    def objects(self) -> dict[str, ApiObject]:
        return {each.name: each for named in self.objects_by_last_name.values() for each in named}

    def _docnames_touched_by(self, path: str) -> Iterator[str]:
        if (docname := self.layout.docname(path, self.language)) is not None:
            yield docname
        # A Chinese page, or a twin of it with no suffix, decides whether an English one is generated.
        if self.language == "en" and (chinese := self.layout.docname(path, "zh")) is not None:
            languages = self.layout.profile.languages
            yield chinese.removesuffix(languages["zh"].suffix) + languages["en"].suffix

    def _generated_page(self, docname: str) -> GeneratedPage | None:
        profile = self.layout.profile
        if self.language != "en" or not profile.api.package:
            return None
        stem = docname.removesuffix(profile.languages["en"].suffix)
        chinese = self.layout.path(stem + profile.languages["zh"].suffix, "zh")
        if not chinese or not self.layout.is_api_page(chinese) or self.layout.twin(chinese):
            return None
        objects = [each for each in self.scans[chinese].objects if each.kind != "module"]
        if not objects or self.layout.twin_docname(chinese) != docname:
            return None
        return GeneratedPage(f"{self.layout.folder('en')}{docname}{Format.RST}", objects[0].name, chinese)

    def _offers(self, docname: str) -> tuple[list[Label], list[ApiObject]]:
        if page := self.generated.get(docname):
            title = page.api_name.rpartition(".")[2].replace("_", r"\_")
            labels = [Label(generated_label(page.api_name), page.path, docname, 1, title)]
            scan = self.scans[page.chinese_path]
        elif path := self.documents.get(docname):
            scan = self.scans[path]
            labels = [Label(name, path, docname, line, title) for name, line, title in scan.labels]
        else:
            return [], []
        return labels, [ApiObject(name, kind, docname) for name, kind, _line in scan.objects]

    def _learn(self, docname: str) -> None:
        if path := self.layout.path(docname, self.language):
            self.documents[docname] = path
        elif page := self._generated_page(docname):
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

    @cached_property
    def _askers(self) -> dict[str, list[str]]:
        """Docnames, by what they ask for."""
        askers = defaultdict(list)
        for docname, path in self.documents.items():
            for name in _asked_for(self.scans[path]):
                askers[name].append(docname)
        return askers

    def _suspects(self, names: set[str]) -> list[str]:
        """The paths of the pages that ask for one of these names."""
        if not names:
            return []
        askers = (self._origin or self)._askers
        docnames = self._since_origin.union(*(askers.get(name, ()) for name in names))
        paths = (self.documents[docname] for docname in docnames if docname in self.documents)
        return sorted(path for path in paths if not names.isdisjoint(_asked_for(self.scans[path])))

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
