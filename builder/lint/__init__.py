"""Lint: a page or a change in, findings with exact spans and safe fixes out."""

from contextlib import suppress

from builder.core.errors import GalleyError
from builder.core.findings import Finding
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.lint.cap import capped, is_capped
from builder.lint.catalog_excerpt import excerpted
from builder.lint.catalog_novelty import mark_new_in_catalog
from builder.lint.engine import fix_page, lint_page
from builder.lint.novelty import mark_new
from builder.lint.questions import QUESTIONS
from builder.lint.reference import RuleDoc, RuleExample, examples, rule_reference
from builder.lint.rulebook import rulebook
from builder.lint.rules.entry_form import refusal_of
from builder.lint.sphinx_warnings import SPHINX
from builder.lint.whole_change import lint_change
from builder.markup.replacements import apply_fixes
from builder.profiles import Profile
from builder.site.site import Site
from builder.sources.snapshot import Snapshot

__all__ = [
    "QUESTIONS",
    "RuleDoc",
    "RuleExample",
    "apply_fixes",
    "capped",
    "excerpted",
    "fix_page",
    "is_capped",
    "is_guess",
    "lint_change",
    "lint_page",
    "mark_new",
    "mark_new_in_catalog",
    "needs_sphinx",
    "refusal_of",
    "rule_reference",
    "warm_up",
]


def warm_up(profile: Profile) -> None:
    """Do now, by linting the rules' examples, what a forked child would otherwise do for each page."""
    site = Site(Snapshot(), profile)
    source = site.layout.source.code
    for name in rulebook(profile).rules:
        for example in examples(profile).get(name, ())[:1]:
            page = PageInput(Source(example.path, example.bad), source, site.layout.folder(source))
            with suppress(GalleyError):  # a plug-in's rule may ask for a file that this empty site lacks
                lint_page(page, profile, site.ask)


def needs_sphinx(finding: Finding) -> bool:
    """Whether a finding could only have come from a Sphinx warning."""
    return finding.rule == SPHINX


def is_guess(finding: Finding, profile: Profile) -> bool:
    """Where a project's own Sphinx builds the page, such a finding stands only if a warning confirms it."""
    rule = rulebook(profile).rules.get(finding.rule)
    return bool(rule and rule.guesses)
