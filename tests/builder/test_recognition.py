"""Which profile a tree or a lone file gets when the user names none."""

import pytest

from builder.core.text import Source
from builder.pipeline.local_files import is_in_sphinx_folder
from builder.pipeline.recognition import profile_for
from builder.sources.snapshot import Snapshot

pytestmark = pytest.mark.paddle
API_PAGE = Source("abs.rst", "abs\n---\n\n.. py:function:: paddle.abs(x)\n")


def tree(*paths):
    return Snapshot().overlaid(dict.fromkeys(paths, b""))


def test_a_tree_decides_for_its_own_pages():
    assert profile_for(tree("docs/index_cn.rst", "docs/a.md")) == "paddle"
    assert profile_for(tree("docs/index.rst", "README_cn.md"), [API_PAGE]) == "sphinx"
    assert profile_for(tree("docs/index.rst"), outside=[API_PAGE]) == "paddle"
    assert profile_for(tree("abs.rst"), [API_PAGE]) == "paddle"


@pytest.mark.parametrize(
    ("page", "profile"),
    [
        (Source("x_cn.rst", ""), "paddle"),
        (Source("a.rst", "\ufeff.. _cn_api_paddle_abs:\r\n"), "paddle"),
        (Source("a.rst", "示例\n\nCOPY-FROM: paddle.abs\n"), "paddle"),
        (Source("torch.abs.md", "## [ 仅参数名不一致 ]torch.abs\n"), "paddle"),
        (Source("README_cn.md", "# 说明\n"), "sphinx"),
        (Source("guide.md", "# 指南\n\n请您先安装 PaddlePaddle。\n"), "sphinx"),
    ],
)
def test_a_page_of_another_folder_is_paddles_only_by_a_sign(page, profile):
    assert profile_for(Snapshot(), outside=[page]) == profile


@pytest.mark.parametrize(
    ("page", "profile"),
    [
        (Source("guide.md", "# 指南\n\n请您先安装。\n"), "paddle"),
        (Source("guide_en.md", "# Guide\n"), "paddle"),
        (Source("guide.md", "# Guide\n\nThis is the word 指南 in a sentence.\n"), "sphinx"),
        (Source("guide.md", "# ガイド\n\n先にインストールしてください。\n"), "sphinx"),
    ],
)
def test_in_no_projects_documentation_chinese_is_sign_enough(page, profile):
    assert profile_for(Snapshot(), lone=[page]) == profile_for(tree(page.path), [page]) == profile
    assert profile_for(tree("docs/index.rst"), [page]) == "sphinx"


def test_a_folder_with_a_conf_py_is_another_projects(tmp_path):
    (tmp_path / "docs/zh").mkdir(parents=True)
    (tmp_path / "docs/conf.py").touch()
    assert is_in_sphinx_folder(tmp_path / "docs/zh/a.md") and is_in_sphinx_folder(tmp_path)
    assert not is_in_sphinx_folder(tmp_path / "a.md")
