import pytest
from playwright.sync_api import expect

from tests.support.server import eventually

CHINESE = """\
调优
====

这一段很短。

.. math::

    t = \\sum_{i=1}^{n} \\frac{a_i}{b_i}

.. note::

    先运行 ``warm_up``。

- 设置 ``batch_size``。
- 设置 ``workers``。

.. list-table::

   * - fp16
     - 快
   * - fp64
     - 慢

.. code-block:: python

    tune(batch_size=8)
"""
LONG = "which takes a good many more words to say in this language than in the other one, " * 3
ENGLISH = f"""\
Tuning
======

This paragraph is short.

.. math::

    t = \\sum_{{i=1}}^{{n}} a_i / b_i

.. note::

    Run ``warm_up`` first, {LONG}.

- Set ``batch_size``, {LONG}.
- Leave ``pin_memory`` alone.
- Set ``workers``.

.. list-table::

   * - fp16
     - Fast, {LONG}
   * - fp32
     - Middling
   * - fp64
     - Slow

.. code-block:: python

    tune(batch_size=8)
"""
# For each pair that is showing, how far its right block stands below its left one.
OFFSETS = """() => {
  const [left, right] = document.querySelectorAll(".pane > .doc");
  const top = (element) => element.getBoundingClientRect().top;
  return [...left.querySelectorAll("[data-pair]:not([data-moved])")]
    .filter((block) => block.offsetHeight)
    .map((block) => top(right.querySelector(`[data-pair="${block.dataset.pair}"]`)) - top(block));
}"""


def wait_until_level(tab, at_least):
    def is_level():
        offsets = tab.evaluate(OFFSETS)
        return len(offsets) >= at_least and max(map(abs, offsets)) <= 1

    eventually(is_level, seconds=15)


@pytest.fixture(scope="module")
def languages_url(server, docs):
    preview = server.preview(docs.pull({"docs/tuning_cn.rst": CHINESE, "docs/tuning_en.rst": ENGLISH}))
    return f"{preview['url']}?path=docs/tuning_cn.rst&view=languages"


@pytest.fixture(scope="module")
def long_page_url(server, docs):
    def page(changed):
        sections = (
            f"第 {n} 节\n--------\n\n第 {n} 节{changed.get(n, '原来')}的说明。\n\n" for n in range(60)
        )
        return {"docs/long_cn.rst": "长页\n====\n\n" + "".join(sections)}

    docs.commit("refs/heads/long-page", page({}), parents=["develop"])
    return server.preview(docs.pull(page({30: "改过", 50: "另改"}), onto="long-page"))["url"]


def test_matched_blocks_are_level_and_stay_so_as_the_page_changes(languages_url, tab):
    tab.goto(languages_url)
    expect(tab.locator(".doc mjx-container svg")).to_have_count(2)
    wait_until_level(tab, at_least=10)
    tab.set_viewport_size({"width": 1100, "height": 700})
    wait_until_level(tab, at_least=10)
    tab.locator("[data-side=zh] .doc p").first.evaluate("late => (late.style.height = '300px')")
    wait_until_level(tab, at_least=10)


def test_a_block_with_no_partner_faces_a_gap(languages_url, tab):
    tab.goto(languages_url)
    expect(tab.locator(".doc mjx-container svg")).to_have_count(2)
    wait_until_level(tab, at_least=10)
    alone, gaps = tab.locator("[data-side=en] [data-alone]"), tab.locator("[data-side=zh] .compare-gap")
    expect(alone).to_contain_text(["pin_memory", "fp32"])
    expect(gaps).to_have_count(2)
    for block, gap in zip(alone.all(), gaps.all(), strict=True):
        for measure in ("y", "height"):
            assert gap.bounding_box()[measure] == pytest.approx(block.bounding_box()[measure], abs=2)


def test_partners_light_up_together(languages_url, tab):
    tab.goto(languages_url)
    expect(tab.locator(".doc mjx-container svg")).to_have_count(2)
    tab.locator("[data-side=zh] .doc li p", has_text="workers").hover()
    expect(tab.locator(".compare-lit")).to_have_text(["设置 workers。", "Set workers."])


def test_stacked_columns_are_left_alone(languages_url, tab):
    tab.goto(languages_url)
    expect(tab.locator(".compare-gap")).to_have_count(2)
    tab.set_viewport_size({"width": 375, "height": 700})
    expect(tab.locator(".compare-gap")).to_have_count(0)
    expect(tab.locator(".doc [style*=margin-top]")).to_have_count(0)


def test_a_long_page_is_folded_alike_on_both_sides_and_opens_at_its_change(long_page_url, tab):
    tab.goto(f"{long_page_url}?view=versions")
    expect(tab.locator("[data-side=after] ins").first).to_be_in_viewport()
    wait_until_level(tab, at_least=10)
    hidden = tab.locator(".doc p", has_text="第 10 节")
    expect(hidden.filter(visible=True)).to_have_count(0)
    tab.locator("[data-side=before] .compare-fold button").first.click()
    expect(hidden.filter(visible=True)).to_have_count(2)
    wait_until_level(tab, at_least=70)


def test_the_keyboard_steps_through_the_changes_and_wraps_round(long_page_url, tab):
    tab.goto(f"{long_page_url}?view=changes")
    expect(tab.locator(".doc ins").first).to_be_in_viewport()
    expect(tab.locator(".stepper output")).to_have_text("2 changes")
    for key, number, words in (("n", 1, "改过"), ("n", 2, "另改"), ("n", 1, "改过"), ("p", 2, "另改")):
        tab.keyboard.press(key)
        expect(tab.locator(".stepper output")).to_have_text(f"{number} of 2")
        expect(tab.locator(".compare-current ins")).to_have_text(words)
        expect(tab.locator(".compare-current")).to_be_in_viewport()
