"""Once a thread is on GitHub, its replies, edits, deletions and resolved state follow at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any

from django.dispatch import receiver

from builder.core.messages import Message
from webapp.accounts.models import User
from webapp.failures import Refusal
from webapp.github import remarks
from webapp.github.audience import Audience
from webapp.github.client import Client
from webapp.github.credentials import is_connected
from webapp.github.discussion import (
    copy_of,
    find_review,
    note_posted,
    pull_path,
    read_comments,
    read_reviews,
    read_states,
    rewrite_section,
    set_state,
)
from webapp.github.errors import Refused, Restricted
from webapp.github.models import CommentCopy, Pull, ReviewCopy, ThreadCopy
from webapp.github.outbox import FOR_A_PERSON, outbox_task
from webapp.github.people import on_behalf
from webapp.previews.models import Project
from webapp.reviews import signals
from webapp.reviews.models import GALLEY, Comment, Thread
from webapp.reviews.placing import placements

Place = CommentCopy.Place
_DELETED = Message("Deleted", context="a comment")


def _lines_there(thread: Thread, sent: ReviewCopy | None) -> str | None:
    """GitHub applies any suggestion in a thread to the lines that it was opened on there."""
    if sent is None:
        return thread.excerpt
    place = placements(sent.review.revision, [thread], in_worker=True).get(thread.pk)
    return place.excerpt if place else None


def _body(copy: CommentCopy, comment: Comment) -> str:
    applicable = comment.replaces == _lines_there(comment.thread, copy.thread.review)
    return remarks.line_comment(copy, comment, copy.speaker_id is not None, applicable)


def _summary_entry(comment: Comment, as_author: bool, room: int) -> str:
    place = placements(comment.revision, [comment.thread], in_worker=True).get(comment.thread_id)
    return remarks.summary_entry(comment, place, as_author, room)


def _send_reply(copy: CommentCopy, comment: Comment, client: Client, speaker: User | None) -> None:
    """A thread that is only in a review's body cannot be replied to, so the reply is a review of its own."""
    thread, pull = copy.thread, copy.thread.pull
    living = {each["id"]: each.get("in_reply_to_id") or each["id"] for each in read_comments(client, pull)}
    copy.refresh_from_db()
    if copy.remote_id:
        return
    root = next((living[each.remote_id] for each in thread.comments.all() if each.remote_id in living), None)
    posted = None if root else find_review(read_reviews(client, pull), copy)
    if not (posted and copy.local_digest):
        copy.change(speaker=speaker, local_digest=remarks.local_digest(comment))
    if root:
        path = f"{pull_path(pull)}/comments/{root}/replies"
        note_posted(copy, client.write_review("POST", path, {"body": _body(copy, comment)}))
        return
    entry = remarks.section(copy, _summary_entry(comment, bool(speaker), remarks.ROOM))
    signed = [] if speaker else [remarks.signature(Audience.of(comment.thread.preview.project), comment)]
    body = "\n\n".join([remarks.marker(copy), *signed, entry])
    posted = posted or client.write_review(
        "POST", f"{pull_path(pull)}/reviews", {"event": "COMMENT", "body": body}
    )
    copy.change(place=Place.SUMMARY, url=posted["html_url"])


def _change_on_line(copy: CommentCopy, client: Client, _: User | None) -> None:
    path = f"/repos/{copy.thread.pull.preview.project.github_repo}/pulls/comments/{copy.remote_id}"
    try:
        if comment := copy.comment:
            posted = client.write_review("PATCH", path, {"body": _body(copy, comment)})
            digests = remarks.local_digest(comment), remarks.remote_digest(posted["body"])
            copy.change(local_digest=digests[0], remote_digest=digests[1])
            return
        client.write_review("DELETE", path)
    except Refused as refusal:
        if not refusal.is_missing:
            raise
    copy.change(place=Place.REMOVED)


def _change_in_summary(copy: CommentCopy, client: Client, speaker: User | None) -> None:
    pull = copy.thread.pull
    if (comment := copy.comment) is None:
        deleted = f"*{Audience.of(pull.preview.project).say(_DELETED)}*"
        if rewrite_section(client, pull, copy, lambda room: deleted):
            copy.change(place=Place.REMOVED)
    elif rewrite_section(client, pull, copy, partial(_summary_entry, comment, speaker is not None)):
        copy.change(local_digest=remarks.local_digest(comment))


def _look_for_deleted(copy: CommentCopy, client: Client, _: User | None) -> None:
    """Find on GitHub a comment that was deleted here while it was being sent."""
    read_comments(client, copy.thread.pull)
    copy.refresh_from_db()
    if copy.place == Place.UNSENT:
        holder = find_review(read_reviews(client, copy.thread.pull), copy)
        copy.change(
            place=Place.SUMMARY if holder else Place.REMOVED, url=holder["html_url"] if holder else ""
        )


