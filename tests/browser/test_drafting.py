import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.accounts import bearer, sign_in
from tests.support.drafts import DraftClient, git
from tests.support.editor import Editor
from tests.support.repos import IDENTITY, PIXEL, SMALL_SITE, Repo
from tests.support.server import GALLEY, Server, eventually

PAGE, TWICE = "docs/guides/page_cn.rst", "docs/api/paddle/twice_cn.rst"
TEXT = "标题\n====\n\n第一段。\n\n中间。\n\n末段。"


@pytest.fixture
def draft(server):
    return DraftClient(server, path=PAGE, source=TEXT)


@pytest.fixture
def without_heaviside(corpus, tmp_path, monkeypatch):
    """A checkout of develop less that page and its Overview entry, which is also a pull request's head."""
    for name, value in IDENTITY.items():
        monkeypatch.setenv(name, value)
    git(tmp_path, "clone", "--quiet", "--shared", "--branch=develop", corpus, "docs")
    checkout, ref = tmp_path / "docs", "refs/pull/900001/head"
    (checkout / "docs/api/paddle/heaviside_cn.rst").unlink()
    overview = checkout / "docs/api/paddle/Overview_cn.rst"
    overview.write_bytes(re.sub(rb".*heaviside.*\n", b"", overview.read_bytes()))
    git(checkout, "commit", "--quiet", "--all", "--message=Remove a page")
    git(checkout, "push", "--quiet", "origin", f"HEAD:{ref}")
    yield checkout
    git(corpus, "update-ref", "-d", ref)


def test_a_name_becomes_a_page_and_a_patch_that_git_applies_and_lint_passes(
    corpus_server, without_heaviside, paddle_wheel, tab
):
    tab.goto(corpus_server.url)
    tab.get_by_label("The API's full name").fill("paddle.heaviside")
    tab.get_by_text("Build on a pull request").click()
    tab.get_by_label("Docs PR to start from").fill("900001")
    tab.get_by_role("button", name="Start writing").click()
    editor = Editor(tab)
    expect(tab.locator("[data-other] .doc")).to_contain_text("Heaviside step function")
    expect(editor.findings.locator("[data-rule]")).to_have_count(5)
    summary, note = "逐元素计算Tensor的阶跃函数。", "支持广播。"
    for prose in (summary, note, "输入", "输入为零时所取的值", "Tensor，阶跃函数的值。"):
        tab.keyboard.insert_text(prose)
        tab.keyboard.press("F2")
    expect(editor.findings.locator("[data-rule]")).to_have_text([re.compile("space between")])
    tab.locator(".cm-lintRange", has_text="Tensor").hover()
    tab.locator(".cm-diagnosticAction").click()
    expect(editor.findings).to_contain_text("Nothing to report")
    editor.click("Overview_cn.rst")
    expect(editor.source).to_contain_text("一句话说明功能")
    tab.keyboard.insert_text("逐元素计算阶跃函数")

    tab.reload()
    editor.click("heaviside_cn.rst")
    expect(editor.source).to_contain_text("逐元素计算 Tensor 的阶跃函数。")
    tab.get_by_role("link", name="Finish").click(timeout=90_000)
    expect(tab.locator("[data-remaining]")).to_contain_text("no finding")
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the patch").click()

    git(without_heaviside, "apply", "--index", download.value.path())
    entry = git(without_heaviside, "diff", "--cached", "--unified=0", "docs/api/paddle/Overview_cn.rst")
    assert entry.endswith('+    " :ref:`paddle.heaviside <cn_api_paddle_heaviside>` ", "逐元素计算阶跃函数"')
    lint = [*GALLEY, "lint", "--repo", without_heaviside, "--api-source", paddle_wheel]
    # The Overview had findings before this change, and the new page has none at all.
    for scope in (["--base", "HEAD", "--new-only"], ["docs/api/paddle/heaviside_cn.rst"]):
        linted = subprocess.run(
            [*lint, *scope], cwd=without_heaviside, env=corpus_server.env, capture_output=True, text=True
        )
        assert linted.returncode == 0, linted.stdout + linted.stderr


