"""Build a revision: render and lint its changed pages in batches, and survey the change as a whole."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import Max, QuerySet

from builder.core.errors import Failure, OperatorError
from builder.core.findings import Finding
from builder.core.text import format_of
from builder.engines import PASSING_FAILURES, digest
from builder.markup import PICTURE_SUFFIXES
from builder.pipeline import (
    MOST_CHECKED,
    Checker,
    change_notices,
    changed_pages,
    check_api_change,
    newly_broken,
    refuse_too_many,
    unchecked,
)
from builder.site import Site, counterpart, has_text, place_of, plain_title, translated_title
from builder.sources import Change, ChangeKind, CommitRange, overlay_changes, refuse_too_heavy
from webapp.jobs.models import BULK, INTERACTIVE, failure_to_json
from webapp.jobs.queue import job
from webapp.previews import code_prs, first_view
from webapp.previews.comparing import Compare, View, compare
from webapp.previews.files import file_url
from webapp.previews.head_start import HeadStart
from webapp.previews.loaded_projects import LoadedProject, load_project
from webapp.previews.models import FINDINGS, NOTICES, Page, Revision, Status, unguessable
from webapp.previews.signals import tell_of_change
from webapp.previews.site_ref import SiteRef

Result = TypeVar("Result")

_FIRST_BATCH = 8  # most pull requests fit in it
_FEW_PAGES = 3
_MOST_INTERACTIVE_PAGES = 20
_LATER_BATCHES = 50
_LONG_PAGE = 20_000  # characters
_MOST_STARTED_AHEAD = min(settings.CORES, 4)
_MOST_COMPARED_AHEAD = 3
_MOST_OTHER_FILES = 200
_head_start = HeadStart[list[Finding]](_MOST_STARTED_AHEAD)


@dataclass(frozen=True)
class Plan:
    revision: Revision  # unsaved
    pages: list[Page]
    sides: "_Sides"


@dataclass(frozen=True)
class Step:
    revision_id: int
    build: str
    batch: int = 0

    @property
    def lane(self) -> int:
        """The scheduler shares the workers between lanes, so each revision's build gets its turn."""
        return self.revision_id


@dataclass(frozen=True)
class _Sides:
    loaded: LoadedProject
    site: Site
    base: Site

    @classmethod
    def of(cls, revision: Revision) -> "_Sides":
        loaded = load_project(revision.preview.project)
        loaded.pipeline.start_soon()
        base = loaded.site(revision.base_ref)
        return cls(loaded, loaded.site(revision.site_ref), base)

    def changes(self, revision: Revision) -> list[Change]:
        if revision.overlay:
            overlay = revision.overlay
            return overlay_changes(self.base.snapshot.files, overlay["files"], overlay["renames"])
        return self.loaded.changes(revision.base, revision.head)

    def findings(self, checker: Checker, change: Change) -> list[Finding]:
        return list(checker.check_change(self.site, self.base, change).findings)

    def readable_counterpart(self, page: Page) -> str:
        """The counterpart's address, if it has any text.

        Asking the API source takes milliseconds a page, so planning skips this and each batch does it.
        """
        other = counterpart(self.site, place_of(self.site, page.path, page.docname_in_catalog))
        return other.address if other and has_text(self.site, other) else ""

    def page(self, change: Change, batch: int = 0) -> Page:
        deleted = change.kind is ChangeKind.DELETED
        site = self.base if deleted else self.site
        place, scan = place_of(site, change.path, change.docname), site.scans.get(change.path)
        other = None if deleted else counterpart(site, place)
        title = plain_title((scan and scan.title) or "", change.path)
        return Page(
            path=change.path,
            base_path=change.base_path or "",
            kind=change.kind,
            blob=self.site.snapshot.files.get(change.path, ""),
            title=translated_title(site, place.language, place.docname) if change.docname else title,
            long=bool(scan and scan.length > _LONG_PAGE),
            address=place.address,
            counterpart_address=other.address if other else "",
            batch=batch,
            built=deleted,
        )


def _batch_of(position: int) -> int:
    return (position - _FIRST_BATCH) // _LATER_BATCHES + 1


