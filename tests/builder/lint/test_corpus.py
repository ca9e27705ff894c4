"""Points from real reviews, and small inputs that each show a reported kind of fault."""

import json
from dataclasses import replace
from itertools import groupby

import pytest

from builder.core.text import Source
from builder.lint import apply_fixes, lint_change
from builder.profiles import load_profile
from builder.site.api_source import open_api_source
from builder.site.site import Site
from builder.sources.git import Repository

RULES_BY_KIND = {
    "term-variable": {"term-variable"},
    "return-type-section": {"banned-section"},
    "dead-ref": {"unknown-label"},
    "spacing": {"cjk-latin-spacing", "stray-space"},
    "wrong-directory": {"page-outside-root"},
}


def test_each_point_of_the_reviews_is_reported_by_a_rule_about_it_or_left_alone(corpus, faults, checker):
    remarks = [json.loads(line) for line in (faults.parent / "corpus/review-remarks.jsonl").open()]
    repository = Repository(corpus)
    site = Site(repository.snapshot(remarks[0]["commit"]), load_profile("paddle"))
    reported = []
    for commit, group in groupby(remarks, lambda remark: remark["commit"]):
        site = site.derived(repository.snapshot(commit))
        for remark in group:
            if remark["line"]:
                found = checker.check(site, remark["path"]).findings
            else:
                fork = repository.merge_base(commit, "develop")
                found = lint_change(
                    site, site.derived(repository.snapshot(fork)), repository.changes(fork, commit)
                )
            rules = RULES_BY_KIND.get(remark["kind"], {remark["kind"]})
            reported.append(
                any(
                    each.path == remark["path"] and each.rule in rules and each.severity != "hint"
                    for each in found
                    if remark["line"] in (None, each.line)
                )
            )
    repository.close()
    assert reported == [remark["expect"] == "flag" for remark in remarks]
    assert sum(reported) == 18


@pytest.fixture
def fault(faults):
    def read(number):
        [file] = faults.glob(f"{number}-*")
        return file.read_bytes().decode(), f"docs/{file.name}"

    return read


@pytest.mark.parametrize(
    ("number", "line", "rule", "drawn_once_fixed"),
    [
        ("01", 4, "glued-markup", "<code"),
        ("03", 2, "short-underline", "<h1"),
        ("05", 7, "malformed-table", "<table"),
        ("06", 7, "cjk-latin-spacing", "读取 CSV 文件内容</p></td>"),
        ("07", 4, "empty-directive", "admonition note"),
        ("11", 4, "malformed-link", 'href="https://example.org/notes"'),
        ("13", 4, "mistyped-directive", "admonition warning"),
        pytest.param("14", 4, "table-needs-blank-line", "<table", marks=pytest.mark.paddle),
        ("10", 4, "unknown-label", None),
        pytest.param("15", 5, "indented-table", None, marks=pytest.mark.paddle),
        pytest.param("16", 3, "math-becomes-emphasis", None, marks=pytest.mark.paddle),
        ("31", 3, "dead-link", None),
    ],
)
def test_a_fault_is_one_finding_on_its_line_and_its_fix_mends_the_page(
    fault, check, number, line, rule, drawn_once_fixed
):
    text, path = fault(number)
    [finding] = check(text, path).findings
    edits = finding.suggestion if number == "13" else finding.fix  # a comment may be meant as one
    assert (finding.line, finding.rule, edits is not None) == (line, rule, drawn_once_fixed is not None)
    assert finding.severity != "hint"
    if drawn_once_fixed:
        mended = check(apply_fixes(Source(path, text), [replace(finding, fix=edits)]), path)
        assert mended.findings == ()
        assert drawn_once_fixed in mended.html


def test_a_short_underline_is_told_how_many_columns_it_needs(fault, lint):
    [finding] = lint(*fault("03"))
    assert "needs 12" in finding.message.en


@pytest.mark.parametrize("number", ["18", "19", "20", "29"])
def test_a_sound_page_however_saved_draws_nothing(fault, check, number):
    assert check(*fault(number)).findings == ()


def test_a_line_break_in_chinese_is_a_hint_and_one_in_english_is_nothing(fault, check):
    assert [(each.line, each.severity) for each in check(*fault("04")).findings] == [(4, "hint")]


@pytest.mark.paddle
def test_an_unknown_copy_from_is_an_error_with_an_api_source_and_not_checked_without(fault, check, tmp_path):
    (tmp_path / "paddle").mkdir()
    (tmp_path / "paddle" / "__init__.py").write_text("def add(x): ...\n")
    [unchecked] = check(*fault("08")).findings
    [missing] = check(
        *fault("08"), api=open_api_source(str(tmp_path), load_profile("paddle"), tmp_path / "cache")
    ).findings
    assert (unchecked.line, unchecked.severity, missing.line, missing.severity) == (4, "hint", 4, "error")
    assert "not checked" in unchecked.message.en
