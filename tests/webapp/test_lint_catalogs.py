"""`galley lint` on gettext catalogs."""

import json

import pytest
from click.testing import CliRunner

from tests.support.catalogs import FILL, FILL_JA, GUIDE_JA, JA_GUIDE, TRANSLATED_SITE, catalog, line_of
from tests.support.drafts import git
from tests.support.repos import IDENTITY
from webapp.cli import main

pytestmark = pytest.mark.server
GLUED = catalog("ja", GUIDE_JA | {FILL: FILL_JA.replace("\\ ", "")})
LONE = '#: ../../a.rst:1\nmsgid "Read PNG."\nmsgstr "读取PNG。"\n'


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    def commit(files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        git(tmp_path, "init", "--initial-branch=main")
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", "Start")
        return tmp_path

    for name, value in IDENTITY.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    return commit


def lint(*arguments):
    result = CliRunner().invoke(main, ["lint", "--format=json", *map(str, arguments)], catch_exceptions=False)
    return [(each["path"], each["line"], each["rule"]) for each in json.loads(result.stdout)]


def test_a_sites_catalogs_are_linted_with_its_pages_and_a_programs_are_not(checkout):
    folder = checkout(TRANSLATED_SITE | {JA_GUIDE: GLUED, "app/locale/ja.po": "not a catalog\n"})
    assert lint() == [(JA_GUIDE, line_of(GLUED, "ケトルに"), "glued-emphasis")]
    assert lint("app") == [("app/locale/ja.po", 1, "catalog-syntax")]
    assert lint("--fix", JA_GUIDE) == []
    assert (folder / JA_GUIDE).read_text() == catalog("ja", GUIDE_JA)


def test_only_what_a_change_brings_into_any_of_a_catalogs_pages_is_new(checkout):
    folder = checkout(TRANSLATED_SITE | {JA_GUIDE: GLUED})
    entries = GUIDE_JA | {
        FILL: FILL_JA.replace("\\ ", ""),
        "Descale it monthly.": "毎月 :term:`洗浄` します。",
    }
    (folder / JA_GUIDE).write_text(changed := catalog("ja", dict(reversed(entries.items()))))
    line = line_of(changed, "毎月")
    assert set(lint("--base=main", "--new-only")) == {
        (JA_GUIDE, line, "entry-reference"),
        (JA_GUIDE, line, "sphinx"),
    }
    assert (JA_GUIDE, line_of(changed, "ケトルに"), "glued-emphasis") in lint("--base=main")


def test_a_whole_catalog_is_read_with_its_pages_code_and_link_definitions(checkout):
    path = "docs/i18n/zh_CN/LC_MESSAGES/guide.po"
    entries = {"echo name,age": "echo 名字,年龄", "See [docs].": "参见[文档]。"}
    text = catalog("zh_CN", entries).replace('msgid "See', '#: ../guide/more.md:3\nmsgid "See')
    pages = {
        "docs/guide/care.rst": "Care\n====\n\nSo::\n\n   echo name,age\n",
        "docs/guide/more.md": "# More\n\nSee [docs].\n\n[docs]: https://a.org\n",
    }
    checkout(TRANSLATED_SITE | pages | {path: text})
    assert lint(path) == [(path, line_of(text, "参见"), "entry-reference")]


def test_catalogs_need_neither_their_sources_nor_a_repository(checkout, tmp_path_factory):
    folder = checkout({"library/a.po": LONE})
    assert lint() == [("library/a.po", 3, "cjk-latin-spacing")]
    (folder / "b.po").write_text(LONE.partition("\n")[2])
    assert lint("--base=main") == [("b.po", 2, "cjk-latin-spacing")]
    outside = tmp_path_factory.mktemp("outside") / "译文.po"
    outside.write_bytes(("\ufeff" + LONE).replace("\n", "\r\n").encode())
    assert lint("--fix", outside) == []
    assert outside.read_bytes() == ("\ufeff" + LONE).replace("取P", "取 P").replace("\n", "\r\n").encode()
