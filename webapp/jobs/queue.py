"""Define a kind of job, ask for one, and wait for it."""

import inspect
import logging
import os
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.db import InterfaceError, transaction
from django.db import OperationalError as DatabaseAway
from django.db.models import F
from django.utils import timezone
from pydantic import TypeAdapter

from builder.core.errors import Failure, GalleyError, InputError, OperatorError
from builder.engines import builder_version, digest
from webapp.failures import INTERNAL_FAILURE, StillWorking, storage_failure
from webapp.jobs.clients import current_client, working_for
from webapp.jobs.demotion import COSTLY_CPU_SECONDS, demote_waiting_jobs, is_demoted
from webapp.jobs.events import publish
from webapp.jobs.messages import announce
from webapp.jobs.models import BULK, HOST, INTERACTIVE, LONG_TEXT, Job, failure_from_json, failure_to_json
from webapp.jobs.waiting import place_in_line, wait_for_end

Request = TypeVar("Request")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)
_RUN = uuid.uuid4().hex[:6]  # process ids repeat, above all in containers
KINDS: dict[str, "JobKind[Any, Any]"] = {}
running_here: set[int] = set()
_current = threading.local()
_LONG_REQUEST = 20_000  # characters


def worker_name() -> str:
    return f"{HOST}{_RUN}-{os.getpid()}"


@dataclass
class JobKind(Generic[Request, Result]):
    """Equal requests share one job, and its result for a few minutes. A job may run more than once.

    A request with an attribute `lane`, such as a step of one build, takes turns with the other lanes.
    """

    name: str  # stored with each job, so it stays when the function is renamed or moved
    function: Callable[[Request], Result]
    queue: str
    on_failure: Callable[[Request, Failure], None] | None

    @cached_property
    def requests(self) -> TypeAdapter[Request]:
        [parameter] = inspect.signature(self.function).parameters.values()
        return TypeAdapter(parameter.annotation)

    @cached_property
    def results(self) -> TypeAdapter[Result]:
        return TypeAdapter(inspect.signature(self.function).return_annotation)

    def _row(self, request: Request, queue: str | None, retry: bool) -> tuple[Job, bool]:
        """The job, and whether it has only now been queued."""
        text, client = self.requests.dump_json(request).decode(), current_client()
        key = digest(f"{self.name} {builder_version()} {text}".encode())
        lane = f"{client} {self.name} {getattr(request, 'lane', '')}"
        lane += LONG_TEXT if len(text) > _LONG_REQUEST else ""

        def fitting_queue() -> str:
            return queue or (BULK if self.queue == INTERACTIVE and is_demoted(lane) else self.queue)

        fields = {"kind": self.name, "queue": fitting_queue, "client": client, "lane": lane, "request": text}
        job, queued = Job.objects.only("state", "queue").get_or_create(key=key, defaults=fields)
        if retry and job.state == Job.State.FAILED:
            again = {"state": Job.State.QUEUED, "attempts": 0, "changed_at": timezone.now()}
            queued = bool(Job.objects.filter(pk=job.pk, state=Job.State.FAILED).update(**again))
        return job, queued

    def enqueue(self, request: Request, queue: str | None = None, retry: bool = True) -> int:
        """Without `retry`, the same job's recent failure stands."""
        job, queued = self._row(request, queue, retry)
        if queued:
            transaction.on_commit(lambda: announce(job.pk, job.queue))
        return job.pk

    def _enqueue_and_wait(self, request: Request, seconds: float, retry: bool) -> int:
        with place_in_line(current_client()) as check:
            job_id, ended = self.enqueue(request, retry=retry), False
            row = Job.objects.filter(pk=job_id)
            try:
                ended = wait_for_end(job_id, seconds, check)
            finally:
                if not ended:  # or one client could pile up long texts that nobody waits for any more
                    row.filter(state=Job.State.QUEUED, lane__endswith=LONG_TEXT).delete()
        return job_id

    def call(self, request: Request, seconds: float = 20, retry: bool = True) -> Result:
        """Raises the job's own error, or StillWorking. Never call it inside a transaction."""
        deadline = time.monotonic() + seconds
        while True:
            row = Job.objects.filter(pk=self._enqueue_and_wait(request, deadline - time.monotonic(), retry))
            found = row.values_list("state", "progress", "failure", "result").first()
            state, progress, failed, result = found or (None, "", None, "")
            if state == Job.State.DONE:
                return self.results.validate_json(result)
            if state == Job.State.FAILED and failed and (failure := failure_from_json(failed)):
                kind = InputError if failed["input"] else OperatorError
                raise kind(failure.code, failure.message)
            # With time left, it was swept away just now, or it failed and another caller queued it again.
            if time.monotonic() >= deadline:
                raise StillWorking(progress)


def job(
    name: str, queue: str, on_failure: Callable[[Any, Failure], None] | None = None
) -> Callable[[Callable[[Request], Result]], JobKind[Request, Result]]:
    """The function takes one annotated value and returns one; both travel as JSON."""

    def register(function: Callable[[Request], Result]) -> JobKind[Request, Result]:
        kind = JobKind(name, function, queue, on_failure)
        KINDS[kind.name] = kind
        return kind

    return register


def report_progress(text: str) -> None:
    Job.objects.filter(pk=_current.job_id).update(progress=text[:200])


def fail(job: Job, failure: Failure, by_input: bool = False) -> None:
    with transaction.atomic():
        stored = failure_to_json(failure) | {"input": by_input}
        row = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)
        ended = row.update(state=Job.State.FAILED, failure=stored, changed_at=timezone.now())
        publish("job", job.pk)
        if ended and (kind := KINDS.get(job.kind)) and kind.on_failure:
            kind.on_failure(kind.requests.validate_json(job.request), failure)


def execute(job_id: int) -> None:
    row = Job.objects.filter(pk=job_id)
    claim = {"worker": worker_name(), "attempts": F("attempts") + 1, "changed_at": timezone.now()}
    if not row.filter(state=Job.State.QUEUED).update(state=Job.State.RUNNING, **claim):
        return
    running_here.add(job_id)
    _current.job_id = job_id
    try:
        job, started = row.get(), time.monotonic()
        with working_for(lambda: job.client):
            _run(job)
        facts = {"job": job_id, "kind": job.kind, "seconds": round(time.monotonic() - started, 3)}
        logger.info("%(kind)s %(job)s took %(seconds)s s", facts, extra=facts)
    finally:
        running_here.discard(job_id)


def _run(job: Job) -> None:
    cpu_before = time.thread_time()
    try:
        kind = KINDS[job.kind]
        result = kind.results.dump_json(kind.function(kind.requests.validate_json(job.request)))
    except GalleyError as error:
        fail(job, error.failure, by_input=isinstance(error, InputError))
    except (DatabaseAway, InterfaceError):
        raise  # no fault of the job's: the sweep queues it again
    except OSError as error:
        logger.exception("Job %s failed", job)
        fail(job, storage_failure(error))
    except Exception:
        logger.exception("Job %s failed", job)
        fail(job, INTERNAL_FAILURE)
    else:
        done = {"state": Job.State.DONE, "result": result.decode(), "changed_at": timezone.now()}
        # A build's steps choose their queue by the size of the change, and are never demoted.
        cpu_seconds = 0 if kind.on_failure else time.thread_time() - cpu_before
        Job.objects.filter(pk=job.pk).update(cpu_seconds=cpu_seconds, **done)
        publish("job", job.pk)
        if cpu_seconds > COSTLY_CPU_SECONDS:
            demote_waiting_jobs(job)
