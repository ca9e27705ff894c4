import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.server import eventually
from webapp.previews.head_start import HeadStart


def test_a_job_takes_over_only_its_own_work_and_other_work_is_not_begun_meanwhile():
    head_start, may_end, begun = HeadStart(), threading.Event(), []

    def work(name):
        begun.append(name)
        may_end.wait(60)
        return name

    head_start.begin("a", lambda: work("first"))
    head_start.begin("b", lambda: work("second"))
    assert head_start.join("b") is None
    with ThreadPoolExecutor(1) as pool:
        joined = pool.submit(head_start.join, "a")
        with pytest.raises(TimeoutError):
            joined.result(0.2)
        may_end.set()
        assert joined.result() == "first"
    assert begun == ["first"]


def test_work_that_has_failed_is_forgotten_and_gives_way():
    head_start, done = HeadStart(), threading.Event()
    head_start.begin("a", lambda: 1 / 0)

    eventually(lambda: head_start.begin("b", done.set) or done.is_set())

    assert head_start.join("a") is None
