"""An API page against its docstring: types, numbers, notes and names."""

from dataclasses import replace

import pytest

from builder.lint import lint_page
from builder.plugins.docstrings.specs import open_package
from builder.profiles import load_profile
from builder.site.pages import page_at
from builder.site.site import Site
from builder.sources.snapshot import Snapshot
from tests.support.profiles import SITE_PROFILE

CODE = '''
def fold(x, sizes, rate=0.333333, mode="edge"):
    r"""Folds the rows of ``x`` in two.

    Note:
        It is slow unless ``fast_folds`` is set.

    Args:
        x (Tensor): A 2-D Tensor.
        sizes (Sequence[int]|None): At most three sizes, each in [1, 1e3].
        rate (float, optional): Default: 0.333333.
        mode (string, optional): Either ``pad_edge`` or 4 zeros. Default is "edge".

    Returns:
        out (Tensor), of int64.
    """

def part(x):
    """Parts the rows.

    Shape:
        - x (Tensor): Of float32 or float64.
        - rest (Tensor|Sequence[Tensor]): Like it.
        - index: Of int16.

    Returns:
        - rows (Tensor): Of int64.
        - count (int): How many.
    """
'''
PATH = "docs/api/tessera/fold_cn.rst"
NOTE = ".. note::\n    未设置 ``fast_folds`` 时较慢。\n\n"
PAGE = f""".. py:function:: tessera.fold(x, sizes, rate=0.333333, mode="edge")

对折 ``x`` 的各行。

{NOTE}参数
::::

- **x** (Tensor) - 一个二维 Tensor。
- **sizes** (list|tuple) - 至多 ３ 个，范围是 [1, 1000]。
- **rate** (float，可选) - 默认值为 0.333。
- **mode** (str，可选) - ``pad_edge`` 或 4 个零。默认值为 "edge"。

返回
::::

``Tensor``，数据类型为 int64。
"""


@pytest.fixture(scope="module")
def drift(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    (folder / "tessera").mkdir()
    (folder / "tessera/__init__.py").write_text(CODE)
    profile = load_profile(SITE_PROFILE)
    profile = replace(profile, api=replace(profile.api, package="tessera"))
    api = open_package(str(folder), "tessera", folder)

    def findings(text):
        site = Site(Snapshot().overlaid({PATH: text.encode()}), profile, api)
        found = lint_page(page_at(site, PATH), profile, site.ask)
        lines = text.splitlines()
        return [
            (each.rule, each.severity.value, lines[each.line - 1][each.column - 1 : each.end_column - 1])
            for each in found
            if each.rule.startswith("drift-")
        ]

    return findings


def test_a_faithful_page_draws_nothing_though_it_spells_everything_its_own_way(drift):
    assert drift(PAGE) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ("(Tensor)", "(int)", ("drift-type", "warning", "int")),
        ("(str，", "（bool，", ("drift-type", "warning", "bool，可选")),
        ("(float，", "(float|Tensor，", ("drift-type", "warning", "float|Tensor，可选")),
        ("(float，", "(float|int，", ("drift-type", "hint", "float|int，可选")),
        ("``Tensor``，", "list，", ("drift-type", "warning", "list")),
        ("int64", "int32", ("drift-dtypes", "warning", "int32")),
        ("二维", "三维", ("drift-number", "warning", "三")),
        ("[1, 1000]", "[0, 1000]", ("drift-number", "warning", "0")),
        ("或 4 个", "或 5 个", ("drift-number", "warning", "5")),
        ('为 "edge"', '为 "wrap"', ("drift-number", "warning", "wrap")),
        ('为 "edge"', "为 wrap", ("drift-number", "warning", "wrap")),
        ("至多 ３", "小于 ３", ("drift-number", "warning", "小于 ３")),
        ("各行", "前 7 行", ("drift-number", "hint", "7")),
        (NOTE, "", ("drift-note", "warning", "tessera.fold")),
        (NOTE, "未设置 ``fast_folds`` 时较慢。\n\n", ("drift-note", "hint", "tessera.fold")),
        (NOTE, NOTE + ".. warning:: 很烫。\n\n", ("drift-note", "hint", ".. warning::")),
        ("pad_edge", "pad_ledge", ("drift-name", "warning", "pad_ledge")),
        ("``x`` 的", "``rows_in`` 的", ("drift-name", "hint", "rows_in")),
    ],
)
def test_one_fault_draws_one_finding_on_its_words(drift, right, wrong, expected, newline):
    assert right in PAGE
    assert drift(PAGE.replace(right, wrong).replace("\n", newline)) == [expected]


LISTED_PAGE = """.. py:function:: tessera.part(x)

分开各行。

形状
::::

- **x** (Tensor) - 数据类型为 float32 或 float64。
- **rest** (Tensor|Sequence[Tensor]) - 同上。
- **index** (Tensor) - 数据类型为 int16。

返回
::::

- **rows** (Tensor) - 数据类型为 int64。
- **count** (int) - 行数。
"""


@pytest.mark.parametrize(
    ("right", "wrong", "found"),
    [
        ("同上", "与之相同", []),
        ("**x** (Tensor)", "**x** (str)", [("drift-type", "warning", "str")]),
        ("float32 或", "int32 或", [("drift-dtypes", "warning", "int32 或 float64")]),
        ("Sequence[Tensor]", "Sequence[str]", [("drift-type", "hint", "Tensor|Sequence[str]")]),
        ("(int)", "(str)", [("drift-type", "warning", "str")]),
        ("int64", "int32", [("drift-dtypes", "warning", "int32")]),
        (
            "**rows** (Tensor) - 数据类型为 int64",
            "**out** (Tensor) - 数据类型为 int8",
            [("drift-dtypes", "warning", "int8")],
        ),
    ],
)
def test_listed_shapes_and_results_are_compared_by_name(drift, right, wrong, found):
    assert drift(LISTED_PAGE.replace(right, wrong)) == found
