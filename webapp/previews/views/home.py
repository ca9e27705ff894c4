"""The home page, where a visitor names a pull request or pastes text."""

from django.conf import settings
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from builder.core.errors import InputError
from builder.sources import parse_number
from webapp.accounts.access import visitor
from webapp.previews.default_branch import refresh_if_stale
from webapp.previews.models import Paste, Preview, Project
from webapp.previews.projects import DEFAULT_PROJECT, has_built_in_projects
from webapp.previews.readers import chosen_project, hidden_from, project_in_view
from webapp.previews.submitting import submit, wait_briefly

_RECENT = 12


def _home(request: HttpRequest, project: Project, status: int = 200, **extra: object) -> HttpResponse:
    hidden = hidden_from(visitor(request))
    built = Preview.objects.filter(pr__isnull=False, current__isnull=False).exclude(project__in=hidden)
    if project.slug != DEFAULT_PROJECT:  # the front page lists every project's
        built = built.filter(project=project)
    if not project.knows_languages:
        refresh_if_stale(project)
    recent = built.select_related("project", "current")
    latest = recent.order_by("-asked_at").values_list("pk", flat=True)[:_RECENT]
    context = {
        "project": project,
        "has_example": has_built_in_projects(),
        "projects": Project.objects.exclude(pk__in=hidden),
        "recent": recent.filter(pk__in=list(latest))
        .annotate(page_count=Count("current__pages"))
        .order_by("-asked_at"),
    }
    return render(request, "previews/home.html", context | extra, status=status)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if settings.WORKING_TREE:
        return redirect(get_object_or_404(Preview, pr=settings.WORKING_TREE.PULL_REQUEST))
    project = project_in_view(request)
    return _home(request, project) if project else render(request, "previews/no_projects.html")


def open_pull_request(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("previews:home")
    project, typed = chosen_project(request, request.POST.get("project")), request.POST.get("pr", "")
    try:
        preview = submit(project, parse_number(typed, project.github_repo))
    except InputError as error:
        return _home(request, project, status=400, typed=typed, failure=error.failure)
    wait_briefly(preview)  # or the workspace would open at the commit before a push
    return redirect(preview)


@require_safe
def shared_paste(request: HttpRequest, project: str, paste_id: str) -> HttpResponse:
    paste = get_object_or_404(Paste, project__slug=project, pk=paste_id)
    return render(request, "previews/paste.html", {"project": paste.project, "paste": paste})
