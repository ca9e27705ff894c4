"""One client, or one pull request, cannot take the workers from the others."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta

import psutil
import pytest
from django.utils import timezone

from builder.core.limits import Limits
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.engines.builtin.protocol import Work
from builder.pipeline.pipeline import linting_renderer
from builder.profiles import load_profile
from builder.sandbox import priority
from builder.site.site import Site
from builder.sources.snapshot import Snapshot
from tests.support.profiles import SITE_PROFILE
from tests.support.server import eventually
from webapp.failures import StillWorking
from webapp.jobs import messages, sweep, waiting
from webapp.jobs.clients import working_for
from webapp.jobs.models import BULK, INTERACTIVE, Job, Worker
from webapp.jobs.queue import KINDS, JobKind, execute
from webapp.jobs.scheduler import Scheduler
from webapp.previews.building import Step, build_batch


@dataclass(frozen=True)
class Text:
    text: str


def echo(request: Text) -> str:
    return request.text


def spawn(request: Text) -> int:
    return ECHO.enqueue(request)


ECHO, SPAWN = JobKind("echo", echo, INTERACTIVE, None), JobKind("spawn", spawn, INTERACTIVE, None)
LONG = "x" * 30_000


@pytest.fixture(autouse=True)
def kinds(monkeypatch, settings):
    settings.CORES = 2
    for kind in (ECHO, SPAWN):
        monkeypatch.setitem(KINDS, kind.name, kind)


def ask(client, kind, request, queue=None):
    with working_for(lambda: client):
        return kind.enqueue(request, queue)


def started(scheduler):
    return [job.pk for job in iter(scheduler.take, None)]


def test_long_texts_of_one_client_run_one_at_a_time_and_its_short_one_passes_them(db):
    long = [ask("greedy", ECHO, Text(f"{LONG}{n}")) for n in range(8)]
    short = ask("greedy", ECHO, Text("short"))
    assert started(Scheduler(INTERACTIVE, 8, lambda: None)) == [long[0], short]


def test_no_client_holds_every_thread(db):
    for revision in range(20):
        ask("greedy", build_batch, Step(revision, "build"))
    scheduler = Scheduler(INTERACTIVE, 8, lambda: None)
    assert len(started(scheduler)) == 6
    other = ask("other", ECHO, Text("hello"))
    assert started(scheduler) == [other]


def test_a_small_build_starts_beside_a_large_one(db):
    large = [ask("", build_batch, Step(1, "build", batch), BULK) for batch in range(14)]
    scheduler = Scheduler(BULK, 6, lambda: None)
    assert started(scheduler) == large[:3]
    small = ask("", build_batch, Step(2, "build"), BULK)
    assert started(scheduler) == [small]


def test_with_one_thread_clients_and_builds_take_turns(db):
    for client, revision in (("first", 1), ("first", 2), ("second", 3)):
        for batch in range(3):
            ask(client, build_batch, Step(revision, "build", batch), BULK)
    scheduler, order = Scheduler(BULK, 1, lambda: None), []
    while job := scheduler.take():
        order.append(int(job.lane.split()[-1]))
        Job.objects.filter(pk=job.pk).update(state=Job.State.DONE)
        scheduler.release(job)
    assert order == [1, 3, 2, 3, 1, 3, 2, 1, 2]


def test_a_job_belongs_to_the_client_whose_job_queued_it(db):
    execute(ask("someone", SPAWN, Text("hello")))
    assert Job.objects.get(kind=ECHO.name).client == "someone"


def test_a_worker_keeps_its_own_next_steps_only_while_they_can_start_at_once(
    db, monkeypatch, django_capture_on_commit_callbacks
):
    threads, sent = [], []
    scheduler = Scheduler(INTERACTIVE, 8, lambda: threads.append("started"))
    monkeypatch.setitem(messages.wakers, INTERACTIVE, scheduler.wake_if_quiet)
    monkeypatch.setattr(messages.app, "send_task", lambda _name, ids, queue: sent.extend(ids))
    monkeypatch.setattr(messages, "_failed_at", float("-inf"))
    with django_capture_on_commit_callbacks(execute=True):
        for text in "abc":
            ask("someone", ECHO, Text(text))
        for_another_queue = ask("someone", ECHO, Text("d"), BULK)
    assert len(threads) == 3 and sent == [for_another_queue]
    assert len(started(scheduler)) == 3
    with django_capture_on_commit_callbacks(execute=True):
        one_too_many = ask("someone", ECHO, Text("e"))
    assert sent == [for_another_queue, one_too_many]


def test_a_lane_of_costly_jobs_moves_to_the_bulk_worker_for_a_while(db):
    def queue_of(client, text):
        return Job.objects.get(pk=ask(client, ECHO, Text(text))).queue

    costly = Job.objects.filter(pk__in=[ask("greedy", ECHO, Text(text)) for text in "ab"])
    costly.update(state=Job.State.DONE, cpu_seconds=1)
    assert queue_of("greedy", "with no bulk worker") == INTERACTIVE
    Worker.objects.create(name="bulk", queue=BULK, warm=True, seen_at=timezone.now())
    assert (queue_of("greedy", "c"), queue_of("other", "d")) == (BULK, INTERACTIVE)
    costly.update(changed_at=timezone.now() - timedelta(minutes=1))
    assert queue_of("greedy", "e") == INTERACTIVE


def test_the_sweep_sends_no_waiting_job_again(db, monkeypatch):
    ask("someone", ECHO, Text("hello"))
    Job.objects.update(changed_at=timezone.now() - timedelta(minutes=5))
    monkeypatch.setattr(sweep, "announce", lambda *job: pytest.fail(f"{job} was sent again"))
    sweep.sweep()
    assert Job.objects.get().state == Job.State.QUEUED


def test_a_long_text_that_nobody_waits_for_is_not_kept(db):
    for text in (LONG, "short"):
        with pytest.raises(StillWorking):
            ECHO.call(Text(text), seconds=0.01)
    assert [job.request for job in Job.objects.all()] == ['{"text":"short"}']


def test_a_client_whose_requests_are_stuck_gets_no_more_of_the_web_servers_threads(monkeypatch):
    done, holding = threading.Event(), threading.Semaphore(0)

    def wait():
        with waiting.place_in_line("greedy"):
            holding.release()
            done.wait(60)

    with ThreadPoolExecutor(waiting.MOST_SLOW_WAITS) as pool:
        try:
            for _ in range(waiting.MOST_SLOW_WAITS):
                pool.submit(wait)
                assert holding.acquire(timeout=60)
            monkeypatch.setattr(waiting, "SLOW_SECONDS", 3600)
            with waiting.place_in_line("greedy") as check:
                monkeypatch.setattr(waiting, "SLOW_SECONDS", 0)
                with pytest.raises(waiting.TooManyAtOnce):
                    check()
            with waiting.place_in_line("other") as check:
                check()
        finally:
            done.set()


def test_a_page_that_computes_for_long_gives_way(monkeypatch):
    monkeypatch.setattr(priority.os, "nice", lambda _: 0)  # the whole test run may be at the lowest priority
    lowered, set_priority = [], os.setpriority
    monkeypatch.setattr(priority.os, "setpriority", lambda *to: (set_priority(*to), lowered.append(to[1])))
    profile = load_profile(SITE_PROFILE)
    table = ".. list-table::\n\n" + "".join(f"   * - {n}\n     - *row*\n" for n in range(20_000))
    with (
        linting_renderer(profile, Limits(page_seconds=600, background_niceness=19)) as renderer,
        ThreadPoolExecutor(1) as pool,
    ):
        page = PageInput(Source("table.rst", table), "zh", "")
        pool.submit(renderer.run, Site(Snapshot(), profile), Work.CHECK, page)
        child = psutil.Process(eventually(lambda: lowered)[0])
        assert child.nice() == 19
        renderer.parent.child = lambda: pytest.fail("the page is not to be tried again")
        child.kill()
