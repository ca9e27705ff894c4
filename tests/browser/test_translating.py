"""Translating a page of a gettext catalog in a draft."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.catalogs import FILL, GUIDE_JA, JA_GUIDE, JA_INDEX, LOCALE, TRANSLATED_SITE, catalog
from tests.support.drafts import DraftClient, applied
from tests.support.editor import Editor
from tests.support.other_projects import add_project

AS_SAVED = "\ufeff" + TRANSLATED_SITE[JA_GUIDE].replace("\n", "\r\n")
INDEX = TRANSLATED_SITE["docs/index.rst"].replace("   faq\n", "   Common doubts <faq>\n")
FILES = TRANSLATED_SITE | {JA_GUIDE: AS_SAVED, "docs/index.rst": INDEX}


@pytest.fixture(scope="module")
def project(server, tmp_path_factory):
    add_project(server, tmp_path_factory.mktemp("translating"), "kettle-draft", FILES)
    return "kettle-draft"


def test_passages_are_translated_on_the_page_and_the_patch_holds_only_their_entries(
    tab, server, project, tmp_path
):
    draft = DraftClient(server, project=project, path=JA_GUIDE, docname="guide/brew")
    editor = Editor(tab, draft.url)
    source, translation = tab.locator("[data-passage-source]"), tab.get_by_label("Translation", exact=True)
    expect(source).to_have_text("Switch it on.")
    expect(editor.preview.get_by_role("link", name="お手入れ")).to_have_attribute(
        "href", re.compile(r"/ja/guide/care\.html")
    )
    translation.fill("``電源``を入れます。")
    expect(editor.findings.locator("[data-rule=glued-markup]")).to_have_count(1)
    editor.click("Fix all")
    expect(translation).to_have_value("``電源``\\ を入れます。")
    translation.fill('"電源"を入れます。')
    expect(editor.preview).to_contain_text("を入れます。")
    translation.press("Control+Enter")
    expect(translation).to_have_value("音を待ちます。")
    editor.click("It is still right")
    expect(editor.preview.locator(".fuzzy")).to_have_count(0)
    tab.locator("[data-other] .doc").get_by_text("Fill the kettle").click()
    expect(source).to_have_text(FILL)
    editor.click("Catalog text")
    editor.click("Catalog text")

    # What is typed without a connection outlives the tab.
    tab.get_by_label("Page of this catalog").select_option("guide/care")
    editor.preview.get_by_text("毎月洗浄します。").click()
    expect(translation).to_have_value("毎月洗浄します。")
    editor.saved()
    tab.route("**/entry", lambda route: route.abort())
    translation.fill("月に一度洗います。")
    expect(editor.status).to_contain_text("Offline")
    address = tab.url
    tab.goto("about:blank")
    tab.unroute("**/entry")
    tab.goto(address)
    expect(editor.preview).to_contain_text("月に一度洗います。")
    editor.saved()

    typed = {"Switch it on.": '"電源"を入れます。', "Descale it monthly.": "月に一度洗います。"}
    expected = "\ufeff" + catalog("ja", GUIDE_JA | typed).replace("\n", "\r\n")
    assert applied(tmp_path, {JA_GUIDE: AS_SAVED}, draft.patch()) == {JA_GUIDE: expected.encode()}


def test_a_toctrees_caption_and_title_are_chosen_by_a_click(tab, server, project):
    editor = Editor(tab, DraftClient(server, project=project, path=JA_INDEX, docname="index").url)
    for shown, msgid in (("目次", "Contents"), ("Common doubts", "Common doubts")):
        editor.preview.get_by_text(shown).click()
        expect(tab.locator("[data-passage-source]")).to_have_text(msgid)
    tab.get_by_label("Translation", exact=True).fill("よくある質問")
    expect(editor.preview.get_by_role("link", name="よくある質問")).to_be_visible()
    assert len(tab.context.pages) == 1


def test_a_script_translates_a_page_that_has_no_catalog_yet(server, project, tmp_path):
    draft, path = DraftClient(server, project=project), f"{LOCALE}/zh_CN/LC_MESSAGES/faq.po"
    refused = draft.send(
        "PUT", "/translations", json={"path": path, "msgid": "Is it?", "msgstr": "吗", "version": 1}
    )
    assert "no-such-passage" in refused.text
    draft.do("PUT", "/translations", path=path, msgid="Is it *loud*?", msgstr="它很吵吗？", version=1)
    assert "它很吵吗？" in draft.do("POST", "/render", path=path, source=draft.read(path))["html"]
    assert [(each["path"], each["rule"]) for each in draft.get("/summary")["findings"]] == [
        (path, "entry-emphasis")
    ]
    written = applied(tmp_path, {}, draft.patch())[path]
    subprocess.run(["msgfmt", "-c", "-o", "-", "-"], input=written, check=True, capture_output=True)
