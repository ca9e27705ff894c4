"""For the search: the pages that have to be built, since their text comes from code or other files."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from builder.core.errors import InputError
from builder.engines.cache import digest
from builder.engines.project.checkouts import differing
from builder.markup.scan import PICTURE_SUFFIXES
from builder.pipeline.checking import Checker
from builder.search import BuiltPage, text_key
from builder.site.dependants import scans_of
from builder.site.site import Site
from builder.site.translations import translated_title
from builder.sources.changes import overlay_changes

_AUTODOC = re.compile(rb"\.\.[ \t]++auto\w++::|\{auto\w++\}")

_IN_PART = re.compile(r"(?:start-(?:after|line)|end-(?:before|line)):")


class _Version(NamedTuple):
    key: str  # equal for pages that have the same text
    title: str
    base: Site | None = None  # if the page is the same there


def _files_with_autodoc(site: Site) -> set[str]:
    paths = list({*site.scans, *(part for parts in site.inclusions.parts.values() for part in parts)})
    blobs = site.snapshot.read_blobs([site.snapshot.files[path] for path in paths], site.limits.page_bytes)
    return {path for path, blob in zip(paths, blobs, strict=True) if blob and _AUTODOC.search(blob)}


def _html(checker: Checker, site: Site, language: str, docname: str) -> str:
    try:
        return checker.render(site, checker.page_of(site, language, docname)).html
    except InputError:
        return ""


def _affected(checker: Checker, site: Site, base: Site, changed: Mapping[str, str | None]) -> set[str]:
    changes = overlay_changes(base.snapshot.files, changed, {})
    return {each.path for each in checker.affected_pages(site, base, changes)} if changes else set()


def _from_code(checker: Checker, site: Site, language: str) -> dict[str, _Version]:
    """A trusted project's pages that use autodoc or have no file.

    Many previews share the text of a page that they leave alone, so it is taken from the base's build.
    """
    if (snapshot := site.base) is None:
        return {}
    base = site.kept((_from_code, snapshot), lambda: site.derived(snapshot).based_on(snapshot))
    with_autodoc = site.kept(_files_with_autodoc, lambda: _files_with_autodoc(site))
    changed = {path: site.snapshot.files.get(path) for path in differing(site.snapshot.files, snapshot.files)}
    change = digest(ascii(sorted(changed.items())).encode())
    edits_only_pages = all(
        map(site.layout.is_catalog, changed.keys() - site.scans.keys() - base.scans.keys())
    )
    in_base, version = checker.inventory(base, language).documents, checker.warm(site).version
    affected = (
        site.kept((_affected, snapshot), lambda: _affected(checker, site, base, changed))
        if edits_only_pages
        else set()
    )
    pages = {}
    for docname, (path, title) in checker.inventory(site, language).documents.items():
        paths = {path, *site.inclusions.parts.get(path, ()), *site.layout.catalog_paths(docname, language)}
        if path not in site.scans or paths & with_autodoc:
            if edits_only_pages and docname in in_base and paths.isdisjoint(changed) and path not in affected:
                pages[docname] = _Version(f"{version} {docname}", title, base)
            else:
                pages[docname] = _Version(f"{version} {change} {docname}", title)
    return pages


def _includes_in_part(site: Site, path: str) -> bool:
    files = (path, *site.inclusions.parts[path])
    with suppress(InputError):
        return any(_IN_PART.search(site.source(each).text) for each in files)
    return False


def _listed_files(site: Site, path: str) -> set[str]:
    """Those of which a page shows text, as with `literalinclude`. Only a build tells how much of it."""
    links = (link for scan in scans_of(site, path) for link in scan.embeds)
    shown = {site.layout.resolve(path, link) for link in links if not link.lower().endswith(PICTURE_SUFFIXES)}
    included = site.inclusions.parts.get(path, {}).keys()
    listed = site.snapshot.files.keys() & shown
    return listed | included if included and _includes_in_part(site, path) else listed - included


def _with_listings(site: Site, language: str) -> dict[str, _Version]:
    pages, titles = {}, site.navigation(language).titles
    for docname, path in site.index(language).documents.items():
        if docname in titles and (files := _listed_files(site, path)):
            blobs = [site.snapshot.files[each] for each in sorted(files)]
            title = translated_title(site, language, docname) if site.layout.has_catalogs(language) else ""
            key = " ".join([docname, text_key(site, language, docname), *blobs])
            pages[docname] = _Version(key, title or titles[docname])
    return pages


def pages_to_build(checker: Checker, site: Site, language: str) -> dict[str, BuiltPage]:
    """By docname."""
    versions = site.kept((_with_listings, language), lambda: _with_listings(site, language))
    if checker.engine:
        key = _from_code, language, site.base, checker.warm(site).version
        versions = versions | site.kept(key, lambda: _from_code(checker, site, language))
    return {
        docname: BuiltPage(key, title, partial(_html, checker, base or site, language, docname))
        for docname, (key, title, base) in versions.items()
    }
