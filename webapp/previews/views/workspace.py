"""The review workspace of a pull request."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import patch_vary_headers
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from builder.findings import Finding
from builder.pasting import checked_page_path
from builder.sources.changes import Change, ChangeKind
from webapp.jobs.models import Worker
from webapp.previews.building import count_findings, revive
from webapp.previews.comparing import Compare, View
from webapp.previews.fixes import Fixes, fixes_patch
from webapp.previews.models import Page, Preview, Revision, Status
from webapp.previews.projects import find_project
from webapp.previews.submitting import finds_a_push, preview_for_visitor, submit
from webapp.previews.views.sheet import chosen_view, sheet_context


def _revision(preview: Preview, head: str | None) -> Revision | None:
    if not head:
        return None
    revision = next((each for each in preview.revisions.all() if each.head.startswith(head)), None)
    if revision is None and not finds_a_push(preview):
        raise Http404
    return revision or _revision(preview, head)


def progress_of(preview: Preview) -> dict[str, Any]:
    """`stage` changes whenever a page that shows this preview ought to be drawn again."""
    revision = preview.current
    pages = Page.objects.filter(revision=revision).aggregate(
        all=Count("pk"), built=Count("pk", Q(built=True))
    )
    return {
        "status": preview.status,
        "stage": f"{preview.status} {revision and revision.pk} {revision and revision.build}",
        "revision": revision and revision.pk,
        "fetching": preview.project.fetch_progress,
        "pages": pages["all"],
        "built": pages["built"],
    }


def _listed_pages(revision: Revision, about_the_change: list[Finding]) -> tuple[list[Page], list[Finding]]:
    """The pages with their counts, and the findings about the change that belong to none of them."""
    by_path = defaultdict(list)
    for finding in about_the_change:
        by_path[finding.path].append(finding)
    pages = list(revision.pages.defer("stored_findings"))
    for page in pages:
        counts = count_findings(by_path.pop(page.path, []))
        counts.update(page.counts)
        page.counts = dict(counts)
    return pages, [finding for findings in by_path.values() for finding in findings]


def _first_to_show(pages: list[Page]) -> Page | None:
    """A new page is usually the point of a pull request, and the edit to an index only follows from it."""
    order: dict[str, int] = {ChangeKind.ADDED: 0, ChangeKind.DELETED: 2, ChangeKind.AFFECTED: 3}
    return min(pages, key=lambda page: order.get(page.kind, 1), default=None)


def _sheet(
    request: HttpRequest, revision: Revision, pages: list[Page], findings: list[Finding]
) -> dict[str, Any]:
    if typed := request.GET.get("path"):
        page = next((each for each in pages if each.path == typed), None)
    elif (page := _first_to_show(pages)) is None:
        return {}
    path = page.path if page else checked_page_path(typed or "")
    change = page.change if page else Change(path, ChangeKind.AFFECTED, path)
    against = _revision(revision.preview, request.GET.get("against"))
    about_the_edit = page and page.kind != ChangeKind.ADDED and (page.long or not page.counterpart_address)
    view = chosen_view(request, View.VERSIONS if against or about_the_edit else View.LANGUAGES)
    compare = Compare(
        revision.site_ref,
        revision.base_ref,
        change,
        view,
        revision.site_path,
        against.site_ref if against else None,
    )
    return sheet_context(compare, findings) | {"page": page, "against": against}


def show_workspace(request: HttpRequest, preview: Preview) -> HttpResponse:
    revision = _revision(preview, request.GET.get("revision")) or preview.current
    context: dict[str, Any] = {"project": preview.project, "preview": preview, "revision": revision}
    if revision is None:
        return render(request, "previews/waiting.html", context | {"progress": progress_of(preview)})
    revive(revision)
    revision.preview = preview
    findings = revision.change_findings
    pages, loose_findings = _listed_pages(revision, findings)
    context |= {
        "pages": pages,
        "revisions": preview.revisions.only("head", "created_at", "preview"),
        "sheet": _sheet(request, revision, pages, findings),
    }
    if request.headers.get("Galley-Part") == "sheet":
        response = render(request, "previews/sheet.html", context)
    else:
        unconfined = Worker.objects.alive().exclude(missing_confinement="").first()
        context |= {
            "progress": progress_of(preview),
            "loose_findings": loose_findings,
            "unconfined": unconfined,
        }
        response = render(request, "previews/workspace.html", context)
    patch_vary_headers(response, ["Galley-Part"])
    return response


@require_safe
def pull_request(request: HttpRequest, project: str, pr: int) -> HttpResponse:
    return show_workspace(request, preview_for_visitor(find_project(project), pr))


@require_POST
def resubmit(request: HttpRequest, project: str, pr: int) -> HttpResponse:
    code_pr = request.POST["code_pr"].strip() if "code_pr" in request.POST else None
    return redirect(submit(find_project(project), pr, code_pr=code_pr))


def known_preview(project: str, **key: object) -> Preview:
    return get_object_or_404(
        Preview.objects.select_related("project", "current"), project__slug=project, **key
    )


@require_safe
def shared(request: HttpRequest, project: str, token: str) -> HttpResponse:
    return show_workspace(request, known_preview(project, token=token))


@require_safe
def state(request: HttpRequest, project: str, **key: object) -> HttpResponse:
    return JsonResponse(progress_of(known_preview(project, **key)))


@require_safe
def fixes(request: HttpRequest, project: str, pr: int) -> HttpResponse:
    preview = known_preview(project, pr=pr)
    revision = _revision(preview, request.GET.get("revision")) or preview.current
    revive(revision)
    if revision is None or revision.status != Status.READY:
        return redirect(preview)
    patch = fixes_patch.call(
        Fixes(revision.pk, revision.build, request.GET.get("only") == "new"), seconds=120
    )
    disposition = content_disposition_header(True, f"pr-{pr}-{revision.head[:7]}-fixes.patch") or ""
    return HttpResponse(patch, "text/x-diff; charset=utf-8", headers={"Content-Disposition": disposition})
