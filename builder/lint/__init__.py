"""Lint: a page or a change in, findings with exact spans and safe fixes out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from builder.findings import Finding, Severity, SphinxWarning
from builder.messages import Message
from builder.pages import PageInput
from builder.profiles import Profile
from builder.questions import Ask
from builder.sources.changes import Change
from builder.text import Source

if TYPE_CHECKING:
    from builder.site import Site


@dataclass(frozen=True)
class Example:
    path: str
    bad: str
    fixed: str
    automatic: bool  # whether `--fix` makes `fixed` from `bad`


@dataclass(frozen=True)
class RuleDoc:
    name: str
    severity: Severity
    topic: str
    explanation: Message
    examples: tuple[Example, ...]


def lint_page(
    page: PageInput, profile: Profile, ask: Ask, warnings: Sequence[SphinxWarning]
) -> list[Finding]:
    lines = page.source.text.split("\n")
    findings = []
    for warning in warnings:
        line = min(max(warning.line, 1), len(lines))
        message = Message(warning.text, f"Sphinx：{warning.text}")
        end = len(lines[line - 1]) + 1
        findings.append(Finding(page.source.path, line, 1, line, end, "sphinx", warning.severity, message))
    return findings


def warm_up(profile: Profile) -> None:
    pass


def needs_sphinx(finding: Finding) -> bool:
    return finding.rule == "sphinx"


def mark_new(
    findings: Sequence[Finding], text: str, base_findings: Sequence[Finding], base_text: str
) -> list[Finding]:
    old = Counter((each.rule, each.message) for each in base_findings)
    marked = []
    for each in findings:
        old[each.rule, each.message] -= 1
        marked.append(replace(each, new=old[each.rule, each.message] < 0))
    return marked


def lint_change(site: "Site", base: "Site", changes: Sequence[Change]) -> list[Finding]:
    return []


def apply_fixes(source: Source, findings: Sequence[Finding]) -> str:
    return source.raw


def fix_page(page: PageInput, profile: Profile, ask: Ask) -> str:
    return page.source.raw


def rule_reference() -> list[RuleDoc]:
    return []
