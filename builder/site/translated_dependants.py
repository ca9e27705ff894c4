"""The pages of a language with catalogs that may read differently though their own entries are the same."""

import re
from collections.abc import Iterable, Iterator

from builder.markup.mentions import fragment_key, name_key, page_key, term_key
from builder.markup.scan import PageScan
from builder.site.dependants import (
    TocChange,
    pages_asking,
    pages_linking,
    pages_listing,
    pages_showing,
    scans_of,
    unlocalised,
)
from builder.site.site import Site

_LONGEST_LINE = 500
# A caption, a title or a labelled term starts on such a line, or on one of the next that is no option.
_NAMEABLE = re.compile(r"(?:caption|title):|(?:figure|figure-md|table|rubric|admonition)(?:::|\})|\.\. _|\)=")
_OPTION = re.compile(r":?[a-z-]{1,20}:(?: |$)|---")
_LINES_BELOW = 2


def _titles(scan: PageScan) -> Iterator[str]:
    for heading in scan.mentions.headings:
        yield from (title := heading.partition(" ")[2], title.rstrip("# "))
    yield from (label.title for label in scan.labels if label.title)
    yield from (title for toctree in scan.toctrees for title, _ in toctree.entries)


def _captions(site: Site, path: str) -> Iterator[str]:
    for file in (path, *site.inclusions.parts.get(path, ())):
        wanted = 0
        for line in map(str.strip, site.text(file).split("\n")):
            if start := _NAMEABLE.search(line):
                wanted = _LINES_BELOW
                yield line[start.end() :].strip(" \"'")
            elif wanted and line and not _OPTION.match(line):
                wanted -= 1
                yield line


def _starts_with_any(msgid: str, lines: set[str]) -> bool:
    """A caption may be wrapped, which its msgid does not show."""
    return any(msgid[: end.start()] in lines for end in re.finditer(r"\s|$", msgid[:_LONGEST_LINE]))


def _docnames(site: Site, paths: Iterable[str]) -> Iterator[str]:
    return filter(None, (site.layout.docname(each, site.layout.source.code) for each in paths))


def pages_quoting(site: Site, docname: str, msgids: set[str]) -> Iterator[str]:
    """The docnames of those that may list or refer to one of these passages of a page.

    Other pages show nothing of a page but its headings, captions, toctree titles and glossary terms.
    """
    source = site.layout.source.code
    path = site.layout.path(docname, source) or ""
    if not (scans := scans_of(site, path)):
        return iter(())
    terms = {term for scan in scans for term in scan.mentions.terms}
    others = pages_asking(site, source, terms.intersection(map(term_key, msgids))) if terms else set()
    titles, captions = {title for scan in scans for title in _titles(scan)}, set(_captions(site, path))
    # Of a Markdown heading on several lines, the scan has the last.
    if any(msgid.rpartition("\n")[2] in titles or _starts_with_any(msgid, captions) for msgid in msgids):
        labels = {label.name for scan in scans for label in scan.labels}
        names = {name for scan in scans for name in scan.mentions.names} - terms
        others |= pages_linking(site, source, labels, {path})
        others |= pages_asking(
            site, source, {*map(name_key, (*labels, *msgids)), *names, fragment_key(path), page_key(path)}
        )
        others |= pages_listing(site, source, [TocChange(1, docname)])
    return _docnames(site, others)


def pages_showing_localised(site: Site, files: set[str]) -> Iterator[tuple[str, str]]:
    """The language and docname of each that shows one of these files in place of the source's picture."""
    for language in filter(site.layout.has_catalogs, site.layout.codes):
        if originals := unlocalised(site, language, files):
            paths = pages_showing(site, site.layout.source.code, originals)
            yield from ((language, docname) for docname in _docnames(site, paths))
