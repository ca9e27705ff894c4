"""The review workspace of a pull request."""

from collections import defaultdict
from dataclasses import replace
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import Count, Q
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseNotFound,
    HttpResponseRedirect,
    JsonResponse,
)
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import patch_vary_headers
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from builder.core.findings import Finding
from builder.core.messages import Message
from builder.sources import Change, ChangeKind, checked_page_or_catalog, checked_path
from webapp import wording
from webapp.accounts.access import visitor, with_role
from webapp.accounts.models import Role
from webapp.jobs.models import Worker
from webapp.previews.building import count_findings
from webapp.previews.choices import parse_choice
from webapp.previews.comparing import Compare, View
from webapp.previews.first_view import first_to_show, opens_beside_its_past
from webapp.previews.fixes import Fixes, fixes_patch
from webapp.previews.host_names import site_url
from webapp.previews.models import Page, Preview, Revision, Status
from webapp.previews.projects import find_project
from webapp.previews.shelving import revive
from webapp.previews.submitting import (
    find_pull_request,
    finds_a_push,
    preview_for_visitor,
    submit,
    wait_briefly,
)
from webapp.previews.trusting import approve
from webapp.previews.views.sheet import chosen_line, chosen_pair, chosen_view, sheet_context
from webapp.previews.working_tree import build_failure, page_in_hand
from webapp.wording import say

_NOTHING_TO_FIX = {
    True: Message("None of the findings that this pull request brings in has an automatic fix."),
    False: Message("None of the findings on this pull request's pages has an automatic fix."),
}


def _revision(preview: Preview, head: str | None) -> Revision | None:
    if not head:
        return None
    revision = preview.find_revision(head) if head.isalnum() else None
    if revision is None and not finds_a_push(preview):
        raise Http404
    return revision or _revision(preview, head)


