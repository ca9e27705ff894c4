"""Recover what a dead worker left behind, and forget old results. Many workers may sweep at once."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Length
from django.utils import timezone

from builder.core.errors import Failure
from builder.core.messages import Message
from webapp.jobs.messages import announce
from webapp.jobs.models import Job, Worker
from webapp.jobs.queue import fail, running_here, worker_name

MOST_ATTEMPTS = 3
_RESULT_LIFE = timedelta(minutes=10)
# A longer request holds text that someone is typing, and is seldom made twice.
_LONGEST_PLAIN_REQUEST = 2000
_TYPED_TEXT_LIFE = timedelta(seconds=30)
_LOST = Failure(
    "worker-lost",
    Message(
        "The worker stopped {most_attempts} times while doing this. Submit it again.",
        most_attempts=MOST_ATTEMPTS,
    ),
)


def sweep() -> None:
    now = timezone.now()
    a_while_ago = now - timedelta(seconds=settings.WORKER_SILENCE_SECONDS / 2)
    by_the_dead = ~Q(worker__in=Worker.objects.alive().values("name"))
    # It ended here while the database was away, so its end was never written down.
    forgotten = Q(worker=worker_name(), changed_at__lt=a_while_ago) & ~Q(pk__in=list(running_here))
    for job in Job.objects.filter(by_the_dead | forgotten, state=Job.State.RUNNING):
        if job.attempts >= MOST_ATTEMPTS:
            fail(job, _LOST)
        elif Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts).update(
            state=Job.State.QUEUED, changed_at=now
        ):
            announce(job.pk, job.queue)
    ended = Job.objects.filter(state__in=(Job.State.DONE, Job.State.FAILED))
    ended.filter(changed_at__lt=now - _RESULT_LIFE).delete()
    typed = ended.alias(size=Length("request")).filter(size__gt=_LONGEST_PLAIN_REQUEST)
    typed.filter(changed_at__lt=now - _TYPED_TEXT_LIFE).delete()
    Worker.objects.filter(seen_at__lt=now - _RESULT_LIFE).delete()
