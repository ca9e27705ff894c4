import json
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support.drafts import DraftClient
from tests.support.editor import Editor
from tests.support.repos import PIXEL
from tests.support.server import eventually

PAGE = "docs/guides/page_cn.rst"
TEXT = "标题\n====\n\n第一段。\n\n中间。\n\n末段。\n"


@pytest.fixture
def draft(server):
    return DraftClient(server, path=PAGE, source=TEXT)


def in_menu(editor, name):
    editor.tab.get_by_text("File", exact=True).click()
    editor.click(name)


def test_undo_leaves_what_came_from_elsewhere_and_an_underline_is_no_conflict_marker(server, docs, tab):
    pr = docs.pull({PAGE: TEXT})
    draft = DraftClient(server, pr=pr, path=PAGE)
    upstream = TEXT + "\n上游。\n"
    docs.push(pr, {PAGE: upstream})
    editor = Editor(tab, draft.url)
    editor.append("第一段", "我的")
    editor.click("Update the draft")
    editor.wait_for(upstream.replace("第一段。", "第一段。我的"))
    editor.source.press("Control+z")
    editor.source.press("Control+z")
    assert editor.text == upstream
    editor.saved()

    section = "续。\n\n第 2 节\n=======\n\n正文。"
    editor.append("中间", section)
    editor.saved()
    docs.push(pr, {PAGE: upstream.replace("中间。", "正中。")})
    tab.reload()
    editor.click("Update the draft")
    editor.choose("<<<<<<<", "Keep mine")
    editor.wait_for(upstream.replace("中间。", "中间。" + section))
    editor.saved()

    # As git marks it, and as drafts hold it that were updated before markers had a length of their own.
    draft.do("GET")
    draft.save(
        PAGE, elsewhere := f"标题\n====\n\n<<<<<<< draft\n我的。{section}\n=======\n他们的。\n>>>>>>> base\n"
    )
    tab.evaluate("dispatchEvent(new Event('focus'))")
    editor.wait_for(elsewhere)
    editor.source.press("Control+z")
    assert editor.text == elsewhere
    expect(editor.preview).to_contain_text("他们的")
    editor.choose("<<<<<<<", "Keep mine")
    editor.wait_for(f"标题\n====\n\n我的。{section}\n")


def test_text_that_a_closed_tab_left_and_the_draft_has_already_is_no_conflict(draft, tab):
    saved, left = draft.get("/files", path=PAGE), TEXT.replace("末段。", "末段。离线")
    draft.save(PAGE, built_on := left.replace("第一段。", "第一段。后来"))
    entry = {"path": PAGE, "saved": saved, "sent": [left], "text": left, "abandoned": True}
    Editor(tab, draft.url)
    key = f"galley-draft {draft.id} closed {PAGE}"
    tab.evaluate("([key, entry]) => (localStorage[key] = entry)", [key, json.dumps(entry)])
    with tab.expect_response("**/merge"):
        tab.reload()
    editor = Editor(tab)
    editor.saved()
    assert editor.text == draft.get("/files", path=PAGE)["source"] == built_on


def test_finish_has_the_text_of_two_tabs_that_were_closed_offline(draft, tab):
    editors = [Editor(tab.context.new_page(), draft.url) for _ in range(2)]
    tab.context.set_offline(True)
    for editor, words in zip(editors, ("第一段", "末段"), strict=True):
        editor.append(words, "离线")
        expect(editor.status).to_contain_text("Offline")
    for editor in editors:
        editor.tab.close()
    tab.context.set_offline(False)

    tab.goto(draft.url.partition("?")[0] + "finish/")
    expect(tab.locator("[data-notices]")).to_contain_text("another tab could not send")
    editor = Editor(tab)
    expect(editor.status).to_have_text("Not saved")
    editor.click("Merge both")
    editor.saved()
    tab.get_by_role("link", name="Finish").click()
    for words in ("第一段。离线", "末段。离线"):
        expect(tab.locator("[data-diff]")).to_contain_text(words)

    # As the release before stored it.
    saved = draft.get("/files", path=PAGE)
    entry = {"path": PAGE, "saved": saved, "sent": [], "text": saved["source"] + "\n未发出。\n"}
    tab.evaluate(
        "([key, entry]) => (localStorage[key] = entry)",
        [f"galley-draft {draft.id} old {PAGE}", json.dumps(entry)],
    )
    tab.reload()
    expect(tab.locator("[data-diff]")).to_contain_text("未发出。")


