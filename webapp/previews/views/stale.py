"""The stale passages of the pair of pages that a workspace shows."""

import re
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from builder.compare import text_diff
from builder.pipeline import Stale
from builder.sources import checked_page_path
from webapp.previews.default_branch import fetched
from webapp.previews.models import Preview, Project
from webapp.previews.projects import find_project
from webapp.previews.site_ref import SiteRef
from webapp.previews.stale import FindStale, find_stale

_WAIT_SECONDS = 2


def _passage_json(project: Project, stale: Stale) -> dict[str, Any]:
    passage, commit = stale.passage, stale.commit
    url = f"{project.github_url}/commit/{commit.id}" if project.github_repo and commit.id else None
    return {
        "kind": passage.kind,
        "lines": passage.lines,
        "translationLines": passage.translation_lines,
        "diff": text_diff(passage.before, passage.after),
        "commit": {"id": commit.id, "date": commit.date, "subject": commit.subject, "url": url},
    }


def _site(request: HttpRequest, project: Project) -> SiteRef:
    """The default branch, or a revision of the preview with this id. A shared draft needs its token."""
    key, head = request.GET.get("preview", ""), request.GET.get("revision", "")
    if not key:
        return fetched(project).site_ref
    if not re.fullmatch("[0-9a-zA-Z]{1,40}", key) or not re.fullmatch("[0-9a-zA-Z]*", head):
        raise Http404
    named = {"pk": key, "token": ""} if re.fullmatch("[0-9]{1,18}", key) else {"token": key}
    preview = get_object_or_404(Preview.with_choices, project=project, **named)
    if (revision := preview.find_revision(head) if head else preview.current) is None:
        raise Http404
    return revision.site_ref


@require_safe
def passages(request: HttpRequest, project: str) -> HttpResponse:
    found = find_project(project)
    one, other = sorted(checked_page_path(request.GET.get(name, "")) for name in ("path", "beside"))
    pair = find_stale.call(FindStale(_site(request, found), (one, other)), seconds=_WAIT_SECONDS)
    if pair is None:
        return JsonResponse({"passages": []})
    listed = [_passage_json(found, each) for each in pair.passages]
    return JsonResponse({"source": pair.source, "translation": pair.translation, "passages": listed})
