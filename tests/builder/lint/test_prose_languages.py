"""A prose rule fires only on the languages that it names."""

import pytest

from builder.lint import fix_page, lint_page
from builder.pipeline.pasting import pasted_page
from builder.site.pages import page_at
from tests.support.sites import site_with

CHINESE = "标题\n====\n\n使用Sphinx构建,然后发布。\n"
JAPANESE = "はじめに\n========\n\nこのツールはSphinxで動きます。\n\n設定API一覧,第３章\n\n日本\n語\n"
KOREAN = "시작\n====\n\n이 도구는 Sphinx로 동작합니다.\n\n大韓民國API,漢字\n"
KANJI = "設定\n====\n\n設定API一覧,第３章\n"
ENGLISH = "Title\n=====\n\nCall it 中文API,文档.\n"


def rules(site, page):
    """These pages are no translations of each other, so their drift is left out."""
    found = lint_page(page, site.profile, site.ask)
    return {each.rule for each in found if not each.rule.startswith("drift-")}


@pytest.mark.parametrize(
    ("folder", "text"), [("ja", JAPANESE), ("ja", KANJI), ("ko", KOREAN), ("en", ENGLISH), ("en", CHINESE)]
)
def test_chinese_rules_fire_on_chinese_pages_alone(folder, text):
    site = site_with({"docs/zh_TW/index.rst": CHINESE, f"docs/{folder}/index.rst": text}, "sphinx", {})
    assert rules(site, page_at(site, "docs/zh_TW/index.rst")) == {"cjk-latin-spacing", "mixed-punctuation"}
    assert rules(site, page_at(site, f"docs/{folder}/index.rst")) == set()


@pytest.mark.parametrize("text", [JAPANESE, KOREAN])
def test_nor_on_a_paste_in_a_chinese_project(text):
    assert rules(*pasted_page(site_with(), text, "", None)) == set()
    assert "cjk-latin-spacing" in rules(*pasted_page(site_with(), CHINESE, "", None))


def test_markup_glued_to_japanese_is_mended_with_no_visible_space():
    site = site_with(
        {"docs/ja/index.rst": "見出し\n======\n\n設定``path``を**必ず**書きます。\n"}, "sphinx", {}
    )
    fixed = fix_page(page_at(site, "docs/ja/index.rst"), site.profile, site.ask)
    assert fixed.endswith("設定\\ ``path``\\ を\\ **必ず**\\ 書きます。\n")


def test_a_term_names_its_languages(tmp_path):
    profile = tmp_path / "own.toml"
    profile.write_text(
        '[lint.terms.site]\npattern = "web site"\nen = "Write website."\nlanguages = ["en_GB"]'
    )
    files = {f"docs/{folder}/index.rst": "Title\n=====\n\nA web site.\n" for folder in ("en", "ja")}
    site = site_with(files, str(profile), {})
    assert [rules(site, page_at(site, path)) for path in files] == [{"term-site"}, set()]
