"""The drift of a project's default branch, worked out once for each commit."""

from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from builder.engines import builder_version, digest
from builder.pipeline import PageDrift, StalePages, site_drift
from webapp.jobs.models import BULK
from webapp.jobs.queue import job, report_progress
from webapp.previews.loaded_projects import load_project
from webapp.previews.site_ref import SiteRef
from webapp.storage import OUTCOMES

_ROWS = TypeAdapter(list[PageDrift])
_PAGES_PER_REPORT = 50


def _key(ref: SiteRef) -> str:
    return digest(f"drift {ref} {builder_version()}".encode())


def _report(done: int, total: int) -> None:
    if done % _PAGES_PER_REPORT == 0:
        report_progress(f"{done} / {total}")


@job("previews.find_drift", BULK)
def find_drift(ref: SiteRef) -> list[PageDrift]:
    loaded = load_project(ref.project_id)
    site = loaded.site(ref)
    rows = site_drift(site, loaded.pipeline, _report, StalePages(site, loaded.mirror, ref.commit, OUTCOMES))
    OUTCOMES.put(_key(ref), _ROWS.dump_json(rows))
    return rows


def drift_of(ref: SiteRef) -> list[PageDrift]:
    """Raises StillWorking, with its progress, until it is known."""
    with suppress(ValidationError):
        return _ROWS.validate_json(OUTCOMES.get(_key(ref)) or b"")
    return find_drift.call(ref, seconds=2)
