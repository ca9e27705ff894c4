"""Catalogs in a repository of their own, laid out as Python's translations are."""

import sys

import lxml.html
import pytest

from tests.support.catalogs import SOURCES, catalog
from tests.support.repos import Repo

CARE = "guide/care.po"


def main_text(server, url):
    # Python's resolver may not know names under `localhost`.
    _, _, host, path = url.split("/", 3)
    page = lxml.html.fromstring(server.http.get(f"/{path}", headers={"Host": host}).content)
    return page.xpath("//main | //*[@role='main']")[0]


@pytest.mark.parametrize("trusted", [False, True])
def test_the_pages_come_from_the_named_branch_of_the_sources(server, tmp_path, trusted):
    sources = Repo(tmp_path / "sources.git", SOURCES | {"README.rst": "Kettle\n"}, branch="main")
    released = ".. _care:\n\nCare\n====\n\nDescale it monthly.\n\nDry it.\n\nRinse it.\n"
    sources.commit(
        "refs/heads/1.0", {"docs/guide/care.rst": released}, parents=[sources.git("rev-parse", "main")]
    )
    files = {CARE: catalog("zh_TW", {"Care": "保養"}), "README.rst": "翻譯\n"}
    translations = Repo(tmp_path / "translations.git", files, branch="main")
    slug, trust = f"kettle-tw-{trusted:d}", ["--trust", "--python", sys.executable] * trusted
    named = ["--source-repo", sources.path, "--source-branch", "1.0"]
    assert "(zh_TW): catalogs for 1 page" in server.galley(
        "project", slug, "--repo", translations.path, *named, *trust
    )

    edited = catalog("zh_TW", {"Care": "保養", "Dry it.": "擦乾。", "Rinse it.": "沖洗。"}, ["Rinse it."])
    preview = server.preview(translations.pull({CARE: edited, "README.rst": "說明\n"}), project=slug)
    [page] = preview["pages"]
    assert (page["path"], page["docname"], page["language"]) == (CARE, "guide/care", "zh_TW")
    assert "Dry it." in main_text(server, page["counterpart_url"]).text_content()
    marks = [
        (each.text, each.get("data-translation" if trusted else "class"))
        for each in main_text(server, page["url"]).iter("p")
    ]
    assert marks == [("Descale it monthly.", "untranslated"), ("擦乾。", None), ("Rinse it.", "fuzzy")]
