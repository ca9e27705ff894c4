"""A review submitted in Galley becomes a review on GitHub. A large one is continued in further reviews."""

from functools import partial
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from webapp.accounts.models import User
from webapp.github import remarks
from webapp.github.client import Client
from webapp.github.credentials import is_connected
from webapp.github.discussion import (
    copy_of,
    find_review,
    read_comments,
    read_reviews,
    rewrite_section,
)
from webapp.github.models import CommentCopy, Options, Pull, ReviewCopy, ThreadCopy
from webapp.github.outbox import FOR_A_PERSON, outbox_task
from webapp.github.people import has_token, identity_of, on_behalf
from webapp.github.review_parts import VERDICTS, post_part, summary_text, unsent_comments
from webapp.github.threads_out import send_thread
from webapp.previews.models import Project
from webapp.reviews.models import GALLEY, Review
from webapp.reviews.signals import review_edited, review_submitted

Caveat, Place = ReviewCopy.Caveat, CommentCopy.Place


def _note_what_has_arrived(client: Client, pull: Pull, sent: ReviewCopy) -> None:
    """Record what GitHub already has of this review, in case an answer was lost or a backup restored."""
    reviews = read_reviews(client, pull)
    if not sent.url and (first := find_review(reviews, sent)):
        sent.change(url=first["html_url"])
    if reviews and sent.threads.exists():
        read_comments(client, pull)
    for copy in unsent_comments(sent):
        if copy.comment and (holder := find_review(reviews, copy)):
            digest = copy.local_digest or remarks.local_digest(copy.comment)
            by_bot = holder["user"] is None or holder["user"]["id"] != _github_id(copy.comment.user)
            speaker = None if by_bot else copy.comment.user
            copy.change(place=Place.SUMMARY, url=holder["html_url"], local_digest=digest, speaker=speaker)


def _github_id(user: User | None) -> int | None:
    return identity.github_id if (identity := identity_of(user)) else None


def _send_part(pull: Pull, sent: ReviewCopy, client: Client, speaker: User | None) -> None:
    _note_what_has_arrived(client, pull, sent)
    has_own_words = sent.review.body or sent.review.verdict in VERDICTS
    if (sent.url or not has_own_words) and not unsent_comments(sent).exists():
        return
    posted, items = post_part(client, speaker, pull, sent)
    sent.change(url=sent.url or posted["html_url"])
    if speaker:
        Options.objects.filter(pk=pull.preview.project_id, oauth_app_refused=True).update(
            oauth_app_refused=False
        )
    if any(item.lines for item in items):
        read_comments(client, pull)
    rest = CommentCopy.objects.filter(pk__in=[item.copy.pk for item in items], remote_id=None)
    rest.update(place=Place.SUMMARY, url=posted["html_url"])


def _send_summary(pull: Pull, sent: ReviewCopy, client: Client, speaker: User | None) -> None:
    is_followed = sent.threads.filter(comments__place=Place.SUMMARY).exists()
    rewrite_section(client, pull, sent, partial(summary_text, sent.review, speaker is not None, is_followed))


@outbox_task("send_review", FOR_A_PERSON)
def send_review(project: Project, review_id: int) -> None:
    """One part at a time, so that other entries get their turn."""
    if (sent := ReviewCopy.objects.filter(review=review_id).select_related("review").first()) is None:
        return
    pull, user = Pull.objects.get(pk=sent.review.preview_id), sent.review.user
    if not sent.delivered:
        on_behalf(
            project, user, partial(_send_part, pull, sent), or_bot=bool(sent.url) or not sent.own_name_only
        )
        with transaction.atomic():
            if unsent_comments(sent).exists():
                send_review.want(project, review_id)
            else:
                sent.change(delivered=True)
                for thread in sent.threads.all():
                    send_thread.want(project, thread.pk)
    if sent.summary_edited:
        speaker = None if sent.caveat == Caveat.BOT else user
        on_behalf(project, speaker, partial(_send_summary, pull, sent), or_bot=speaker is None)
        ReviewCopy.objects.filter(pk=sent.pk, review__body=sent.review.body).update(summary_edited=False)


@receiver(review_edited)
def queue_summary(review: Review, **_: Any) -> None:
    if ReviewCopy.objects.filter(review=review).update(summary_edited=True):
        send_review.want(review.preview.project, review.pk)


@receiver(review_submitted)
def queue_review(review: Review, origin: str, **_: Any) -> None:
    """Replies in its threads go with it. A reply to a comment that is still held waits for that one."""
    preview = review.preview
    if origin != GALLEY or preview.pr is None or not is_connected(preview.project):
        return
    pull, is_verdict = Pull.objects.get_or_create(preview=preview)[0], review.verdict in VERDICTS
    own_name_only = is_verdict and has_token(identity_of(review.user), preview.project)
    sent = ReviewCopy.objects.create(review=review, own_name_only=own_name_only)
    copied = CommentCopy.objects.filter(thread__pull=pull, comment__isnull=False).values("comment")
    for comment in review.comments.exclude(pk__in=copied):
        said = list(comment.thread.comments.all())
        if thread := ThreadCopy.objects.filter(thread=comment.thread).first():
            copy_of(comment, thread)
            send_thread.want(preview.project, thread.pk)
        elif said[0].review_id:
            thread = ThreadCopy.objects.create(thread=comment.thread, pull=pull, review=sent)
            for each in said[said.index(comment) :]:
                copy_of(each, thread, opens_thread=each == comment)
    if is_verdict or review.body or sent.threads.exists():
        send_review.want(preview.project, review.pk)
    else:
        sent.delete()  # it holds only replies, which are no review on GitHub
