"""The reviewer role by write access. A role that an admin gave is never taken away."""

from datetime import timedelta
from typing import Any
from urllib.parse import quote

from django.db import transaction
from django.db.models import Q
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from webapp.accounts.models import Role, User
from webapp.github.bot import bot
from webapp.github.client import SECONDS
from webapp.github.credentials import connected_projects
from webapp.github.errors import Refused
from webapp.github.facts import field
from webapp.github.models import Identity, Options
from webapp.github.outbox import IN_THE_BACKGROUND, outbox_task
from webapp.previews.models import Project

_TRUSTED_FOR = timedelta(hours=6)
_PER_POLL = 20


def _followed() -> list[Project]:
    return [each for each in connected_projects() if Options.of(each).reviewers_follow_access]


def permission_of(project: Project, login: str, github_id: int | None, seconds: float = SECONDS) -> str:
    """`admin`, `write`, `read` or `none`."""
    path = f"/repos/{project.github_repo}/collaborators/{quote(login, safe='')}/permission"
    try:
        answer = bot(project, seconds).get(path)
    except Refused as refusal:
        if refusal.is_missing:
            return "none"
        raise
    # Someone else may have taken the name since.
    return answer["permission"] if field(answer, "user", "id") == github_id else "none"


def has_write_access(project: Project, login: str, github_id: int | None) -> bool:
    return permission_of(project, login, github_id) in ("admin", "write")


@outbox_task("read_access", IN_THE_BACKGROUND)
def read_access(_: Project, identity_id: int) -> None:
    if (identity := Identity.objects.filter(pk=identity_id).first()) is None or not (projects := _followed()):
        return
    may_write, user = (
        any(has_write_access(each, identity.login, identity.github_id) for each in projects),
        User.objects.filter(pk=identity.user_id),
    )
    with transaction.atomic():
        if may_write and user.filter(role=Role.CONTRIBUTOR).update(role=Role.REVIEWER):
            identity.change(promoted=True)
        elif identity.promoted and not may_write:
            user.filter(role=Role.REVIEWER).update(role=Role.CONTRIBUTOR)
            identity.change(promoted=False)
        identity.change(access_read_at=timezone.now())


@receiver(post_save, sender=User)
def note_a_given_role(instance: User, update_fields: frozenset[str] | None, **_: Any) -> None:
    """`read_access` sends no signal, so this role comes from an admin."""
    if "role" in (update_fields or ()):
        Identity.objects.filter(user=instance).update(promoted=False)


def check_access(identity: Identity) -> None:
    for project in _followed()[:1]:
        read_access.want(project, identity.pk)


def review_access(project: Project) -> None:
    if Options.of(project).reviewers_follow_access:
        stale = Q(access_read_at=None) | Q(access_read_at__lt=timezone.now() - _TRUSTED_FOR)
        for identity in Identity.objects.filter(stale).order_by("-promoted")[:_PER_POLL]:
            check_access(identity)
