from contextlib import suppress
from http import HTTPStatus

from django.conf import settings
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from builder.core.errors import GalleyError
from webapp.accounts.access import with_role
from webapp.accounts.models import Role
from webapp.jobs.models import Job, Worker
from webapp.operations.adding import add_from_repository, checked_trust
from webapp.operations.metrics import Metrics
from webapp.previews.default_branch import Refresh, refresh
from webapp.previews.models import FETCHED, Preview, Project, SetUp
from webapp.previews.submitting import clear_failed, submit_again
from webapp.previews.trusting import follow_branch, set_trust, start_set_up
from webapp.quotas.ledger import stored_bytes

_LISTED = 50
_SECONDS_FOR_A_FETCH = 15


def _overview(request: HttpRequest, status: int = HTTPStatus.OK, **extra: object) -> HttpResponse:
    unfinished = Job.objects.filter(state__in=(Job.State.QUEUED, Job.State.RUNNING))
    failed = Preview.objects.failed().filter(FETCHED).select_related("project", "current")
    fetches = unfinished.filter(kind=refresh.name).values_list("request", flat=True)
    context = {
        "projects": Project.objects.filter(code_of=None)
        .select_related("report", "set_up")
        .annotate(preview_count=Count("previews"))
        .order_by("pk"),
        "fetching": {refresh.requests.validate_json(each).project_id for each in fetches},
        "stored_bytes": stored_bytes(),
        "quota_bytes": settings.INSTANCE_QUOTA_BYTES,
        "workers": Worker.objects.alive().order_by("queue", "name"),
        "queues": unfinished.values("queue", "kind", "state")
        .annotate(count=Count("pk"))
        .order_by("queue", "kind"),
        "failed": failed.order_by("-asked_at")[:_LISTED],
    }
    return render(request, "operations/overview.html", context | extra, status=status)


@require_safe
def overview(request: HttpRequest) -> HttpResponse:
    with_role(request, Role.ADMIN)
    return _overview(request)


@require_POST
def add(request: HttpRequest) -> HttpResponse:
    with_role(request, Role.ADMIN)
    typed = {name: request.POST.get(name, "") for name in ("repo", "slug", "trust", "python", "conf")}
    try:
        chosen = checked_trust(typed["python"], typed["conf"]) if typed["trust"] else None
        project = add_from_repository(typed["repo"], typed["slug"], _SECONDS_FOR_A_FETCH, chosen)
    except GalleyError as error:
        return _overview(request, HTTPStatus.BAD_REQUEST, typed=typed, refusal=error.failure)
    if chosen:
        return redirect("operations:trust", project.pk)
    return redirect(f"{reverse('operations:overview')}#project-{project.slug}")


def _trust_page(
    request: HttpRequest, project: Project, status: int = HTTPStatus.OK, **extra: object
) -> HttpResponse:
    unfinished = Job.objects.filter(state__in=(Job.State.QUEUED, Job.State.RUNNING))
    is_asked = unfinished.filter(
        kind__in=(refresh.name, follow_branch.name), request__startswith=f'{{"project_id":{project.pk},'
    ).exists()
    state = SetUp.objects.filter(project=project).first()
    context = {
        "shown": project,
        "set_up": state,
        "is_running": state and (is_asked or state.step) and status == HTTPStatus.OK,
        "typed": project.trust,
    }
    return render(request, "operations/trust.html", context | extra, status=status)


@require_http_methods(["GET", "HEAD", "POST"])
def trust(request: HttpRequest, project_id: int) -> HttpResponse:
    """Whether a project is trusted, and how its own build stands."""
    with_role(request, Role.ADMIN)
    project = get_object_or_404(Project, pk=project_id, code_of=None)
    if request.method != "POST":
        return _trust_page(request, project)
    typed = {name: request.POST.get(name, "") for name in ("python", "conf")}
    try:
        chosen = None if "withdraw" in request.POST else checked_trust(typed["python"], typed["conf"])
    except GalleyError as error:
        return _trust_page(request, project, HTTPStatus.BAD_REQUEST, typed=typed, refusal=error.failure)
    set_trust(project, chosen)
    start_set_up(project)
    return redirect("operations:trust", project.pk)


@require_POST
def rebuild(request: HttpRequest, project_id: int) -> HttpResponse:
    with_role(request, Role.ADMIN)
    start_set_up(get_object_or_404(Project, pk=project_id))
    return redirect("operations:trust", project_id)


@require_POST
def retry(request: HttpRequest, preview_id: int) -> HttpResponse:
    with_role(request, Role.ADMIN)
    preview = get_object_or_404(Preview, FETCHED, pk=preview_id)
    submit_again(preview)
    return redirect("operations:overview")


@require_POST
def clear(request: HttpRequest) -> HttpResponse:
    with_role(request, Role.ADMIN)
    clear_failed()
    return redirect("operations:overview")


@require_POST
def fetch(request: HttpRequest, project_id: int) -> HttpResponse:
    with_role(request, Role.ADMIN)
    with suppress(GalleyError):  # the page says that it failed, or that it is still going on
        refresh.call(
            Refresh.now(get_object_or_404(Project, pk=project_id)), _SECONDS_FOR_A_FETCH, retry=False
        )
    return redirect("operations:overview")


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.METRICS_TOKEN
    if not (token and constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {token}")):
        with_role(request, Role.ADMIN)
    return HttpResponse(generate_latest(Metrics()), CONTENT_TYPE_LATEST)
