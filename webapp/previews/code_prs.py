"""A code PR as a preview: the default branch's pages, with the docstrings of its head and of its base."""

from django.conf import settings
from django.utils import timezone

from builder.core.findings import Finding
from builder.pipeline import ChangedApi, changed_apis, changed_code, refuse_too_many, unreadable_code
from builder.site import GeneratedPage, Site, place_of
from builder.sources import ChangeKind, CommitRange, History
from webapp.previews.loaded_projects import LoadedProject
from webapp.previews.models import Page, Project, Revision
from webapp.previews.privacy import is_private


def history_of(project: Project, loaded: LoadedProject) -> History:
    is_private(project)  # so that it is known before anything is fetched
    return History(
        loaded.code_repo.url, settings.CACHE_DIR / "code", settings.FETCH_SECONDS, loaded.code_repo.token
    )


def code_fields(project: Project, loaded: LoadedProject, number: int, span: CommitRange) -> dict[str, object]:
    """Those of the `Revision`. The docs are taken as their default branch is now."""
    Project.objects.filter(pk=project.pk).update(fetched_at=timezone.now())
    loaded.mirror.fetch_branches()
    change = {"docs": loaded.note_default_branch(), "undescribed": []}
    return {"code_pr": number, "code_commit": span.head, "code_change": change}


def _address(site: Site, page: GeneratedPage) -> str:
    return place_of(site, page.path).address


def _page(site: Site, changed: ChangedApi) -> Page:
    page = changed.page
    is_described = page.described_in in site.snapshot.files
    return Page(
        path=page.described_in,
        base_path="" if changed.kind is ChangeKind.ADDED else page.described_in,
        kind=changed.kind,
        title=page.api_name,
        address=_address(site, page),
        counterpart_address=place_of(site, page.described_in).address if is_described else "",
        # Its findings are on the pages of its members, and it may be the longest page of the site.
        built=changed.kind is ChangeKind.AFFECTED,
    )


def plan_pages(loaded: LoadedProject, revision: Revision) -> list[Page]:
    """It also notes in the revision which APIs no committed page describes."""
    assert revision.code_change
    base, site = loaded.site(revision.base_ref), loaded.site(revision.site_ref)
    refuse_too_many(site.api.changed_files(base.api), settings.LIMITS)
    changed = changed_apis(site, base)
    undescribed = (each.page for each in changed if each.page.described_in not in site.snapshot.files)
    revision.code_change["undescribed"] = [page.api_name for page in undescribed]
    return sorted((_page(site, each) for each in changed), key=lambda page: page.built)


def about_the_code(site: Site, base: Site) -> tuple[list[Finding], list[dict[str, str | None]]]:
    """The findings about the change as a whole, and its files."""
    files = changed_code(site, base)
    listed = [{"path": each.path, "kind": each.kind, "before": None, "after": None} for each in files]
    return list(unreadable_code(site, base)), listed
