"""A draft as a whole: starting, history, updating, sharing and finishing."""

from http import HTTPStatus
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from ninja import Router, Schema, Status
from pydantic import AfterValidator, Field, StrictInt

from builder.core.errors import GalleyError
from builder.core.text import FORMATS
from builder.drafting import Template
from builder.sources import checked_text
from webapp import wording
from webapp.accounts.access import visitor
from webapp.accounts.limits import limit
from webapp.drafts import editing, finishing, sharing, starting, suggestions, updating, versions
from webapp.drafts.access import drafts_of, own_draft, readable_draft, remember
from webapp.drafts.api.shapes import draft_json
from webapp.drafts.models import Draft
from webapp.previews.api import findings_json
from webapp.previews.readers import chosen_project
from webapp.previews.views.workspace import known_preview

router = Router()
Line = Annotated[
    str, Field(max_length=1000), AfterValidator(lambda text: checked_text(text, settings.LIMITS))
]


class PageRequest(Schema):
    """A template with its `name`, or pasted `source`, or only the `path` of a page to open."""

    template: Line | None = None
    name: Line = ""
    counterpart: Line = ""
    title: Line = ""
    source: str | None = None
    path: Line | None = None
    docname: Line = ""  # which of its pages to open, where `path` is a catalog
    format: Literal["rst", "md", "ipynb"] | None = None

    def add_to(self, request: HttpRequest, draft: Draft) -> dict[str, Any]:
        path, notice = self.path, None
        if self.template:
            template = Template(self.template, self.name, self.counterpart, self.title)
            started = starting.add_from_template(draft, template)
            path, notice = started.path, started.notice and started.notice.say(wording.language())
        elif self.source is not None:
            path = starting.add_paste(draft, self.source, path or "", FORMATS.get(f".{self.format}"))
        answer = draft_json(request, draft) | {"path": path, "notice": notice}
        query = urlencode({"path": path} | ({"docname": self.docname} if self.docname else {}))
        return answer | {"url": f"{answer['url']}?{query}"} if path else answer


class DraftRequest(PageRequest):
    project: str | None = None
    pr: StrictInt | str | None = None
    code_pr: StrictInt | str | None = None
    copy_of: Annotated[str, Field(pattern="^[0-9a-f]{1,20}$")] | None = None  # from a shared draft's address


class AddPage(PageRequest):
    version: StrictInt


class Versioned(Schema):
    version: StrictInt


class Restore(Versioned):
    number: Annotated[StrictInt, Field(ge=0, lt=2**31)]


class Aside(Schema):
    path: str
    source: str


class Title(Schema):
    title: Line


def current_draft(request: HttpRequest, draft_id: str, version: int) -> Draft:
    draft = own_draft(request, draft_id)
    versions.check_version(draft, version)
    return draft


@router.post("/drafts", response={HTTPStatus.CREATED.value: dict[str, Any]})
def start_draft(request: HttpRequest, response: HttpResponse, body: DraftRequest) -> Status[dict[str, Any]]:
    """Without an account, the draft's id is the key to it."""
    limit(request, "build")
    project = chosen_project(request, body.project)
    if body.copy_of:
        shared = known_preview(project.slug, token=body.copy_of, draft__shared=True)
        draft = starting.copy_of(shared.draft, visitor(request))
    else:
        draft = starting.new_draft(project, visitor(request), body.pr, body.code_pr)
    try:
        answer = body.add_to(request, draft)
    except GalleyError:
        draft.delete()
        raise
    remember(request, response, draft)
    return Status(HTTPStatus.CREATED.value, answer)


@router.get("/drafts")
def list_drafts(request: HttpRequest) -> list[dict[str, Any]]:
    return [draft_json(request, draft) for draft in drafts_of(request)]


@router.get("/drafts/{draft_id}")
def get_draft(request: HttpRequest, draft_id: str) -> dict[str, Any]:
    return draft_json(request, own_draft(request, draft_id))


@router.patch("/drafts/{draft_id}")
def name_draft(request: HttpRequest, draft_id: str, body: Title) -> dict[str, Any]:
    draft = own_draft(request, draft_id)
    sharing.set_title(draft, " ".join(body.title.split())[:200])
    return draft_json(request, draft)


