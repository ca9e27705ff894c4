import re

import pytest
from playwright.sync_api import expect

from tests.support.repos import SMALL_SITE

TWICE = "docs/api/paddle/twice_cn.rst"


def side_by_side(tab):
    left, right = (tab.locator(f"[data-side={side}] .doc").bounding_box() for side in ("zh", "en"))
    return left["x"] + left["width"] <= right["x"] + 1


def test_a_real_pull_request_goes_from_the_home_page_to_both_languages(corpus_server, tab):
    tab.goto(corpus_server.url)
    tab.get_by_label("PR number or URL").fill("https://github.com/PaddlePaddle/docs/pull/4641")
    tab.get_by_role("button", name="Preview").click()
    expect(tab.locator("[data-side=zh]")).to_contain_text("赫维赛德阶跃函数", timeout=90_000)
    expect(tab.locator("[data-side=en]")).to_contain_text("Heaviside step function")
    expect(tab.locator("[data-side=zh] mjx-container svg").first).to_be_visible()
    expect(tab.locator("[data-side=zh] mark.error")).to_contain_text(["cn_user_guide_broadcasting"])
    expect(tab.locator("[data-pages] a", has_text="heaviside_cn.rst").locator(".count.error")).to_be_visible()
    assert side_by_side(tab)

    tab.locator("[data-pages] a", has_text="Tensor_cn.rst").click()
    expect(tab.locator("[data-side=after] [data-changed]").first).to_be_in_viewport()
    tab.get_by_role("link", name="Changes", exact=True).click()
    expect(tab.locator("[data-side=changes] [data-changed]").first).to_be_in_viewport()


def test_a_paste_is_rendered_beside_its_english_fixed_in_place_and_shared(server, open_tab):
    tab = open_tab()
    tab.goto(server.url)
    editor = tab.get_by_label("RST or Markdown")
    editor.fill(SMALL_SITE[TWICE].replace("加倍。", "𠮷把Tensor加倍。"))
    expect(tab.locator("[data-side=en]")).to_contain_text("Doubles its input.")
    assert side_by_side(tab)
    tab.locator("mark.finding", has_text="Tensor").hover()
    tab.locator(".finding-card").get_by_role("button", name="Fix").click()
    expect(editor).to_have_value(re.compile("𠮷把 Tensor 加倍。"))
    editor.fill("标题\n====\n\n读取CSV，写入JSON文件</textarea>。\n")
    expect(tab.locator("[data-side=zh]")).to_contain_text("读取CSV")
    tab.get_by_role("button", name="Fix all").click()
    expect(editor).to_have_value(re.compile("读取 CSV，写入 JSON 文件"))
    tab.get_by_role("button", name="Share a link").click()

    friend = open_tab()
    friend.goto(tab.locator("[data-shared] a[href]").get_attribute("href"))
    expect(friend.get_by_label("RST or Markdown")).to_have_value(editor.input_value())
    expect(friend.locator("[data-side=zh]")).to_contain_text("写入 JSON 文件")


def test_findings_are_marked_on_their_words_filtered_and_stepped_through(server, docs, tab):
    docs.commit("refs/heads/marks", {"docs/m.rst": "页\n==\n\n旧的 :ref:`old`。\n"}, parents=["develop"])
    text = "页\n==\n\n旧的 :ref:`old`。\n\n先用 CSV 再用CSV。\n\n见 :ref:`gone`。\n"
    preview = server.preview(docs.pull({"docs/m.rst": text}, onto="marks"))
    tab.goto(f"{preview['url']}?view=source")
    page, source, listed = (tab.locator(each) for each in (".doc", "[data-source]", "[data-findings]"))
    expect(page.locator("mark")).to_have_text(["CSV", "gone"])
    assert page.locator("mark").first.evaluate("mark => mark.previousSibling.data") == "先用 CSV 再用"
    expect(source.locator("[data-line='8'] mark")).to_contain_text("gone")

    tab.keyboard.press("j")
    expect(tab.locator(".finding-card ins")).to_contain_text(" ")
    tab.keyboard.press("j")
    expect(tab.locator(".finding-card")).to_contain_text("gone")
    rule_page = tab.locator(".finding-card a").first.get_attribute("href")
    assert rule_page.split("/")[2] in server.http.get(rule_page).text

    tab.keyboard.press("Escape")
    listed.get_by_text("1 from before this change").click()
    listed.get_by_role("button", name="Warnings 1").click()
    expect(page.locator("mark")).to_have_text(["old", "gone"])


def test_the_site_is_searched_and_runs_no_script_from_a_page(server, docs, tab):
    hostile = (
        "# 页\n\n<img src=x onerror='window.ran=1'><script>window.ran=1</script>\n\n"
        "$\\href{javascript:window.ran=1}{x}$ ![](https://example.org/x.png)\n"
    )
    number = docs.pull({"docs/hostile.md": hostile})
    tab.goto(f"http://preview-pr-{number}.localhost:{server.port}/")
    expect(tab.locator("main mjx-container")).to_be_visible()
    assert tab.evaluate("window.ran") is None
    assert tab.locator("main mjx-container a").count() == 0
    tab.get_by_role("searchbox").fill("Paddle.Twice")
    tab.keyboard.press("Enter")
    expect(tab.locator("main h1")).to_have_text("twice")


def test_a_phrase_of_the_pull_request_is_found_with_its_excerpt(server, docs, tab):
    number = docs.pull({"docs/kiln.md": "# 窑\n\n先把 `<b>` 放进**窑里**慢慢烧。\n"})
    tab.goto(server.preview(number)["site_url"] + "zh/index_cn.html")
    tab.get_by_role("searchbox").fill("放进窑里")
    result = tab.get_by_role("search").get_by_role("link")
    expect(result.locator("mark")).to_have_text("放进窑里")
    expect(result).to_contain_text("先把 <b> 放进窑里慢慢烧。")
    tab.keyboard.press("Enter")
    expect(tab.locator("main h1")).to_have_text("窑")


@pytest.mark.parametrize("path", ["/", "/example/pull/1/", "/example/preview-pr-1/", "/rules/"])
def test_each_screen_fits_a_phone_in_chinese_and_in_the_dark(server, open_tab, path):
    server.preview(1, project="example")
    tab = open_tab(viewport={"width": 375, "height": 700}, locale="zh-CN", color_scheme="dark")
    tab.goto(server.url + path)
    assert tab.evaluate("document.documentElement.lang") == "zh-hans"
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    background = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 60


def test_the_home_page_has_room_for_a_number_on_a_phone(tab, server):
    tab.set_viewport_size({"width": 400, "height": 700})
    tab.goto(server.url)
    assert tab.get_by_label("PR number or URL").bounding_box()["width"] > 150