def _digest(revision: Revision, sides: _Sides) -> str:
    ref = revision.site_ref
    bases = revision.base + ref.source_commit + (ref.commit if revision.code_change else "")
    return digest(f"{bases} {sides.site.api.identity} {sides.loaded.pipeline.version(sides.site)}".encode())


@job("previews.open_base", BULK)
def open_base(base: SiteRef) -> None:
    loaded = load_project(base.project_id)
    loaded.pipeline.start_soon()
    site = loaded.site(base)
    for language in site.layout.written_codes:
        site.index(language)


def _warn_bulk_worker(revision: Revision, changes: Sequence[Change]) -> None:
    """It starts Sphinx and indexes the base while this worker plans, which takes as long."""
    is_large = sum(bool(format_of(each.path)) for each in changes) > _MOST_INTERACTIVE_PAGES
    if is_large and not revision.preview.revisions.filter(head=revision.head).exists():
        open_base.enqueue(revision.base_ref)


def plan(revision: Revision) -> Plan:
    """Its project's row must have been read just now."""
    loaded = load_project(revision.preview.project)
    if revision.code_change:
        pages = code_prs.plan_pages(loaded, revision)
        for position, page in enumerate(pages):
            page.batch = _batch_of(position)
        sides = _Sides.of(revision)
        revision.build = _digest(revision, sides)
        return Plan(revision, pages, sides)
    # Counted before anything is indexed, so that the refusal is quick.
    changes = [] if revision.overlay else loaded.changes(revision.base, revision.head)
    refuse_too_many(changes, settings.LIMITS)
    refuse_too_heavy(
        loaded.mirror, CommitRange(revision.head, revision.base, ""), len(changes), settings.LIMITS
    )
    _warn_bulk_worker(revision, changes)
    sides = _Sides.of(revision)
    changes = changes or sides.changes(revision)
    revision.build = _digest(revision, sides)
    pages = [
        sides.page(change, _batch_of(position))
        for position, change in enumerate(changed_pages(sides.site, sides.base, changes))
    ]
    return Plan(revision, pages, sides)


def _page_key(revision: Revision, page: Page) -> Hashable:
    return revision.site_ref, revision.base_ref, page.change


def _threads_for(pages: Sequence[Page]) -> int:
    """A few short pages leave a core to the build's other jobs: each further child costs as much as a page."""
    is_light = len(pages) <= _FEW_PAGES and not any(each.long for each in pages)
    return min(max(settings.CORES - is_light, 1), _FIRST_BATCH)


def start_ahead(plan: Plan, is_opened: bool) -> None:
    """Begin to check the first pages of a small change, before its plan is stored. Its job takes over.

    If it `is_opened` in a browser, both sides of the page that it opens at are begun.
    """
    revision, sides = plan.revision, plan.sides
    if revision.code_change or len(plan.pages) > _FIRST_BATCH:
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
        for step in (Checker.lint_ahead, Checker.check_page):  # between them, its child is free for the page
            with sides.loaded.pipeline.batch(owner) as checker:
                step(checker, sides.base, checker.page_before(sides.base, change))
        return []

    pages = [each for each in plan.pages if not each.built]
    if first := is_opened and first_view.first_to_show(pages):
        _head_start.begin(_page_key(revision, first), partial(check, first.change))
        _head_start.begin(("beside", _page_key(revision, first)), partial(draw_beside, first))
        first_view.let_go_first(revision.head)
    for page in pages[: min(_threads_for(pages), _MOST_STARTED_AHEAD)]:
        _head_start.begin(_page_key(revision, page), partial(check, page.change))
    # Nearly every catalog has findings, so its earlier version will be needed too.
    if len(pages) == 1 and pages[0].docname_in_catalog and pages[0].base_path:
        _head_start.begin(("past", _page_key(revision, pages[0])), partial(check_past, pages[0].change))


def another_run(build: str) -> str:
    """The same build digest with a new random ending, so that queued steps of an earlier run do not match."""
    return f"{build.partition('-')[0]}-{unguessable()}"


def _is_whole(revision: Revision) -> bool:
    unlucky = revision.pages.filter(stored_findings__0__rule__in=PASSING_FAILURES)
    return revision.status != Status.FAILED and not revision.expired and not unlucky.exists()


