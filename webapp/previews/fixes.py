"""A revision's certain fixes as one patch."""

from contextlib import suppress
from dataclasses import dataclass

from builder.core.errors import InputError
from builder.drafting import ChangedFile, make_patch
from builder.pipeline import Checker
from builder.site import page_at
from builder.sources import ChangeKind
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Page, Revision


@dataclass(frozen=True)
class Fixes:
    revision_id: int
    build: str
    only_new: bool


@job("previews.fixes_patch", BULK)
def fixes_patch(request: Fixes) -> str:
    """Empty if there is nothing to fix."""
    revision = Revision.objects.select_related("preview__project").get(pk=request.revision_id)
    loaded = load_project(revision.preview.project_id)
    base, site = loaded.site(revision.base_ref), loaded.site(revision.site_ref)

    def fixed_file(checker: Checker, row: Page) -> ChangedFile:
        page = page_at(site, row.path)
        fixed = page.source.raw
        if request.only_new:
            fixed = checker.fix_new(site, page, checker.check_change(site, base, row.change).findings)
        else:
            with suppress(InputError):  # one page that fails does not cost the others their fixes
                fixed = checker.fix_all(site, page)
        return ChangedFile(site.snapshot.real_path(row.path), page.source.raw.encode(), fixed.encode())

    # A page and a symlink to it are one file.
    fixable = {
        site.snapshot.real_path(page.path): page
        for page in revision.pages.exclude(kind=ChangeKind.AFFECTED)
        if any(each["fix"] for each in page.stored_findings)
    }
    files = loaded.pipeline.map(revision.site_ref.owner, fixed_file, fixable.values(), threads=1)
    return make_patch([each for each in files if each.before != each.after]).decode()
