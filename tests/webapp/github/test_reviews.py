"""Reviews from Galley to GitHub, and review comments back."""

import shutil

import pytest
from markdown_it import MarkdownIt

from tests.support.github.galley import CLEAN, PAGE, UNSPACED, run_jobs
from tests.support.github.world import BOT
from webapp.previews.loaded_projects import load_project

LONG_PAGE = "docs/guides/long_cn.rst"
LONG = ":orphan:\n\n长页面\n======\n" + "".join(
    f"\n第 {n} 段。\n" for n in range(20)
)  # paragraph n is on 6 + 2n


@pytest.fixture
def lin(galley, github):
    github.access["lin"] = "write"
    return galley.person("lin", "reviewer").authorize()


def texts(person, number):
    return [
        [(each["author"], each["body"]) for each in thread["comments"]] for thread in person.threads(number)
    ]


def long_pull(galley):
    galley.github.repo.commit("refs/heads/develop", {LONG_PAGE: LONG})
    return galley.built_pull({LONG_PAGE: LONG.replace("第 10 段", "第十段")})


def test_a_review_is_one_review_by_its_author_with_comments_outside_the_diff_in_its_body(galley, github, lin):
    number = long_pull(galley)
    lin.comment(number, 26, "改回数字。", LONG_PAGE, suggestion="第 10 段。")
    lin.comment(number, 24, "这两段。", LONG_PAGE, end_line=26)
    lin.comment(number, 26, "原文更好。", LONG_PAGE, side="base")
    lin.comment(number, 6, "很远。", LONG_PAGE, suggestion="第零段。")
    lin.comment(number, 20, "一半在外。", LONG_PAGE, end_line=26)
    galley.settle()
    assert (github.reviews, lin.states(number)) == ([], ["held"] * 5)
    lin.review(number, "request_changes", body="请看评论。")
    assert lin.states(number) == ["sending"] * 5
    galley.settle()
    [review], comments = github.reviews, github.line_comments(number)
    assert (review["user"]["login"], review["state"]) == ("lin", "CHANGES_REQUESTED")
    places = [(each["start_line"], each["line"], each["side"]) for each in comments]
    assert places == [(None, 26, "RIGHT"), (24, 26, "RIGHT"), (None, 26, "LEFT")]
    assert "```suggestion\n第 10 段。\n```" in comments[0]["body"]
    for words in ("请看评论。", f"{LONG_PAGE}:6", "+第零段。", "很远。", f"{LONG_PAGE}:20-26"):
        assert words in review["body"]
    assert lin.states(number) == ["delivered"] * 3 + ["in-summary"] * 2
    assert len(github.called("pulls/create-review")) == 1


def test_a_comment_made_before_a_push_is_sent_on_the_line_where_it_now_stands(galley, github, lin):
    number = galley.built_pull()
    lin.comment(number, 10)
    github.push(number, {PAGE: CLEAN.replace("第一段", "插入的一段。\n\n第一段")})
    galley.settle()
    lin.review(number)
    galley.settle()
    assert [each["line"] for each in github.line_comments(number)] == [12]


def test_an_approval_of_a_commit_that_was_forced_away_arrives_but_approves_nothing(galley, github, lin):
    number = galley.built_pull()
    lin.comment(number, 8, "别丢。")
    lin.review(number, "approve")
    github.push(number, {PAGE: UNSPACED}, force=True)
    galley.settle()
    [review] = github.reviews
    assert review["state"] == "COMMENTED" and "别丢。" in review["body"]


def test_a_reviewer_with_no_token_is_named_by_the_bot_which_mentions_nobody(galley, github):
    number, wu = galley.built_pull(), galley.person("wu", "reviewer")
    wu.comment(number, 8, "问问 @mei")
    wu.review(number, "approve", body="@everyone")
    galley.settle()
    [review], [comment] = github.reviews, github.line_comments(number)
    assert (review["user"]["login"], review["state"]) == (BOT, "COMMENTED")
    assert "**wu**" in review["body"] and "Approved" in review["body"] and "**wu**" in comment["body"]
    assert "@everyone" not in review["body"] and "@mei" not in comment["body"]
    assert texts(wu, number) == [[("wu", "问问 @mei")]]


def test_the_bot_does_not_speak_for_a_contributor_from_github_whose_reply_waits_alone(galley, github, lin):
    number, mei = galley.built_pull(), galley.person("mei").authorize()
    mei.client.post("/accounts/github/write/withdraw")
    thread = lin.comment(number, 8)
    lin.review(number)
    for person in (mei, lin):
        person.on(number, "POST", f"/threads/{thread['id']}/comments", body="回复。")
    galley.settle()
    assert lin.states(number) == ["delivered", "unauthorized", "delivered"]
    assert not lin.on(number, "GET", "/github")["undelivered"]
    mei.authorize()
    galley.settle()
    assert [each["user"]["login"] for each in github.line_comments(number)] == ["lin", "lin", "mei"]


def test_a_revoked_token_is_dropped_and_the_review_still_arrives(galley, github, lin):
    number = galley.built_pull()
    github.revoke("lin")
    lin.review(number, body="好。")
    galley.settle()
    assert [each["user"]["login"] for each in github.reviews] == [BOT]
    assert lin.verdicts(number)[0]["state"] == "as-comment"


