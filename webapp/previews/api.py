from dataclasses import replace
from http import HTTPStatus
from typing import Annotated, Any, Literal
from urllib.parse import quote

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import Field, StrictInt

from builder.core.errors import InputError
from builder.core.findings import Finding
from builder.core.messages import Message
from builder.core.text import Format
from builder.languages import ENGLISH, Language
from builder.sources import parse_refs
from webapp import wording
from webapp.accounts.access import with_role
from webapp.accounts.limits import limit
from webapp.accounts.models import Role
from webapp.jobs.clients import current_client
from webapp.jobs.waiting import place_in_line, wait_until
from webapp.previews import host_names, pastes
from webapp.previews.code_projects import code_project, find_pull_request_named
from webapp.previews.models import FETCHED, Paste, Preview, Project, Revision
from webapp.previews.readers import chosen_project, require_reader
from webapp.previews.shelving import revive
from webapp.previews.submitting import submit, submit_again, submit_refs
from webapp.previews.trusting import approve
from webapp.previews.typists import typist_of

router = Router(tags=["previews"])
_ENDED = ("ready", "failed")
_LONGEST_WAIT = 60  # seconds
_FORMATS = {"rst": Format.RST, "md": Format.MARKDOWN, "ipynb": Format.NOTEBOOK}
# The languages that a reader has picked, by code. Those that the project lacks are passed over.
Pair = Annotated[tuple[Annotated[str, Field(pattern="^[A-Za-z0-9_-]{0,20}$")], ...], Field(max_length=2)]


class PreviewRequest(Schema):
    pr: StrictInt | str | None = None
    ref: str | None = None
    against: str | None = None
    commit: str | None = None
    code_pr: StrictInt | str | None = None
    project: str | None = None


class CodeApproval(Schema):
    head: str


class RenderRequest(Schema):
    source: str
    path: str | None = None
    format: Literal["rst", "md", "ipynb"] | None = None
    project: str | None = None
    pair: Pair = ()

    def checked(self, request: HttpRequest) -> tuple[Project, pastes.Pasted]:
        project = chosen_project(request, self.project).docs
        kind = _FORMATS.get(self.format or "")
        return project, replace(
            pastes.Pasted.checked(project, self.source, self.path or "", kind), pair=self.pair
        )


def absolute(request: HttpRequest, path: str) -> str:
    is_relative = path.startswith("/")
    return (
        settings.PUBLIC_URL + path
        if settings.PUBLIC_URL and is_relative
        else request.build_absolute_uri(path)
    )


def findings_json(findings: list[Finding]) -> list[dict[str, Any]]:
    language = wording.language()
    return [finding.as_json(language) for finding in findings]


def _pages_json(revision: Revision, site_url: str) -> list[dict[str, Any]]:
    rows = revision.pages.values_list("path", "kind", "address", "counterpart_address")
    return [
        {
            "path": path,
            "change": kind,
            "docname": address.partition("/")[2].removesuffix(".html"),
            "language": address.partition("/")[0],
            "url": site_url + quote(address),
            "counterpart_url": site_url + quote(counterpart) if counterpart else None,
        }
        for path, kind, address, counterpart in rows
    ]


def preview_json(request: HttpRequest, preview: Preview) -> dict[str, Any]:
    revision, failure = preview.current, preview.failure
    site_url = absolute(request, host_names.site_url(request, preview.project, preview.site_path))
    # While a large change builds, clients ask often, and its findings are still incomplete.
    complete = revision and revision.status != "building"
    return {
        "id": preview.pk,
        "project": preview.project.docs.slug,
        "pr": None if preview.project.code_of_id else preview.pr,
        "ref": preview.refs or None,
        "title": preview.title,
        "status": preview.status,
        "head": revision and revision.head,
        "base": revision and revision.base,
        "code_pr": preview.pr if preview.project.code_of_id else revision and revision.code_pr,
        "url": absolute(request, preview.get_absolute_url()),
        "site_url": site_url,
        "plain_site_url": absolute(request, preview.site_path),
        "code_approved_by": (revision and revision.approved_by) or None,
        "error": failure and {"code": failure.code, "message": failure.message.say(wording.language())},
        "notices": [each.as_json(wording.language()) for each in revision.notices]
        if complete and revision
        else [],
        "pages": _pages_json(revision, site_url) if revision else [],
        "findings": findings_json(revision.all_findings()) if revision and complete else [],
    }


def _submitted(request: HttpRequest, body: PreviewRequest) -> Preview:
    project = chosen_project(request, body.project)
    if body.ref is not None and body.pr is None and not (body.commit or body.code_pr):
        return submit_refs(project.docs, parse_refs(body.ref, body.against or "", project.docs.github_repo))
    if body.ref is not None or body.against or (body.pr is None and body.code_pr is None):
        raise InputError("bad-request", Message("Give either pr, code_pr, or ref with or without against."))
    if body.pr is None:
        owner, number = find_pull_request_named(code_project(project), body.code_pr or 0)
        return submit(require_reader(request, owner), number, body.commit or "")
    owner, number = find_pull_request_named(project, body.pr)
    return submit(require_reader(request, owner), number, body.commit or "", body.code_pr)


