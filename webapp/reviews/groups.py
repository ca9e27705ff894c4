"""The groups of a large change's pages, worked out when a reader first asks."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from builder.engines import builder_version, digest
from builder.pipeline import FEWEST_GROUPED, Grouping, group_api_changes, group_changes
from builder.sources import ChangeKind
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Revision
from webapp.storage import OUTCOMES

_GROUPING = TypeAdapter(Grouping)
_WAIT_SECONDS = 8


@dataclass(frozen=True)
class GroupPages:
    revision_id: int
    key: str  # of the result in the cache


@job("reviews.group_pages", INTERACTIVE)
def group_pages(request: GroupPages) -> Grouping:
    revision = Revision.objects.select_related("preview__project").get(pk=request.revision_id)
    loaded = load_project(revision.preview.project_id)
    pages = revision.pages.exclude(kind=ChangeKind.AFFECTED).defer("stored_findings")
    base, site = loaded.site(revision.base_ref), loaded.site(revision.site_ref)
    if revision.code_change:
        grouping = group_api_changes(site, base, {page.path: page.title for page in pages})
    else:
        grouping = group_changes(site, base, [page.change for page in pages])
    OUTCOMES.put(request.key, _GROUPING.dump_json(grouping))
    return grouping


def groups_of(revision: Revision) -> Grouping:
    """Empty for a small change. Raises StillWorking."""
    if revision.pages.exclude(kind=ChangeKind.AFFECTED).count() < FEWEST_GROUPED:
        return Grouping([], [])
    key = digest(f"groups {builder_version()} {revision.site_ref} {revision.base} {revision.build}".encode())
    with suppress(ValidationError):
        return _GROUPING.validate_json(OUTCOMES.get(key) or b"")
    return group_pages.call(GroupPages(revision.pk, key), seconds=_WAIT_SECONDS)