def progress_of(preview: Preview, shown: Revision | None = None) -> dict[str, Any]:
    """`stage` changes whenever a page that shows this preview, or its revision `shown`, is out of date."""
    revision = shown or preview.current
    status = revision.status if revision and revision != preview.current else preview.status
    pages = Page.objects.filter(revision=revision).aggregate(
        all=Count("pk"), built=Count("pk", Q(built=True))
    )
    stage = f"{status} {preview.own.newest_head} {preview.current_id} {revision and revision.build}"
    if settings.WORKING_TREE and (failure := build_failure(preview.project)):
        stage += f" {failure.message.en}"
    return {
        "status": status,
        "stage": stage,
        "topic": f"preview:{preview.token or preview.pk}",
        "revision": preview.current_id,
        "base": revision.base if revision else "",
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


def _site_path(preview: Preview, revision: Revision) -> str:
    return preview.site_path if revision == preview.current else revision.site_path


def _sheet(
    request: HttpRequest, preview: Preview, revision: Revision, pages: list[Page], findings: list[Finding]
) -> dict[str, Any]:
    docname, line = request.GET.get("docname", ""), chosen_line(request)
    if typed := request.GET.get("path") or (settings.WORKING_TREE and page_in_hand(preview.project, pages)):
        same_path = [each for each in pages if each.path == typed]
        # A link may be from before the page was moved.
        same_path = same_path or [each for each in pages if each.base_path == typed]
        page = next((each for each in same_path if each.docname == docname), next(iter(same_path), None))
    elif (page := first_to_show(pages)) is None:
        return {}
    is_code = bool(revision.code_change)
    path = page.path if page else (checked_path if is_code else checked_page_or_catalog)(typed or "")
    if is_code and not page:  # a file of code, whose findings are stored with the pages that it makes
        findings = revision.all_findings()
    change = page.change if page else Change(path, ChangeKind.AFFECTED, path)
    change = replace(change, docname=docname) if docname or line else change
    against = _revision(preview, request.GET.get("against"))
    about_the_edit = page and opens_beside_its_past(page)
    view = chosen_view(request, View.VERSIONS if against or about_the_edit else View.LANGUAGES)
    if is_code and view is View.SOURCE:
        view = View.LANGUAGES
    compare = Compare(
        revision.site_ref,
        revision.base_ref,
        change,
        view,
        _site_path(preview, revision),
        against.site_ref if against else None,
        chosen_pair(request, preview.project),
        line,
    )
    sheet: dict[str, Any] = sheet_context(preview.project, compare, findings) | {
        "page": page,
        "against": against,
    }
    if sheet.get("url"):
        sheet["url"] = site_url(request, preview.project, sheet["url"])
    return sheet


def show_workspace(request: HttpRequest, preview: Preview) -> HttpResponse:
    named = _revision(preview, request.GET.get("revision"))
    revision = named or preview.current
    context: dict[str, Any] = {"project": preview.project, "preview": preview, "revision": revision}
    if revision is None:
        return render(request, "previews/waiting.html", context | {"progress": progress_of(preview)})
    revive(revision)
    revision.preview = preview.own
    findings = revision.change_findings
    pages, loose_findings = _listed_pages(revision, findings)
    context |= {
        "pages": pages,
        "revisions": preview.own.revisions.only("head", "created_at", "preview"),
        "site_path": site_url(request, preview.project, _site_path(preview, revision)),
        "sheet": _sheet(request, preview, revision, pages, findings),
    }
    template = "previews/workspace.html"
    if settings.WORKING_TREE:
        template = "previews/working_tree.html"
        context |= {"build_failure": build_failure(preview.project), "revisions": ()}
    if request.headers.get("Galley-Part") == "sheet":
        response = render(request, "previews/sheet.html", context)
    else:
        unconfined = Worker.objects.alive().exclude(missing_confinement="").first()
        context |= {
            "progress": progress_of(preview, named),
            "named": named,
            "may_approve": preview.pr and (user := visitor(request)) and user.has_role(Role.REVIEWER),
            "loose_findings": loose_findings,
            "unconfined": unconfined,
        }
        response = render(request, template, context)
    patch_vary_headers(response, ["Galley-Part"])
    return response


@require_safe
def pull_request(request: HttpRequest, project: str, pr: int, choice: str = "") -> HttpResponse:
    preview = preview_for_visitor(find_project(project), pr, *parse_choice(choice), is_opened=not request.GET)
    if preview.current_id is None:
        wait_briefly(preview)
    return show_workspace(request, preview)


@require_POST
def resubmit(request: HttpRequest, project: str, pr: int, choice: str = "") -> HttpResponse:
    commit, code_pr = parse_choice(choice)
    typed = request.POST["code_pr"].strip() if "code_pr" in request.POST else code_pr
    return back_to(request, submit(find_project(project), pr, commit, typed))


def back_to(request: HttpRequest, preview: Preview) -> HttpResponse:
    """The page that the visitor asked for: `next`, or a page and view of the workspace."""
    if url_has_allowed_host_and_scheme(back := request.POST.get("next", ""), None) and back.startswith("/"):
        return HttpResponseRedirect(back)
    place = urlencode(
        {name: request.GET[name] for name in ("path", "docname", "view") if request.GET.get(name)}
    )
    return HttpResponseRedirect(preview.get_absolute_url() + (place and f"?{place}"))


@require_POST
def approve_code(request: HttpRequest, project: str, pr: int) -> HttpResponse:
    reviewer = with_role(request, Role.REVIEWER)
    name = "" if "withdraw" in request.POST else reviewer.username
    preview = approve(_known_pull_request(project, pr, ""), request.POST.get("head", ""), name)
    place = urlencode(
        {name: request.GET[name] for name in ("path", "docname", "view") if request.GET.get(name)}
    )
    return HttpResponseRedirect(preview.get_absolute_url() + (place and f"?{place}"))


def known_preview(project: str, **key: object) -> Preview:
    return get_object_or_404(
        Preview.objects.select_related("project", "current"), project__slug=project, **key
    )


@require_safe
def shared(request: HttpRequest, project: str, token: str) -> HttpResponse:
    return show_workspace(request, known_preview(project, token=token))


def _known_pull_request(project: str, pr: int, choice: str) -> Preview:
    if (preview := find_pull_request(find_project(project), pr, *parse_choice(choice))) is None:
        raise Http404
    return preview


def state_of(request: HttpRequest, preview: Preview) -> HttpResponse:
    head = request.GET.get("revision", "")
    return JsonResponse(progress_of(preview, preview.find_revision(head) if head.isalnum() else None))


@require_safe
def state(request: HttpRequest, project: str, pr: int, choice: str = "") -> HttpResponse:
    return state_of(request, _known_pull_request(project, pr, choice))


@require_safe
def shared_state(request: HttpRequest, project: str, token: str) -> HttpResponse:
    return state_of(request, known_preview(project, token=token))


def _nothing_to_fix(
    request: HttpRequest, preview: Preview, revision: Revision, only_new: bool
) -> HttpResponse:
    """The answer when there is nothing to fix.

    It is an error status, so that no script applies it as a patch.
    """
    message = _NOTHING_TO_FIX[only_new]
    if "text/html" not in request.headers.get("Accept", ""):
        said = say("Nothing to fix.") + f" {message.say(wording.language())}\n"
        return HttpResponseNotFound(said, "text/plain; charset=utf-8")
    context = {"project": preview.project, "preview": preview, "revision": revision, "message": message}
    return render(request, "previews/nothing_to_fix.html", context, status=HTTPStatus.NOT_FOUND)


@require_safe
def fixes(request: HttpRequest, project: str, pr: int, choice: str = "") -> HttpResponse:
    return patch_of(request, _known_pull_request(project, pr, choice))


def patch_of(request: HttpRequest, preview: Preview) -> HttpResponse:
    only_new = request.GET.get("only") == "new"
    revision = _revision(preview, request.GET.get("revision")) or preview.current
    revive(revision)
    if revision is None or revision.status != Status.READY:
        return redirect(preview)
    if not (patch := fixes_patch.call(Fixes(revision.pk, revision.build, only_new), seconds=120)):
        return _nothing_to_fix(request, preview, revision, only_new)
    name = f"pr-{preview.pr}" if preview.pr else "branch"
    disposition = content_disposition_header(True, f"{name}-{revision.head[:7]}-fixes.patch") or ""
    return HttpResponse(patch, "text/x-diff; charset=utf-8", headers={"Content-Disposition": disposition})
