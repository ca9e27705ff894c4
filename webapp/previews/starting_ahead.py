"""Begin to check a small change while its plan is still being stored."""

from collections.abc import Hashable, Sequence
from functools import partial

from django.conf import settings

from builder.core.findings import Finding
from builder.site import counterpart, place_of
from builder.sources import Change
from webapp.previews import first_view
from webapp.previews.head_start import HeadStart
from webapp.previews.models import Page, Revision
from webapp.previews.planning import FIRST_BATCH, Plan

_FEW_PAGES = 3
_MOST_STARTED_AHEAD = min(settings.CORES, 4)
head_start = HeadStart[list[Finding]](_MOST_STARTED_AHEAD)


def page_key(revision: Revision, page: Page) -> Hashable:
    return revision.site_ref, revision.base_ref, page.change


def threads_for(pages: Sequence[Page]) -> int:
    """A few short pages leave a core to the other jobs, since a second child costs as much as a page."""
    is_light = len(pages) <= _FEW_PAGES and not any(each.long for each in pages)
    return min(max(settings.CORES - is_light, 1), FIRST_BATCH)


def start_ahead(plan: Plan, is_opened: bool) -> None:
    """Begin its first pages. The build's job takes them over.

    If it `is_opened` in a browser, both sides of the page that it opens at are begun.
    """
    revision, sides = plan.revision, plan.sides
    if revision.code_change or len(plan.pages) > FIRST_BATCH:
        return
    owner = revision.site_ref.owner

    def check(change: Change) -> list[Finding]:
        with sides.loaded.pipeline.batch(owner) as checker:
            return sides.findings(checker, change)

    def draw_beside(page: Page) -> list[Finding]:
        with sides.loaded.pipeline.batch(owner) as checker:
            if first_view.opens_beside_its_past(page):
                checker.render(sides.base, checker.page_before(sides.base, page.change))
            elif other := counterpart(sides.site, place_of(sides.site, page.path, page.docname_in_catalog)):
                checker.render(sides.site, checker.page_of(sides.site, other.language, other.docname))
        return []

    def check_past(change: Change) -> list[Finding]:
        with sides.loaded.pipeline.batch(owner) as checker:
            checker.lint_ahead(sides.base, before := checker.page_before(sides.base, change))
            if not checker.engine:  # with one, the child that is now warm is left to lint the page itself
                checker.check_page(sides.base, before)
        return []

    pages = [each for each in plan.pages if not each.built]
    if first := is_opened and first_view.first_to_show(pages):
        head_start.begin(page_key(revision, first), partial(check, first.change))
        head_start.begin(("beside", page_key(revision, first)), partial(draw_beside, first))
        first_view.let_go_first(revision.head)
    for page in pages[: min(threads_for(pages), _MOST_STARTED_AHEAD)]:
        head_start.begin(page_key(revision, page), partial(check, page.change))
    # Nearly every catalog has findings, so its earlier version will be needed too.
    if len(pages) == 1 and pages[0].docname_in_catalog and pages[0].base_path:
        head_start.begin(("past", page_key(revision, pages[0])), partial(check_past, pages[0].change))
