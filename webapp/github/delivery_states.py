"""What has reached GitHub and what has not, for the JSON of comments, of reviews and of the pull request."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver

from builder.core.messages import Message
from webapp.accounts.models import User
from webapp.github.credentials import is_connected
from webapp.github.errors import Restricted
from webapp.github.models import CommentCopy, OutboxEntry, ReviewCopy, ThreadCopy
from webapp.github.outbox import entry_ran, try_again
from webapp.github.people import NOT_AUTHORIZED
from webapp.github.reviews_out import send_review
from webapp.github.threads_out import is_edited, send_thread, state_is_unsent
from webapp.previews.models import Preview, Revision
from webapp.reviews.models import Activity, Comment, Review
from webapp.reviews.presenting import Json, comment_fields, review_fields
from webapp.wording import language

Caveat, Place = ReviewCopy.Caveat, CommentCopy.Place
_CAVEATS: dict[str, Message] = {
    Caveat.BOT: Message("Galley's account posted it."),
    Caveat.OWN_PULL: Message("Nobody can judge their own pull request."),
    Caveat.COMMIT_GONE: Message("Its commit has left the pull request."),
    Caveat.OVERTAKEN: Message("A later verdict arrived first."),
}


def unfinished_entries(preview: Preview) -> QuerySet[OutboxEntry]:
    reviews = ReviewCopy.objects.filter(review__preview=preview).values("review")
    threads = ThreadCopy.objects.filter(pull=preview.pk).values("pk")
    own = Q(kind=send_review.name, subject__in=reviews) | Q(kind=send_thread.name, subject__in=threads)
    return OutboxEntry.objects.filter(own).exclude(state=OutboxEntry.State.DONE)


def send_what_awaited_authorization() -> None:
    kinds, codes = (send_review.name, send_thread.name), (NOT_AUTHORIZED, Restricted.CODE)
    try_again(OutboxEntry.objects.filter(kind__in=kinds, stored_failure__code__in=codes))


def _entries(preview: Preview) -> dict[tuple[str, int], OutboxEntry]:
    return {(each.kind, each.subject): each for each in unfinished_entries(preview)}


def _progress(entry: OutboxEntry | None) -> str:
    """The delivery state of something that has not reached GitHub yet."""
    if not (entry and entry.failure and entry.is_given_up):
        return "sending"
    return "unauthorized" if entry.failure.code == NOT_AUTHORIZED else "failed"


def _error(entry: OutboxEntry | None, *states: str | None) -> str | None:
    failure = entry.failure if entry and {"sending", "failed"} & set(states) else None
    return failure.message.say(language()) if failure else None


def _state(copy: CommentCopy, comment: Comment, entry: OutboxEntry | None) -> str:
    sent = copy.thread.review
    if copy.place == Place.UNSENT and not copy.opens_thread and sent and not sent.delivered:
        return "sending" if _progress(entry) == "sending" else "awaiting-thread"
    if copy.place == Place.UNSENT or (copy.place == Place.LINE and is_edited(copy, comment)):
        return _progress(entry)
    if copy.place == Place.SUMMARY:
        return "in-summary" if not is_edited(copy, comment) else _progress(entry) if entry else "edited-since"
    return "removed" if copy.place == Place.REMOVED else "imported" if copy.imported else "delivered"


@comment_fields
def delivery(revision: Revision, comments: Sequence[Comment], viewer: User | None) -> dict[int, Json]:
    preview = revision.preview
    if not comments or preview.pr is None or not is_connected(preview.project):
        return {}
    copies = CommentCopy.objects.filter(thread__pull=preview.pk).select_related("thread__review")
    by_comment, entries = {copy.comment_id: copy for copy in copies}, _entries(preview)
    first_of = {comment.thread_id: comment for comment in reversed(comments)}

    def fields(comment: Comment) -> Json:
        if (copy := by_comment.get(comment.pk)) is None:
            waits = first_of[comment.thread_id].review_id is None
            state = "held" if comment.review_id is None else "awaiting-thread" if waits else "not-sent"
            nothing = {"url": None, "error": None, "resolving": None}
            return {"state": state, "by_bot": False, "resolving_refused": False, **nothing}
        thread = copy.thread
        entry = entries.get((send_review.name, thread.review.review_id)) if thread.review else None
        entry = entry or entries.get((send_thread.name, thread.pk))
        state, resolving = _state(copy, comment, entry), None
        if state_is_unsent(thread, comment.thread):
            resolving = "refused" if thread.resolving_refused else _progress(entry)
        return {
            "state": state,
            "url": copy.url or None,
            "error": _error(entry, state, resolving),
            "by_bot": state in ("delivered", "in-summary") and copy.speaker_id is None,
            "resolving": resolving,
            "resolving_refused": resolving == "refused",
        }

    return {comment.pk: {"github": fields(comment)} for comment in comments}


@review_fields
def review_delivery(preview: Preview, reviews: Sequence[Review], viewer: User | None) -> dict[int, Json]:
    if not reviews or preview.pr is None or not is_connected(preview.project):
        return {}
    copies = {each.review_id: each for each in ReviewCopy.objects.filter(review__preview=preview)}
    entries = _entries(preview)

    def fields(review: Review) -> Json | None:
        if (sent := copies.get(review.pk)) is None:
            only_replies = review.verdict == "comment" and not review.body
            return None if only_replies else {"state": "not-sent", "url": None, "error": None}
        entry, arrived = (
            entries.get((send_review.name, review.pk)),
            sent.delivered and not sent.summary_edited,
        )
        state = _progress(entry) if not arrived else "as-comment" if sent.caveat else "delivered"
        held_back = state in ("unauthorized", "failed") and sent.own_name_only and not sent.url
        return {
            "state": state,
            "url": sent.url or None,
            "error": _CAVEATS[sent.caveat].say(language()) if state == "as-comment" else _error(entry, state),
            "is_own": review.is_by(viewer),
            "can_send_through_bot": held_back and review.is_by(viewer),
        }

    return {review.pk: {"github": fields(review)} for review in reviews}


def deletions_left(preview: Preview, user: User) -> QuerySet[CommentCopy]:
    """Comments that this person deleted here, and that are still on GitHub."""
    deleted = CommentCopy.objects.filter(thread__pull=preview.pk, comment=None, deleted_by=user)
    return deleted.filter(place__in=(Place.LINE, Place.SUMMARY))


def pull_request_delivery(preview: Preview, user: User) -> Json:
    entries = _entries(preview)
    failed = next((each for each in entries.values() if _progress(each) == "failed"), None)
    left = [
        {"id": copy.pk, "url": copy.url, "unauthorized": _progress(entry) == "unauthorized"}
        for copy in deletions_left(preview, user)
        if (entry := entries.get((send_thread.name, copy.thread_id))) is None or entry.is_given_up
    ]
    stuck = [each.subject for each in entries.values() if each.kind == send_thread.name and each.is_given_up]
    own = ThreadCopy.objects.filter(pull=preview.pk, resolver=user).select_related("thread")
    unsent_states = own.filter(Q(resolving_refused=True) | Q(pk__in=stuck))
    return {
        "on_the_way": sum(not each.is_given_up for each in entries.values()),
        "undelivered": _error(failed, "failed"),
        "states_not_sent": [
            each.thread_id for each in unsent_states if each.thread and state_is_unsent(each, each.thread)
        ],
        "left_on_github": left,
    }


@receiver(entry_ran)
def tell_open_pages(entry: OutboxEntry, **_: Any) -> None:
    if entry.kind == send_review.name:
        for review in Review.objects.filter(pk=entry.subject):
            Activity.note(review.preview_id)
    elif entry.kind == send_thread.name:
        for thread in ThreadCopy.objects.filter(pk=entry.subject):
            Activity.note(thread.pull_id)
