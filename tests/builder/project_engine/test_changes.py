"""One warm project, on an old and a new Sphinx, and each kind of change that is laid over it."""

import subprocess

import lxml.html
import pytest

from builder.engines.project.checkouts import check_out, differing
from tests.support.kettle import BASE, PICTURE
from tests.support.project_engine import (
    edited,
    project_engine,
    python_with_sphinx,
    render,
    text_of,
    with_files,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=[9, 7], ids=["sphinx9", "sphinx7"])
def version(request):
    return request.param


@pytest.fixture(scope="module")
def warm(version, tmp_path_factory):
    with project_engine(tmp_path_factory.mktemp("builds"), version) as engine:
        yield engine.open(BASE)


def affected(warm, head):
    found = warm.session(head).affected_documents(
        warm.session(warm.base), differing(warm.base.files, head.files)
    )
    return {docname for _language, docname in found}


def lines_in(html):
    blocks = lxml.html.fromstring(html).xpath("//*[@data-line or @data-source-line]")
    return {
        " ".join(each.text_content().split()): (
            each.get("data-source-path"),
            int(each.get("data-line") or each.get("data-source-line")),
        )
        for each in blocks
    }


CHANGES = {
    "prose": ("docs/filling.rst", "Pour water", "Pour cold water", {}),
    "duplicate label": ("docs/twin_a.rst", "Born first", "Born early", {}),
    "title": (
        "docs/filling.rst",
        "Filling\n=======",
        "Topping up\n==========",
        {"index": "Topping up", "more/links": "Topping up"},
    ),
    "label": ("docs/filling.rst", "_filling:", "_pouring:", {"more/links": "See filling"}),
    "term": ("docs/filling.rst", "   limescale", "   scale", {"more/terms": "limescale"}),
    "unlisted name": ("docs/boiling.rst", "Whistler", "Singer", {"more/terms": "says Singer"}),
    "include": ("docs/parts/caution.rst", "Never", "Do not", {"filling": "Do not overfill"}),
    "literalinclude": ("examples/boil.py", "100", "90", {"boiling": "boil(90)"}),
    "undeclared file": ("docs/prices/a.dat", "Ten", "Nine", {"more/prices": "Nine coins"}),
    "numbering": (
        "docs/index.rst",
        "filling\n   boiling",
        "boiling\n   filling",
        {"filling": "2. Filling", "boiling": "1. Boiling", "more/figures": "Fig. 1.1"},
    ),
    "collector": (
        "docs/boiling.rst",
        ".. _lid:",
        ".. todo:: Descale.\n\n.. _lid:",
        {"more/tasks": "Descale"},
    ),
    "docstring": (
        "src/kettle/__init__.py",
        "Heat the water",
        "Heat it\n    well",
        {"more/api": "Heat it well"},
    ),
    "property": ("src/kettle/__init__.py", "scald", "burn", {"more/api": "would burn"}),
    "attribute": ("src/kettle/__init__.py", "In litres", "In pints", {"more/api": "In pints"}),
    "inherited docstring": ("src/kettle/parts.py", "Pour it away", "Tip it out", {"more/api": "Tip it out"}),
    "summary": (
        "src/kettle/cups.py",
        "Fill a cup",
        "Fill a mug",
        {"more/summary": "a mug", "made/kettle.cups.fill": "a mug"},
    ),
    "generated page": (
        "docs/more/summary.rst",
        "cups.fill",
        "cups.fill\n   kettle.cups.stir",
        {"index": "stir", "made/kettle.cups.stir": "Stir a cup"},
    ),
}


@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_affects_exactly_the_pages_that_show_it(warm, kind):
    path, old, new, expected = CHANGES[kind]
    head = edited(BASE, path, old, new)
    assert affected(warm, head) == expected.keys()
    assert not warm.session(head).left_out
    for docname, text in expected.items():
        assert text in text_of(render(warm.session(head), f"docs/{docname}.rst").html)


def test_a_page_that_no_summary_names_any_more_is_gone(warm):
    session = warm.session(edited(BASE, "docs/more/summary.rst", "cups.fill", "cups.stir"))
    made = [name for name in session.inventory("en").documents if name.startswith("made/")]
    assert made == ["made/kettle.cups.stir"]


