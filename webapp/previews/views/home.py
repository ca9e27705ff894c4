"""The home page, where a visitor names a pull request or pastes text."""

import re

from django.conf import settings
from django.db.models import Count, Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from builder.core.errors import InputError
from builder.sources import parse_refs
from webapp.accounts.access import visitor
from webapp.previews.code_projects import code_project, find_pull_request_named
from webapp.previews.default_branch import refresh_if_stale
from webapp.previews.models import FETCHED, Page, Paste, Preview, Project
from webapp.previews.projects import DEFAULT_PROJECT, has_built_in_projects
from webapp.previews.readers import chosen_project, hidden_from, project_in_view, require_reader
from webapp.previews.submitting import submit, submit_refs, wait_briefly

_RECENT = 12
_LIKE_A_REF = re.compile(
    r"^\s*(?:v[0-9]|[\w.-]+(?:/[\w./-]+|\.\.\S+)\s*$|https?://\S+/(?:tree|compare|releases/tag)/)"
)


def _home(request: HttpRequest, project: Project, status: int = 200, **extra: object) -> HttpResponse:
    hidden = hidden_from(visitor(request))
    built = Preview.objects.filter(FETCHED, current__isnull=False).exclude(project__in=hidden)
    # Most code PRs change no page.
    built = built.filter(Q(project__code_of=None) | Exists(Page.objects.filter(revision=OuterRef("current"))))
    if project.slug != DEFAULT_PROJECT:  # the front page lists every project's
        built = built.filter(Q(project=project) | Q(project__code_of=project))
    if not project.knows_languages:
        refresh_if_stale(project)
    recent = built.select_related("project", "current")
    latest = recent.order_by("-asked_at").values_list("pk", flat=True)[:_RECENT]
    context = {
        "project": project,
        "has_example": has_built_in_projects(),
        "projects": Project.objects.filter(code_of=None).exclude(pk__in=hidden),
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


def _submit(request: HttpRequest, project: Project, typed: str, kind: str, against: str) -> Preview:
    if kind == "branch":
        return submit_refs(project, parse_refs(typed, against, project.github_repo))
    try:
        owner, number = find_pull_request_named(code_project(project) if kind == "code" else project, typed)
    except InputError as error:
        # Any other word is more likely a slip than a branch, and is told so at once.
        is_a_ref = _LIKE_A_REF.search(typed[:500]) or typed.strip() == project.branch != ""
        if is_a_ref and not kind and error.failure.code == "bad-pr":
            return submit_refs(project, parse_refs(typed, repository=project.github_repo))
        raise
    return submit(require_reader(request, owner), number, is_opened=True)


def open_pull_request(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("previews:home")
    project = chosen_project(request, request.POST.get("project")).docs
    typed, kind, against = (request.POST.get(name, "") for name in ("pr", "kind", "against"))
    try:
        preview = _submit(request, project, typed, kind, against)
    except InputError as error:
        return _home(
            request, project, status=400, typed=typed, kind=kind, against=against, failure=error.failure
        )
    wait_briefly(preview)  # or the workspace would open at the commit before a push
    return redirect(preview)


@require_safe
def shared_paste(request: HttpRequest, project: str, paste_id: str) -> HttpResponse:
    paste = get_object_or_404(Paste, project__slug=project, pk=paste_id)
    return render(request, "previews/paste.html", {"project": paste.project, "paste": paste})
