"""A mapping page against the package, its own table and its examples; and labels on older branches."""

import pytest

from builder.lint import lint_page
from builder.plugins.docstrings.specs import open_package
from builder.profiles import load_profile
from builder.site.pages import page_at
from builder.site.site import Site
from builder.sources.snapshot import Snapshot

CODE = '''
def fold(x, stride=2, name=None):
    """Folds."""

def bend(x, stride=2, name=None):
    """Bends."""

def twist(x, stride=2, name=None):
    """Twists."""

class Tensor:
    def twist(self, stride=2, name=None):
        """Does something else."""

    def spin(x, stride=2, name=None):
        """Spins."""

    def bend(self, stride=2, name=None):
        """Bends."""

    def bend_(self, stride=2, name=None):
        """Bends in place."""

    def fold(self, stride=2, name=None):
        """Folds."""
'''
PATH = "docs/guides/api_difference/torch.Tensor.fold.md"
PAGE = """## [ torch 参数更多 ]torch.Tensor.fold

### [torch.Tensor.fold](https://example.org/generated/torch.Tensor.fold.html)

```python
torch.Tensor.fold(stride=1, out=None)
```

### [paddle.Tensor.fold](https://example.org/fold)

```python
paddle.Tensor.fold(stride=2, name=None)
```

PyTorch 相比 Paddle 支持更多其他参数，具体如下：

### 参数映射

| PyTorch | PaddlePaddle | 备注 |
| --- | --- | --- |
| stride | stride | 步长，默认值不一致，Paddle 需设置为 1。 |
| out | - | 输出，Paddle 无此参数，需要转写。 |

### 转写示例

#### out：指定输出

```python
torch.ones(4).fold(out=y)
paddle.assign(x.fold(), y)
```
"""


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    (folder / "paddle").mkdir()
    (folder / "paddle/__init__.py").write_text(CODE)
    api = open_package(str(folder), "paddle", folder)

    def findings(files, path, prefix):
        snapshot = Snapshot().overlaid({name: text.encode() for name, text in files.items()})
        site = Site(snapshot, load_profile("paddle"), api)
        every = lint_page(page_at(site, path), site.profile, site.ask)
        return [(each.rule, each.line, each.severity.value) for each in every if each.rule.startswith(prefix)]

    return findings


def test_a_sound_mapping_page_draws_nothing(found):
    assert found({PATH: PAGE}, PATH, "") == []


@pytest.mark.parametrize(
    ("right", "wrong", "rule", "line"),
    [
        ("paddle.Tensor.fold", "paddle.fold", "api", 12),
        ("fold(stride=2", "fold(step=2", "api", 12),
        ("[paddle.Tensor.fold]", "[paddle.Tensor.bend]", "heading", 9),
        ("| out | - |", "| out |  |", "empty-cell", 22),
        ("PyTorch 相比 Paddle", "Paddle 相比 PyTorch", "summary", 15),
        ("fold(out=y)", "fold(1，out=y)", "example", 29),
        ("torch.ones(4).fold(out=y)\npaddle.assign(x.fold(), y)", "torch.bend(x, out=y)", "example", 29),
        ("x.fold()", "paddle.Tensor.fold()", "example", 30),
        ("#### out：", "#### dtype：", "example-title", 26),
        ("，Paddle 需设置为 1", "", "remark", 21),
        ("需要转写", "可直接删除", "remark", 22),
        ("步长，默认值不一致，Paddle 需设置为 1", "表示输入的参数", "remark", 21),
        ("| stride | stride | 步长，默认值不一致，Paddle 需设置为 1。 |\n", "", "rows", 19),
        ("| PyTorch | PaddlePaddle | 备注 |", "PyTorch | PaddlePaddle | 备注", "table-format", 19),
    ],
)
def test_one_fault_draws_one_warning(found, right, wrong, rule, line):
    assert right in PAGE
    assert found({PATH: PAGE.replace(right, wrong)}, PATH, "mapping-") == [
        (f"mapping-{rule}", line, "warning")
    ]


