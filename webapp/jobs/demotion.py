"""Move a lane of costly jobs from the interactive worker to the bulk one.

A worker's threads share one interpreter lock, so a job that computes for long slows all those beside it.
The bulk worker is another process, with a lower priority.
"""

from datetime import timedelta

from django.utils import timezone

from webapp.jobs.messages import announce
from webapp.jobs.models import BULK, INTERACTIVE, Job, Worker

COSTLY_CPU_SECONDS = 0.25
_COSTLY_JOBS = 2  # one may only have been the first to need a site's index
_REMEMBERED_FOR = timedelta(seconds=30)


def is_demoted(lane: str) -> bool:
    recent = Job.objects.filter(lane=lane, changed_at__gt=timezone.now() - _REMEMBERED_FOR)
    if recent.filter(cpu_seconds__gt=COSTLY_CPU_SECONDS).count() < _COSTLY_JOBS:
        return False
    return Worker.objects.alive().filter(queue=BULK, warm=True).exists()


def demote_waiting_jobs(job: Job) -> None:
    """After a costly job has ended."""
    waiting = Job.objects.filter(lane=job.lane, queue=INTERACTIVE, state=Job.State.QUEUED)
    if is_demoted(job.lane) and waiting.update(queue=BULK):
        announce(job.pk, BULK)
