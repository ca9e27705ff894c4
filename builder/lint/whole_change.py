"""Runs the rules about a whole change."""

import re
from collections import Counter
from collections.abc import Sequence

from builder.core.findings import Finding
from builder.lint.change import WholeChange
from builder.lint.engine import MOST_FINDINGS
from builder.lint.rulebook import rulebook
from builder.lint.silencing import EVERY_RULE
from builder.markup.positions import Positions
from builder.site.site import Site
from builder.sources.changes import Change
from builder.sources.linked_changes import with_linked_files

# No page is parsed here, so a comment is known by how its line starts.
_SILENCE = re.compile(r"^(?:\.\.|<!--|%) *+galley-disable-file\b(.*)", re.MULTILINE)
_NAME = re.compile(r"[a-z][a-z0-9-]*[a-z0-9]")


def _silenced(text: str) -> set[str]:
    return {name for names in _SILENCE.findall(text) for name in _NAME.findall(names) or [EVERY_RULE]}


def lint_change(site: Site, base: Site, changes: Sequence[Change], guess: bool = True) -> list[Finding]:
    """A finding may be on a page that the change did not touch, such as an Overview page.

    Without `guess`, the rules that guess are left out.
    """
    changes = with_linked_files(changes, site.snapshot, base.snapshot)
    book = rulebook(site.profile)
    change = WholeChange(site, base, changes, book.settings)
    pages: dict[str, tuple[Positions, set[str]]] = {}
    findings = []
    for rule in book.rules.values():
        counts = Counter[str]()
        for problem in rule.check(change) if rule.scope is None and (guess or not rule.guesses) else ():
            source = problem.source
            if source.path not in pages:
                pages[source.path] = Positions(source), _silenced(source.text)
            positions, silenced = pages[source.path]
            counts[source.path] += 1
            if counts[source.path] <= MOST_FINDINGS and silenced.isdisjoint({rule.name, EVERY_RULE}):
                place = positions.locate(problem.span)
                findings.append(Finding(source.path, *place, rule.name, rule.severity, problem.message))
    return findings