def test_page_text_cannot_leave_the_suggestion_whatever_the_reviewer_leaves_open(galley, github, lin):
    number, suggestion = galley.built_pull(), "````\n--> @mei\n```"
    lin.comment(number, 8, "<!--\n```", suggestion=suggestion)
    lin.review(number)
    galley.settle()
    tokens = MarkdownIt().parse(github.line_comments(number)[0]["body"])
    assert [(each.info, each.content) for each in tokens if "@mei" in each.content] == [
        ("suggestion", suggestion + "\n")
    ]


def test_the_longest_comments_keep_a_review_within_the_limit(galley, github, lin):
    number = long_pull(galley)
    for line in (26, 6, 8):
        lin.comment(number, line, "长" * 65_536, LONG_PAGE)
    lin.review(number, body="总" * 65_536)
    galley.settle()
    assert len(github.called("pulls/create-review")) == 1
    assert lin.states(number) == ["delivered", "in-summary", "in-summary"]
    assert texts(lin, number)[0] == [("lin", "长" * 65_536)]


def test_lint_fixes_go_as_suggestions_that_mend_the_page(galley, github, lin):
    number = galley.built_pull({PAGE: UNSPACED})
    assert [lin.on(number, "POST", "/github/suggest-fixes")["added"] for _ in range(2)] == [1, 0]
    lin.review(number)
    galley.settle()
    [comment] = github.line_comments(number)
    github.commit_suggestion(comment["id"])
    assert github.file(number, PAGE).decode() == UNSPACED.replace("Tensor", " Tensor ")


def test_replies_edits_and_resolving_cross_both_ways_without_an_echo(galley, github, lin):
    number = galley.built_pull()
    thread = lin.comment(number, 8, "一")
    lin.review(number)
    galley.settle()
    first = github.line_comments(number)[0]["id"]
    answer = github.reply(first, "mei", "二")
    galley.settle()
    reply = lin.on(number, "POST", f"/threads/{thread['id']}/comments", body="三")["comments"][-1]
    galley.settle()
    github.edit_comment(answer["id"], "二，改\r\n过")
    github.edit_comment(first, github.review_comment(first)["body"] + "，也改过")
    lin.on(number, "PATCH", f"/comments/{reply['id']}", body="三，改过")
    lin.on(number, "PATCH", f"/threads/{thread['id']}", resolved=True)
    galley.settle()
    assert texts(lin, number) == [[("lin", "一，也改过"), ("mei", "二，改\n过"), ("lin", "三，改过")]]
    there = [
        (each["user"]["login"], each["body"].rpartition("\n")[2]) for each in github.line_comments(number)
    ]
    assert there == [("lin", "一，也改过"), ("mei", "过"), ("lin", "三，改过")]
    assert (github.resolved, len(github.called("pulls/update-review-comment"))) == ({first}, 1)
    github.resolve(first, False)
    github.delete_comment(answer["id"])
    lin.on(number, "DELETE", f"/comments/{reply['id']}")
    galley.settle()
    assert not lin.threads(number)[0]["resolved"]
    assert (lin.states(number), len(github.line_comments(number))) == (["delivered"], 1)


def test_a_reply_in_a_thread_outside_the_diff_goes_back_once(galley, github, lin):
    number = long_pull(galley)
    thread = lin.comment(number, 6, path=LONG_PAGE)
    lin.review(number)
    galley.settle()
    lin.on(number, "POST", f"/threads/{thread['id']}/comments", body="补充。")
    github.fail_once("pulls/create-review", "502-stored")
    galley.settle()
    assert ["补充。" in each["body"] for each in github.reviews] == [False, True]


def test_comments_from_github_are_placed_even_if_their_commit_was_never_built(galley, github, lin):
    github.page_size = 1
    number = github.open_pull({PAGE: CLEAN, "setup.py": "x = 1\n"})
    github.comment_on_line(number, "zhou", "这样：\r\n```suggestion\r\n末段。\r\n```", PAGE, 10)
    github.resolve(github.comment_on_line(number, "zhou", "<b>删掉</b>", PAGE, 8)["id"])
    github.comment_on_line(number, "zhou", "Not a page.", "setup.py", 1)
    github.push(number, {PAGE: CLEAN.replace("第二段。", "Something else\n\nentirely")})
    galley.poll()
    moved, outdated = lin.threads(number)
    assert (moved["line"], moved["outdated"], moved["resolved"]) == (12, False, False)
    assert (moved["comments"][0]["body"], moved["comments"][0]["suggestion"]) == ("这样：", "末段。")
    assert (outdated["outdated"], outdated["resolved"], outdated["original"]["source"]) == (
        True,
        True,
        "第二段。",
    )
    assert "<b>" not in outdated["comments"][0]["html"]


def test_a_comment_written_here_is_kept_when_it_is_deleted_on_github(galley, github, lin):
    number = galley.built_pull()
    lin.comment(number, 8)
    lin.review(number)
    galley.settle()
    github.delete_comment(github.line_comments(number)[0]["id"])
    galley.settle()
    assert lin.states(number) == ["removed"]


