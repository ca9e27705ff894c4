"""What a project that is not Paddle's shows and says, through Django's test client."""

import re
from types import SimpleNamespace
from urllib.parse import urldefrag, urljoin

import lxml.html
import pytest
from django.test import Client

from tests.support.other_projects import ENGLISH_ONLY, INSTALL, in_folders
from tests.support.repos import Repo
from webapp.github.link_comment import comment_body
from webapp.github.reports import Report
from webapp.previews.projects import add_project
from webapp.previews.submitting import submit

OF_PADDLE = re.compile(r"paddle|飞桨|COPY-FROM|code PR|代码 PR|PyTorch", re.IGNORECASE)


@pytest.fixture
def preview_of(world, tmp_path):
    world.settings.PUBLIC_URL = "http://testserver"

    def previewed(base, files):
        repo = Repo(tmp_path / "kettle.git", base)
        preview = submit(
            add_project("kettle", "Kettle", str(repo.path), "sphinx", "none", ""), repo.pull(files)
        )
        preview.refresh_from_db()
        assert preview.status == "ready", preview.failure
        return preview

    return previewed


def comment_on(preview):
    pull = SimpleNamespace(preview=preview, head=preview.current.head)
    return comment_body(pull, Report("ready", preview.current))


def own_part(response):
    """Without what all projects share: the menu of projects, and the scripts' translations."""
    page = lxml.html.fromstring(response.content.decode())
    for shared in page.xpath("//select[@data-project-choice] | //script[@id='wording']"):
        shared.drop_tree()
    return lxml.html.tostring(page, encoding="unicode")


def kind_of(address):
    """Each view is rendered once, and not again for every page and revision."""
    return re.sub(r"(path|revision)=[^&]*&?", "", address).rstrip("?&")


def crawl(client, *starts):
    """Each page that links lead to within the project."""
    waiting, seen = list(starts), set(map(kind_of, starts))
    while waiting:
        response = client.get(address := waiting.pop(), follow=True)
        if "html" not in response["Content-Type"]:
            continue
        yield address, (text := own_part(response))
        page = lxml.html.fromstring(text)
        links = {urldefrag(urljoin(address, each)).url for each in page.xpath("//a/@href")}
        for link in sorted(links):
            if link.startswith(("/kettle/", "/rules/", "/?")) and kind_of(link) not in seen:
                seen.add(kind_of(link))
                waiting.append(link)


@pytest.mark.parametrize(
    ("base", "path", "language"),
    [(ENGLISH_ONLY, "docs/install.rst", "en"), (in_folders("en", "ja"), "docs/en/install.rst", "zh-hans")],
    ids=["one language", "two languages"],
)
@pytest.mark.slow
def test_nothing_that_it_shows_mentions_paddle(preview_of, world, base, path, language):
    preview = preview_of(base, {path: INSTALL["en"] + "\n:doc:`nowhere`\n"})
    client = Client(headers={"Accept-Language": language})

    def post(address, **body):
        return client.post(f"/api/v1{address}", {"project": "kettle"} | body, content_type="application/json")

    editor = post("/drafts", template="guide", name=path.replace("install", "pour")).json()["url"]
    editor = editor.removeprefix("http://testserver")
    paste = post("/pastes", source="Text").json()["url"].removeprefix("http://testserver")
    wrong = ("/kettle/nothing/", "/kettle/pull/9/", "/kettle/drift/", f"{preview.site_path}en/absent.html")
    said = dict(crawl(client, "/?project=kettle", editor, paste, *wrong))
    assert {preview.get_absolute_url(), "/rules/?project=kettle", "/kettle/drafts/"} < set(map(kind_of, said))
    assert "/rules/dead-link/?project=kettle" in said

    said["comment"] = comment_on(preview)
    said["bad path"] = post("/render", source="Text", path="../a.rst").content.decode("unicode_escape")
    said["API"] = post("/render", source=".. py:function:: boil(x)\n").content.decode("unicode_escape")
    client.force_login(world.users["admin"])
    said["set-up"] = own_part(client.post("/admin/github/app", {"organization": "a b"}, follow=True))
    assert {where: found[0] for where, text in said.items() if (found := OF_PADDLE.search(text))} == {}
    assert any('"/kettle/drift/"' in text for text in said.values()) == (base is not ENGLISH_ONLY)


def test_a_change_with_no_page_says_why_in_the_api_the_workspace_and_the_comment(preview_of):
    preview = preview_of(ENGLISH_ONLY, {"docs/@all *a*.txt": "Text\n"})
    [notice] = Client().get(f"/api/v1/previews/{preview.pk}").json()["notices"]
    assert notice["code"] == "unread-suffix"
    assert "docs/@all *a*.txt" in notice["message"]
    page = lxml.html.fromstring(Client().get(preview.get_absolute_url()).content)
    assert page.xpath("//*[@data-notice]/text()") == [notice["message"]]
    assert "> No page comes from docs/@\u200ball \\*a\\*.txt" in comment_on(preview)


def test_the_comment_names_the_counterparts_language_and_a_change_may_add_one(preview_of):
    preview = preview_of(ENGLISH_ONLY, {"docs/install.rst": INSTALL["en"] + "\nMore.\n"} | in_folders("ja"))
    assert re.search(r"docs/install.rst.* · \[日本語\]\(\S+/ja/install.html\)", comment_on(preview))
    assert not re.search("[\u4e00-\u9fff]", comment_on(preview).replace("日本語", ""))
    statuses = [Client().get(f"{preview.site_path}{code}/index.html").status_code for code in ("ja", "zh")]
    assert statuses == [200, 404]


def test_drift_compares_any_language_with_english(preview_of):
    longer = {"docs/ja/install.rst": INSTALL["ja"] + "\n注意\n----\n", "docs/ja/extra.rst": "追加\n====\n"}
    preview_of(in_folders("en", "ja", "ar") | longer, {"README.md": "\n"})
    page = lxml.html.fromstring(Client().get("/kettle/drift/").content)
    assert page.xpath("//select[@name='status']/option/text()") == [
        "The languages differ (1)",
        "No Japanese page (0)",
        "No Arabic page (0)",
        "No English page (1)",
        "Not checked (0)",
        "In step (3)",
    ]
    assert "sections differs: 2 here, 1 in English" in page.text_content()
