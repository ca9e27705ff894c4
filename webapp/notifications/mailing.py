"""Gather notifications into mails, and hand each to the mail server at most once."""

import logging
import smtplib
import threading
import uuid
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from builder.core.errors import OperatorError
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.jobs.signals import worker_ticked
from webapp.notifications import mail_server
from webapp.notifications.composing import compose
from webapp.notifications.kinds import Kind
from webapp.notifications.models import Mail, Notification

logger = logging.getLogger(__name__)
_SECONDS = 20
_MAILS_AN_HOUR = 30  # to one person; later news waits, and is gathered
_LONGEST_WAIT_IN_DELAYS = 10  # while comments keep coming
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(seconds=30), timedelta(hours=1)
_TRIED_FOR = timedelta(days=1)
_PERMANENT = 500  # the least SMTP code that says not to try again
_sending = threading.Lock()


def gather() -> None:
    """One mail for each person and change, once its comments have paused or a review has ended them."""
    now, delay = timezone.now(), timedelta(seconds=settings.MAIL_DELAY_SECONDS)
    awaiting = Notification.objects.filter(awaits_mail=True)
    groups = awaiting.values("user", "preview").annotate(
        oldest=Min("created_at"), newest=Max("created_at"), reviews=Count("pk", filter=Q(kind=Kind.REVIEW))
    )
    ripe = (
        Q(newest__lte=now - delay) | Q(oldest__lte=now - _LONGEST_WAIT_IN_DELAYS * delay) | Q(reviews__gt=0)
    )
    if not (ready := list(groups.filter(ripe).order_by("oldest"))):
        return
    recent = Mail.objects.filter(created_at__gt=now - timedelta(hours=1)).exclude(state=Mail.State.DROPPED)
    mails_of = Counter(recent.values_list("user", flat=True))
    for group in ready:
        if mails_of[group["user"]] < _MAILS_AN_HOUR:
            mails_of[group["user"]] += 1
            with transaction.atomic():
                mail = Mail.objects.create(user_id=group["user"], created_at=now, due_at=now)
                awaiting.filter(user=group["user"], preview=group["preview"]).update(
                    awaits_mail=False, mail=mail
                )


def drop_unsent() -> None:
    """After a restore, since what was waiting at the backup has most likely been sent since."""
    if Mail._meta.db_table in connection.introspection.table_names():  # an older backup has no mail
        Notification.objects.filter(awaits_mail=True).update(awaits_mail=False)
        Mail.objects.filter(state=Mail.State.WAITING).update(state=Mail.State.DROPPED)


def due() -> QuerySet[Mail]:
    return Mail.objects.filter(state=Mail.State.WAITING, due_at__lte=timezone.now())


def _surely_not_taken_for_now(error: Exception) -> bool:
    """After any other error the server either will never take the mail, or may have taken it already."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code < _PERMANENT for code, _ in error.recipients.values())
    if isinstance(error, smtplib.SMTPSenderRefused):
        return True  # the operator can mend that
    return isinstance(error, smtplib.SMTPDataError) and 0 < error.smtp_code < _PERMANENT


def _note_failure(mail: Mail, was: str, error: Exception, try_again: bool) -> None:
    now = timezone.now()
    cause = (
        error.failure.message.en if isinstance(error, OperatorError) else f"{type(error).__name__}: {error}"
    )
    logger.warning("%s was not sent: %s", mail, cause)
    Mail.objects.filter(pk=mail.pk, state=was).update(
        state=Mail.State.WAITING if try_again and now - mail.created_at < _TRIED_FOR else Mail.State.FAILED,
        due_at=now + min(_FIRST_PAUSE * 2 ** min(mail.attempts, 10), _LONGEST_PAUSE),
        attempts=F("attempts") + 1,
        error=cause[:500],
    )


def _send(mail: Mail) -> None:
    waiting = Mail.objects.filter(pk=mail.pk, state=Mail.State.WAITING)
    try:
        if (message := compose(mail)) is None:
            waiting.update(state=Mail.State.DROPPED)
            return
        server = mail_server.connection(_SECONDS)
        server.open()
    except Exception as error:  # whatever it is, it must not hold up the mails behind this one
        _note_failure(mail, Mail.State.WAITING, error, try_again=True)
        return
    try:
        if waiting.update(state=Mail.State.HANDED_OVER, error=""):  # or another worker was quicker
            server.send_messages([message])
    except (OSError, ValueError) as error:
        _note_failure(mail, Mail.State.HANDED_OVER, error, _surely_not_taken_for_now(error))
    finally:
        with suppress(OSError):
            server.close()


@job("notifications.send_mail", BULK)
def send_mail(nonce: str) -> None:
    """One thread at a time, so that a mail server that hangs cannot take the others from builds."""
    if _sending.acquire(blocking=False):
        try:
            while mail := due().select_related("user").first():
                _send(mail)
        finally:
            _sending.release()


@receiver(worker_ticked)
def send_what_is_due(**_: Any) -> None:
    if settings.MAIL_URL:
        gather()
        if due().exists() and not _sending.locked():
            send_mail.enqueue(uuid.uuid4().hex)