def test_an_answer_that_arrives_during_composition_does_not_disturb_it(draft, tab):
    editor, held = Editor(tab, draft.url), []
    tab.route("**/render", lambda route: held.append(route), times=1)
    with tab.expect_request("**/render"):
        editor.append("末段", "用CSV")
    keyboard = tab.context.new_cdp_session(tab)

    def compose(text):
        keyboard.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
        )

    compose("wen")
    with tab.expect_response("**/render"):
        held[0].continue_()
    tab.wait_for_timeout(1000)  # longer than the pauses before a preview and a save
    assert editor.view("view.composing")
    expect(editor.preview).not_to_contain_text("wen")
    compose("wen'jian")
    keyboard.send("Input.insertText", {"text": "文件"})
    expect(editor.preview).to_contain_text("末段。用CSV文件")
    editor.saved()
    assert editor.text == draft.read(PAGE) == f"{TEXT}用CSV文件"


def test_two_tabs_never_overwrite_each_other_and_can_merge(draft, open_tab):
    one, other = Editor(open_tab(), draft.url), Editor(open_tab(), draft.url)
    one.append("第一段", "甲")
    one.saved()
    other.append("末段", "乙")
    expect(other.tab.locator("[data-notices]")).to_contain_text("also changed elsewhere")
    expect(other.status).to_have_text("Not saved")
    assert (draft.read(PAGE), other.text) == (TEXT.replace("第一段。", "第一段。甲"), f"{TEXT}乙")
    other.click("Merge both")
    other.saved()
    merged = TEXT.replace("第一段。", "第一段。甲") + "乙"
    assert draft.read(PAGE) == merged

    one.append("末段", "丙")
    one.click("Keep mine")
    one.saved()
    assert draft.read(PAGE) == merged.replace("乙", "丙")
    one.click("History")
    one.tab.get_by_role("button", name="Restore").first.click()
    one.wait_for(merged)


def test_text_typed_while_the_server_is_down_survives_a_closed_tab_and_a_moved_base(tmp_path, tab):
    docs = Repo(tmp_path / "docs.git", SMALL_SITE | {PAGE: TEXT + "\n"})
    with Server(tmp_path / "server", docs.path) as server:
        draft = DraftClient(server, path=PAGE)
        editor = Editor(tab, draft.url)
        editor.append("第一段", "已存")
        editor.saved()
        closing = Editor(tab.context.new_page(), draft.url.replace("page_cn.rst", "start_cn.md"))
        server.stop()
        editor.append("中间", "离线")
        expect(editor.status).to_contain_text("Offline")
        closing.append("先安装", "关闭前")
        closing.tab.close(run_before_unload=True)
        docs.commit("refs/heads/develop", {PAGE: TEXT.replace("中间", "上游") + "\n"}, parents=["develop"])

        server.start()
        editor.saved()
        expect(editor.preview).to_contain_text("中间。离线")
        assert "第一段。已存\n\n中间。离线" in draft.read(PAGE)
        tab.reload()
        eventually(lambda: "关闭前" in draft.read("docs/guides/start_cn.md"))

        editor.click("Update the draft")
        expect(tab.locator("[data-notices]")).to_contain_text("changed the same lines")
        editor.choose("<<<<<<<", "Keep both")
        expect(editor.source).not_to_contain_text("=======")
        editor.saved()
        assert all(kept in draft.read(PAGE) for kept in ("已存", "中间。离线", "上游。"))


def test_a_save_whose_answer_is_lost_is_no_conflict(draft, tab):
    editor = Editor(tab, draft.url)
    tab.route("**/files", lambda route: (route.fetch(), route.abort()), times=1)
    editor.append("末段", "一")
    expect(editor.status).to_contain_text("Offline")
    tab.keyboard.insert_text("二")
    editor.saved()
    assert draft.read(PAGE) == f"{TEXT}一二"


