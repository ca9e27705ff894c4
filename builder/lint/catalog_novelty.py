"""Which findings of a catalog a change brought in. Each goes with its entry, wherever that moves."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from builder.core.findings import Finding
from builder.core.text import Source
from builder.lint.novelty import mark_new
from builder.lint.sphinx_warnings import SPHINX
from builder.markup.catalog import Catalog
from builder.site.translations import reading_of_source


def _identity(finding: Finding, catalog: Catalog) -> Hashable:
    entry, text = catalog.entry_at(finding.line), ""
    # A rule about entries quotes what it means, and may mark a whole translation, which any edit changes.
    if entry and not finding.rule.startswith("entry-") and finding.rule != SPHINX:
        start, end = (finding.line, finding.column), (finding.end_line, finding.end_column)
        text = "".join(
            each.text[each.offset_at(*start) : each.offset_at(*end)] for each in entry.msgstr_fields
        )
    return entry and entry.key, finding.rule, finding.message.en, text


def mark_new_in_catalog(
    findings: Sequence[Finding], after: Source, old: Sequence[Finding], before: Source
) -> list[Finding]:
    if {each.rule for each in findings}.isdisjoint(each.rule for each in old):
        return [replace(each, new=True) for each in findings]
    catalog, old_catalog = (reading_of_source(each).catalog for each in (after, before))
    if not (isinstance(catalog, Catalog) and isinstance(old_catalog, Catalog)):
        return mark_new(findings, after.text, old, before.text)
    known = Counter(_identity(each, old_catalog) for each in old)
    marked = []
    for each in findings:
        identity = _identity(each, catalog)
        known[identity] -= 1
        marked.append(replace(each, new=known[identity] < 0))
    return marked
