"""The built-in engine follows the settings of a `conf.py` that are plain data, and runs nothing."""

import subprocess
import sys

import lxml.html
import pytest

from builder.engines.project.checkouts import check_out
from builder.pipeline import Pipeline, change_notices
from builder.site.conf_py import read_conf
from builder.site.conf_values import conf_values
from builder.sources.changes import overlay_changes
from tests.support.catalogs import catalog
from tests.support.sites import encoded, links, parsed, site_with

CONF = """\
extensions = ["myst_parser", "sphinx.ext.extlinks", "sphinx.ext.todo"]
myst_enable_extensions = ["attrs_inline", "replacements"]
project = "Kiln"
version = release = "2.6"
home = "https://kiln.example"
extlinks = {"issue": (f"{home}/issues/%s", "#%s"), "wiki": (home + "/wiki/%s", None)}
rst_prolog = f".. |project| replace:: {project}\\n\\n.. role:: hot(strong)\\n"
rst_epilog = ".. include:: /links.txt\\n"
rst_epilog += f"\\n.. _Home page: {home}/\\n"
default_role = "py:func"
numfig = todo_include_todos = True
numfig_format = {"table": "Chart %s"}
add_module_names = add_function_parentheses = False
"""
TABLE = ".. table:: Cones\n\n   = =\n   a b\n   = =\n"
SENTENCE = "|project| |release| is :hot:`hot`, says :issue:`7` and :numref:`cones`."
SITE = {
    "docs/conf.py": CONF,
    "docs/icons.txt": ".. |fire| replace:: :icon:`fire`\n\n.. kiln-defaults::\n",
    "docs/fourth.md": "---\norphan: true\nmyst:\n  enable_extensions: [deflist]\n---\n"
    "# Fourth\n\nCone\n: Heat (c).\n",
    "docs/links.txt": ".. _glazes: https://glaze.example/\n",
    "docs/index.rst": f"Kiln\n====\n\n{SENTENCE}\n\nCall `kiln.fire`. See :wiki:`Clay`, glazes_ and the"
    " `Home page`_.\n\n.. todo:: Buy clay.\n\n.. toctree::\n\n   first\n   second\n   third\n",
    "docs/first.rst": f"First\n=====\n\n.. module:: kiln\n\n.. function:: fire()\n\n{TABLE}",
    "docs/second.rst": f"Second\n======\n\n.. _cones:\n\n{TABLE}",
    "docs/third.md": "# Third\n\n- [ ] Set $HOME/$USER, [quickly]{.hot} (c).\n",
    "docs/locales/fr/LC_MESSAGES/index.po": catalog(
        "fr", {SENTENCE: "|project| |release| est :hot:`chaud`, selon :issue:`7` et :numref:`cones`."}
    ),
}


@pytest.fixture(scope="module")
def site():
    return site_with(profile="sphinx", base=SITE)


@pytest.fixture(scope="module")
def checker(site):
    with Pipeline(site.profile) as pipeline, pipeline.batch("tests") as checker:
        yield checker


def reading(element):
    outward = [link.get("href") for link in element.iterfind(".//a[@href]") if "//" in link.get("href")]
    return "".join(element.text_content().split()), outward


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "fr"])
def test_pages_read_as_sphinx_build_makes_them(checker, site, language, tmp_path):
    check_out(site.snapshot, tmp_path)
    options = ["-qW", "-D", f"language={language}", "-D", "html_permalinks=0"]
    subprocess.run([sys.executable, "-m", "sphinx", *options, "docs", "out"], cwd=tmp_path, check=True)
    for docname in ("index", "first", "second", "third", "fourth"):
        [own] = lxml.html.parse(tmp_path / f"out/{docname}.html").xpath("//*[@role='main']")
        rendered = checker.render(site, checker.page_of(site, language, docname))
        assert reading(parsed(rendered.html)) == reading(own)
        assert rendered.warnings == ()