def test_files_that_come_and_go(warm):
    head = with_files(
        {
            "docs/more/terms.rst": None,
            "docs/more/词汇.rst": "Words\n=====\n",
            "docs/prices/a.dat": None,
            "docs/prices/b.dat": "Free",
            "docs/lid.svg": None,
            "docs/news/1.txt": None,
            "docs/news/2.txt": "Spout widened. ",
            "tools/old.py": "unapproved()\n",
            "tools/new.py": "unapproved()\n",
        },
        BASE,
    )
    session = warm.session(head)
    assert affected(warm, head) == {"index", "more/prices", "boiling", "news"}
    assert text_of(render(session, "docs/news.rst").html) == "Spout widened. approved()"
    index = text_of(render(session, "docs/index.rst").html)
    assert "Words" in index and "Terms" not in index
    assert text_of(render(session, "docs/more/prices.rst").html) == "Prices Free volume"
    assert any("lid.svg" in each.text for each in render(session, "docs/boiling.rst").warnings)
    assert session.themed_file("en", "more/terms.html") is None
    assert "Ten coins" in render(warm.session(BASE), "docs/more/prices.rst").html


def test_blocks_carry_their_file_and_line(warm):
    filling = lines_in(render(warm.session(BASE), "docs/filling.rst").html)
    assert filling["1. Filling"] == (None, 3)
    assert filling["Pour water into Kettle."] == (None, 6)
    assert filling["Never overfill."] == ("docs/parts/caution.rst", 1)
    api = lines_in(render(warm.session(BASE), "docs/more/api.rst").html)
    assert api["Heat the water."] == ("src/kettle/__init__.py", 5)
    assert api["It whistles."] == ("src/kettle/__init__.py", 11)
    assert api["In litres."] == ("src/kettle/__init__.py", 18)
    assert api["Pour it away."] == ("src/kettle/parts.py", 3)


def test_warnings_are_at_their_source_lines(warm):
    head = edited(BASE, "src/kettle/__init__.py", "It whistles.", "It whistles.\n\n        See :ref:`steam`.")
    head = edited(head, "src/kettle/__init__.py", "A kettle.", "A kettle.\n\n    An *open star.\n    ")
    head = edited(head, "docs/parts/caution.rst", "overfill.", "overfill.\n\n.. nothing::")
    head = edited(head, "docs/filling.rst", "|product|.", ":doc:`nowhere`.")
    session = warm.session(with_files({"docs/alone.rst": "Alone\n=====\n"}, head))

    def places(path):
        return {(each.path, each.line) for each in render(session, path).warnings}

    assert places("docs/more/api.rst") == {("src/kettle/__init__.py", 13), ("src/kettle/__init__.py", 20)}
    assert places("docs/filling.rst") == {("docs/parts/caution.rst", 3), ("", 6)}
    assert ["toctree" in each.text for each in render(session, "docs/alone.rst").warnings] == [True]
    assert not render(warm.session(BASE), "docs/more/api.rst").warnings


def test_only_the_duplicates_of_a_clean_build_are_reported(warm):
    head = edited(BASE, "docs/filling.rst", ".. _filling:", "")
    head = edited(head, "docs/boiling.rst", "Boiling\n", ".. _filling:\n\nBoiling\n")
    session = warm.session(edited(head, "docs/twin_a.rst", "Born first", "Born early"))
    counts = [len(render(session, f"docs/{name}.rst").warnings) for name in ("boiling", "twin_a", "twin_b")]
    assert counts == [0, 0, 1]
    session = warm.session(edited(BASE, "docs/twin_b.rst", ".. _twin:", ""))
    assert "See Elder" in text_of(render(session, "docs/twin_b.rst").html)


def test_a_collector_numbers_as_if_for_the_first_time(warm):
    session = warm.session(edited(BASE, "docs/twin_a.rst", "Born first", "Born early"))
    assert "Numbered 1 times" in render(session, "docs/twin_a.rst").html


def test_starting_again_for_a_file_that_only_conf_py_reads_changes_no_other_page(warm):
    head = edited(edited(BASE, "README.md", "Kettles", "Pots"), "src/kettle/cups.py", "a cup", "a mug")
    assert affected(warm, head) == {"more/summary", "made/kettle.cups.fill"}
    assert not warm.session(head).left_out
    assert b"Pots" in warm.session(head).themed_file("en", "boiling.html")