def test_fixes_land_right_after_rare_characters_and_fix_all_is_one_undo(server, tab):
    text = "𠮷𠮷标题\n====\n\n𠮷𠮷读取CSV，😀写入JSON文件。\n"
    editor = Editor(tab, DraftClient(server, path=PAGE, source=text).url)
    expect(tab.locator(".cm-lintRange", has_text="JSON")).to_have_text("JSON")
    editor.click("Fix all")
    editor.wait_for("𠮷𠮷标题\n========\n\n𠮷𠮷读取 CSV，😀写入 JSON 文件。\n")
    tab.keyboard.press("Control+z")
    editor.wait_for(text)
    editor.append("标题", "变长")
    editor.click("Fit underline")
    editor.wait_for(text.replace("标题\n====", "标题变长\n" + "=" * 12))


def test_fix_all_leaves_a_suggestion_for_the_writer_to_accept(server, tab):
    editor = Editor(tab, DraftClient(server, path=PAGE, source=f"{TEXT}读取CSV。\n\n.. note: 留意。\n").url)
    editor.click("Fix all")
    editor.wait_for(f"{TEXT}读取 CSV。\n\n.. note: 留意。\n")
    expect(tab.locator("[data-fix-all]")).to_be_disabled()
    editor.choose("note", "Accept suggestion")
    editor.wait_for(f"{TEXT}读取 CSV。\n\n.. note:: 留意。\n")


def test_a_slow_answer_never_replaces_a_newer_one_and_formulas_are_not_redrawn(server, tab):
    editor = Editor(tab, DraftClient(server, path=PAGE, source=f"{TEXT}\n\n.. math::\n\n    x^2\n").url)
    formula, held = editor.preview.locator("mjx-container").element_handle(), []
    tab.route("**/render", lambda route: held.append(route), times=1)
    with tab.expect_request("**/render"):
        editor.append("第一段", "旧")
    tab.keyboard.press("Backspace")
    tab.keyboard.insert_text("\n\n新的一段。")
    editor.saved()  # saving does not wait for the preview
    held[0].continue_()
    expect(editor.preview).to_contain_text("新的一段")
    expect(editor.preview).not_to_contain_text("旧")
    assert formula.evaluate("element => element.isConnected")


def test_scrolling_and_clicking_follow_each_other_and_leave_the_cursor_alone(server, tab):
    text = "标题\n====\n\n" + "".join(f"第 {number} 段。\n\n" for number in range(150))
    editor = Editor(tab, DraftClient(server, path=PAGE, source=text).url)
    editor.append("第 2 段", "光标")
    expect(editor.preview.locator(".pointed")).to_have_text("第 2 段。光标")
    cursor = editor.view("view.state.selection.main.head")
    tab.mouse.wheel(0, 100_000)
    expect(editor.preview.get_by_text("第 149 段")).to_be_in_viewport()
    editor.preview.get_by_text("第 149 段").hover()
    tab.mouse.wheel(0, -100_000)
    expect(tab.locator(".cm-line", has_text="第 0 段")).to_be_in_viewport()
    editor.preview.get_by_text("第 80 段").click()
    expect(tab.locator(".cm-line.pointed", has_text="第 80 段")).to_be_in_viewport()
    assert editor.view("[view.state.selection.main.head, view.hasFocus]") == [cursor, True]


def test_long_english_stays_beside_its_partners_without_being_sent_again(server, tab):
    draft = DraftClient(server, path=PAGE, source="标题\n====\n\n用 CUDA 11.8。\n")
    draft.save(PAGE.replace("_cn", "_en"), "Title\n=====\n\nUse CUDA 11.8.\n\n" + "Many words. " * 10_000)
    editor = Editor(tab, draft.url)
    with tab.expect_response("**/render") as answer:
        editor.append("CUDA", "再写")
    assert answer.value.json()["english_html"] is None
    expect(editor.preview.locator(".pointed")).to_contain_text("再写")
    expect(tab.locator("[data-other] .pointed")).to_have_text("Use CUDA 11.8.")


