"""What a project's `conf.py` may define is "not checked". What it cannot define is still a fault."""

from dataclasses import replace

import pytest

from builder.core.findings import Severity
from builder.pipeline import change_notices
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import linting_renderer
from builder.profiles import load_profile
from builder.site.pages import page_at
from tests.support.any_project import MARKDOWN, PLAIN, RST, severities
from tests.support.sites import site_with

AUTODOC = "extensions = ['sphinx.ext.autodoc']\n"
SECTIONS = "extensions = ['sphinx.ext.autosectionlabel']\n"
UNKNOWN = "extensions = ['kiln_ext']\n"
INTERSPHINX = (
    "extensions = ['sphinx.ext.intersphinx']\nintersphinx_mapping = {'py': ('https://a.example', None)}"
)
SUMMARY = {"docs/api.rst": "API\n===\n\n.. autosummary::\n   :toctree: made\n\n   kiln.fire\n"}


KINDS = {
    "extension's directive": (UNKNOWN, RST, ".. glaze:: blue", {}),
    "directive like a known one": (UNKNOWN, RST, ".. images:: a.png", {}),
    "extension's role": (UNKNOWN, MARKDOWN, "See {glaze}`blue`.", {}),
    "domain": ("def setup(app):\n    app.add_domain(Kiln)", RST, ".. kiln:cone:: 6\n\n:kiln:cone:`6`", {}),
    "option": (UNKNOWN, RST, ".. py:function:: fire()\n   :async-with:", {}),
    "option in MyST": (UNKNOWN, MARKDOWN, "```{note}\n:glazed:\n\nHot.\n```", {}),
    "role of setup": ("def setup(app):\n    app.add_role('cone', cone)", RST, ":cone:`6`", {}),
    "object type": ("def setup(app):\n    app.add_object_type('cone', 'c6')", RST, ":c6:`6`", {}),
    "conditional extension": ("extensions = []\nif x:\n    extensions += ['a']", RST, ".. glaze::", {}),
    "computed extensions": ("extensions = find()", RST, ".. glaze::", {}),
    "settings from elsewhere": ("from shared import *", RST, "See glaze_.", {}),
    "not Python": ("extensions = [", RST, ".. glaze::", {}),
    "autodoc": (AUTODOC, RST, ".. autoclass:: kiln.Kiln", {}),
    "label in a docstring": (AUTODOC, RST, ":ref:`firing`", {}),
    "link to an object": (AUTODOC, MARKDOWN, "[Kiln](kiln.Kiln)", {}),
    "any": (AUTODOC, RST, ":any:`kiln.Kiln`", {}),
    "autosummary's page": (
        "extensions = ['sphinx.ext.autosummary']", RST, ".. toctree::\n\n   made/kiln.fire", SUMMARY
    ),
    "generated folder": ("extensions = ['autoapi.extension']", MARKDOWN, "[API](autoapi/index.rst)", {}),
    "intersphinx label": (INTERSPHINX, RST, ":ref:`tut-files`", {}),
    "intersphinx page": (INTERSPHINX, RST, ":doc:`py:library/os`", {}),
    "intersphinx term": (INTERSPHINX, RST, ":term:`iterable`", {}),
    "intersphinx role": (INTERSPHINX, RST, ":external+py:ref:`tut`", {}),
    "intersphinx role in MyST": (INTERSPHINX, MARKDOWN, "{external+py:doc}`OS <library/os>`", {}),
    "inventory link": (INTERSPHINX, MARKDOWN, "<inv:py#os>", {}),
    "extlinks": ("extlinks = {'issue': ('https://a.example/%s', '%s')}", RST, ":issue:`1`", {}),
    "prolog": ("rst_prolog = f'.. |cone| replace:: {n}'", RST, "Fire to |cone|.", {}),
    "epilog": ("rst_epilog = f'.. _Kiln: {home()}'", RST, "See kiln_.", {}),
    "epilog from a file": ("rst_epilog = open('links.txt').read()", RST, "See kiln_.", {}),
    "role of the prolog": ("if x:\n    rst_prolog = '.. role:: red'", RST, ":red:`hot`", {}),
    "section label": (f"{SECTIONS}autosectionlabel_prefix_document = f()", RST, ":ref:`Home`", {}),
    "source suffix": ("source_suffix = ['.rst', '.txt']", RST, ":doc:`notes`", {"docs/notes.txt": "N\n="}),
    "ignored file": ("", RST, ".. include:: ../made/a.inc", {".gitignore": "/made/\n"}),
    "ignored Markdown": ("", MARKDOWN, "```{include} made.md\n```", {".gitignore": "docs/made.md\n"}),
    "ignored table": ("", RST, ".. csv-table::\n   :file: a.csv", {"docs/.gitignore": "a.csv\n"}),
    "submodule": ("", RST, ".. literalinclude:: ../lib/a.c", {".gitmodules": "\tpath = lib\n"}),
    "written file": ("Path('plot.svg').write_text(svg)", RST, ".. image:: plot.svg", {}),
    "MyST substitution": ("myst_enable_extensions = ['substitution']", MARKDOWN, "[a]({{b}}/c.html)", {}),
    "MyST attribute": ("myst_enable_extensions = ['attrs_block']", MARKDOWN, "{#hot}\nHot.\n\n[a](#hot)", {}),
    "object's anchor": (AUTODOC, MARKDOWN, "[Kiln](page.md#kiln.Kiln)", {}),
    "MyST scheme": ("myst_url_schemes = {'wiki': 'https://a.example'}", MARKDOWN, "[Kiln](wiki:Kiln)", {}),
    "numfig": ("numfig = f()", RST, ".. _t:\n\n.. table:: T\n\n   = =\n   a b\n   = =\n\n:numref:`t`", {}),
    "primary domain": ("primary_domain = 'php'", RST, ":trait:`Kiln`", {}),
    "page of an extension's project": (UNKNOWN, RST, ":doc:`kiln:index`", {}),
    "target in a left-out block": (
        "extensions = ['sphinx.ext.ifconfig']", RST, "See a_.\n\n.. ifconfig:: A\n\n   .. _a: a.html", {}
    ),
}  # fmt: skip


