"""Text that a careful author could write: --fix leaves it, and what Sphinx accepts is no fault."""

from dataclasses import replace

import pytest

from builder.core.text import Source
from builder.lint import apply_fixes
from builder.lint.cap import MOST_FINDINGS

RST, MARKDOWN = "docs/guides/page_cn.rst", "docs/guides/page_cn.md"
ENGLISH_RST, ENGLISH_MARKDOWN = "docs/guides/page_en.rst", "docs/guides/page_en.md"
API = "docs/api/paddle/fold_cn.rst"
API_OPENING = ".. _cn_api_paddle_fold:\n\nfold\n----\n\n.. py:function:: paddle.fold(x)\n\n"
MAPPING = "docs/guides/api_difference/torch.fold.md"


def serious(findings):
    return [each.rule for each in findings if each.severity != "hint"]


def accepted(text, path, findings):
    return apply_fixes(Source(path, text), [replace(each, fix=each.suggestion) for each in findings])


@pytest.mark.parametrize("path", [RST, MARKDOWN])
@pytest.mark.parametrize(
    "text",
    [
        "日志在 E:\\app日志\\第3天 里面。",
        "日志在/var/应用v3/今天里面。",
        "数据在训练集v2/images里面。",
        "请打开预算2040.csv。",
        "请打开报告.终稿.docx 文件。",
        "发信到 张三a@例子.cn 即可。",
        "把变量_a1和--输出dir都去掉。",
        "打开 数据集v2 目录。",
        "点击“导出PDF”，不要写“您好,”。",
        "见《深入GPU编程》。",
        "把<你的token>换掉。",
        "格式为主机:端口。",
        "形状是(高,宽)。",
        "调用对象.方法即可。",
        "好的:)",
        "步骤一.",
        "正则是[中a-z]。",
        "全角的Ａ比较宽。",
        "姓名：\u3000张三",
        "论文 Rise of 飞桨, an Overview 讲过。",
    ],
)
def test_prose_that_may_be_meant_letter_for_letter_gets_only_suggestions(lint, fix, path, text):
    text += "\n"
    assert fix(text, path) == text
    assert accepted(text, path, lint(text, path)) != text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (MARKDOWN, "## 二.安装\n\n第 3 步. 重启。"),
        (MARKDOWN, "太好了:rocket:，约&frac12;个。"),
        (MARKDOWN, "见下图![甲][a]\n\n[a]: https://example.org/a.png"),
        (MARKDOWN, "欢迎 {{ 产品A }}。"),
        (MARKDOWN, ":作者: 张三"),
        (MARKDOWN, "<div><pre>\n\n您有3个\n\n</pre></div>"),
        (MARKDOWN, "第一行。\xa0  \n第二行。"),
        (MARKDOWN, "---\ntitle: |\n  第1步 \n---\n\n正文。"),
        (MARKDOWN, "买一件T恤去唱卡拉OK。"),
        (MARKDOWN, "Sphinxは文書を作るAPIです。"),
        (MARKDOWN, "The word 你好,世界 is split in two at the comma, and 飞桨API is not."),
        (ENGLISH_MARKDOWN, "Clauses end at “，”.\n\nExample input: 先走，再说。 Output: two clauses."),
        (ENGLISH_MARKDOWN, "Here x ** y ** z binds right, and ` is a backtick.\nPieces such as\n##ing join."),
        (ENGLISH_RST, "Write ``:doc:`x```, ```y```, ````z```` or ```a <b>`_``."),
        (RST, "写成 ``:doc:`路径``` 即可。"),
        (ENGLISH_RST, "It came out late (Oct.\n2040) and was named by J.\nA. Smith."),
        (ENGLISH_RST, "It is done.\n- Or so we thought, at least."),
        (ENGLISH_RST, "See :external+py:std:ref:`x <y>`, :math:numref:`e` and :literal:`a\\ `."),
        (ENGLISH_RST, "See `vector<int>`_ and `\\<b\\>`_.\n\n.. _vector<int>:\n.. _<b>: https://example.org"),
        (ENGLISH_RST, "Note: file: ``a.txt`` is read."),
        (ENGLISH_RST, "... warning: this goes on."),
        (ENGLISH_RST, ".. glossary::\n\n   one\n   other\n      The same thing."),
        (ENGLISH_RST, ".. only:: html\n\n   Title\n   -----\n\n   Text."),
        (ENGLISH_RST, "1. **Was the change announced early enough?**\n     Read the list first."),
    ],
)
def test_sound_text_draws_nothing(lint, path, text):
    assert lint(text + "\n", path) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (RST, ".. note: 先问问供应商。"),
        (RST, ".. warning::先别公开。"),
        (RST, ".. code-block: python\n\n    secret()"),
        (RST, "..\xa0先别公开。"),
        (RST, ".. notes:: 来自扩展。"),
        (RST, ".. note::\n\n这一段未必是它的内容。"),
        (RST, ".. note:: 这一句话\n还没有说完。"),
        (RST, "很长的标题被写成\n了两行\n========"),
        (RST, "联系人是张**、李**等。"),
        (RST, "结果是长**2 + 宽**2。"),
        (RST, "他说``你好''和``再见''。"),
        (RST, ":作者: 张三A\n\n标题\n===="),
        (RST, "术语 : 分类\n    说明。"),
        (RST, "返回：data：`x`。"),
        pytest.param(API, API_OPENING + "调用之前请\n注意：输入不能为空。", marks=pytest.mark.paddle),
        pytest.param(API, API_OPENING + "读取 Environment Variable 的值。", marks=pytest.mark.paddle),
        pytest.param(
            API, API_OPENING + "参数\n::::\n\n- **x** (int) -1 表示全部。", marks=pytest.mark.paddle
        ),
        pytest.param(
            MAPPING,
            "## [ 参数完全一致 ]torch.fold\n\n| PyTorch | Paddle | 备注 |\n|-|-|-|\n| x | | 输入。 |",
            marks=pytest.mark.paddle,
        ),
        (ENGLISH_RST, "It`s fine and that`s all."),
        (ENGLISH_RST, "Markdown has [links](https://example.org) like this."),
        (ENGLISH_RST, "A long\u200bname may wrap."),
        (ENGLISH_RST, "It costs\n-\xa0in theory, nothing."),
        (ENGLISH_RST, "Some words\n***"),
        (ENGLISH_MARKDOWN, "##Channel is its name."),
    ],
)
def test_markup_that_may_be_meant_gets_only_suggestions(lint, fix, path, text):
    text += "\n"
    assert fix(text, path) == text
    assert accepted(text, path, lint(text, path)) != text


