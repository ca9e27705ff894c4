import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.reviews.locating import Selection, locate

SOURCE = """\
标题
====

输入是 ``Tensor``，
见 :ref:`形状 <cn_shapes>` 一节，其中
输出也是 Tensor，值为 :math:`x^2` 的近似结果。

.. _next:

.. math::

    a = b

    c = d

.. note::

    注意。

```python
x = 1

y = 2
```
COPY-FROM: paddle.twice
"""


@pytest.mark.parametrize(
    ("selection", "lines"),
    [
        (Selection(4, 4, 10, "Tensor", "输入是 "), (4, 4)),
        (Selection(4, 4, 10, "Tensor", "输入是 Tensor，见 形状 一节，其中输出也是 "), (6, 6)),
        (Selection(4, 4, 10, "，", "输入是 Tensor，见 形状 一节"), (5, 5)),
        (Selection(4, 4, 10, "Tensor，见", "输入是 "), (4, 5)),
        (Selection(4, 4, 10, "其中输出"), (5, 6)),
        (Selection(4, 4, 10, "输出也是 Tensor，值为  的近似结果"), (6, 6)),
        (Selection(1, 4, 10, "标题 输入是"), (1, 4)),
        (Selection(1, 1, 4), (1, 2)),
        (Selection(1, 1, 4, "标题"), (1, 2)),
        (Selection(4, 4, 10), (4, 6)),
        (Selection(10, 10, 18), (10, 14)),
        (Selection(20, 20, 25), (20, 24)),
        (Selection(25, 25, None, ">>> import numpy"), (25, 25)),
    ],
)
def test_a_selection_on_the_page_is_found_in_the_source(selection, lines):
    assert locate(SOURCE.splitlines(), selection) == lines


@given(st.text() | st.just(SOURCE), st.text(), st.text(), st.none() | st.integers(), st.data())
def test_any_selection_lands_inside_the_file(text, quote, prefix, next_block, data):
    lines = text.split("\n")
    first, last = sorted(data.draw(st.integers(1, len(lines))) for _ in range(2))
    start, end = locate(lines, Selection(first, last, next_block, quote, prefix))
    assert first <= start <= end <= len(lines)


def test_a_long_line_is_not_read_again_for_each_repeat_or_each_line_below_it():
    size = 2_000_000
    assert locate(["ab" + "b" * size], Selection(1, 1, None, "ab", "ab" * size)) == (1, 1)
    assert locate(["x" * size, *["y"] * 100_000], Selection(1, 1)) == (1, 100_001)


def test_a_title_is_taken_with_its_overline():
    assert locate(["=====", "Title", "=====", "", "Text"], Selection(2, 2, 5, "Title")) == (1, 3)
