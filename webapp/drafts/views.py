from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from builder.drafting import read_diff
from builder.site import macro_keywords
from builder.sources import parse_number
from webapp.drafts import finishing
from webapp.drafts.access import drafts_of, find_draft, may_edit, own_draft
from webapp.drafts.api.shapes import draft_json
from webapp.previews.projects import find_project


@require_safe
@never_cache
def start(request: HttpRequest, project: str) -> HttpResponse:
    """With a `path` it is "Edit this page". Following a link makes no draft; the page's script does."""
    found = find_project(project)
    drafts, path, token = drafts_of(request), request.GET.get("path", ""), request.GET.get("shared", "")
    pr = parse_number(request.GET["pr"]) if request.GET.get("pr") else None
    docname = request.GET.get("docname", "")  # which of its pages, where the path is a catalog
    opening = urlencode({"path": path} | ({"docname": docname} if docname else {}))
    if token.isalnum() and (own := drafts.filter(preview__token=token).first()):
        return redirect(f"{own.get_absolute_url()}?{opening}")
    context = {"project": found, "path": path, "pr": pr, "shared": token, "drafts": drafts}
    context |= {"docname": docname, "opening": opening}
    context["code_pr"] = request.GET.get("code_pr", "")
    context["into"] = request.GET.get("into", "")  # a language that lacks the page
    if path:
        context["drafts"] = drafts.none() if token or context["into"] else drafts.filter(project=found, pr=pr)
    return render(request, "drafts/edit_page.html" if path else "drafts/start.html", context)


@require_safe
@never_cache
def editor(request: HttpRequest, project: str, draft_id: str) -> HttpResponse:
    draft = find_draft(draft_id)
    if draft.shared and draft.preview and not may_edit(request, draft):
        return redirect(draft.preview)
    draft = own_draft(request, draft_id)
    macros = macro_keywords(draft.project.load_profile())
    data = draft_json(request, draft) | {"picture_bytes": settings.LIMITS.picture_bytes, "macros": macros}
    return render(request, "drafts/editor.html", {"project": draft.project, "draft": draft, "data": data})


@require_safe
@never_cache
def finish(request: HttpRequest, project: str, draft_id: str) -> HttpResponse:
    draft = own_draft(request, draft_id)
    summary = finishing.summary(draft)
    context = {
        "project": draft.project,
        "draft": draft,
        "data": draft_json(request, draft),
        "diffs": read_diff(summary.diff),
        "findings": [each for each in summary.findings if each.new],
        "older": sum(not each.new for each in summary.findings),
    }
    return render(request, "drafts/finish.html", context)
