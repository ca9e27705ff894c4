"""What every engine must do, seen through the pipeline as the build and the views see it."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

from builder.core.pages import PageInput
from builder.core.text import Source
from builder.pipeline.pipeline import Pipeline
from builder.sources.changes import Change, ChangeKind
from tests.support.project_engine import project_engine
from tests.support.sites import encoded, links, parsed, site_with

GUIDE, TOOLS, PART = "docs/guide.rst", "docs/tools.rst", "docs/part.inc"
MACROS = {"RR": r"\mathbb{R}", "space": [r"\RR^{#1}", 1, "n"], "unused": "u"}
FILES = {
    "docs/conf.py": f'project = "Contract"\nmathjax3_config = dict(tex=dict(macros={MACROS}))\n',
    "docs/index.rst": "Home\n====\n\n.. toctree::\n\n   guide\n   tools\n   whole\n",
    GUIDE: "Guide\n=====\n\nRead :ref:`the-tools` and :py:func:`mix`.\n",
    TOOLS: ".. _the-tools:\n\nThe tools\n=========\n\n.. py:function:: mix(a)\n\n   Mixes.\n",
    "docs/whole.rst": "Whole\n=====\n\nOwn words.\n\n.. include:: part.inc\n",
    PART: "\n\nBorrowed words.\n",
}


def builtin(folder, stack):
    return None


def project(folder, stack):
    return stack.enter_context(project_engine(folder))


@pytest.fixture(scope="module", params=[builtin, pytest.param(project, marks=pytest.mark.slow)])
def engine(request, tmp_path_factory):
    with ExitStack() as stack:
        yield request.param(tmp_path_factory.mktemp("engine"), stack)


@pytest.fixture(scope="module")
def base():
    site = site_with(FILES, "sphinx", base={})
    return site.based_on(site.snapshot)


@pytest.fixture(scope="module")
def checker(engine, base):
    with Pipeline(base.profile, engine=engine) as pipeline, pipeline.batch("contract") as checker:
        yield checker


def rendered(checker, site, path):
    return checker.render(site, checker.page_at(site, path))


def edit(base, path, old, new):
    assert old in FILES[path]
    return base.overlaid(encoded({path: FILES[path].replace(old, new)})), Change(
        path, ChangeKind.MODIFIED, path
    )


def test_a_page_has_its_title_its_links_and_its_lines(checker, base):
    page = rendered(checker, base, GUIDE)
    assert (page.title, page.warnings, page.failure) == ("Guide", (), None)
    assert {("The tools", "tools.html#the-tools"), ("mix()", "tools.html#mix")} <= set(links(page.html))
    assert parsed(page.html).xpath("//p/@data-line") == ["4"]


def test_a_block_from_another_file_is_mapped_to_that_file(checker, base):
    own, borrowed = parsed(rendered(checker, base, "docs/whole.rst").html).xpath("//p")
    assert dict(own.attrib) == {"data-line": "4"}
    assert dict(borrowed.attrib) == {"data-source-path": PART, "data-source-line": "3"}


def test_the_body_is_sanitised(checker, base):
    raw = '.. raw:: html\n\n   <b onclick="go()">kept</b><script>go()</script>\n\nRead'
    html = rendered(checker, edit(base, GUIDE, "Read", raw)[0], GUIDE).html
    assert parsed(html).xpath("//b/text()") == ["kept"] and not parsed(html).xpath("//script | //@onclick")


def test_the_inventory_names_what_the_site_defines(checker, base):
    inventory = checker.inventory(base, "en")
    assert inventory.documents["tools"] == inventory.labels["the-tools"] == (TOOLS, "The tools")
    assert inventory.objects["mix"] == "function"
    assert "note" in inventory.vocabulary.directives and "ref" in inventory.vocabulary.roles
    with checker.session(base) as session:
        assert session.vocabulary("en") == inventory.vocabulary


def test_a_change_is_seen_in_its_own_site_alone(checker, base):
    site, _ = edit(base, TOOLS, "The tools", "New tools")
    assert "New tools" in rendered(checker, site, GUIDE).html
    assert "The tools" in rendered(checker, base, GUIDE).html


def test_text_that_is_in_no_file_is_rendered_against_the_site(checker, base):
    paste = PageInput(
        Source("docs/paste.rst", "Paste\n=====\n\n:ref:`the-tools`\n"), "en", "docs/", placed=False
    )
    outcome = checker.check_page(base, paste)
    assert ("The tools", "tools.html#the-tools") in links(outcome.html) and not outcome.findings
    typed = replace(paste, source=Source(GUIDE, "Typed\n=====\n"), placed=True)
    assert checker.render(base, typed).title == "Typed"


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (TOOLS, "The tools", "New tools", {"docs/index.rst", GUIDE}),
        (PART, "Borrowed", "Other", {"docs/whole.rst"}),
        (TOOLS, "Mixes.", "Stirs.", set()),
    ],
)
def test_the_affected_pages_are_those_that_read_differently(checker, base, path, old, new, expected):
    site, change = edit(base, path, old, new)
    assert {each.path for each in checker.affected_pages(site, base, [change])} == expected


def test_a_warning_becomes_one_new_finding_on_its_line(checker, base):
    site, change = edit(base, GUIDE, "Read :ref:`the-tools`", ".. figment::\n\nRead :ref:`the-fools`")
    outcome = checker.check_change(site, base, change)
    assert [each.line for each in sorted(outcome.warnings, key=lambda each: each.line)] == [4, 6]
    assert [(each.path, each.line, each.new) for each in outcome.findings] == [
        (GUIDE, 4, True),
        (GUIDE, 6, True),
    ]
    assert outcome.findings[1].rule == "unknown-label"


@pytest.mark.parametrize("fault", ["It is ``open.", "It is :ref:`gone`.", ".. figment::"])
def test_a_fault_that_the_base_has_too_is_not_new(checker, base, fault):
    before = edit(base, GUIDE, "Read", f"{fault}\n\nRead")[0]
    site, change = edit(before, GUIDE, "Read", f"{fault}\n\nDo read")
    assert [(each.line, each.new) for each in checker.check_change(site, before, change).findings] == [
        (4, False)
    ]


def test_a_warning_in_an_included_file_is_a_finding(checker, base, engine):
    site, _ = edit(base, PART, "Borrowed", ":ref:`nowhere`")
    [finding] = checker.check(site, "docs/whole.rst").findings
    # The built-in engine puts it on the directive that includes the file.
    assert (finding.path, finding.line) == ((PART, 3) if engine else ("docs/whole.rst", 6))


def test_fixes_are_the_same(checker, base):
    site, _ = edit(base, GUIDE, "=====", "====")
    assert checker.fix_all(site, checker.page_at(site, GUIDE)) == FILES[GUIDE]


def test_a_formula_carries_the_projects_macros_that_it_needs(checker, base):
    site, _ = edit(base, GUIDE, "Read", r"In :math:`\space[3]` or :math:`\alpha`, read")
    assert [
        each.get("data-macros") for each in parsed(rendered(checker, site, GUIDE).html).find_class("math")
    ] == [
        r"\newcommand{\space}[1][n]{\RR^{#1}}\newcommand{\RR}{\mathbb{R}}",
        None,
    ]
