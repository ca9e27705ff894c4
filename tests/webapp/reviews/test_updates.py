import lxml.html
import pytest

from tests.support.accounts_world import OPTIONS
from webapp.reviews import updates

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="{}"/>'.format
PAGES = {
    "picture_cn.md": "# 图\n\n![图](one.svg)\n",
    "include_cn.rst": "含\n==\n\n.. include:: outer.txt\n",
    "code_cn.rst": "码\n==\n\n.. literalinclude:: code.py\n",
    "still_cn.md": "# 不变\n\n![图](two.svg)\n",
}
DRAWN_ON = {"one.svg": PICTURE(1), "inner.txt": "旧。\n", "code.py": "a = 1\n"}
MOVED = "docs/guides/moved_cn.rst"


def guides(files):
    return {f"docs/guides/{name}": text for name, text in files.items()}


def review_everything(world, preview):
    for page in preview.current.pages.all():
        world.api("reviewer", "PUT", "/viewed", {"path": page.path}, preview)
    world.api("reviewer", "POST", "/reviews", {"verdict": "approve"}, preview)


def panes_since(client, world, path):
    query = {"path": path, "view": "versions", "against": world.state()["since_last_review"]["revision"]}
    page = lxml.html.fromstring(client.get(world.preview.get_absolute_url(), query).text)
    return [each.text_content() for each in page.xpath("//section[@data-side]")]


@pytest.mark.parametrize("most_rendered", [40, 0])
def test_a_page_changes_with_the_files_that_it_draws_on(world, monkeypatch, most_rendered):
    monkeypatch.setattr(updates, "_MOST_RENDERED", most_rendered)
    others = {"two.svg": PICTURE(2), "outer.txt": ".. include:: inner.txt\n"}
    preview = world.pull(guides(PAGES | DRAWN_ON | others))
    review_everything(world, preview)
    world.push(preview, guides({"one.svg": PICTURE(3), "inner.txt": "新。\n", "code.py": "a = 2\n"}))
    state = world.state(preview=preview)
    assert state["viewed"] == ["docs/guides/still_cn.md"]
    assert {*state["since_last_review"]["pages"]} == guides(PAGES).keys() - state["viewed"]
    world.push(preview, guides(DRAWN_ON))
    assert {*world.state(preview=preview)["viewed"]} == guides(PAGES).keys()


def test_a_renamed_page_is_listed_once_and_compared_with_its_earlier_self(world, client):
    review_everything(world, world.preview)
    world.push(world.preview, {world.path: None, MOVED: OPTIONS.replace("会被丢弃", "取下界")})
    assert (world.state()["since_last_review"]["pages"], world.state()["viewed"]) == ([MOVED], [])
    before, after = panes_since(client, world, MOVED)
    assert ("会被丢弃" in before, "options_cn.rst" in before, "取下界" in after) == (True, True, True)


def test_a_page_that_has_left_the_change_is_shown_as_deleted(world, client):
    review_everything(world, world.preview)
    world.push(world.preview, {world.path: None, MOVED: "别的\n====\n\n毫不相干。\n"})
    assert world.state()["since_last_review"]["pages"] == [MOVED, world.path]
    before, after = panes_since(client, world, world.path)
    assert ("会被丢弃" in before, "This page is deleted." in after) == (True, True)
    assert "This page is new." in panes_since(client, world, MOVED)[0]


def test_an_approval_stays_on_the_commit_that_was_read_and_says_when_it_is_not_the_newest(world):
    read = world.preview.current.head
    world.push(world.preview, {MOVED: "别的\n====\n"})
    for revision in (read, None):
        world.api("reviewer", "POST", "/reviews", {"verdict": "approve", "revision": revision})
    reviews = [(each["revision"], each["outdated"]) for each in world.state()["reviews"]]
    assert reviews == [(read, True), (world.docs.head(1), False)]
    assert world.api("reviewer", "GET", f"/review?revision={read}").json()["outdated"]
    assert world.api("reviewer", "GET", "/export?format=md").text.count(", outdated") == 1
