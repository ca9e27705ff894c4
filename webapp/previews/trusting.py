"""Trusting a project's branches, following them, and allowing one commit's code to run."""

import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.dispatch import receiver

from builder.core.errors import Failure, GalleyError
from builder.core.messages import Message
from builder.pipeline import Trust
from webapp.failures import Refusal
from webapp.jobs.models import BULK, INTERACTIVE, failure_to_json
from webapp.jobs.queue import job
from webapp.jobs.signals import worker_starting, worker_ticked
from webapp.previews import example
from webapp.previews.default_branch import Refresh, refresh, refresh_if_stale
from webapp.previews.loaded_projects import branch_moved, load_project
from webapp.previews.models import Preview, Project, Revision, SetUp, unguessable
from webapp.previews.project_engines import remove_outdated_builds, set_up_ended
from webapp.previews.sharing import publish_again
from webapp.previews.submitting import submit, submit_again

_REBUILT_AT_ONCE = 20  # the rest follow when they are next opened
_SHORTEST_COMMIT = 40


def set_trust(project: Project, trust: Trust | None) -> None:
    """None withdraws it. The same trust again keeps what was built."""
    with transaction.atomic():
        before = Project.objects.select_for_update().get(pk=project.pk)
        project.python, project.conf = (trust.python, trust.conf) if trust else ("", "")
        if before.trust != trust or (trust and not before.engine_identity):
            project.engine_identity, project.stored_layout = unguessable() if trust else "", None
            project.save(update_fields=["python", "conf", "engine_identity", "stored_layout"])
            SetUp.objects.filter(project=project).delete()
            if trust:
                SetUp.objects.create(project=project, identity=project.engine_identity)
            Revision.objects.filter(preview__project=project).exclude(approved_by="").update(approved_by="")
            built = Preview.objects.filter(project=project).exclude(current=None, stored_failure=None)
            _build_again(built.order_by("-asked_at")[:_REBUILT_AT_ONCE])
            for queue in (INTERACTIVE, BULK) if before.trust else ():
                release_engine.enqueue(Follow(project.pk, time.time_ns()), queue)


def start_set_up(project: Project) -> None:
    """Fetch the branch and build it, in the background. What failed before is tried again."""
    SetUp.objects.filter(project=project).update(stored_failure=None, head="")
    refresh.enqueue(Refresh.now(project))


def _build_again(previews: QuerySet[Preview]) -> None:
    for preview in previews.select_related("project", "current"):
        if preview.is_fetched:
            submit_again(preview)
        else:
            publish_again(preview)


@dataclass(frozen=True)
class Follow:
    project_id: int
    occasion: int


def _follow_failed(request: Follow, failure: Failure) -> None:
    SetUp.objects.filter(project=request.project_id).update(stored_failure=failure_to_json(failure))


@job("previews.follow_branch", INTERACTIVE, on_failure=_follow_failed)
def follow_branch(request: Follow) -> None:
    """On this queue, because its worker is where the build should be warm."""
    loaded = load_project(request.project_id)
    if loaded.engine and (head := Project.objects.get(pk=request.project_id).head):
        loaded.require(head, None)
        loaded.pipeline.start(spares=1)  # or the first change would wait for the linter to start
        loaded.engine.follow(head)


@job("previews.release_engine", INTERACTIVE)
def release_engine(request: Follow) -> None:
    """Loading a project under its new settings ends the processes that ran under the old."""
    load_project(request.project_id)
    remove_outdated_builds(request.project_id)


@receiver(branch_moved)
def follow_the_branch(project_id: int, head: str, **_: Any) -> None:
    if SetUp.objects.filter(project=project_id).exclude(head=head).exists():
        follow_branch.enqueue(Follow(project_id, time.time_ns()))


@receiver(set_up_ended)
def resume_waiting_previews(project_id: int, **_: Any) -> None:
    _build_again(Preview.with_choices.filter(project=project_id, answered__lt=F("asked")))


def _fetched_trusted_projects() -> QuerySet[Project]:
    return Project.objects.exclude(engine_identity="").exclude(head="")


@receiver(worker_starting)
def resume_set_up(queue: str, **_: Any) -> None:
    """Only what a restart cut short. A finished build is loaded when it is first wanted."""
    if queue == INTERACTIVE:
        for project in _fetched_trusted_projects():
            if project.set_up.step or not project.set_up.built_head:
                follow_branch.enqueue(Follow(project.pk, time.time_ns()))


@receiver(worker_ticked)
def keep_branches_fresh(**_: Any) -> None:
    for project in _fetched_trusted_projects().exclude(repo=example.THEMED):
        with suppress(GalleyError):
            refresh_if_stale(project)


def approve(preview: Preview, head: str, reviewer: str) -> Preview:
    """Allow one commit's code to run, or with no `reviewer` stop it. Gives the preview that shows it."""
    if not preview.project.trust:
        message = Message("This project is not trusted, so none of its code can be allowed to run.")
        raise Refusal(HTTPStatus.CONFLICT, "not-trusted", message)
    revisions = Revision.objects.filter(preview=preview.own, head=head if head.isalnum() else "")
    if len(head) < _SHORTEST_COMMIT or not revisions.update(approved_by=reviewer):
        message = Message("Give the full id of a commit that has been previewed in this pull request.")
        raise Refusal(HTTPStatus.CONFLICT, "unknown-commit", message)
    if (
        preview.current
        and preview.current.head == head
        and (preview.asked_commit or preview.newest_head == head)
    ):
        return submit_again(preview)
    return submit(preview.project, preview.pr or 0, head)
