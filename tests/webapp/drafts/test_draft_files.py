import io
import zipfile

import pytest

from tests.support.drafts import DraftClient, applied
from tests.support.repos import PIXEL, SMALL_SITE, Link
from tests.support.sites import encoded

START, SHAPES = "docs/guides/start_cn.md", "docs/guides/shapes_cn.rst"
WINDOWS = "docs/guides/中文 名_cn.rst"
TEN = "".join(f"第 {number} 行。\n\n" for number in range(10))


@pytest.fixture
def draft(server):
    return DraftClient(server)


def test_a_draft_on_a_pull_request_that_was_never_submitted_gives_a_patch_for_its_head(
    server, docs, tmp_path
):
    theirs = {WINDOWS: "\ufeff标题\r\n====\r\n\r\n第一段。\n\r\n没有换行"}
    pr = docs.pull(theirs)
    draft = DraftClient(server, pr=pr)
    assert draft.started["base"] == docs.head(pr)
    assert draft.patch() == b""
    draft.save(WINDOWS, draft.read(WINDOWS).replace("标题", "题目"))
    draft.save("docs\\guides\\new_cn.md", "\ufeff# 新的\r\n")
    draft.act("/rename", path=SHAPES, new_path="docs/形状_cn.rst")
    draft.act("/delete", path=START)
    draft.upload("docs/guides/dot.png", PIXEL + b"other")

    expected = SMALL_SITE | {
        WINDOWS: theirs[WINDOWS].replace("标题", "题目"),
        "docs/guides/new_cn.md": "# 新的\n",
        "docs/形状_cn.rst": SMALL_SITE[SHAPES],
        "docs/guides/dot_2.png": PIXEL + b"other",
    }
    del expected[SHAPES], expected[START]
    assert applied(tmp_path, SMALL_SITE | theirs, draft.patch()) == encoded(expected)
    assert sorted(file["change"] for file in draft.get()["files"]) == [
        "added",
        "added",
        "deleted",
        "modified",
        "renamed",
    ]
    packed = zipfile.ZipFile(io.BytesIO(draft.send("GET", "/archive").content))
    assert packed.read(WINDOWS) == expected[WINDOWS].encode()


def test_a_stale_version_is_refused_and_overwrites_nothing(draft):
    version = draft.version
    draft.save(START, "第一个标签页\n")
    late = draft.send("PUT", "/files", json={"path": START, "source": "第二个\n", "version": version})
    assert (late.status_code, late.json()["code"]) == (409, "stale-version")
    assert draft.read(START) == "第一个标签页\n"


def test_naming_the_content_replaced_lets_other_files_change_but_not_this_one(draft):
    read = draft.get("/files", path=START)
    request = {"path": START, "source": "我的\n", "version": read["version"], "replaces": read["blob"]}
    draft.save(SHAPES, "别处\n")
    assert draft.send("PUT", "/files", json=request).status_code == 200
    assert draft.send("PUT", "/files", json=request | {"version": draft.get()["version"]}).status_code == 409


def test_a_refused_save_names_the_cause_and_changes_nothing(server, docs):
    draft = DraftClient(
        server, pr=docs.pull({"docs/link.md": Link("guides/start_cn.md"), "docs/d.md/a.md": "a\n"})
    )
    draft.save("docs/mine.md", "我的\n")
    for path, source, status, cause in [
        ("docs/../README.md", "x", 400, "outside the source root"),
        ("../outside.md", "x", 400, "inside the repository"),
        ("docs/a.png", "x", 400, "ends in .rst"),
        ("docs/link.md", "x", 400, "in its way"),
        ("docs/d.md", "x", 400, "in its way"),
        (f"{START}/a.md", "x", 400, "in its way"),
        ("docs/mine.md/a.md", "x", 400, "in its way"),
        (START, "a\n\0", 400, "Line 2"),
        (START, "x" * (4 * 2**20 + 1), 413, "4 MB"),
    ]:
        refused = draft.send("PUT", "/files", json={"path": path, "source": source, "version": draft.version})
        assert (refused.status_code, cause in refused.json()["message"]) == (status, True), refused.text
    assert draft.upload("docs/a.png", b"<html>").json()["code"] == "bad-picture"
    assert draft.upload("docs/.png", PIXEL).json()["code"] == "bad-path"
    assert draft.upload("docs/a.png", PIXEL + bytes(21 * 2**20)).status_code == 413
    taken = draft.send("POST", "/rename", json={"path": START, "new_path": SHAPES, "version": draft.version})
    assert taken.json()["code"] == "path-taken"
    assert [file["path"] for file in draft.get()["files"]] == ["docs/mine.md"]


