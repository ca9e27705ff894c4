"""Verify a delivery, store it and answer at once. A worker then acts on it."""

import hashlib
import hmac
import json
import uuid
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qs

from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter

from builder.core.limits import MEGABYTE
from builder.core.messages import Message
from webapp.github.bot import forget_tokens
from webapp.github.conversation import OWN_TEXT_STARTS, read_conversation
from webapp.github.credentials import connected_projects, credentials, is_connected
from webapp.github.facts import Facts, field, text
from webapp.github.models import Delivery, Options, Pull
from webapp.github.pulls import note_facts, read_pull
from webapp.github.threads_in import read_threads
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.models import Project
from webapp.previews.privacy import note_privacy
from webapp.previews.projects import DEFAULT_PROJECT

_LARGEST = 25 * MEGABYTE  # GitHub sends nothing larger
_KEPT = timedelta(days=7)  # GitHub redelivers for three days
_BUILDING_ACTIONS = ("", "opened", "reopened", "synchronize", "ready_for_review")
_REVIEW_EVENTS = ("pull_request_review", "pull_request_review_comment", "pull_request_review_thread")


@dataclass(frozen=True)
class Event:
    action: str
    repository: str
    number: int | None
    commit: str  # of a check
    facts: Facts
    private: bool = False  # of the repository

    @classmethod
    def of(cls, name: str, payload: dict[str, Any]) -> "Event":
        number = field(payload, "pull_request", "number") or payload.get("number")
        is_galleys = text(payload, "comment", "body").startswith(OWN_TEXT_STARTS)
        if field(payload, "issue", "pull_request") and not is_galleys:
            number = field(payload, "issue", "number")
        return cls(
            text(payload, "action"),
            text(payload, "repository", "full_name"),
            number if type(number) is int and 0 < number < 2**31 else None,
            text(payload, name, "head_sha"),
            Facts.of(payload.get("pull_request")),
            field(payload, "repository", "private") is True,
        )


def _refuse(status: int, code: str, message: Message) -> HttpResponse:
    return JsonResponse({"code": code, "message": " ".join(message.stored().values())}, status=status)


def _payload(body: bytes) -> dict[str, Any] | None:
    """A repository's webhook sends a form unless it is told to send JSON."""
    try:
        payload = json.loads(parse_qs(body.decode())["payload"][0] if body.startswith(b"payload=") else body)
    except (ValueError, KeyError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


@csrf_exempt
@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    body = request.read(_LARGEST + 1)
    if len(body) > _LARGEST:
        return _refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too-large", Message("Over 25 MB."))
    if not (secret := credentials().webhook_secret):
        message = Message("GALLEY_GITHUB_WEBHOOK_SECRET is not set.")
        return _refuse(HTTPStatus.FORBIDDEN, "no-webhook-secret", message)
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    if not hmac.compare_digest(expected.encode(), request.headers.get("X-Hub-Signature-256", "").encode()):
        message = Message("X-Hub-Signature-256 is missing or wrong.")
        return _refuse(HTTPStatus.FORBIDDEN, "bad-signature", message)
    if (payload := _payload(body)) is None:
        message = Message("The body is not a JSON object.")
        return _refuse(HTTPStatus.BAD_REQUEST, "bad-request", message)
    name = request.headers.get("X-GitHub-Event", "")[:100]
    guid = request.headers.get("X-GitHub-Delivery") or uuid.uuid4().hex
    fields = {
        "event": name,
        "payload": json.dumps(asdict(Event.of(name, payload))),
        "received_at": timezone.now(),
    }
    with transaction.atomic():
        key = hashlib.sha256(guid.encode() + body).hexdigest()
        _, is_new = Delivery.objects.get_or_create(pk=key, defaults=fields)
        if is_new:
            act_on_delivery.enqueue(key)
    return JsonResponse({"repeated": not is_new}, status=HTTPStatus.ACCEPTED)


def _through_git_alone(project: Project, number: int, event: Event) -> None:
    """With no credentials, the payload is all that is known."""
    if event.action in (*_BUILDING_ACTIONS, "edited", "closed"):
        facts = replace(event.facts, closed=event.facts.closed or event.action == "closed")
        note_facts(project, number, facts, build=event.action in _BUILDING_ACTIONS or not facts.head)


@transaction.atomic
def _run_again(project: Project, commit: str) -> None:
    for pull in Pull.objects.filter(preview__project=project, head=commit).select_related("preview"):
        pull.checks.filter(head=commit, completed=True).delete()
        pull.change(built_from="")
        read_pull.want(project, pull.preview.pr or 0)


def _act(project: Project, name: str, event: Event) -> None:
    if not is_connected(project):
        if name == "pull_request" and event.number:
            _through_git_alone(project, event.number, event)
    elif name == "pull_request" and event.number:
        read_pull.want(project, event.number)
    elif name in _REVIEW_EVENTS and event.number:
        read_threads.want(project, event.number)
        if name in ("pull_request_review", "pull_request_review_comment"):
            read_conversation.want(project, event.number)
    elif name == "issue_comment" and event.number:
        read_conversation.want(project, event.number)
    elif name in ("check_run", "check_suite") and event.action == "rerequested":
        _run_again(project, event.commit)


@job("github.act_on_delivery", INTERACTIVE)
def act_on_delivery(key: str) -> None:
    delivery = Delivery.objects.get(pk=key)
    event = TypeAdapter(Event).validate_json(delivery.payload)
    if delivery.event.startswith("installation"):
        forget_tokens()
        Options.objects.filter(project__in=connected_projects()).update(polled_at=None)
    named = {"github_repo__iexact": event.repository} if event.repository else {"slug": DEFAULT_PROJECT}
    for project in Project.objects.filter(Q(code_of=None) | Q(code_connected=True), **named):
        if event.private and not project.has_private_repo:
            note_privacy(project, True)
        _act(project, delivery.event, event)
    Delivery.objects.filter(received_at__lt=timezone.now() - _KEPT).delete()