def test_lint_knows_their_names_and_keeps_the_pages_lines(checker, site):
    assert not checker.check(site, "docs/index.rst").findings
    conf = CONF.replace("include::", "comment")  # an included file may be made by the build
    page = "First\n=====\n\nSee |projcet| and :isue:`1`.\n"
    slipped = site.overlaid(encoded({"docs/conf.py": conf, "docs/first.rst": page}))
    outcome = checker.check(slipped, "docs/first.rst")
    assert [(each.line, each.severity.value) for each in outcome.findings] == [(4, "error")] * 2
    assert parsed(outcome.html).find(".//p").get("data-line") == "4"


@pytest.mark.parametrize("path", ["docs/conf.py", "docs/links.txt"])
def test_a_change_to_the_settings_says_which_pages_it_lists(site, path):
    head = site.overlaid(encoded({path: SITE[path] + "\n"}))
    changes = overlay_changes(site.snapshot.files, {path: head.snapshot.files[path]}, {})
    [notice] = change_notices(head, site, changes, [])
    assert notice.code == "configuration" and "follows its plain settings" in notice.message.en


def test_a_warning_in_an_included_file_names_it_as_the_author_does(checker, site):
    head = site.overlaid(
        encoded({"docs/first.rst": ".. include:: part.txt\n", "docs/part.txt": "An *end.\n"})
    )
    [warning] = checker.check(head, "docs/first.rst").warnings
    assert warning.text.startswith("docs/part.txt:1: ")


def test_its_findings_say_which_file_and_line_they_are_about(checker, site):
    files = {"docs/first.rst": "A\n=\n\n.. include:: part.txt\n", "docs/part.txt": "* A\nB\n\n* C\nD\n"}
    findings = checker.check(site.overlaid(encoded(files)), "docs/first.rst").findings
    said = "A blank line must come between this line and the block above."
    assert sorted((each.line, each.message.en) for each in findings) == [
        (4, f"In docs/part.txt, line {line}: {said}") for line in (2, 5)
    ]


def test_one_sites_settings_do_not_reach_the_next(checker, site):
    assert ("#7", "https://kiln.example/issues/7") in links(checker.check(site, "docs/index.rst").html)
    html = checker.check(site.overlaid({"docs/conf.py": b""}), "docs/index.rst").html
    assert not any(each in html for each in ("kiln.example", "2.6", "Buy clay", "Chart"))


def test_a_new_table_affects_the_pages_whose_numbers_move(checker, site):
    head = site.overlaid(encoded({"docs/first.rst": f"{SITE['docs/first.rst']}\n{TABLE}"}))
    changes = overlay_changes(
        site.snapshot.files, {"docs/first.rst": head.snapshot.files["docs/first.rst"]}, {}
    )
    assert {each.path for each in checker.affected_pages(head, site, changes)} == {
        "docs/index.rst",
        "docs/second.rst",
    }


@pytest.mark.parametrize(
    "conf",
    [
        "extensions = ['icons']\nrst_prolog = '.. |fire| icon:: fire\\n\\n.. kiln-defaults::\\n'",
        "rst_epilog = '.. include:: /made-by-the-build.txt'",
        "extensions = ['icons']\nrst_epilog = '.. include:: /icons.txt'",
        "default_role = 'any'\nif strict:\n    default_role = 'code'",
        "default_role = 'any'\ndel default_role",
        "extensions = ['myst_parser']\nmyst_enable_extensions = ['\\ud800']\nrelease = '\\ud800'",
        "default_role = 'autolink'",
        "numfig = True\nnumfig_format = {'table': 'Chart'}",
        "extensions = ['sphinx.ext.extlinks']\nextlinks = {'issue': 'https://kiln.example/'}",
        "version = 2\nrst_prolog = None\nhighlight_language = []",
    ],
)
def test_what_the_engine_cannot_follow_leaves_a_page_alone(checker, site, conf):
    page = site.overlaid(
        encoded({"docs/conf.py": conf, "docs/second.rst": f"`No name`\n=========\n\n{TABLE}"})
    )
    outcome = checker.check(page, "docs/second.rst")
    assert not outcome.failure and not outcome.findings and "<pre" not in outcome.html