def test_labels_directives_and_api_names_complete_and_a_pasted_picture_shows(draft, tab):
    editor = Editor(tab, draft.url)
    editor.append("末段", "")
    for typed, offered in (
        ("\n\n:ref:`cn_sha", "cn_shapes"),
        ("`\n\nCOPY-FROM: tw", "paddle.twice"),
        ("\n\n.. warn", "warning"),
    ):
        tab.keyboard.type(typed)
        tab.get_by_role("option", name=offered).click()
    assert editor.text.endswith(":ref:`cn_shapes`\n\nCOPY-FROM: paddle.twice\n\n.. warning:: ")
    paste = """(element, picture) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File([new Uint8Array(picture)], "截 图.png"));
        element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
    }"""
    editor.source.evaluate(paste, list(b"no picture"))
    expect(tab.locator("[data-notices]")).to_contain_text("is not a PNG picture")
    editor.source.evaluate(paste, list(PIXEL))
    expect(editor.preview.locator("img")).to_have_js_property("naturalWidth", 1)
    assert editor.text.endswith("\n\n.. image:: images/截_图.png\n")


def test_a_refused_rename_keeps_the_text_and_files_can_be_added_moved_and_deleted(draft, tab):
    editor = Editor(tab, draft.url)
    editor.append("末段", "新")
    tab.get_by_text("File", exact=True).click()
    editor.click("Rename or move…")
    tab.get_by_label("New path").fill("outside.rst")
    editor.click("Rename")
    expect(tab.locator("[data-rename-dialog]")).to_contain_text("outside the source root")
    tab.get_by_label("New path").fill("docs/搬走_cn.rst")
    editor.click("Rename")
    expect(tab.locator("[data-files] button")).to_have_text(["+搬走_cn.rst"])
    assert draft.read("docs/搬走_cn.rst") == f"{TEXT}新"

    tab.get_by_title("Add or open a page").click()
    tab.get_by_label("Existing page").check()
    tab.get_by_label("Path in the repository").fill(TWICE)
    editor.click("Open")
    expect(tab.locator("[data-other] .doc")).to_contain_text("Doubles its input")
    tab.get_by_text("File", exact=True).click()
    editor.click("Delete this file")
    expect(tab.locator("[data-files] .deleted").first).to_contain_text("twice_cn.rst")
    expect(editor.preview).to_contain_text("末段。新")


def test_a_visitor_edits_a_previewed_page_signs_in_shares_and_accepts_a_suggestion(server, docs, open_tab):
    pr = server.preview(docs.pull({PAGE: TEXT + "\n"}))["pr"]
    tab = open_tab()
    tab.goto(f"{server.url}/paddle/preview-pr-{pr}/documentation/docs/zh/guides/page_cn.html")
    tab.get_by_role("link", name="编辑此页").click()
    editor = Editor(tab)
    editor.append("末段", "访客")
    editor.saved()
    address = tab.url
    assert server.http.get(address).url == address
    sign_in(tab, server, "visitor-with-a-draft")
    assert "/accounts/" in server.http.get(address).url.path

    tab.reload()
    editor.click("Share")
    editor.click("Create a review link")
    url = tab.locator("[data-shared-link]:visible").inner_text()
    eventually(lambda: server.http.get(f"{url}state").json()["status"] == "ready")
    thread = {"path": PAGE, "line": 6, "quote": "中间", "body": "换个说法", "suggestion": "正中。"}
    reviewer = bearer(server, "draft-reviewer", "reviewer")
    server.http.post(
        f"/api/v1/previews/{url.split('/')[-2]}/threads", json=thread, headers=reviewer
    ).raise_for_status()
    tab.goto(url)
    editor.click("Accept suggestion")
    expect(tab.locator("[data-primary] > .doc")).to_contain_text("正中")
    tab.get_by_role("link", name="Edit this page").click()
    assert (Editor(tab).text, tab.url) == (TEXT.replace("中间", "正中") + "访客\n", address)


def test_a_paste_continues_as_a_draft_at_its_apis_path(server, tab):
    tab.goto(server.url)
    tab.get_by_label("RST or Markdown").fill(SMALL_SITE[TWICE].replace("加倍。", "粘贴的。"))
    tab.get_by_role("button", name="Continue in a draft").click()
    expect(Editor(tab).preview).to_contain_text("粘贴的")
    expect(tab.locator("[data-files] .modified").first).to_contain_text("twice_cn.rst")
    tab.goto(server.url)
    expect(tab.locator(".draft-list")).to_contain_text("twice_cn.rst")
