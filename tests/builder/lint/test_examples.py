"""Every rule is held to its examples."""

from dataclasses import replace
from pathlib import Path

import pytest

from builder.core.text import Source
from builder.lint import apply_fixes, lint_change, lint_page, rule_reference
from builder.lint.page import has_han
from builder.lint.reference import examples
from builder.plugins.docstrings.specs import open_package
from builder.profiles import load_profile
from builder.site.api_source import NO_API_SOURCE
from builder.site.pages import page_at
from builder.sources.changes import Change, ChangeKind
from tests.support.profiles import SITE_PROFILE
from webapp.cli import lint_report

PROFILE = load_profile(SITE_PROFILE)
RULES = rule_reference(PROFILE)
LIVE_SITE = r"https://docs\.example\.org/(?P<language>zh|en)/(?P<page>[^?#]*)"
EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.name}-{number}")
    for rule in RULES
    for number, example in enumerate(rule.examples)
]


@pytest.fixture
def run(site_of, checker, tmp_path):
    def findings(rule, example, text, mended=False):
        for path, code in example.api.items():
            (tmp_path / "api" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "api" / path).write_text(code)
        package = "tessera" if "tessera" in example.path else "paddle"
        profile = replace(PROFILE, api=replace(PROFILE.api, package=package), live_site=LIVE_SITE)
        api = open_package(str(tmp_path / "api"), package, tmp_path) if example.api else NO_API_SOURCE
        path = (mended and example.fixed_path) or example.path
        before = example.base_files
        files = before | example.files | {path: text} | (example.fixed_files if mended else {})
        # As git sees it: a page with the text of one in the base was moved from there.
        arrived = {files[each] for each in files.keys() - before.keys()}
        moved = [each for each in before if before[each] in arrived]
        files = {each: files[each] for each in files if each not in moved}
        site = site_of(files, profile, api)
        if rule.name == "sphinx":
            found = checker.check(site, path).findings
        else:
            changes = [
                Change(each, ChangeKind.MODIFIED, each)
                if each in before
                else Change(each, ChangeKind.ADDED, None)
                for each in files
                if files[each] != before.get(each)
            ]
            changes += [Change(each, ChangeKind.DELETED, each) for each in moved]
            found = lint_page(page_at(site, path), site.profile, site.ask)
            found += lint_change(site, site_of(before, profile, api), changes)
        return [finding for finding in found if finding.rule == rule.name]

    return findings


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_a_rule_reports_its_bad_example_in_both_languages_and_not_the_fixed_one(run, rule, example):
    found = run(rule, example, example.bad)
    assert found
    assert all(
        has_han(each.message.say("zh")) and each.message.en != each.message.say("zh") for each in found
    )
    assert run(rule, example, example.fixed, mended=True) == []


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_a_rules_fixes_make_the_fixed_example_exactly_where_it_says_they_do(run, rule, example):
    source, found = Source(example.path, example.bad), run(rule, example, example.bad)
    assert apply_fixes(source, found) == (example.fixed if example.automatic else example.bad)
    accepted = [replace(each, fix=each.suggestion) for each in found]
    assert apply_fixes(source, accepted) == (example.fixed if example.suggested else example.bad)


@pytest.mark.parametrize(
    ("rule", "example"), [each for each in EXAMPLES if each.values[0].topic in ("markup", "live-markdown")]
)
def test_a_mistake_in_markup_gives_one_finding_even_with_sphinxs_warnings(check, rule, example):
    assert [each.rule for each in check(example.bad, example.path).findings] == [rule.name]
    assert check(example.fixed, example.path).warnings == ()


@pytest.mark.paddle
def test_every_rule_has_an_example_and_every_example_a_rule():
    assert {rule.name for rule in RULES} == examples(PROFILE).keys()


@pytest.mark.paddle
def test_the_rule_reference_is_current():
    written = (Path(__file__).parents[3] / "docs" / "rules.md").read_text("utf-8")
    assert written == lint_report.manual(RULES) + "\n", "run: galley lint --profile paddle --explain all"


@pytest.mark.parametrize("complete", [True, False])
def test_a_rule_that_is_wanted_alone_finds_what_it_does_among_all(site_of, complete):
    """A change's base is linted that way, to tell which findings are new."""
    profile, compared = replace(PROFILE, complete=complete), set()
    for example in (each for rule in RULES for each in rule.examples if each.path.endswith((".rst", ".md"))):
        site = site_of(example.files | {example.path: example.bad}, profile)
        if not site.layout.is_page(example.path):
            continue
        page = page_at(site, example.path)
        whole = [replace(each, fix=None, suggestion=None) for each in lint_page(page, profile, site.ask)]
        for name in {each.rule for each in whole} | {"cjk-latin-spacing", "stray-space", "unknown-label"}:
            alone = lint_page(replace(page, wanted_rules=(name,)), profile, site.ask)
            assert alone == [each for each in whole if each.rule == name]
            compared |= {each.rule for each in alone}
    assert len(compared) > 30