def test_a_summary_that_shares_the_wrong_category_is_reported_with_it(found):
    wrong = PAGE.replace("torch 参数更多", "仅参数名不一致")
    wrong = wrong.replace("PyTorch 相比 Paddle 支持更多其他参数", "仅参数名不一致")
    assert [rule for rule, *_ in found({PATH: wrong}, PATH, "mapping-")] == [
        "mapping-category",
        "mapping-summary",
    ]


@pytest.mark.parametrize(
    ("listed", "category", "is_known"),
    [
        ("* 第 1 类有两种：`无参数`、`仅 paddle 参数更多`。", "仅paddle参数更多", True),
        ("* 第 2 类为 `参数不一致`。例如 `顺序不同`。", "参数不一致", True),
        ("* 第 2 类为 `参数不一致`。例如 `顺序不同`。", "顺序不同", False),
        ("1. 无参数\r\n2. 别名\r\n", "别名", True),
        ("1. 无参数\n\n### 步骤\n\n1. 别名\n", "别名", False),
    ],
)
def test_a_category_may_be_one_of_the_guide_on_the_same_branch(found, listed, category, is_known):
    files = {
        PATH: PAGE.replace("torch 参数更多", category),
        "docs/guides/pytorch_api_mapping_format_cn.md": f"# 规范\n\n### 分类\n\n{listed}\n",
    }
    assert found(files, PATH, "mapping-title") == ([] if is_known else [("mapping-title", 1, "warning")])


@pytest.mark.parametrize(
    ("others", "own", "severity"),
    [("paddle", "tensor_f0", "warning"), ("tensor", "tensor_f0", "hint"), ("tensor", "tensor_g", "warning")],
)
def test_a_shortened_label_is_a_hint_only_on_a_site_that_shortens_them(found, others, own, severity):
    labels = [own, *(f"{others}_f{number}" for number in range(1, 25))]
    files = {
        f"docs/api/paddle/f{number}_cn.rst": f".. _cn_api_{label}:\n\n.. py:function:: paddle.f{number}()\n"
        for number, label in enumerate(labels)
    }
    assert found(files, "docs/api/paddle/f0_cn.rst", "api-label") == [("api-label", 1, severity)]


def test_a_misnamed_file_draws_one_warning_and_a_page_that_is_at_odds_with_itself_one_for_each_name(found):
    path = PATH.replace("Tensor.fold", "Tenosr.fold")
    assert found({path: PAGE}, path, "mapping-") == [("mapping-title", 1, "warning")]
    wrong = PAGE.replace("[torch.Tensor.", "[torch.").replace("\ntorch.Tensor.", "\ntorch.")
    assert [line for _, line, _ in found({PATH: wrong}, PATH, "mapping-heading")] == [3, 6]


def test_a_page_that_describes_the_function_for_the_method_is_held_to_the_method(found):
    wrong = PAGE.replace("[torch.Tensor.", "[torch.").replace("\ntorch.Tensor.fold(", "\ntorch.fold(input, ")
    wrong = wrong.replace("paddle.Tensor.fold", "paddle.fold").replace("fold(stride=2", "fold(x, stride=2")
    wrong = wrong.replace("| stride |", "| input | x | 输入，仅参数名不一致。 |\n| stride |", 1)
    assert found({PATH: wrong}, PATH, "mapping-api") == [("mapping-api", 12, "warning")]
    assert [line for _, line, _ in found({PATH: wrong}, PATH, "mapping-rows")] == [21, 23]


@pytest.mark.parametrize(("ours", "lines"), [("bend", [12]), ("bend_", []), ("fold", [])])
def test_an_in_place_api_is_mapped_to_an_in_place_one_where_there_is_one(found, ours, lines):
    path = PATH.replace("fold", "curl_")
    page = PAGE.replace("torch.Tensor.fold", "torch.Tensor.curl_")
    page = page.replace("paddle.Tensor.fold", f"paddle.Tensor.{ours}")
    assert [line for _, line, _ in found({path: page}, path, "mapping-api")] == lines


