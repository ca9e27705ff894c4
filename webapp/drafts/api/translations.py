"""The entries of a draft's gettext catalogs."""

from dataclasses import asdict
from typing import Annotated, Any

from django.conf import settings
from django.http import HttpRequest
from ninja import Router, Schema
from pydantic import AfterValidator, StrictInt

from builder.sources import checked_text
from webapp.accounts.limits import limit
from webapp.drafts import translating
from webapp.drafts.access import own_draft
from webapp.drafts.api.drafts import Line
from webapp.drafts.api.editor import Text
from webapp.drafts.api.shapes import draft_json

router = Router()
Words = Annotated[str, AfterValidator(lambda text: checked_text(text, settings.LIMITS))]


class EntryRequest(Text):
    msgid: Words
    msgstr: Words | None = None


class Translation(Schema):
    path: str
    docname: Line = ""
    msgid: Words
    msgstr: Words
    version: StrictInt


@router.post("/drafts/{draft_id}/entry")
def entry(request: HttpRequest, draft_id: str, body: EntryRequest) -> dict[str, Any]:
    """A passage's entry in `source` and, with a `msgstr`, the edits that translate it. Nothing is saved."""
    found, edits = translating.look_up(
        translating.Passage(body.typed(request, draft_id), body.msgid, body.msgstr)
    )
    return {"entry": found and asdict(found), "edits": list(map(asdict, edits))}


@router.put("/drafts/{draft_id}/translations")
def save_translation(request: HttpRequest, draft_id: str, body: Translation) -> dict[str, Any]:
    """Translate one passage. Its entry is no longer fuzzy, and no other byte of the catalog changes."""
    draft = own_draft(request, draft_id)
    limit(request, "render")
    saved = translating.save_translation(
        draft, body.path, body.docname, body.msgid, body.msgstr, body.version
    )
    return draft_json(request, draft) | {"blob": saved.blob}