@router.post("/previews", response={HTTPStatus.ACCEPTED.value: dict[str, Any]})
def submit_preview(request: HttpRequest, body: PreviewRequest) -> Status[dict[str, Any]]:
    """Build the newest head of a pull request, a code PR, or a branch or tag.

    A pull request with `commit` or `code_pr` has an id of its own.
    """
    preview = _submitted(request, body)
    return Status(HTTPStatus.ACCEPTED.value, preview_json(request, preview))


@router.get("/previews/{int:preview_id}")
def get_preview(request: HttpRequest, preview_id: int, wait: float = 0) -> dict[str, Any]:
    """With `wait`, the answer comes when the build has ended, or else after so many seconds."""
    previews = Preview.with_choices.select_related("project", "current").filter(FETCHED)
    preview = get_object_or_404(previews, pk=preview_id)
    if preview.is_blank and preview.answered == preview.asked:
        preview = submit_again(preview)
    revive(preview.current)
    if wait > 0 and preview.status not in _ENDED:
        under_way = Preview.with_choices.under_way().filter(pk=preview_id)
        with place_in_line(current_client()) as check:
            topic = "preview", preview.choice_of_id or preview.pk
            wait_until(lambda: not under_way.exists(), topic, min(wait, _LONGEST_WAIT), check)
        preview = get_object_or_404(previews, pk=preview_id)
    return preview_json(request, preview)


def _pull_request(preview_id: int) -> Preview:
    return get_object_or_404(Preview.with_choices.filter(pr__isnull=False), pk=preview_id)


@router.post("/previews/{int:preview_id}/code-approval", response={HTTPStatus.ACCEPTED.value: dict[str, Any]})
def approve_code(request: HttpRequest, preview_id: int, body: CodeApproval) -> Status[dict[str, Any]]:
    """Allow the code of the commit `head` to run, and build it again. For reviewers."""
    reviewer = with_role(request, Role.REVIEWER)
    preview = approve(_pull_request(preview_id), body.head, reviewer.username)
    return Status(HTTPStatus.ACCEPTED.value, preview_json(request, preview))


@router.delete(
    "/previews/{int:preview_id}/code-approval/{head}", response={HTTPStatus.ACCEPTED.value: dict[str, Any]}
)
def withdraw_code_approval(request: HttpRequest, preview_id: int, head: str) -> Status[dict[str, Any]]:
    """Build the commit with the base branch's code again. For reviewers."""
    with_role(request, Role.REVIEWER)
    preview = approve(_pull_request(preview_id), head, "")
    return Status(HTTPStatus.ACCEPTED.value, preview_json(request, preview))


def _language_json(language: Language) -> dict[str, str]:
    return {
        "code": language.code,
        "name": language.name,
        "tag": language.tag,
        "direction": language.direction,
    }


def rendering_json(rendering: pastes.Rendering) -> dict[str, Any]:
    own, other, language = rendering.own, rendering.other, wording.language()
    english = next((each.html for each in (own, other) if each and each.language.base == ENGLISH.base), "")
    counterpart = other and {
        "language": other.language.code,
        "html": other.html or None,
        "notice": other.notice and other.notice.say(language),
        "origin": other.origin,
    }
    return {
        "html": own.html,
        "path": own.path,
        "english_html": english or None,
        "findings": findings_json(rendering.findings),
        "format": rendering.format.removeprefix("."),
        "format_guessed": rendering.format_guessed,
        "language": own.language.code,
        "languages": [_language_json(each) for each in rendering.languages],
        "error": own.notice and own.notice.say(language),
        "counterpart": counterpart,
    }


@router.post("/render")
def render(request: HttpRequest, response: HttpResponse, body: RenderRequest) -> dict[str, Any]:
    """Render and lint one page's text."""
    project, pasted = body.checked(request)
    return rendering_json(pastes.render(project, replace(pasted, typist=typist_of(request, response))))


@router.post("/fix")
def fix(request: HttpRequest, body: RenderRequest) -> dict[str, str]:
    """The text with every automatic fix made."""
    return {
        "source": pastes.fix_paste.call(body.checked(request)[1], seconds=settings.LIMITS.page_seconds + 30)
    }


@router.post("/pastes", response={HTTPStatus.CREATED.value: dict[str, str]})
def share_paste(request: HttpRequest, body: RenderRequest) -> Status[dict[str, str]]:
    """Keep a text under a link that cannot be guessed."""
    limit(request, "build")
    project, pasted = body.checked(request)
    paste = Paste.objects.create(
        project=project, source=pasted.text, path=pasted.path, format=body.format or ""
    )
    return Status(
        HTTPStatus.CREATED.value, {"id": paste.pk, "url": absolute(request, paste.get_absolute_url())}
    )
