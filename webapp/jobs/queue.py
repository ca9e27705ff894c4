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

from django.db import InterfaceError, connection, transaction
from django.db import OperationalError as DatabaseAway
from django.db.models import F, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError
from pydantic import TypeAdapter

from builder.errors import Failure, GalleyError, InputError, OperatorError
from builder.render.cache import digest, renderer_version
from webapp.celery import app
from webapp.failures import INTERNAL_FAILURE, StillWorking, storage_failure
from webapp.jobs.models import HOST, Job, failure_from_json, failure_to_json

Request = TypeVar("Request")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)
_RUN = uuid.uuid4().hex[:6]  # process ids repeat, above all in containers
KINDS: dict[str, "JobKind[Any, Any]"] = {}
running_here: set[int] = set()
_current = threading.local()
# Waiting looks often at first, when most jobs end, and then less and less often.
_SHORTEST_PAUSE, _LONGEST_PAUSE, _PAUSE_SHARE = 0.002, 0.25, 0.03


def worker_name() -> str:
    return f"{HOST}{_RUN}-{os.getpid()}"


@dataclass
class JobKind(Generic[Request, Result]):
    """Equal requests share one job, and its result for a few minutes. A job may run more than once."""

    function: Callable[[Request], Result]
    queue: str
    on_failure: Callable[[Request, Failure], None] | None

    @property
    def name(self) -> str:
        return f"{self.function.__module__.split('.')[1]}.{self.function.__name__}"

    @cached_property
    def requests(self) -> TypeAdapter[Request]:
        [parameter] = inspect.signature(self.function).parameters.values()
        return TypeAdapter(parameter.annotation)

    @cached_property
    def results(self) -> TypeAdapter[Result]:
        return TypeAdapter(inspect.signature(self.function).return_annotation)

    def _row(self, request: Request, queue: str | None, retry: bool = True) -> tuple[Job, bool]:
        """The job, and whether it has only now been queued."""
        text = self.requests.dump_json(request).decode()
        key = digest(f"{self.name} {renderer_version()} {text}".encode())
        fields = {"kind": self.name, "queue": queue or self.queue, "request": text}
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

    def call(self, request: Request, seconds: float = 20, retry: bool = True) -> Result:
        """Raises the job's own error, or StillWorking. Never call it inside a transaction."""
        row = Job.objects.filter(pk=self.enqueue(request, retry=retry))
        deadline = time.monotonic() + seconds
        _wait_for_end(row, seconds)
        found = row.values_list("state", "progress", "failure", "result").first()
        if found is None:  # an old result, swept away just now
            return self.call(request, seconds, retry)
        state, progress, failed, result = found
        if state == Job.State.DONE:
            return self.results.validate_json(result)
        if state == Job.State.FAILED and failed and (failure := failure_from_json(failed)):
            kind = InputError if failed["input"] else OperatorError
            raise kind(failure.code, failure.message.en, failure.message.zh)
        if (left := deadline - time.monotonic()) > 0:  # it failed, and another caller has queued it again
            return self.call(request, left, retry)
        raise StillWorking(progress)


def _wait_for_end(row: QuerySet[Job], seconds: float) -> None:
    # Compiled once: that is most of a query's cost, and the job needs the processor more.
    unfinished = row.filter(state__in=(Job.State.QUEUED, Job.State.RUNNING)).values("pk")
    query, started = unfinished.query.sql_with_params(), time.monotonic()
    with connection.cursor() as cursor:
        while (waited := time.monotonic() - started) < seconds:
            cursor.execute(*query)
            if not cursor.fetchall():
                return
            time.sleep(min(max(waited * _PAUSE_SHARE, _SHORTEST_PAUSE), _LONGEST_PAUSE))


def job(
    queue: str, on_failure: Callable[[Any, Failure], None] | None = None
) -> Callable[[Callable[[Request], Result]], JobKind[Request, Result]]:
    """The function takes one annotated value and returns one; both travel as JSON."""

    def register(function: Callable[[Request], Result]) -> JobKind[Request, Result]:
        kind = JobKind(function, queue, on_failure)
        KINDS[kind.name] = kind
        return kind

    return register


def announce(job_id: int, queue: str) -> None:
    try:
        app.send_task("galley.run_job", (job_id,), queue=queue)
    except (OperationalError, OSError) as error:
        logger.warning("The broker did not take job %s, which the sweep will send again: %s", job_id, error)


def report_progress(text: str) -> None:
    Job.objects.filter(pk=_current.job_id).update(progress=text[:200])


def fail(job: Job, failure: Failure, by_input: bool = False) -> None:
    with transaction.atomic():
        stored = failure_to_json(failure) | {"input": by_input}
        row = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)
        ended = row.update(state=Job.State.FAILED, failure=stored, changed_at=timezone.now())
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
        _run(job)
        facts = {"job": job_id, "kind": job.kind, "seconds": round(time.monotonic() - started, 3)}
        logger.info("%(kind)s %(job)s took %(seconds)s s", facts, extra=facts)
    finally:
        running_here.discard(job_id)


def _run(job: Job) -> None:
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
        Job.objects.filter(pk=job.pk).update(**done)
