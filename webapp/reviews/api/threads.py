from dataclasses import asdict
from http import HTTPStatus
from typing import Annotated, Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router, Schema, Status
from pydantic import Field, StrictInt

from builder.core.messages import Message
from builder.markup import is_catalog
from builder.sources import checked_page_or_catalog, checked_path
from webapp.accounts.access import forbidden, signed_in, visitor
from webapp.previews.api import absolute
from webapp.previews.models import Preview, Revision
from webapp.reviews import threads
from webapp.reviews.api.lookup import find_preview, find_revision, writer
from webapp.reviews.entries import CatalogLines, locate_entry
from webapp.reviews.locating import Selection, locate, source_prefix
from webapp.reviews.models import Comment, Side, Thread
from webapp.reviews.placing import placements
from webapp.reviews.presenting import Json, may_delete, may_resolve, threads_json
from webapp.reviews.prose import checked_text
from webapp.reviews.sources import document_at, site_of
from webapp.reviews.suggestions import Suggested, render_suggestion

router = Router()
_CREATED = HTTPStatus.CREATED.value
Word = Annotated[str, Field(pattern=r"^[\w.-]{0,64}$")]


class CommentRequest(Schema):
    body: str = ""
    suggestion: str | None = None
    revision: str | None = None
    nonce: Word = ""

    @property
    def remark(self) -> threads.Remark:
        return threads.Remark(self.body, self.suggestion, self.nonce)


class Pointing(Schema):
    path: str
    line: StrictInt
    end_line: StrictInt | None = None
    quote: str | None = None
    prefix: str = ""
    side: Side = Side.HEAD
    revision: str | None = None

    def target_in(self, revision: Revision) -> threads.Target:
        path = (checked_path if revision.code_change else checked_page_or_catalog)(self.path)
        return threads.Target(path, self.line, self.end_line, self.quote or "", self.prefix, self.side)


class ThreadRequest(Pointing, CommentRequest):
    rule: Word = ""


class LocateRequest(Pointing):
    next_line: StrictInt | None = None


class ThreadResolution(Schema):
    resolved: bool
    revision: str | None = None


def _drawn(request: HttpRequest, revision: Revision, only: int | None = None) -> list[Json]:
    address = absolute(request, revision.preview.get_absolute_url())
    return threads_json(revision, visitor(request), address, only)


def _thread_json(request: HttpRequest, revision: Revision, thread_id: int) -> Json:
    if found := _drawn(request, revision, thread_id):
        return found[0]
    raise Http404


def _thread(preview: Preview, thread_id: int) -> Thread:
    thread = get_object_or_404(Thread, preview=preview, id=thread_id)  # a huge `pk` would overflow
    thread.preview = preview
    return thread


def _comment(preview: Preview, comment_id: int) -> Comment:
    comments = Comment.objects.select_related("thread__preview", "revision__preview__project")
    return get_object_or_404(comments, thread__preview=preview, pk=comment_id)


@router.get("/{key}/threads")
def list_threads(request: HttpRequest, key: str, revision: str | None = None) -> list[dict[str, Any]]:
    """Every thread, placed on the current revision."""
    preview = find_preview(key)
    return _drawn(request, find_revision(preview, revision)) if preview.find_revision() else []


@router.post("/{key}/threads", response={_CREATED: Json})
def start_thread(request: HttpRequest, key: str, body: ThreadRequest) -> Status[Json]:
    """A `suggestion` replaces the whole lines from `line` to `end_line`."""
    user, preview = writer(request), find_preview(key)
    revision = find_revision(preview, body.revision)
    comment = threads.start_thread(revision, body.target_in(revision), user, body.remark, rule=body.rule)
    return Status(_CREATED, _thread_json(request, revision, comment.thread_id))


