"""The files of a draft."""

from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.http import HttpRequest
from ninja import Router, Schema
from pydantic import StrictInt

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.drafting import is_picture
from builder.sources import too_large
from webapp.accounts.limits import limit
from webapp.drafts import editing
from webapp.drafts.access import own_draft
from webapp.drafts.api.drafts import current_draft
from webapp.drafts.api.shapes import draft_json
from webapp.drafts.models import content
from webapp.storage import FILES

router = Router()
_FORM_BYTES = 10_000  # around the picture in a multipart body


class FileReference(Schema):
    path: str
    version: StrictInt


class Save(FileReference):
    source: str
    replaces: str | None = None  # the file's `blob` as last read, or ""; it then decides, and not `version`
    typing: bool = False  # a run of such saves is one entry in the history


class Rename(FileReference):
    new_path: str


@router.get("/drafts/{draft_id}/files")
def read_file(request: HttpRequest, draft_id: str, path: str) -> dict[str, Any]:
    """Any page or picture, changed or not. Text comes with LF endings and no byte order mark."""
    draft = own_draft(request, draft_id)
    path = editing.checked_path(draft, path)
    file = editing.existing_file(draft, path)
    answer = {"path": path, "blob": file.blob, "version": draft.version}
    if not is_picture(path):
        return answer | {"source": editing.text_of(path, file)}
    if file.blob and file.blob not in FILES:
        FILES.put(file.blob, content(file.blob) or b"")
    return answer | {"picture": f"/_files/{file.blob}/{quote(path.rpartition('/')[2])}"}


@router.put("/drafts/{draft_id}/files")
def save_file(request: HttpRequest, draft_id: str, body: Save) -> dict[str, Any]:
    """Add or edit a page. Untouched lines keep their bytes, whichever line endings are sent."""
    draft = own_draft(request, draft_id)
    limit(request, "render")
    saved = editing.save_text(draft, body.path, body.source, body.version, body.replaces, body.typing)
    return draft_json(request, draft) | {"blob": saved.blob}


@router.post("/drafts/{draft_id}/pictures")
def upload_picture(request: HttpRequest, draft_id: str, path: str, replace: bool = False) -> dict[str, Any]:
    """A multipart form with the picture as `file`. Without `replace`, a path that is taken gets a number."""
    draft, most = own_draft(request, draft_id), settings.LIMITS.picture_bytes
    limit(request, "build")
    if int(request.headers.get("Content-Length") or 0) > most + _FORM_BYTES:
        raise too_large(Message("The picture"), most)
    if "file" not in request.FILES:
        raise InputError("bad-request", Message("Send the picture as the form field “file”."))
    path = editing.add_picture(draft, path, request.FILES.getlist("file")[0].read(), replace)
    return draft_json(request, draft) | {"path": path}


@router.post("/drafts/{draft_id}/rename")
def rename_file(request: HttpRequest, draft_id: str, body: Rename) -> dict[str, Any]:
    draft = current_draft(request, draft_id, body.version)
    path = editing.rename(draft, body.path, body.new_path)
    return draft_json(request, draft) | {"path": path}


@router.post("/drafts/{draft_id}/delete")
def delete_file(request: HttpRequest, draft_id: str, body: FileReference) -> dict[str, Any]:
    draft = current_draft(request, draft_id, body.version)
    editing.delete(draft, body.path)
    return draft_json(request, draft)


@router.post("/drafts/{draft_id}/revert")
def revert_file(request: HttpRequest, draft_id: str, body: FileReference) -> dict[str, Any]:
    """Make the path as the base has it."""
    draft = current_draft(request, draft_id, body.version)
    editing.revert(draft, body.path)
    return draft_json(request, draft)
