import pytest
from hypothesis import given
from hypothesis import strategies as st

from builder.core.text import Format, Source
from builder.markup.guessing import guess_format
from builder.markup.scan import scan_page
from builder.site.pairing import counterpart, place_of
from builder.site.site import Site
from tests.support.repos import SMALL_SITE
from tests.support.sites import encoded, site_with

PAGE = """.. _First:
.. _`second one`:

======
 标题
======

.. code-block:: rst

    .. _only_shown:

.. _outside: https://example.org
.. _alone:

See :ref:`that <Other  Label>`.

.. py:class:: pkg.Box(x)

    .. py:method:: open()

.. image:: ../a.png
"""


def test_the_scan_finds_what_a_page_offers_and_asks_for():
    scan = scan_page(Source("a.rst", PAGE))
    assert scan.title == "标题"
    assert scan.labels == (("first", 1, "标题"), ("second one", 2, "标题"), ("alone", 13, None))
    assert [each.name for each in scan.objects] == ["pkg.Box", "pkg.Box.open"]
    assert (scan.references, scan.embeds) == (("other label",), ("../a.png",))


def test_a_markdown_title_is_not_taken_from_code_or_front_matter():
    scan = scan_page(Source("a.md", "---\ntitle: x\n---\n```sh\n# comment\n```\n(start)=\n## 起步 ##\n"))
    assert (scan.title, scan.labels) == ("起步", (("start", 7, "起步"),))


PIECES = [
    ".. ",
    "_a:",
    "\n",
    "   ",
    "====",
    "toctree::",
    "py:class:: A",
    "```",
    "{toctree}",
    "(a)=",
    "# ",
    "---",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join), st.sampled_from(list(Format)))
def test_any_text_is_scanned_without_a_crash(text, kind):
    source = Source(f"a{kind}", text)
    assert all(1 <= label.line <= source.text.count("\n") + 1 for label in scan_page(source).labels)


PATHS = [*SMALL_SITE, "docs/api/paddle/twice_en.rst", "docs/api/paddle/twice.rst", "docs/guides/shapes_cn.md"]
TEXTS = [None, "", PAGE, SMALL_SITE["docs/api/paddle/twice_cn.rst"]]


@given(st.lists(st.dictionaries(st.sampled_from(PATHS), st.sampled_from(TEXTS), max_size=3), max_size=3))
def test_an_index_derived_from_another_equals_one_built_afresh(edits):
    derived = site_with()
    for files in edits:
        derived = derived.overlaid(encoded(files))
    fresh = Site(derived.snapshot, derived.profile)
    for language in ("zh", "en"):
        for table in ("documents", "generated", "labels", "objects_by_last_name"):
            assert getattr(derived.index(language), table) == getattr(fresh.index(language), table)
        for asked in (({"cn_shapes"}, set()), *((set(), {path}) for path in PATHS)):
            one, other = (list(site.index(language).pages_referring_to(*asked)) for site in (derived, fresh))
            assert one == other


def test_pages_pair_by_suffix_by_folder_and_with_generated_english():
    def other(site, path):
        found = counterpart(site, place_of(site, path))
        return found and found.address

    site = site_with({"docs/faq.md": "", "docs/faq_en.md": "", "docs/plan.md": "", "docs/plan_cn.md": ""})
    assert other(site, "docs/guides/shapes_en.rst") == "zh/guides/shapes_cn.html"
    assert other(site, "docs/faq.md") == "en/faq_en.html"
    assert other(site, "docs/plan_cn.md") == "en/plan.html"
    assert other(site, "docs/api/paddle/twice_cn.rst") == "en/api/paddle/twice_en.html"
    assert other(site, "docs/guides/start_cn.md") is None
    assert (
        other(site_with({"doc/zh/a.rst": "", "doc/en/a.md": ""}, "sphinx", {}), "doc/zh/a.rst") == "en/a.html"
    )


def test_the_sidebar_follows_toctrees_and_hangs_other_pages_under_their_folders():
    navigation = site_with().navigation("zh")
    assert [entry.title for entry in navigation.breadcrumbs("api/paddle/twice_cn")] == [
        "api",
        "paddle",
        "twice",
    ]
    guides, api = navigation.sidebar("guides/start_cn")
    assert [(entry.title, entry.current) for entry in guides.children] == [
        ("形状规则", False),
        ("起步", True),
    ]
    assert (api.docname, api.children) == ("api/paddle/twice_cn", [])


@pytest.mark.parametrize("lister", ["index", "contents"])
def test_the_sidebar_has_the_captions_of_the_sites_toctrees(lister):
    toctrees = ".. toctree::\n   :caption: Start\n\n   index\n   b\n   a\n\n"
    toctrees += ".. toctree::\n   :caption: More\n\n   c\n"
    files = {f"docs/{name}.rst": f"{name}\n=====\n" for name in ("index", "a", "b", "c")}
    entries = site_with(files | {f"docs/{lister}.rst": toctrees}, "sphinx", {}).navigation("en").sidebar("")
    assert [(each.caption, each.docname) for each in entries[:3]] == [
        ("Start", "b"),
        ("", "a"),
        ("More", "c"),
    ]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (PAGE, ".rst"),
        ("plain", ".rst"),
        ("\ufeff## 标题\r\n", ".md"),
        ("T\n====\n\n::\n\n  x\n# y\n", ".rst"),
    ],
)
def test_the_format_of_a_paste_is_guessed(text, kind):
    assert guess_format(text) == kind
