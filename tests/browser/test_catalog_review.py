"""A pull request that edits gettext catalogs, from side by side to an applied suggestion and a draft."""

import subprocess
from gettext import GNUTranslations

from playwright.sync_api import expect

from tests.support import drafts
from tests.support.accounts import sign_in
from tests.support.accounts_browser import comment, select
from tests.support.catalogs import GUIDE_JA, JA_GUIDE, TRANSLATED_SITE, ZH_GUIDE, catalog, line_of
from tests.support.editor import Editor
from tests.support.other_projects import add_project

EDITED = catalog(
    "ja",
    GUIDE_JA | {"Pour": "そそぐ", "Descale it monthly.": "月に一度 :ref:`cure` します。"},
    fuzzy=["Wait for the click."],
)
TYPED = '「カチッ」と "click" が鳴るまで待ちます。' * 4


def tops(tab, side):
    blocks = tab.locator(f".pane[data-side={side}] [data-pair]")
    return blocks.evaluate_all("all => all.map(each => Math.round(each.getBoundingClientRect().top))")


def test_a_catalog_pull_request_is_reviewed_on_its_pages(tab, server, tmp_path):
    repo = add_project(server, tmp_path, "kettle-po", TRANSLATED_SITE)
    chinese = catalog("zh_CN", {"Brewing": "烧水", "Care": "保养", "Switch it on.": "打开开关。"})
    preview = server.preview(repo.pull({JA_GUIDE: EDITED, ZH_GUIDE: chinese}), project="kettle-po")
    assert [(each["path"], each["language"], each["docname"]) for each in preview["pages"]] == [
        (JA_GUIDE, "ja", "guide/brew"),
        (JA_GUIDE, "ja", "guide/care"),
        (ZH_GUIDE, "zh_CN", "guide/brew"),
    ]
    assert "打开开关" in server.http.get(preview["pages"][2]["url"]).text
    assert "Switch it on" in server.http.get(preview["pages"][2]["counterpart_url"]).text
    places = {(each["path"], each["line"]) for each in preview["findings"] if "cure" in each["message"]}
    assert places == {(JA_GUIDE, line_of(EDITED, "cure"))}

    sign_in(tab, server, "Translator", "reviewer")
    tab.goto(preview["url"])
    japanese = tab.locator(".pane[data-side=ja]")
    expect(tab.locator(".pane h1")).to_have_text(["Brewing", "お湯を沸かす"])
    expect(japanese.locator(".untranslated")).to_have_text("Switch it on.")
    expect(japanese.locator(".fuzzy")).to_have_text("Wait for the click.")
    expect(japanese.locator(".edited")).to_have_text("そそぐ")
    assert tops(tab, "en") == tops(tab, "ja") and len(tops(tab, "ja")) > 5

    comment(tab, "ja", "冷たい", "「冷水」では？")
    select(tab, "ja", "the click")
    tab.locator(".selection-bar").get_by_role("button", name="Suggest").click()
    box = tab.get_by_label("Replace the translation with")
    expect(box).to_have_value("音を待ちます。")
    box.fill(TYPED)
    tab.keyboard.press("Control+Enter")
    expect(tab.locator(".suggestion-page")).to_contain_text("カチッ")
    expect(tab.locator(".suggestion-page [data-changed]")).to_have_count(1)  # though later entries move

    threads = server.http.get(f"/api/v1/previews/{preview['id']}/threads").json()
    remark, suggested = sorted(threads, key=lambda each: each["line"])
    assert (remark["path"], remark["line"], remark["quote"]) == (
        JA_GUIDE,
        line_of(EDITED, "冷たい"),
        "冷たい",
    )
    lines = EDITED.split("\n")
    lines[suggested["line"] - 1 : suggested["end_line"]] = [suggested["comments"][0]["suggestion"]]
    (applied := tmp_path / "applied.po").write_text("\n".join(lines))
    subprocess.run(["msgfmt", "-c", "-o", tmp_path / "applied.mo", applied], check=True)
    with (tmp_path / "applied.mo").open("rb") as compiled:
        assert GNUTranslations(compiled).gettext("Wait for the click.") == TYPED

    # The catalog's other page has its own findings, and none of this one's threads.
    tab.locator("[data-pages] a[data-docname='guide/care']").click()
    expect(japanese.locator("h1")).to_have_text("お手入れ")
    expect(tab.locator("[data-findings]")).to_contain_text("cure")
    expect(tab.locator(".thread-open")).to_have_count(0)
    tab.get_by_role("link", name="Changes", exact=True).click()
    expect(tab.locator(".pane[data-side=changes]")).to_contain_text("毎月")
    tab.get_by_role("link", name="Before | After").click()
    expect(tab.locator(".pane[data-side=before]")).to_contain_text("毎月洗浄します。")
    tab.get_by_text("「冷水」では？").first.click()
    expect(tab.locator(".pane[data-side=after] h1")).to_have_text("お湯を沸かす")
    expect(tab.locator(".pane .thread-active")).to_have_text("冷たい")

    # Online, on top of the pull request.
    tab.get_by_role("link", name="Edit this page").click()
    editor = Editor(tab)
    expect(tab.locator("[data-passage-source]")).to_have_text("Switch it on.")
    tab.get_by_label("Translation", exact=True).fill("電源を入れます。")
    expect(editor.preview).to_contain_text("電源を入れます。")
    editor.saved()
    patch = tab.request.get(f"{server.url}/api/v1/drafts/{tab.url.split('/')[-2]}/patch").body()
    (checkout := tmp_path / "checkout").mkdir()
    translated = EDITED.replace('on."\nmsgstr ""', 'on."\nmsgstr "電源を入れます。"')
    assert drafts.applied(checkout, {JA_GUIDE: EDITED}, patch) == {JA_GUIDE: translated.encode()}
