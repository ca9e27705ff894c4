"""What comes out of a draft: its patch, its ZIP, and a summary of its diff and findings."""

import base64
import io
import zipfile
from dataclasses import dataclass, replace

from django.conf import settings

from builder.core.findings import Finding
from builder.core.text import format_of
from builder.drafting import ChangedFile, make_patch
from builder.engines import digest
from builder.markup import is_catalog
from builder.pipeline import check_catalog_change
from builder.sources import Change
from webapp.drafts.models import Draft, File, content
from webapp.drafts.origins import origin_of
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.site_ref import SiteRef

_WAIT_SECONDS = 90


def with_contents(files: dict[str, File]) -> list[ChangedFile]:
    return [
        ChangedFile(path, content(file.original), content(file.blob), file.mode, file.moved_from)
        for path, file in files.items()
    ]


@job("drafts.encoded_patch", INTERACTIVE)
def encoded_patch(files: dict[str, File]) -> str:
    return base64.b64encode(make_patch(with_contents(files))).decode()


def patch(draft: Draft) -> bytes:
    return base64.b64decode(encoded_patch.call(draft.files, seconds=_WAIT_SECONDS))


def archive(draft: Draft) -> bytes:
    """The added and edited files as a ZIP, by their paths in the repository."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as files:
        for path, file in draft.files.items():
            if (data := content(file.blob)) is not None:
                files.writestr(path, data)
    return packed.getvalue()


@dataclass(frozen=True)
class CheckRequest:
    site: SiteRef
    files: dict[str, File]
    changes: list[Change]


@dataclass(frozen=True)
class DraftSummary:
    diff: str
    findings: list[Finding]


@job("drafts.check_draft", INTERACTIVE)
def check_draft(request: CheckRequest) -> DraftSummary:
    loaded = load_project(request.site.project_id)
    site, base = loaded.site(request.site), loaded.site(replace(request.site, files=()))
    origin = origin_of(request.site)
    before, whole = loaded.site(origin.site), origin.followed_by(request.changes)
    own = {each.path for each in request.changes} & site.snapshot.files.keys()
    pages = [each for each in whole if each.path in own and format_of(each.path)]
    outcomes = loaded.pipeline.map(
        digest(repr(request.site).encode()),
        lambda checker, change: checker.check_change(site, before, change),
        pages,
        min(settings.CORES, len(pages)) or 1,
    )
    findings = [finding for outcome in outcomes for finding in outcome.findings]
    checker = loaded.pipeline.checker
    for change in (each for each in whole if each.path in own and is_catalog(each.path)):
        findings += check_catalog_change(checker, site, before, change)
    of_change = checker.lint_change(site, base, request.changes)
    if origin.changes:
        of_change += [each for each in checker.lint_change(site, before, whole) if each.path in own]
    findings += dict.fromkeys(of_change)
    findings.sort(key=lambda each: (each.path, each.line, each.column))
    return DraftSummary(
        make_patch(with_contents(request.files), binary=False).decode(errors="replace"), findings
    )


def summary(draft: Draft) -> DraftSummary:
    return check_draft.call(CheckRequest(draft.site_ref(), draft.files, draft.changes), seconds=_WAIT_SECONDS)
