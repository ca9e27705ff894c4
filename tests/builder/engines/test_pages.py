import json

import pytest

from builder.engines.builtin.protocol import Work
from builder.pipeline.checking import Checker
from tests.support.sites import encoded, links, parsed, site_with


def lines_of(html, tag):
    return {each.text_content().strip(): int(each.get("data-line")) for each in parsed(html).iter(tag)}


def test_references_are_answered_from_the_index(render):
    outcome = render(":ref:`CN_Shapes` :doc:`start_cn` :py:func:`paddle.twice` :ref:`nowhere`\n")
    assert links(outcome.html) == [
        ("形状规则", "shapes_cn.html#cn-shapes"),
        ("起步", "start_cn.html"),
        ("paddle.twice()", "../api/paddle/twice_cn.html#paddle.twice"),
    ]
    assert [(each.line, each.text) for each in outcome.warnings] == [(1, "undefined label: 'nowhere'")]


def test_a_chinese_label_and_a_title_with_markup_come_out_as_sphinx_makes_them(render):
    other = "总览\n====\n\n.. _用法:\n\n``x`` 的 *用法*\n----------------\n"
    assert links(render(":ref:`用法`", files={"docs/other.rst": other}).html) == [
        ("x 的 用法", "../other.html#id2")
    ]


def test_a_toctree_shows_other_pages_to_its_depth(render):
    outcome = render(
        "目录\n====\n\n.. toctree::\n   :maxdepth: 2\n   :glob:\n\n   sta*\n   另名 <shapes_cn>\n"
    )
    assert links(outcome.html) == [
        ("起步", "start_cn.html"),
        ("安装", "start_cn.html#id2"),
        ("另名", "shapes_cn.html"),
    ]


def test_an_english_page_can_use_the_labels_of_generated_pages(render):
    outcome = render(".. note:: :ref:`api_paddle_twice`", "docs/page_en.rst")
    assert links(outcome.html) == [("twice", "api/paddle/twice_en.html#api-paddle-twice")]
    assert "Note" in outcome.html


def test_markdown_has_tables_math_html_and_both_kinds_of_link(render):
    text = (
        "## 低于一级\n\n| a |\n| - |\n| b |\n\n$x_1 + y_1$ <font color='red'>红</font>\n\n"
        "[一](./start_cn.md#安装) [二](shapes_cn.html)\n"
    )
    outcome = render(text, "docs/guides/page.md")
    page = parsed(outcome.html)
    assert (outcome.title, outcome.warnings) == ("低于一级", ())
    assert [page.findtext(".//td/p"), page.findtext(".//font")] == ["b", "红"]
    assert page.find_class("math")[0].text == r"\(x_1 + y_1\)"
    assert links(outcome.html) == [("一", "start_cn.html#id2"), ("二", "shapes_cn.html")]


def test_a_notebook_shows_its_saved_output_on_the_lines_of_its_file(render):
    cells = [
        {"cell_type": "markdown", "source": ["# 教程\n", "\n", "正文"]},
        {"cell_type": "code", "source": "print(6 * 7)", "outputs": [{"text": ["saved ```\n"]}]},
    ]
    text = json.dumps({"cells": cells}, indent=1, ensure_ascii=False)
    html = render(text, "docs/tour.ipynb").html
    assert [each.text_content() for each in parsed(html).iter("pre")] == ["print(6 * 7)\n", "saved ```\n"]
    assert "正文" in text.split("\n")[lines_of(html, "p")["正文"] - 1]


def test_a_fence_ends_with_its_notebook_cell(render):
    cells = [{"cell_type": "markdown", "source": each} for each in ("# 甲\n\n~~~~\nx", "- ```\n  y", "## 乙")]
    page = parsed(render(json.dumps({"cells": cells}), "docs/tour.ipynb").html)
    assert ([each.text_content().strip() for each in page.iter("pre")], page.findtext(".//h2")) == (
        ["x", "y"],
        "乙",
    )


