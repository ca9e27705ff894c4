"""What the editor asks about text that need not be saved yet."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

from django.conf import settings
from django.http import HttpRequest
from ninja import Router, Schema
from pydantic import Field, StrictInt

from builder.core.text import Source
from builder.drafting import editor_text, fit_underline, realign_table
from builder.sources import checked_text
from webapp.accounts.limits import limit
from webapp.drafts import live
from webapp.drafts.access import own_draft
from webapp.drafts.api.drafts import Line
from webapp.drafts.updating import Sides, merge_tabs
from webapp.previews.api import Pair, rendering_json

router = Router()


class Text(Schema):
    path: str
    source: str
    docname: Line = ""  # which of its pages is meant, where the file is a catalog

    def typed(self, request: HttpRequest, draft_id: str) -> live.Typed:
        return live.Typed.checked(own_draft(request, draft_id), self.path, self.source, self.docname)


class Render(Text):
    counterpart_tag: Annotated[str, Field(pattern="^[0-9a-f]{0,64}$")] | None = None
    pair: Pair = ()
    lint: bool = True


class Fix(Text):
    older_too: bool = False


class Command(Text):
    command: Literal["fit-underline", "realign-table"]
    line: StrictInt


class Merge(Schema):
    ancestor: str
    mine: str
    theirs: str


def _seconds() -> float:
    return settings.LIMITS.page_seconds + 30


@router.post("/drafts/{draft_id}/render")
def render_in_draft(request: HttpRequest, draft_id: str, body: Render) -> dict[str, Any]:
    """As `/render`, among the draft's other files. What the draft or its PR brought in is `new`."""
    typed = replace(body.typed(request, draft_id), counterpart_tag=body.counterpart_tag or "", pair=body.pair)
    drawn = live.render_typed.call(replace(typed, lint=body.lint), _seconds())
    pages = {"docname": drawn.docname, "docnames": drawn.docnames}
    return rendering_json(drawn.rendering) | {"counterpart_tag": drawn.counterpart_tag} | pages


@router.post("/drafts/{draft_id}/fix")
def fix_in_draft(request: HttpRequest, draft_id: str, body: Fix) -> dict[str, str]:
    """Fixes the findings that are `new`, and with `older_too` the others as well."""
    typed = replace(body.typed(request, draft_id), older_too=body.older_too)
    return {"source": live.fix_typed.call(typed, _seconds())}


@router.get("/drafts/{draft_id}/names")
def names(request: HttpRequest, draft_id: str, path: str) -> dict[str, Any]:
    """What a page at `path` can refer to."""
    return asdict(live.list_names.call(Text(path=path, source="").typed(request, draft_id)))


@router.post("/drafts/{draft_id}/command")
def run_command(request: HttpRequest, draft_id: str, body: Command) -> dict[str, Any]:
    """The edits that it makes, in the shape of a finding's `fix`."""
    typed = body.typed(request, draft_id)
    limit(request, "build")
    text, kind = editor_text(typed.text), Source(typed.path, "").format
    edit = (
        fit_underline(text, body.line)
        if body.command == "fit-underline"
        else realign_table(text, body.line, kind)
    )
    return {"edits": [asdict(edit)]}


@router.post("/drafts/{draft_id}/merge")
def merge(request: HttpRequest, draft_id: str, body: Merge) -> dict[str, Any]:
    """Join two edits of one text."""
    own_draft(request, draft_id)
    sides = (checked_text(text, settings.LIMITS) for text in (body.ancestor, body.mine, body.theirs))
    source, conflicted = merge_tabs.call(Sides(*sides))
    return {"source": source, "conflicted": conflicted}
