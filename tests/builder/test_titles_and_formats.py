import pytest

from builder.markup.guessing import guess_format
from tests.support.sites import site_with


@pytest.mark.parametrize(
    ("suffix", "written", "shown"),
    [
        ("rst", "vector<int> 与 <b> 标签", "vector<int> 与 <b> 标签"),
        ("rst", "``**kwargs`` 和 ``<a>`` 与 2**n", "**kwargs 和 <a> 与 2**n"),
        ("rst", "*新* **的** a\\_ :ref:`形状 <cn_shapes>` `站 <https://x.invalid>`_", "新 的 a_ 形状 站"),
        ("rst", "a[0](x) :code:`f <b>`", "a[0](x) f <b>"),
        ("md", "`<div>` 与 List<int> &lt;br&gt;", "<div> 与 List<int> <br>"),
        ("md", '<a name="x"></a><font color=red>**粗**</font> [链](a.md) _斜_ a_b_', "粗 链 斜 a_b_"),
    ],
)
def test_a_title_in_the_sidebar_loses_its_markup_and_none_of_its_text(suffix, written, shown):
    text = f"# {written}\n" if suffix == "md" else f"{written}\n========\n"
    assert site_with({f"docs/a_cn.{suffix}": text}).navigation("zh").titles["a_cn"] == shown


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("安装\n====\n\n见 [甲](a.html)、[乙](b.html)。\n\n```python\nrun()\n```\n", ".rst"),
        ("安装\n----\n\n## 参数\n\n| a | b |\n|---|---|\n\n## 返回\n", ".rst"),
        (".. note::\n\n   见 [甲](a.html)、[乙](b.html)。\n\n$$\nx\n$$\n", ".rst"),
        ("..note:: 见 [甲](a.html)\n", ".rst"),
        ("见 [甲](a.html)。\n", ".md"),
        ("# 写法\n\n```rst\n标题\n====\n\n.. note::\n\n.. _a:\n```\n", ".md"),
        ("# 标题\n\n文字\n\n---\n\n见 :ref:`a` 和 :ref:`b`\n\n---\n", ".md"),
        ("# 模板\n\n    .. _a:\n\n    .. note:: x\n", ".md"),
        ("---\ntitle: a\n---\n\n文字\n", ".md"),
        ("标题\n====\n\n(a)=\n```{note}\nx\n```\n", ".md"),
    ],
)
def test_mistakes_borrowed_from_the_other_format_do_not_decide_a_pastes_format(text, kind):
    assert guess_format(text) == kind
