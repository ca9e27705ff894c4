"""The notifications that someone may see now. Every list and every mail is made from `readable_by`."""

from html import unescape
from typing import Any

import nh3
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest

from webapp.accounts.access import signed_in
from webapp.accounts.models import User
from webapp.jobs.events import publish
from webapp.jobs.streams import topic
from webapp.notifications.models import Notification
from webapp.previews.models import Project
from webapp.previews.readers import may_read
from webapp.wording import language

_LONGEST_EXCERPT, _HTML_READ = 200, 5000


def readable_by(user: User) -> QuerySet[Notification]:
    private = Project.objects.filter(private=True, previews__notifications__user=user).distinct()
    hidden = [project.pk for project in private if not may_read(user, project)]
    still_shared = Q(token=F("preview__token")) | Q(preview__draft__owner=user)
    rows = Notification.objects.filter(still_shared, user=user).exclude(preview__project__in=hidden)
    return rows.select_related("preview__project", "comment", "review", "entry")


def listed_for(user: User) -> QuerySet[Notification]:
    return readable_by(user).filter(listed=True)


def mark_read(user: User, which: Q) -> None:
    if Notification.objects.filter(which, user=user, read=False).update(read=True):
        publish("notifications", user.pk)  # for their other tabs


def excerpt(text: str, longest: int = _LONGEST_EXCERPT) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def _as_read(notification: Notification) -> str:
    """Its text without Markdown's signs."""
    html = notification.written.html[:_HTML_READ] if notification.written else ""
    return unescape(nh3.clean(html, tags=set())) or notification.text


def notification_json(notification: Notification) -> dict[str, Any]:
    preview = notification.preview
    return {name: getattr(notification, name) for name in ("id", "kind", "read", "created_at")} | {
        "actor": notification.actor or None,
        "headline": notification.headline.say(language()),
        "excerpt": excerpt(" ".join(_as_read(notification).split())),
        "project": preview.project.slug,
        "preview": preview.token or str(preview.pk),
        "label": preview.label,
        "title": preview.title,
        "url": notification.get_absolute_url(),
    }


@topic("notifications")
def own_account_id(request: HttpRequest, _name: str) -> int:
    return signed_in(request).pk
