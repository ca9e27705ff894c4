"""What the reviewer sees and where the keyboard is."""

import pytest
from playwright.sync_api import expect

from tests.support.accounts import bearer, sign_in
from tests.support.accounts_browser import comment, send

PATH = "docs/guides/screen_cn.md"
PAGE = """\
# 屏幕

先看 `x` 的值，再看 `y` 的值。

| 甲 | 乙 |
|---|---|
| 可选 | 可选 |

第一处Tensor。

第二处Tensor。

第三处Tensor。

最后一段。
"""
TEXT_BEFORE = """(marks) => marks.map((mark) => {
  const range = new Range();
  range.setStart(mark.closest("tr") ?? mark.closest("[data-line]"), 0);
  range.setEndBefore(mark);
  return range.toString().replace(/[\\s`|]/g, "");
})"""


@pytest.fixture
def preview(server, docs):
    return server.preview(docs.pull({PATH: PAGE}))


def open_workspace(open_tab, server, preview, **options):
    tab = open_tab(**options)
    sign_in(tab, server, "键盘", "reviewer")
    tab.goto(preview["url"])
    expect(tab.locator("[data-part=count]")).not_to_be_empty()
    return tab


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def test_a_thread_on_the_second_of_two_equal_phrases_stays_there(open_tab, server, docs, preview):
    def check(*before):
        for key, view, side in (
            ("4", "source", "source"),
            ("4", "source", "zh"),
            ("3", "changes", "changes"),
        ):
            press(tab, key)
            marks = tab.locator(
                f".sheet:not([aria-busy]) [data-view={view}] [data-side={side}] mark.thread-open"
            )
            expect(marks).to_have_count(2)
            assert marks.evaluate_all(TEXT_BEFORE) == list(before), side

    tab = open_workspace(open_tab, server, preview)
    comment(tab, "zh", "的值", "第二处")
    comment(tab, "zh", "可选", "第二格")
    check("先看x的值，再看y", "可选")
    docs.push(preview["pr"], {PATH: PAGE.replace("`y`", "`z`")})
    tab.goto(server.preview(preview["pr"])["url"])
    expect(tab.locator("mark.thread-open")).to_have_count(2)
    check("先看x的值，再看z", "可选")


def test_the_keyboard_keeps_its_place_and_a_review_its_verdict(open_tab, server, preview):
    tab = open_workspace(open_tab, server, preview)
    tab.get_by_label("Viewed").check()
    press(tab, ".", ".", "c")
    send(tab, "这一段")
    press(tab, ".")
    expect(tab.locator(":focus")).to_contain_text("甲")
    tab.locator("[data-rule=cjk-latin-spacing]").nth(1).press("Enter")
    press(tab, "x")
    send(tab, "有意如此")
    expect(tab.locator(":focus")).to_have_text("第二处Tensor。")
    press(tab, "j")
    expect(tab.locator("p:has(mark.finding.current)")).to_have_text("第三处Tensor。")
    press(tab, "f", "Tab", "ArrowDown")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    tab.route("**/reviews", lose_the_answer, times=1)
    press(tab, "Control+Enter")
    expect(tab.locator("[data-finish] [role=alert]")).to_contain_text("cannot be reached")
    tab.goto("about:blank")
    tab.goto(preview["url"] + "#finish")
    expect(tab.get_by_role("radio", name="Approve")).to_be_checked()
    send(tab, "补一句")
    reviews = server.http.get(f"/api/v1/previews/{preview['id']}/review").json()["reviews"]
    assert [(each["verdict"], each["body"]) for each in reviews] == [("approve", "补一句")]


def test_news_does_not_undo_a_tick_that_is_on_its_way(open_tab, server, preview):
    tab, held = open_workspace(open_tab, server, preview), []
    tab.route("**/viewed", lambda route: held.append(route))
    tab.get_by_label("Viewed").check()
    thread = {"path": PATH, "line": 3, "body": "别人的评论"}
    address = f"/api/v1/previews/{preview['id']}/threads"
    server.http.post(address, json=thread, headers=bearer(server, "同事")).raise_for_status()
    expect(tab.locator(".review-badge.threads")).to_have_text("1")
    expect(tab.locator("[data-viewed]")).to_be_checked()
    held[0].abort()
    expect(tab.locator("[data-viewed]")).not_to_be_checked()


def test_a_findings_uncertain_edit_becomes_a_suggestion(open_tab, server, docs):
    preview = server.preview(docs.pull({"docs/guides/note_cn.rst": "注\n==\n\n.. note: 请注意。\n"}))
    [finding] = [each for each in preview["findings"] if each["suggestion"]]
    tab = open_workspace(open_tab, server, preview)
    tab.locator(f"[data-rule={finding['rule']}]").click()
    tab.locator(".finding-card").get_by_role("button", name="Comment").click()
    expect(tab.get_by_label("Replace these source lines")).to_have_value(".. note:: 请注意。")


def test_findings_keep_their_room_and_their_bar_and_a_phone_can_close_a_card(open_tab, server, docs):
    path = "docs/guides/crowded_cn.rst"
    others = {f"docs/guides/crowded_{number}_cn.md": "# 页\n" for number in range(7)}
    preview = server.preview(docs.pull({path: "挤\n==\n\n正文 :math:`\\frac{a`。\n"} | others))
    for number in range(5):
        thread = {"path": path, "line": 4, "body": f"第 {number} 条"}
        address = f"/api/v1/previews/{preview['id']}/threads"
        server.http.post(address, json=thread, headers=bearer(server, "同事")).raise_for_status()
    preview["url"] += f"?path={path}&view=changes"
    tab = open_workspace(open_tab, server, preview, viewport={"width": 1280, "height": 800})
    assert tab.locator(".findings-body").evaluate("list => list.scrollHeight <= list.clientHeight")
    expect(tab.locator(".findings-body li").first).to_be_in_viewport(ratio=1)
    expect(tab.locator("[data-pages] [aria-current]")).to_be_in_viewport(ratio=0.9)
    tones = tab.locator(".finding-block[data-changed]").first.evaluate("""(block) => {
      const colour = (name) => ((block.style.color = `var(${name})`), getComputedStyle(block).color);
      const { boxShadow } = getComputedStyle(block);
      return ["--finding-tone", "--change"].map((name) => boxShadow.includes(colour(name)));
    }""")
    assert tones == [True, True]
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.locator("[data-part=open] button").first.click()
    tab.locator(".thread.active").get_by_role("button", name="Close").click()
    expect(tab.locator(".thread.active")).to_have_count(0)
