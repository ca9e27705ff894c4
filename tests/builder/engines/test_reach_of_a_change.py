"""The built-in engine lists exactly the pages that a real `sphinx-build` makes differently."""

import subprocess
import sys

import lxml.html
import pytest

from builder.core.text import Source
from builder.engines.project.checkouts import check_out
from builder.markup.top_sections import is_one_section
from builder.pipeline import Pipeline, changed_pages
from builder.site.numbered_pages import section_counting
from builder.sources.changes import overlay_changes
from tests.support.sites import encoded, parsed, site_with

pytestmark = pytest.mark.slow


def page(title, body=""):
    return f"{title}\n==========\n\nThis is one of the pages of the manual.\n\n{body}\n"


FILES = {
    "conf.py": """\
extensions = ["myst_parser", "sphinx_design", "sphinx.ext.autosectionlabel", "sphinx.ext.doctest"]
autosectionlabel_prefix_document = True
myst_enable_extensions = ["attrs_block", "deflist", "substitution"]
myst_substitutions = {"clay": "stoneware", "tip": "Use *{{ clay }}*.", "cone": 6, "more": "{ref}`the-guide`"}
myst_heading_anchors = 6
default_role = "any"
exclude_patterns = ["links.rst", "uses/*part.rst"]
primary_domain = "c"
rst_prolog = ".. |guide| replace:: :ref:`the-guide`\\n.. |maker| replace:: Acme\\n"
rst_epilog = ".. include:: /links.rst\\n"
""",
    "links.rst": ".. |name| replace:: Kiln\n.. |full| replace:: The |name|\n.. _Glaze shop: https://a.example/\n",
    "index.rst": page(
        "Home", ".. toctree::\n\n   book\n\n.. toctree::\n   :glob:\n\n   uses/*\n   guide\n   terms"
    ),
    "book.rst": page("Book", ".. toctree::\n   :numbered: 3\n\n   clay\n   twins\n   Hot <fire>\n   notes"),
    "clay.rst": page("Clay", "Wedging\n-------\n\n.. function:: int wedge(void)"),
    "twins.rst": page("Left") + "\n" + page("Right"),
    "fire.rst": page("Fire", "Before\n------\n\nStages\n------\n\n.. toctree::\n\n   bisque"),
    "bisque.rst": page("Bisque", "Too deep\n--------"),
    "notes.md": "---\ntocdepth: 1\nmyst:\n  html_meta: {a: b}\n---\n"
    "# Notes\n\n```sh\n# no heading\n```\n\n## Cones\n",
    "guide.rst": ".. _the-guide:\n\n" + page("Guide"),
    "terms.md": "# Terms\n\n{.glossary}\ncone\n: It bends.\n",
    "uses/guide.rst": page("A", "See |guide|."),
    "uses/full.rst": page("|name|", "|full|, by |maker|."),
    "uses/shop.rst": page("C", "At the `glaze\nshop`_. :material-regular:`settings`"),
    "uses/any.rst": page("D", "`/guide`"),
    "uses/titled.rst": page("E", "`Read on <the-guide>`"),
    "uses/section.rst": page(
        "G", ":ref:`clay:Wedging`\n\n.. testsetup::\n\n   hidden\n\n.. doctest::\n\n   >>> 1"
    ),
    "uses/whole.rst": page("H", ".. include:: zz-part.rst"),
    "uses/zz-part.rst": ".. _shared:\n\nShared\n------\n",
    "uses/others.rst": page("I", ":ref:`shared`, :func:`wedge` and `chat <irc://a.example/kiln>`_."),
    "uses/tip.md": "(tips)=\n# On {{clay}}\n\n{{ tip }}\n\n"
    "Cone {{ cone }}, and not `{{ cone }}`.\n\n## {{ cone }}a\n",
    "uses/anchor.md": "# M\n\n[Cones](tip.md#6a) and {doc}`own`.\n",
    "uses/own.md": "---\nmyst:\n  substitutions: {clay: porcelain}\n---\n"
    "# J {{ clay }}\n\n{{ tip }} {{ more }}\n",
    "uses/tips.rst": page("K", ":ref:`tips`"),
    "uses/named.rst": page("L", ":doc:`full`"),
    "uses/term.md": "# F\n\nA {term}`cone`.\n",
}
CHANGES = {
    "a chapter more": ("twins.rst", "Right\n", "Middle\n======\n\nRight\n"),
    "a section more": ("clay.rst", "Wedging\n", "Digging\n-------\n\nWedging\n"),
    "a section before a toctree": ("fire.rst", "Before\n------\n", ""),
    "a section's own label": ("clay.rst", "Wedging\n", "Kneading\n"),
    "a function of the primary domain": ("clay.rst", "wedge(", "knead("),
    "chapters reordered": ("book.rst", "clay\n   twins", "twins\n   clay"),
    "numbers less deep": ("book.rst", ":numbered: 3", ":numbered: 1"),
    "numbers off": ("book.rst", "   :numbered: 3\n", ""),
    "a title that the prolog and `any` name": ("guide.rst", "Guide\n", "Handbook\n"),
    "a label that they name": ("guide.rst", ".. _the-guide:\n", ""),
    "a substitution within another": ("links.rst", "Kiln", "Oven"),
    "a link of the epilog": ("links.rst", "a.example", "b.example"),
    "a substitution of conf.py": ("conf.py", "Acme", "Zenith"),
    "a number in Markdown": ("conf.py", '"cone": 6', '"cone": 10'),
    "a substitution in Markdown, within another and in a title": ("conf.py", "stoneware", "earthenware"),
    "a substitution of front matter in a title": ("uses/own.md", "porcelain", "china"),
    "a term of a MyST list": ("terms.md", "cone\n", "bar\n"),
}


