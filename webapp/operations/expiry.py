"""Free what can be made again. Comments, drafts, pastes and their commits are never touched."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Q
from django.utils import timezone

from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.operations.commits import archive_missing_commits
from webapp.previews.models import Revision, Status
from webapp.previews.shelving import expire_build
from webapp.storage import FILES, OUTCOMES, Item

# A job's result outlives it by ten minutes, and may link to any file that the job used.
_SPARED = timedelta(minutes=15)
_ROUNDS_A_DAY = 144
_CLOSED_FOR = timedelta(days=1)


@dataclass(frozen=True)
class ExpiryRequest:
    number: int

    @classmethod
    def now(cls) -> "ExpiryRequest":
        return cls(int(time.time() // timedelta(minutes=10).total_seconds()))


def _expire_builds() -> None:
    now = timezone.now()
    closed = Q(preview__closed=True, preview__asked_at__lt=now - _CLOSED_FOR)
    idle = Q(preview__asked_at__lt=now - timedelta(days=settings.IDLE_BUILD_DAYS))
    for revision in Revision.objects.filter(closed | idle, status=Status.READY, expired=False).only("build"):
        expire_build(revision)


def _thumbnails() -> Iterator[str]:
    """The blobs that workspaces link to without asking a worker."""
    for files in Revision.objects.filter(expired=False).values_list("other_files", flat=True):
        yield from (url.split("/")[2] for file in files for url in (file["before"], file["after"]) if url)


def _trim_cache() -> None:
    items: list[Item] = sorted([*OUTCOMES.items(), *FILES.items()], key=lambda item: item.used_at)
    excess = sum(item.size for item in items) - settings.DISK_BUDGET_BYTES
    in_use, recently = set(_thumbnails()), timezone.now() - _SPARED
    for item in items:
        if excess <= 0:
            return
        linked = item.name.startswith(FILES.folder) and (item.key in in_use or item.used_at > recently)
        if not linked:
            default_storage.delete(item.name)
            excess -= item.size


@job("operations.expire", BULK)
def expire(this: ExpiryRequest) -> None:
    _expire_builds()
    _trim_cache()
    archive_missing_commits(verify=this.number % _ROUNDS_A_DAY == 0)  # now that there is room
