"""Checks all of a gettext catalog at once, where a preview checks the entries of one page at a time."""

import re
from contextlib import suppress
from dataclasses import replace

from builder.core.errors import InputError
from builder.core.findings import Finding, SphinxWarning
from builder.core.pages import PageInput
from builder.engines.builtin.protocol import Work
from builder.engines.builtin.renderer import run_or_raise
from builder.lint import capped
from builder.markup.catalog import is_catalog
from builder.pipeline.checking import Checker, failure_finding, mark_new
from builder.site.site import Site
from builder.site.translations import pages_with, reading_of
from builder.sources.changes import Change

# A location in a page or, since some projects strip those, a role.
_OF_A_PAGE = re.compile(
    r"^#: .*\.(?:rst|md|ipynb)\b|:(?:ref|doc|term|func|class|mod):`|\{(?:ref|doc)\}`", re.M
)
# A program may have a template in Markdown too.
_OF_A_PROGRAM = re.compile(r"^#: .*\.(?:py|html|[jt]sx?|vue|c|cpp|h|php|rb|go|ui):\d", re.M)


def translates_pages(site: Site, path: str) -> bool:
    """Whether a file is a catalog of documentation, here or in another repository, and not a program's."""
    if not is_catalog(path) or site.layout.is_catalog(path):
        return is_catalog(path)
    text = site.text(path)
    return len(_OF_A_PAGE.findall(text)) > len(_OF_A_PROGRAM.findall(text))


def whole_catalog(site: Site, path: str) -> PageInput:
    """Labels are looked up only for one of the site's own, since another's pages are not here."""
    is_own = site.layout.is_catalog(path)
    language = site.layout.language(path)
    return PageInput(site.source(path), language, "", placed=is_own, has_repository=is_own)


def _warnings(checker: Checker, site: Site, path: str) -> list[SphinxWarning]:
    """Those that the translations cause, on all the pages that show one."""
    if not site.layout.is_catalog(path):
        return []
    warnings: list[SphinxWarning] = []
    for docname in pages_with(site, path, reading_of(site, path).translations):
        with suppress(InputError):  # a fault of the source page, which is reported there
            warnings += checker.render(site, checker.page_at(site, path, docname)).warnings
    return warnings


def _findings(checker: Checker, site: Site, page: PageInput) -> list[Finding]:
    path = page.source.path
    outcome = run_or_raise(checker.runner, site, Work.LINT, page, tuple(_warnings(checker, site, path)))
    return [failure_finding(path, outcome.failure)] if outcome.failure else list(outcome.findings)


def check_catalog(checker: Checker, site: Site, path: str) -> list[Finding]:
    """Raises InputError if the file cannot be read as text."""
    return _findings(checker, site, whole_catalog(site, path))


def check_catalog_change(checker: Checker, site: Site, base: Site, change: Change) -> list[Finding]:
    """With `new` false on the findings that the base has too."""
    after = replace(whole_catalog(site, change.path), uncapped=True)
    findings = _findings(checker, site, after)
    with suppress(InputError):
        if findings and change.base_path and is_catalog(change.base_path):
            before = replace(whole_catalog(base, change.base_path), uncapped=True)
            findings = mark_new(findings, after.source, _findings(checker, base, before), before.source)
    return capped(findings)
