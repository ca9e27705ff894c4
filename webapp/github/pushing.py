"""Send pushes in order, and bring drafts and threads up to date with those that have arrived."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils import timezone

from webapp.github.commits import send_commit
from webapp.github.errors import Postponed
from webapp.github.facts import Facts
from webapp.github.models import OutboxEntry, Pull, Push
from webapp.github.outbox import FOR_A_PERSON, outbox_task
from webapp.github.people import on_behalf
from webapp.github.pulls import pull_changed, read_pull
from webapp.github.pushed_drafts import move_draft_onto, move_push_onto
from webapp.previews.models import Project
from webapp.reviews.models import Thread
from webapp.reviews.threads import set_resolved


def under_way() -> QuerySet[Push]:
    waiting = send_push.entries().filter(state=OutboxEntry.State.WAITING)
    return Push.objects.filter(done=False, pk__in=waiting.values("subject"))


@outbox_task("send_push", FOR_A_PERSON)
def send_push(project: Project, push_id: int) -> None:
    """A draft's pushes go in order, each on top of the one before."""
    if (push := Push.objects.filter(pk=push_id, done=False).first()) is None:
        return
    of_the_draft = under_way().filter(draft__isnull=False, draft=push.draft_id)
    if (
        earlier := send_push.entries()
        .filter(subject__in=of_the_draft.filter(pk__lt=push.pk).values("pk"))
        .first()
    ):
        raise Postponed(max(earlier.due_at, timezone.now()).timestamp() + 1)
    on_behalf(project, push.user, partial(send_commit, push), or_bot=False)
    with transaction.atomic():
        push.change(done=True)
        move_draft_onto(push)  # first, since its lock on the draft keeps further pushes from being added
        push.files.all().delete()
        for later in of_the_draft.filter(pk__gt=push.pk):
            move_push_onto(push, later)
            send_push.want(project, later.pk)
        for thread in Thread.objects.filter(pk__in=push.thread_ids):
            set_resolved(thread, True, push.user)
        read_pull.want(project, push.pr or 0)


@receiver(pull_changed)
def finish_what_was_opened_by_hand(pull: Pull, **_: Any) -> None:
    facts = Facts(**pull.stored_facts)
    for push in Push.objects.filter(
        done=False, pr=None, repo=facts.head_repo, branch=facts.head_branch
    ).exclude(commit=""):
        send_push.want(push.project, push.pk)
