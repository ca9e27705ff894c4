"""Whose a draft is. One with no owner belongs to whoever knows its id, until its author signs in."""

import re
from typing import Any

from django.conf import settings
from django.contrib.auth.signals import user_logged_in
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse

from webapp.accounts.access import signed_in, visitor
from webapp.accounts.models import User
from webapp.drafts.models import Draft
from webapp.previews.readers import hidden_from

# A cookie of its own, since with a session a script that has only a draft's id would need a CSRF token.
_COOKIE = "galley_drafts"
_MOST_REMEMBERED = 50
_A_YEAR = 365 * 24 * 3600
_KEY = re.compile(r"[0-9a-f]{32}")


def find_draft(draft_id: str) -> Draft:
    drafts = Draft.objects.select_related("project", "preview")
    draft = drafts.filter(pk=draft_id).first() if _KEY.fullmatch(draft_id) else None
    if draft is None:
        raise Http404
    return draft


def may_edit(request: HttpRequest, draft: Draft) -> bool:
    """Whether the request may edit a draft whose id it has given."""
    return draft.owner_id is None or draft.owner_id == request.user.pk


def own_draft(request: HttpRequest, draft_id: str) -> Draft:
    draft = find_draft(draft_id)
    if not may_edit(request, draft):
        signed_in(request)
        raise Http404
    return draft


def readable_draft(request: HttpRequest, draft_id: str) -> Draft:
    draft = find_draft(draft_id)
    return draft if draft.shared else own_draft(request, draft_id)


def _remembered(request: HttpRequest) -> list[str]:
    return _KEY.findall(request.COOKIES.get(_COOKIE, ""))[-_MOST_REMEMBERED:]


def remember(request: HttpRequest, response: HttpResponse, draft: Draft) -> None:
    if draft.owner_id is None:
        keys = ".".join([*_remembered(request), draft.pk])
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(_COOKIE, keys, max_age=_A_YEAR, secure=secure, httponly=True, samesite="Lax")


def drafts_of(request: HttpRequest) -> QuerySet[Draft]:
    """The account's, and those begun in this browser without one."""
    own = Q(owner=None, pk__in=_remembered(request))
    if user := visitor(request):
        own |= Q(owner=user)
    return Draft.objects.filter(own).exclude(project__in=hidden_from(user)).select_related("project")


@receiver(user_logged_in)
def keep_drafts_on_signing_in(request: HttpRequest, user: User, **_: Any) -> None:
    Draft.objects.filter(owner=None, pk__in=_remembered(request)).update(owner=user)
