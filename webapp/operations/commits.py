"""Shelve the commits that comments and drafts refer to, where a force-push cannot take them away."""

from dataclasses import dataclass
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from webapp.drafts.models import Draft
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.previews.workbench import workbench
from webapp.reviews.models import Review, Thread
from webapp.storage import COMMITS


@dataclass(frozen=True)
class Commit:
    project_id: int
    id: str
    pr: int | None


@job(BULK)
def shelve_commit(commit: Commit) -> None:
    if commit.id not in COMMITS:
        bench = workbench(commit.project_id)
        bench.require(commit.id, commit.pr)
        COMMITS.put(commit.id, bench.mirror.pack(commit.id))


@receiver(post_save, sender=Thread)
@receiver(post_save, sender=Review)
@receiver(post_save, sender=Draft)
def keep_what_it_refers_to(instance: Thread | Review | Draft, **_: Any) -> None:
    ref = instance.base_ref if isinstance(instance, Draft) else instance.revision.site_ref
    if ref.commit and ref.pr and ref.commit not in COMMITS:
        shelve_commit.enqueue(Commit(ref.project_id, ref.commit, ref.pr), retry=False)
