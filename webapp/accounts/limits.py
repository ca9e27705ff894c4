"""Rate limits. They are counted in the database, so every web process sees the same numbers."""

import ipaddress
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from http import HTTPStatus
from typing import Any, Literal

from django.conf import settings
from django.db.models import F
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from builder.core.messages import Message
from webapp.accounts.access import visitor
from webapp.accounts.models import Usage
from webapp.failures import Refusal
from webapp.jobs.clients import GALLEY_ITSELF, VISITOR, working_for
from webapp.jobs.models import Job

Kind = Literal["sign-in", "build", "render", "comment"]

_TOKEN_FACTOR = 10  # scripts are brisker than people
_BUILD_JOBS = ("previews.look", "previews.build_shared")
_paying: ContextVar[HttpRequest | None] = ContextVar("paying", default=None)


def client_address(request: HttpRequest) -> str:
    """Each proxy appends its client to X-Forwarded-For; what stands before that is the client's own claim."""
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    peer = request.META.get("REMOTE_ADDR", "")
    claimed = forwarded[-settings.PROXY_COUNT] if 0 < settings.PROXY_COUNT <= len(forwarded) else peer
    try:
        address = ipaddress.ip_address(claimed.strip())
    except ValueError:
        return peer
    if isinstance(address, ipaddress.IPv6Address):  # one subscriber has a whole /64
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)


def client_name(request: HttpRequest) -> str:
    """It is stored with jobs and quotas, so it does not give an address away."""
    if getattr(request, "is_open_route", False):
        return GALLEY_ITSELF
    if user := visitor(request):
        return f"account {user.pk}"
    return f"{VISITOR}{salted_hmac('client', client_address(request), algorithm='sha256').hexdigest()[:16]}"


def seconds_until_reset() -> int:
    return 60 - int(time.time()) % 60


def limit(request: HttpRequest, kind: Kind) -> None:
    """Count this request, once for each kind, and refuse it if its sender is over the limit."""
    counted = vars(request).setdefault("counted_as", set())
    allowed = settings.RATE_LIMITS[kind] * (_TOKEN_FACTOR if getattr(request, "by_token", False) else 1)
    if kind in counted or not allowed:
        return
    user, minute = visitor(request), int(time.time()) // 60
    key = f"{minute} {kind} {user.pk if user else client_address(request)}"
    room = Usage.objects.filter(key=key, count__lt=allowed)
    if not room.update(count=F("count") + 1):
        Usage.objects.filter(minute__lt=minute - 1).delete()
        Usage.objects.bulk_create([Usage(key, minute)], ignore_conflicts=True)
        if not room.update(count=F("count") + 1):
            raise Refusal(
                HTTPStatus.TOO_MANY_REQUESTS,
                "rate-limited",
                Message("Too many requests. Try again in a minute."),
            )
    counted.add(kind)


@contextmanager
def paying_for_jobs(request: HttpRequest) -> Iterator[None]:
    """Only a request that starts work counts; polling and answers that are already there are free."""
    previous = _paying.set(request)
    try:
        with working_for(lambda: client_name(request)):
            yield
    finally:
        _paying.reset(previous)


@receiver(pre_save, sender=Job)
def _count_new_job(instance: Job, **_: Any) -> None:
    request = _paying.get()
    if request and instance.pk is None and not getattr(request, "is_open_route", False):
        limit(request, "build" if instance.kind in _BUILD_JOBS else "render")