def adopt(plan: Plan) -> Revision:
    """Store a plan, in the caller's transaction, unless the same build is already there."""
    planned = plan.revision
    facts = {
        name: getattr(planned, name)
        for name in ("base", "overlay", "code_pr", "code_commit", "code_notice", "code_change")
    }
    build = another_run(planned.build)
    revision, is_new = Revision.objects.update_or_create(
        preview=planned.preview,
        head=planned.head,
        chosen_code_pr=planned.chosen_code_pr,
        defaults=facts,
        create_defaults=facts | {"build": build},
    )
    if not is_new:
        if revision.build.startswith(planned.build) and _is_whole(revision):
            return revision
        revision.build, revision.status, revision.stored_failure = build, Status.BUILDING, None
        revision.surveyed = revision.expired = False
        revision.save()
        revision.pages.all().delete()
    for page in plan.pages:
        page.revision = revision
    Page.objects.bulk_create(plan.pages, batch_size=500)
    queue_steps(revision, [page.batch for page in plan.pages if not page.built])
    return revision


def queue_steps(revision: Revision, batches: Sequence[int]) -> None:
    """Queue the build's jobs, given the batch of each page that is still to be built.

    Call it in the transaction that sets the status to `building`, so that no build is left without jobs.
    """
    # A large change goes to the bulk queue, which keeps the interactive one free for pages that are opened.
    queue = BULK if len(batches) > _MOST_INTERACTIVE_PAGES else INTERACTIVE
    for batch in sorted(set(batches)):
        build_batch.enqueue(Step(revision.pk, revision.build, batch), queue)
    survey.enqueue(Step(revision.pk, revision.build), queue)


def _building(step: Step) -> QuerySet[Revision]:
    return Revision.objects.filter(pk=step.revision_id, build=step.build, status=Status.BUILDING)


def _end(step: Step, status: str, failure: Failure | None = None) -> None:
    if _building(step).update(status=status, stored_failure=failure and failure_to_json(failure)):
        tell_of_change(Revision.objects.values_list("preview", flat=True).get(pk=step.revision_id))


def _step_failed(step: Step, failure: Failure) -> None:
    _end(step, Status.FAILED, failure)


def _end_if_complete(step: Step) -> None:
    unbuilt = Page.objects.filter(revision=step.revision_id, built=False)
    # In this order, since the survey adds pages as it ends.
    if _building(step).filter(surveyed=True).exists() and not unbuilt.exists():
        _end(step, Status.READY)


def count_findings(findings: Sequence[Finding]) -> Counter[str]:
    return Counter(str(each.severity) if each.new else "old" for each in findings)


def _tried_twice(work: Callable[[], Result]) -> Result:
    """Retry once if the renderer dies. A second death fails the build, until it is submitted again."""
    try:
        return work()
    except OperatorError as error:
        if error.failure.code != "renderer-failed":
            raise
        return work()


@job("previews.build_batch", INTERACTIVE, on_failure=_step_failed)
def build_batch(step: Step) -> None:
    revision = _building(step).select_related("preview__project").first()
    if revision is None:
        return
    first_view.give_way(revision.head)
    sides = _Sides.of(revision)
    pages = list(revision.pages.filter(batch=step.batch, built=False))

    about_the_change = revision.change_findings
    keys = {page.pk: _page_key(revision, page) for page in pages}

    def findings_of(checker: Checker, page: Page) -> list[Finding]:
        if revision.code_change:
            return check_api_change(checker, sides.site, sides.base, page.path)
        if page.kind == ChangeKind.AFFECTED:
            return newly_broken(checker, sides.site, sides.base, page.change, about_the_change)
        return _head_start.result(keys[page.pk], partial(sides.findings, checker, page.change))

    def check(checker: Checker, page: Page) -> dict[str, object]:
        findings = _tried_twice(lambda: findings_of(checker, page))
        return {
            "stored_findings": FINDINGS.dump_python(findings, mode="json"),
            "counts": count_findings(findings),
            "counterpart_address": page.counterpart_address
            if revision.code_change
            else sides.readable_counterpart(page),
        }

    threads = _threads_for(pages) if step.batch == 0 else 1
    wanted = Page.objects.filter(revision__in=_building(step))
    with closing(sides.loaded.pipeline.map(revision.site_ref.owner, check, pages, threads)) as results:
        for page, fields in zip(pages, results, strict=True):
            if not wanted.filter(pk=page.pk).update(built=True, **fields):
                return  # a newer push, or another step's failure, has ended the build
    _end_if_complete(step)
    if step.batch == 0 and not revision.code_change:
        _compare_ahead(revision, [page for page in pages if page.long])


