import pytest

from builder.markup.plain_text import plain_text
from builder.pipeline import Pipeline, pages_to_build
from builder.search import BuiltPage, search, searching
from builder.site import translated_title
from tests.support.catalogs import JA_GUIDE, TRANSLATED_SITE
from tests.support.damage import damage
from tests.support.sites import encoded, site_with

PAGES = {
    "docs/a_cn.rst": "甲\n====\n\n先读\n**数据集**，再用 ``load_data``\\ 训练。\n\n"
    ".. 秘密\n   的话\n\n.. include:: part.txt\n",
    "docs/part.txt": "包含进来的句子。\n",
    "docs/b_cn.md": "# 乙\n\n训练之前先读[数据](https://example.org/address)。<!-- 秘密 -->\n",
    "docs/c_cn.rst": "数据集\n======\n\n一句话。\n",
    "docs/Bag_cn.rst": "Bag\n====\n\n.. py:class:: kit.Bag\n\n   .. py:method:: open()\n\n"
    "fill(n=1)\n::::::::::\n\n装满。\n",
    "docs/d_cn.ipynb": '{"cells": [{"cell_type": "markdown", "source": "# 丁\\n\\n\\u7b14\\u8bb0"}]}',
    "docs/bad_cn.rst": b"\xff",
    "docs/e_cn.rst": "戊\n====\n\nCe\u0301line，ＡＰＩ。\n\n.. include:: bad.txt\n\n"
    "产品是 |名|。\n\n.. |名| replace:: 袋鼠\n",
    "docs/bad.txt": b"\xff",
}


@pytest.fixture(scope="module")
def site():
    return site_with(PAGES, base={})


def found(folder, site, query):
    return [hit.docname for hit in search(folder, site, "zh", query)]


@pytest.mark.parametrize(
    ("query", "docnames"),
    [
        ("先读数据集", ["a_cn"]),
        ("数据集", ["c_cn", "a_cn"]),
        ("再用 ＬＯＡＤ_DATA 训练", ["a_cn"]),
        ("load_da", ["a_cn"]),
        ("训练之前 数据", ["b_cn"]),
        ("包含进来", ["a_cn"]),
        ("笔记", ["d_cn"]),
        ("产品是袋鼠", ["e_cn"]),
        ("秘密", []),
        ("address", []),
        ('"训练" OR NEAR(* -', []),
        ("。", []),
    ],
)
def test_what_a_reader_sees_is_found(tmp_path, site, query, docnames):
    assert found(tmp_path, site, query) == docnames


@pytest.mark.parametrize(
    ("query", "name", "anchor"),
    [("kit.Bag.fill", "kit.Bag.fill", "fill-n-1"), ("bag.open(mode)", "kit.Bag.open", "kit.Bag.open")],
)
def test_a_member_is_found_by_its_dotted_name(tmp_path, site, query, name, anchor):
    [hit] = search(tmp_path, site, "zh", query)
    assert (hit.docname, hit.title, hit.anchor) == ("Bag_cn", name, anchor)


@pytest.mark.parametrize(("query", "match"), [("celine", "Céline"), ("CÉLINE api", "Céline，ＡＰＩ")])
def test_accents_and_width_make_no_difference_and_an_unreadable_part_hides_nothing(
    tmp_path, site, query, match
):
    assert [hit.excerpt[1] for hit in search(tmp_path, site, "zh", query)] == [match]


def test_a_change_costs_only_its_own_pages_and_shows_in_no_other_site(tmp_path, site, monkeypatch):
    assert found(tmp_path, site, "句子") == ["a_cn"]
    changed = site.overlaid(encoded({"docs/part.txt": "换成了别的。\n"}) | {"docs/c_cn.rst": None})
    read, real = [], searching.page_texts
    monkeypatch.setattr(
        searching, "page_texts", lambda *given: read.extend(given[2].values()) or real(*given)
    )
    assert found(tmp_path, changed, "别的") == found(tmp_path, changed, "数据集") == read == ["a_cn"]
    assert found(tmp_path, changed, "句子") == found(tmp_path, site, "别的") == []


