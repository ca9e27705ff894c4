"""Projects that are added with a repository alone, from the preview to a draft."""

import re

from playwright.sync_api import expect

from tests.support.accounts import sign_in
from tests.support.accounts_browser import comment
from tests.support.editor import Editor
from tests.support.other_projects import ENGLISH_ONLY, INSTALL, add_project, in_folders
from tests.support.repos import Repo

DEAD_LINK = "\n:doc:`nowhere`\n"


def threads(server, preview):
    found = server.http.get(f"/api/v1/previews/{preview['id']}/threads").json()
    return [(each["path"], each["quote"]) for each in found]


def start_guide(tab, path, title):
    form = tab.locator("form[data-start]")
    form.get_by_label("Path of the new page").fill(path)
    form.get_by_label("Title").fill(title)
    form.get_by_role("button", name="Start writing").click()
    tab.wait_for_url(re.compile(r"/drafts/\w+/"))
    editor = Editor(tab)
    expect(editor.preview.locator("h1")).to_have_text(title)
    return editor


def test_an_english_project_is_one_full_width_page_everywhere(tab, server, tmp_path):
    repo = add_project(server, tmp_path, "kettle", ENGLISH_ONLY)
    text = "Pouring\n=======\n\nTilt it slowly.\n" + DEAD_LINK
    preview = server.preview(repo.pull({"docs/pour.rst": text}), project="kettle")
    assert [page["counterpart_url"] for page in preview["pages"]] == [None]
    assert preview["notices"] == []

    sign_in(tab, server, "Reader", "reviewer")
    tab.goto(preview["url"])
    expect(tab.locator(".pane")).to_have_count(1)
    expect(tab.locator(".tabs a")).to_have_text(["Page", "Before | After", "Changes", "Source"])
    assert tab.locator(".pane").bounding_box()["width"] == tab.locator(".panes").evaluate(
        "e => e.clientWidth"
    )
    expect(tab.locator("[data-findings]")).to_contain_text("nowhere")
    comment(tab, "en", "slowly", "How slowly?")
    assert threads(server, preview) == [("docs/pour.rst", "slowly")]

    tab.goto(preview["pages"][0]["url"])
    expect(tab.locator("main h1")).to_have_text("Pouring")
    expect(tab.locator("[data-other-language]")).to_have_count(0)

    tab.goto(server.url)
    expect(tab.locator(".topbar").get_by_role("link", name="Drift")).to_be_visible()
    tab.get_by_label("Project").select_option("kettle")
    expect(tab.locator(".topbar").get_by_role("link", name="Drift")).to_have_count(0)
    tab.get_by_label("RST or Markdown").fill(text)
    expect(tab.locator("[data-paste] .pane .doc")).to_have_attribute("lang", "en")

    editor = start_guide(tab, "docs/descale.md", "Descaling")
    expect(tab.locator("[data-other]")).to_be_hidden()
    expect(tab.get_by_role("button", name="Side by side")).to_be_hidden()
    tab.locator("[data-files]").get_by_text("index.rst").click()
    expect(editor.preview.get_by_role("link")).to_contain_text(["Installing", "Descaling"])


