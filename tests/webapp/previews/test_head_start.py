import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from builder.pipeline.checking import Checker
from tests.support.server import eventually
from webapp.previews import first_view
from webapp.previews.head_start import HeadStart
from webapp.previews.models import Page
from webapp.previews.planning import in_batches
from webapp.previews.starting_ahead import threads_for


def test_a_job_takes_over_only_its_own_work_and_no_more_is_begun_than_there_is_room_for():
    head_start, may_end = HeadStart(1), threading.Event()

    head_start.begin("a", lambda: may_end.wait(60) and "begun ahead")
    head_start.begin("b", lambda: may_end.wait(60) and "begun ahead")

    assert head_start.result("b", lambda: "by the job") == "by the job"
    with ThreadPoolExecutor(1) as pool:
        taken_over = pool.submit(head_start.result, "a", lambda: "by the job")
        with pytest.raises(TimeoutError):
            taken_over.result(0.2)
        assert eventually(taken_over.running)
        may_end.set()
        assert taken_over.result() == "begun ahead"


def test_work_that_has_failed_is_forgotten_and_gives_way():
    head_start, done = HeadStart(1), threading.Event()
    head_start.begin("a", lambda: 1 / 0)

    eventually(lambda: head_start.begin("b", done.set) or done.is_set())

    assert head_start.result("a", lambda: "by the job") == "by the job"


def test_a_small_pull_requests_page_is_begun_ahead_and_checked_once(world, monkeypatch):
    check = Checker.check_change
    job_has_come, checked_in = threading.Event(), []

    def checked_when_the_job_has_come(*arguments):
        checked_in.append("job" if job_has_come.is_set() else "ahead")
        job_has_come.wait(60)
        return check(*arguments)

    def come(head_start, key, work):
        eventually(lambda: checked_in, seconds=30)
        future = head_start._under_way[key]
        job_has_come.set()
        return future.result()

    monkeypatch.setattr(Checker, "check_change", checked_when_the_job_has_come)
    monkeypatch.setattr(HeadStart, "result", come)
    preview = world.pull({"docs/new.rst": "新\n==\n\n:ref:`gone`\n"})

    assert checked_in == ["ahead"]
    assert "unknown-label" in [each.rule for each in preview.current.all_findings()]


def test_a_build_gives_way_until_its_first_page_is_shown_and_no_other_build_does(settings, monkeypatch):
    settings.CORES = 2
    monkeypatch.setattr(first_view, "_LONGEST_WAIT", 60)
    monkeypatch.setattr(first_view, "_going_first", {})
    first_view.let_go_first("head")
    with ThreadPoolExecutor(2) as pool:
        own, other = (pool.submit(first_view.give_way, head) for head in ("head", "other"))
        other.result(30)
        assert not own.done()
        first_view.note_shown("head")
        own.result(30)


@pytest.mark.parametrize(
    ("cores", "pages", "threads"), [(1, 2, 1), (2, 2, 1), (2, 4, 2), (4, 3, 3), (64, 9, 8)]
)
def test_a_few_short_pages_leave_a_core_free(settings, cores, pages, threads):
    settings.CORES = cores
    assert threads_for([Page()] * pages) == threads
    assert threads_for([Page(long=True)] * pages) == min(cores, 8)


def test_a_large_builds_batches_start_and_end_short():
    sizes = Counter(page.batch for page in in_batches([Page() for _ in range(300)], 3))
    assert list(sizes) == list(range(3, 3 + len(sizes)))
    assert list(sizes.values()) == [8, 50, 50, 50, 47, 31, 21, 14, 9, 8, 8, 4]
