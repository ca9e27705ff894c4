from typing import Annotated, Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest
from ninja import Query, Router, Schema
from pydantic import Field, StrictBool

from webapp.accounts.access import signed_in
from webapp.accounts.models import User
from webapp.notifications.addresses import change_address, save_preferences
from webapp.notifications.kinds import Kind
from webapp.notifications.models import Preferences
from webapp.notifications.reading import listed_for, mark_read, notification_json
from webapp.previews.api import absolute

Json = dict[str, Any]
Id = Annotated[int, Field(gt=0, lt=2**63)]

router = Router(tags=["notifications"])


class ListRequest(Schema):
    unread: bool = False
    before: Id | None = None
    limit: int = Field(30, ge=1, le=100)


class ReadRequest(Schema):
    """Those that match all that is given."""

    ids: Annotated[list[Id], Field(max_length=500)] | None = None
    through: Id | None = None
    preview: Annotated[str, Field(pattern="^([0-9]{1,18}|[0-9a-f]{20})$")] | None = None


class SettingsRequest(Schema):
    in_galley: dict[Kind, StrictBool] = Field(default_factory=dict)
    by_mail: dict[Kind, StrictBool] = Field(default_factory=dict)
    address: str | None = None


@router.get("/notifications")
def list_notifications(request: HttpRequest, asked: Query[ListRequest]) -> Json:
    """Newest first. `next` is the `before` that gives the following ones."""
    listed = listed_for(signed_in(request))
    rows = listed.filter(read=False) if asked.unread else listed
    found = list((rows.filter(pk__lt=asked.before) if asked.before else rows)[: asked.limit + 1])
    drawn = [notification_json(each) for each in found[: asked.limit]]
    return {
        "unread": listed.filter(read=False).count(),
        "notifications": [each | {"url": absolute(request, each["url"])} for each in drawn],
        "next": drawn[-1]["id"] if len(found) > asked.limit else None,
    }


@router.post("/notifications/read")
def read_notifications(request: HttpRequest, body: ReadRequest) -> Json:
    user, which = signed_in(request), Q()
    if body.ids is not None:
        which &= Q(pk__in=body.ids)
    if body.through:
        which &= Q(pk__lte=body.through)
    if body.preview:
        which &= Q(preview__token=body.preview) if len(body.preview) == 20 else Q(preview=body.preview)
    else:  # they have not seen what goes by mail alone
        which &= Q(listed=True)
    mark_read(user, which)
    return {"unread": listed_for(user).filter(read=False).count()}


def _settings_json(user: User) -> Json:
    chosen = Preferences.of(user)
    return {
        "in_galley": {kind: kind not in chosen.off_in_galley for kind in Kind.values},
        "by_mail": {kind: kind not in chosen.off_by_mail for kind in Kind.values},
        "address": chosen.address or None,
        "unconfirmed_address": chosen.unconfirmed_address or None,
        "sends_mail": bool(settings.MAIL_URL),
    }


def _switched(off: list[str], switches: dict[Kind, bool]) -> list[str]:
    return [kind.value for kind in Kind if not switches.get(kind, kind not in off)]


@router.get("/notifications/settings")
def notification_settings(request: HttpRequest) -> Json:
    return _settings_json(signed_in(request))


@router.patch("/notifications/settings")
def change_notification_settings(request: HttpRequest, body: SettingsRequest) -> Json:
    user = signed_in(request)
    with transaction.atomic():
        if body.address is not None:
            change_address(user, body.address)
        chosen = Preferences.of(user)
        save_preferences(
            user,
            off_in_galley=_switched(chosen.off_in_galley, body.in_galley),
            off_by_mail=_switched(chosen.off_by_mail, body.by_mail),
        )
    return _settings_json(user)