@pytest.mark.parametrize(
    ("conf", "value", "is_in_doubt"),
    [
        ("b = 'x'\na: str = f'{b}{1}' + 'y'\na += 'z'", "x1yz", False),
        ("a = os.environ.get('A', 'x')", "x", False),
        ("a = textwrap.dedent('  x')", "x", False),
        ("a = 'x'\nif b:\n    a = 'y'", "x", True),
        ("a = 'x'\na += f()", "x", True),
        ("a = 'x'\na += f()\na += 'y'", "xy", True),
        ("a = {'b': 1}\na['c'] = 2", {"b": 1}, True),
        ("a = config.get('metadata', 'version')", None, True),
        ("b = '0'\ntry:\n    from kiln import b\nexcept E:\n    pass\na = b", None, True),
        ("a = 'x'\na, b = 1, 2", "x", True),
        ("a = 'x'\na = f()", None, True),
        ("a = f'{1:999999999}'", None, True),
        ("a = 'x'\n" + "a = a + a\n" * 60, None, True),
        ("a = ()\n" + "a = (a, a)\n" * 60, None, True),
    ],
    ids=lambda each: str(each)[:30],
)
def test_values_are_worked_out_without_running_anything(conf, value, is_in_doubt):
    values = conf_values(conf)
    assert (values.known.get("a"), "a" in values.in_doubt) == (value, is_in_doubt)


@pytest.mark.parametrize(
    ("code", "is_opaque"),
    [
        ("def version():\n    exec(read())\n    return locals()['version']", False),
        ("about = {}\nexec(read(), about)", False),
        ("exec(read())", True),
        ("def configure():\n    exec(read(), globals())", True),
    ],
)
def test_only_code_that_is_run_among_the_settings_may_change_them(code, is_opaque):
    assert read_conf(code).is_opaque == is_opaque


@pytest.mark.parametrize(
    ("extension", "name", "text"),
    [
        (
            "sphinx_tabs.tabs",
            "a.rst",
            ".. tabs::\n\n  .. group-tab:: *Gas*\n    Light it.\n\n  .. code-tab:: c Wood\n\n    stoke",
        ),
        (
            "sphinx_tabs.tabs",
            "a.md",
            "````{tabs}\n```{tab} *Gas*\n\nLight it.\n```\n```{code-tab} c Wood\nstoke\n```\n````",
        ),
        (
            "sphinx_inline_tabs",
            "a.rst",
            ".. tab:: *Gas*\n  :new-set:\n\n  Light it.\n\n.. tab:: Wood\n\n  stoke",
        ),
    ],
)
def test_tabs_are_drawn_where_the_project_has_them(checker, site, extension, name, text):
    page = site.overlaid(encoded({f"docs/{name}": f"Fuel\n====\n\n{text}\n"}))
    conf = f"extensions = ['myst_parser', {extension!r}]"
    outcome = checker.check(page.overlaid(encoded({"docs/conf.py": conf})), f"docs/{name}")
    body = parsed(outcome.html)
    labels, panels = (body.find_class(each) for each in ("sd-tab-label", "sd-tab-content"))
    assert [each.text_content().strip() for each in labels + panels] == ["Gas", "Wood", "Light it.", "stoke"]
    assert (panels[0][0].get("data-line"), outcome.findings) == ("7", ())
    assert not parsed(checker.check(page, f"docs/{name}").html).find_class("sd-tab-content")


def test_a_picture_that_cannot_be_scaled_leaves_no_message_in_the_page(checker, site):
    page = site.overlaid(encoded({"docs/a.rst": "A\n=\n\n.. image:: gone.png\n   :scale: 50\n"}))
    assert parsed(checker.check(page, "docs/a.rst").html).text_content().strip() == "A"