def test_resolving_without_the_permission_says_so_and_stays_resolved_here(galley, github):
    github.permissions["contents"] = "read"
    number, wu = galley.built_pull(), galley.person("wu", "reviewer")
    github.comment_on_line(number, "zhou", "看这里", PAGE, 8)
    galley.settle()
    wu.on(number, "PATCH", f"/threads/{wu.threads(number)[0]['id']}", resolved=True)
    galley.poll()
    [thread] = wu.threads(number)
    assert thread["resolved"] and thread["comments"][0]["github"]["resolving_refused"] and not github.resolved


def test_a_refused_review_shows_why_and_can_be_sent_again(galley, github):
    number, wu = galley.built_pull(), galley.person("wu", "reviewer")
    github.permissions["pull_requests"] = "read"
    wu.comment(number, 8)
    wu.review(number)
    run_jobs()
    assert wu.states(number) == ["sending"]
    galley.settle()
    assert wu.states(number) == ["failed"]
    assert "not accessible" in wu.on(number, "GET", "/github")["undelivered"]
    github.permissions["pull_requests"] = "write"
    wu.on(number, "POST", "/github/retry")
    galley.settle()
    assert (wu.states(number), len(github.reviews)) == (["delivered"], 1)


def test_the_fix_for_a_line_of_spaces_keeps_the_blank_line(galley, github, lin):
    number = galley.built_pull({PAGE: CLEAN.replace("第一段。\n\n", "第一段。\n  \n")})
    assert [lin.on(number, "POST", "/github/suggest-fixes")["added"] for _ in range(2)] == [1, 0]
    lin.review(number)
    galley.settle()
    github.commit_suggestion(github.line_comments(number)[0]["id"])
    assert github.file(number, PAGE).decode() == CLEAN


def test_a_blank_line_suggested_on_github_does_not_become_a_deletion(galley, github, lin):
    number = galley.built_pull()
    for lines in ("\n", ""):
        github.comment_on_line(number, "zhou", f"```suggestion\n{lines}```", PAGE, 8)
    galley.settle()
    assert [each["comments"][0]["suggestion"] for each in lin.threads(number)] == ["\n", ""]


def test_an_edited_suggestion_can_be_applied_only_if_its_lines_have_not_changed(galley, github, lin):
    before = CLEAN.replace("第二段。", "这一段说的是张量的形状和维度。")
    number = galley.built_pull({PAGE: before})
    lin.comment(number, 8, quote="张量的形状和维度", suggestion="这一段说的是张量的形状。")
    lin.comment(number, 10, suggestion="末段。")
    github.push(number, {PAGE: before.replace("维度。", "维度。后来补的。")})
    galley.settle()
    lin.review(number)
    galley.settle()
    for thread in lin.threads(number):
        lin.on(number, "PATCH", f"/comments/{thread['comments'][0]['id']}", body="改过。")
    galley.settle()
    bodies = [each["body"] for each in github.line_comments(number)]
    assert [("改过。" in each, "```suggestion" in each) for each in bodies] == [(True, False), (True, True)]


def test_a_reply_that_github_refuses_holds_up_only_its_authors_later_ones(galley, github, lin):
    number, mei = galley.built_pull(), galley.person("mei").authorize()
    github.comment_on_line(number, "zhou", "一", PAGE, 8)
    galley.settle()
    github.pending_reviewers.add("mei")
    for person, words in ((mei, "二"), (lin, "三"), (mei, "四")):
        person.on(number, "POST", f"/threads/{lin.threads(number)[0]['id']}/comments", body=words)
    galley.settle()
    assert lin.states(number) == ["imported", "failed", "delivered", "failed"]
    assert "pending review" in mei.on(number, "GET", "/github")["undelivered"]
    github.pending_reviewers.clear()
    mei.on(number, "POST", "/github/retry")
    galley.settle()
    assert [each["body"][-1] for each in github.line_comments(number)] == list("一三二四")


def test_a_comment_that_copies_the_source_of_a_review_is_not_taken_for_it(galley, github, lin):
    number = long_pull(galley)
    thread = lin.comment(number, 6, path=LONG_PAGE)
    lin.review(number)
    galley.settle()
    lin.on(number, "POST", f"/threads/{thread['id']}/comments", body="补充。")
    galley.settle()
    github.comment_on_line(number, "zhou", github.reviews[1]["body"], LONG_PAGE, 26)
    galley.settle()
    assert lin.states(number) == ["in-summary", "in-summary", "imported"]


def test_a_review_arrives_though_its_commit_is_left_only_in_storage(galley, github, lin):
    number = galley.built_pull()
    lin.comment(number, 8, "别丢。")
    galley.settle()
    lin.review(number)
    github.push(number, {PAGE: UNSPACED}, force=True)
    github.repo.git("gc", "--prune=now")
    shutil.rmtree(load_project(galley.project.pk).mirror.path)
    galley.settle(webhooks=False)
    assert ["别丢。" in each["body"] for each in github.reviews] == [True]