@pytest.mark.parametrize(
    ("theirs", "ours", "differ"),
    [
        ("1", "2", True),
        ("False", "True", True),
        ("- 1", "1", True),
        ("1e-05", "0.00001", False),
        ("0.3333", "0.333333", False),
        ("1", "(1, 1)", False),
        ("None", "2", False),
        ("True", "1", False),
        ("'zeros'", "'constant'", False),
    ],
)
def test_a_remark_must_tell_of_defaults_that_plainly_differ(found, theirs, ours, differ):
    page = PAGE.replace("，默认值不一致，Paddle 需设置为 1", "")
    page = page.replace("stride=1,", f"stride={theirs},").replace("stride=2, name", f"stride={ours}, name")
    assert found({PATH: page}, PATH, "mapping-") == [("mapping-remark", 21, "warning")] * differ


@pytest.mark.parametrize(
    ("difference", "lines"),
    [
        ("Paddle 仅支持 int", [21]),
        ("PyTorch 为 int 类型，Paddle 为 list", [21]),
        ("Paddle 仅支持 int，暂无转写方式", []),
        ("PyTorch 仅支持 int", []),
    ],
)
def test_a_remark_that_paddle_takes_less_says_what_to_do(found, difference, lines):
    page = PAGE.replace("默认值不一致，Paddle 需设置为 1", difference).replace("stride=2", "stride=1")
    assert [line for _, line, _ in found({PATH: page}, PATH, "mapping-remark")] == lines


def test_what_cannot_be_rewritten_needs_no_example(found):
    page = PAGE.partition("\n### 转写示例")[0]
    assert found({PATH: page}, PATH, "mapping-") == [("mapping-sections", 22, "warning")]
    assert found({PATH: page.replace("需要转写", "需要转写，但暂无转写方式")}, PATH, "mapping-") == []


def test_the_members_of_an_enumeration_are_not_taken_for_parameters(found):
    path = PATH.replace("Tensor.fold", "Mode")
    page = PAGE.replace("(stride=1, out=None)", "").replace("(stride=2, name=None)", "")
    assert found({path: page.replace("Tensor.fold", "Mode")}, path, "mapping-rows") == []


def test_a_category_as_an_older_guide_spells_it_is_held_against_the_table(found):
    files = {
        PATH: PAGE.replace("torch 参数更多", "仅 paddle 参数更多"),
        "docs/guides/pytorch_api_mapping_format_cn.md": "# 规范\n\n### 分类\n\n1. 仅 paddle 参数更多\n",
    }
    assert found(files, PATH, "mapping-") == [("mapping-category", 1, "warning")]


def test_a_summary_may_speak_of_paddles_own_parameters_if_the_table_has_some(found):
    page = PAGE.replace("PyTorch 相比 Paddle", "Paddle 相比 PyTorch")
    page = page.replace("| out |", "| - | step | 间隔，PyTorch 无此参数，Paddle 保持默认即可。 |\n| out |")
    assert found({PATH: page}, PATH, "mapping-summary") == []


def mapping(category, theirs, ours, summary, *rows):
    """The page for `theirs`, and its path."""
    name, our_name = theirs.partition("(")[0], ours.partition("(")[0]
    page = (
        f"## [ {category} ]{name}\n\n### [{name}](https://example.org)\n\n```python\n{theirs}\n```\n\n"
        f"### [{our_name}](https://example.org)\n\n```python\n{ours}\n```\n\n{summary}。\n\n"
        "### 参数映射\n\n| PyTorch | PaddlePaddle | 备注 |\n| --- | --- | --- |\n"
    )
    path = f"docs/guides/api_difference/{name}.md"
    return {path: page + "".join(f"| {row}。 |\n" for row in rows)}, path


INPUT = "input | x | 输入，仅参数名不一致"
STRIDE = "stride | stride | 步长"


def test_the_category_is_that_of_the_rows_that_stay(found):
    page = mapping("仅参数名不一致", "torch.Tensor.curl(input)", "paddle.twist(x)", "仅参数名不一致", INPUT)
    assert [(rule, line) for rule, line, _ in found(*page, "mapping-")] == [
        ("mapping-category", 1),
        ("mapping-summary", 15),
        ("mapping-sections", 17),
        ("mapping-rows", 21),
    ]


