"""The workspace of a branch or tag, and the ways into it and into a code PR's."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.views.decorators.http import require_POST, require_safe

from builder.sources import RefRange, parse_refs
from webapp.previews.code_projects import code_project
from webapp.previews.models import Preview, main_path
from webapp.previews.projects import find_project
from webapp.previews.submitting import refs_for_visitor, submit_refs, wait_briefly
from webapp.previews.views import workspace


def _refs(name: str) -> RefRange:
    """In an address, a tilde stands for each slash. No ref has one of its own."""
    return parse_refs(name.replace("~", "/"))


def _known(project: str, name: str) -> Preview:
    return workspace.known_preview(project, refs=str(_refs(name)))


@require_safe
def branch(request: HttpRequest, project: str, refs: str) -> HttpResponse:
    preview = refs_for_visitor(find_project(project).docs, _refs(refs))
    if preview.current_id is None:
        wait_briefly(preview)
    return workspace.show_workspace(request, preview)


@require_POST
def resubmit(request: HttpRequest, project: str, refs: str) -> HttpResponse:
    """With `against`, it leads to the same ref compared with that."""
    found, named = find_project(project).docs, _refs(refs)
    if "against" in request.POST:
        named = parse_refs(named.ref, request.POST["against"], found.github_repo)
    return workspace.back_to(request, submit_refs(found, named))


@require_safe
def state(request: HttpRequest, project: str, refs: str) -> HttpResponse:
    return workspace.state_of(request, _known(project, refs))


@require_safe
def fixes(request: HttpRequest, project: str, refs: str) -> HttpResponse:
    return workspace.patch_of(request, _known(project, refs))


@require_safe
def code_pull_request(request: HttpRequest, project: str, pr: int) -> HttpResponse:
    path = main_path("previews:workspace", code_project(find_project(project)).slug, pr)
    return HttpResponseRedirect(path + (f"?{request.GET.urlencode()}" if request.GET else ""))
