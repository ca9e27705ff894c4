"""A commit or a code PR that a visitor names is shown to that visitor alone."""

from importlib import import_module

import pytest
from django.apps import apps

from tests.support.repos import SMALL_PACKAGE, SMALL_SITE, Repo
from webapp.previews.models import Preview, Project

TWICE, MODULE = "docs/api/paddle/twice_cn.rst", "python/paddle/__init__.py"


@pytest.fixture
def ask(client):
    def ask(pr, **fields):
        posted = client.post("/api/v1/previews", {"pr": pr, **fields}, "application/json").json()
        return client.get(f"/api/v1/previews/{posted['id']}").json()

    return ask


@pytest.fixture
def number(world, tmp_path):
    """A pull request of two commits that names code PR 1. There is also a code PR 2."""
    code = Repo(tmp_path / "code.git", {MODULE: SMALL_PACKAGE})
    for word in ("Named", "Chosen"):
        code.pull({MODULE: SMALL_PACKAGE.replace("Doubles", word)})
    Project.objects.filter(pk=world.project.pk).update(code_repo=str(code.path))
    number = world.docs.pull(
        {TWICE: SMALL_SITE[TWICE] + "\n先 :ref:`gone`\n"}, message="Edit\n\nPADDLEPADDLE_PR=1"
    )
    world.first = world.docs.head(number)
    world.last = world.docs.push(number, {TWICE: SMALL_SITE[TWICE] + "\n后来。\n"})
    return number


def test_an_earlier_commit_is_the_callers_alone_and_the_review_is_shared(world, client, ask, number):
    chosen = ask(number, commit=world.first[:7])
    own = world.project.previews.get(pr=number)
    assert (own.current.head, own.newest_head) == (world.last, world.last)
    assert ask(number)["id"] == own.pk != chosen["id"] == ask(number, commit=world.first[:7])["id"]
    assert client.get(f"/api/v1/previews/{chosen['id']}").json() == chosen
    assert chosen["head"] == world.first and "unknown-label" in {each["rule"] for each in chosen["findings"]}
    assert not any("后来" in client.get(url).text for url in (chosen["url"], chosen["pages"][0]["url"]))
    for url in (own.get_absolute_url(), own.site_path):
        assert "后来" in client.get(url, follow=True).text

    choice = Preview.with_choices.get(pk=chosen["id"])
    world.thread(path=TWICE, line=8, preview=choice)
    assert len(world.threads(own)) == 1
    for preview, head in ((own, world.last), (choice, world.first)):
        assert (
            world.api("reviewer", "POST", "/reviews", {"verdict": "approve"}, preview).json()["revision"]
            == head
        )

    assert ask(number, commit="0" * 7)["error"]["code"] == "no-such-commit"
    assert client.get(f"/api/v1/previews/{own.pk}").json()["status"] == "ready"
    assert not Preview.objects.failed().exists()


def test_a_code_pr_is_the_callers_alone_and_follows_pushes(world, client, ask, number):
    own, chosen = ask(number), ask(number, code_pr=2)
    assert client.get(f"/api/v1/previews/{own['id']}").json() == own == ask(number, code_pr=0)
    both = ask(number, code_pr=2, commit=world.first)
    assert [(each["code_pr"], each["head"]) for each in (own, chosen, both)] == [
        (1, world.last),
        (2, world.last),
        (2, world.first),
    ]
    for preview, word in ((own, "Named"), (chosen, "Chosen"), (both, "Chosen")):
        for url in (preview["url"], preview["pages"][0]["counterpart_url"]):
            assert f"{word} its input" in client.get(url).text
    by_host = client.get(
        "/documentation/docs/en/api/paddle/twice_en.html", HTTP_HOST=f"preview-pr-{number}-code-2.localhost"
    )
    assert "Chosen its input" in by_host.text
    assert [each.code_pr for each in world.project.previews.get(pr=number).revisions.all()] == [1]

    typed = client.post(f"{own['url']}submit?path={TWICE}&view=source", {"code_pr": "#2"})
    assert typed.url == f"/paddle/pull/{number}/code-2/?path={TWICE.replace('/', '%2F')}&view=source"
    pushed = world.docs.push(number, {"docs/more.rst": "更多\n====\n"})
    assert (
        ask(number, code_pr=2)["head"] == client.get(f"/api/v1/previews/{own['id']}").json()["head"] == pushed
    )
    assert "Chosen its input" in client.get(f"{chosen['url']}?revision={world.last}&path={TWICE}").text


def test_try_again_leads_only_to_a_page_of_this_site(world, client):
    for elsewhere in ("//galley.invalid/", "https://galley.invalid/", "/\\galley.invalid", "elsewhere"):
        assert client.post("/paddle/pull/1/submit", {"next": elsewhere}).url == "/paddle/pull/1/"


def test_a_choice_that_was_stored_for_everyone_becomes_one_of_its_own(world, client, ask, number):
    ask(number)
    ask(number, commit=world.first)
    Preview.with_choices.exclude(choice_of=None).delete()
    own = world.project.previews.get(pr=number)
    as_released = {
        "asked_commit": world.first,
        "typed_code_pr": 2,
        "current": own.revisions.get(head=world.first),
    }
    Preview.objects.filter(pk=own.pk).update(**as_released)
    thread = world.thread(path=TWICE, line=8, preview=own)

    import_module("webapp.previews.migrations.0004_move_choices").forwards(apps, None)
    assert client.get(f"/api/v1/previews/{own.pk}").json()["head"] == world.last
    assert [each["id"] for each in world.threads(own)] == [thread["id"]]
    address = f"/api/v1/previews/{Preview.with_choices.get(choice_of=own).pk}"
    client.get(address)
    kept = client.get(address).json()
    assert (kept["status"], kept["head"], kept["code_pr"]) == ("ready", world.first, 2)
