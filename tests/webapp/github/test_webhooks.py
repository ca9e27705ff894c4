"""Receiving deliveries, and polling where none arrive."""

import hmac
import json
from urllib.parse import urlencode

import pytest

from tests.support.github.galley import CLEAN, PAGE, UNSPACED, run_jobs
from webapp.github import polling
from webapp.github.models import Delivery, OutboxEntry
from webapp.jobs.models import Job
from webapp.jobs.signals import worker_ticked

SECRET = "It's a Secret to Everybody"


def signature(body, secret=SECRET, algorithm="sha256"):
    return f"{algorithm}={hmac.new(secret.encode(), body, algorithm).hexdigest()}"


@pytest.fixture
def post(galley, client):
    galley.disconnect()
    galley.configure(GITHUB_WEBHOOK_SECRET=SECRET)

    def post(body, kind="application/json", **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"x_github_event": "pull_request", "x_hub_signature_256": signature(body)} | headers
        return client.generic("POST", "/webhooks/github", body, kind, headers=headers)

    return post


@pytest.mark.parametrize(
    "wrong", ["", "sha256=é", signature(b"{}", "other"), signature(b"{}", algorithm="sha1")]
)
def test_a_wrong_signature_is_refused_and_nothing_is_stored(post, wrong):
    assert post(b"{}", x_hub_signature_256=wrong).status_code == 403
    assert not Delivery.objects.exists()


def test_with_no_secret_every_delivery_is_refused(galley, post):
    galley.configure(GITHUB_WEBHOOK_SECRET="")
    assert post(b"{}", x_hub_signature_256=signature(b"{}", "")).json()["code"] == "no-webhook-secret"


def test_the_signature_that_github_publishes_passes(post):
    published = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert post(b"Hello, World!", x_hub_signature_256=published).json()["code"] == "bad-request"


def test_a_delivery_may_be_large_up_to_the_size_that_github_sends(post):
    assert post({"padding": "x" * 12_000_000}).status_code == 202
    assert post(b" " * (25 * 2**20 + 1)).status_code == 413


def test_with_a_secret_alone_a_minimal_delivery_builds_through_git_once(galley, github, post):
    number = github.open_pull({PAGE: CLEAN})
    payload = {"action": "opened", "number": number, "repository": {"full_name": "paddlepaddle/docs"}}
    answers = [post(payload, x_github_delivery="one").json()["repeated"] for _ in range(2)]
    assert answers == [False, True] and not galley.project.previews.exists()
    run_jobs()
    assert (galley.preview(number).status, galley.preview(number).asked) == ("ready", 1)
    head = github.push(number, {PAGE: UNSPACED})
    form = urlencode({"payload": json.dumps({"action": "synchronize", "pull_request": {"number": number}})})
    post(form.encode(), "application/x-www-form-urlencoded")
    run_jobs()
    assert galley.preview(number).current.head == head
    post(payload | {"action": "closed"})
    run_jobs()
    assert galley.preview(number).closed and not github.requests and not OutboxEntry.objects.exists()


def test_with_a_secret_alone_the_payload_names_the_target_and_a_late_one_changes_nothing(
    galley, github, post, clock
):
    github.repo.git("branch", "release", "develop")
    number = github.open_pull({PAGE: CLEAN})
    clock.advance(5)
    github.edit_pull(number, base="release")
    for _, _, payload in reversed(github.deliveries):
        post(payload)
        run_jobs()
    assert galley.preview(number).branch == "release"


def test_other_repositories_events_and_shapes_are_accepted_and_build_nothing(galley, post):
    odd = [
        {"number": "1"},
        {"number": 2**40},
        {"pull_request": [1], "repository": 3},
        {"action": "labeled", "number": 1},
    ]
    for payload in [*odd, {"number": 1, "repository": {"full_name": "other/docs"}}, {"action": "\0\ud800"}]:
        assert post(payload).status_code == 202
    assert post({"number": 1}, x_github_event="issues").status_code == 202
    run_jobs()
    assert not galley.project.previews.exists()


def test_with_no_credentials_a_tick_a_build_and_a_review_ask_nothing_of_github(galley, github):
    galley.disconnect()
    number, lin = github.open_pull({PAGE: CLEAN}), galley.person("lin", "reviewer")
    worker_ticked.send(None, queue="bulk")
    lin.call("POST", "/previews", pr=number)
    run_jobs()
    assert "github" not in lin.comment(number, 6)["comments"][0]
    lin.review(number)
    before, _, rest = lin.client.get(f"/paddle/pull/{number}/").text.partition('<script type="importmap">')
    workspace = before + rest.partition("</script>")[2]  # the map names every script, and loads none
    assert "github/" not in workspace.replace("/github.com/", "")
    assert not (
        github.requests or OutboxEntry.objects.exists() or Job.objects.filter(kind__startswith="github")
    )


def test_polling_alone_follows_opening_pushing_closing_and_reopening(galley, github):
    github.page_size = 1
    numbers = [github.open_pull({PAGE: CLEAN + f"\n第 {n} 个。\n"}) for n in range(2)]
    galley.poll()
    head = github.push(numbers[0], {PAGE: UNSPACED})
    github.edit_pull(numbers[1], state="closed")
    galley.poll()
    assert head[:7] in github.timeline(numbers[0])[0]["body"] and galley.preview(numbers[1]).closed
    github.edit_pull(numbers[1], state="open")
    galley.poll()
    assert not galley.preview(numbers[1]).closed
    assert [len(github.timeline(number)) for number in numbers] == [1, 1]
    github.requests.clear()
    galley.poll()
    assert {each.operation for each in github.requests} == {"pulls/list", "pulls/list-review-comments"}


def test_a_dormant_pull_request_is_left_alone_until_it_changes(galley, github, clock):
    galley.configure(GITHUB_DORMANT_DAYS=14)
    dormant = github.open_pull({PAGE: UNSPACED})
    clock.advance(15 * 24 * 3600)
    recent = github.open_pull({PAGE: CLEAN})
    galley.poll()
    assert [each["pr"] for each in github.issue_comments] == [recent]
    github.push(dormant, {PAGE: CLEAN})
    galley.poll()
    assert [each["pr"] for each in github.issue_comments] == [recent, dormant]


def test_pull_requests_that_cannot_be_built_do_not_use_up_the_turns_to_be_read(galley, github, monkeypatch):
    monkeypatch.setattr(polling, "_DISCUSSIONS_PER_POLL", 1)
    galley.configure(LIMITS=type(galley.settings.LIMITS)(files_per_change=1))
    galley.built_pull({PAGE: CLEAN, "docs/guides/other_cn.rst": CLEAN})
    galley.built_pull()
    github.requests.clear()
    galley.poll()
    assert github.called("pulls/list-review-comments")


def test_polling_slows_down_while_webhooks_arrive(galley, clock):
    without = polling.poll_seconds()
    galley.deliver("ping", "1", {})
    with_webhooks = polling.poll_seconds()
    clock.advance(2 * 24 * 3600)
    assert (without, with_webhooks, polling.poll_seconds()) == (60, 600, 60)


def test_viewing_a_closed_pull_request_posts_nothing_on_it(galley, github):
    number = github.open_pull({PAGE: CLEAN})
    github.edit_pull(number, state="closed")
    galley.person("lin").call("POST", "/previews", pr=number)
    galley.settle()
    assert galley.preview(number).status == "ready"
    assert github.called("pulls/get") and not (github.issue_comments or github.check_runs)
