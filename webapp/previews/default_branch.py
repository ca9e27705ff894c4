"""Keep a project's default branch fetched, for pastes and for browsing."""

import time
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from django.dispatch import Signal, receiver
from django.utils import timezone

from builder.core.errors import Failure
from builder.site import Site
from webapp.failures import StillWorking
from webapp.jobs.models import BULK, INTERACTIVE
from webapp.jobs.queue import job
from webapp.jobs.signals import worker_starting
from webapp.previews.loaded_projects import LoadedProject, load_project
from webapp.previews.models import Project, SetUp
from webapp.previews.projects import default_project
from webapp.previews.site_ref import SiteRef

fetch_failed = Signal()  # with `project_id` and `failure`

_SPARE_CHILDREN = 2
_SECONDS_FOR_FIRST_VISITORS = 60  # before the bulk worker starts its Sphinx, unless a build needs it
_FRESH_FOR = timedelta(minutes=10)


@dataclass(frozen=True)
class Refresh:
    project_id: int
    repo: str
    period: int  # the number of the time interval, so that all requests within one share a job

    @classmethod
    def now(cls, project: Project) -> "Refresh":
        return cls(project.pk, project.repo, time.time_ns())

    @classmethod
    def of(cls, project: Project) -> "Refresh":
        return cls(project.pk, project.repo, int(time.time() // _FRESH_FOR.total_seconds()))


def _refresh_failed(request: Refresh, failure: Failure) -> None:
    fetch_failed.send(None, project_id=request.project_id, failure=failure)


@job("previews.refresh", BULK, on_failure=_refresh_failed)
def refresh(request: Refresh) -> None:
    loaded = load_project(request.project_id)
    loaded.clone()
    loaded.mirror.fetch_branches()
    loaded.note_layout(loaded.note_default_branch())


def refresh_if_stale(project: Project) -> None:
    project = project.docs
    is_fresh = project.fetched_at and timezone.now() - project.fetched_at <= _FRESH_FOR
    if not (is_fresh and project.knows_languages):
        refresh.enqueue(Refresh.of(project), retry=False)


def fetched(project: Project) -> Project:
    """For a page that needs the default branch. Raises StillWorking during the first fetch."""
    project = project.docs
    if project.head and project.knows_languages:
        refresh_if_stale(project)
        return project
    try:
        refresh.call(Refresh.of(project), seconds=3, retry=False)
    except StillWorking:
        raise StillWorking(project.fetch_progress) from None
    project.refresh_from_db()
    return project


def site_at_hand(loaded: LoadedProject, ref: SiteRef) -> Site:
    """The default branch if no download stands in the way, else the empty site."""
    if not loaded.at_hand:
        return loaded.site(replace(ref, commit=""))
    if not ref.commit:
        loaded.clone()
        ref = replace(ref, commit=loaded.note_default_branch())
    if not loaded.is_built(ref):  # a trusted project's last build serves until the next is ready
        built = SetUp.objects.filter(project=ref.project_id).values_list("built_head", flat=True).first()
        ref = replace(ref, commit=built or ref.commit)
    return loaded.site(ref)


@receiver(worker_starting)
def warm_the_default_project(queue: str, **_: Any) -> None:
    if not (project := default_project()):
        return
    loaded = load_project(project.pk)
    if queue == INTERACTIVE:
        loaded.pipeline.start(spares=_SPARE_CHILDREN)
        site = site_at_hand(loaded, project.site_ref)
        for language in site.layout.codes:
            site.index(language)
    else:
        loaded.pipeline.start_soon(_SECONDS_FOR_FIRST_VISITORS)
