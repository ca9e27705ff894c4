"""Which projects contain a stored file.

All projects share one file store. Once any is private, a file is served only to people who can see a project
that contains it.
"""

import time
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings

from builder.core.errors import GalleyError
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import FileHolder, Project, Revision


@dataclass(frozen=True)
class WantedFile:
    blob: str
    hidden_projects: list[int]
    asked_at: int  # makes each request unique, so that an earlier job's result is not reused


def _is_drafted(project: Project, blob: str) -> bool:
    whole_value = f'"{blob}"'  # anyone can put the bare id into a file's name
    places = (
        "drafts__stored_files",
        "drafts__versions__stored_files",
        "previews__revisions__overlay",
    )
    rows = Project.objects.filter(pk=project.pk)
    return any(rows.filter(**{f"{place}__icontains": whole_value}).exists() for place in places)


def _is_committed(project: Project, blob: str) -> bool:
    with suppress(GalleyError):
        loaded = load_project(project.pk)
        loaded.require(project.head, None)
        changing = Revision.objects.filter(preview__project=project, other_files__icontains=blob)
        if revision := changing.defer("stored_findings").last():
            loaded.site(revision.site_ref)  # fetches its commit
        return loaded.find_blob(blob, settings.LIMITS.picture_bytes) is not None
    return False


@job("previews.find_holder", INTERACTIVE)
def find_holder(wanted: WantedFile) -> bool:
    projects = Project.objects.exclude(pk__in=wanted.hidden_projects).exclude(head="")
    for holds in (_is_committed, _is_drafted):
        if project := next((each for each in projects if holds(each, wanted.blob)), None):
            FileHolder.objects.get_or_create(blob=wanted.blob, project=project)
            return True
    return False


def is_in_sight(blob: str, hidden_projects: list[int]) -> bool:
    if not hidden_projects:
        return True
    known = FileHolder.objects.filter(blob=blob).exclude(project__in=hidden_projects)
    return known.exists() or find_holder.call(WantedFile(blob, hidden_projects, time.time_ns()))