def test_names_given_offline_are_kept_and_a_waiting_deletion_spares_newer_text(draft, tab):
    editor, moved = Editor(tab, draft.url), "docs/moved_cn.rst"
    tab.context.set_offline(True)
    tab.get_by_label("Name of the draft").fill("离线起的名字")
    in_menu(editor, "Rename or move…")
    tab.get_by_label("New path").fill(moved)
    editor.click("Rename")
    expect(tab.locator("[data-notices]")).to_contain_text(f"waiting to be renamed to {moved}")
    editor.append("末段", "之后")
    tab.goto("about:blank")
    tab.context.set_offline(False)
    tab.goto(draft.url)
    expect(tab.locator("[data-files] button")).to_have_text(["+moved_cn.rst"])
    editor.saved()
    assert (draft.get()["title"], draft.read(moved)) == ("离线起的名字", TEXT.replace("末段。", "末段。之后"))

    expect(editor.source).to_contain_text("之后")
    tab.context.set_offline(True)
    in_menu(editor, "Delete this file")
    expect(tab.locator("[data-notices]")).to_contain_text("waiting to be deleted")
    draft.do("GET")
    draft.save(moved, "别处写的。\n")
    tab.context.set_offline(False)
    expect(tab.locator("[data-notices]")).to_contain_text("has changed since you asked")
    assert draft.read(moved) == "别处写的。\n"


def test_a_refused_save_names_its_cause_keeps_the_text_and_is_not_sent_again_by_itself(draft, tab):
    tab.clock.install()
    editor, sent = Editor(tab, draft.url), []
    tab.on("request", lambda request: request.method == "PUT" and sent.append(request))
    editor.view("view.dispatch({ changes: { from: 0, insert: '\\0' } })")
    expect(tab.locator("[data-topic^=conflict]")).to_contain_text("Your text is still in the editor")
    expect(editor.status).to_have_text("Not saved")
    tab.clock.fast_forward(60_000)
    with tab.expect_download() as download:
        editor.click("Download my text")
    assert (download.value.path().read_text(), len(sent)) == ("\0" + TEXT, 1)
    editor.click("Drop the unsaved changes")
    editor.saved()
    assert editor.text == draft.read(PAGE) == TEXT


def test_tab_after_the_last_blank_and_pictures_with_any_name_give_what_sphinx_reads(server, tab, tmp_path):
    draft = DraftClient(server, path="docs/index.md", source="# 标题\n\n【待填写：正文】\n")
    draft.save("docs/other.rst", ":orphan:\n\n标题\n====\n")
    editor = Editor(tab, draft.url)
    tab.keyboard.insert_text("正文。")
    tab.keyboard.press("Tab")
    assert editor.text == "# 标题\n\n正文。\n"

    names = ["截屏 1.png", "截屏.PNG", "图片.png", "café (１).png"]
    pictures = [{"name": name, "mimeType": "image/png", "buffer": PIXEL + name.encode()} for name in names]
    for page in ("index.md", "other.rst"):
        editor.click(page)
        expect(tab.locator(".file-tabs [aria-current]")).to_contain_text(page)  # it is fetched first
        editor.source.press("Control+End")
        tab.locator("[data-picture-input]").set_input_files(pictures)
        eventually(lambda: editor.text.count("images/") == len(names))
        expect(tab.locator("[data-picture-input]")).to_have_value("")
    editor.saved()

    subprocess.run(["git", "apply"], input=draft.patch(), cwd=tmp_path, check=True)
    options = ["-C", "-q", "-W", "-D", "extensions=myst_parser", "-b", "dummy", "docs", "out"]
    built = subprocess.run(
        [sys.executable, "-m", "sphinx", *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert built.returncode == 0, built.stderr