@pytest.mark.parametrize(
    ("suffix", "link"),
    [
        ("rst", ":ref:`Glaze`"),
        ("rst", ":doc:`../glaze_cn`"),
        ("md", "{ref}`glaze`"),
        ("md", "{doc}`/glaze_cn`"),
    ],
)
def test_a_reference_is_found_by_the_title_that_it_shows(tmp_path, suffix, link):
    target = ".. _glaze:\n\n上 *釉*\n======\n"
    pages = {"docs/glaze_cn.rst": target, f"docs/a/b_cn.{suffix}": f"乙\n====\n\n先看 {link} 一节。\n"}
    site = site_with(pages, base={})
    assert found(tmp_path, site, "先看上釉一节") == ["a/b_cn"]
    renamed = site.overlaid(encoded({"docs/glaze_cn.rst": target.replace("上", "施")}))
    assert found(tmp_path, renamed, "先看施釉一节") == ["a/b_cn"]
    assert found(tmp_path, renamed, "先看上釉一节") == []


@pytest.mark.parametrize("link", [":ref:`care`", ":doc:`guide/care`"])
def test_a_reference_in_a_translated_page_is_found_by_its_translated_title(tmp_path, link):
    site = site_with({"docs/more.rst": f"More\n====\n\nRead {link} soon.\n"}, "sphinx", TRANSLATED_SITE)
    assert [hit.docname for hit in search(tmp_path, site, "ja", "Read お手入れ soon")] == ["more"]


@pytest.mark.parametrize(
    "directive",
    ["literalinclude:: demo.py\n   :lines: 2\n   :linenos:", "include:: demo.py\n   :start-after: ove"],
)
def test_what_a_page_shows_of_another_file_is_found_and_the_rest_is_not(tmp_path, directive):
    page = f"甲\n====\n\n例子。\n\n.. {directive}\n"
    site = site_with({"docs/a_cn.rst": page, "docs/demo.py": "import stove\nkettle.boil()\n"}, base={})
    changed = site.overlaid(encoded({"docs/demo.py": "import stove\nkettle.pour()\n"}))
    with Pipeline(site.profile) as pipeline:

        def finds(site, query):
            return bool(search(tmp_path, site, "zh", query, pages_to_build(pipeline.checker, site, "zh")))

        assert [finds(site, each) for each in ("例子", "kettle.boil", "stove")] == [True, True, False]
        assert [finds(changed, each) for each in ("kettle.boil", "kettle.pour")] == [False, True]


def test_a_page_that_fails_to_build_is_found_by_its_own_words(tmp_path, site):
    hits = search(tmp_path, site, "zh", "一句话", {"c_cn": BuiltPage("failed", "数据集", lambda: "")})
    assert [hit.docname for hit in hits] == ["c_cn"]


@pytest.mark.parametrize("query", ["kit.Bag.open（）", "kit。Bag。open", "ｋｉｔ．Bag.open()"])
def test_a_name_is_found_as_a_chinese_keyboard_types_it(tmp_path, site, query):
    assert search(tmp_path, site, "zh", query)[0].anchor == "kit.Bag.open"


@pytest.mark.parametrize(
    ("markup", "is_rst", "text"),
    [
        ("A :code:`vector<int>` or :ref:`b <c>`.", True, "A vector<int> or b."),
        ("A {code}`cp <file>` or {ref}`b <c>`.", False, "A cp <file> or b."),
        (".. A comment\n\n   goes on.\n\nText.", True, "Text."),
        (".. role:: hidden\n\n.. contents:: All\n   :depth: 2\n   :local:\n\nText.", True, "All Text."),
        ("```{toctree}\n:numbered:\n:caption: Start\n```", False, "Start"),
        (".. confval:: wait\n   :default: a minute\n   :no-index:", True, "wait a minute"),
        ("In :numref:`Figure %s <flow>`, it turns.", True, "In Figure, it turns."),
        ("It is *very* hot, as a*b*c is.", False, "It is very hot, as a*b*c is."),
        ("..\n\n   A quote.", True, "A quote."),
        ("See [1][the guide](a.md).", False, "See [1]the guide."),
        ("See [it][label] in rows[0][1].", False, "See it in rows[0][1]."),
    ],
)
def test_only_what_a_page_shows_is_indexed(markup, is_rst, text):
    assert plain_text(markup, is_rst) == text


def test_a_method_is_told_from_its_twin_that_works_in_place(tmp_path):
    members = "".join(
        f"{name}(y)\n::::::::\n\n{text}\n\n" for name, text in (("add", "加。"), ("add_", "原地。"))
    )
    site = site_with({"docs/a_cn.rst": f"Bag\n====\n\n.. py:class:: kit.Bag\n\n{members}"}, base={})
    [plain], [in_place] = (search(tmp_path, site, "zh", f"kit.Bag.{name}") for name in ("add", "add_"))
    assert (plain.anchor, in_place.anchor) == ("add-y", "add-y:~:text=add_%28y%29")
    assert in_place.excerpt == ("", "add_", "(y) 原地。")


