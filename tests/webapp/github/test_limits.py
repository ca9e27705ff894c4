"""Rate limits, what visitors may spend of them, and which pull requests Galley writes to."""

from itertools import pairwise

from tests.support.github.galley import CLEAN, PAGE, UNSPACED, run_jobs
from tests.support.github.world import BOT
from webapp.github import pulls
from webapp.github.models import Allowance, OutboxEntry
from webapp.previews import descriptions
from webapp.previews.submitting import submit


def review_with(galley, number, comments, verdict="approve"):
    galley.github.access["lin"] = "write"
    lin = galley.person("lin", "reviewer").authorize()
    for n in range(comments):
        lin.comment(number, 8, f"第 {n} 条")
    lin.review(number, verdict, body="总结")
    return lin


def test_a_large_review_goes_in_parts_with_its_summary_and_verdict_once(galley, github):
    number = galley.built_pull()
    lin = review_with(galley, number, 31)
    github.fail_once("pulls/create-review", "502-stored")
    galley.settle()
    sent = [each["body"].rpartition("\n")[2] for each in github.line_comments(number)]
    assert sent == [f"第 {n} 条" for n in range(31)]
    assert [(each["state"], "总结" in each["body"]) for each in github.reviews] == [
        ("APPROVED", True),
        ("COMMENTED", False),
    ]
    assert lin.states(number) == ["delivered"] * 31


def test_reviews_that_the_bot_posts_leave_it_room_for_links(galley, github, clock):
    number, contributor = galley.built_pull(), galley.person("mei")
    Allowance.objects.update_or_create(pk="bot", defaults={"writes": [clock() - 100] * 490})
    for count in range(12):
        contributor.review(number, body=f"第 {count} 次")
    github.open_pull({PAGE: CLEAN})
    started = clock()
    github.requests.clear()
    galley.settle()
    [link] = (each for each in github.requests if each.operation == "issues/create-comment")
    assert link.at - started < 120 and len(github.reviews) == 12


def test_parts_get_smaller_if_github_takes_fewer(galley, github):
    github.most_review_comments = 2
    number = galley.built_pull()
    review_with(galley, number, 5)
    galley.settle()
    assert len(github.line_comments(number)) == 5


def test_what_always_trips_the_limit_backs_off_blocks_nothing_and_can_be_cleared(galley, github):
    number, wu = galley.built_pull(), galley.person("wu", "reviewer")
    github.fault = lambda name: "403-secondary" if name == "pulls/create-review" else None
    wu.comment(number, 8)
    wu.review(number)
    other = github.open_pull({PAGE: UNSPACED})
    galley.settle()
    times = [each.at for each in github.called("pulls/create-review")]
    pauses = [later - earlier for earlier, later in pairwise(times)]
    assert pauses == sorted(pauses) and pauses[-1] > 1800
    assert "Ready" in github.timeline(other)[0]["body"]
    assert github.called("issues/create-comment")[-1].at < times[1]

    admin = galley.person("root", "admin")
    assert "Given up" in admin.client.get("/admin/github/").text
    assert "Given up" not in admin.client.post("/admin/github/clear", follow=True).text
    assert wu.states(number) == ["failed"]
    github.fault = lambda name: None
    wu.on(number, "POST", "/github/retry")
    galley.settle()
    assert wu.states(number) == ["delivered"]


def test_building_a_known_pull_request_again_or_an_unknown_number_costs_the_bot_nothing(galley, github):
    number = galley.built_pull(title="Kept")
    github.requests.clear()
    for each in (number, 404, number, 405):
        submit(galley.project, each)
        galley.settle()
    assert (github.requests, galley.preview(number).title) == ([], "Kept")


def test_visitors_get_only_so_many_old_pull_requests_taken_up_in_an_hour(galley, github, monkeypatch):
    monkeypatch.setattr(pulls, "TAKEN_UP_AN_HOUR", 1, raising=False)
    old = [github.open_pull({PAGE: CLEAN}) for _ in range(2)]
    github.deliveries.clear()
    for number in old:
        submit(galley.project, number)
    run_jobs()
    new = github.open_pull({PAGE: CLEAN})
    galley.hear()
    run_jobs()
    assert [len(github.timeline(each)) for each in (*old, new)] == [1, 0, 1]
    galley.settle()
    assert len(github.timeline(old[1])) == 1


def test_visitors_leave_half_of_the_bots_quota(galley, github):
    github.hourly_quota = 10
    number = github.open_pull({PAGE: CLEAN})
    for _ in range(20):
        descriptions.describe(galley.project, number)
    assert len([each for each in github.requests if each.login == BOT]) == 6


def test_anonymous_calls_stop_until_their_quota_is_back(galley, github, clock):
    galley.disconnect()
    galley.configure(GITHUB_API=github.api)
    github.anonymous_quota, number = 2, github.open_pull({PAGE: CLEAN})
    answers = [bool(descriptions.describe(galley.project, number)) for _ in range(4)]
    assert (answers, len(github.requests)) == ([True, True, False, False], 2)
    clock.advance(3602)
    github.fail_once("pulls/get", "429")
    assert not any(descriptions.describe(galley.project, number) for _ in range(2))
    clock.advance(92)
    assert descriptions.describe(galley.project, number)


def test_a_pull_request_from_before_connecting_is_left_alone_until_it_changes_or_is_asked_for(galley, github):
    forgotten, pushed, asked = (github.open_pull({PAGE: CLEAN}) for _ in range(3))
    galley.clock.advance(3600)
    galley.poll()
    assert not (github.issue_comments or github.check_runs or OutboxEntry.objects.filter(kind="read_pull"))
    github.push(pushed, {PAGE: UNSPACED})
    submit(galley.project, asked)
    galley.poll()
    assert [len(github.timeline(each)) for each in (forgotten, pushed, asked)] == [0, 1, 1]
