"""Rules about a whole change. They read the index's scans and search text; they parse no page."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from unicodedata import normalize

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.change import ChangeProblem, WholeChange, first_line
from builder.lint.lookups import may_be_label, missing_file
from builder.lint.rule import change_rule
from builder.markup.document import Span
from builder.markup.scan import normalise_label
from builder.site.generated import page_generator
from builder.site.site import Site
from builder.site.unrun_conf import unrun_conf

_REFERENCE = re.compile(r"[:{]ref[:}]`(?>(?:[^`<]{0,500}+<)?)([^`<>]{1,500}+)")
_NOT_A_PAGE = re.compile(r"(?:^|/)(?:README|CHANGELOG|CONTRIBUTING|LICENSE)[^/]*$|(?:^|/)\.", re.IGNORECASE)


@change_rule(Severity.WARNING)
def page_outside_root(change: WholeChange) -> Iterator[ChangeProblem]:
    """A page outside the source root is never published."""
    site = change.site
    root = site.layout.root
    suffixes = tuple(filter(None, map(site.layout.suffix, site.layout.codes)))
    roots = tuple(f"{each.partition('/')[0]}/" for each in site.profile.roots if each)
    for path in change.new_pages():
        looks_like_page = path.startswith(roots) or posixpath.splitext(path)[0].endswith(suffixes)
        if looks_like_page and not site.layout.is_page(path) and not _NOT_A_PAGE.search(path):
            source = change.source(path)
            folder = site.layout.folder(site.layout.language(path)) or f"{root}/"
            said = Message("This page is outside {folder}, so it will not be published.", folder=folder)
            yield ChangeProblem(source, first_line(source), said)


def _listed(site: Site, pages: list[str]) -> tuple[set[str], list[str]]:
    """The files like these, without suffix, that toctrees name; and the patterns of those that glob."""
    names: set[str] = set()
    patterns: list[str] = []
    sought = {"", *(normalize("NFC", page).rpartition("/")[2].partition(".")[0] for page in pages)}
    included = [(path, scan) for path, parts in site.inclusions.parts.items() for scan in parts.values()]
    for path, scan in (*site.scans.items(), *included):
        for toctree in scan.toctrees:
            for _, target in toctree.entries:
                name = normalize("NFC", target).rpartition("/")[2].partition(".")[0]
                if not toctree.glob and name not in sought:
                    continue  # spares resolving every entry of the site
                file = normalize("NFC", site.layout.resolve(path, target))
                names |= {file, posixpath.splitext(file)[0]}
                if toctree.glob and len(patterns) < 100 and 0 < file.count("*") < 4:
                    patterns.append(file)
    return names, patterns


@change_rule(Severity.WARNING, guesses=True)
def page_in_no_toctree(change: WholeChange) -> Iterator[ChangeProblem]:
    """A new page that no toctree lists is missing from the site's navigation."""
    site, unlisted = change.site, change.settings.unlisted_pages
    homes = set(map(site.layout.home, site.layout.codes))
    pages = [
        path
        for path in change.new_pages()
        if site.layout.is_page(path) and not site.layout.is_api_page(path) and not _NOT_A_PAGE.search(path)
        if site.layout.docname(path, site.layout.language(path)) not in homes
        if not site.index(site.layout.language(path)).excludes(path)
        if not unrun_conf(site, site.layout.language(path)).leaves_out(path)
        if not (unlisted and unlisted.search(path))
    ]
    names, patterns = _listed(site, pages) if pages else (set(), [])
    for path in pages:
        stem = normalize("NFC", posixpath.splitext(path)[0])  # as Sphinx spells a docname
        if stem not in names and not any(fnmatchcase(stem, pattern) for pattern in patterns):
            source = change.source(path)
            if ":orphan:" not in source.text and "orphan: true" not in source.text:
                said = Message("No toctree lists this page, so the navigation will not show it.")
                yield ChangeProblem(source, first_line(source), said)


def _lost_labels(change: WholeChange, language: str) -> set[str]:
    """Only the changed pages can have lost any, and the pages generated from them or their twins."""
    site, base = change.site, change.base
    paths = {path for each in change.changes for path in (each.path, each.base_path) if path}
    paths |= {twin for path in paths if (twin := site.layout.twin(path))}
    scans = [base.scans[path] for path in paths if path in base.scans]
    offered = {label.name for scan in scans for label in scan.labels}
    if generator := page_generator(site.profile, language):
        offered |= {generator.label(each.name) for scan in scans for each in scan.objects}
    if not offered:
        return set()
    labels = site.index(language).labels
    lost = {name for name in offered if name not in labels and name in base.index(language).labels}
    return {name for name in lost if not may_be_label(site, language, name)}


def _broken_in(change: WholeChange, language: str, path: str, labels: set[str]) -> Iterator[ChangeProblem]:
    source = change.source(path)
    for reference in _REFERENCE.finditer(source.text) if labels else ():
        if normalise_label(reference[1]) in labels:
            name = shown(reference[1])
            said = Message("This change removes the label “{name}”, which this page refers to.", name=name)
            yield ChangeProblem(source, Span(*reference.span(1)), said)
    for link in change.site.scans[path].links[:1000]:
        arguments = (language, path, "link", link)
        if missing_file(change.site, *arguments) and not missing_file(change.base, *arguments):
            start = source.text.find(link)
            said = Message("This change removes “{link}”, which this page links to.", link=shown(link))
            yield ChangeProblem(
                source, Span(start, start + len(link)) if start >= 0 else first_line(source), said
            )


@change_rule(Severity.ERROR, guesses=True)
def broken_by_change(change: WholeChange) -> Iterator[ChangeProblem]:
    """The change removes or renames a label, page or picture that an unchanged page still refers to."""
    site = change.site
    changed = {each.path for each in change.changes}
    gone = {
        each.base_path
        for each in change.changes
        if each.base_path and each.base_path not in site.snapshot.files
    }
    for language in site.layout.codes:
        labels = _lost_labels(change, language)
        for path in sorted(site.index(language).pages_referring_to(labels, gone)) if labels or gone else ():
            is_built = site.layout.language(path) == language and not unrun_conf(site, language).leaves_out(
                path
            )
            if path not in changed and is_built:
                yield from _broken_in(change, language, path, labels)


RULES = [page_outside_root, page_in_no_toctree, broken_by_change]
