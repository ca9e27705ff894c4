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


def themed_change(folder, conf, version=9):
    base = with_files({"docs/conf.py": conf, "docs/_templates/page.html": None}, BASE)
    with project_engine(folder, version) as engine:
        session = engine.open(base).session(edited(base, PAGE, "a day", "a week"))
        return render(session, PAGE), session.themed_file("en", "firing.html").decode()


@pytest.mark.parametrize("version", [9, 7])
def test_an_extension_may_collect_pages_through_a_manager(tmp_path, version):
    conf = """
        from multiprocessing import Manager

        def share(app):
            with Manager() as manager:
                app.links, app.pages = manager.Queue(), manager.list()
            app.env.saved = Manager().Queue()

        def note(app, pagename, template, context, doctree):
            app.links.put(pagename)
            app.pages.append(app.links.get_nowait())
            context["body"] = context.get("body", "") + f"Listed {app.pages[-1]}"

        def setup(app):
            app.connect("builder-inited", share)
            app.connect("html-page-context", note)
    """
    _, themed = themed_change(tmp_path, conf, version)
    assert "a week" in themed and "Listed firing" in themed


def test_writing_starts_only_once_the_change_has_been_read(tmp_path):
    conf = """
        from sphinx.util import logging

        def freeze(app, builder):
            app.env.is_frozen = True
            app.add_js_file("frozen.js")
            logging.getLogger(__name__).warning("too hot", location=("firing", 4))

        def purge(app, env, docname):
            assert not hasattr(env, "is_frozen")

        def setup(app):
            app.connect("write-started", freeze)
            app.connect("env-purge-doc", purge)
    """
    page, themed = themed_change(tmp_path, conf)
    assert "a week" in themed and "frozen.js" in themed
    assert [(each.line, each.text) for each in page.warnings] == [(4, "too hot")]
