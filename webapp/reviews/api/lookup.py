"""What the parts of a request's address stand for."""

import re
from http import HTTPStatus

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from builder.core.messages import Message
from webapp.accounts.access import signed_in
from webapp.accounts.limits import limit
from webapp.accounts.models import User
from webapp.failures import Refusal
from webapp.previews.models import FETCHED, Preview, Revision


def find_preview(key: str) -> Preview:
    """A visitor's choice of commit or code PR shares its pull request's review."""
    previews = Preview.with_choices.select_related("project", "current")
    if re.fullmatch("[0-9]{1,18}", key):
        found = get_object_or_404(previews, FETCHED, pk=key)
        found.own.seen_through = found
        return found.own
    if re.fullmatch("[0-9a-f]{20}", key):
        return get_object_or_404(previews, token=key)
    raise Http404


def find_revision(preview: Preview, head: str | None = None) -> Revision:
    """The current one, unless the reader names the one that they have open."""
    if head and not re.fullmatch("[0-9a-f]{7,64}", head):
        raise Http404
    revision = preview.find_revision(head)
    if head and revision is None:
        raise Http404
    if revision is None:
        raise Refusal(HTTPStatus.CONFLICT, "not-built", Message("This preview has not been built yet."))
    revision.preview = preview
    return revision


def writer(request: HttpRequest) -> User:
    user = signed_in(request)
    limit(request, "comment")
    return user
