import re
from itertools import pairwise

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.accounts import bearer, sign_in
from tests.support.accounts_browser import comment, select, send

PATH, OTHER = "docs/guides/review_cn.rst", "docs/guides/second_cn.md"
NAME = "<i>评审</i>"
PAGE = """\
评审
====

第一行的值，
第二行的值，返回Tensor。

.. math::

    a = b

.. list-table::

   * - 甲
     - 乙
   * - 丙
     - 丁

.. image:: dot.png
   :alt: 一个点
"""


@pytest.fixture
def preview(server, docs):
    return server.preview(docs.pull({PATH: PAGE, OTHER: "# 第二页\n\n正文。\n"}, message="<i>标题</i>"))


@pytest.fixture
def tab(tab, server, preview):
    sign_in(tab, server, NAME, "reviewer")
    tab.goto(preview["url"])
    return tab


def threads(server, preview):
    return server.http.get(f"/api/v1/previews/{preview['id']}/threads").json()


def add_thread(server, preview, **fields):
    body = {"path": PATH, "line": 4, "quote": "", "body": "别人的话"} | fields
    address = f"/api/v1/previews/{preview['id']}/threads"
    return server.http.post(address, json=body, headers=bearer(server, "同事")).raise_for_status().json()


def test_words_blocks_and_source_lines_each_take_a_comment_that_knows_its_lines(tab, server, preview):
    comment(tab, "zh", "的值", "<i>第二处</i>")
    expect(tab.locator("mark.thread-open")).to_have_text("的值")
    assert tab.locator("mark.thread-open").evaluate("mark => mark.previousSibling.data").endswith("第二行")
    for block in ("div.math", "tr:has-text('丙')", "img"):
        tab.locator(f"[data-side=zh] {block}").hover()
        tab.get_by_role("button", name="Comment on this block").click()
        send(tab, block)
    tab.get_by_role("link", name="Source").click()
    comment(tab, "source", "list-table", "源文件")
    found = [(each["line"], each["end_line"], each["quote"]) for each in threads(server, preview)]
    assert found == [(5, 5, "的值"), (7, 9, ""), (15, 16, ""), (18, 19, ""), (11, 11, "list-table")]
    expect(tab.locator(".thread").first).to_contain_text(re.compile(f"{NAME}.*<i>第二处</i>"))
    expect(tab.locator("h1.pr-title")).to_contain_text("<i>标题</i>")
    expect(tab.locator("i")).to_have_count(0)


def test_half_typed_text_survives_others_comments_a_reload_and_a_failed_request(tab, server, preview):
    select(tab, "zh", "第二行")
    tab.keyboard.press("c")
    tab.keyboard.insert_text("写到")
    add_thread(server, preview, line=1)
    add_thread(server, preview, line=13)
    expect(tab.locator(".thread")).to_have_count(3)
    tab.keyboard.insert_text("一半")
    tab.reload()
    box = tab.get_by_label("Your comment")
    expect(box).to_have_value("写到一半")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    tab.route("**/threads", lose_the_answer, times=1)
    box.press("Control+Enter")
    expect(tab.locator(".composer [role=alert]")).to_contain_text("Your text is kept")
    box.press("End")
    send(tab, "，写完了")
    assert [each["comments"][0]["body"] for each in threads(server, preview)][2:] == ["写到一半，写完了"]
    tab.reload()
    expect(tab.locator(".thread")).to_have_count(3)
    expect(box).to_have_count(0)


def test_a_whole_review_is_made_from_the_keyboard(tab, server, preview):
    def press(*keys):
        for key in keys:
            tab.keyboard.press(key)

    press("?")
    expect(tab.get_by_role("dialog")).to_contain_text("Resolve or reopen")
    press("Escape", ".", ".", "c")
    send(tab, "这一段")
    press("r")
    send(tab, "补充")
    press("e")
    expect(tab.locator(".thread.resolved")).to_have_count(1)
    tab.locator("[data-rule=cjk-latin-spacing]").focus()
    press("Enter", "c")
    send(tab, "")
    press("j", "k", "x")
    send(tab, "有意如此")
    expect(tab.locator("[data-part=dismissed]")).to_contain_text("有意如此")
    expect(tab.locator("[data-rule=cjk-latin-spacing]")).to_have_count(0)
    press("v", "]")
    expect(tab.locator("[data-pages] .viewed")).to_have_count(1)
    expect(tab.locator(".sheet-path")).to_have_text(OTHER)
    press("t")
    expect(tab.locator(".thread:focus .suggestion")).to_contain_text("返回 Tensor")
    press("f", "Tab", "ArrowDown", "Control+Enter")
    expect(tab.locator("[data-part=reviews]")).to_contain_text("Approved")
    paragraph, finding = threads(server, preview)
    assert (paragraph["line"], paragraph["end_line"], len(paragraph["comments"])) == (4, 5, 2)
    assert finding["comments"][0]["suggestion"] == "第二行的值，返回 Tensor。"