def _send_state(thread: ThreadCopy, resolved: bool, client: Client, _: User | None) -> None:
    try:
        state = read_states(client, thread.pull, read_comments(client, thread.pull)).get(thread.root_id or 0)
        if state and state["isResolved"] != resolved:
            set_state(client, state["id"], resolved)
    except Refused as refusal:
        if refusal.status != HTTPStatus.FORBIDDEN:
            raise
        thread.change(resolving_refused=True)
    else:
        thread.change(resolved=resolved)


def state_is_unsent(copy: ThreadCopy, thread: Thread) -> bool:
    """GitHub has no state for what stands only in a review's body."""
    return copy.root_id is not None and thread.resolved != copy.resolved


def is_edited(copy: CommentCopy, comment: Comment) -> bool:
    return copy.local_digest != remarks.local_digest(comment)


@outbox_task("send_thread", FOR_A_PERSON)
def send_thread(project: Project, thread_id: int) -> None:
    """Replies go first and in order. One that cannot be sent holds up only its author's later ones."""
    thread = ThreadCopy.objects.filter(pk=thread_id).exclude(review__delivered=False).first()
    if thread is None:
        return
    own = thread.comments.filter(imported=False)
    refusals: dict[int | None, Exception] = {}  # by user

    @contextmanager
    def noting_refusal(user_id: int | None) -> Iterator[None]:
        try:
            yield
        except (Refused, Restricted, Refusal) as refusal:
            refusals.setdefault(user_id, refusal)

    for copy in own.filter(place=Place.UNSENT):
        if (comment := copy.comment) and comment.user_id not in refusals:
            with noting_refusal(comment.user_id):
                on_behalf(project, comment.user, partial(_send_reply, copy, comment))
        elif comment is None and copy.local_digest:
            with noting_refusal(copy.speaker_id):
                on_behalf(project, copy.speaker, partial(_look_for_deleted, copy))
    thread.refresh_from_db()
    if thread.thread and state_is_unsent(thread, thread.thread) and not thread.resolving_refused:
        with noting_refusal(thread.resolver_id):
            on_behalf(project, thread.resolver, partial(_send_state, thread, thread.thread.resolved))
    for copy in own.filter(place__in=(Place.LINE, Place.SUMMARY)):
        if copy.comment is None or is_edited(copy, copy.comment):
            send = _change_on_line if copy.place == Place.LINE else _change_in_summary
            with noting_refusal(copy.speaker_id):
                on_behalf(project, copy.speaker, partial(send, copy), or_bot=copy.speaker is None)
    if refusals:  # GitHub's own first, since it may pass on another try
        raise max(refusals.values(), key=lambda each: isinstance(each, Refused))


def _copy_to_update(thread: Thread, origin: str) -> ThreadCopy | None:
    if origin != GALLEY or not is_connected(thread.preview.project):
        return None
    copy = ThreadCopy.objects.filter(thread=thread).first()
    if copy:
        send_thread.want(thread.preview.project, copy.pk)
    return copy


@receiver(signals.comment_added)
def queue_reply(comment: Comment, origin: str, **_: Any) -> None:
    if thread := _copy_to_update(comment.thread, origin):
        copy_of(comment, thread)


@receiver(signals.comment_edited)
def queue_edit(comment: Comment, origin: str, **_: Any) -> None:
    _copy_to_update(comment.thread, origin)


def _release_replies(question: Comment) -> None:
    """Submitted replies have waited for this held comment, which will now never be sent."""
    preview, (first, *replies) = question.thread.preview, question.thread.comments.all()
    if first != question or question.review_id or not (replies and replies[0].review_id):
        return
    if preview.pr is not None and is_connected(preview.project):
        pull = Pull.objects.get_or_create(preview=preview)[0]
        thread = ThreadCopy.objects.create(thread=question.thread, pull=pull)
        for reply in replies:
            copy_of(reply, thread)
        send_thread.want(preview.project, thread.pk)


@receiver(signals.comment_deleted)
def queue_deletion(comment: Comment, by: User | str, origin: str, **_: Any) -> None:
    if _copy_to_update(comment.thread, origin):
        CommentCopy.objects.filter(comment=comment).update(deleted_by=by if isinstance(by, User) else None)
    elif origin == GALLEY:
        _release_replies(comment)


@receiver([signals.thread_resolved, signals.thread_reopened])
def queue_state(thread: Thread, by: User | str, origin: str, **_: Any) -> None:
    if copy := _copy_to_update(thread, origin):
        copy.change(resolver=by if isinstance(by, User) else None, resolving_refused=False)
