"""Who is told of what, in Galley."""

import pytest
from django.test import Client
from django.urls import reverse

from tests.support.accounts_world import OPTIONS
from tests.support.github.galley import PAGE, UNSPACED
from webapp.accounts.models import User
from webapp.drafts.models import Draft
from webapp.drafts.sharing import share, stop_sharing
from webapp.notifications.people import mentioned_in
from webapp.previews.models import Project


def call(user, method="get", path="", **body):
    client = Client()
    client.force_login(user)
    return getattr(client, method)(
        f"/api/v1/notifications{path}", body, content_type="application/json"
    ).json()


def told(world, actor):
    return [each["headline"] for each in reversed(call(world.users[actor])["notifications"])]


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("@lin, @LIN and @lin-mei.", ["lin", "lin-mei"]),
        ("请＠张三丰看看，@张三也看看", ["张三丰", "张三"]),
        ("**@Mei Lin** (@ｌｉｎ)", ["Mei Lin", "lin"]),
        ("LGTM.@lin-请看 @lin-mei/@张三", ["lin", "lin-mei", "张三"]),
        ("mei@lin.org @linda @lin_2 @lin/team https://example.org/@lin", []),
        ("`@lin`\n\n```\n@lin\n```\n\n> @lin said\n\n    @lin", []),
        ("@" * 60_000, []),
    ],
    ids=["latin", "chinese", "spaces", "marks", "lookalikes", "code and quotes", "signs"],
)
def test_a_mention_is_the_longest_name_in_the_writers_own_words(db, body, names):
    users = {
        User.objects.create_user(name).pk: name for name in ("lin", "lin-mei", "Mei Lin", "张三", "张三丰")
    }
    assert [users[each] for each in mentioned_in(body, "galley")] == names


def test_the_list_leads_back_to_the_inbox_of_its_newest(world, client):
    User.objects.filter(username="author").update(username="Tester")
    world.thread(actor="reviewer")
    client.force_login(world.users["author"])
    assert 'href="/paddle/inbox/"' in client.get(reverse("notifications:list")).text


def test_each_event_reaches_those_it_concerns_once(world):
    User.objects.filter(username="author").update(username="Tester")  # the name on its commits
    thread = world.thread(actor="reviewer", suggestion="- 改过的一行", nonce="same")
    world.thread(actor="reviewer", suggestion="- 改过的一行", nonce="same")
    world.api("reviewer", "POST", "/reviews", {"verdict": "request_changes"})
    reply = world.api("author", "POST", f"/threads/{thread['id']}/comments", {"body": "好的"}).json()[
        "comments"
    ][1]
    for body in ("好的 @admin", "好的，@admin @reviewer @Tester 请看"):
        world.api("author", "PATCH", f"/comments/{reply['id']}", {"body": body})
    for text in ("一", "二"):
        world.push(world.preview, {world.path: f"{OPTIONS}\n{text}\n"})
    assert told(world, "author") == ["reviewer suggested a change", "reviewer requested changes"]
    assert told(world, "reviewer") == ["Tester replied", "Changed since your review"]
    assert (told(world, "admin"), told(world, "outsider")) == (["Tester mentioned you"], [])

    reviewer = world.users["reviewer"]
    first_page = call(reviewer, limit=1)
    [replied] = call(reviewer, before=first_page["next"])["notifications"]
    assert replied["url"] == thread["url"] and replied["excerpt"].endswith("请看")
    assert call(world.users["admin"], "post", "/read", ids=[replied["id"]]) == {"unread": 1}
    assert call(reviewer, "post", "/read", through=replied["id"]) == {"unread": 1}
    assert call(reviewer, "post", "/read", preview=str(world.preview.pk)) == {"unread": 0}
    world.look(world.preview.pr)
    assert call(reviewer)["unread"] == 0
    world.push(world.preview, {world.path: f"{OPTIONS}\n三\n"})
    assert call(reviewer)["unread"] == 1
    world.api("author", "DELETE", f"/comments/{reply['id']}")
    assert told(world, "admin") == []

    call(reviewer, "patch", "/settings", in_galley={"mention": False})
    world.thread(body="@reviewer")
    world.api("author", "POST", f"/threads/{thread['id']}/comments", {"body": "@reviewer 再看看"})
    assert told(world, "reviewer")[2:] == ["Tester replied"]


def test_a_force_push_that_takes_the_reviewed_commit_back_is_told(world):
    number = world.preview.pr
    first = world.docs.head(number)
    world.push(world.preview, {"docs/guides/other_cn.rst": "其他\n====\n"})
    world.api("reviewer", "POST", "/reviews", {"verdict": "approve"})
    world.docs.git("update-ref", f"refs/pull/{number}/head", first)
    world.look(number)
    assert [each["kind"] for each in call(world.users["reviewer"])["notifications"]] == ["push"]


def test_a_mention_opens_neither_a_draft_nor_a_private_project(world):
    owner, client = world.users["author"], Client()
    client.force_login(owner)
    made = client.post(
        "/api/v1/drafts", {"project": "paddle", "pr": world.preview.pr}, "application/json"
    ).json()
    draft = Draft.objects.get(pk=made["id"])
    shared = share(draft)
    thread = world.thread(actor="reviewer", preview=shared, body="@outsider", suggestion="- 改过的一行")
    world.api("author", "POST", f"/threads/{thread['id']}/comments", {"body": "谢谢 @admin"}, shared)
    assert [told(world, each) for each in world.users] == [
        [],
        ["reviewer suggested a change"],
        ["author replied"],
        [],
    ]

    stop_sharing(draft)
    shared = share(Draft.objects.get(pk=draft.pk))
    world.api("author", "POST", f"/threads/{thread['id']}/comments", {"body": "@reviewer"}, shared)
    assert (told(world, "reviewer"), told(world, "author")) == ([], ["reviewer suggested a change"])

    Project.objects.update(private=True)
    world.thread(actor="reviewer", body="@outsider @admin")
    assert call(world.users["outsider"]) == call(owner) == {"unread": 0, "notifications": [], "next": None}
    assert told(world, "admin") == ["reviewer mentioned you"]


def test_what_is_written_on_github_is_told_by_login_and_old_history_is_not(galley, github, clock):
    clock.advance(-8 * 24 * 3600)
    number = github.open_pull({PAGE: UNSPACED}, author="mei")
    github.comment_on_line(number, "wu", "Long ago, @mei", PAGE, 6)
    clock.advance(7 * 24 * 3600)
    namesake, lin = galley.person("mei"), galley.person("lin", "reviewer").authorize()
    mei = galley.person("mei", role=None).sign_in()
    galley.settle()
    github.converse(number, "mei", "@lin @mei 请看")
    github.submit_review(number, "lin", "APPROVED")
    galley.settle()
    github.push(number, {PAGE: UNSPACED + "\n补充。\n"})
    galley.settle()

    def headlines(person):
        return [each["headline"] for each in person.call("GET", "/notifications")["notifications"]]

    assert headlines(lin) == ["Changed since your review", "mei mentioned you"]
    assert (headlines(mei), headlines(namesake)) == (["lin approved your change"], [])


def test_a_mention_that_an_edit_adds_on_github_is_told_once(galley, github):
    number, lin = galley.built_pull(), galley.person("lin", "reviewer").authorize()
    comment = github.converse(number, "wu", "PTAL")
    for body, told_of in (("PTAL", 0), ("PTAL @lin", 1), ("PTAL, @lin!", 1)):
        comment["body"] = body
        github.touch(number, "issue_comment", "edited")
        galley.settle()
        assert len(lin.call("GET", "/notifications")["notifications"]) == told_of
