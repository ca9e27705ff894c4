"""The token that fetches a private repository, and GitHub's word on who may read it."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.dispatch import receiver
from django.utils import timezone

from builder.core.errors import GalleyError
from webapp.accounts.models import User
from webapp.github import pacing
from webapp.github.bot import bot
from webapp.github.credentials import connected_projects, is_connected
from webapp.github.models import Identity, Reader
from webapp.github.people import identity_of
from webapp.github.roles import permission_of
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.jobs.signals import worker_ticked
from webapp.previews.github_addresses import github_name, github_of, takes_a_token
from webapp.previews.models import Project
from webapp.previews.privacy import Recheck, due_for_a_check, note_privacy

_SECONDS = 5
_YES_STANDS_FOR, _NO_STANDS_FOR = timedelta(minutes=15), timedelta(minutes=2)
_YES_STANDS_AT_MOST = timedelta(hours=2)  # while GitHub does not answer
_STRANGERS_AN_HOUR = 600


def fetching_token(project: Project, url: str) -> str | None:
    """A code repository may belong to another installation, or to none and be public."""
    if not takes_a_token(url):
        return None
    name = github_name(url)
    same_owner = name.lower().split("/")[0] == project.github_repo.lower().split("/")[0]
    try:
        return bot(project if same_owner else Project(repo=url, github_repo=name)).token
    except GalleyError:
        return None  # the machine's own credentials may do


def _ask(identity: Identity, project: Project, reader: Reader) -> None:
    reader.asked_at = timezone.now()
    with suppress(GalleyError):
        if reader.confirmed_at is None:
            pacing.spend_for_visitors("readers", _STRANGERS_AN_HOUR)
        permission = permission_of(project, identity.login, identity.github_id, _SECONDS)
        may_read = permission in ("read", "write", "admin")
        reader.confirmed_at = reader.asked_at if may_read else None
    reader.save()


def _github_lets_read(identity: Identity, project: Project) -> bool:
    if not is_connected(project) or github_of(project.repo) not in ("", settings.GITHUB_URL):
        return False
    reader, _ = Reader.objects.get_or_create(github_id=identity.github_id, repository=project.github_repo)
    now = timezone.now()
    is_fresh = reader.confirmed_at and now - reader.confirmed_at < _YES_STANDS_FOR
    if not is_fresh and (reader.asked_at is None or now - reader.asked_at >= _NO_STANDS_FOR):
        _ask(identity, project, reader)
    return reader.confirmed_at is not None and now - reader.confirmed_at < _YES_STANDS_AT_MOST


def is_entitled(user: User, project: Project) -> bool:
    """A reviewer by write access may have that access to another project's repository."""
    identity = identity_of(user)
    if user.can_review and not (identity and identity.promoted):
        return True
    repositories = [project]
    if project.holds_other_private_work:
        earlier = project.earlier_github_url
        repositories.append(Project(repo=earlier, github_repo=github_name(earlier)))
    return identity is not None and all(_github_lets_read(identity, each) for each in repositories)


@job("github.check_mirrored_repository", BULK)
def check_mirrored_repository(request: Recheck) -> None:
    """git knows only the mirror, so the API has to say it."""
    project = Project.objects.get(pk=request.project_id)
    note_privacy(project, bot(project).get(f"/repos/{project.github_repo}")["private"])


@receiver(worker_ticked)
def check_mirrors_that_are_due(**_: Any) -> None:
    if settings.GITHUB_API:
        for project in set(connected_projects()).intersection(due_for_a_check()):
            if not github_of(project.repo):
                check_mirrored_repository.enqueue(Recheck.of(project), retry=False)
