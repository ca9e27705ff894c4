"""Extensions and themes that do what Sphinx allows, and a preview might not expect."""

import lxml.html
import pytest

from tests.support.project_engine import edited, project_engine, render, text_of, with_files

pytestmark = pytest.mark.slow

CONF = """
    templates_path = ["_templates"]

    def expand(app, docname, source):
        source[0] = source[0].replace("CONES", "- six\\n- seven\\n- eight\\n- nine")

    def collect(app, env):
        env.titles_seen = getattr(env, "titles_seen", [])
        env.titles_seen += sorted(title.astext() for title in env.titles.values())

    def show(app, doctree, docname):
        from docutils import nodes
        if docname == "index":
            doctree += nodes.paragraph(text=" ".join(app.env.titles_seen))

    def setup(app):
        app.connect("source-read", expand)
        app.connect("env-check-consistency", collect)
        app.connect("doctree-resolved", show)
"""
PAGE = "docs/firing.rst"
BASE = with_files(
    {
        "docs/conf.py": CONF,
        "docs/_templates/page.html": "<html><body><nav>Menu</nav><div>{{ body }}</div></body></html>",
        "docs/index.rst": "Kiln\n====\n\n.. toctree::\n   :hidden:\n\n   firing\n",
        PAGE: "Firing\n======\n\nCONES\n\nCooling\n-------\n\nWait a day.\n",
    }
)


@pytest.fixture(scope="module", params=[9, 7], ids=["sphinx9", "sphinx7"])
def session(request, tmp_path_factory):
    with project_engine(tmp_path_factory.mktemp("builds"), request.param) as engine:
        yield engine.open(BASE).session(edited(BASE, PAGE, "a day", "a *day"))


def test_a_rewritten_page_keeps_the_lines_of_its_file(session):
    page = render(session, PAGE)
    blocks = lxml.html.fromstring(page.html).xpath("//h1 | //h2 | //p")
    assert [int(each.get("data-line")) for each in blocks] == [1, 4, 4, 4, 4, 6, 9]
    assert [each.line for each in page.warnings] == [9]


def test_what_an_extension_collects_after_reading_is_not_doubled(session):
    assert text_of(render(session, "docs/index.rst").html) == "Kiln Firing Kiln"


def test_a_theme_with_no_main_element_is_given_one(session):
    [main] = lxml.html.fromstring(session.themed_file("en", "firing.html")).xpath("//*[@role='main']")
    assert "Cooling" in main.text_content() and "Menu" not in main.text_content()
