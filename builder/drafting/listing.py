"""List a new page in a toctree, where readers will look for it."""

import fnmatch
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from builder.core.text import Format, format_of
from builder.drafting.line_endings import editor_text
from builder.site.site import Site

_RST_TOCTREE = re.compile(r"\.\. ++toctree ?::")
_MYST_TOCTREE = re.compile(r"(`{3,}+|:{3,}+) ?\{toctree\}")
_OPTION = re.compile(r":[\w-]++:|---$|[\w-]++:(?: |$)")
_LONGEST_PATTERN = 200


@dataclass(frozen=True)
class _Toctree:
    body: list[str]  # its options and entries, without the blank lines
    last: int  # the index of its last line that has text
    margin: str

    @property
    def targets(self) -> list[str]:
        entries = (line for line in self.body if not _OPTION.match(line))
        return [entry.rpartition("<")[2].removesuffix(">") for entry in entries]

    @property
    def globs(self) -> bool:
        return any(line.startswith((":glob:", "glob:")) for line in self.body)

    def neighbours(self, entry: str) -> list[str]:
        """Its pages that are in the folder of `entry`."""
        folder = posixpath.dirname(entry)
        return [each for each in self.targets if posixpath.dirname(each.removeprefix("./")) == folder]

    def lists(self, entry: str) -> bool:
        docname = posixpath.splitext(entry)[0]
        patterns = (each for each in self.neighbours(entry) if self.globs and len(each) < _LONGEST_PATTERN)
        return bool({entry, docname} & {*self.targets}) or any(
            fnmatch.fnmatchcase(docname, each) for each in patterns
        )


def _toctrees(lines: list[str], kind: Format | None) -> Iterator[_Toctree]:
    opening = _RST_TOCTREE if kind is Format.RST else _MYST_TOCTREE
    start, fence = None, ""
    filled: list[int] = []
    for place, line in enumerate([*lines, "."]):
        if start is not None and not (line.startswith(fence) if fence else line[:1].strip()):
            filled += [place] if line.strip() else []
            continue
        if start is not None:
            last = filled[-1] if filled else start
            margin = lines[last].removesuffix(lines[last].lstrip()) or ("" if fence else "    ")
            yield _Toctree([lines[each].strip() for each in filled], last, margin)
        found = opening.match(line)
        start, fence, filled = place if found else None, found[1] if found and found.groups() else "", []


def _indexes_above(site: Site, path: str) -> Iterator[str]:
    """The nearest first: each folder's index, and the page beside it that has its name."""
    layout, language = site.layout, site.layout.language(path)
    folder, suffix = layout.docname(path, language) or "", layout.suffix(language)
    while folder:
        folder = posixpath.dirname(folder)
        names = (posixpath.join(folder, name) for name in (layout.home(language), f"index{suffix}"))
        for docname in (*names, folder + suffix):
            index = layout.path(docname, language)
            if (
                index
                and index != path
                and format_of(index) is not Format.NOTEBOOK
                and site.scans[index].toctrees
            ):
                yield index


def toctree_entry(site: Site, path: str) -> dict[str, str]:
    """The nearest index page's new text by its path, or nothing if the page is listed already.

    The page ends the last toctree that has pages of its folder, or else the last of all.
    """
    for index in _indexes_above(site, path):
        lines = editor_text(site.source(index).raw).split("\n")
        entry = posixpath.relpath(path, posixpath.dirname(index) or ".")
        toctrees = list(_toctrees(lines, format_of(index)))
        if any(each.lists(entry) for each in toctrees):
            return {}
        if toctrees:
            chosen = ([each for each in toctrees if each.neighbours(entry)] or toctrees)[-1]
            if chosen.targets and not any(map(format_of, chosen.targets)):
                entry = posixpath.splitext(entry)[0]  # as its author writes them
            gap = [] if chosen.targets else [""]
            lines[chosen.last + 1 : chosen.last + 1] = [*gap, chosen.margin + entry]
            return {index: "\n".join(lines)}
    return {}