def _compare_ahead(revision: Revision, long_pages: list[Page]) -> None:
    """A long page opens beside its earlier self, which a build only lints. Most readers share this job."""
    edited = (page for page in long_pages if page.kind in (ChangeKind.MODIFIED, ChangeKind.RENAMED))
    for page in islice(edited, _MOST_COMPARED_AHEAD):
        compare.enqueue(
            Compare(revision.site_ref, revision.base_ref, page.change, View.VERSIONS, revision.site_path)
        )


def _other_file(sides: _Sides, change: Change) -> dict[str, str | None]:
    picture = change.path.lower().endswith(PICTURE_SUFFIXES)
    return {
        "path": change.path,
        "kind": change.kind,
        "before": file_url(sides.base, change.base_path) if picture and change.base_path else None,
        "after": file_url(sides.site, change.path) if picture else None,
    }


class _BuildEnded(Exception):
    pass


def _stop_if_ended(step: Step) -> None:
    """Finding the affected pages may take hundreds of renders, which stop with the build."""
    if not _building(step).exists():
        raise _BuildEnded


@job("previews.survey", INTERACTIVE, on_failure=_step_failed)
def survey(step: Step) -> None:
    revision = _building(step).select_related("preview__project").first()
    if revision is None:
        return
    first_view.give_way(revision.head)
    sides = _Sides.of(revision)
    if revision.code_change:
        found, files = code_prs.about_the_code(sides.site, sides.base)
        stored = FINDINGS.dump_python(found, mode="json")
        _building(step).update(surveyed=True, stored_findings=stored, other_files=files[:_MOST_OTHER_FILES])
        _end_if_complete(step)
        return
    changes = sides.changes(revision)
    with sides.loaded.pipeline.batch(revision.site_ref.owner, lambda: _stop_if_ended(step)) as checker:
        try:
            reached = _tried_twice(lambda: checker.affected_pages(sides.site, sides.base, changes))
        except _BuildEnded:
            return
    affected = [sides.page(change) for change in reached]
    for page in affected[MOST_CHECKED:]:
        page.built, page.counterpart_address = True, sides.readable_counterpart(page)
    about_the_change = checker.lint_change(sides.site, sides.base, changes) + unchecked(reached)
    findings = FINDINGS.dump_python(about_the_change, mode="json")
    pages = set(revision.pages.values_list("path", flat=True))
    others = [
        _other_file(sides, each) for each in [c for c in changes if c.path not in pages][:_MOST_OTHER_FILES]
    ]
    listed = [*pages, *(each.path for each in reached)]
    notices = change_notices(sides.site, sides.base, changes, listed, checker.left_out(sides.site))
    notices += sides.loaded.engine.notices_of(sides.site) if sides.loaded.engine else []
    said = NOTICES.dump_python(notices, mode="json")
    with transaction.atomic():
        if (
            _building(step)
            .filter(surveyed=False)
            .update(surveyed=True, stored_findings=findings, stored_notices=said, other_files=others)
        ):
            _add_affected(revision, affected)
    _end_if_complete(step)


def _add_affected(revision: Revision, pages: list[Page]) -> None:
    """Store the affected pages, to be checked in batches after those of the edited pages."""
    if not pages:
        return
    first = (revision.pages.aggregate(last=Max("batch"))["last"] or 0) + 1
    for position, page in enumerate(pages):
        page.revision, page.batch = revision, first + position // _LATER_BATCHES
    Page.objects.bulk_create(pages, batch_size=500)
    queue = BULK if revision.pages.count() > _MOST_INTERACTIVE_PAGES else INTERACTIVE
    for batch in sorted({page.batch for page in pages if not page.built}):
        build_batch.enqueue(Step(revision.pk, revision.build, batch), queue)