@pytest.mark.parametrize(("conf", "path", "body", "files"), KINDS.values(), ids=KINDS)
def test_what_conf_py_may_define_is_not_checked_and_otherwise_a_fault(findings, conf, path, body, files):
    found = findings(conf, path, body, files)
    assert severities(found) == {Severity.HINT}, [each.message.en for each in found]
    assert all(each.message.en.startswith("Not checked") and not each.fix for each in found)
    assert severities(findings(PLAIN, path, body)) - {Severity.HINT}


@pytest.mark.parametrize(
    ("conf", "path", "body"),
    [
        (UNKNOWN + "html_theme = 'furo'", MARKDOWN, "[Gone](gone.md)"),
        (UNKNOWN, RST, ":doc:`gone`"),
        (UNKNOWN, MARKDOWN, "With {{ name }}, see [this](gone.md)."),
        (UNKNOWN, RST, r"With ``${HOME}`` and :math:`\mathrm{RMSE}`, it is *open."),
        ("def setup(app):\n    app.setup_extension('sphinx.ext.doctest')", RST, ".. glaze:: blue"),
        (UNKNOWN, RST, ".. image:: gone.png"),
        (UNKNOWN, RST, ".. code_block:: python\n\n   pass"),
        (UNKNOWN, RST, "See kiln_."),
        (UNKNOWN, RST, ".. note::\nHot."),
        (AUTODOC, RST, ".. glaze:: blue"),
        (AUTODOC, MARKDOWN, "[Script](fire.py)"),
        (INTERSPHINX, RST, ":doc:`gone`"),
        ("extlinks = {'issue': ('%s', '%s')}", RST, ":isue:`1`"),
        ("rst_prolog = f'.. |cone| replace:: {n}'", RST, "Fire to |heat|."),
        (SECTIONS, RST, ":ref:`Away`"),
    ],
)
def test_a_fault_that_conf_py_cannot_mend_stays_an_error(findings, conf, path, body):
    assert Severity.ERROR in severities(findings(conf, path, body))


def test_many_unchecked_names_make_one_hint_but_a_likely_slip_has_its_own(findings):
    body = " ".join(f":ref:`name{number}`" for number in range(30)) + "\n\n:ref:`instalation`"
    many, slip = findings(INTERSPHINX, RST, body, {"docs/a.rst": ".. _installation:\n\nA\n=\n"})
    assert "“name0”" in many.message.en and "22 more" in many.message.en
    assert slip.message.en.endswith("Did you mean installation?")


def test_a_file_that_conf_py_leaves_out_is_not_held_to_the_site(findings):
    conf = "templates_path = ['_templates']\nexclude_patterns = ['old']"
    [hint] = findings(conf, "docs/_templates/class.rst", ".. currentmodule:: {{ a }}\n\n:ref:`gone`")
    assert hint.rule == "excluded-page"
    assert not findings(conf, RST, ".. _a:\n\nA\n-", {"docs/old/a.rst": ".. _a:\n\nA\n=\n"})


def test_a_warning_that_conf_py_suppresses_is_not_reported(findings):
    assert findings("", MARKDOWN, "### Deep")
    assert not findings("suppress_warnings = ['myst.header']", MARKDOWN, "### Deep")