def test_a_description_that_runs_on_gets_no_full_stop_in_its_middle(fix):
    text = API_OPENING + "参数\n::::\n\n- **x** (int) - 输入的\n 长度。\n"
    assert fix(text, API).endswith("输入的\n  长度。\n")


@pytest.mark.parametrize("comment", ["NOTE: Ask first.", "todo: rewrite", "Warning: keep in step."])
def test_a_remark_in_a_comment_is_a_hint(lint, comment):
    assert [each.severity for each in lint(f".. {comment}\n", ENGLISH_RST)] == ["hint"]


def test_the_usual_mistakes_beside_doubtful_text_are_still_fixed(fix):
    text = "调用paddle.abs函数, 默认值:None，见“图A”和第2节，再读 `用CSV <https://example.org>`_。\n"
    assert (
        fix(text)
        == "调用 paddle.abs 函数，默认值：None，见“图A”和第 2 节，再读 `用 CSV <https://example.org>`_。\n"
    )


def test_a_flood_of_suggestions_hides_no_fix(fix):
    flood = "“您”\n\n" * (MOST_FINDINGS + 1)
    assert fix(flood + "您。\n") == flood + "你。\n"


@pytest.mark.parametrize(
    ("path", "text", "files"),
    [
        (RST, ".. glossary::\n\n   用CSV\n   读PNG\n      说明。\n", {}),
        (RST, "见 `用CSV <https://example.org>`_，再见 `用CSV`_。\n", {}),
        (RST, "用CSV\n=====\n\n.. _别名: 用CSV_\n", {}),
        (RST, "用CSV\n=====\n\n.. include:: a.inc\n", {"docs/guides/a.inc": "见 `上文 <用CSV_>`_。\n"}),
        (RST, "用CSV\n=====\n", {"docs/a_cn.rst": "见 :ref:`用CSV`。\n"}),
        (RST, "用CSV\n=====\n", {"docs/a_cn.rst": "见 :ref:`此处 <guides/page_cn:用CSV>`。\n"}),
        (MARKDOWN, "# 用CSV\n\n[上文](#%E7%94%A8csv)\n", {}),
        (MARKDOWN, "# 用CSV\n", {"README.md": "[见](docs/guides/page_cn.md#用csv)\n"}),
    ],
)
def test_text_that_a_link_names_is_not_reworded(lint, path, text, files):
    found = [each for each in lint(text, path, files) if each.rule == "cjk-latin-spacing"]
    assert found
    assert not any(each.fix or each.suggestion for each in found)


@pytest.mark.parametrize(
    ("text", "line", "drawn"),
    [
        (".. include:: a.inc\n\n先装|工具A|再用。\n", 3, "先装扳手再用"),
        (".. include:: a.inc\n\n先装 |工具A|再用。\n", 3, "先装 扳手再用"),
        (".. include:: <isonum.txt>\n\n版权|copy|所有。\n", 3, "版权©所有"),
        ("结论[2]_成立。\n\n.. [2] 出处。\n", 1, "footnote-reference"),
        ("结论 [#注]_成立。\n\n.. [#注] 出处。\n", 1, "footnote-reference"),
    ],
)
def test_a_defined_name_that_touches_chinese_is_flagged_and_mended(check, fix, text, line, drawn):
    files = {"docs/guides/a.inc": ".. include:: b.inc\n", "docs/guides/b.inc": ".. |工具A| replace:: 扳手\n"}
    assert (line, "glued-markup") in [(each.line, each.rule) for each in check(text, RST, files).findings]
    mended = check(fix(text, RST, files), RST, files)
    assert mended.findings == ()
    assert drawn in mended.html


