"""Galley tells what has reached GitHub and what has not, and sends nothing twice."""

from datetime import datetime
from uuid import uuid4

import pytest
from django.db import transaction

from tests.support.github.galley import CLEAN, PAGE, run_jobs
from tests.support.github.world import BOT
from tests.webapp.github.test_commits import ask_to_push, log, new_draft, outcome, save
from webapp.drafts.models import Draft
from webapp.github import remarks
from webapp.github.threads_in import read_threads

OUTSIDE = "docs/index_cn.rst"


@pytest.fixture
def lin(galley, github):
    github.access["lin"] = "write"
    return galley.person("lin", "reviewer").authorize()


@pytest.fixture
def mei(galley):
    return galley.person("mei").authorize()


def last_words(github, number):
    return [each["body"].rpartition("\n")[2] for each in github.line_comments(number)]


def test_a_push_made_while_an_earlier_one_waits_follows_it_with_the_latest_save(galley, github, mei):
    draft, extra = new_draft(mei), "docs/guides/extra_cn.rst"
    save(mei, draft, CLEAN, extra)
    first = ask_to_push(mei, draft)
    github.fail_once("git/create-ref", "502")
    run_jobs()
    save(mei, draft, CLEAN)
    row = Draft.objects.get(pk=draft)
    Draft.objects.filter(pk=draft).update(stored_files={PAGE: row.stored_files[PAGE]})
    second = outcome(mei, ask_to_push(mei, draft))
    [number] = github.pulls
    assert (second["status"], second["pr"], outcome(mei, first)["pr"]) == ("done", number, number)
    assert (github.file(number, PAGE).decode(), len(log(github, number))) == (CLEAN, 2)
    assert not github.repo.git("ls-tree", second["commit"], extra)
    row.refresh_from_db()
    assert (row.base, row.files) == (second["commit"], {})


def test_another_choice_of_suggestions_is_not_taken_for_the_commit_that_waits(galley, mei, lin):
    number = galley.built_pull()
    first, second = (lin.comment(number, line, suggestion="改。")["comments"][0]["id"] for line in (6, 8))
    mei.on(number, "POST", "/github/commit", message="一", suggestions=[first])
    refusal = mei.on(number, "POST", "/github/commit", status=409, message="二", suggestions=[second])
    assert refusal["code"] == "push-under-way"


def test_a_draft_updated_during_its_first_push_is_linked_and_opens_no_second_pull_request(
    galley, github, mei
):
    draft = new_draft(mei)
    push = ask_to_push(mei, draft)
    github.repo.commit("refs/heads/develop", {"README.md": "# Moved on\n"})
    mei.call("POST", f"/drafts/{draft}/update", version=Draft.objects.get(pk=draft).version)
    later = CLEAN.replace("第一段", "草稿").replace("第三段", "后来")
    save(mei, draft, later)
    number = outcome(mei, push)["pr"]
    assert outcome(mei, ask_to_push(mei, draft))["status"] == "done"
    assert (list(github.pulls), github.file(number, PAGE).decode()) == ([number], later)


@pytest.mark.parametrize(("merged", "commits"), [(False, 2), (True, 1)])
def test_a_draft_whose_pull_request_has_ended_opens_a_new_one(galley, github, mei, merged, commits):
    draft = new_draft(mei)
    ended = outcome(mei, ask_to_push(mei, draft))["pr"]
    save(mei, draft, CLEAN)
    github.squash_and_merge(ended) if merged else github.edit_pull(ended, state="closed")
    github.deliveries.clear()
    assert outcome(mei, ask_to_push(mei, draft))["error"]["code"] == "pr-closed"
    assert "Open a new pull request" in mei.client.get(f"/paddle/drafts/{draft}/finish/").text
    number = outcome(mei, ask_to_push(mei, draft))["pr"]
    assert number != ended and Draft.objects.get(pk=draft).pr == number
    assert (github.file(number, PAGE).decode(), len(log(github, number))) == (CLEAN, commits)