def test_what_an_older_docutils_accepts_is_not_checked(findings):
    assert severities(findings("", RST, "See `Cones <Cones_>`_.\n\nCones\n-----")) == {Severity.HINT}
    assert Severity.ERROR in severities(findings("", RST, "See Cones_.\n\nCones\n-----\n\nCones\n-----"))


def test_strikethrough_is_no_fault(findings):
    assert not findings("", MARKDOWN, "~~Cold~~ hot.")


def test_a_lone_file_may_belong_to_any_project(general, project):
    site = project("", {MARKDOWN: "# A\n\n{glaze}`a` [b](kiln.Kiln)\n\n```{kiln}\n```\n"})
    page = replace(page_at(site, MARKDOWN), placed=False, has_repository=False)
    assert [each.severity for each in general.check_page(site, page).findings] == [Severity.HINT] * 3


def test_a_docname_stops_at_the_source_folder(findings):
    assert not findings("", RST, ":doc:`../index`")


def test_a_profile_of_ones_own_can_say_that_it_is_complete(lint, tmp_path):
    (own := tmp_path / "own.toml").write_text('extends = ["sphinx"]\n')
    profile = load_profile(str(own))
    files = {"docs/conf.py": AUTODOC, "docs/index.rst": ""}
    assert severities(lint(":ref:`a`\n", RST, files, profile=profile)) == {Severity.HINT}
    assert severities(lint(":ref:`a`\n", RST, files, profile=replace(profile, complete=True))) == {
        Severity.ERROR
    }


@pytest.mark.slow
def test_autodoc_imports_nothing_from_galleys_environment(project, tmp_path):
    extensions = [f"sphinx.ext.{name}" for name in ("autodoc", "autosummary", "viewcode")]
    (own := tmp_path / "own.toml").write_text(
        f'extends = ["sphinx"]\n[sphinx]\nextensions = {["myst_parser", *extensions]}\n'
    )
    site = project("", {RST: ".. autofunction:: json.dumps\n\n.. autosummary::\n\n   json.dumps\n"}, str(own))
    with linting_renderer(site.profile) as renderer:
        outcome = Checker(renderer).check(site, RST)
    assert "Serialize" not in outcome.html
    assert severities(outcome.findings) == {Severity.HINT}


def test_a_preview_says_what_it_lacks(project):
    def notices(conf, pages):
        site = project(conf, {})
        return change_notices(site, site, [], pages)

    [notice] = notices(AUTODOC + "rst_prolog = read()", ["docs/index.rst"])
    assert notice.code == "conf-not-run" and "sphinx.ext.autodoc, rst_prolog" in notice.message.en
    assert not notices(PLAIN, ["docs/index.rst"])
    assert not notices(AUTODOC, [])
    assert not notices("rst_prolog = 'x'\nnumfig = True", ["docs/index.rst"])
    for conf in ("numfig = True\nif x:\n    numfig = False", "numfig = 'many'", "numfig = f()"):
        assert "numfig" in notices(conf, ["docs/index.rst"])[0].message.en


@pytest.mark.parametrize(
    ("conf", "path", "body"),
    [
        ("extensions = ['sphinx_math_dollar']", RST, r"It is $x^2$."),
        ("mathjax3_config = {'tex': {'inlineMath': [['$', '$']]}}", RST, r"It is $x^2$."),
        (f"{PLAIN}myst_enable_extensions = ['attrs_inline']", MARKDOWN, "[Java](javadoc/a.html){.external}"),
    ],
)
def test_what_conf_py_makes_sound_is_no_fault(findings, conf, path, body):
    assert not findings(conf, path, body)
    assert Severity.ERROR in severities(findings(PLAIN, path, body))


@pytest.mark.parametrize(
    "body",
    [
        "See the `sheet <{CHIP_SHEET_URL}>`__.",
        ".. include:: parts/{{ chip }}.rst",
        "See the `{CHIP_NAME} guide`_.",
        "+------+\n| {CHIP_RATE} |\n+------+",
        "The {CHIP_NAME}\n--------\n\n.. image:: {CHIP_NAME}.png",
    ],
)
@pytest.mark.parametrize(
    "conf", ["def setup(app):\n    app.connect('source-read', fill)", "from kiln import *"]
)
def test_a_line_with_a_placeholder_is_not_checked_if_the_project_may_fill_it_in(findings, conf, body):
    assert severities(findings(conf, RST, body)) == {Severity.HINT}
    assert Severity.ERROR in severities(findings(PLAIN, RST, body))


def test_conf_py_may_lie_beside_the_languages_of_a_repository(general, site_of):
    pages = {f"{code}/index.rst": "Home\n====\n\nIt needs |php|.\n" for code in ("en", "fr")}
    site = site_of(pages | {"config/conf.py": "rst_epilog = '.. |php| replace:: PHP 8'"}, "sphinx")
    assert not general.check(site, "en/index.rst").findings


