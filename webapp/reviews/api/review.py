from dataclasses import asdict
from http import HTTPStatus
from typing import Literal

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from ninja import Router, Schema, Status
from pydantic import StrictInt

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.sources import ChangeKind, checked_path
from webapp.accounts.access import require_role, visitor
from webapp.accounts.models import Role, User
from webapp.previews.api import absolute
from webapp.previews.models import Revision
from webapp.reviews import dismissals, reviewing
from webapp.reviews.api.lookup import find_preview, find_revision, writer
from webapp.reviews.api.threads import Word
from webapp.reviews.exporting import as_markdown, export_json
from webapp.reviews.groups import groups_of
from webapp.reviews.models import Activity, Dismissal, Verdict
from webapp.reviews.presenting import Json, dismissal_json, review_json, reviews_json, threads_json
from webapp.reviews.updates import updated_pages

router = Router()


class ReviewRequest(Schema):
    verdict: Verdict
    body: str = ""
    revision: str | None = None
    nonce: Word = ""


class ViewedRequest(Schema):
    path: str = ""
    paths: list[str] = []  # in place of `path`, such as for a group
    viewed: bool = True
    revision: str | None = None


class DismissalRequest(Schema):
    path: str
    line: StrictInt
    column: StrictInt
    rule: str
    reason: str
    message: str | None = None  # in either language, where one rule has several findings at one place
    revision: str | None = None


def _since_last_review(revision: Revision, user: User) -> Json | None:
    last = revision.preview.reviews.filter(user=user).select_related("revision").last()
    if last is None or last.revision.head == revision.head:
        return None
    return {"revision": last.revision.head, "pages": updated_pages(last.revision, revision)}


@router.get("/{key}/review")
def review_state(request: HttpRequest, key: str, revision: str | None = None, seen: str = "") -> Json:
    """All that the workspace shows of the review. If `seen` is still the `version`, only that."""
    preview, user = find_preview(key), visitor(request)
    shown = find_revision(preview, revision)
    activity = Activity.objects.filter(preview=preview).values_list("count", flat=True).first()
    version = f"{activity or 0}-{shown.build[-12:]}-{shown.status}-{preview.newest_head[:12]}"
    if seen == version:
        return {"version": version}
    return {
        "version": version,
        "outdated": shown.is_outdated,
        "threads": threads_json(shown, user, absolute(request, preview.get_absolute_url())),
        "reviews": reviews_json(preview, user),
        "dismissed": [dismissal_json(*pair) for pair in dismissals.dismissed_findings(shown)],
        "viewed": reviewing.viewed_pages(shown, user) if user else [],
        "renamed": dict(shown.pages.filter(kind=ChangeKind.RENAMED).values_list("base_path", "path")),
        "since_last_review": user and _since_last_review(shown, user),
    }


@router.post("/{key}/reviews", response={HTTPStatus.CREATED.value: Json})
def submit_review(request: HttpRequest, key: str, body: ReviewRequest) -> Status[Json]:
    """Anyone with an account may comment; to approve or request changes takes a reviewer."""
    user = writer(request)
    if body.verdict != Verdict.COMMENT:
        require_role(user, Role.REVIEWER)
    revision = find_revision(find_preview(key), body.revision)
    review = reviewing.submit_review(revision, user, body.verdict, body.body, nonce=body.nonce)
    return Status(HTTPStatus.CREATED.value, review_json(review))


@router.put("/{key}/viewed")
def mark_viewed(request: HttpRequest, key: str, body: ViewedRequest) -> list[str]:
    """Answers with all the pages that the caller has viewed."""
    user, revision = writer(request), find_revision(find_preview(key), body.revision)
    paths = [checked_path(each) for each in body.paths or [body.path]]
    reviewing.set_viewed(revision, user, paths, body.viewed)
    return reviewing.viewed_pages(revision, user)


@router.get("/{key}/groups")
def page_groups(request: HttpRequest, key: str, revision: str | None = None) -> Json:
    """A large change's edited pages: the exceptions, and groups that have the same kind of edit."""
    return asdict(groups_of(find_revision(find_preview(key), revision)))


@router.post("/{key}/dismissals", response={HTTPStatus.CREATED.value: Json})
def dismiss_finding(request: HttpRequest, key: str, body: DismissalRequest) -> Status[Json]:
    user = require_role(writer(request), Role.REVIEWER)
    revision = find_revision(find_preview(key), body.revision)
    for finding in dismissals.findings_in(revision, {checked_path(body.path)}):
        here = (finding.line, finding.column, finding.rule) == (body.line, body.column, body.rule)
        if here and body.message in (None, *finding.message.stored().values()):
            dismissal = dismissals.dismiss(revision, finding, user, body.reason)
            return Status(HTTPStatus.CREATED.value, dismissal_json(finding, dismissal))
    raise InputError(
        "not-found",
        Message("The pages that this change edits have no such finding."),
    )


@router.delete("/{key}/dismissals/{int:dismissal_id}", response={HTTPStatus.NO_CONTENT.value: None})
def restore_finding(request: HttpRequest, key: str, dismissal_id: int) -> Status[None]:
    require_role(writer(request), Role.REVIEWER)
    dismissals.restore(get_object_or_404(Dismissal, preview=find_preview(key), id=dismissal_id))
    return Status(HTTPStatus.NO_CONTENT.value, None)


@router.get("/{key}/export")
def export_review(
    request: HttpRequest, key: str, format: Literal["md", "json"] = "json", revision: str | None = None
) -> HttpResponse:
    preview = find_preview(key)
    shown = find_revision(preview, revision)
    review = export_json(shown, visitor(request), absolute(request, preview.get_absolute_url()))
    name = f"review-{preview.pr or 'draft'}-{shown.head[:7]}.{format}"
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    if format == "md":
        return HttpResponse(as_markdown(review), "text/markdown; charset=utf-8", headers=headers)
    return JsonResponse(review, json_dumps_params={"ensure_ascii": False, "indent": 2}, headers=headers)
