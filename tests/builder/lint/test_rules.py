"""What the rules must leave alone, and what their examples are too short to show."""

import pytest

from builder.lint import lint_change
from builder.sources.changes import Change, ChangeKind

API = "docs/api/paddle/nn/Fold_cn.rst"
MARKDOWN = "docs/guides/page_cn.md"
MAPPING = "docs/guides/api_difference/torch.Tensor.fold.md"
API_PAGE = """.. _cn_api_paddle_nn_Fold:

Fold
----

.. py:class:: paddle.nn.Fold(size, pad=(0, 1), rate=1e-05, *args)

{}

参数
::::
    - **size** (int|list(int)) - 窗口的长度，可选值如下：

        - 正数：从头开始。

    - **pad** (tuple，可选) - :math:`(0, 1]` 之外的填充，默认值为 (0, 1)。
    - **rate** (float，可选) - 比例，默认值为 0.00001。

代码示例
::::::::

COPY-FROM: paddle.nn.Fold

方法
::::

reset_(now)
\'\'\'\'\'\'\'\'\'\'\'

**参数**

- **now** (bool) - 是否立即生效。
"""
MAPPING_PAGE = """## [ paddle 参数更多 ]torch.Tensor.fold

### [torch.Tensor.fold](https://example.org/generated/torch.Tensor.fold.html)

```python
torch.Tensor.fold(dim,
                  *, size=(1, 2))
```

### [paddle.fold](https://example.org/api/paddle/fold_cn.html)

```python
paddle.fold(x, axis, size=(1, 2), mode='a,b', name=None)
```

其中 Paddle 相比 PyTorch 支持更多其他参数，具体如下：

### 参数映射

| PyTorch | PaddlePaddle | 备注 |
| --- | --- | --- |
| <font color='red'> dim </font> | axis | 维度，仅参数名不一致。 |
| `size` | size | 大小。 |
| - | mode | 模式，PyTorch 无此参数，Paddle 保持默认即可。 |
"""


def serious(findings):
    return [each.rule for each in findings if each.severity != "hint"]


@pytest.mark.paddle
def test_pages_in_the_house_style_draw_no_error_or_warning(lint):
    assert serious(lint(API_PAGE.format("合并相邻的行。"), API)) == []
    assert lint(MAPPING_PAGE, MAPPING) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "静态图中，输入是 Variable。",
        "计算输入矩阵的转置。",
        "用于张量并行。",
        "兼容旧的 fluid 接口。",
        "返回 paddle.to_tensor 的结果，不是 tensorflow 的。",
        "该 Optimizer 不更新参数。",
        "返回 :math:`x` 的值。",
    ],
)
def test_a_terms_legitimate_uses_are_left_alone(lint, sentence):
    assert serious(lint(API_PAGE.format(sentence), API)) == []


@pytest.mark.parametrize(
    "text",
    [
        "形状为 [批大小, 通道数]，时间是 12:30，版本是 3.0。",
        "取值范围（不含 0）是 (0, 1]。",
        "面积是 x**2 + y**2，即高*宽*深。",
        '星号 "*" 和 (*) 都是普通字符。',
        "（``a``）、``b``，**丙**。",
        "An English sentence, with: ASCII marks (and brackets).",
        "调用 f(float32, int32) 即可。",
        "这里是 _`落点`，见 落点_。",
        "甲\n==\n\n见 甲_ 和 `乙 <https://example.org>`_，再见 乙_。",
        ":math:`\\left( \\frac{a_1^2}{\\text{b_c_d}} \\right]`",
        ".. math::\n\n    \\newcommand{\\own}{1} a &= \\own \\\\\n    b &= \\begin{cases} 1 & x \\end{cases}",
    ],
)
def test_sound_rst_draws_nothing(check, text):
    assert check(text + "\n").findings == ()


@pytest.mark.parametrize(
    "text",
    ["第一行，  \n第二行。", "价格是 \\$5 & 税 \\$6，$2$ 乘 $3x$。", "$a_1 + b_2$ 和 **粗体**紧挨着。"],
)
def test_sound_markdown_draws_nothing(check, text):
    assert check(text + "\n", MARKDOWN).findings == ()


def test_an_unknown_label_comes_with_near_ones_and_english_pages_know_the_generated_labels(lint):
    files = {API: API_PAGE.format("")}
    [finding] = lint("见 :ref:`cn_api_fluid_layers_Fold`。\n", files=files)
    assert "cn_api_paddle_nn_fold" in finding.message.say("zh")
    assert lint("See :ref:`api_paddle_nn_Fold`.\n", "docs/page_en.rst", files) == []
    assert serious(lint("见 :ref:`api_paddle_nn_Fold`。\n", files=files)) == ["unknown-label"]


def test_near_labels_and_files_that_tie_come_in_the_order_of_their_names(lint):
    files = {f"docs/{name}/spot.rst": f".. _example-{name}:\n\n甲\n==\n" for name in "hgfedcba"}
    label, link = lint("见 :ref:`example-z` 和 :doc:`/z/spot`。\n", files=files)
    assert label.message.en.endswith("Did you mean example-a or example-b or example-c?")
    assert link.message.en.endswith("Did you mean docs/a/spot.rst?")


