"""A shared draft is a preview in the review workspace, under an address of its own."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F
from django.dispatch import receiver
from django.utils import timezone

from webapp.drafts.models import Draft
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.signals import worker_ticked
from webapp.previews.models import Preview, unguessable
from webapp.previews.sharing import new_shared_preview, publish

# Each publication is a revision that reviewers see listed, so it waits until the author pauses.
_REST = timedelta(seconds=20)


def publish_if_changed(draft: Draft) -> None:
    with transaction.atomic():
        behind = Draft.objects.filter(pk=draft.pk, shared=True, published_version__lt=draft.version)
        if draft.preview and behind.update(published_version=draft.version):
            author = draft.owner.username if draft.owner else ""
            Preview.objects.filter(pk=draft.preview.pk).update(title=draft.name, author=author)
            publish(draft.preview, draft.site_ref(), draft.renames)


def share(draft: Draft) -> Preview:
    with transaction.atomic():
        row = Draft.objects.select_for_update().filter(pk=draft.pk)
        draft.preview = row.get().preview or new_shared_preview(draft.project, draft.name, "")
        draft.shared = True
        # Sharing again also retries a build that failed.
        row.update(preview=draft.preview, shared=True, published_version=0)
        Preview.objects.filter(pk=draft.preview.pk).update(branch=draft.base_name)
        publish_if_changed(draft)
    return draft.preview


def set_title(draft: Draft, title: str) -> None:
    """Rename the draft and its shared preview.

    A new title makes no version, so it is not published otherwise.
    """
    draft.title = title
    with transaction.atomic():
        Draft.objects.filter(pk=draft.pk).update(title=title)
        Preview.objects.filter(draft=draft).update(title=draft.name)


def stop_sharing(draft: Draft) -> None:
    """The old address stops working. The comments stay, for when it is shared again."""
    with transaction.atomic():
        Draft.objects.filter(pk=draft.pk).update(shared=False)
        Preview.objects.filter(draft=draft).update(token=unguessable())
    draft.shared = False


def discard(draft: Draft) -> None:
    with transaction.atomic():
        Preview.objects.filter(draft=draft).delete()
        draft.delete()


@receiver(worker_ticked)
def publish_rested_drafts(queue: str, **_: Any) -> None:
    if queue == INTERACTIVE:
        behind = Draft.objects.filter(shared=True, published_version__lt=F("version"))
        for draft in behind.filter(updated_at__lt=timezone.now() - _REST):
            publish_if_changed(draft)
