"""The stored outbox. One worker at a time runs its entries, one after another, as GitHub asks.

An entry holds no message. It names something to bring up to date, and looks at GitHub before it creates
anything, so running it again after a 502, a time-out or a crash makes no duplicate.
"""

import logging
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from builder.core.errors import GalleyError, OperatorError
from builder.core.messages import Message
from builder.sources import GitError
from webapp.failures import INTERNAL_FAILURE
from webapp.github.bot import forget_tokens
from webapp.github.errors import Postponed, RateLimited, Refused, Unavailable
from webapp.github.models import Instance, OutboxEntry
from webapp.jobs.clients import GALLEY_ITSELF, working_for
from webapp.jobs.models import INTERACTIVE, Worker, failure_to_json
from webapp.jobs.queue import job, worker_name
from webapp.previews.models import Project

logger = logging.getLogger(__name__)
FOR_A_PERSON, FOR_A_PULL_REQUEST, IN_THE_BACKGROUND = range(3)
_FIRST_PAUSE, _LONGEST_PAUSE = 3, 900
_ATTEMPTS_IF_IN_DOUBT = 5
_MOST_LIMITS_TRIPPED = 8
_PAUSE_AFTER_TRIPPING = 15  # seconds beyond its account's wait, doubling, in which the other entries go first
_AFRESH = {"attempts": 0, "limits_tripped": 0, "stored_failure": None}
_MAY_PASS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.CONFLICT, HTTPStatus.REQUEST_TIMEOUT)
entry_ran = Signal()  # with `entry`, whatever came of it
_emptying = threading.Lock()

Work = Callable[[Project, int], None]


@dataclass(frozen=True)
class OutboxTask:
    name: str  # stored in its entries as their `kind`, so it must not change
    work: Work
    priority: int

    def entries(self) -> QuerySet[OutboxEntry]:
        return OutboxEntry.objects.filter(kind=self.name)

    def want(self, project: Project, subject: int = 0, after: float = 0) -> None:
        """Queue this task, in the caller's transaction.

        Queuing it again before it has run adds no second run.
        """
        due_at = timezone.now() + timedelta(seconds=after)
        with transaction.atomic():
            entry, _ = OutboxEntry.objects.select_for_update().get_or_create(
                kind=self.name,
                project=project,
                subject=subject,
                defaults={"priority": self.priority, "due_at": due_at},
            )
            if entry.state != OutboxEntry.State.WAITING:
                entry.state, entry.due_at, entry.attempts = OutboxEntry.State.WAITING, due_at, 0
                entry.stored_failure, entry.limits_tripped = None, 0
            if not entry.limits_tripped:
                entry.due_at = min(entry.due_at, due_at)
            entry.wanted += 1
            entry.save()
            if not after:
                wake()


KINDS: dict[str, OutboxTask] = {}


def outbox_task(name: str, priority: int) -> Callable[[Work], OutboxTask]:
    def register(work: Work) -> OutboxTask:
        KINDS[name] = OutboxTask(name, work, priority)
        return KINDS[name]

    return register


def try_again(entries: QuerySet[OutboxEntry]) -> None:
    again = {"state": OutboxEntry.State.WAITING, "due_at": timezone.now(), **_AFRESH}
    if entries.filter(state__in=OutboxEntry.GIVEN_UP).update(wanted=F("wanted") + 1, **again):
        wake()


def due() -> QuerySet[OutboxEntry]:
    return OutboxEntry.objects.filter(state=OutboxEntry.State.WAITING, due_at__lte=timezone.now())


def _next_attempt(error: Exception, attempts: int, limits_tripped: int) -> datetime | None:
    if isinstance(error, RateLimited) and error.tripped:
        until = error.until + _PAUSE_AFTER_TRIPPING * 2**limits_tripped
        return datetime.fromtimestamp(until, UTC) if limits_tripped < _MOST_LIMITS_TRIPPED else None
    if isinstance(error, RateLimited | Postponed):
        return datetime.fromtimestamp(error.until, UTC)
    passing = isinstance(error, Refused) and error.status in _MAY_PASS
    in_doubt = passing or isinstance(error, GitError) or not isinstance(error, GalleyError)
    unreachable = isinstance(error, GalleyError) and error.failure.code == "remote-unreachable"
    if isinstance(error, Unavailable) or unreachable or (in_doubt and attempts < _ATTEMPTS_IF_IN_DOUBT):
        return timezone.now() + timedelta(seconds=min(_FIRST_PAUSE * 2 ** (attempts - 1), _LONGEST_PAUSE))
    return None


def _run(entry: OutboxEntry) -> None:
    row = OutboxEntry.objects.filter(pk=entry.pk)
    not_wanted_since = row.filter(wanted=entry.wanted)
    try:
        if entry.project.code_of_id and not entry.project.code_connected:  # since the entry was made
            raise OperatorError("github-not-set-up", Message("This project is not connected to GitHub."))
        with working_for(lambda: GALLEY_ITSELF):  # not on the quota of whoever woke the outbox
            KINDS[entry.kind].work(entry.project, entry.subject)
    except Exception as error:
        if not isinstance(error, GalleyError):
            logger.exception("The GitHub entry %s failed", entry)
        if isinstance(error, Refused) and (error.status in _MAY_PASS or error.is_missing):
            forget_tokens()  # a new one has any permissions that were granted since
        attempts = entry.attempts + (not isinstance(error, RateLimited | Postponed))
        tripped = entry.limits_tripped + (isinstance(error, RateLimited) and error.tripped)
        failure = error.failure if isinstance(error, GalleyError) else INTERNAL_FAILURE
        outcome = {
            "attempts": attempts,
            "limits_tripped": tripped,
            "stored_failure": failure_to_json(failure),
        }
        if due_at := _next_attempt(error, attempts, tripped):
            row.update(due_at=due_at, **outcome)
        elif not_wanted_since.update(state=OutboxEntry.State.FAILED, due_at=timezone.now(), **outcome):
            logger.warning("The GitHub entry %s was given up: %s", entry, failure.message.en)
    else:
        if not not_wanted_since.update(state=OutboxEntry.State.DONE, **_AFRESH):
            row.update(due_at=timezone.now(), **_AFRESH)  # behind those that have waited meanwhile
    entry_ran.send(None, entry=entry)


def _unattended() -> QuerySet[Instance]:
    others = Worker.objects.alive().exclude(name=worker_name())
    return Instance.objects.filter(~Q(courier__in=others.values("name")))


def _run_all_that_is_due() -> bool:
    """Take the outbox's lock and run the due entries. False if another worker holds the lock."""
    Instance.objects.get_or_create(pk=1)
    with transaction.atomic():
        Instance.objects.select_for_update().get()
        if not _unattended().update(courier=worker_name()):
            return False
    held = Instance.objects.filter(courier=worker_name())
    try:
        while held.exists() and (entry := due().order_by("priority", "due_at", "pk").first()):
            _run(entry)
    finally:
        held.update(courier="")
    return True


@job("github.empty_outbox", INTERACTIVE)
def empty_outbox(nonce: str) -> None:
    # Checked again after each round, since an entry may have been queued just as the lock was released.
    while due().exists() and _emptying.acquire(blocking=False):
        try:
            if not _run_all_that_is_due():
                return
        finally:
            _emptying.release()


def wake() -> None:
    if not _emptying.locked():
        empty_outbox.enqueue(uuid.uuid4().hex)
