import re

import lxml.html
import pytest

from tests.support.alignment import align_as_paddle as align


class Aligned:
    def __init__(self, chinese_html, english_html):
        self.html = align(chinese_html, english_html)
        self.chinese, self.english = (lxml.html.fragment_fromstring(each, "div") for each in self.html)

    def block(self, words):
        blocks = (
            each
            for side in (self.chinese, self.english)
            for each in side.xpath(".//*[@data-pair or @data-alone]")
        )
        [block] = [each for each in blocks if words in each.text_content()]
        return block

    def partner(self, words):
        """The text of the English block that is matched with the Chinese one holding `words`."""
        [partner] = self.english.xpath(".//*[@data-pair=$n]", n=self.block(words).get("data-pair"))
        return " ".join(partner.text_content().split())

    def is_alone(self, words):
        return self.block(words).get("data-alone") is not None


CHINESE_CLASS = """\
Queue
-----

.. py:class:: demo.Queue(size, order='fifo', name=None)

先进先出的队列，最多容纳 ``size`` 个元素。

.. math::

    load = n / size

参数
::::

    - **size** (int) - 容量。
    - **order** (str，可选) - 出队的次序。
    - **name** (str，可选) - 队列的名称。

返回
::::

一个空的队列。

方法
::::

put(item)
'''''''''

放入一个元素。

**参数**

    - **item** (Tensor) - 要放入的元素。

**代码示例**

.. code-block:: python

    queue.put(1)  # 放入

clear()
'''''''

清空全部内容。
"""
ENGLISH_CLASS = """\
Queue
-----

.. py:class:: demo.Queue(size, name=None, order='fifo', strict=False)

   A first-in, first-out queue of at most ``size`` elements.

   .. math::

       Load = n / size

   :Parameters: * **size** (*int*) -- The capacity.
                * **name** (*str, optional*) -- What it is called.
                * **order** (*str, optional*) -- How items leave.
                * **strict** (*bool, optional*) -- Whether overflow raises.

   :returns: An empty queue.

   .. py:method:: peek()

      Looks at one element.

   .. py:method:: put(item)

      Adds one element.

      :Parameters: **item** (*Tensor*) -- What to add.

      .. rubric:: Examples

      .. code-block:: python

          queue.put(1)  # add

   .. py:method:: clear()

      Empties everything.
"""


@pytest.fixture(scope="module")
def queue(html_of):
    return Aligned(html_of(CHINESE_CLASS), html_of(ENGLISH_CLASS, "page_en.rst"))


def test_sections_are_matched_with_fields_and_rubrics(queue):
    assert queue.partner("先进先出").startswith("A first-in")
    assert "Load" in queue.partner("load =")
    assert queue.partner("返回") == "Returns:"
    assert queue.partner("一个空的队列") == "An empty queue."
    assert queue.partner("代码示例") == "Examples"
    assert queue.partner("# 放入") == "queue.put(1) # add"


def test_parameters_are_matched_by_name_in_any_order(queue):
    assert queue.partner("容量").startswith("size ")
    assert queue.partner("出队的次序").startswith("order ")
    assert queue.partner("队列的名称").startswith("name ")
    assert queue.is_alone("Whether overflow raises")


def test_the_pairs_that_are_not_marked_as_moved_are_in_the_same_order(queue):
    chinese, english = (
        side.xpath(".//*[not(@data-moved)]/@data-pair") for side in (queue.chinese, queue.english)
    )
    assert chinese == english
    assert len(queue.chinese.xpath(".//*[@data-moved]")) == 1


def test_methods_are_matched_by_name_and_never_with_a_neighbour(queue):
    assert queue.partner("放入一个元素") == "Adds one element."
    assert queue.partner("要放入的元素").startswith("item ")
    assert queue.partner("清空全部内容") == "Empties everything."
    assert queue.is_alone("Looks at one element")


def test_generated_methods_can_take_the_chinese_order_with_the_undocumented_ones_last(html_of):
    english = html_of(ENGLISH_CLASS, "page_en.rst")
    chinese = html_of(CHINESE_CLASS.replace("put(item)\n", "clear(it)\n").replace("clear()\n", "put()\n"))
    _, reordered = align(chinese, english, reorder_members=True)
    methods = lxml.html.fromstring(reordered).xpath("//dl[@class='py method']/dt")
    assert [each.get("id").rpartition(".")[2] for each in methods] == ["clear", "put", "peek"]
    assert [each.get("data-moved") for each in methods] == [None] * 3