def test_english_and_japanese_stand_side_by_side(tab, server, tmp_path):
    repo = add_project(server, tmp_path, "yakan", in_folders("en", "ja"))
    text = INSTALL["ja"] + "\n設定は,あとで変更できます(任意).\n" + DEAD_LINK
    preview = server.preview(repo.pull({"docs/ja/install.rst": text}), project="yakan")
    assert preview["pages"][0]["counterpart_url"].endswith("/en/install.html")
    assert {each["rule"] for each in preview["findings"]} == {
        "dead-link",
        "drift-one-language",
    }  # none for Chinese

    sign_in(tab, server, "Reader", "reviewer")
    tab.goto(preview["url"])
    expect(tab.locator(".tabs a").first).to_have_text("English | 日本語")
    expect(tab.locator(".page-list .page-language")).to_have_text(["ja"])
    english, japanese = (tab.locator(f".pane .doc[lang={tag}]") for tag in ("en", "ja"))
    pair = english.get_by_text("It needs Python").get_attribute("data-pair")
    expect(japanese.locator(f"[data-pair='{pair}']")).to_have_text("Python3.11が必要です。")
    expect(tab.locator("[data-findings]")).to_contain_text("nowhere")
    comment(tab, "ja", "必要", "Is it?")
    comment(tab, "en", "new folder", "Why new?")
    assert sorted(threads(server, preview)) == [
        ("docs/en/install.rst", "new folder"),
        ("docs/ja/install.rst", "必要"),
    ]

    tab.goto(preview["pages"][0]["url"])
    expect(tab.locator("html")).to_have_attribute("lang", "ja")
    tab.get_by_role("link", name="English").click()
    expect(tab.locator("main h1")).to_have_text("Installing")

    tab.goto(f"{server.url}/yakan/drafts/")
    editor = start_guide(tab, "docs/ja/pour.rst", "注ぎ方")
    expect(editor.preview).to_have_attribute("lang", "ja")
    expect(tab.locator("[data-other]")).to_contain_text("This page has no English version.")
    tab.locator("[data-files]").get_by_text("index.rst").click()
    expect(editor.preview.get_by_role("link")).to_contain_text(["インストール", "注ぎ方"])
    expect(tab.locator("[data-other] h1")).to_have_text("Kettle")


def test_an_admin_adds_three_languages_and_a_reader_picks_the_pair(tab, server, tmp_path):
    files = in_folders("en", "ja", "ar") | {"docs/en/pour.rst": "Pouring\n=======\n"}
    repo, no_docs = Repo(tmp_path / "Three_Tongues.git", files), Repo(tmp_path / "code.git", {"a.py": "\n"})
    sign_in(tab, server, "Operator", "admin")
    tab.goto(f"{server.url}/admin/")
    for path, said in ((tmp_path / "absent", "absent"), (no_docs.path, "Found no pages"), (repo.path, "")):
        tab.get_by_label("Repository").fill(str(path))
        tab.get_by_role("button", name="Add").click()
        if said:
            expect(tab.locator("#add-project [role=alert]")).to_contain_text(said)
    expect(tab.locator("#project-three-tongues")).to_contain_text("home page docs/ja/index.rst")
    expect(tab.locator("#project-code")).to_have_count(0)

    tab.goto(f"{server.url}/three-tongues/drift/?status=no-japanese")
    expect(tab.locator(".drift li")).to_have_text([re.compile("docs/en/pour.rst")])

    tab.goto(f"{server.url}/three-tongues/pair/?path=docs/en/install.rst")
    expect(tab.locator(".pane[data-side=ar] .doc")).to_have_attribute("dir", "rtl")
    menu = tab.get_by_label("Language to compare with")
    menu.select_option(label="日本語")
    expect(tab.locator(".pane[data-side=ja] h1")).to_have_text("インストール")
    tab.goto(f"{server.url}/three-tongues/pair/?path=docs/en/index.rst")
    expect(tab.locator(".pane[data-side=ja] h1")).to_have_text("やかん")

    tab.goto(f"{server.url}/?project=three-tongues")
    tab.locator("[data-paste] [name=path]").fill("docs/en/install.rst")
    tab.get_by_label("RST or Markdown").fill(INSTALL["en"])
    expect(tab.locator(".pane[data-side=ja] h1")).to_have_text("インストール")
    menu.select_option(label="العربية")
    expect(tab.locator(".pane[data-side=ar] h1")).to_have_text("التثبيت")

    tab.goto(f"{server.url}/three-tongues/latest/documentation/docs/ar/install.html")
    expect(tab.locator("html")).to_have_attribute("dir", "rtl")
    expect(tab.locator("[data-other-language]")).to_have_text(["English", "日本語"])