def test_lines_are_the_authors_after_copy_from_and_in_tables(render):
    text = (
        "标题\n====\n\nCOPY-FROM: paddle.twice\n\n之后 :ref:`gone`\n\n"
        '.. csv-table::\n   :header: "头"\n\n   "甲", "乙"\n   "丙", "丁"\n\n+---+\n| g |\n+---+\n'
    )
    outcome = render(text)
    assert lines_of(outcome.html, "h1") == {"标题": 1}
    assert {"之后 gone": 6, "甲": 11, "丁": 12, "g": 15}.items() <= lines_of(outcome.html, "p").items()
    assert [each.line for each in outcome.warnings] == [6]


@pytest.mark.parametrize("path", ["docs/p.rst", "docs/中文 文件.md"])
def test_a_file_reads_the_same_however_it_was_saved(render, path):
    text = "标题\n====\n\n一\u2028二\n\n三\n"
    clean = render(text, path)
    assert lines_of(clean.html, "p")["三"] == 6
    assert render("\ufeff" + text.replace("\n", "\r\n"), path) == clean


def test_no_script_survives(render):
    hostile = (
        "<script>alert(1)</script><img src=x onerror=alert(1)><a href='javascript:alert(1)'>a</a>"
        "<a href=' data:text/html,alert'>b</a><iframe src=alert></iframe><svg onload=alert(1)></svg>"
        "<p style='position:fixed;color:red'>kept</p>\n\n[c](javascript:alert(1))"
    )
    page = parsed(render(hostile, "docs/p.md").html)
    assert {each.tag for each in page.iter()} <= {"div", "img", "a", "p", "span"}
    assert not [value for each in page.iter() for value in each.values() if "alert" in value]
    assert page.xpath("//p[text()='kept']/@style") == ["color:red"]


@pytest.mark.parametrize(
    ("path", "content", "code"),
    [
        ("docs/p.rst", "好\n中文".encode("gbk"), "not-utf8"),
        ("docs/p.ipynb", '{"cells": 3}', "bad-notebook"),
        ("docs/p.rst", "".join(f"{' ' * depth}deep\n\n" for depth in range(600)), "too-deep"),
        ("docs/p.md", "<ul><li>" * 50_000, "too-deep"),
        ("docs/p.md", "<div/>" * 600, "too-deep"),
        ("docs/p.md", "<div>" + "&" * 20_001, "too-large"),
        ("docs/p.md", f"<div title='{'°' * 20_001}'>", "too-large"),
        ("docs/p.rst", "x" * (4 * 2**20 + 1), "too-large"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_page_that_cannot_be_built_names_the_cause(render, path, content, code):
    outcome = render(content, path)
    assert outcome.failure.code == outcome.findings[0].rule == code


def test_a_cached_page_is_built_again_only_when_an_answer_changes(renderer, monkeypatch):
    path, site = "docs/p.rst", site_with({"docs/p.rst": "缓存 :ref:`cn_shapes`"})
    children, start_child = [], renderer.parent.child
    monkeypatch.setattr(renderer.parent, "child", lambda: children.append(1) or start_child())

    def title(files):
        return links(Checker(renderer).check(site.overlaid(encoded(files)), path, Work.RENDER).html)[0][0]

    assert title({}) == title({"docs/unrelated.rst": "别的"}) == "形状规则"
    assert len(children) == 1
    assert title({"docs/guides/shapes_cn.rst": ".. _cn_shapes:\n\n新名\n====\n"}) == "新名"


def test_a_page_leaves_nothing_for_the_next_in_its_child(renderer):
    first = ".. role:: mine\n\n.. default-role:: math\n\n.. currentmodule:: m\n\n.. _own:\n\n甲\n==\n"
    second = ":mine:`a` `b` :ref:`own`\n\n.. py:function:: f()\n"
    with renderer.batch("one owner") as batch:
        Checker(batch).check(site_with({"docs/a.rst": first}), "docs/a.rst")
        after = Checker(batch).check(site_with({"docs/b.rst": second}), "docs/b.rst")
    assert after == Checker(renderer).check(site_with({"docs/b.rst": second}), "docs/b.rst")
    assert len(after.warnings) == 2


def test_text_that_is_not_utf8_is_reported_on_its_line(render):
    [finding] = render("Title\n=====\n\ncafé\n".encode("latin-1"), "docs/p.rst").findings
    assert (finding.rule, finding.line) == ("not-utf8", 4)