@router.delete("/drafts/{draft_id}")
def discard_draft(request: HttpRequest, draft_id: str) -> dict[str, Any]:
    """With its history, its shared preview and the comments there."""
    sharing.discard(own_draft(request, draft_id))
    return {}


@router.post("/drafts/{draft_id}/pages")
def add_page(request: HttpRequest, draft_id: str, body: AddPage) -> dict[str, Any]:
    return body.add_to(request, current_draft(request, draft_id, body.version))


@router.get("/drafts/{draft_id}/history")
def history(request: HttpRequest, draft_id: str) -> list[dict[str, Any]]:
    rows = own_draft(request, draft_id).versions.values("number", "action", "path", "base", "saved_at")
    return [dict(row) for row in rows]


@router.post("/drafts/{draft_id}/history")
def set_aside(request: HttpRequest, draft_id: str, body: Aside) -> dict[str, Any]:
    """Keep a page's text in the history only, as when another tab's text is taken in its place."""
    draft = own_draft(request, draft_id)
    limit(request, "render")
    editing.set_aside(draft, body.path, body.source)
    return draft_json(request, draft)


@router.delete("/drafts/{draft_id}/history")
def clear_history(request: HttpRequest, draft_id: str) -> dict[str, Any]:
    """Forget every version but the present one, to make room."""
    draft = own_draft(request, draft_id)
    versions.clear_history(draft)
    return draft_json(request, draft)


@router.post("/drafts/{draft_id}/restore")
def restore(request: HttpRequest, draft_id: str, body: Restore) -> dict[str, Any]:
    draft = current_draft(request, draft_id, body.version)
    versions.restore(draft, body.number)
    return draft_json(request, draft)


@router.get("/drafts/{draft_id}/base")
def look_at_base(request: HttpRequest, draft_id: str) -> dict[str, Any]:
    draft = own_draft(request, draft_id)
    newest = updating.newest_base(draft)
    return {"base": draft.base, "newest": newest.commit, "moved": updating.has_moved(draft, newest)}


@router.post("/drafts/{draft_id}/update")
def update(request: HttpRequest, draft_id: str, body: Versioned) -> dict[str, Any]:
    """Merge the draft onto the newest commit of its branch or pull request."""
    draft = current_draft(request, draft_id, body.version)
    updating.update(draft)
    return draft_json(request, draft)


@router.put("/drafts/{draft_id}/share")
def share(request: HttpRequest, draft_id: str) -> dict[str, Any]:
    draft = own_draft(request, draft_id)
    sharing.share(draft)
    return draft_json(request, draft)


@router.delete("/drafts/{draft_id}/share")
def stop_sharing(request: HttpRequest, draft_id: str) -> dict[str, Any]:
    draft = own_draft(request, draft_id)
    sharing.stop_sharing(draft)
    return draft_json(request, draft)


@router.post("/drafts/{draft_id}/suggestions/{int:comment_id}")
def accept_suggestion(request: HttpRequest, draft_id: str, comment_id: int) -> dict[str, Any]:
    """Make the change that a comment on the shared draft suggests, and resolve its thread."""
    draft = own_draft(request, draft_id)
    path = suggestions.accept(draft, comment_id)
    return draft_json(request, draft) | {"path": path}


@router.get("/drafts/{draft_id}/summary")
def summary(request: HttpRequest, draft_id: str) -> dict[str, Any]:
    """The diff, and the findings of every page and of the change as a whole."""
    checked = finishing.summary(own_draft(request, draft_id))
    return {"diff": checked.diff, "findings": findings_json(checked.findings)}


def _download(data: bytes, kind: str, name: str) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, name) or "",
        "Cache-Control": "no-store",
    }
    return HttpResponse(data, kind, headers=headers)


@router.get("/drafts/{draft_id}/patch")
def patch(request: HttpRequest, draft_id: str) -> HttpResponse:
    """For `git apply` on the draft's base. It is empty while nothing differs."""
    draft = readable_draft(request, draft_id)
    return _download(finishing.patch(draft), "text/x-diff; charset=utf-8", f"draft-on-{draft.base[:7]}.patch")


@router.get("/drafts/{draft_id}/archive")
def archive(request: HttpRequest, draft_id: str) -> HttpResponse:
    draft = readable_draft(request, draft_id)
    limit(request, "build")
    return _download(finishing.archive(draft), "application/zip", f"draft-on-{draft.base[:7]}.zip")