def test_a_verdict_and_a_resolve_say_that_they_are_on_their_way(galley, github, lin):
    def on_github():
        resolving = lin.threads(number)[0]["comments"][0]["github"]["resolving"]
        return lin.verdicts(number)[0]["state"], resolving, lin.on(number, "GET", "/github")["on_the_way"]

    number = galley.built_pull()
    github.comment_on_line(number, "zhou", "看这里", PAGE, 8)
    galley.settle()
    lin.on(number, "PATCH", f"/threads/{lin.threads(number)[0]['id']}", resolved=True)
    lin.review(number, "approve")
    assert on_github() == ("sending", "sending", 2)
    galley.settle()
    assert on_github() == ("delivered", None, 0)


@pytest.mark.parametrize("changes_mind", [False, True])
def test_a_verdict_promised_under_ones_own_name_waits_for_a_new_token(galley, github, lin, changes_mind):
    number = galley.built_pull()
    github.revoke("lin")
    lin.review(number, "approve")
    galley.settle()
    assert (github.reviews, lin.verdicts(number)[0]["state"]) == ([], "unauthorized")
    if changes_mind:
        lin.review(number, "request_changes", body="再看看。")
        galley.settle()
    lin.authorize()
    galley.settle()
    expected = [(BOT, "COMMENTED"), ("lin", "COMMENTED")] if changes_mind else [("lin", "APPROVED")]
    assert [(each["user"]["login"], each["state"]) for each in github.reviews] == expected


def test_a_comment_in_a_reviews_body_is_edited_and_deleted_there(galley, github, lin):
    number = galley.built_pull()
    gone, edited = (lin.comment(number, 1, words, OUTSIDE)["comments"][0] for words in ("删掉我", "原话"))
    lin.review(number, body="总结", nonce="once")
    galley.settle()
    lin.on(number, "DELETE", f"/comments/{gone['id']}")
    lin.on(number, "PATCH", f"/comments/{edited['id']}", body="改过的话")
    lin.review(number, body="新的说法", nonce="once")
    galley.settle()
    [review] = github.reviews
    there = [each for each in ("删掉我", "原话", "总结", "改过的话", "新的说法") if each in review["body"]]
    assert (there, lin.states(number)) == (["改过的话", "新的说法"], ["in-summary"])
    assert lin.on(number, "GET", "/github")["left_on_github"] == []


def test_whoever_deletes_a_comment_that_stays_on_github_is_told(galley, github, lin):
    def left(person):
        return person.on(number, "GET", "/github")["left_on_github"]

    number, admin = galley.built_pull(), galley.person("root", "admin")
    own = lin.comment(number, 8)["comments"][0]
    lin.review(number)
    theirs = github.comment_on_line(number, "zhou", "别人的", PAGE, 6)
    galley.settle()
    github.revoke("lin")
    lin.on(number, "DELETE", f"/comments/{own['id']}")
    admin.on(number, "DELETE", f"/comments/{admin.threads(number)[0]['comments'][0]['id']}")
    galley.settle()
    assert [each["unauthorized"] for each in left(lin)] == [True]
    assert [each["url"] for each in left(admin)] == [theirs["html_url"]]
    admin.on(number, "DELETE", f"/github/left/{left(admin)[0]['id']}")
    lin.authorize()
    galley.settle()
    assert (left(lin), left(admin), last_words(github, number)) == ([], [], ["别人的"])


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_reply_submitted_before_its_question_waits_for_it(galley, github, lin, mei, withdrawn):
    number = galley.built_pull()
    thread = lin.comment(number, 8, "问")
    mei.on(number, "POST", f"/threads/{thread['id']}/comments", body="答")
    mei.review(number)
    galley.settle()
    assert (github.reviews, mei.states(number)) == ([], ["held", "awaiting-thread"])
    lin.on(number, "DELETE", f"/comments/{thread['comments'][0]['id']}") if withdrawn else lin.review(number)
    galley.settle()
    if withdrawn:
        assert mei.states(number) == ["in-summary"] and "答" in github.reviews[0]["body"]
    else:
        assert last_words(github, number) == ["问", "答"]


