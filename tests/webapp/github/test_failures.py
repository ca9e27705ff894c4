"""Whatever goes wrong between Galley and GitHub, the end is the same."""

import logging
import random
import re
from itertools import cycle

import pytest
from django.db import connection

from tests.support.github.galley import BROKEN, CLEAN, PAGE, run_jobs
from tests.support.github.server import FAULTS
from tests.support.github.world import BOT
from webapp.github import outbox, pacing
from webapp.github.bot import bot
from webapp.github.errors import RateLimited
from webapp.github.models import Instance, OutboxEntry
from webapp.jobs.models import Worker


class Weather:
    """Deliveries are dropped, doubled, held back and shuffled, and three requests in ten fail."""

    def __init__(self, galley, seed):
        self.galley, self.github, self.random = galley, galley.github, random.Random(seed)
        self.held, self.struck, self.faults = [], [], cycle(self.random.sample(FAULTS, len(FAULTS)))
        self.github.fault = self._fault

    def _fault(self, operation):
        if self.random.random() < 0.3:
            self.struck.append(next(self.faults))
            return self.struck[-1]
        return None

    def hear(self):
        self.held += [each for each in self.github.deliveries for _ in range(self.random.choice((0, 1, 2)))]
        self.github.deliveries.clear()
        self.random.shuffle(self.held)
        for _ in range(self.random.randint(0, len(self.held))):
            self.galley.deliver(*self.held.pop())


def story(galley, github, lin, pause):
    """Each `pause` lets Galley catch up, since the next step is a person's answer to what they see."""
    number = github.open_pull({PAGE: BROKEN}, body="Adds a page.")
    early = github.comment_on_line(number, "zhou", "引用无效。", PAGE, 10)
    github.push(number, {PAGE: BROKEN.replace("第一段", "首段")})
    pause()
    lin.comment(number, 8, "改一下。", suggestion="中段。")
    own = lin.comment(number, 6, "太短。")
    lin.comment(number, 1, "目录也要改。", "docs/index_cn.rst")
    lin.review(number, "request_changes", body="见评论。")
    for words in ("同意。", "再补一句。"):
        lin.on(number, "POST", f"/threads/{lin.threads(number)[0]['id']}/comments", body=words)
    pause()
    suggested, short = (each for each in github.line_comments(number) if each.get("pull_request_review_id"))
    github.edit_comment(github.reply(short["id"], "mei", "好的")["id"], "好的，已改。")
    lin.on(number, "PATCH", f"/comments/{own['comments'][0]['id']}", body="还是太短。")
    lin.on(number, "PATCH", f"/threads/{own['id']}", resolved=True)
    github.commit_suggestion(suggested["id"])
    github.resolve(early["id"])
    github.push(number, {PAGE: CLEAN.replace("第一段", "首段").replace("第二段", "中段") + "\n用A算。\n"})
    pause()
    return number


@pytest.mark.parametrize("seed", [None, 1, 3])
def test_the_final_state_is_the_same_in_any_weather(galley, github, seed):
    github.access["lin"], github.page_size = "write", 3
    lin = galley.person("lin", "reviewer").authorize()
    weather = seed and Weather(galley, seed)
    if weather:
        galley.hear = weather.hear

    def pause():
        galley.settle()
        if weather:
            galley.poll()

    number = story(galley, github, lin, pause)
    for late in weather.held if weather else ():
        galley.deliver(*late)
    galley.settle()

    head, [comment] = github.pulls[number]["head"], github.timeline(number)
    assert (comment["user"]["login"], galley.preview(number).current.head) == (BOT, head)
    assert re.search(
        rf"Ready\*\* · 提交 commit `{head[:7]}`.*New findings: 1 warning\n", comment["body"], re.DOTALL
    )
    assert [(run["conclusion"], len(run["annotations"])) for run in github.runs(head)] == [("success", 1)]
    assert {run["status"] for run in github.check_runs} == {"completed"}
    [review] = github.reviews
    assert (review["state"], review["body"].count("目录也要改。")) == ("CHANGES_REQUESTED", 1)
    threads = [
        (True, [("zhou", "引用无效。"), ("lin", "同意。"), ("lin", "再补一句。")]),
        (False, [("lin", "改一下。")]),
        (True, [("lin", "还是太短。"), ("mei", "好的，已改。")]),
    ]
    there = {}
    for each in github.line_comments(number):
        said = (each["user"]["login"], each["body"].rpartition("\n")[2])
        there.setdefault(each.get("in_reply_to_id", each["id"]), []).append(said)
    assert [(first in github.resolved, said) for first, said in there.items()] == threads
    here = [(t["resolved"], [(c["author"], c["body"]) for c in t["comments"]]) for t in lin.threads(number)]
    assert here == [*threads, (False, [("lin", "目录也要改。")])]
    assert not OutboxEntry.objects.exclude(state="done")
    assert not weather or set(weather.struck) == set(FAULTS)