@router.patch("/{key}/threads/{int:thread_id}")
def resolve_thread(request: HttpRequest, key: str, thread_id: int, body: ThreadResolution) -> Json:
    """Resolve or reopen."""
    user, preview = writer(request), find_preview(key)
    thread, revision = _thread(preview, thread_id), find_revision(preview, body.revision)
    if not may_resolve(list(thread.comments.all()), user):
        raise forbidden(
            Message("Only a reviewer, or someone who has written in this thread, can resolve or reopen it."),
        )
    threads.set_resolved(thread, body.resolved, user)
    return _thread_json(request, revision, thread_id)


@router.post("/{key}/threads/{int:thread_id}/comments", response={_CREATED: Json})
def reply(request: HttpRequest, key: str, thread_id: int, body: CommentRequest) -> Status[Json]:
    """Answers with the whole thread."""
    user, preview = writer(request), find_preview(key)
    thread, revision = _thread(preview, thread_id), find_revision(preview, body.revision)
    threads.reply(thread, user, body.remark, revision=revision)
    return Status(_CREATED, _thread_json(request, revision, thread_id))


@router.patch("/{key}/comments/{int:comment_id}")
def edit_comment(request: HttpRequest, key: str, comment_id: int, body: CommentRequest) -> Json:
    """Changes the fields that are given, and answers with the whole thread."""
    user, preview = writer(request), find_preview(key)
    comment, revision = _comment(preview, comment_id), find_revision(preview, body.revision)
    if not comment.is_by(user):
        raise forbidden(Message("Only its author can edit a comment."))
    fields: Json = {"body": comment.body, "suggestion": comment.suggestion} | body.model_dump(
        exclude_unset=True
    )
    threads.edit_comment(comment, threads.Remark(fields["body"], fields["suggestion"]))
    return _thread_json(request, revision, comment.thread_id)


@router.delete("/{key}/comments/{int:comment_id}", response={HTTPStatus.NO_CONTENT.value: None})
def delete_comment(request: HttpRequest, key: str, comment_id: int) -> Status[None]:
    user, comment = writer(request), _comment(find_preview(key), comment_id)
    if not may_delete(comment, user):
        raise forbidden(Message("Only its author or an admin can delete a comment."))
    threads.delete_comment(comment, user)
    return Status(HTTPStatus.NO_CONTENT.value, None)


@router.get("/{key}/comments/{int:comment_id}/rendered")
def rendered_suggestion(request: HttpRequest, key: str, comment_id: int) -> dict[str, str]:
    """The blocks of the page that a suggestion changes."""
    comment = _comment(find_preview(key), comment_id)
    revision = comment.revision
    place = placements(revision, [comment.thread]).get(comment.thread_id)
    if comment.suggestion is None or place is None:
        raise Http404
    suggested = Suggested(
        revision.site_ref, revision.site_path, place.path, place.line, place.end_line, comment.suggestion
    )
    return {"html": render_suggestion.call(suggested, retry=False)}


@router.post("/{key}/locate")
def locate_selection(request: HttpRequest, key: str, body: LocateRequest) -> Json:
    """The source lines of text selected on the page. The request's lines are its blocks' `data-line`."""
    signed_in(request)
    revision = find_revision(find_preview(key), body.revision)
    target = body.target_in(revision)
    document = document_at(revision, target.path, target.side)
    last_block = target.end_line or target.line
    document.check_lines(target.line, last_block)
    asked = CatalogLines(site_of(revision, target.side), document.path, target.line, last_block)
    if is_catalog(document.path) and (entry := locate_entry.call(asked, seconds=60)):
        source = document.excerpt(entry.line, entry.end_line)
        return asdict(entry) | {"source": source, "docstring": None, "prefix": target.prefix}
    selection = Selection(target.line, last_block, body.next_line, checked_text(target.quote), target.prefix)
    lines = locate(document.lines, selection)
    place = {"line": lines[0], "end_line": lines[1], "source": document.excerpt(*lines)}
    return place | {
        "docstring": document.docstring(*lines),
        "prefix": source_prefix(document.lines, selection),
    }