def test_a_name_with_signs_comes_before_its_letters_alone(tmp_path):
    pages = {
        "docs/a_cn.rst": "conv\n====\n\nC 是通道。\n",
        "docs/b_cn.rst": "乙\n====\n\n从 C 到 Ｃ++ 的路很长。\n",
    }
    first, second = search(tmp_path, site_with(pages, base={}), "zh", "c++")
    assert (first.docname, first.excerpt[1], second.docname) == ("b_cn", "Ｃ++", "a_cn")


def test_an_excerpt_starts_at_no_half_word(tmp_path):
    site = site_with({"docs/a_cn.rst": f"甲\n====\n\ncomplex64、{'数' * 33}句子。\n"}, base={})
    [hit] = search(tmp_path, site, "zh", "句子")
    assert hit.excerpt == (f"…、{'数' * 33}", "句子", "。")


@pytest.mark.parametrize("how", ["emptied", "truncated", "deleted"])
def test_a_damaged_index_is_made_again(tmp_path, site, how):
    found(tmp_path, site, "")
    damage(tmp_path.glob("*.sqlite3"), how)
    assert found(tmp_path, site, "笔记") == ["d_cn"]


def test_an_index_of_too_many_old_texts_is_started_again(tmp_path, site, monkeypatch):
    monkeypatch.setattr(searching, "_MOST_OTHER_TEXTS", 0)
    found(tmp_path, site, "")
    assert found(tmp_path, site.overlaid({"docs/c_cn.rst": None}), "数据集") == ["a_cn"]
    assert "一句话".encode() not in next(tmp_path.glob("*.sqlite3")).read_bytes()


def test_markup_is_left_out_of_the_text():
    rst = ".. _label:\n\n.. note:: See `the guide <https://x.org>`_ and :ref:`this <that>`.\n\n- one\n"
    assert plain_text(rst, is_rst=True) == "See the guide and this. one"
    markdown = "## Hi\n\n```python\nx = 1\n```\n\n![alt](a.png) {ref}`b` <b>&amp;</b> List<int>\n"
    assert plain_text(markdown, is_rst=False) == "Hi x = 1 b & List<int>"


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("```{admonition} Mind the gap\n:class: tip\nHere.\n```\n", "Mind the gap Here."),
        ("```{code-cell} ipython3\nx = 1\n```\n", "x = 1"),
        ("````{note}\n[A](b)\n```c\nf[0](x) &lt;\n```\n````\n\n[C](d)\n", "A f[0](x) &lt; C"),
        ("A\n\n<!--\n```\nold\n```\n-->\n\n- ```sh\n  run\n  ```\n\n[B](c)\n\n```\nd\n```\n", "A run B d"),
        ("<u>下划</u>线<br>换行", "下划线 换行"),
        ("One[^a] two.\n\n[^a]: A footnote.\n[link]: https://x.org\n", "One two. A footnote."),
        ("---\nkernelspec:\n  name: python3\n---\n\nText.\n", "Text."),
        ("Open with `<!--`.\n\nStill here.<!-- not this -->\n", "Open with <!--. Still here."),
        ("See {ref}`the guide <label>` and {class}`~kit.bags.Bag` too", "See the guide and Bag too"),
    ],
)
def test_myst_is_read_as_it_is_shown(markdown, text):
    assert plain_text(markdown, is_rst=False) == text


def test_a_page_is_found_by_its_translation_as_the_change_has_it(tmp_path):
    site = site_with(profile="sphinx", base=TRANSLATED_SITE)
    changed = site.overlaid(encoded({JA_GUIDE: TRANSLATED_SITE[JA_GUIDE].replace("冷たい", "新しい")}))
    assert [hit.docname for hit in search(tmp_path, site, "ja", "冷たい水")] == ["guide/brew"]
    assert [hit.docname for hit in search(tmp_path, changed, "ja", "新しい水")] == ["guide/brew"]
    assert search(tmp_path, changed, "ja", "冷たい水") == []
    [hit] = search(tmp_path, site, "ja", "冷たい水")
    assert (
        hit.title == translated_title(site, "ja", "guide/brew") != site.navigation("ja").titles["guide/brew"]
    )
    assert search(tmp_path, site, "ja", "音を待ち") == []  # fuzzy, so the page does not show it
