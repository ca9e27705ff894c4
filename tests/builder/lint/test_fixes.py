import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.lint_fixes import harms, judge
from builder.core.text import Source
from builder.engines.builtin.protocol import Work
from builder.lint import apply_fixes
from builder.markup.rst_tables import width
from builder.site.pages import page_at

RST, MARKDOWN = "docs/guides/page_cn.rst", "docs/guides/page_cn.md"
API = "docs/api/paddle/fold_cn.rst"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("=====\n用CSV\n=====\n", "======\n用 CSV\n======\n"),
        ("用A和B\n======\n", "用 A 和 B\n=========\n"),
        (
            "+-------+---+\n| 用CSV | b |\n+=======+===+\n| 跨两列    |\n+-----------+\n",
            "+--------+---+\n| 用 CSV | b |\n+========+===+\n| 跨两列     |\n+------------+\n",
        ),
        ("+---------+\n| 用CSV   |\n+---------+\n", "+---------+\n| 用 CSV  |\n+---------+\n"),
        ("=====  ==\n用CSV  用A\nb      c\n=====  ==\n", "======  ==\n用 CSV  用 A\nb       c\n======  ==\n"),
    ],
)
def test_a_fix_realigns_the_underline_or_table_that_it_touches(fix, check, before, after):
    assert fix(before) == after
    assert check(after).warnings == ()


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("见:ref:`nowhere`。\n", "glued-markup"),  # it would become a dead reference
        ("用法\n====\n\n用CSV\n-----\n\n见 `用CSV`_。\n", "cjk-latin-spacing"),  # the title is a target
        (".. code-block:: text\n\n    code \n", "trailing-whitespace"),
        ("见 `甲<https://example.org/1>`_ 和 `甲 <https://example.org/2>`_。\n", "malformed-link"),
        ("如下：\n1. 甲\n2. 乙\n正文。\n", "missing-blank-line"),  # the list would end badly
        ("- :ref:`none`甲\n :math:`x`\n", "bad-indentation"),  # the role would swallow the formula
        ("- :ref:`none`a\n 乙``b``（\n", "bad-indentation"),  # and the code, once that has its spaces
        (".. note::\n\t:class: a\n\n正文。\n", "empty-directive"),  # the text would not line up
        ("a,中b_``c``\n", "glued-markup"),  # with the space that 中b needs, b_ would be a link
        ("a,中b__``c``\n", "glued-markup"),
        (".. note: **\n", "mistyped-directive"),  # its body would be broken markup
        (".. note: ****\n", "mistyped-directive"),
        ("+---+---+\n| 跨两列了 |\n+---+---+\n", "malformed-table"),
    ],
)
def test_a_fix_is_withheld_where_it_would_do_harm(lint, text, rule):
    assert [each.fix for each in lint(text) if each.rule == rule] == [None]


def test_a_markdown_heading_keeps_an_anchor_that_something_links_to(fix):
    assert fix("# 用CSV\n", MARKDOWN) == "# 用 CSV\n"
    assert fix("# 用CSV\n\n[上文](#用csv)\n", MARKDOWN).startswith("# 用CSV\n")
    assert fix("# 用CSV\n", MARKDOWN, {"docs/guides/a.md": "[见](page_cn.md#用csv)\n"}) == "# 用CSV\n"


def test_a_formula_after_a_stray_dollar_is_left_alone(fix):
    assert fix("见 $$x_{中1}$。\n", MARKDOWN) == "见 $$x_{中1}$。\n"


def test_code_is_left_alone_after_a_quoted_literal_block_that_ends_early(fix):
    assert "    用CSV\n" in fix("如下::\n\n> 引文\n再如::\n\n    用CSV\n")


def test_a_bullet_keeps_its_space_while_its_list_is_set_apart(fix):
    assert fix("如下：\n- 甲\n- :乙\n") == "如下：\n\n- 甲\n- ：乙\n"


def test_of_two_fixes_that_meet_only_the_first_goes_in_at_once(lint):
    text = "用A和B\n======\n"
    assert apply_fixes(Source(RST, text), lint(text)) == "用 A 和B\n========\n"