def test_an_imported_comment_has_the_times_it_was_written_and_edited(galley, github, lin, clock):
    number = galley.built_pull()
    there = github.comment_on_line(number, "zhou", "一", PAGE, 8)
    clock.advance(7200)
    galley.settle()
    github.edit_comment(there["id"], "二")
    clock.advance(7200)
    galley.settle()
    [here] = lin.threads(number)[0]["comments"]
    times = here["created_at"], here["edited_at"], there["created_at"], there["updated_at"]
    written, edited, *expected = map(datetime.fromisoformat, times)
    assert [written, edited] == expected


def test_a_suggestion_of_one_blank_line_crosses_both_ways_and_is_committed(galley, github, lin, mei):
    number = galley.built_pull()
    lin.comment(number, 6, suggestion="\n")
    lin.review(number)
    github.comment_on_line(number, "zhou", "```suggestion\n\n```", PAGE, 8)
    galley.settle()
    assert "```suggestion\n\n```" in github.line_comments(number)[1]["body"]
    ids = [each["comments"][0]["id"] for each in lin.threads(number)]
    outcome(mei, mei.on(number, "POST", "/github/commit", message="清空", suggestions=ids))
    assert github.file(number, PAGE).decode() == CLEAN.replace("第一段。", "").replace("第二段。", "")


@pytest.mark.parametrize("polls_first", [False, True])
def test_after_a_restore_what_was_sent_since_the_backup_is_on_each_side_once(
    galley, github, lin, polls_first
):
    number = galley.built_pull()
    thread = lin.comment(number, 8, "一")
    lin.comment(number, 1, "在总结里", OUTSIDE)
    with transaction.atomic():  # all that the backup lacks
        lin.review(number)
        galley.settle()
        lin.on(number, "POST", f"/threads/{thread['id']}/comments", body="二")
        galley.settle()
        transaction.set_rollback(True)
    if polls_first:
        galley.poll()
    lin.review(number)
    galley.poll()
    here = [[each["body"] for each in thread["comments"]] for thread in lin.threads(number)]
    assert (here, last_words(github, number)) == ([["一", "二"], ["在总结里"]], ["一", "二"])
    assert ["在总结里" in each["body"] for each in github.reviews] == [True]


@pytest.mark.parametrize(("sender", "polls_first"), [("lin", False), (BOT, True)])
def test_after_a_restore_a_comment_with_an_older_versions_marker_is_known_by_its_text(
    galley, github, monkeypatch, sender, polls_first
):
    number, lin = galley.built_pull(), galley.person("lin", "reviewer")
    if sender != BOT:
        lin.authorize()
    lin.comment(number, 8, "一")
    with transaction.atomic(), monkeypatch.context() as older:  # all that the backup lacks
        older.setattr(remarks, "marker_for", lambda comment: uuid4())
        lin.review(number)
        galley.settle()
        transaction.set_rollback(True)
    lin.comment(number, 6, "一")
    imitation = f"**lin** · via Galley\n\n<!-- galley:{uuid4().hex} -->\n\n一"
    github.comment_on_line(number, "passer", imitation, PAGE, 6)
    if polls_first:
        galley.poll()
    lin.review(number)
    galley.poll()
    here = [(each["line"], said["author"]) for each in lin.threads(number) for said in each["comments"]]
    there = [(each["line"], each["user"]["login"]) for each in github.line_comments(number)]
    assert sorted(here) == [(6, "lin"), (6, "passer"), (8, "lin")]
    assert there == [(8, sender), (6, "passer"), (6, sender)]


def test_what_the_outbox_stores_is_not_on_the_quota_of_whoever_woke_it(galley, github, lin):
    number = galley.built_pull()
    lin.comment(number, 8, "一")
    lin.review(number)
    galley.configure(CLIENT_QUOTA_BYTES=1)
    github.comment_on_line(number, "mei", "二", PAGE, 6)
    read_threads.want(galley.project, number)
    run_jobs()
    assert sorted(each["comments"][0]["body"] for each in lin.threads(number)) == ["一", "二"]
