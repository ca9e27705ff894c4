import lxml.html
import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.support.code_repos import EDITED, MODULE, SMALL_CODE
from tests.support.github.galley import BROKEN, CLEAN, PAGE
from tests.support.projects import install_built_in_projects
from tests.support.repos import Repo
from webapp.accounts.models import User
from webapp.github.models import Identity, Pull
from webapp.previews.models import Preview, Project, Revision, Status
from webapp.previews.shelving import expire_build
from webapp.previews.submitting import submit

INBOX = "/projects/paddle/inbox"


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def rows(world, actor="reviewer", **filters):
    return client_of(world.users[actor]).get(f"/api/v1{INBOX}", filters).json()["pulls"]


def test_the_turn_passes_between_reviewer_and_author(world):
    def turns():
        [for_reviewer], [for_author] = rows(world), rows(world, "author")
        return for_reviewer["turn"], for_reviewer["waiting_for_you"], for_author["waiting_for_you"]

    User.objects.filter(username="author").update(username="Tester")  # the name on its commits
    assert turns() == ("reviewer", "unreviewed", None)
    thread = world.thread(actor="reviewer")
    assert turns() == ("reviewer", "unfinished", None)
    world.api("reviewer", "POST", "/reviews", {"verdict": "request_changes"})
    assert turns() == ("author", None, "reviewed") and not rows(world, "admin", view="waiting")
    world.api("author", "POST", f"/threads/{thread['id']}/comments", {"body": "已改"})
    assert turns() == ("reviewer", "replied", None)
    world.api("reviewer", "POST", f"/threads/{thread['id']}/comments", {"body": "还没改对"})
    assert turns() == ("author", None, "replied")
    world.api("author", "POST", f"/threads/{thread['id']}/comments", {"body": "这样是有意的"})
    world.api("author", "PATCH", f"/threads/{thread['id']}", {"resolved": True})
    assert turns() == ("reviewer", "replied", None)
    world.push(world.preview, {"docs/guides/other_cn.rst": "其他\n====\n"})
    assert turns() == ("reviewer", "pushed", None)
    assert rows(world)[0]["verdicts"] == [
        {"author": "reviewer", "verdict": "request_changes", "outdated": True}
    ]
    home = lxml.html.fromstring(client_of(world.users["reviewer"]).get("/").text)
    [waiting] = home.xpath("//*[@id='waiting']//a")
    assert "Changed since you looked" in waiting.text_content()
    world.api("admin", "POST", "/reviews", {"verdict": "approve"})
    assert turns() == ("reviewer", "pushed", None)  # the objection stands until its author takes it back
    world.api("reviewer", "POST", "/reviews", {"verdict": "approve"})
    world.api("reviewer", "POST", "/reviews", {"verdict": "comment", "body": "谢谢"})
    assert turns() == ("approved", None, None)


def test_rows_count_what_is_left_and_filters_take_what_people_type(world):
    broken = world.look(
        world.docs.pull({PAGE: BROKEN, "tools/check.py": "pass\n"}, message="修复 Tensor 链接")
    )
    submit(world.project, 999)  # a typing mistake
    submit(world.project, broken.pr, broken.newest_head)  # a visitor's choice of commit
    world.thread()

    def numbers(**filters):
        return [each["pr"] for each in rows(world, **filters)]

    sizes = [
        [each[name] for name in ("pages", "other_files", "new_errors", "open_threads")]
        for each in rows(world)
    ]
    assert sizes == [[1, 1, 1, 0], [1, 0, 0, 1]]
    assert numbers(order="oldest") == numbers(order="smallest") == [1, 2]
    assert numbers(only="threads") == numbers(only="clean") == numbers(offset=1) == [1]
    assert numbers(only="errors") == [2]
    for typed in ("#2", "２", " 链接　tensor ", "https://github.com/PaddlePaddle/docs/pull/2/files"):
        assert numbers(q=typed) == [2], typed
    assert numbers(q="https://galley.example.org/paddle/pull/2/?view=changes") == [2]
    assert numbers(q="@tester") == [2, 1] and numbers(q="%\0") == []
    client = client_of(world.users["reviewer"])
    assert client.get(f"/api/v1{INBOX}?view=mine").json()["code"] == "bad-request"
    assert "修复 Tensor 链接" in client.get("/paddle/inbox/?view=mine&page=x&only=errors").text

    [error] = [each for each in broken.current.all_findings() if each.severity == "error"]
    world.api("reviewer", "POST", "/dismissals", error.as_json() | {"reason": "下个 PR 添加"}, broken)
    assert numbers(only="errors") == []