def test_bars_and_brackets_around_an_undefined_name_are_text(lint):
    assert lint("取|x|的值和下标[1]_的值。\n") == []


def test_a_macro_may_be_defined_in_an_included_file(lint):
    files = {"docs/guides/a.inc": ".. math::\n\n    \\newcommand{\\cost}{C}\n"}
    assert lint(".. include:: a.inc\n\n:math:`\\cost`\n", RST, files) == []
    assert serious(lint(".. include:: a.inc\n\n:math:`\\coat`\n", RST, files)) == ["broken-formula"]


@pytest.mark.parametrize("text", ["月付 $3，年付 $30。", "Set $HOME and $PATH.", "From 5$ to 8$."])
def test_two_dollar_signs_that_make_a_formula_by_accident_get_a_hint(check, text):
    [finding] = check(text + "\n", MARKDOWN).findings
    assert (finding.severity, finding.fix) == ("hint", None)
    assert text in check(accepted(text + "\n", MARKDOWN, [finding]), MARKDOWN).html


def test_front_matter_gets_one_hint_for_what_the_preview_ignores(check):
    assert check("---\nmyst:\n  html_meta:\n    keywords: 甲,b\n---\n\n正文。\n", MARKDOWN).findings == ()
    text = "---\nmyst:\n  enable_extensions: [substitution]\n  substitutions: {a: b}\n---\n\n{{ a }}\n"
    [finding] = check(text, MARKDOWN).findings
    assert finding.severity == "hint"
    assert "does not expand" in finding.message.en


def nested_list(depth):
    return "".join(f"{'  ' * level}- 第 {level + 1} 层\n" for level in range(depth))


def test_a_list_ten_deep_is_reported_and_the_page_is_drawn_and_linted_whole(check, lint):
    assert lint(nested_list(9), MARKDOWN) == []
    outcome = check(nested_list(12) + "\n您好。\n", MARKDOWN)
    assert [(each.line, each.rule) for each in outcome.findings] == [(10, "deep-nesting"), (14, "term-nin")]
    assert "第 12 层" in outcome.html
    assert "您好" in outcome.html


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        (MARKDOWN, nested_list(60), [10, 50]),
        (MARKDOWN, "> " * 20 + "深。\n", [1]),
        (MARKDOWN, "```{note}\n" + nested_list(10) + "```\n", [11]),
        (RST, "- " * 30 + "深。\n", [1]),
    ],
    ids=["list", "quotation", "directive", "rst"],
)
def test_any_nesting_that_is_cut_is_reported(lint, path, text, lines):
    assert [each.line for each in lint(text, path) if each.rule == "deep-nesting"] == lines


@pytest.mark.paddle
def test_a_mapping_page_may_differ_only_in_how_the_api_is_called(lint, fix):
    text = "## [ 仅 API 调用方式不一致 ]torch.fold\n"
    assert lint(text, MAPPING) == []
    assert fix(text.replace("仅 API", "api"), MAPPING) == text


@pytest.mark.parametrize(
    ("text", "glued"),
    [
        ("见Python_官网。", ["Python_"]),
        ("见 python_（官网）和手册_的说明。", ["python_", "手册_"]),
        ("见 Python_ 官网，以及 python_version。", []),
        ("见 CPython_官网、``Python_官网`` 和 Python_教程.pdf。", []),
        ("见 Go_官网和 setup_脚本。", []),
    ],
)
def test_a_glued_link_name_is_reported_only_where_the_page_gives_it_an_address(lint, text, glued):
    targets = ".. _Python: https://python.org\n.. _手册: https://example.org\n\n.. _setup:\n\n完。\n"
    found = [each for each in lint(f"{text}\n\n{targets}") if each.rule == "glued-markup"]
    assert [text[each.column - 1 : each.end_column - 1] for each in found] == glued


@pytest.mark.parametrize("suffix", ["rst", "md"])
@pytest.mark.parametrize(
    ("text", "severity"),
    [("It is Python`s own.", "hint"), ("It is kiln` here.", "error"), ("It is `kiln.", "error")],
)
def test_a_backtick_for_an_apostrophe_is_only_a_hint(check, suffix, text, severity):
    [finding] = check(f"{text}\n", f"docs/guides/page_en.{suffix}").findings
    assert (finding.rule, finding.severity) == ("unclosed-markup", severity)
