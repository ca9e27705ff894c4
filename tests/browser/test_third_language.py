"""One file beside zh.po gives the whole interface another language."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect

import builder
from tests.support.server import Server

RUSSIAN = r"""
msgid ""
msgstr "Plural-Forms: nplurals=3; "
"plural=n%10==1 && n%100!=11 ? 0 : n%10>1 && n%10<5 && n%100/10!=1 ? 1 : 2;\n"

msgid "Language"
msgstr "Язык"

msgid "Light or dark"
msgstr "\"Тема\" <b>"

msgid "There is no role “{subject}”."
msgstr "Нет роли «{subject}»."

msgid "{count} page"
msgid_plural "{count} pages"
msgstr[0] "{count} страница"
msgstr[1] "{count} страницы"
msgstr[2] "{count} страниц"

msgid "Detected as {name}."
msgstr "</script> Это {name}."

msgid "{count} page changed since your last review"
msgid_plural "{count} pages changed since your last review"
msgstr[0] "одна"
msgstr[1] "несколько"
msgstr[2] "много"
"""
SAY = """async (cases) => {
  const { say } = await import("/static/galley/say.js");
  return cases.map(([wording, values]) => say(wording, values));
}"""


def test_a_catalog_is_all_that_a_third_language_takes(tmp_path, docs, open_tab):
    package = shutil.copytree(Path(builder.__file__).parent, tmp_path / "code" / "builder")
    (package / "locale" / "ru.po").write_text(RUSSIAN, "utf-8")
    env, command = {"PYTHONPATH": str(package.parent)}, [sys.executable, "-P", "-m", "webapp.cli"]
    with Server(tmp_path / "server", docs.path, env=env, command=command) as server:
        tab = open_tab(locale="ru-RU")
        tab.goto(server.url)
        expect(tab.locator("html")).to_have_attribute("lang", "ru")
        expect(tab.locator("[data-switch-theme]")).to_have_attribute("aria-label", '"Тема" <b>')
        tab.locator("[name=source]").fill("Title\n=====\n\nSee :nonesuch:`this`.\n")
        expect(tab.locator("[data-format]")).to_contain_text("</script> Это reStructuredText.")
        expect(tab.locator("[data-findings]")).to_contain_text("Нет роли «nonesuch».")
        expect(tab.get_by_role("button", name="Read it as Markdown")).to_be_visible()

        changed = "{count} page changed since your last review"
        cases = [[changed, {"plural": "-", "count": count}] for count in (1, 3, 11, 121, 1012)]
        cases += [["{count} cat", {"plural": "{count} cats", "count": count}] for count in (1, 2)]
        cases += [["{a} {b} {c}", {"a": "{b} $&", "b": 0}], ["constructor", {}]]
        assert tab.evaluate(SAY, cases) == [
            *("одна", "несколько", "много", "одна", "много"),
            *("1 cat", "2 cats", "{b} $& 0 {c}", "constructor"),
        ]

        tab.get_by_text("Язык").click()
        tab.get_by_role("button", name="中文").click()
        expect(tab.locator("[data-format]")).to_contain_text("自动识别为 reStructuredText。")
        tab.get_by_text("语言", exact=True).click()
        tab.get_by_role("button", name="русский").click()
        expect(tab.locator("html")).to_have_attribute("lang", "ru")

        pages = tmp_path / "pages"
        pages.mkdir()
        for name in ("one", "two"):
            (pages / f"{name}.md").write_text(f"# Page {name}\n")
        assert "2 страницы" in server.galley("lint", "--language", "ru", pages)
