import socket
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from pydantic import TypeAdapter

from builder.core.errors import Failure

INTERACTIVE = "interactive"  # someone is waiting
BULK = "bulk"
LONG_TEXT = " long text"  # how the name of a lane ends whose requests carry much text
HOST = f"{socket.gethostname()[:60]}-"  # how the name of every worker here begins
_FAILURE = TypeAdapter(Failure)


def failure_to_json(failure: Failure) -> Any:
    return _FAILURE.dump_python(failure, exclude_none=True)


def failure_from_json(value: Any) -> Failure | None:
    return _FAILURE.validate_python(value) if value else None


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    key = models.CharField(max_length=64, unique=True)  # the same work is one row
    kind = models.CharField(max_length=100)
    queue = models.CharField(max_length=20)
    client = models.CharField(max_length=64, blank=True)  # who first asked for it
    lane = models.CharField(max_length=200, blank=True)  # see scheduler.py
    cpu_seconds = models.FloatField(default=0)  # of the worker's own thread; see demotion.py
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    worker = models.CharField(max_length=100, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    changed_at = models.DateTimeField(default=timezone.now)
    progress = models.CharField(max_length=200, blank=True)
    failure = models.JSONField(null=True, blank=True)
    request = models.TextField()
    result = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "changed_at"]),
            # They hold all that scheduling reads, so that it never touches a long request.
            models.Index(fields=["state", "queue", "client", "lane"]),
            models.Index(fields=["lane", "changed_at", "cpu_seconds"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def on_this_host(self) -> "WorkerQuerySet":
        return self.filter(name__startswith=HOST)

    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gte=timezone.now() - timedelta(seconds=settings.WORKER_SILENCE_SECONDS))


class Worker(models.Model):
    name = models.CharField(max_length=100, primary_key=True)
    queue = models.CharField(max_length=20)
    seen_at = models.DateTimeField()
    warm = models.BooleanField(default=False)
    missing_confinement = models.TextField(blank=True)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
