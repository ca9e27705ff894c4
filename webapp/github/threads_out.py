"""Once a thread is on GitHub, its replies, edits, deletions and resolved state follow at once."""

from http import HTTPStatus
from typing import Any

from django.dispatch import receiver

from webapp.accounts.models import User
from webapp.failures import Refusal
from webapp.github import remarks
from webapp.github.bot import bot
from webapp.github.credentials import is_connected
from webapp.github.discussion import (
    find_review,
    note_posted,
    pull_path,
    read_comments,
    read_states,
    set_state,
)
from webapp.github.errors import Refused
from webapp.github.models import CommentCopy, ReviewCopy, ThreadCopy
from webapp.github.outbox import FOR_A_PERSON, errand
from webapp.github.people import speaking_for
from webapp.previews.models import Project
from webapp.reviews import signals
from webapp.reviews.models import GALLEY, Comment, Thread
from webapp.reviews.placing import placements

Place = CommentCopy.Place


def _lines_there(thread: Thread, sent: ReviewCopy | None) -> str | None:
    """GitHub applies any suggestion in a thread to the lines that it was opened on there."""
    if sent is None:
        return thread.excerpt
    place = placements(sent.review.revision, [thread], in_worker=True).get(thread.pk)
    return place.excerpt if place else None


def _body(copy: CommentCopy, comment: Comment) -> str:
    applicable = comment.replaces == _lines_there(comment.thread, copy.thread.review)
    return remarks.line_comment(copy, comment, copy.speaker_id is not None, applicable)


def _send_reply(project: Project, thread: ThreadCopy, copy: CommentCopy, comment: Comment) -> None:
    """A thread that is only in a review's body cannot be replied to, so the reply is a review of its own."""
    pull = thread.pull
    with speaking_for(project, comment.user) as (client, speaker):
        living = {
            each["id"]: each.get("in_reply_to_id") or each["id"] for each in read_comments(client, pull)
        }
        copy.refresh_from_db()
        if copy.remote_id:
            return
        root = next(
            (living[each.remote_id] for each in thread.comments.all() if each.remote_id in living), None
        )
        posted = None if root else find_review(client, pull, copy.marker.hex)
        if not posted:
            copy.change(speaker=speaker, local_digest=remarks.local_digest(comment))
        if root:
            path = f"{pull_path(pull)}/comments/{root}/replies"
            note_posted(copy, client.write("POST", path, {"body": _body(copy, comment)}))
            return
        place = placements(comment.revision, [comment.thread], in_worker=True).get(comment.thread_id)
        parts = [remarks.marker(copy), *([] if speaker else [remarks.signature(comment)])]
        body = "\n\n".join([*parts, remarks.summary_entry(comment, place, bool(speaker))])
        posted = posted or client.write(
            "POST", f"{pull_path(pull)}/reviews", {"event": "COMMENT", "body": body}
        )
        copy.change(place=Place.SUMMARY, url=posted["html_url"])


def _send_change(project: Project, copy: CommentCopy) -> None:
    path = f"/repos/{project.github_repo}/pulls/comments/{copy.remote_id}"
    try:
        with speaking_for(project, copy.speaker, or_bot=copy.speaker is None) as (client, _):
            if comment := copy.comment:
                posted = client.write("PATCH", path, {"body": _body(copy, comment)})
                digests = remarks.local_digest(comment), remarks.remote_digest(posted["body"])
                copy.change(local_digest=digests[0], remote_digest=digests[1])
                return
            client.write("DELETE", path)
    except Refused as refusal:
        if not refusal.is_missing:
            raise
    copy.change(place=Place.REMOVED)


def _send_state(project: Project, thread: ThreadCopy, resolved: bool) -> None:
    reader = bot(project)
    state = read_states(reader, thread.pull, read_comments(reader, thread.pull)).get(thread.root_id or 0)
    try:
        if state and state["isResolved"] != resolved:
            with speaking_for(project, thread.resolver) as (client, _):
                set_state(client, state["id"], resolved)
    except (Refused, Refusal) as refusal:
        if isinstance(refusal, Refused) and refusal.status != HTTPStatus.FORBIDDEN:
            raise
        thread.change(resolving_refused=True)
    else:
        thread.change(resolved=resolved)


def is_edited(copy: CommentCopy, comment: Comment) -> bool:
    return copy.local_digest != remarks.local_digest(comment)


@errand(FOR_A_PERSON)
def send_thread(project: Project, thread_id: int) -> None:
    """Replies go first and in order. One that cannot be sent holds up only its author's later ones."""
    thread = ThreadCopy.objects.filter(pk=thread_id).exclude(review__delivered=False).first()
    if thread is None:
        return
    own = thread.comments.filter(imported=False)
    refusals: dict[int | None, Refused | Refusal] = {}  # by user
    for copy in own.filter(place=Place.UNSENT):
        if (comment := copy.comment) and comment.user_id not in refusals:
            try:
                _send_reply(project, thread, copy, comment)
            except (Refused, Refusal) as refusal:
                refusals[comment.user_id] = refusal
        elif comment is None and copy.local_digest:  # it may have arrived before it was deleted here
            read_comments(bot(project), thread.pull)
    thread.refresh_from_db()
    if (
        thread.thread
        and thread.root_id
        and thread.thread.resolved != thread.resolved
        and not thread.resolving_refused
    ):
        _send_state(project, thread, thread.thread.resolved)
    for copy in own.filter(place=Place.LINE):
        if copy.comment is None or is_edited(copy, copy.comment):
            try:
                _send_change(project, copy)
            except (Refused, Refusal) as refusal:
                refusals.setdefault(copy.speaker_id, refusal)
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
        thread.comments.create(comment=comment)


@receiver([signals.comment_edited, signals.comment_deleted])
def queue_change(comment: Comment, origin: str, **_: Any) -> None:
    _copy_to_update(comment.thread, origin)


@receiver([signals.thread_resolved, signals.thread_reopened])
def queue_state(thread: Thread, by: User | str, origin: str, **_: Any) -> None:
    if copy := _copy_to_update(thread, origin):
        copy.change(resolver=by if isinstance(by, User) else None, resolving_refused=False)
