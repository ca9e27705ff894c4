"""Finding out whether a project is private: whether its GitHub keeps the repository from strangers.

git is asked, not the API, so that it costs no quota and needs no other way through the network than a fetch.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from builder.sources import Remote
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.jobs.signals import worker_ticked
from webapp.previews.github_addresses import github_name, github_of
from webapp.previews.models import Project

CHECKED_EVERY = timedelta(minutes=5)
_SECONDS = 20


def is_undetermined(project: Project) -> bool:
    return project.privacy_checked_at is None and bool(github_of(project.repo))


def note_privacy(project: Project, private: bool) -> None:
    """Store the answer. "Private" always wins, and "public" only if no other answer came in meanwhile."""
    private = private or project.holds_other_private_work
    shows_private_docs = Project.objects.filter(pk=project.code_of_id or 0, private=True).exists()
    row = Project.objects.filter(pk=project.pk, repo=project.repo)
    unchanged = row.filter(privacy_checked_at=project.privacy_checked_at)
    project.private = private or shows_private_docs
    project.code_private = private and project.code_of_id is not None
    project.privacy_checked_at = timezone.now()
    found = {name: getattr(project, name) for name in ("private", "code_private", "privacy_checked_at")}
    if project.pk and (row if private else unchanged).update(**found):
        Project.objects.filter(code_of=project, code_private=False).update(private=private)


def _is_open(project: Project) -> bool | None:
    return Remote(f"{github_of(project.repo)}/{github_name(project.repo)}.git").is_open_to_anyone(_SECONDS)


def _determine(project: Project) -> None:
    """Raises if the repository cannot be reached. One that only credentials reach counts as private."""
    if (is_open := _is_open(project)) is None:
        Remote(project.repo).check(_SECONDS)
        is_open = _is_open(project)  # the network may have been away only for a moment
    note_privacy(project, not is_open)


def is_private(project: Project) -> bool:
    """Asked before each connection, so nothing is fetched from GitHub while this is unknown."""
    current = Project.objects.get(pk=project.pk) if project.pk else project
    if is_undetermined(current):
        _determine(current)
    return current.private


@dataclass(frozen=True)
class Recheck:
    project_id: int
    period: int

    @classmethod
    def of(cls, project: Project) -> "Recheck":
        return cls(project.pk, int(timezone.now().timestamp() // CHECKED_EVERY.total_seconds()))


@job("previews.check_privacy", BULK)
def check_privacy(request: Recheck) -> None:
    """Ask again whether the repository is private. With no clear answer, the stored one is kept."""
    project = Project.objects.get(pk=request.project_id)
    if is_undetermined(project):
        _determine(project)
    elif github_of(project.repo) and (is_open := _is_open(project)) is not None:
        note_privacy(project, not is_open)


def due_for_a_check() -> QuerySet[Project]:
    stale = Q(privacy_checked_at=None) | Q(privacy_checked_at__lt=timezone.now() - CHECKED_EVERY)
    return Project.objects.filter(stale).exclude(github_repo="")


@receiver(worker_ticked)
def check_what_is_due(**_: Any) -> None:
    for project in due_for_a_check().exclude(head="", private=False, code_of=None):
        if github_of(project.repo):
            check_privacy.enqueue(Recheck.of(project), retry=False)
