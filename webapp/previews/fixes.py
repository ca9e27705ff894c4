"""A revision's certain fixes as one patch."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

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

    def fixed_file(checker: Checker, rows: list[Page]) -> ChangedFile:
        row = rows[0]
        page = page_at(site, row.path, row.docname_in_catalog)
        fixed = page.source.raw
        if request.only_new:
            found = (checker.check_change(site, base, each.change).findings for each in rows)
            fixed = checker.fix_new(site, page, list(dict.fromkeys(chain.from_iterable(found))))
        else:
            with suppress(InputError):  # one page that fails does not cost the others their fixes
                fixed = checker.fix_all(site, page)
        return ChangedFile(site.snapshot.real_path(row.path), page.source.raw.encode(), fixed.encode())

    # A page and a symlink to it are one file, and so are the pages of one catalog.
    fixable: dict[str, list[Page]] = {}
    for page in revision.pages.exclude(kind=ChangeKind.AFFECTED):
        if any(each["fix"] for each in page.stored_findings):
            rows = fixable.setdefault(site.snapshot.real_path(page.path), [])
            rows[:] = [*(each for each in rows if each.path == page.path), page]
    files = loaded.pipeline.map(revision.site_ref.owner, fixed_file, fixable.values(), threads=1)
    return make_patch([each for each in files if each.before != each.after]).decode()