def test_a_file_that_conf_py_excludes_says_so(warm):
    rendered = render(warm.session(BASE), "docs/parts/caution.rst")
    assert (rendered.html, rendered.failure) == ("", None)
    assert "conf.py excludes it" in rendered.notice.en


def test_pictures_are_the_changes_own(warm):
    head = with_files(
        {"docs/spout.svg": PICTURE % b"wide"},
        edited(BASE, "docs/more/links.rst", "See", ".. drawing::\n\nSee"),
    )
    session = warm.session(head)
    assert 'src="spout.svg"' in render(session, "docs/filling.rst").html
    assert session.themed_file("en", "_images/spout.svg") == PICTURE % b"wide"
    assert 'src="data:image/svg+xml;base64,' in render(session, "docs/more/links.rst").html
    assert session.themed_file("en", "_images/copy.svg") == PICTURE % b"wide"


def test_the_themed_site_is_whole(warm):
    session = warm.session(edited(BASE, "docs/filling.rst", "Pour water", "Pour rainwater"))
    page = lxml.html.fromstring(session.themed_file("en", "filling.html"))
    assert "Pour rainwater" in page.text_content()
    needed = [each.partition("?")[0] for each in page.xpath("//script/@src | //link/@href | //img/@src")]
    assert {"_static/alabaster.css", "search.html", "genindex.html"} <= set(needed)
    assert [name for name in needed if session.themed_file("en", name) is None] == []
    assert session.themed_file("en", "_sources/index.rst.txt") == BASE.read("docs/index.rst", 10**6)
    index = session.themed_file("en", "searchindex.js").decode()
    assert "rainwat" in index and "scald" in index
    assert b"Fill a cup" in session.themed_file("en", "_modules/kettle/cups.html")
    assert b"rainwat" not in warm.session(BASE).themed_file("en", "searchindex.js")
    for name in ("../doctrees/environment.pickle", "/etc/hostname", "nothing.html", "", "a\0"):
        assert session.themed_file("en", name) is None


def test_the_inventory_has_what_the_project_defines(warm):
    inventory = warm.session(edited(BASE, "docs/filling.rst", "_filling:", "_pouring:")).inventory("en")
    assert (
        inventory.labels["pouring"] == ("docs/filling.rst", "Filling") and "filling" not in inventory.labels
    )
    assert inventory.documents["made/kettle.cups.fill"].path == "docs/made/kettle.cups.fill.rst"
    assert inventory.objects["kettle.boil"] == "function" and inventory.objects["volume"] == "setting"
    assert {"prices", "setting", "autofunction", "function", "py:class", "note"} <= set(
        inventory.vocabulary.directives
    )
    assert {"setting", "ref", "py:func", "sub"} <= set(inventory.vocabulary.roles)
    assert "product" in inventory.vocabulary.substitutions


def test_a_page_that_stops_sphinx_fails_alone(warm):
    head = edited(
        edited(BASE, "docs/boiling.rst", ".. _lid:", ".. crash::"), "docs/filling.rst", "Pour", "Tip"
    )
    failure = render(warm.session(head), "docs/boiling.rst").failure
    assert failure.code == "page-crashed" and "boiled dry" in failure.message.en
    assert "Tip water" in render(warm.session(head), "docs/filling.rst").html


def test_every_page_is_what_sphinx_build_makes(warm, version, tmp_path):
    head = BASE
    for kind in (
        "title",
        "include",
        "literalinclude",
        "numbering",
        "collector",
        "docstring",
        "generated page",
    ):
        head = edited(head, *CHANGES[kind][:3])
    check_out(head, tmp_path)
    subprocess.run(
        [python_with_sphinx(version), "-m", "sphinx", "-q", "docs", "out"], cwd=tmp_path, check=True
    )

    def text_and_links(html):
        page = lxml.html.fromstring(html)
        return page.text_content().split(), page.xpath("//a/@href | //img/@src")

    assert "Resolved 1 times" in render(warm.session(head), "docs/twin_a.rst").html
    built = sorted((tmp_path / "out").rglob("*.html"))
    assert len(built) > 15
    for file in built:
        name = str(file.relative_to(tmp_path / "out"))
        if name != "more/tasks.html":  # it names the folder that it was built in
            assert text_and_links(warm.session(head).themed_file("en", name)) == text_and_links(
                file.read_bytes()
            )
