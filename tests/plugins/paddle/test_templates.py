import pytest

from benchmarks.templates import template_findings
from builder.core.errors import InputError
from builder.drafting.templates import Template, place_for_paste, start_page
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import linting_renderer
from builder.profiles import load_profile
from builder.site.api_source import open_api_source
from tests.support.sites import site_with

OVERVIEW = "docs/api/paddle/Overview_cn.rst"
TABLES = """paddle
======

.. csv-table::

    " :ref:`paddle.Grid <cn_shapes>` ", "网格"

.. csv-table::

    " :ref:`paddle.twice <cn_api_paddle_twice>` ", "加倍"
    " :ref:`paddle.add <cn_shapes>` ", "相加"
"""
MATH = '''
def add(x): """Adds."""
def twice(x): """Doubles."""
def fold_(x, stride=2, mode="same", *rest, **options):
    r"""Adds rows.

    .. math::
        y = 3 \\sum x

    Note:
        Rows may be empty.

    Args:
        x (Tensor | list): The input.
        stride (int, optional): The step.

    Examples:
        .. code-block:: python
            :name: first

            >>> paddle.fold_(x)

        .. code-block:: python

            >>> paddle.fold_(x, 3)
    """
'''
PACKAGE = '''
from .math import add, twice, fold_
class Grid: """A grid."""
class Twice:
    """A layer.

    Shape:
        - input: any.
    """
    def __init__(self, scale=None): pass
    def step(self, count):
        """Steps.

        Returns:
            int, the count.
        """
'''


@pytest.fixture(scope="module")
def checker():
    with linting_renderer(load_profile("paddle")) as renderer, renderer.batch("templates") as batch:
        yield Checker(batch)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    (folder / "paddle").mkdir()
    (folder / "paddle" / "__init__.py").write_text(PACKAGE)
    (folder / "paddle" / "math.py").write_text(MATH)
    plain = site_with({OVERVIEW: TABLES, "docs/guides/api_difference/ops/torch.abs.md": "# abs\n"})
    return plain.derived(
        plain.snapshot, open_api_source(str(folder), load_profile("paddle"), tmp_path_factory.mktemp("cache"))
    )


def test_a_functions_page_has_all_that_its_source_tells_and_its_overview_entry(site):
    started = start_page(site, Template("function", " ｐａｄｄｌｅ。fold_() "))
    assert started.path == "docs/api/paddle/fold__cn.rst"
    for written in (
        ".. _cn_api_paddle_fold_:\n\nfold\\_\n---",
        ".. py:function:: paddle.fold_(x, stride=2, mode='same', *rest, **options)",
        ".. math::\n\n    y = 3 \\sum x\n",
        ".. note::\n\n    【待填写：英文中注意事项的译文】\n",
        "- **x** (Tensor|list) - 【待填写：x 的含义】。\n",
        "- **stride** (int，可选) - 【待填写：stride 的含义】。默认值为 2。\n",
        "- **mode** (str，可选) - 【待填写：mode 的含义，英文没有说明】。默认值为 ``'same'``。\n",
        "COPY-FROM: paddle.fold_:first\n\nCOPY-FROM: paddle.fold_:2\n",
    ):
        assert written in started.texts[started.path]
    row = '    " :ref:`paddle.fold_ <cn_api_paddle_fold_>` ", "【待填写：一句话说明功能】"\n'
    assert started.texts[OVERVIEW] == TABLES + row


def test_a_class_gets_its_methods_and_a_name_apart_from_the_function_spelt_alike(site):
    started = start_page(site, Template("function", "paddle.Twice"))
    assert started.path == "docs/api/paddle/Twice__upper_cn.rst"
    for written in (".. py:class:: paddle.Twice(scale=None)", "\n形状\n", "\nstep(count)\n'''", "**返回**"):
        assert written in started.texts[started.path]


@pytest.mark.parametrize("name", ["paddle.fold_", "paddle.Twice", "paddle.add"])
def test_an_api_template_draws_no_finding_but_its_unfilled_places(site, checker, name):
    assert {each.rule for each in template_findings(checker, site, name)} == {"unfilled-place"}


@pytest.mark.parametrize(
    ("template", "paths"),
    [
        (Template("mapping", "torch.twice"), ["docs/guides/api_difference/ops/torch.twice.md"]),
        (
            Template("guide", "docs/guides/新的_cn.rst", title="新的指南"),
            ["docs/guides/新的_cn.rst", "docs/guides/index_cn.rst"],
        ),
        (Template("guide", "docs/guides/new_en.md"), ["docs/guides/new_en.md", "docs/index_en.rst"]),
    ],
)
def test_mapping_pages_and_guides_are_placed_listed_and_otherwise_clean(site, checker, template, paths):
    texts = start_page(site, template).texts
    assert list(texts) == paths
    drafted = site.overlaid({path: text.encode() for path, text in texts.items()})
    found = [each for path in paths for each in checker.check(drafted, path).findings]
    assert {each.rule for each in found} == {"unfilled-place"}, found


def test_an_api_that_is_not_released_gets_a_skeleton_and_the_reason(site):
    started = start_page(site, Template("class", "paddle.nn.Later"))
    assert ".. py:class:: paddle.nn.Later(【待填写：参数列表】)" in started.texts[started.path]
    assert "paddle.nn.Later is not in" in started.notice.en


def test_a_page_that_exists_is_opened_and_not_overwritten(site):
    started = start_page(site, Template("function", "paddle.twice"))
    assert (started.path, started.texts) == ("docs/api/paddle/twice_cn.rst", {})


@pytest.mark.parametrize("name", ["", "twice", "torch.add", "paddle../x", "paddle.加"])
def test_what_is_no_name_of_the_package_is_refused(site, name):
    with pytest.raises(InputError, match="paddle"):
        start_page(site, Template("function", name))


def test_a_paste_goes_to_the_page_of_the_api_that_it_describes(site):
    assert (
        place_for_paste(site, ".. py:function:: paddle.nn.new(x)\n", None) == "docs/api/paddle/nn/new_cn.rst"
    )
    assert place_for_paste(site, "# 标题\n", None) == "docs/untitled_cn.md"


def test_a_mapping_page_filled_in_as_offered_is_right(site, checker):
    started = start_page(site, Template("mapping", "torch.later"))
    text = started.texts[started.path]
    blank = checker.check(site.overlaid({started.path: text.encode()}), started.path)
    assert {each.rule for each in blank.findings} == {"unfilled-place"}, blank.findings
    link = "https://www.paddlepaddle.org.cn/documentation/docs/zh/develop/api/paddle/later_cn.html"
    for place, filling in (("参数列表", "x, out=None"), ("链接", link), ("调用", "torch.later(x)")):
        text = text.replace(f"【待填写：{place}】", filling)
    for line in ("torch.later(x, out=None)", f"### [paddle.later]({link})", "torch.later(x)"):
        assert line in text.split("\n")