def test_a_passer_bys_verdict_on_github_takes_no_pull_request_from_the_reviewers(galley, github):
    number, other = galley.built_pull(), galley.person("other", "reviewer")
    galley.person("lin", "reviewer").authorize()

    def after(login, state):
        github.submit_review(number, login, state, "Seen")
        galley.settle()
        [row] = other.call("GET", INBOX)["pulls"]
        return row["turn"], row["waiting_for_you"]

    assert after("stranger", "APPROVED") == ("reviewer", "unreviewed")
    assert after("another", "CHANGES_REQUESTED") == ("reviewer", "unreviewed")
    assert after("a-third", "COMMENTED") == ("reviewer", "unreviewed")
    assert after("lin", "APPROVED") == ("approved", None)


def turn_for(person):
    [row] = person.call("GET", INBOX)["pulls"]
    return row["turn"], row["waiting_for_you"]


def test_nor_does_a_contributors_review_in_galley_or_one_that_was_dismissed(galley, github):
    number, other = galley.built_pull(), galley.person("other", "reviewer")
    galley.person("mei").review(number, body="+1")
    assert turn_for(other) == ("reviewer", "unreviewed")
    github.access["wu"] = "write"
    review = github.submit_review(number, "wu", "APPROVED")
    galley.settle()
    assert turn_for(other) == ("approved", None)
    review["state"] = "DISMISSED"
    github.touch(number, "pull_request_review", "dismissed")
    galley.settle()
    assert turn_for(other) == ("reviewer", "unreviewed")


@pytest.mark.parametrize(
    ("place", "state"),
    [("GitHub", ("reviewer", "assigned")), ("Galley", ("reviewer", "assigned")), ("bot", ("author", None))],
)
def test_a_review_is_owed_again_when_github_requests_it_again(galley, github, clock, place, state):
    github.access["lin"] = "write"
    number, lin = galley.built_pull(), galley.person("lin", "reviewer").authorize()
    if place == "bot":  # so the first request is never dropped
        Identity.objects.update(sealed_token="")
    if place == "GitHub":
        github.submit_review(number, "lin", "COMMENTED", "Why?")
    else:
        lin.review(number, body="Why?")
    galley.settle()
    assert turn_for(lin) == ("author", None)
    clock.advance(100)
    github.edit_pull(number, requested=["lin"])
    galley.settle()
    assert turn_for(lin) == state


def test_it_lists_what_github_has_open_and_asks_github_nothing(galley, github, clock):
    left_alone, closed = (github.open_pull({PAGE: CLEAN}, title=title) for title in ("Old", "Closed"))
    submit(galley.project, closed)
    github.edit_pull(closed, state="closed")
    clock.advance(30 * 24 * 3600)
    draft, approved = (github.open_pull({PAGE: CLEAN}) for _ in range(2))
    github.edit_pull(draft, draft=True, requested=["lin"])
    github.access["wu"] = "write"
    github.submit_review(approved, "wu", "APPROVED")
    galley.poll()
    Preview.objects.filter(pr=closed).update(closed=False)  # as if built before GitHub was connected
    Pull.objects.filter(preview__pr=closed).delete()
    lin, other = galley.person("lin", "reviewer").authorize(), galley.person("other", "reviewer")
    galley.settle()
    github.requests.clear()

    found = {each["pr"]: each for each in lin.call("GET", INBOX)["pulls"]}
    assert {number: (each["turn"], each["waiting_for_you"]) for number, each in found.items()} == {
        draft: ("author", "assigned"),
        left_alone: ("reviewer", "unseen"),
        approved: ("approved", None),
    }
    assert [found[left_alone][name] for name in ("title", "author", "pages")] == ["Old", "mei", None]
    assert found[left_alone]["opened_at"] == github.pulls[left_alone]["created_at"]
    assert lin.call("PUT", f"{INBOX}/{left_alone}/reviewers", name="＠Other ")["assigned"] == ["other"]
    assert [each["pr"] for each in lin.call("GET", f"{INBOX}?view=waiting")["pulls"]] == [draft]
    [told] = other.call("GET", "/notifications")["notifications"]
    assert (told["headline"], told["title"]) == ("lin asked you to review", "Old")
    assert "Not previewed" in other.client.get("/paddle/inbox/?view=assigned").text
    lin.call("PUT", f"{INBOX}/{left_alone}/reviewers", name="other", assigned=False)
    assert other.call("GET", "/notifications")["unread"] == 0
    lin.call("PUT", f"{INBOX}/{closed}/reviewers", 404, name="other")
    galley.settle()
    assert not github.requests


def state_for(person):
    [pull] = person.call("GET", INBOX)["pulls"]
    return pull["turn"], pull["waiting_for_you"], [each["author"] for each in pull["verdicts"]]


