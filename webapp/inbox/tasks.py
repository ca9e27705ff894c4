"""Tell open inboxes when one of their pull requests has changed. Workers and the web server import this."""

from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest

from webapp.github.conversation import entry_added
from webapp.github.models import ConversationEntry, Listing, Pull
from webapp.github.pulls import pull_changed
from webapp.jobs.events import publish
from webapp.jobs.streams import topic
from webapp.previews.models import Preview
from webapp.previews.readers import chosen_project
from webapp.previews.signals import preview_changed
from webapp.reviews import signals
from webapp.reviews.models import Comment, Review, Thread


@topic("inbox")
def readable_project_id(request: HttpRequest, slug: str) -> int:
    return chosen_project(request, slug).pk


@receiver(preview_changed)
def _build_changed(preview: Preview, **_: Any) -> None:
    if preview.pr:
        publish("inbox", preview.project_id)


@receiver(signals.dismissals_changed)
def _preview_changed(preview_id: int, **_: Any) -> None:
    for project_id in Preview.objects.filter(pk=preview_id, pr__isnull=False).values_list(
        "project", flat=True
    ):
        publish("inbox", project_id)


@receiver([signals.thread_resolved, signals.thread_reopened])
def _thread_changed(thread: Thread, **_: Any) -> None:
    _preview_changed(thread.preview_id)


@receiver([signals.comment_added, signals.comment_deleted])
def _comment_changed(comment: Comment, **_: Any) -> None:
    _preview_changed(comment.thread.preview_id)


@receiver(signals.review_submitted)
def _review_submitted(review: Review, **_: Any) -> None:
    _preview_changed(review.preview_id)


@receiver(entry_added)
def _entry_added(entry: ConversationEntry, **_: Any) -> None:
    _preview_changed(entry.pull_id)


@receiver(pull_changed)
def _pull_changed(pull: Pull, **_: Any) -> None:
    _preview_changed(pull.pk)


@receiver(post_save, sender=Listing)
def _polled(instance: Listing, **_: Any) -> None:
    publish("inbox", instance.project_id)