def test_a_table_that_lacks_its_only_real_row_is_not_called_empty(found):
    theirs, ours = "torch.Tensor.curl(input, stride)", "paddle.twist(x, stride)"
    page = mapping("参数完全一致", theirs, ours, "参数完全一致", INPUT)
    assert {rule for rule, *_ in found(*page, "mapping-")} == {"mapping-rows"}


@pytest.mark.parametrize(
    ("theirs", "ours", "right"),
    [
        ("input, out=None", "x", "torch 参数更多"),
        ("input", "x, stride=2", "paddle 参数更多"),
        ("input", "x, name=None", "仅参数名不一致"),
        ("input, step=2", "x, stride=2", "仅参数名不一致"),
        ("input, step, out=None", "x, step", "torch 参数更多"),
        ("input, name='w'", "x, name='w'", "仅参数名不一致"),
        ("input, **options", "x, stride=2", "仅参数名不一致"),
    ],
)
def test_a_parameter_with_no_row_counts_towards_the_category(found, theirs, ours, right):
    for category in ("仅参数名不一致", "paddle 参数更多", "torch 参数更多"):
        page = mapping(category, f"torch.twist({theirs})", f"paddle.twist({ours})", "见下表", INPUT)
        assert bool(found(*page, "mapping-category")) == (category != right)


def test_a_method_shown_with_its_functions_signature_needs_no_row_for_the_tensor(found):
    def lines(theirs):
        page = mapping("参数完全一致", theirs, "paddle.Tensor.spin(x, stride=2)", "参数完全一致", STRIDE)
        return [(rule, line) for rule, line, _ in found(*page, "mapping-")]

    assert lines("torch.Tensor.spin(stride=2)") == []
    assert lines("torch.Tensor.spin(input, stride=2)") == [("mapping-rows", 6)]


@pytest.mark.parametrize(("function", "lines"), [("bend", [12]), ("twist", [])])
@pytest.mark.parametrize("theirs", ["curl", "curl_"])
def test_a_method_is_mapped_to_the_method_that_does_what_the_function_does(found, theirs, function, lines):
    theirs, ours = f"torch.Tensor.{theirs}(stride=2)", f"paddle.{function}(x, stride=2)"
    page = mapping("参数完全一致", theirs, ours, "参数完全一致", STRIDE)
    assert [line for _, line, _ in found(*page, "mapping-")] == lines


@pytest.mark.parametrize(
    ("described", "severity"),
    [
        (".. py:method:: paddle.Tensor.fold()\n", "warning"),
        (".. py:class:: paddle.Tensor\n\nfold(stride=2)\n:::::::::\n", "warning"),
        (".. py:class:: paddle.Tensor\n\nfold\\_(stride=2)\n:::::::::\n\nfold 另见。\n", "hint"),
        (".. py:function:: paddle.fold(x)\n", "hint"),
    ],
)
def test_a_missing_link_is_a_hint_where_there_is_no_page_to_link_to(found, described, severity):
    files = {PATH: PAGE.replace("https://example.org/fold", ""), "docs/api/paddle/Tensor_cn.rst": described}
    assert found(files, PATH, "") == [("mapping-link", 9, severity)]


@pytest.mark.parametrize("cell", ["h, w", "h、w", "h 和 w（可选）"])
def test_a_row_may_be_for_several_parameters(found, cell):
    page = mapping(
        "参数完全一致", "torch.curl(h, w)", "paddle.curl(h, w)", "参数完全一致", f"{cell} | h, w | 大小"
    )
    assert found(*page, "mapping-") == []


def test_a_table_that_is_dropped_as_asked_is_not_asked_for_again(found):
    files, path = mapping(
        "返回参数类型不一致", "torch.Tensor.curl()", "paddle.twist(x)", "返回类型不一致", "- | x | 输入"
    )
    assert found(files, path, "mapping-sections") == [("mapping-sections", 17, "warning")]
    assert found({path: files[path].partition("\n### 参数映射")[0]}, path, "mapping-") == []
    assert found({path: files[path].replace("| x |", "| 返回值 |")}, path, "mapping-sections") == []