def test_line_comments_on_github_are_a_review_and_replies_are_not(galley, github, clock):
    def wrapped_in_a_review(comment):
        review = github.submit_review(number, comment["user"]["login"], "COMMENTED")
        comment["pull_request_review_id"] = review["id"]
        clock.advance(5)
        return comment

    clock.advance(-3600)  # revisions are dated by the real clock
    number, lin = github.open_pull({PAGE: CLEAN}), galley.person("lin", "reviewer").authorize()
    first = wrapped_in_a_review(github.comment_on_line(number, "lin", "太短", PAGE, 6))
    github.push(number, {PAGE: CLEAN + "\n补充。\n"})  # before Galley has built anything
    mei = galley.person("mei", role=None).sign_in()
    galley.settle()
    assert state_for(lin) == ("reviewer", "pushed", ["lin"])

    clock.advance(5)
    wrapped_in_a_review(github.comment_on_line(number, "lin", "还是太短", PAGE, 8))
    wrapped_in_a_review(github.reply(first["id"], "wu", "同意"))
    galley.settle()
    assert state_for(mei) == ("author", "reviewed", ["lin"])
    assert lin.on(number, "GET", "/github/conversation") == []
    assert {each["kind"] for each in mei.call("GET", "/notifications")["notifications"]} == {"comment"}

    github.resolve(first["id"])
    galley.settle()
    assert state_for(lin)[:2] == ("author", None)
    github.converse(number, "mei", "这是有意的，请再看看")
    galley.settle()
    assert state_for(lin)[:2] == ("reviewer", "replied")
    github.push(number, {PAGE: CLEAN + "\n再补充。\n"})
    galley.settle()
    assert lin.call("GET", "/notifications")["notifications"][0]["kind"] == "push"


def test_a_verdict_that_was_given_here_and_dismissed_on_github_no_longer_stands(galley, github, clock):
    number, lin = galley.built_pull(), galley.person("lin", "reviewer").authorize()
    lin.review(number, "approve")
    galley.settle()
    assert state_for(lin) == ("approved", None, ["lin"])
    github.reviews[-1]["state"] = "DISMISSED"
    clock.advance(5)
    github.touch(number, "pull_request_review", "dismissed")
    galley.settle()
    assert state_for(lin) == ("reviewer", "unreviewed", [])


def test_code_prs_that_change_a_page_have_their_own_inbox_and_branches_none(world, tmp_path):
    code, client = Repo(tmp_path / "code.git", SMALL_CODE), client_of(world.users["reviewer"])
    world.settings.PADDLE_CODE_REPO = str(code.path)
    install_built_in_projects()
    numbers = [code.pull(files) for files in ({"README.md": "# Edited\n"}, {MODULE: EDITED})]
    for asked in (*({"code_pr": each} for each in numbers), {"ref": "develop"}):
        assert client.post("/api/v1/previews", asked, "application/json").status_code == 202
    assert [each["preview"] for each in rows(world)] == [world.preview.pk]
    page = lxml.html.fromstring(client.get("/paddle/inbox/").text)
    [link] = page.xpath("//a[starts-with(., 'Code PRs')]/@href")
    assert lxml.html.fromstring(client.get(link).text).xpath("//tr/@data-pr") == [str(numbers[1])]
    for typed in (
        f"Paddle＃{numbers[1]}",
        f"/paddle-code/pull/{numbers[1]}/",
        f"https://galley.example.org/paddle/code/{numbers[1]}/?view=changes",
    ):
        assert f'data-pr="{numbers[1]}"' in client.get(link, {"q": typed}).text
        assert client.post("/open", {"pr": typed}).url == f"/paddle-code/pull/{numbers[1]}/"

    world.thread(1, preview=Preview.objects.get(refs="develop"), path="docs/index_cn.rst", body="@reviewer")
    [mention] = client.get("/api/v1/notifications").json()["notifications"]
    assert mention["label"] == "develop"


def test_a_pull_request_is_not_assigned_to_its_author(world):
    User.objects.filter(username="reviewer").update(username="Tester")  # the name on its commits
    address, client = f"/api/v1{INBOX}/{world.preview.pr}/reviewers", client_of(world.users["admin"])
    answer = client.put(address, {"name": "Tester"}, "application/json")
    assert (answer.status_code, answer.json()["code"]) == (400, "own-pull-request")


