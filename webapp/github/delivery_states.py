"""Whether each comment has reached GitHub, for the comment's JSON."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.dispatch import receiver

from webapp.accounts.models import User
from webapp.github.credentials import is_connected
from webapp.github.models import CommentCopy, Errand, ReviewCopy, ThreadCopy
from webapp.github.outbox import errand_ran, try_again
from webapp.github.people import NOT_AUTHORIZED
from webapp.github.reviews_out import send_review
from webapp.github.threads_out import is_edited, send_thread
from webapp.previews.models import Preview, Revision
from webapp.reviews.models import Activity, Comment, Review
from webapp.reviews.presenting import Json, comment_fields
from webapp.wording import language

Place = CommentCopy.Place


def unfinished_errands(preview: Preview) -> QuerySet[Errand]:
    reviews = ReviewCopy.objects.filter(review__preview=preview).values("review")
    threads = ThreadCopy.objects.filter(pull=preview.pk).values("pk")
    own = Q(kind=send_review.name, subject__in=reviews) | Q(kind=send_thread.name, subject__in=threads)
    return Errand.objects.filter(own).exclude(state=Errand.State.DONE)


def send_what_awaited_authorization() -> None:
    kinds = (send_review.name, send_thread.name)
    try_again(Errand.objects.filter(kind__in=kinds, stored_failure__code=NOT_AUTHORIZED))


def _state(copy: CommentCopy, comment: Comment, errand: Errand | None) -> str:
    if copy.place == Place.UNSENT or (copy.place == Place.LINE and is_edited(copy, comment)):
        if not (errand and errand.failure and errand.state == Errand.State.FAILED):
            return "sending"
        return "unauthorized" if errand.failure.code == NOT_AUTHORIZED else "failed"
    if copy.place == Place.SUMMARY:
        return "edited-since" if is_edited(copy, comment) else "in-summary"
    return "removed" if copy.place == Place.REMOVED else "imported" if copy.imported else "delivered"


@comment_fields
def delivery(revision: Revision, comments: Sequence[Comment], viewer: User | None) -> dict[int, Json]:
    preview = revision.preview
    if not comments or preview.pr is None or not is_connected(preview.project):
        return {}
    copies = CommentCopy.objects.filter(thread__pull=preview.pk).select_related("thread__review")
    by_comment = {copy.comment_id: copy for copy in copies}
    errands = {(each.kind, each.subject): each for each in unfinished_errands(preview)}

    def fields(comment: Comment) -> Json:
        if (copy := by_comment.get(comment.pk)) is None:
            state = "not-sent" if comment.review_id else "held"
            return {"state": state, "url": None, "error": None, "resolving_refused": False}
        thread = copy.thread
        errand = errands.get((send_review.name, thread.review.review_id)) if thread.review else None
        errand = errand or errands.get((send_thread.name, thread.pk))
        state = _state(copy, comment, errand)
        failure = errand.failure if errand and state in ("sending", "failed") else None
        error = failure and failure.message.say(language())
        refused = thread.resolving_refused and thread.resolved != comment.thread.resolved
        return {"state": state, "url": copy.url or None, "error": error, "resolving_refused": refused}

    return {comment.pk: {"github": fields(comment)} for comment in comments}


@receiver(errand_ran)
def tell_open_pages(errand: Errand, **_: Any) -> None:
    if errand.kind == send_review.name:
        for review in Review.objects.filter(pk=errand.subject):
            Activity.note(review.preview_id)
    elif errand.kind == send_thread.name:
        for thread in ThreadCopy.objects.filter(pk=errand.subject):
            Activity.note(thread.pull_id)