def test_references_and_pictures_resolve_between_a_drafts_files_and_typing_saves_nothing(server, draft):
    draft.save("docs/other_cn.rst", ".. _cn_other:\n\n另一页\n======\n")
    draft.upload("docs/images/new.png", PIXEL + b"new")
    source = "本页\n====\n\n见 :ref:`cn_other` 和 :ref:`gone`。\n\n.. image:: images/new.png\n"
    shown = draft.do("POST", "/render", path="docs/own_cn.rst", source=source)
    assert "另一页" in shown["html"]
    assert [(each["line"], "gone" in each["message"]) for each in shown["findings"]] == [(4, True)]
    assert server.http.get(shown["html"].partition('src="')[2].partition('"')[0]).content == PIXEL + b"new"
    assert draft.get("/names", path="docs/own_cn.rst")["labels"]["cn_other"] == "另一页"
    assert draft.get()["version"] == draft.version


def test_the_history_joins_a_run_of_typing_but_keeps_the_text_before_a_large_cut(draft):
    for text in ("一", "一二", "一二" * 100, "没了"):
        draft.save(START, text, typing=True)
    history = draft.get("/history")
    assert [each["action"] for each in history] == ["edit", "edit", "start"]
    draft.act("/restore", number=history[1]["number"])
    assert draft.read(START) == "一二" * 100
    draft.act("/restore", number=history[0]["number"])
    assert draft.read(START) == "没了"


def test_moving_a_file_there_and_back_or_reverting_the_move_leaves_no_change(draft):
    draft.act("/rename", path=START, new_path="docs/a.md")
    assert draft.act("/rename", path="docs/a.md", new_path="docs/b.md")["files"][0]["base_path"] == START
    assert draft.act("/rename", path="docs/b.md", new_path=START)["files"] == []
    draft.act("/rename", path=START, new_path="docs/a.md")
    assert draft.act("/revert", path="docs/a.md")["files"] == []


def test_updating_merges_onto_the_moved_base_and_shows_what_conflicts(server, docs, tmp_path):
    pr = docs.pull({"docs/a.md": TEN, "docs/b.md": "原文。\n"})
    draft = DraftClient(server, pr=pr)
    draft.save("docs/a.md", TEN.replace("第 1 行", "我的"))
    draft.save("docs/b.md", "我的。\n")
    pushed = {"docs/moved.md": TEN.replace("第 8 行", "他们的"), "docs/b.md": "他们的。\n"}
    head = docs.push(pr, pushed | {"docs/a.md": None})
    assert draft.get("/base")["moved"]

    updated = draft.act("/update")
    assert (updated["base"], [each["path"] for each in updated["conflicts"]]) == (head, ["docs/b.md"])
    assert draft.read("docs/b.md") == "<<<<<<< draft\n我的。\n=======\n他们的。\n>>>>>>> base\n"
    assert "merge-conflict" in [each["rule"] for each in draft.get("/summary")["findings"]]
    assert draft.save("docs/b.md", "合并。\n")["conflicts"] == []
    merged = {"docs/moved.md": pushed["docs/moved.md"].replace("第 1 行", "我的"), "docs/b.md": "合并。\n"}
    assert applied(tmp_path, pushed, draft.patch()) == encoded(merged)


def test_a_start_that_fails_names_the_cause_and_leaves_no_draft(server):
    for request, code in [
        ({"pr": 987654}, "unknown-pr"),
        ({"template": "function", "name": "x"}, "bad-name"),
    ]:
        refused = server.http.post("/api/v1/drafts", json=request)
        assert (refused.json()["code"], refused.cookies.get("galley_drafts")) == (code, None)
