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


def _of_revision(revision: Revision) -> set[Commit]:
    """Those that the default branch may lack. Any other branch, and a tag, can be moved or deleted."""
    ref = revision.site_ref
    if revision.preview.refs:
        return {Commit(ref.project_id, each, None) for each in (revision.head, revision.base)}
    return _of_pull_request(ref.project_id, ref.commit, ref.pr)


def _of_pull_request(project_id: int, commit: str, pr: int | None) -> set[Commit]:
    """With no pull request, the commit is the default branch's."""
    return {Commit(project_id, commit, pr)} if commit and pr else set()


@receiver(post_save, sender=Thread)
@receiver(post_save, sender=Review)
@receiver(post_save, sender=Draft)
@receiver(post_save, sender=Version)
def keep_what_it_refers_to(instance: Thread | Review | Draft | Version, **_: Any) -> None:
    if isinstance(instance, Thread | Review):
        commits = _of_revision(instance.revision)
    else:
        draft = instance.draft if isinstance(instance, Version) else instance
        commits = _of_pull_request(draft.project_id, instance.base, draft.pr)
    for commit in commits:
        if commit.id not in COMMITS:
            archive_commit.enqueue(commit, retry=False)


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
    referred = set[Commit]().union(
        *map(_of_revision, revisions.defer("stored_findings")), *(_of_pull_request(*each) for each in bases)
    )
    archived = {key for key in COMMITS.keys() if not verify or COMMITS.get(key)}  # noqa: SIM118 (no dict)
    for commit in referred:
        if commit.id not in archived:
            archive_commit.enqueue(commit, retry=False)
