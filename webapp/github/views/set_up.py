"""The admin's page: create the App from a manifest, see what is missing, and set each project's options."""

import ipaddress
import json
import re
import unicodedata
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST, require_safe

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts.access import with_role
from webapp.accounts.models import Role
from webapp.github import diagnosis, outbox, people, polling, pulls
from webapp.github.client import Client
from webapp.github.credentials import (
    APP_CLIENT_PREFIX,
    connected_projects,
    credentials,
    from_environment,
    is_connected,
    is_on_github,
)
from webapp.github.models import Delivery, Instance, Options, OutboxEntry, Pull
from webapp.github.pushing import send_push
from webapp.github.sealing import seal
from webapp.github.views.authorizing import callback
from webapp.github.views.round_trip import arrive, depart
from webapp.github_server import default_api
from webapp.previews.api import absolute
from webapp.previews.code_projects import code_project
from webapp.previews.models import Project
from webapp.previews.projects import code_project_fields, find_project
from webapp.wording import say

_EVENTS = (
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "pull_request_review_thread",
    "issue_comment",
    "check_run",
    "repository",
)
_ENTRIES_SHOWN = 30


def _owner(project: Project) -> str:
    return project.github_repo.partition("/")[0]


def _organization_url(project: Project) -> str:
    return f"{settings.GITHUB_URL}/organizations/{_owner(project)}"


def _project_card(project: Project) -> dict[str, Any]:
    obstacle = diagnosis.ask_github(project)
    options, own = Options.of(project), credentials()
    return {
        "project": project,
        "options": options,
        "obstacle": obstacle,
        "complete": own.has_oauth_app
        and not options.oauth_app_refused
        and (options.app_writes_contents or not own.is_app),
        "policy_url": f"{_organization_url(project)}/settings/oauth_application_policy",
    }


def _code_repositories() -> list[dict[str, Any]]:
    connected = set(Project.objects.filter(code_connected=True).values_list("code_of", flat=True))
    named = ((each, code_project_fields(each)) for each in Project.objects.all() if each.has_code_prs)
    return [
        {"project": project, "name": fields["github_repo"], "connected": project.pk in connected}
        for project, fields in named
        if is_on_github(Project(**fields))
    ]


def _oauth_app_card(request: HttpRequest, projects: list[Project]) -> dict[str, Any]:
    """An organization trusts the OAuth Apps that it owns, so that is the first place to register one."""
    fields = {"name": "Galley", "url": absolute(request, "/"), "callback_url": callback(request)}
    form = "settings/applications/new?" + urlencode({f"oauth_application[{k}]": v for k, v in fields.items()})
    return {
        "present": credentials().has_oauth_app,
        "stored": bool(Instance.read().sealed_oauth_app),
        "from_environment": "client_id" in from_environment(),
        "callback": callback(request),
        "for_owners": {_owner(each): f"{_organization_url(each)}/{form}" for each in projects},
        "for_oneself": f"{settings.GITHUB_URL}/{form}",
    }


@never_cache
@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    with_role(request, Role.ADMIN)
    own = credentials()
    projects = connected_projects()
    unfinished = OutboxEntry.objects.filter(
        state__in=(OutboxEntry.State.WAITING, OutboxEntry.State.FAILED)
    ).select_related("project")
    given_up = unfinished.filter(state=OutboxEntry.State.FAILED)
    context = {
        "is_app": own.is_app,
        "connected": own.can_write,
        "app_url": own.app_url,
        "stored_app": bool(Instance.read().sealed_app),
        "problems": list(diagnosis.problems()),
        "projects": [_project_card(each) for each in projects],
        "code_repositories": _code_repositories() if own.can_write else [],
        "oauth_app": _oauth_app_card(request, projects),
        "webhook_url": absolute(request, reverse("github:webhook")),
        "delivery": Delivery.objects.order_by("received_at").last(),
        "poll_seconds": round(polling.poll_seconds()),
        "waiting": unfinished.filter(state=OutboxEntry.State.WAITING).count(),
        "troubled": unfinished.filter(stored_failure__isnull=False).order_by("-due_at")[:_ENTRIES_SHOWN],
        "any_failed": given_up.exists(),
        "any_to_retry": given_up.exclude(kind=send_push.name).exists(),
    }
    return render(request, "github/overview.html", context)


