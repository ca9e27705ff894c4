"""What real projects write, and Sphinx builds well, draws no error."""

import pytest

from builder.core.findings import Severity
from tests.support.any_project import MARKDOWN, PLAIN, RST, severities


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (RST, 'Expand ${ROS_HOME}, and not "$$".'),
        (RST, "See `https://a.example/b`_.\n\n.. _`https://a.example/b`: https://a.example/b"),
        (MARKDOWN, "::: kiln.fire"),
        (RST, "[Ash]_\n\n.. [Ash] Y. Ash, T. Birch and\n   S. Cedar, Kilns."),
        (RST, "Three ways to fire:\n(a) gas; (b) wood; (c) coal."),
        (RST, ".. meta::\n    :title: Kilns\n \xa0  :keywords: heat"),
        (RST, "Use `file:` or the `:ref:` role."),
        (MARKDOWN, "Use more backticks (`) here."),
        (RST, r"Call assert\_*() and type \``` there."),
        (
            RST,
            "=== =========\na   `The kiln\n    <https://a.example>`_\n\n"
            "    - *one\n      item*\nb   c\n=== =========",
        ),
    ],
)
def test_text_that_only_looks_like_faulty_markup_is_left_alone(findings, path, body):
    assert not findings(PLAIN, path, body)


def test_a_missing_picture_that_is_scaled_is_one_finding(findings):
    assert [each.rule for each in findings("", RST, ".. image:: gone.png\n   :scale: 50")] == [
        "missing-picture"
    ]


def test_markup_does_not_run_on_into_the_next_row_of_a_table(findings):
    found = findings(PLAIN, RST, "=== =====\na   *one\nb   two*\n=== =====")
    assert [(each.line, each.rule) for each in found] == [(5, "unclosed-markup")]


def test_a_page_about_git_may_show_a_conflict(findings):
    listing = "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n```"
    lesson = f"## Conflicts\n\nGit marks a conflict so:\n\n{listing}\n\nResolve the conflict."
    assert severities(findings(PLAIN, MARKDOWN, lesson)) == {Severity.HINT}
    aside = f"Use git, and avoid a conflict of versions:\n\n{listing}"
    assert severities(findings(PLAIN, MARKDOWN, aside)) == {Severity.ERROR}


def test_a_picture_may_lie_outside_the_source_folder(findings):
    assert not findings("", RST, ".. image:: ../art/kiln.svg", {"art/kiln.svg": "<svg/>"})
    assert not findings("", MARKDOWN, "![Kiln](../art/kiln.svg)", {"art/kiln.svg": "<svg/>"})


def test_a_surname_that_is_listed_as_a_misspelling_gets_a_hint(findings):
    assert severities(findings("", RST, "Patch by Jo Lee-Shepard.")) == {Severity.HINT}
    assert severities(findings("", RST, "A pipeline, as Zero Bubble Pipline is.")) == {Severity.WARNING}
    assert severities(findings("", RST, "Patch it. The Dependancy is old.")) == {Severity.WARNING}


def test_c_declarations_do_not_outlast_their_page(findings):
    lines = ["namespace-push:: @kiln", "var:: int heat", "namespace-pop::", "var:: int cone"]
    body = "".join(f".. c:{each}\n\n" for each in lines)
    assert not findings("", RST, body + "Once.") + findings("", RST, body + "Twice.")