def test_only_marks_are_added(html_of, queue):
    assert re.sub(r' data-(pair|alone|moved)="\d*"', "", queue.html[0]) == html_of(CHINESE_CLASS)


def test_a_guide_stays_matched_below_a_section_that_one_language_lacks(html_of):
    chinese = "# 手册\n\n## 背景\n\n这个工具的来历说来话长。\n\n"
    chinese += "## 安装\n\n运行 `pip install demo`。\n\n## 卸载\n\n删除目录。\n"
    english = (
        "# Manual\n\n## Installing\n\nRun `pip install demo`.\n\n## Uninstalling\n\nDelete the folder.\n"
    )
    guide = Aligned(html_of(chinese, "page_cn.md"), html_of(english, "page_en.md"))
    assert [guide.partner(words) for words in ("手册", "安装", "卸载")] == [
        "Manual",
        "Installing",
        "Uninstalling",
    ]
    assert guide.is_alone("背景")
    assert guide.is_alone("说来话长")


def test_table_rows_are_matched_by_their_names_and_numbers():
    def table(*rows):
        return (
            "<table><tbody>"
            + "".join(f"<tr><td>{a}</td><td>{b}</td></tr>" for a, b in rows)
            + "</tbody></table>"
        )

    rows = Aligned(
        table(("CUDA 11.8", "甲"), ("CUDA 12.3", "乙")),
        table(("CUDA 10.2", "old"), ("CUDA 11.8", "one"), ("CUDA 12.3", "two")),
    )
    assert rows.partner("甲").endswith("one")
    assert rows.is_alone("old")


def test_a_long_page_stays_matched_past_a_long_insertion():
    chinese = "".join(f"<p>修复 op{number} 的问题</p>" for number in range(3000))
    extra = "".join(f"<p>Added thing{number}</p>" for number in range(800))
    page = Aligned(chinese, extra + "".join(f"<p>Fixed a bug in op{number}</p>" for number in range(3000)))
    assert page.partner(" op7 ") == "Fixed a bug in op7"
    assert page.partner(" op2999 ") == "Fixed a bug in op2999"


def test_markup_in_text_stays_text():
    chinese, _ = align("<p>&lt;script&gt;甲&lt;/script&gt;</p>&lt;img src=x&gt;", "<p>one</p>")
    assert "<script" not in chinese
    assert "&lt;img src=x&gt;" in chinese


@pytest.mark.parametrize(
    "page", ["<div>" * 5000 + "字" + "</div>" * 5000, "<p>字</p>" * 30_000], ids=["deep", "long"]
)
def test_a_page_past_the_limits_comes_back_whole_and_unmarked(page):
    assert align(page, "<p>one</p>") == (page, "<p>one</p>")


def test_every_block_faces_a_gap_when_the_other_page_is_empty():
    assert align("<p>甲</p>", "") == ('<p data-alone="">甲</p>', "")


def test_the_reported_fault_of_a_missing_parameter_leaves_a_gap(faults, html_of):
    chinese, english = next(faults.glob("23-*")), faults / "companions/23-en.rst"
    page = Aligned(html_of(chinese.read_text()), html_of(english.read_text(), "page_en.rst"))
    [alone] = page.english.xpath(".//*[@data-alone]")
    assert alone.text_content().startswith("stride")
    assert not page.chinese.xpath(".//*[@data-alone]")


def test_the_reported_fault_of_serial_ids_moves_no_match(faults, html_of):
    english = "Manual\n======\n\nInstall\n-------\n\nDownload, then unpack.\n\n"
    english += "Uninstall\n---------\n\nDelete the folder.\n"
    for path in next(faults.glob("24-*")), faults / "companions/24-next.rst":
        page = Aligned(html_of(path.read_text()), html_of(english, "page_en.rst"))
        assert (page.partner("安装"), page.partner("卸载")) == ("Install", "Uninstall")
