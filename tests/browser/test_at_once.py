"""What a page fetches ahead, keeps, and is told of."""

from threading import Event
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.support.accounts import bearer
from tests.support.editor import Editor

FIRST, SECOND = "docs/guides/a_cn.rst", "docs/guides/b_cn.rst"


@pytest.fixture
def preview(server, docs):
    return server.preview(docs.pull({FIRST: "甲\n==\n\n头一页。\n", SECOND: "乙\n==\n\n下一页。\n"}))


def test_the_next_page_is_there_before_it_is_asked_for(tab, preview):
    with tab.expect_request_finished(lambda request: SECOND in unquote(request.url)):
        tab.goto(preview["url"])
    tab.context.set_offline(True)
    tab.keyboard.press("]")
    expect(tab.locator("[data-primary] .doc")).to_contain_text("下一页。")


def test_the_home_page_has_loaded_what_the_workspace_needs_and_applied_none_of_it(tab, server, preview):
    said = []
    tab.on("console", lambda each: said.append(each.text))
    tab.goto(server.url)
    addresses = (
        "[...document.querySelectorAll('link[href], script[src]')].map((each) => each.href ?? each.src)"
    )
    ahead = tab.evaluate(addresses)
    applied = tab.evaluate(
        "[...document.styleSheets].filter((each) => !each.media.length).map((each) => each.href)"
    )
    assert not any("workspace.css" in (each or "") for each in applied)
    tab.locator("form.open [name=pr]").fill(str(preview["pr"]))
    tab.keyboard.press("Enter")
    expect(tab.locator("[data-primary] .doc")).to_contain_text("头一页。")
    assert set(tab.evaluate(addresses)) <= set(ahead) and said == []


def test_a_comment_and_a_push_arrive_while_no_timer_runs(tab, server, docs, preview):
    tab.add_init_script(
        "const plain = setTimeout; setTimeout = (run, delay, ...more) => (delay ? 0 : plain(run, 0, ...more))"
    )
    with tab.expect_response("**/_events?*"):
        tab.goto(preview["url"])
    comment = {"path": FIRST, "line": 4, "body": "请看这里"}
    address = f"/api/v1/previews/{preview['id']}/threads"
    server.http.post(address, json=comment, headers=bearer(server, "listener")).raise_for_status()
    expect(tab.locator(".thread")).to_contain_text("请看这里")
    docs.push(preview["pr"], {FIRST: "甲\n==\n\n改过了。\n"})
    server.preview(preview["pr"])
    expect(tab.locator("[data-newer]")).to_be_visible()


def test_many_open_tabs_leave_the_browser_a_connection(tab, preview):
    for _ in range(7):  # one more than it opens to a host
        other = tab.context.new_page()
        other.goto(preview["url"])
        expect(other.locator("[data-primary] .doc")).to_contain_text("头一页。")
    tab.goto(preview["url"])
    tab.keyboard.press("]")
    expect(tab.locator("[data-primary] .doc")).to_contain_text("下一页。")


def test_every_script_is_loaded_once_and_from_an_address_that_may_be_kept(tab, server, preview):
    answers = []
    tab.on("response", lambda answer: "/static/" in answer.url and answers.append(answer))
    tab.goto(preview["url"])
    assert any("/galley/say.js" in each.url for each in answers)
    assert [each.url for each in answers if "immutable" not in each.headers["cache-control"]] == []
    for address in ("/static/galley/say.js", "/static/galley/say.js?v=another-release"):
        assert "max-age=0" in server.http.get(address).headers["cache-control"]


def test_a_long_page_in_the_editor_is_drawn_first_and_then_gets_its_findings(tab, server):
    text = "长页\n====\n\n第一段。\n\n" + f"{'很长的一段话。' * 1000}\n\n" * 15
    body = {"path": "docs/guides/long_cn.rst", "source": text}
    editor = Editor(tab, tab.request.post(f"{server.url}/api/v1/drafts", data=body).json()["url"])
    asked = []
    tab.on("request", lambda each: each.url.endswith("/render") and asked.append(each.post_data_json["lint"]))
    editor.append("第一段。", "见 :nonesuch:`x`。")
    expect(editor.preview).to_contain_text("nonesuch")
    expect(editor.findings).to_contain_text("nonesuch")
    assert asked == [False, True]


@pytest.mark.parametrize(("view", "paragraphs"), [("languages", 30), ("versions", 1)])
def test_a_late_picture_leaves_the_change_in_the_window_unless_the_reader_has_moved(
    tab, server, docs, view, paragraphs
):
    name = f"docs/guides/late_{view}_{paragraphs}"
    text = "Late\n====\n\n" + "".join(f"Line {n}.\n\n" for n in range(paragraphs)) + ".. image:: tall.svg\n"
    tall = '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="2000"/>'
    files = {f"{name}_cn.rst": text, f"{name}_en.rst": text, "docs/guides/tall.svg": tall}
    docs.commit(f"refs/heads/{name}", files, parents=["develop"])
    preview = server.preview(docs.pull({f"{name}_cn.rst": f"{text}\n新的一段。\n"}, onto=name))
    change, held, released = tab.locator("[data-primary] .doc").get_by_text("新的一段。"), [], Event()
    tab.route("**/_files/**", lambda route: route.continue_() if released.is_set() else held.append(route))
    for has_moved in (False, True):
        released.clear()
        tab.goto(f"{preview['url']}?view={view}", wait_until="domcontentloaded")
        expect(change).to_be_in_viewport()
        if has_moved:
            tab.keyboard.press("Shift")
        released.set()
        while held:
            held.pop().continue_()
        expect(tab.locator("[data-primary] .doc img")).to_have_js_property("naturalHeight", 2000)
        tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        (expect(change).not_to_be_in_viewport if has_moved else expect(change).to_be_in_viewport)()


def test_a_thread_far_from_the_first_change_stays_in_the_window(tab, server, docs):
    text = "乙\n==\n\n" + "".join(f"第 {n} 段。\n\n" for n in range(200))
    docs.commit("refs/heads/long", {SECOND: text}, parents=["develop"])
    files = {FIRST: "甲\n==\n\n头一页。\n", SECOND: text.replace("第 2 段", "改过的一段")}
    preview = server.preview(docs.pull(files, onto="long"))
    comment = {"path": SECOND, "line": 304, "body": "看这里"}
    address = f"/api/v1/previews/{preview['id']}/threads"
    thread = server.http.post(address, json=comment, headers=bearer(server, "lin")).json()
    tab.goto(f"{preview['url']}?view=versions#thread-{thread['id']}")
    commented = tab.locator("[data-primary] .doc").get_by_text("第 150 段。")
    expect(commented).to_be_in_viewport()
    tab.locator("[data-primary] .doc p").first.evaluate("(late) => (late.style.minHeight = '3000px')")
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    expect(commented).to_be_in_viewport()
