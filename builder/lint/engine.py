"""Runs the rules over a page, so that one mistake gives one finding."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from builder.core.findings import Finding, Severity, SphinxWarning
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.lint.cap import MOST_FINDINGS, with_more
from builder.lint.catalogs import lint_catalog
from builder.lint.cover import Cover
from builder.lint.doubts import Doubts
from builder.lint.other_files import findings_in_other_files
from builder.lint.page import Page
from builder.lint.rule import Problem, Rule
from builder.lint.rulebook import Rulebook, rulebook
from builder.lint.safety import as_edits, safe_fixes
from builder.lint.silencing import EVERY_RULE, silenced
from builder.lint.sphinx_warnings import SPHINX, unexplained, without_wrong_guesses
from builder.lint.templated import with_templated_as_hints
from builder.lint.unchecked import heeded_warnings, knows_every_name, with_unchecked_as_hints
from builder.markup.catalog import is_catalog
from builder.markup.replacements import apply_fixes
from builder.profiles import Profile
from builder.site.questions import Ask

Found = list[tuple[Rule, Problem]]

# Of one rule. More are read than are shown, since some will be silenced or be another's consequence.
_MOST_READ = 5 * MOST_FINDINGS
# Fixes in one title or table column go in one at a time.
_MOST_PASSES = 200


def _problems(rule: Rule, page: Page, doubts: Doubts) -> Iterator[Problem]:
    problems = rule.check(page)
    if rule.topic in ("prose", "terms"):
        problems = filter(None, (doubts.weighed(rule, problem) for problem in problems))
    return islice(problems, None if page.input.uncapped else _MOST_READ)


def _within_cap(found: Found, read: Counter[str]) -> Found:
    """The last problem that is kept of a rule with more says so."""
    kept: Found = []
    last: dict[str, int] = {}
    counts: Counter[str] = Counter()
    for rule, problem in found:
        counts[rule.name] += 1
        if counts[rule.name] <= MOST_FINDINGS:
            last[rule.name] = len(kept)
            kept.append((rule, problem))
    for name, index in last.items():
        if counts[name] > MOST_FINDINGS or read[name] == _MOST_READ:
            rule, problem = kept[index]
            kept[index] = rule, replace(problem, message=with_more(problem.message or rule.summary))
    return kept


def _uncovered(found: Found) -> Found:
    """Without the problems that are only another's consequence."""
    cover = Cover((name, problem.reach or problem.span) for rule, problem in found for name in rule.covers)
    return [
        (rule, problem)
        for rule, problem in found
        if not cover.holds(rule.name, problem.span.start) and not cover.holds(rule.topic, problem.span.start)
    ]


def _rules_to_run(page: Page, book: Rulebook, warnings: Sequence[SphinxWarning]) -> list[Rule]:
    """Any rule may explain a warning or share a "not checked" hint. Otherwise only covering ties them."""
    wanted, rules = page.input.wanted_rules, list(book.rules.values())
    if not wanted or warnings or not knows_every_name(page):
        return rules
    coverable = {name for rule in rules if rule.name in wanted for name in (rule.name, rule.topic)}
    return [rule for rule in rules if rule.name in wanted or not coverable.isdisjoint(rule.covers)]


def lint_page(
    page: PageInput, profile: Profile, ask: Ask, warnings: Sequence[SphinxWarning] = ()
) -> list[Finding]:
    """Unless the page has a `vocabulary`, only findings of the rule `sphinx` depend on `warnings`."""
    book = rulebook(profile)
    if is_catalog(page.source.path):
        return lint_catalog(page, profile, ask, warnings, book, _lint_parsed)
    return _lint_parsed(Page(page, profile, book.settings, ask, book.names), book, warnings)


def _lint_parsed(parsed: Page, book: Rulebook, warnings: Sequence[SphinxWarning]) -> list[Finding]:
    page = parsed.input
    elsewhere = [each for each in warnings if each.path not in ("", page.source.path)]
    warnings = [each for each in warnings if each.path in ("", page.source.path)]
    doubts = Doubts(parsed)
    warnings = heeded_warnings(parsed, warnings)
    every = [
        (rule, problem)
        for rule in _rules_to_run(parsed, book, warnings)
        if rule.scope and parsed.is_in(rule.scope)
        if not rule.languages or not parsed.languages.isdisjoint(rule.languages)
        for problem in _problems(rule, parsed, doubts)
    ]
    if page.vocabulary:
        every = without_wrong_guesses(parsed, warnings, every)
    found = _uncovered(every)
    if warnings and SPHINX in book.rules:
        rule = book.rules[SPHINX]
        found += [(rule, problem) for problem in unexplained(parsed, warnings, every)]
    cover = silenced(parsed.document)
    found = [
        (rule, problem)
        for rule, problem in found
        if not cover.holds(rule.name, problem.span.start) and not cover.holds(EVERY_RULE, problem.span.start)
    ]
    found.sort(key=lambda pair: (pair[1].span, pair[0].name))
    found = list(with_templated_as_hints(parsed, with_unchecked_as_hints(parsed, found)))
    if page.wanted_rules:
        found = [
            (rule, replace(problem, fix=None)) for rule, problem in found if rule.name in page.wanted_rules
        ]
    if not page.uncapped:
        found = _within_cap(found, Counter(rule.name for rule, _ in every))
    judged = safe_fixes(parsed, [() if problem.restores else problem.replacements for _, problem in found])
    fixes = [
        as_edits(parsed, problem.replacements) if problem.restores else fix
        for (_, problem), fix in zip(found, judged, strict=True)
    ]
    findings = [
        Finding(
            parsed.path,
            *parsed.positions.locate(problem.span),
            rule.name,
            _severity(rule, problem),
            problem.message or rule.summary,
            fix=fix if problem.certain else None,
            suggestion=None if problem.certain else fix,
        )
        for (rule, problem), fix in zip(found, fixes, strict=True)
    ]
    if elsewhere and SPHINX in book.rules:
        others = findings_in_other_files(parsed, book.rules[SPHINX], elsewhere)
        findings += islice(others, None if page.uncapped else MOST_FINDINGS)
    return findings


def _severity(rule: Rule, problem: Problem) -> Severity:
    """A problem may ask for less than its rule's severity, never for more."""
    order = list(Severity)
    return max(rule.severity, problem.severity or rule.severity, key=order.index)


def fix_page(page: PageInput, profile: Profile, ask: Ask) -> str:
    """The page's raw text once no fix is left to apply."""
    seen = {page.source.raw}
    page = replace(page, uncapped=True)  # or a flood of suggestions would hide the fixes after it
    for _ in range(_MOST_PASSES):
        fixed = apply_fixes(page.source, lint_page(page, profile, ask))
        if fixed in seen:
            break
        seen.add(fixed)
        page = replace(page, source=Source(page.source.path, fixed))
    return page.source.raw