def test_ones_own_comment_is_edited_and_deleted_and_a_link_leads_to_anothers(tab, server, preview):
    comment(tab, "zh", "第一行", "初稿")
    tab.get_by_role("button", name="Edit", exact=True).click()
    send(tab, "，再改")
    expect(tab.locator(".thread .comment-body")).to_have_text("初稿，再改")
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Delete").click()
    expect(tab.locator(".thread, mark.thread-mark")).to_have_count(0)
    link = add_thread(server, preview, path=OTHER, line=3, quote="正文")["url"]
    tab.goto("about:blank")
    tab.goto(link)
    expect(tab.locator("mark.thread-active")).to_have_text("正文")
    expect(tab.locator(".thread.active button")).to_have_text(["Reply", "Resolve"])


def test_a_link_reaches_its_thread_while_pages_are_slow_to_render(open_tab, server, preview):
    tab, waits = open_tab(), {PATH: 2, OTHER: 1}
    waiting = "<div data-sheet-waiting></div>"  # what a page comes as when no worker has got to it

    def answer_slowly(route):
        path = OTHER if "second" in route.request.url else PATH
        if not waits[path]:
            route.continue_()
            return
        waits[path] -= 1
        answer = route.fetch()
        whole = re.sub(r"(<main[^>]*>).*(</main>)", rf"\1{waiting}\2", answer.text(), flags=re.DOTALL)
        route.fulfill(response=answer, body=whole if route.request.is_navigation_request() else waiting)

    tab.route(re.compile(r"/pull/\d+/(\?|$)"), answer_slowly)
    tab.goto(add_thread(server, preview, path=OTHER, line=3, quote="正文")["url"])
    expect(tab.locator("mark.thread-active")).to_have_text("正文")
    assert waits[OTHER] == 0


def test_cards_stand_beside_their_text_and_never_cover_one_another(open_tab, server, docs):
    text = "长页\n====\n" + "".join(f"\n第 {number} 段。\n" for number in range(80))
    preview = server.preview(docs.pull({PATH: text}))
    *_, last = (add_thread(server, preview, line=line) for line in [4, 4, 4, *range(100, 124, 2)])
    tab = open_tab()
    tab.goto(last["url"])
    expect(tab.locator(".thread.active")).to_be_in_viewport(ratio=1)
    card, block = (tab.locator(each).bounding_box() for each in (".thread.active", ".thread-active"))
    assert abs(card["y"] - block["y"]) < 20
    boxes = [each.bounding_box() for each in tab.locator(".thread").all()]
    assert all(above["y"] + above["height"] <= below["y"] for above, below in pairwise(boxes))


@pytest.mark.parametrize(("scheme", "locale", "width"), [("light", "en-US", 1440), ("dark", "zh-CN", 390)])
def test_axe_finds_nothing_serious_in_the_workspace(open_tab, server, docs, preview, scheme, locale, width):
    def serious():
        found = Axe().run(tab).response["violations"]
        grave = [each for each in found if each["impact"] in ("serious", "critical")]
        return [(each["id"], node["target"]) for each in grave for node in each["nodes"]]

    add_thread(server, preview, quote="第一行")
    add_thread(
        server, preview, line=5, quote="第二行", body="见[说明](/rules/)", suggestion="第二行，改过的。"
    )
    docs.push(preview["pr"], {PATH: PAGE.replace("第一行的值", "开头")})
    server.preview(preview["pr"])
    tab = open_tab(color_scheme=scheme, locale=locale, viewport={"width": width, "height": 900})
    sign_in(tab, server, NAME, "reviewer")
    tab.goto(preview["url"])
    tab.locator("[data-part=open] button").last.click()
    expect(tab.locator(".suggestion-page ins").first).to_be_visible()
    tab.keyboard.press("r")
    assert serious() == []
    tab.keyboard.press("Escape")
    for key, view in (("2", "versions"), ("3", "changes"), ("4", "source")):
        tab.keyboard.press(key)
        expect(tab.locator(f".sheet:not([aria-busy]) [data-panes][data-view={view}]")).to_be_visible()
        assert serious() == []
    tab.keyboard.press("f")
    assert serious() == []
