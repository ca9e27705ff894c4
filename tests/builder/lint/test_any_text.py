"""Whatever a page holds, lint answers, and its work follows the page's length."""

import cProfile
import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder.core.text import Source
from builder.lint import lint_change
from builder.lint.engine import MOST_FINDINGS
from builder.lint.reference import examples
from builder.markup.parse import parse
from builder.profiles import load_profile
from builder.sources.changes import Change, ChangeKind
from tests.support.profiles import SITE_PROFILE

RST, MARKDOWN, NOTEBOOK = (f"docs/guides/page_cn.{suffix}" for suffix in ("rst", "md", "ipynb"))
API = "docs/api/paddle/fold_cn.rst"
API_OPENING = "fold\n----\n\n.. py:function:: paddle.fold()\n\n"
MAPPING = "docs/guides/api_difference/torch.fold.md"

MARKUP = [
    *'中您a1 \n\t`*_|:.-=+#>[]()$\\<"，\u3000',
    *("\n\n", "\n   ", ".. ", "::", "> ", "- ", "```", "$$", "<!--", "-->", "+--+\n", "== ==\n", "http://"),
]
PIECES = st.one_of(
    st.sampled_from(MARKUP), st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=3)
)
TEXTS = st.lists(PIECES, max_size=40).map("".join)


def in_a_notebook(text):
    return NOTEBOOK, json.dumps({"cells": [{"cell_type": "markdown", "source": text}], "nbformat": 4})


def spoiled(example, place, text):
    return example.path, example.bad[:place] + text + example.bad[place:]


EXAMPLES = st.sampled_from(
    [example for listed in examples(load_profile(SITE_PROFILE)).values() for example in listed]
)
PAGES = st.one_of(
    st.tuples(st.sampled_from([RST, MARKDOWN, MAPPING]), TEXTS),
    TEXTS.map(in_a_notebook),
    st.builds(spoiled, EXAMPLES, st.integers(0, 300), TEXTS),
)


@given(TEXTS, st.booleans())
def test_the_parser_masks_any_text_in_place(raw, is_rst):
    text = Source(RST, raw).text
    prose = parse(text, is_rst).prose
    assert all(kept in (written, *"\0\1\2\n") for kept, written in zip(prose, text, strict=True))


@settings(max_examples=200)
@given(PAGES)
def test_any_text_gives_findings_and_edits_that_lie_within_it(lint, page):
    path, text = page
    lines = Source(path, text).text.split("\n")
    for finding in lint(text, path):
        for each in (finding, *(finding.fix or ())):
            assert (1, 1) <= (each.line, each.column) <= (each.end_line, each.end_column)
            assert each.end_column <= len(lines[each.end_line - 1]) + 1
        assert all((a.end_line, a.end_column) <= (b.line, b.column) for a, b in pairwise(finding.fix or ()))


def calls(work, *arguments):
    """A measure of work that, unlike time, is the same on every run."""
    profile = cProfile.Profile()
    profile.runcall(work, *arguments)
    return sum(each.callcount for each in profile.getstats())


@pytest.mark.parametrize(
    ("path", "page_of"),
    [
        (RST, lambda count: "- " * count + "a\n"),
        (RST, lambda count: "*a " * count),
        (MARKDOWN, lambda count: "> " * count + "a\n"),
        (MARKDOWN, lambda count: "$$a\n\n" * count),
    ],
)
def test_four_times_the_text_takes_about_four_times_the_work(lint, path, page_of):
    lint(page_of(1), path)
    assert calls(lint, page_of(800), path) < 5 * calls(lint, page_of(200), path)


def test_dead_links_do_not_each_cost_a_pass_over_the_site(lint):
    files = {f"other/{number}.txt": "" for number in range(1000)}

    def added_by_links(files):
        few, many = ("\n\n".join(f"[a](gone{number})" for number in range(count)) for count in (50, 250))
        return calls(lint, many, MARKDOWN, files) - calls(lint, few, MARKDOWN, files)

    lint("", MARKDOWN)
    assert added_by_links(files) < 1.2 * added_by_links({})


@pytest.mark.paddle
def test_a_change_is_linted_beside_an_overview_of_one_endless_word(site_of):
    """Rules about a change run with no limit of time, and a quadratic search of this would take hours."""
    base = {"docs/api/paddle/Overview_cn.rst": "a" * 2_000_000}
    found = lint_change(
        site_of(base | {API: API_OPENING}), site_of(base), [Change(API, ChangeKind.ADDED, None)]
    )
    assert [each.rule for each in found] == ["missing-overview-entry"]


def test_a_flood_of_references_that_a_change_breaks_is_cut_short(site_of):
    files = {RST: ":ref:`spot` " * (MOST_FINDINGS + 5)}
    gone = Change("docs/spot_cn.rst", ChangeKind.DELETED, "docs/spot_cn.rst")
    found = lint_change(site_of(files), site_of(files | {gone.path: ".. _spot:\n"}), [gone])
    assert len(found) == MOST_FINDINGS
