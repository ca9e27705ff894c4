"""The drift page's totals, order, search and links, and the stale passages behind them."""

import lxml.html
import pytest
from django.test import Client

from tests.support.other_projects import INSTALL, in_folders
from tests.support.repos import Repo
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


def links(query):
    return [each.partition("?")[2] for each in drift(query).xpath("//ul[contains(@class, 'drift')]//a/@href")]


def test_each_language_is_counted_worst_first_and_rows_open_at_their_trouble(kettle):
    table = [
        [cell.text_content() for cell in row if cell.text_content()] for row in drift().xpath("//table//tr")
    ]
    assert table == [
        ["Pages by language", "Translated", "Stale", "Missing"],
        ["日本語", "1", "1", "2"],
        ["العربية", "2", "0", "2"],
    ]
    assert links("?status=stale") == [f"path={JA}&pair=en#stale"]
    assert links("?status=stale&language=ar") == []
    assert links("?status=no-japanese") == ["path=docs/en/pour.rst&pair=ja", "path=docs/en/a.rst&pair=ja"]
    assert links("") == ["path=docs/ar/install.rst&pair=en#finding-drift-section-1"]
    for query in ("?q=ＩNDEX", "?status=drifted&q=index"):
        assert drift(query).xpath("//li//*[@class='status']/text()") == ["In step", "In step"]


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
