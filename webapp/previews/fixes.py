"""A revision's fixes as one patch."""

from dataclasses import dataclass

from builder import lint
from builder.checking import Checker, in_batches, page_at
from builder.drafting.patch import ChangedFile, make_patch
from builder.render.protocol import Work
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.previews.models import FINDINGS, Page, Revision
from webapp.previews.workbench import workbench


@dataclass(frozen=True)
class Fixes:
    revision_id: int
    build: str
    only_new: bool


@job(BULK)
def fixes_patch(request: Fixes) -> str:
    revision = Revision.objects.select_related("preview__project").get(pk=request.revision_id)
    bench = workbench(revision.preview.project_id)
    site = bench.site(revision.site_ref)

    def fixed_file(checker: Checker, row: Page) -> ChangedFile:
        page = page_at(site, row.path)
        if request.only_new:
            new = [each for each in FINDINGS.validate_python(row.stored_findings) if each.new]
            fixed = lint.apply_fixes(page.source, new)
        else:
            fixed = checker.renderer.run(site, Work.FIX, page).fixed or page.source.raw
        return ChangedFile(row.path, page.source.raw.encode(), fixed.encode())

    fixable = [page for page in revision.pages.all() if any(each["fix"] for each in page.stored_findings)]
    files = list(in_batches(bench.renderer, revision.site_ref.owner, fixed_file, fixable, threads=1))
    return make_patch(files).decode()
