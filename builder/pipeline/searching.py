"""For the search: the pages of a trusted project whose text is not in their files, but in its Python code."""

import re
from collections.abc import Mapping
from functools import partial

from builder.core.errors import InputError
from builder.engines.cache import digest
from builder.engines.project.checkouts import differing
from builder.pipeline.checking import Checker
from builder.search import BuiltPage
from builder.site.site import Site
from builder.sources.changes import overlay_changes

_AUTODOC = re.compile(rb"\.\.[ \t]++auto\w++::|\{auto\w++\}")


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


def pages_from_code(checker: Checker, site: Site, language: str) -> dict[str, BuiltPage]:
    """By docname, those that use autodoc or have no file.

    Many previews share the text of a page that they leave alone, so it is taken from the base's build.
    """
    if checker.engine is None or (snapshot := site.base) is None:
        return {}
    base = site.kept((pages_from_code, snapshot), lambda: site.derived(snapshot).based_on(snapshot))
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
            is_shared = (
                edits_only_pages and docname in in_base and paths.isdisjoint(changed) and path not in affected
            )
            html = partial(_html, checker, base if is_shared else site, language, docname)
            pages[docname] = BuiltPage(f"{version} {'' if is_shared else change} {docname}", title, html)
    return pages
