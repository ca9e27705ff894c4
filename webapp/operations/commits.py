"""Copy the commits that comments and drafts refer to into storage, so that a force-push cannot lose them."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.db.models.signals import post_save
from django.dispatch import receiver

from webapp.drafts.models import Draft, Version
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Revision
from webapp.reviews.models import Review, Thread
from webapp.storage import COMMITS


@dataclass(frozen=True)
class Commit:
    project_id: int
    id: str
    pr: int | None


@job("operations.shelve_commit", BULK)
def archive_commit(commit: Commit) -> None:
    if COMMITS.get(commit.id) is None:
        loaded = load_project(commit.project_id)
        loaded.require(commit.id, commit.pr)
        COMMITS.put(commit.id, loaded.mirror.pack(commit.id))


def _of_revision(revision: Revision) -> Commit:
    ref = revision.site_ref
    return Commit(ref.project_id, ref.commit, ref.pr)


def _queue_archiving(commit: Commit) -> None:
    if commit.id and commit.pr:  # the others are on a branch
        archive_commit.enqueue(commit, retry=False)


@receiver(post_save, sender=Thread)
@receiver(post_save, sender=Review)
@receiver(post_save, sender=Draft)
@receiver(post_save, sender=Version)
def keep_what_it_refers_to(instance: Thread | Review | Draft | Version, **_: Any) -> None:
    if isinstance(instance, Thread | Review):
        commit = _of_revision(instance.revision)
    else:
        draft = instance.draft if isinstance(instance, Version) else instance
        commit = Commit(draft.project_id, instance.base, draft.pr)
    if commit.pr and commit.id not in COMMITS:
        _queue_archiving(commit)


def archive_missing_commits(verify: bool) -> None:
    """The disk may have been full, or the remote away, when it was first tried.

    With `verify`, every pack is read, and a damaged one is made again.
    """
    discussed = Q(pk__in=Thread.objects.values("revision")) | Q(pk__in=Review.objects.values("revision"))
    revisions = Revision.objects.filter(discussed).select_related("preview__project")
    bases = {
        *Draft.objects.values_list("project", "base", "pr"),
        *Version.objects.order_by().values_list("draft__project", "base", "draft__pr").distinct(),
    }
    referred = {*map(_of_revision, revisions.defer("stored_findings")), *(Commit(*each) for each in bases)}
    archived = {key for key in COMMITS.keys() if not verify or COMMITS.get(key)}  # noqa: SIM118 (no dict)
    for commit in referred:
        if commit.id not in archived:
            _queue_archiving(commit)
