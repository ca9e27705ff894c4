"""Choose which waiting job a worker's free thread runs next.

Clients take turns, and so do the lanes of one client. A lane is one kind of work, or the build of one pull
request. Neither a client nor a lane may hold all of a worker's threads, so a newcomer finds one free.
"""

import threading
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from django.conf import settings

from webapp.jobs.models import LONG_TEXT, Job
from webapp.jobs.queue import execute


class QueuedJob(NamedTuple):
    pk: int
    client: str
    lane: str


class Scheduler:
    def __init__(self, queue: str, threads: int, start_thread: Callable[[], object]) -> None:
        self._queue = queue
        self._start_thread = start_thread
        self._threads = threads
        self._per_client = max(threads * 3 // 4, 1)
        # One more than the cores keeps them busy while a job waits for git or the database.
        self._per_lane = max(min(settings.CORES + 1, threads // 2), 1)
        self._lock = threading.Lock()
        self._running: set[QueuedJob] = set()
        self._turn = 0
        self._last_turn: dict[str, int] = {}  # of each client and lane that has jobs waiting

    def _startable(self, waiting: list[QueuedJob]) -> list[QueuedJob]:
        """In the order in which they are due."""
        of_client = Counter(each.client for each in self._running)
        of_lane = Counter(each.lane for each in self._running)

        def has_room(job: QueuedJob) -> bool:
            per_lane = 1 if job.lane.endswith(LONG_TEXT) else self._per_lane
            return of_client[job.client] < self._per_client and of_lane[job.lane] < per_lane

        def place(job: QueuedJob) -> tuple[int, ...]:
            client = of_client[job.client], self._last_turn.get(job.client, 0)
            return *client, of_lane[job.lane], self._last_turn.get(job.lane, 0), job.pk

        return sorted(filter(has_room, set(waiting) - self._running), key=place)

    def take(self) -> QueuedJob | None:
        """Reserve the job that is due, until `release`."""
        with self._lock:
            rows = Job.objects.filter(state=Job.State.QUEUED, queue=self._queue)
            waiting = list(map(QueuedJob._make, rows.values_list(*QueuedJob._fields)))
            if not (startable := self._startable(waiting)):
                return None
            job = startable[0]
            self._running.add(job)
            self._turn += 1
            names = {name for each in waiting for name in (each.client, each.lane)}
            self._last_turn = {name: turn for name, turn in self._last_turn.items() if name in names}
            self._last_turn |= {job.client: self._turn, job.lane: self._turn}
            if len(self._running) < self._threads and self._startable(waiting):
                self._start_thread()
            return job

    def release(self, job: QueuedJob) -> None:
        with self._lock:
            self._running.discard(job)

    def work(self) -> None:
        """Run jobs in this thread until none may start."""
        while job := self.take():
            try:
                execute(job.pk)
            finally:
                self.release(job)

    def wake_if_quiet(self) -> bool:
        """Whether it has so little to do that any new job may start at once."""
        if is_quiet := len(self._running) < min(self._per_client, self._per_lane):
            self._start_thread()
        return is_quiet

    def look_for_work(self) -> None:
        """For jobs whose message was lost, or went to a worker that had no room for them."""
        if len(self._running) < self._threads:
            self._start_thread()