def reading(body):
    targets = [link.get("href") for link in body.iterfind(".//a[@href]")]
    return "".join(body.text_content().split()), targets


def built(site, folder):
    check_out(site.snapshot, folder)
    options = ["-Q", "-D", "html_permalinks=0", "-D", "html_theme=basic"]
    subprocess.run([sys.executable, "-m", "sphinx", *options, "docs", "out"], cwd=folder, check=True)
    docnames = site.index("en").documents.keys() - {"links", "uses/zz-part"}
    return {
        docname: reading(lxml.html.parse(folder / f"out/{docname}.html").xpath("//*[@role='main']")[0])
        for docname in docnames
    }


@pytest.fixture(scope="module")
def base():
    return site_with(profile="sphinx", base={f"docs/{path}": text for path, text in FILES.items()})


@pytest.fixture(scope="module")
def before(base, tmp_path_factory):
    return built(base, tmp_path_factory.mktemp("before"))


@pytest.fixture(scope="module")
def checker(base):
    with Pipeline(base.profile) as pipeline, pipeline.batch("tests") as checker:
        yield checker


def previewed(checker, site, docnames):
    pages = {each: checker.render(site, checker.page_of(site, "en", each)) for each in docnames}
    return {docname: reading(parsed(each.html)) for docname, each in pages.items()}


def test_every_page_reads_as_it_is_built(checker, base, before):
    assert previewed(checker, base, before) == before
    assert before["bisque"][0].startswith("4.2.1.Bisque")


@pytest.mark.parametrize(("name", "old", "new"), CHANGES.values(), ids=CHANGES)
def test_the_pages_that_differ_are_listed(checker, base, before, tmp_path, name, old, new):
    path = f"docs/{name}"
    head = base.overlaid(encoded({path: FILES[name].replace(old, new)}))
    changes = overlay_changes(base.snapshot.files, {path: head.snapshot.files[path]}, {})
    after = built(head, tmp_path)
    differing = {each for each in after if after[each] != before[each]}
    listed = [*changed_pages(head, base, changes), *checker.affected_pages(head, base, changes)]
    own = name.partition(".")[0]
    assert {head.layout.docname(each.path, "en") for each in listed} - {own} == differing - {own} != set()
    assert previewed(checker, head, differing) == {each: after[each] for each in differing}


@pytest.mark.parametrize(
    ("suffix", "text", "is_one"),
    [
        ("md", "---\ntitle: A\n---\n# A\n\n```sh\n# a comment\n```\n\n## B\n\nC\n-\n", True),
        ("md", "```sh\n# a comment\n```\n\n## A\n\n## B\n", False),
        ("md", "## Foreword\n\n# A\n", False),
        ("md", "A\n=\n\n# B\n", False),
        ("md", "# A\n\n- ```sh\n  a\n  ```\n\n# B\n", False),
        ("md", "<!--\n# Old\n-->\n\n## A\n\n## B\n", False),
        ("rst", ".. Licensed\n..\n.. freely\n\nA\n=\n\nB\n=\n", False),
        ("md", "No title.\n", False),
        ("rst", "===\n A\n===\n\nB\n=\n\nC\n=\n\n::\n\n  ===\n  D\n  ===\n\n----\n\nText.\n", True),
        ("rst", "::\n\n  Code\n  ----\n\nA\n=\n\nB\n=\n", False),
        ("rst", ".. only:: latex\n\n   A\n   =\n\nB\n=\n", False),
        ("rst", ".. toctree::\n\n   b\n\nA\n=\n", False),
    ],
)
def test_a_page_is_taken_for_one_section_only_if_it_is(suffix, text, is_one):
    assert is_one_section(Source(f"a.{suffix}", text)) == is_one


def test_sphinx_reads_only_the_pages_that_decide_a_number(base):
    assert section_counting(base, "en", ["bisque"]) == (
        ["book"],
        ["bisque", "book", "fire", "index", "twins"],
    )
    assert section_counting(base, "en", ["guide"]) == ([], [])


def test_the_same_bytes_may_be_one_section_in_rst_and_two_in_markdown():
    def read_for_the_number(name):
        files = {
            "conf.py": "",
            "index.rst": page("Home", ".. toctree::\n   :numbered:\n\n   first\n   second"),
            name: "One\n===\n\n# Two\n",
            "second.rst": page("Second"),
        }
        site = site_with({f"docs/{path}": text for path, text in files.items()}, "sphinx", {})
        return section_counting(site, "en", ["second"])[1]

    assert read_for_the_number("first.rst") == ["index", "second"]
    assert read_for_the_number("first.md") == ["first", "index", "second"]
