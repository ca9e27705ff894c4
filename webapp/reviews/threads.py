"""Every write to a thread. Who may do what is the caller's question.

`author` and `by` are a User, or the name of someone with no account. From a job, pass `in_worker=True`.
The functions that take it may wait for a worker, so a web request must not call them in a transaction.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from http import HTTPStatus
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.markup import is_catalog
from webapp.accounts.models import User
from webapp.failures import Refusal
from webapp.previews.models import Blob, Revision
from webapp.reviews import signals
from webapp.reviews.entries import CatalogLines, fit_to_catalog
from webapp.reviews.models import GALLEY, Activity, Anchor, Comment, Placement, Side, Thread
from webapp.reviews.placing import placement_in, placements
from webapp.reviews.prose import as_html, checked_body, checked_suggestion, checked_text
from webapp.reviews.sources import CommentedFile, document_at, run

Author = User | str
_PREFIX = 2000


@dataclass(frozen=True)
class Target:
    path: str
    line: int
    end_line: int | None = None
    quote: str = ""
    prefix: str = ""
    side: str = Side.HEAD


@dataclass(frozen=True)
class Remark:
    body: str
    suggestion: str | None = None  # replaces the thread's whole lines
    nonce: str = ""
    written_at: datetime | None = None  # of a comment that was written elsewhere

    def fields(self) -> dict[str, Any]:
        body = checked_body(self.body)
        suggestion = None if self.suggestion is None else checked_suggestion(self.suggestion)
        if not body and suggestion is None:
            raise InputError("empty-comment", Message("Write something first."))
        return {"body": body, "html": as_html(body), "suggestion": suggestion}


def authorship(author: Author, origin: str) -> dict[str, Any]:
    who = {"user": author} if isinstance(author, User) else {"outside_name": author[:200]}
    return who | {"origin": origin}


def fasten(anchor: Anchor, revision: Revision, document: CommentedFile, target: Target) -> Placement:
    """Save a new thread or dismissal on its text, in the caller's transaction."""
    anchor.line, anchor.end_line = target.line, target.end_line or target.line
    document.check_lines(anchor.line, anchor.end_line)
    anchor.preview, anchor.revision, anchor.side = revision.preview, revision, target.side
    anchor.path, anchor.page = document.path, document.page
    anchor.quote, anchor.prefix = checked_text(target.quote), checked_text(target.prefix[-_PREFIX:])
    anchor.excerpt = document.excerpt(anchor.line, anchor.end_line)
    anchor.text_id = Blob.keep(document.text.encode())
    anchor.save()
    placement = placement_in(document, anchor, revision, anchor.line, anchor.end_line)
    placement.save()
    return placement


def _replaced(thread: Thread, placement: Placement | None) -> str:
    if thread.side == Side.BASE or placement is None or placement.outdated:
        raise Refusal(
            HTTPStatus.CONFLICT,
            "nothing-to-replace",
            Message("These lines are not in this revision, so there is nothing for a suggestion to replace."),
        )
    return placement.excerpt


def _announce(comment: Comment, opens_thread: bool) -> Comment:
    Activity.note(comment.thread.preview_id)
    signals.comment_added.send(Comment, comment=comment, opens_thread=opens_thread, origin=comment.origin)
    return comment


def _new_fields(revision: Revision, author: Author, remark: Remark, origin: str) -> dict[str, Any]:
    facts = {"revision": revision, "nonce": remark.nonce, "created_at": remark.written_at or timezone.now()}
    return facts | remark.fields() | authorship(author, origin)


def _once(store: Callable[[], Comment], where: Q, remark: Remark, fields: dict[str, Any]) -> Comment:
    """A request whose answer is lost or late is sent again, perhaps edited. The later text stands."""
    with transaction.atomic():
        if not (remark.nonce and (user := fields.get("user"))):
            return store()
        User.objects.select_for_update(no_key=True).get(pk=user.pk)  # the other try may be under way
        stored = Comment.objects.filter(where, user=user, nonce=remark.nonce).first()
        if stored is None:
            return store()
    if stored.created_at <= fields["created_at"]:
        edit_comment(stored, remark)
    return stored


def _fitted(remark: Remark, revision: Revision, lines: Target | Placement | None, in_worker: bool) -> Remark:
    """With a suggestion for a gettext catalog written as that file's lines."""
    if remark.suggestion is None or lines is None or not is_catalog(lines.path):
        return remark
    span = lines.line, lines.end_line or lines.line
    asked = CatalogLines(revision.site_ref, lines.path, *span, checked_suggestion(remark.suggestion))
    return replace(remark, suggestion=run(fit_to_catalog, asked, in_worker))


