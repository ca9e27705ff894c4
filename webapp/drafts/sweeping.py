"""Remove the contents that no draft, history, share or comment can reach any more."""

import time
from datetime import timedelta
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.db.models import ManyToOneRel
from django.dispatch import receiver
from django.utils import timezone

from webapp.drafts.models import BlobUse, Version
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.jobs.signals import worker_ticked
from webapp.previews.models import Blob, Revision

_UNUSED_FOR = timedelta(minutes=20)  # twice as long as the result of a job, which may name one, is kept
_SECONDS_BETWEEN_SWEEPS = 600
_AT_ONCE = 500


def _mentioned() -> set[str | None]:
    """The ids of the blobs that are in use. Drafts need no query: each equals its newest version."""
    blobs: set[str | None] = set()
    for version in Version.objects.only("stored_files").iterator():
        blobs.update(blob for file in version.files.values() for blob in (file.blob, file.original))
    for overlay in (
        Revision.objects.filter(overlay__isnull=False).values_list("overlay", flat=True).iterator()
    ):
        blobs.update(overlay["files"].values() if overlay else ())
    for relation in Blob._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel):  # such as the text that a comment was made on
            blobs.update(relation.field.model._base_manager.values_list(relation.field.attname, flat=True))
    return blobs


@job("drafts.sweep_blobs", BULK)
def sweep_blobs(period: int) -> None:
    old = BlobUse.objects.filter(at__lt=timezone.now() - _UNUSED_FOR)
    spare = sorted(set(old.values_list("pk", flat=True)) - _mentioned())
    for start in range(0, len(spare), _AT_ONCE):
        with transaction.atomic():
            still = old.select_for_update().filter(pk__in=spare[start : start + _AT_ONCE])
            blobs = list(still.values_list("pk", flat=True))
            Blob.objects.filter(pk__in=blobs).delete()
            BlobUse.objects.filter(pk__in=blobs).delete()


@lru_cache(1)
def _ask_for_sweep(period: int) -> None:
    sweep_blobs.enqueue(period, retry=False)


@receiver(worker_ticked)
def sweep_regularly(queue: str, **_: Any) -> None:
    if queue == BULK:
        _ask_for_sweep(int(time.time() // _SECONDS_BETWEEN_SWEEPS))
