"""The drift page's totals, order, search and links, and the stale passages behind them."""

from urllib.parse import quote_plus

import lxml.html
import pytest
from django.test import Client

from builder.languages import Language
from tests.support.catalogs import JA_GUIDE, LOCALE, TRANSLATED_SITE, catalog
from tests.support.other_projects import INSTALL, in_folders
from tests.support.repos import Repo
from webapp.previews.loaded_projects import load_project
from webapp.previews.projects import add_project
from webapp.previews.submitting import submit

EN, JA = "docs/en/install.rst", "docs/ja/install.rst"
NEWER = INSTALL["en"].replace("3.11", "3.12")


@pytest.fixture
def kettle(world, tmp_path):
    untranslated = {
        "docs/en/a.rst": "Short\n=====\n",
        "docs/en/pour.rst": "Pouring\n=======\n\nTilt it slowly.\n",
    }
    repo = Repo(tmp_path / "kettle.git", in_folders("en", "ja", "ar") | untranslated)
    repo.commit("refs/heads/develop", {EN: NEWER}, message="Need a newer <Python>")
    repo.commit(
        "refs/heads/develop",
        {"docs/ar/install.rst": INSTALL["ar"].replace("3.11", "3.12") + "\nملاحظة\n------\n"},
    )
    return repo, add_project("kettle", "Kettle", str(repo.path), "sphinx", "none", "")


def drift(query=""):
    return lxml.html.fromstring(Client().get(f"/kettle/drift/{query}").content.decode())


def totals():
    return [
        [cell.text_content() for cell in row if cell.text_content()] for row in drift().xpath("//table//tr")
    ]


def links(query):
    return [each.partition("?")[2] for each in drift(query).xpath("//ul[contains(@class, 'drift')]//a/@href")]


def test_each_language_is_counted_worst_first_and_rows_open_at_their_trouble(kettle):
    assert totals() == [
        ["Pages by language", "Translated", "Stale", "Missing"],
        ["日本語", "1", "1", "2"],
        ["العربية", "2", "0", "2"],
    ]
    assert links("?status=stale") == [f"path={JA}&pair=en#stale"]
    assert links("?status=stale&language=ar") == []
    assert links("?status=no-japanese") == ["path=docs/en/pour.rst&pair=ja", "path=docs/en/a.rst&pair=ja"]
    assert links("?rule=drift-section") == ["path=docs/ar/install.rst&pair=en#finding-drift-section-1"]
    assert links("")[0] == f"path={JA}&pair=en#finding-drift-number-6"
    for query in ("?q=ＩNDEX", "?status=drifted&q=index"):
        assert drift(query).xpath("//li//*[@class='status']/text()") == ["In step", "In step"]
    for address in (
        "https://kettle.example/en/pour.html",
        "https://git.example/blob/main/docs/en/pour.rst%23L1",
    ):
        assert links(f"?q={address}&language=ja") == ["path=docs/en/pour.rst&pair=ja"]
    assert links("?q=pouring&language=ja") == ["path=docs/en/pour.rst&pair=ja"]
    assert links(f"?q={INSTALL['ja'].partition(chr(10))[0]}") == [f"path={JA}&pair=en#stale"]


def test_the_source_language_is_not_said_to_be_untranslated(kettle):
    repo, project = kettle
    repo.commit("refs/heads/develop", {"docs/ja/tea.rst": "お茶\n====\n"})
    load_project(project.pk).mirror.fetch_branches()
    load_project(project.pk).note_default_branch()
    assert totals()[-1] == ["English", "The source language", "1"]


def test_a_missing_page_starts_as_a_copy_of_its_source(kettle):
    [form, _] = drift("?status=no-japanese").xpath("//li/form")
    start = lxml.html.fromstring(Client().get(form.action, dict(form.form_values())).content)
    [fields] = (dict(each.form_values()) for each in start.xpath("//form[@data-at-once]"))
    client = Client()

    def started(**more):
        return client.post(
            "/api/v1/drafts", {k: v for k, v in fields.items() if v} | more, "application/json"
        ).json()

    draft = started()
    assert draft["path"] == "docs/ja/pour.rst"
    assert {each["path"] for each in draft["files"]} == {"docs/ja/pour.rst", "docs/ja/index.rst"}
    assert (
        "Tilt it"
        in client.get(f"/api/v1/drafts/{draft['id']}/files", {"path": draft["path"]}).json()["source"]
    )
    assert started(name=EN)["files"] == []
    assert started(counterpart="../xx")["code"] == started(name="kettle.py")["code"] == "bad-path"


def test_a_pull_request_that_translates_the_change_has_no_stale_passage(kettle):
    repo, project = kettle

    def asked(**more):
        return Client().get("/kettle/stale", {"path": JA, "beside": EN} | more)

    [passage] = asked().json()["passages"]
    assert passage["diff"] == [
        ["same", "It needs Python "],
        ["removed", "3.11"],
        ["added", "3.12"],
        ["same", "."],
    ]
    assert passage["commit"]["subject"] == "Need a newer <Python>"
    preview = submit(project, repo.pull({JA: INSTALL["ja"].replace("3.11", "3.12")}))
    assert asked(preview=preview.pk).json()["passages"] == []
    assert asked(beside="docs/en/index.rst").json() == asked(path="docs/none.rst").json() == {"passages": []}
    assert asked(preview="9" * 30).status_code == asked(preview=preview.pk, revision="\0").status_code == 404


def test_the_pages_of_catalog_languages_are_counted_and_lead_to_a_draft(world, tmp_path):
    reworded = TRANSLATED_SITE["docs/guide/care.rst"] + "\nNever put it in a dishwasher.\n"
    changes = {"docs/guide/care.rst": reworded, f"{LOCALE}/zh_CN/LC_MESSAGES/faq.po": 'msgid "broken\n'}
    faq = {f"{LOCALE}/ja/LC_MESSAGES/faq.po": catalog("ja", {"Questions": "", "Is it *loud*?": "うるさい？"})}
    repo = Repo(tmp_path / "kettle.git", TRANSLATED_SITE | changes | faq)
    add_project("kettle", "Kettle", str(repo.path), "sphinx", "none", "")
    assert totals() == [
        ["Pages by language", "Translated", "Stale", "Fuzzy", "Partly translated", "Missing"],
        [Language.of("zh_CN").name, "0", "2", "0", "1", "1"],
        ["日本語", "1", "1", "1", "1", "0"],
    ]
    assert links("?status=fuzzy") == [f"path={JA_GUIDE}&docname=guide/brew#fuzzy"]
    assert "faq.po" in drift("?status=not-checked").xpath("//li//p")[0].text_content()
    client = Client()
    for row in drift("?q=docs").xpath("//ul[contains(@class, 'drift')]/li"):
        sheet = lxml.html.fromstring(client.get(row.find("a").get("href")).content.decode())
        assert len(sheet.xpath("//section[@class='pane']")) == 2
        fields = dict(row.find("form").form_values())
        draft = client.post("/api/v1/drafts", fields | {"project": "kettle"}, "application/json").json()
        assert draft["path"] == fields["path"]
        assert f"docname={quote_plus(fields['docname'])}" in draft["url"]