def _fitted_to_thread(remark: Remark, revision: Revision, thread: Thread, in_worker: bool) -> Remark:
    if remark.suggestion is None or thread.side == Side.BASE or not is_catalog(thread.path):
        return remark
    placement = placements(revision, [thread], in_worker).get(thread.pk)
    return _fitted(remark, revision, None if placement and placement.outdated else placement, in_worker)


def start_thread(
    revision: Revision,
    target: Target,
    author: Author,
    remark: Remark,
    *,
    rule: str = "",
    origin: str = GALLEY,
    in_worker: bool = False,
) -> Comment:
    """The first comment of the new thread."""
    fields = _new_fields(revision, author, remark, origin)  # dated before any wait for a worker
    document = document_at(revision, target.path, target.side, in_worker)
    if origin == GALLEY and target.side == Side.HEAD:  # what was written on GitHub stays as it is there
        document.check_lines(target.line, target.end_line or target.line)
        remark = _fitted(remark, revision, target, in_worker)
        fields |= remark.fields()

    def store() -> Comment:
        thread = Thread(rule=rule)
        placement = fasten(thread, revision, document, target)
        replaces = "" if remark.suggestion is None else _replaced(thread, placement)
        return _announce(thread.comments.create(replaces=replaces, **fields), opens_thread=True)

    return _once(store, Q(thread__preview=revision.preview_id, thread__path=document.path), remark, fields)


def _replaced_in(revision: Revision, thread: Thread, remark: Remark, in_worker: bool) -> str:
    if remark.suggestion is None:
        return ""
    return _replaced(thread, placements(revision, [thread], in_worker).get(thread.pk))


def reply(
    thread: Thread,
    author: Author,
    remark: Remark,
    *,
    revision: Revision | None = None,
    origin: str = GALLEY,
    in_worker: bool = False,
) -> Comment:
    revision = revision or thread.preview.current or thread.revision
    fields = _new_fields(revision, author, remark, origin)
    if origin == GALLEY:
        remark = _fitted_to_thread(remark, revision, thread, in_worker)
        fields |= remark.fields()
    replaces = _replaced_in(revision, thread, remark, in_worker)

    def store() -> Comment:
        if not Thread.objects.select_for_update().filter(pk=thread.pk).exists():
            raise InputError("not-found", Message("This thread has been deleted."))
        return _announce(thread.comments.create(replaces=replaces, **fields), opens_thread=False)

    return _once(store, Q(thread=thread), remark, fields)


def edit_comment(comment: Comment, remark: Remark, *, origin: str = GALLEY, in_worker: bool = False) -> None:
    if origin == GALLEY and remark.suggestion != comment.suggestion:
        remark = _fitted_to_thread(remark, comment.revision, comment.thread, in_worker)
    fields = remark.fields()
    if all(getattr(comment, name) == value for name, value in fields.items()):
        return
    replaces = _replaced_in(comment.revision, comment.thread, remark, in_worker)
    fields |= {"replaces": replaces, "edited_at": remark.written_at or timezone.now()}
    with transaction.atomic():
        if Comment.objects.filter(pk=comment.pk).update(**fields):
            comment.refresh_from_db(fields=list(fields))
            Activity.note(comment.thread.preview_id)
            signals.comment_edited.send(Comment, comment=comment, origin=origin)


@transaction.atomic
def delete_comment(comment: Comment, by: Author, *, origin: str = GALLEY) -> None:
    """Others' replies stay. The thread goes with its last comment."""
    thread = Thread.objects.select_for_update().filter(pk=comment.thread_id).first()
    if thread is None:
        return
    signals.comment_deleted.send(Comment, comment=comment, by=by, origin=origin)
    comment.delete()
    Activity.note(thread.preview_id)
    if not thread.comments.exists():
        thread.delete()


@transaction.atomic
def set_resolved(thread: Thread, resolved: bool, by: Author, *, origin: str = GALLEY) -> None:
    """Nothing is sent if it is so already."""
    name = str(by)[:200] if resolved else ""
    if Thread.objects.filter(pk=thread.pk, resolved=not resolved).update(resolved=resolved, resolved_by=name):
        thread.resolved, thread.resolved_by = resolved, name
        Activity.note(thread.preview_id)
        signal = signals.thread_resolved if resolved else signals.thread_reopened
        signal.send(Thread, thread=thread, by=by, origin=origin)