@pytest.mark.parametrize(
    ("conf", "is_excluded"),
    [
        ("exclude_patterns = ['inner']\nif lean:\n    exclude_patterns += ['more']", True),
        ("exclude_patterns = ['inner/', './inner']", False),
        ("exclude_patterns = ['inner'] if public else []", False),
        ("exclude_patterns = ['inner']\nif staff:\n    exclude_patterns = []", False),
        ("exclude_patterns = ['inner']\nif staff:\n    exclude_patterns.remove('inner')", False),
    ],
)
def test_only_a_page_that_is_surely_excluded_cannot_be_referred_to(findings, conf, is_excluded):
    found = findings(conf, RST, ":ref:`it`", {"docs/inner/a.rst": ".. _it:\n\nA\n=\n"})
    assert [each.rule for each in found] == ["unknown-label"] * is_excluded


@pytest.mark.parametrize(
    ("suffix", "body"),
    [
        ("rst", ".. glaze-block::\n\n   Blue."),
        ("rst", "..  glaze-block ::"),
        ("rst", "Call :php:method:`fire`."),
        ("rst", "Call `fire`:method:."),
        ("md", "~~~ {glaze-block}\nBlue.\n~~~"),
        ("md", "```{glaze-block}\nBlue.\n```"),
        ("md", "Call {method}`fire`."),
    ],
)
@pytest.mark.parametrize(
    ("pages", "conf", "is_hint"), [(3, {}, True), (2, {}, False), (3, {"docs/conf.py": PLAIN}, False)]
)
def test_with_no_conf_py_markup_that_several_pages_use_is_not_checked(
    general, suffix, body, pages, conf, is_hint
):
    files = {f"docs/page{n}.{suffix}": f"Page {n}\n======\n\n{body}\n" for n in range(pages)}
    site = site_with(profile="sphinx", base={"docs/index.rst": "Home\n====\n", **files, **conf})
    [finding] = general.check(site, f"docs/page0.{suffix}").findings
    assert (finding.severity is Severity.HINT) == is_hint


@pytest.mark.parametrize("conf", [PLAIN, UNKNOWN])
@pytest.mark.parametrize(
    ("path", "body", "line"),
    [
        (RST, "Call :PHP:method:`fire`.", 4),
        (RST, ".. http:get:: /kilns", 4),
        (MARKDOWN, "Call {php:method}`fire`.", 3),
        (MARKDOWN, "```{http:get} /kilns\n```", 3),
    ],
)
def test_markup_of_an_unknown_domain_gets_one_finding_on_its_line(findings, conf, path, body, line):
    assert [each.line for each in findings(conf, path, body)] == [line]


@pytest.mark.parametrize("body", [".. image:: /img/kiln.png", ":doc:`/guide`", ".. include:: /note.txt"])
def test_a_path_from_the_top_of_one_of_several_sites_is_not_checked(general, body):
    def found(*names):
        files = dict.fromkeys(names, "Home\n====\n") | {"docs/user/a/b.rst": f"B\n=\n\n{body}\n"}
        site = site_with(profile="sphinx", base={"docs/conf.py": PLAIN, **files})
        return severities(general.check(site, "docs/user/a/b.rst").findings)

    sites = "docs/user/index.rst", "docs/dev/index.rst"
    own = "docs/user/img/kiln.png", "docs/user/guide.rst", "docs/user/note.txt"
    assert found(*sites, *own) == {Severity.HINT}
    assert found(*sites, *(each.replace("user", "dev") for each in own)) - {Severity.HINT}
    assert found(*sites, *own, "docs/index.rst") - {Severity.HINT}


def test_a_template_among_the_sources_is_not_held_to_rst(findings):
    body = "{% if doc %}\n.. note::\n\n   {{ doc }}\n{% endif %}"
    found = findings("templates_path = ['_templates']", "docs/_templates/module.rst", body)
    assert [each.rule for each in found] == ["excluded-page"]
    assert severities(findings("", "docs/_templates/module.rst", body)) - {Severity.HINT}


def test_a_template_in_a_code_block_does_not_make_a_part_of_a_page_one(findings):
    body = ".. note: Hot.\n\n.. code-block:: jinja\n\n   {% if hot %}"
    found = findings("exclude_patterns = ['parts/*']", "docs/parts/a.rst", body)
    assert "mistyped-directive" in [each.rule for each in found]


def test_a_relative_path_is_a_fault_in_one_of_several_sites_too(general):
    files = {"docs/conf.py": PLAIN, "docs/a/page.rst": "A\n=\n", "docs/b/index.rst": "B\n=\n"}
    site = site_with(profile="sphinx", base=files | {"docs/a/index.rst": "A\n=\n\n:doc:`../page`\n"})
    assert severities(general.check(site, "docs/a/index.rst").findings) == {Severity.ERROR}
