"""One person's way through a change: pages viewed, what is new since last time, and the verdict."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts.models import User
from webapp.previews.models import Preview, Revision
from webapp.previews.signals import base_moved
from webapp.reviews import signals
from webapp.reviews.models import GALLEY, Activity, Comment, Review, Verdict, Viewed
from webapp.reviews.prose import as_html, checked_body
from webapp.reviews.threads import Author, authorship
from webapp.reviews.updates import updated_pages

_RETRIED_WITHIN = timedelta(minutes=10)  # for a request with no nonce


def _first_try(tries: QuerySet[Review], user: User, body: str, nonce: str, has_more: bool) -> Review | None:
    """The review that this request has made already, if it is being sent again after a lost answer."""
    if nonce:
        stored = tries.filter(nonce=nonce).last()
    else:
        stored = tries.filter(body=body, created_at__gt=timezone.now() - _RETRIED_WITHIN).last()
    if stored is None or has_more or stored.revision.has_moved_since(stored.created_at):
        return None
    superseded = Review.objects.filter(preview=stored.preview_id, user=user, pk__gt=stored.pk).exists()
    return None if superseded else stored


def _with_summary(review: Review, body: str) -> Review:
    if body != review.body:
        review.body, review.html = body, as_html(body)
        review.save(update_fields=["body", "html"])
        Activity.note(review.preview_id)
        signals.review_edited.send(Review, review=review, origin=review.origin)
    return review


@transaction.atomic
def submit_review(
    revision: Revision,
    author: Author,
    verdict: str,
    body: str = "",
    *,
    nonce: str = "",
    origin: str = GALLEY,
    written_at: datetime | None = None,
) -> Review:
    """It takes in the comments that its author has written here since their last review."""
    body = checked_body(body)
    unsent = Comment.objects.filter(
        thread__preview=revision.preview_id, review=None, **authorship(author, origin)
    )
    if isinstance(author, User) and origin == GALLEY:
        User.objects.select_for_update(no_key=True).get(pk=author.pk)  # the other try may be under way
        tries = Review.objects.filter(revision=revision, user=author, origin=origin, verdict=verdict)
        if stored := _first_try(tries, author, body, nonce, unsent.exists()):
            return _with_summary(stored, body)
    if verdict != Verdict.APPROVE and not body and origin == GALLEY and not unsent.exists():
        raise InputError(
            "empty-review",
            Message("Write a summary, or comment on the text first."),
        )
    review = Review.objects.create(
        preview=revision.preview,
        revision=revision,
        verdict=verdict,
        body=body,
        html=as_html(body),
        nonce=nonce,
        created_at=written_at or timezone.now(),
        **authorship(author, origin),
    )
    unsent.update(review=review)
    Activity.note(revision.preview_id)
    signals.review_submitted.send(Review, review=review, origin=origin)
    return review


@transaction.atomic
def set_viewed(revision: Revision, user: User, paths: Collection[str], viewed: bool) -> None:
    """All of them, or none if one is not the change's."""
    if strays := sorted(set(paths).difference(revision.pages.values_list("path", flat=True))):
        raise InputError("not-found", Message("{path} is not a page of this change.", path=strays[0]))
    whose: dict[str, Any] = {"user": user, "preview": revision.preview}
    if viewed:
        seen: dict[str, Any] = {"revision": revision, "code_commit": revision.code_commit}
        Viewed.objects.bulk_create(
            [Viewed(path=path, **whose, **seen) for path in sorted(set(paths))],
            update_conflicts=True,
            update_fields=list(seen),
            unique_fields=[*whose, "path"],
        )
    else:
        Viewed.objects.filter(path__in=paths, **whose).delete()
    Activity.note(revision.preview_id)


@receiver(base_moved)
def forget_what_was_viewed(preview: Preview, paths: Collection[str], **_: Any) -> None:
    marks = Viewed.objects.filter(preview=preview)
    marks.filter(path__in=set(marks.values_list("path", flat=True)).intersection(paths)).delete()
    Activity.note(preview.pk)


def viewed_marks(revision: Revision, user: User | None = None) -> list[Viewed]:
    """Those that hold on this revision, in the order of its pages: one person's, or everyone's."""
    order = {path: at for at, path in enumerate(revision.pages.values_list("path", flat=True))}
    rows = Viewed.objects.filter(preview=revision.preview_id)
    if not revision.code_change:  # its English may change with its code PR, under the same head
        rows = rows.filter(code_commit=revision.code_commit)
    rows = (rows.filter(user=user) if user else rows).select_related("user")
    marks = [mark for mark in rows if mark.path in order and mark.revision_id]
    earlier = Revision.objects.filter(pk__in={mark.revision_id for mark in marks}).only("build", "surveyed")
    updated = {(each.pk, path) for each in earlier for path in updated_pages(each, revision)}
    holding = (mark for mark in marks if (mark.revision_id, mark.path) not in updated)
    return sorted(holding, key=lambda mark: (order[mark.path], mark.user_id))


def viewed_pages(revision: Revision, user: User) -> list[str]:
    return [mark.path for mark in viewed_marks(revision, user)]
