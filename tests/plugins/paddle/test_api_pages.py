"""An API page's signature, parameters and examples."""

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

def shown(x, stride=2, name=None):
    """Shows.

    Examples:
        .. code-block:: python

            >>> x = 1
    """
'''
PATH = "docs/api/paddle/fold_cn.rst"
PAGE = """.. _cn_api_paddle_fold:

fold
----

.. py:function:: paddle.fold(x, stride=2, name=None){tail}

{body}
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


@pytest.mark.parametrize(("tail", "lines"), [(":", [6]), (" 。", [6]), ("", []), (" -> Tensor", [])])
def test_nothing_but_a_return_type_follows_a_signature(found, tail, lines):
    page = PAGE.format(tail=tail, body="折叠。")
    assert [line for _, line, _ in found({PATH: page}, PATH, "api-signature")] == lines


@pytest.mark.parametrize(
    ("body", "severity"), [("同 :ref:`cn_api_paddle_bend`。", "hint"), ("折叠。", "warning")]
)
def test_a_page_that_only_points_to_another_need_not_list_the_parameters(found, body, severity):
    page = PAGE.format(tail="", body=body).replace("fold", "crease")
    path = PATH.replace("fold", "crease")
    assert found({path: page}, path, "parameter-mismatch") == [("parameter-mismatch", 6, severity)]


def test_a_class_methods_cls_needs_no_description(found):
    body = "方法\n::::\n\nmake(cls, size)\n'''''''''''''''\n\n**参数**\n\n- **size** (int) - 大小。"
    page = PAGE.format(tail="", body=body).replace("x, stride=2, name=None", "")
    assert found({PATH: page}, PATH, "parameter-mismatch") == []


@pytest.mark.parametrize(
    ("name", "severity", "spaces"),
    [("shown", "warning", []), ("unreleased", "warning", []), ("fold", "hint", [13])],
)
def test_an_example_is_to_be_replaced_unless_the_english_has_none(found, name, severity, spaces):
    body = "代码示例\n::::::::\n\n.. code-block:: python\n\n    x = 1 "
    path = PATH.replace("fold", name)
    files = {path: PAGE.format(tail="", body=body).replace("fold", name)}
    assert found(files, path, "inline-example") == [("inline-example", 11, severity)]
    assert [line for _, line, _ in found(files, path, "trailing-whitespace")] == spaces


@pytest.mark.parametrize(
    ("heading", "underline", "severity"),
    [
        ("forward_shape(shape)", "'" * 9, "hint"),
        ("forward_shape(shape)", ":" * 9, "warning"),
        ("在静态图中使用", "'" * 9, "warning"),
    ],
)
def test_a_methods_underline_may_be_as_short_as_the_guides(found, heading, underline, severity):
    page = PAGE.format(tail="", body=f"{heading}\n{underline}\n\n说明。")
    assert found({PATH: page}, PATH, "short-underline") == [("short-underline", 9, severity)]


@pytest.mark.parametrize(
    ("line", "severity"),
    [
        ("Tensor: 样本数据。", "hint"),
        ("- ``ortho``: 两侧都缩放。", "hint"),
        ("Tensor:样本数据。", "warning"),
        ("返回 Tensor: 样本数据。", "warning"),
        ("Tensor, 样本数据。", "warning"),
    ],
)
def test_a_half_width_colon_after_an_opening_name_is_a_hint(found, line, severity):
    page = PAGE.format(tail="", body=line)
    assert found({PATH: page}, PATH, "mixed-punctuation") == [("mixed-punctuation", 8, severity)]
