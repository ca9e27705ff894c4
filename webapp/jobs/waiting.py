"""Wait in a web server's thread for a job to end, without letting one client hold all of the threads."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from builder.core.messages import Message
from webapp.failures import Refusal
from webapp.jobs import events
from webapp.jobs.models import Job

# A client may hold more of a web process's threads than this only while its jobs end quickly.
MOST_SLOW_WAITS = 8
SLOW_SECONDS = 4.0
# While no events arrive, waiting looks often at first, when most jobs end, and then less and less often.
_SHORTEST_PAUSE, _LONGEST_PAUSE, _PAUSE_SHARE = 0.002, 0.25, 0.03

_lock = threading.Lock()
_waiting_since: defaultdict[str, dict[int, float]] = defaultdict(dict)  # by client and thread, oldest first


class TooManyAtOnce(Refusal):
    def __init__(self) -> None:
        super().__init__(
            HTTPStatus.TOO_MANY_REQUESTS,
            "rate-limited",
            Message("Too many of your requests are still being worked on. Try again when they have ended."),
        )


@contextmanager
def place_in_line(client: str) -> Iterator[Callable[[], None]]:
    """Gives a function that raises TooManyAtOnce if this thread must be given back."""
    thread = threading.get_ident()

    def check() -> None:
        with _lock:
            line = _waiting_since[client]
            stuck = time.monotonic() - next(iter(line.values())) > SLOW_SECONDS
            if stuck and list(line).index(thread) >= MOST_SLOW_WAITS:
                raise TooManyAtOnce

    with _lock:
        _waiting_since[client][thread] = time.monotonic()
    try:
        check()
        yield check
    finally:
        with _lock:
            del _waiting_since[client][thread]
            if not _waiting_since[client]:
                del _waiting_since[client]


def wait_until(
    has_happened: Callable[[], bool], topic: tuple[str, object], seconds: float, check: Callable[[], None]
) -> bool:
    """Whether it happens in time. It is looked for at each event of `topic`, and now and then without one."""
    started = time.monotonic()
    with events.hearing(*topic) as heard:
        while not has_happened():
            if (waited := time.monotonic() - started) >= seconds:
                return False
            check()
            pause = _LONGEST_PAUSE if events.is_connected() else max(waited * _PAUSE_SHARE, _SHORTEST_PAUSE)
            heard.wait(min(pause, _LONGEST_PAUSE, seconds - waited))
            heard.clear()
    return True


def wait_for_end(job_id: int, seconds: float, check: Callable[[], None]) -> bool:
    """Whether it has ended."""
    unfinished = Job.objects.filter(pk=job_id, state__in=(Job.State.QUEUED, Job.State.RUNNING))
    return wait_until(lambda: not unfinished.exists(), ("job", job_id), seconds, check)