def test_an_approval_does_not_outlast_a_change_of_target_that_brings_in_other_edits(galley, github):
    github.repo.commit("refs/heads/feature", {PAGE: CLEAN + "\n未经评审。\n"}, [github.repo.branch])
    number = github.open_pull({PAGE: CLEAN + "\n未经评审。\n\n补充。\n"}, base="feature")
    galley.settle()
    lin = galley.person("lin", "reviewer")
    lin.review(number, verdict="approve")
    assert turn_for(lin) == ("approved", None)
    github.edit_pull(
        number, base=github.repo.branch, base_sha=github.repo.git("rev-parse", github.repo.branch)
    )
    galley.settle()
    assert turn_for(lin) == ("reviewer", "pushed")
    lin.review(number, verdict="approve")
    assert turn_for(lin) == ("approved", None)


def test_only_a_reviewer_who_may_read_the_project_can_be_assigned(world):
    def assigning(name):
        address = f"/api/v1{INBOX}/{world.preview.pr}/reviewers"
        return client_of(world.users["admin"]).put(address, {"name": name}, "application/json").status_code

    assert [assigning(name) for name in ("author", "nobody", "\0", "reviewer", "reviewer")] == [400] * 3 + [
        200
    ] * 2
    assert rows(world)[0]["waiting_for_you"] == "assigned" and not rows(world, "admin", view="waiting")
    world.api("reviewer", "POST", "/reviews", {"verdict": "approve"})
    assert not rows(world, view="waiting")
    Project.objects.update(private=True)
    Identity.objects.create(user=world.users["reviewer"], github_id=1, login="reviewer", promoted=True)
    assert assigning("reviewer") == 400


def test_the_queries_do_not_grow_and_the_home_page_says_what_it_leaves_out(world):
    client = client_of(world.users["admin"])

    def queries(address):
        with CaptureQueriesContext(connection) as made:
            assert client.get(address).status_code == 200
        return len(made)

    def reviewed_by_a_new_person(preview):
        name = f"reviewer {preview.pr}"
        world.users[name] = User.objects.create_user(name, role="reviewer")
        finding = preview.current.all_findings()[0]
        world.thread(actor=name, preview=preview)
        assert world.api(name, "POST", "/dismissals", finding.as_json() | {"reason": "有意"}, preview).json()[
            "id"
        ]
        world.api(name, "POST", "/reviews", {"verdict": "comment"}, preview)
        for assigned in (name, "admin"):
            client.put(f"/api/v1{INBOX}/{preview.pr}/reviewers", {"name": assigned}, "application/json")

    addresses = ("/paddle/inbox/", f"/api/v1{INBOX}")
    reviewed_by_a_new_person(world.preview)
    with_one = [queries(each) for each in addresses]
    for number in range(2, 24):
        world.docs.git("update-ref", f"refs/pull/{number}/head", world.preview.newest_head)
        preview = world.look(number)
        if number < 5:
            reviewed_by_a_new_person(preview)
    assert [queries(each) for each in addresses] == with_one
    *shown, more = lxml.html.fromstring(client.get("/").text).xpath("//*[@id='waiting']//a")
    assert (len(shown), more.get("href")) == (20, "/paddle/inbox/?view=waiting")
    assert more.text_content().startswith("3 more")
    onward = [
        client.get(f"/paddle/inbox/next?but={','.join(map(str, range(start, 24)))}") for start in (3, 1)
    ]
    assert [each["Location"] for each in onward] == ["/paddle/pull/2/", "/paddle/inbox/?view=waiting"]


def test_an_assigned_reviewer_whose_approval_is_dismissed_is_waited_for_again(galley, github, clock):
    number, lin = galley.built_pull(), galley.person("lin", "reviewer").authorize()
    lin.call("PUT", f"{INBOX}/{number}/reviewers", name="lin")
    clock.advance(5)
    review = github.submit_review(number, "lin", "APPROVED")
    galley.settle()
    assert turn_for(lin) == ("approved", None)
    review["state"] = "DISMISSED"
    github.touch(number, "pull_request_review", "dismissed")
    galley.settle()
    assert turn_for(lin) == ("reviewer", "assigned")


def test_new_errors_outlast_the_findings_and_are_unknown_during_a_build(galley):
    def errors():
        return {each["pr"]: each["new_errors"] for each in lin.call("GET", INBOX)["pulls"]}

    lin = galley.person("lin", "reviewer")
    broken, deleting = galley.built_pull({PAGE: BROKEN}), galley.built_pull({"docs/guides/dot.png": None})
    [error] = [each for each in lin.on(broken, "GET", "")["findings"] if each["severity"] == "error"]
    place = {name: error[name] for name in ("path", "line", "column", "rule")}
    lin.on(broken, "POST", "/dismissals", **place, reason="It is meant.")
    assert errors() == {broken: 0, deleting: 1}
    for revision in Revision.objects.all():
        expire_build(revision)
    assert errors() == {broken: 0, deleting: 1}
    Revision.objects.update(status=Status.BUILDING)
    assert errors() == {broken: None, deleting: None}