def test_a_name_is_defined_by_an_option_or_inline_target_that_spells_all_of_it(lint):
    text = ".. note::\n    :name: Spot-one\n\n    见 spot-one_、spot_、_`Two` 和 two_。\n"
    assert [(each.rule, each.column) for each in lint(text)] == [("unknown-target", 17)]


def test_a_markdown_link_that_only_a_browser_follows_is_at_most_a_hint_unless_it_is_dead(check):
    text = '<a id="spot"></a>\n\n[甲](a_cn.html#id1)、[乙](#spot)、[丙](gone.html)、[丁](#gone)\n'
    found = check(text, MARKDOWN, {"docs/guides/a_cn.rst": "甲\n==\n"}).findings
    assert serious(found) == ["dead-link", "sphinx"]


def test_a_label_with_no_title_needs_a_text(check):
    files = {"docs/a_cn.rst": ".. _spot:\n\n正文。\n"}
    assert serious(check("见 :ref:`spot`。\n", files=files).findings) == ["unknown-label"]
    assert check("见 :ref:`此处 <spot>`。\n", files=files).findings == ()


@pytest.mark.paddle
def test_a_colon_in_place_of_a_parameters_dash_is_one_finding(lint):
    text = API_PAGE.format("").replace("(bool) - ", "(bool): ")
    assert serious(lint(text, API)) == ["parameter-format"]


@pytest.mark.paddle
def test_a_method_is_checked_against_its_own_signature(lint):
    [finding] = [
        each
        for each in lint(API_PAGE.format("").replace("**now**", "**later**"), API)
        if each.severity != "hint"
    ]
    assert finding.message.en == "The signature has no parameter later. It has now, which is not described."


BASE = {
    "docs/index_cn.rst": "首页\n====\n\n.. toctree::\n\n    a_cn\n\n.. image:: p.svg\n",
    "docs/a_cn.rst": ".. _a:\n\n甲\n==\n",
    "docs/b_cn.md": "见[甲](a_cn.html)和[旧的](long_gone.md)。\n",
    "docs/p.svg": "<svg/>",
}


def test_deleting_files_reports_the_links_that_it_breaks_and_no_older_ones(site_of):
    gone = ["docs/a_cn.rst", "docs/p.svg"]
    site = site_of({path: text for path, text in BASE.items() if path not in gone})
    found = lint_change(site, site_of(BASE), [Change(path, ChangeKind.DELETED, path) for path in gone])
    assert sorted((each.path, each.line, each.column) for each in found) == [
        ("docs/b_cn.md", 1, 6),
        ("docs/index_cn.rst", 6, 5),
        ("docs/index_cn.rst", 8, 12),
    ]


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        (API, API_PAGE.format("").replace("paddle.nn.Fold", "paddle.nn.Crease"), ChangeKind.MODIFIED),
        (API.replace("_cn", "_en"), "Fold\n====\n", ChangeKind.ADDED),
    ],
    ids=["renamed-api", "written-twin"],
)
def test_a_change_that_ends_a_generated_label_reports_the_pages_that_use_it(site_of, path, text, kind):
    base = {API: API_PAGE.format(""), "docs/page_en.rst": "See :ref:`api_paddle_nn_Fold`.\n"}
    change = Change(path, kind, path if path in base else None)
    found = lint_change(site_of(base | {path: text}), site_of(base), [change])
    assert [each.path for each in found if each.rule == "broken-by-change"] == ["docs/page_en.rst"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("README.md", "# 说明\n"),
        ("docs/c_cn.rst", ":orphan:\n\n丙\n==\n"),
        ("docs/c_cn.rst", ".. galley-disable-file page-in-no-toctree\n"),
        pytest.param(MAPPING, MAPPING_PAGE, marks=pytest.mark.paddle),
    ],
)
def test_some_new_files_need_no_toctree(site_of, path, text):
    assert (
        lint_change(site_of(BASE | {path: text}), site_of(BASE), [Change(path, ChangeKind.ADDED, None)]) == []
    )


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        ("公式为\n.. math::\n    a = b\n", "missing-blank-line", 2),
        ("有两种模式\n- 训练\n- 推理\n", "missing-blank-line", 2),
        ("参数如下。\n\n\u3000\u3000- 甲\n\u3000\u3000- 乙\n", "bad-indentation", 3),
        (".. py::function:: fold(x)\n", "mistyped-directive", 1),
        (".. py：class:: Fold(x)\n", "mistyped-directive", 1),
    ],
)
def test_a_block_that_is_not_drawn_is_one_finding_on_its_first_line(check, text, rule, line):
    assert [(each.rule, each.line) for each in check(text).findings] == [(rule, line)]


def test_a_directive_after_a_list_that_runs_into_the_same_paragraph_is_reported_too(check):
    findings = check("参数如下：\n- 甲\n- 乙\n然后是公式\n.. math::\n    a = b\n").findings
    assert {("missing-blank-line", 2), ("bad-indentation", 6)} <= {
        (each.rule, each.line) for each in findings
    }


@pytest.mark.parametrize("line", ["这一段。", "- 鲁迅", "* 表示必填。"])
def test_a_paragraph_may_open_with_full_width_spaces(check, line):
    assert check(f"上一段。\n\n\u3000\u3000{line}\n").findings == ()