def test_the_target_branch_holds_when_github_fails_just_as_the_build_asks_for_it(galley, github):
    github.repo.git("branch", "release", "develop")
    number = github.open_pull({PAGE: CLEAN}, base="release")
    github.fault = lambda name: "502" if name == "pulls/get" and len(github.called(name)) > 1 else None
    galley.settle()
    assert galley.preview(number).branch == "release"


def test_retries_come_after_longer_each_time(galley, github):
    github.fault = lambda name: (
        "502" if name == "issues/create-comment" and len(github.called(name)) < 5 else None
    )
    galley.built_pull()
    times = [each.at for each in github.called("issues/create-comment")]
    assert times[4] - times[3] > times[3] - times[2] > 10


def test_writes_are_a_second_apart_and_within_the_limits_of_a_minute_and_an_hour(galley, clock):
    def write_times(count):
        for _ in range(count):
            try:
                pacing.wait_for_turn("someone", is_write=True)
            except RateLimited as limit:
                clock.seconds = limit.until
                pacing.wait_for_turn("someone", is_write=True)
            yield clock()

    first, second = write_times(2)
    galley.configure(GITHUB_WRITE_PAUSE_SECONDS=0)
    times = [first, second, *write_times(499)]
    assert second - first == pytest.approx(1, abs=0.001)
    assert times[79] - first < 60 < times[80] - first
    assert times[499] - first < 3600 < times[500] - first


def test_nothing_is_asked_once_the_hourly_quota_is_spent(galley, github):
    github.hourly_quota = 4
    number = galley.built_pull()
    assert "Ready" in github.timeline(number)[0]["body"]
    first_hour = [
        each for each in github.requests if each.login == BOT and each.at < github.requests[0].at + 3590
    ]
    assert len(first_hour) == 4


def test_tokens_are_renewed_as_they_expire(galley, github, clock):
    galley.use_the_app_alone()
    number, lin = galley.built_pull(), galley.person("lin", "reviewer").authorize()
    for _ in range(2):
        clock.advance(9 * 3600)
        lin.review(number, body="好。")
        galley.settle()
    assert [each["user"]["login"] for each in github.reviews] == ["lin", "lin"]
    assert len(github.called("apps/create-installation-access-token")) == 3


def test_only_one_worker_empties_the_outbox_until_it_dies(galley, github, clock):
    number = github.open_pull({PAGE: CLEAN})
    Worker.objects.create(name="other", seen_at=outbox.timezone.now())
    Instance.write(courier="other")
    galley.hear()
    run_jobs()
    assert not github.requests
    clock.advance(galley.settings.WORKER_SILENCE_SECONDS + 1)
    galley.settle()
    assert len(github.timeline(number)) == 1


def test_no_token_is_in_the_database_or_the_log(galley, github, caplog):
    caplog.set_level(logging.DEBUG)
    number, lin = galley.built_pull(), galley.person("lin", "reviewer").authorize()
    for fault in FAULTS:
        github.fail_once("pulls/create-review", fault)
    lin.review(number, body="好。")
    galley.settle()
    kept = "\n".join([*connection.connection.iterdump(), caplog.text, repr(bot(galley.project))])
    assert len(github.tokens) >= 2 and "github_identity" in kept and "/reviews" in kept
    assert not [secret for secret in (*github.tokens, github.oauth_client[1]) if secret in kept]
