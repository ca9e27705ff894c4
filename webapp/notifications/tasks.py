"""Importing these defines the app's jobs, and connects its receivers."""

from datetime import timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.jobs.signals import worker_ticked
from webapp.notifications import addresses, mailing, notifying, reading
from webapp.notifications.models import Mail, Notification

__all__ = ["addresses", "mailing", "notifying", "reading"]

_KEPT = timedelta(days=90)


@job("notifications.expire", BULK)
def expire(day: str) -> None:
    for model in (Notification, Mail):
        model.objects.filter(created_at__lt=timezone.now() - _KEPT).delete()


@receiver(worker_ticked)
def expire_when_due(**_: Any) -> None:
    expire.enqueue(timezone.now().date().isoformat(), retry=False)
