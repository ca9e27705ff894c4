"""Where the project's own Sphinx built a page, its vocabulary and its warnings decide what is unknown."""

from dataclasses import replace

import pytest

from builder.core.findings import Severity, SphinxWarning
from builder.core.pages import Vocabulary
from builder.lint import lint_change, lint_page
from builder.pipeline.checking import mark_new
from builder.site.pages import page_at
from builder.sources.changes import Change, ChangeKind
from tests.support.sites import site_with

PAGE, MODULE = "docs/index.rst", "src/tool.py"
CODE = 'def mix():\n    """Mixes.\n\n    As told in\n    :ref:`nowhere`.\n    """\n'
SUBMODULE = {".gitmodules": "\tpath = art\n"}
VOCABULARY = Vocabulary(("notes",), (), ("product",))


def findings(text, warnings=(), vocabulary=VOCABULARY):
    site = site_with({PAGE: f"Home\n====\n\n{text}\n", MODULE: CODE, **SUBMODULE}, "sphinx", base={})
    return lint_page(replace(page_at(site, PAGE), vocabulary=vocabulary), site.profile, site.ask, warnings)


def warning(text, line=4, path=""):
    return SphinxWarning(line, Severity.WARNING, "", text, path)


@pytest.mark.parametrize(
    "text",
    [
        ":ref:`from-a-docstring`",
        ":doc:`generated/tool`",
        ".. image:: made-by-the-build.png",
        "Use |product| here.",
        "See Python_ for it.",
        ".. notes:: An extension's own.",
    ],
)
def test_what_sphinx_accepts_is_not_called_unknown(text):
    assert findings(text, vocabulary=None) and not findings(text)


def test_what_sphinx_warns_of_is_reported_once_by_its_rule():
    [found] = findings(":ref:`known` and :ref:`gone`", [warning("undefined label: 'gone'")])
    assert (found.rule, found.severity, found.column) == ("unknown-label", Severity.ERROR, 24)


@pytest.mark.parametrize(("folder", "severity"), [("art", Severity.HINT), ("pictures", Severity.ERROR)])
def test_a_picture_in_a_submodule_is_not_checked(folder, severity):
    [found] = findings(
        f".. image:: ../{folder}/a.png", [warning(f"image file not readable: ../{folder}/a.png")]
    )
    assert found.severity == severity


def test_a_warning_in_a_docstring_is_a_finding_in_its_module():
    [found] = findings("Words.", [warning("undefined label: 'nowhere'", 4, MODULE)])
    assert (found.path, found.line, found.column, found.end_column) == (MODULE, 5, 11, 18)


def test_a_finding_in_another_file_is_new_only_if_the_base_lacks_it():
    old = findings("Words.", [warning("undefined label: 'nowhere'", 1, MODULE)])
    now = findings(
        "Words.", [warning(f"undefined label: '{name}'", 4, MODULE) for name in ("nowhere", "other")]
    )
    source = site_with({PAGE: "Home\n====\n"}, "sphinx", base={}).source(PAGE)
    assert [each.new for each in mark_new(now, source, old, source)] == [False, True]


def test_rules_about_a_change_leave_their_guesses_to_sphinx():
    base = site_with({PAGE: "Home\n====\n"}, "sphinx", base={})
    site, added = (
        base.overlaid({"docs/new.rst": b"New\n===\n"}),
        [Change("docs/new.rst", ChangeKind.ADDED, None)],
    )
    assert [each.rule for each in lint_change(site, base, added)] == ["page-in-no-toctree"]
    assert not lint_change(site, base, added, guess=False)