def _is_reachable(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return "." in host and not host.endswith(".localhost")


def _manifest(request: HttpRequest) -> dict[str, Any]:
    home, hook = absolute(request, "/"), absolute(request, reverse("github:webhook"))
    contents = "write" if request.POST.get("contents") else "read"
    manifest = {
        "name": f"Galley {urlsplit(home).hostname}"[:34],
        "url": home,
        "redirect_url": absolute(request, reverse("github:app_created")),
        "setup_url": absolute(request, reverse("github:overview")),
        "callback_urls": [callback(request)],
        "public": True,  # only members of its owner could sign in to a private App
        "default_permissions": {
            "metadata": "read",
            "pull_requests": "write",
            "issues": "read",  # without it, GitHub sends no event for a comment in the conversation
            "checks": "write",
            "contents": contents,
        },
    }
    # github.com refuses a manifest whose webhook it could never reach.
    if _is_reachable(hook) or settings.GITHUB_URL != "https://github.com":
        return manifest | {"hook_attributes": {"url": hook, "active": True}, "default_events": _EVENTS}
    return manifest


@never_cache
@require_POST
def create_app(request: HttpRequest) -> HttpResponse:
    """GitHub takes the manifest from a form that the admin's own browser posts."""
    with_role(request, Role.ADMIN)
    organization = unicodedata.normalize("NFKC", request.POST.get("organization", "")).strip("\ufeff \t@")
    if not re.fullmatch(r"[A-Za-z0-9_-]{0,39}", organization):
        raise InputError(
            "bad-organization",
            Message("Give the organization as it stands in its address, after github.com/."),
        )
    owner, manifest = f"/organizations/{organization}" if organization else "", _manifest(request)
    context = {
        "action": f"{settings.GITHUB_URL}{owner}/settings/apps/new?state={depart(request, 'app')}",
        "manifest": json.dumps(manifest),
        "permissions": manifest["default_permissions"],
        "webhook": manifest.get("hook_attributes"),
    }
    return render(request, "github/create_app.html", context)


@require_GET
def app_created(request: HttpRequest) -> HttpResponse:
    with_role(request, Role.ADMIN)
    arrive(request, "app")
    path = f"/app-manifests/{quote(request.GET.get('code', ''), safe='')}/conversions"
    app = Client(default_api(), "anonymous").exchange_for_credentials(path)
    secrets = {name: app[name] or "" for name in ("client_id", "client_secret", "webhook_secret")}
    secrets |= {"app_id": str(app["id"]), "app_url": app["html_url"], "private_key": app["pem"]}
    Instance.write(sealed_app=seal(secrets))
    messages.success(request, say("The App is created. Now install it."))
    return redirect("github:overview")


@require_POST
def forget_app(request: HttpRequest) -> HttpResponse:
    with_role(request, Role.ADMIN)
    Instance.write(sealed_app="")
    return redirect("github:overview")


@require_POST
def save_oauth_app(request: HttpRequest) -> HttpResponse:
    """People sign in through it, so it is tried first: a made-up code gets past only the right secret."""
    with_role(request, Role.ADMIN)
    names = ("client_id", "client_secret")
    given = {name: unicodedata.normalize("NFKC", request.POST.get(name, "")).strip() for name in names}
    if given["client_id"].startswith(APP_CLIENT_PREFIX):
        messages.error(
            request, say("This is a GitHub App's client ID. Register an OAuth App with the link below.")
        )
    elif (
        not all(given.values()) or people.ask_for_token(**given, code="0").get("error") == people.WRONG_CLIENT
    ):
        messages.error(request, say("GitHub does not accept this client ID and secret. Nothing was saved."))
    else:
        Instance.write(sealed_oauth_app=seal(given))
        Options.objects.update(oauth_app_refused=False)
        messages.success(request, say("The OAuth App is saved."))
    return redirect("github:overview")


@require_POST
def forget_oauth_app(request: HttpRequest) -> HttpResponse:
    with_role(request, Role.ADMIN)
    Instance.write(sealed_oauth_app="")
    return redirect("github:overview")


@require_POST
@transaction.atomic
def save_options(request: HttpRequest, project: str) -> HttpResponse:
    with_role(request, Role.ADMIN)
    found = find_project(project)
    options = Options.of(found)
    failed_before = options.errors_fail_check
    options.change(
        **{name: name in request.POST for name in ("errors_fail_check", "reviewers_follow_access")}
    )
    options.change(polled_at=None)
    if options.errors_fail_check != failed_before and is_connected(found):
        for pull in Pull.objects.filter(preview__project=found, preview__closed=False):
            pulls.report(pull)
    messages.success(request, say("The options are saved."))
    return redirect("github:overview")


@require_POST
@transaction.atomic
def connect_code(request: HttpRequest, project: str) -> HttpResponse:
    with_role(request, Role.ADMIN)
    code, wanted = code_project(find_project(project)), "connect" in request.POST
    if code.code_connected != wanted:
        Project.objects.filter(pk=code.pk).update(code_connected=wanted)
        Options.of(code).change(polled_at=None, connected_at=None)  # older pull requests are left alone
    return redirect("github:overview")


@require_POST
def retry(request: HttpRequest) -> HttpResponse:
    """Retry what was given up, except commits: their authors may have pushed the same change another way."""
    with_role(request, Role.ADMIN)
    outbox.try_again(OutboxEntry.objects.filter(state=OutboxEntry.State.FAILED).exclude(kind=send_push.name))
    return redirect("github:overview")


@require_POST
def clear(request: HttpRequest) -> HttpResponse:
    """The rows stay, so that a comment's author still sees that it did not arrive, and can send it again."""
    with_role(request, Role.ADMIN)
    OutboxEntry.objects.filter(state=OutboxEntry.State.FAILED).update(state=OutboxEntry.State.CLEARED)
    return redirect("github:overview")