def test_a_file_with_mixed_line_endings_keeps_each(fix):
    assert fix("甲A\r\n\n如下：\r\n- 乙\n") == "甲 A\r\n\n如下：\r\n\n- 乙\n"


def test_the_judge_of_fixes_sees_each_kind_of_harm(check):
    before = check("::\n\n    code\n\n:math:`x`\n")
    assert len(list(harms(before, check("::\n\n    other\n\n:math:`y` ``z\n")))) == 3


WORDS = [
    *("读取", "文件", "您", "CSV", "32", "x_", "a_b", "float32", "int64", "该OP", "tensor", "1.", "**"),
    *",.:;，。：（）()*`_|-$\\",
    " ",
    " ",
    "https://example.org/a,中b",
]
RST_WORDS = [
    *WORDS,
    "``a,您b``",
    ":math:`x_{中1}`",
    "**粗A**",
    "*斜*",
    ":ref:`none`",
    ":math: `y`",
    "`甲 <https://example.org/您>`_",
]
MARKDOWN_WORDS = [
    *WORDS,
    "`a,您b`",
    "$x_{中1}$",
    "**粗：**",
    "*斜*",
    "[甲A](https://example.org/您)",
    "<b>",
    "</b>",
]


def phrases(words):
    return st.lists(st.sampled_from(words), min_size=1, max_size=7).map("".join).map(str.strip).filter(bool)


def grid(cells):
    border = "+" + "+".join("-" * (width(cell) + 1) for cell in cells) + "+"
    return f"{border}\n|{'|'.join(f' {cell}' for cell in cells)}|\n{border}"


def blocks(words, templates):
    return st.builds(str.format, st.sampled_from(templates), phrases(words), phrases(words))


RST_BLOCKS = st.one_of(
    blocks(
        RST_WORDS,
        ["{}", "{}\n{}", "{}\n    {}", "- {}\n- {}", "- {}\n {}", "{}\n======", "如下：\n- {}", "{} "],
    ),
    blocks(RST_WORDS, [".. note::\n{}", ".. note: {}", ".. note::\n\t{}", '.. csv-table::\n\n   "{}", "{}"']),
    blocks(RST_WORDS, [".. code-block:: text\n\n    {}\n      {} ", ".. math::\n    {}", "{}::\n\n    {}"]),
    blocks(RST_WORDS, ["参数：\n    - x (int): {}", "返回：{}", "**注意**：{}", "代码示例\n::::"]),
    st.lists(phrases(RST_WORDS), min_size=1, max_size=3).map(grid),
)
MARKDOWN_BLOCKS = blocks(
    MARKDOWN_WORDS,
    [
        "{}",
        "{}\n{}",
        "## {}",
        "##{}",
        "- {}\n- {}",
        "> {}",
        "{} ",
        "```\n{} \n```",
        "$$\n{}\n$$",
        "    {}",
        "| {} |\n| --- |\n| {} |",
    ],
)


def pages(path, opening, blocks):
    parts = st.lists(
        st.tuples(blocks, st.sampled_from(["\n\n", "\n\n", "\n"])).map("".join), min_size=1, max_size=4
    )
    return parts.map(lambda parts: (path, opening + "".join(parts)))


PAGES = st.one_of(
    pages(RST, "", RST_BLOCKS),
    pages(API, "fold\n----\n\n.. py:function:: paddle.fold(x=1)\n\n", RST_BLOCKS),
    pages(MARKDOWN, "", MARKDOWN_BLOCKS),
)


@settings(max_examples=120)
@given(PAGES)
def test_fixing_adds_no_sphinx_warning_alters_no_code_or_formula_and_is_done_in_one_run(
    site_of, checker, page
):
    path, text = page
    site = site_of({path: text})
    fixed = checker.check(site, path, Work.FIX).fixed
    assert judge(checker, site, page_at(site, path), site_of({path: fixed}), fixed).harms == ()
