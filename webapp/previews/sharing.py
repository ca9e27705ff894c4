"""A preview of files laid over a commit, such as a shared draft. Only its unguessable address leads to it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from pydantic import TypeAdapter

from builder.engines import digest
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews import building, planning
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Preview, Project, Revision, unguessable
from webapp.previews.shelving import stop_superseded
from webapp.previews.signals import tell_of_change
from webapp.previews.site_ref import SiteRef
from webapp.previews.submitting import resolving_failed

_SITE = TypeAdapter(SiteRef)


@dataclass(frozen=True)
class Publish:
    preview_id: int
    number: int
    site: SiteRef
    renames: dict[str, str]


def new_shared_preview(project: Project, title: str, author: str) -> Preview:
    return Preview.objects.create(project=project, token=unguessable(), title=title, author=author)


def publish(preview: Preview, site: SiteRef, renames: Mapping[str, str]) -> None:
    """Make `site.files` over `site.commit` the preview's next revision. `renames` maps new paths to old."""
    with transaction.atomic():
        asked = Preview.objects.select_for_update().get(pk=preview.pk).asked + 1
        Preview.objects.filter(pk=preview.pk).update(
            asked=asked, asked_at=timezone.now(), stored_publication=None
        )
        build_shared.enqueue(Publish(preview.pk, asked, site, dict(renames)))


def publish_again(preview: Preview) -> None:
    """Build what was last published, as the project's settings now are."""
    if last := preview.stored_publication:
        publish(preview, _SITE.validate_python(last["site"]), last["renames"])
    elif (revision := preview.current) and revision.overlay and preview.answered == preview.asked:
        publish(preview, revision.site_ref, revision.overlay["renames"])


@job("previews.build_shared", INTERACTIVE, on_failure=resolving_failed)
def build_shared(request: Publish) -> None:
    latest = Preview.objects.filter(pk=request.preview_id, asked=request.number)
    preview, site = latest.select_related("project").first(), request.site
    if preview is None:
        return
    if load_project(preview.project_id).engine:
        waiting = {"site": _SITE.dump_python(site, mode="json"), "renames": request.renames}
        latest.update(stored_publication=waiting)  # first, since the set-up may end at any moment
        if load_project(preview.project_id).must_wait_for_set_up:
            return
    overlay = {"files": dict(site.files), "renames": request.renames, "pr": site.pr}
    head = digest(json.dumps([site.commit, overlay], sort_keys=True).encode())
    code = {"code_pr": site.code_pr, "code_commit": site.code_commit}
    plan = planning.plan(Revision(preview=preview, head=head, base=site.commit, overlay=overlay, **code))
    with transaction.atomic():
        if not latest.select_for_update().exists():
            return
        revision = building.adopt(plan)
        stop_superseded(preview, revision)
        latest.update(answered=request.number, stored_failure=None, current=revision, newest_head=head)
    tell_of_change(preview.pk)
