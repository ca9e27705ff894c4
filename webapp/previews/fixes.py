"""A revision's certain fixes as one patch."""

from dataclasses import dataclass, replace

from builder import lint
from builder.core.text import Source
from builder.drafting.patch import ChangedFile, make_patch
from builder.engines.builtin.protocol import Work
from builder.pipeline.checking import Checker, in_batches, page_at
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Page, Revision

_MOST_PASSES = 50


@dataclass(frozen=True)
class Fixes:
    revision_id: int
    build: str
    only_new: bool


def _with_new_findings_fixed(checker: Checker, site: Site, base: Site, change: Change) -> str:
    """Fixes that touch each other go in one at a time, so the page is linted again after each pass."""
    page = original = page_at(site, change.path)
    findings = checker.check_change(site, base, change).findings
    old = [each for each in findings if not each.new]
    to_fix = [each for each in findings if each.new and each.fix]
    rules = {each.rule for each in to_fix}
    for _ in range(_MOST_PASSES):
        if (fixed := lint.apply_fixes(page.source, to_fix)) == page.source.raw:
            break
        page = replace(page, source=Source(change.path, fixed))
        left = checker.check_page(site, page, Work.LINT).findings
        marked = lint.mark_new(left, page.source.text, old, original.source.text)
        # A full list may have been cut short, and then older findings come into view that are not in `old`.
        to_fix = [] if lint.is_capped(left) else [each for each in marked if each.new and each.rule in rules]
    return page.source.raw


@job("previews.fixes_patch", BULK)
def fixes_patch(request: Fixes) -> str:
    """Empty if there is nothing to fix."""
    revision = Revision.objects.select_related("preview__project").get(pk=request.revision_id)
    loaded = load_project(revision.preview.project_id)
    base, site = loaded.site(revision.base_ref), loaded.site(revision.site_ref)

    def fixed_file(checker: Checker, row: Page) -> ChangedFile:
        page = page_at(site, row.path)
        if request.only_new:
            fixed = _with_new_findings_fixed(checker, site, base, row.change)
        else:
            fixed = checker.check_page(site, page, Work.FIX).fixed or page.source.raw
        return ChangedFile(site.snapshot.real_path(row.path), page.source.raw.encode(), fixed.encode())

    # A page and a symlink to it are one file.
    fixable = {
        site.snapshot.real_path(page.path): page
        for page in revision.pages.exclude(kind=ChangeKind.AFFECTED)
        if any(each["fix"] for each in page.stored_findings)
    }
    files = in_batches(loaded.renderer, revision.site_ref.owner, fixed_file, fixable.values(), threads=1)
    return make_patch([each for each in files if each.before != each.after]).decode()
