"""One language's site: its documents, labels and objects, and who refers to what."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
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


@dataclass(frozen=True)
class GeneratedPage:
    """An English API page: no file, but the docstring of what a Chinese page describes."""

    path: str  # where its file would be
    api_name: str
    chinese_path: str


def generated_label(api_name: str) -> str:
    return "api_" + api_name.replace(".", "_").lower()


class SiteIndex:
    def __init__(self, layout: Layout, language: str, scans: Mapping[str, PageScan]) -> None:
        self.layout = layout
        self.language = language
        self.scans = scans  # by path, of the pages of both languages

    @cached_property
    def documents(self) -> dict[str, str]:
        """Docname to path, in the order in which Sphinx reads them."""
        found: dict[str, str] = {}
        for path in self.scans:
            docname = self.layout.docname(path, self.language)
            if docname is not None:
                found[docname] = self.layout.path(docname, self.language) or path if docname in found else path
        return dict(sorted(found.items()))

    @cached_property
    def generated(self) -> dict[str, GeneratedPage]:
        """By docname. Only the English site has these."""
        api = self.layout.profile.api
        if self.language != "en" or not api.package:
            return {}
        folder = self.layout.folder("zh") + api.folder
        pages = {}
        for path, scan in self.scans.items():
            if scan.objects and path.startswith(folder) and self.layout.language(path) == "zh":
                docname = self.layout.twin_docname(path)
                if docname is not None and docname not in self.documents:
                    english = f"{self.layout.folder('en')}{docname}{Format.RST}"
                    pages[docname] = GeneratedPage(english, scan.objects[0].name, path)
        return pages

    @cached_property
    def labels(self) -> dict[str, list[Label]]:
        """Every definition of each label. As in Sphinx, the last with a title is the one that counts."""
        found = defaultdict(list)
        for docname, page in self.generated.items():
            name = generated_label(page.api_name)
            title = page.api_name.rpartition(".")[2].replace("_", r"\_")
            found[name] = [Label(name, page.path, docname, 1, title)]
        for docname, path in self.documents.items():
            for name, line, heading in self.scans[path].labels:
                found[name].append(Label(name, path, docname, line, heading))
        return dict(found)

    @cached_property
    def objects(self) -> dict[str, ApiObject]:
        described = [(docname, page.chinese_path) for docname, page in self.generated.items()]
        return {
            name: ApiObject(name, kind, docname)
            for docname, path in [*described, *self.documents.items()]
            for name, kind, _line in self.scans[path].objects
        }

    def pages_referring_to(self, labels: set[str], files: set[str]) -> Iterator[str]:
        """Pages that name one of these labels or files. A link may leave out or change the suffix."""
        stems = files | {posixpath.splitext(file)[0] for file in files}
        names = {posixpath.basename(stem) for stem in stems}
        for path in self.documents.values():
            scan = self.scans[path]
            if not labels.isdisjoint(scan.references) or any(
                self._leads_to(path, link, names, stems) for link in scan.links
            ):
                yield path

    def _leads_to(self, path: str, link: str, names: set[str], stems: set[str]) -> bool:
        link = unquote(link).removesuffix(".html")
        return link.rpartition("/")[2] in names and self.layout.resolve(path, link) in stems
