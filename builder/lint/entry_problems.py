"""The problem that a lost, added or changed piece of a translation's markup makes."""

from builder.core.findings import Severity
from builder.lint.catalog_page import CatalogPage
from builder.lint.entry_marks import Difference, Mark, Sort, differences, differs, is_extra, lacks
from builder.lint.rule import Problem


def differences_in(page: CatalogPage, sort: Sort) -> list[Difference]:
    return page.derived(differences)[sort]


def lost_mark(difference: Difference, mark: Mark, severity: Severity = Severity.WARNING) -> Problem:
    return Problem(difference.translation.span, lacks(mark.written), severity=severity)


def added_mark(mark: Mark, severity: Severity = Severity.WARNING) -> Problem:
    return Problem(mark.span, is_extra(mark.written), severity=severity)


def changed_mark(old: Mark, new: Mark, severity: Severity) -> Problem:
    """Its fix is only suggested, since the translator may have mended the source's mistake."""
    return Problem(
        new.target_span, differs(old.target, new.target), old.target, severity, certain=False, restores=True
    )
