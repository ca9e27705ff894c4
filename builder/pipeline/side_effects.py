"""What a change breaks on the pages that it does not edit."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from builder.core.findings import Finding, Severity
from builder.core.messages import Message
from builder.pipeline.checking import Checker
from builder.site.site import Site
from builder.sources.changes import Change

# Each costs up to two builds. Lost labels and links are found on any number of pages, by `lint_change`.
MOST_CHECKED = 200
_BROKEN_BY_CHANGE = "broken-by-change"


def unchecked(affected: Sequence[Change]) -> list[Finding]:
    """A hint on the first of the pages past `MOST_CHECKED`, if there are any."""
    if not (rest := affected[MOST_CHECKED:]):
        return []
    said = Message(
        "The change affects {count} pages that it does not edit, and only {most_checked} were checked in "
        "full. This is the first of the rest.",
        count=f"{len(affected):,}",
        most_checked=MOST_CHECKED,
    )
    return [Finding(rest[0].path, 1, 1, 1, 1, "too-many-affected", Severity.HINT, said)]


def without_repeats(findings: Iterable[Finding], about_the_change: Iterable[Finding]) -> list[Finding]:
    """A reference that the change broke is reported once, by the rule that names the change as the cause."""
    broken = defaultdict(list)
    for each in about_the_change:
        if each.rule == _BROKEN_BY_CHANGE:
            broken[each.path, each.line].append(each)

    def is_repeat(finding: Finding) -> bool:
        start, end = (finding.line, finding.column), (finding.end_line, finding.end_column)
        return any(
            start < (each.end_line, each.end_column) and (each.line, each.column) < end
            for each in broken.get((finding.path, finding.line), ())
        )

    return [each for each in findings if not (each.new and is_repeat(each))]


def newly_broken(
    checker: Checker, site: Site, base: Site, page: Change, about_the_change: Sequence[Finding]
) -> list[Finding]:
    """The older findings of a page that the change does not edit are no concern of its author."""
    findings = checker.check_change(site, base, page).findings
    return without_repeats((each for each in findings if each.new), about_the_change)


def lint_beyond_edits(
    checker: Checker,
    site: Site,
    base: Site,
    changes: Sequence[Change],
    affected: Sequence[Change] | None = None,
) -> list[Finding]:
    """The findings about the change as a whole, and the new ones of the pages that it affects."""
    about_the_change = checker.lint_change(site, base, changes)
    pages = checker.affected_pages(site, base, changes) if affected is None else affected
    broken = [
        finding
        for page in pages[:MOST_CHECKED]
        for finding in newly_broken(checker, site, base, page, about_the_change)
    ]
    # A warning in a docstring or an included file comes from each page that shows it.
    return about_the_change + list(dict.fromkeys(broken)) + unchecked(pages)
