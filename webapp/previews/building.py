"""Build a revision: render and lint its changed pages in batches, and survey the change as a whole."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TypeVar

from django.db import transaction
from django.db.models import Max, QuerySet

from builder.core.errors import Failure, OperatorError
from builder.core.findings import Finding
from builder.engines import PASSING_FAILURES
from builder.markup import PICTURE_SUFFIXES
from builder.pipeline import (
    MOST_CHECKED,
    Checker,
    change_notices,
    check_api_change,
    newly_broken,
    unchecked,
)
from builder.sources import Change, ChangeKind
from webapp.jobs.models import BULK, INTERACTIVE, failure_to_json
from webapp.jobs.queue import job
from webapp.previews import code_prs, first_view
from webapp.previews.comparing import Compare, View, compare
from webapp.previews.files import file_url
from webapp.previews.models import FINDINGS, NOTICES, Page, Revision, Status, unguessable
from webapp.previews.planning import Plan, Sides, in_batches
from webapp.previews.signals import tell_of_change
from webapp.previews.starting_ahead import head_start, page_key, threads_for

Result = TypeVar("Result")

_MOST_INTERACTIVE_PAGES = 20
_MOST_COMPARED_AHEAD = 3
_MOST_OTHER_FILES = 200


@dataclass(frozen=True)
class Step:
    revision_id: int
    build: str
    batch: int = 0

    @property
    def lane(self) -> int:
        """The scheduler shares the workers between lanes, so each revision's build gets its turn."""
        return self.revision_id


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
    sides = Sides.of(revision)
    pages = list(revision.pages.filter(batch=step.batch, built=False))

    about_the_change = revision.change_findings
    keys = {page.pk: page_key(revision, page) for page in pages}

    def findings_of(checker: Checker, page: Page) -> list[Finding]:
        if revision.code_change:
            return check_api_change(checker, sides.site, sides.base, page.path)
        if page.kind == ChangeKind.AFFECTED:
            return newly_broken(checker, sides.site, sides.base, page.change, about_the_change)
        return head_start.result(keys[page.pk], partial(sides.findings, checker, page.change))

    def check(checker: Checker, page: Page) -> dict[str, object]:
        findings = _tried_twice(lambda: findings_of(checker, page))
        return {
            "stored_findings": FINDINGS.dump_python(findings, mode="json"),
            "counts": count_findings(findings),
            "counterpart_address": page.counterpart_address
            if revision.code_change
            else sides.readable_counterpart(page),
        }

    threads = threads_for(pages) if step.batch == 0 else 1
    wanted = Page.objects.filter(revision__in=_building(step))
    with (
        sides.read_ahead(pages if step.batch else ()),  # the first batch's may be under way already
        closing(sides.loaded.pipeline.map(revision.site_ref.owner, check, pages, threads)) as results,
    ):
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


def _other_file(sides: Sides, change: Change) -> dict[str, str | None]:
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
    sides = Sides.of(revision)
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
    in_batches([page for page in pages if not page.built], first)
    for page in pages:
        page.revision = revision
    Page.objects.bulk_create(pages, batch_size=500)
    queue = BULK if revision.pages.count() > _MOST_INTERACTIVE_PAGES else INTERACTIVE
    for batch in sorted({page.batch for page in pages if not page.built}):
        build_batch.enqueue(Step(revision.pk, revision.build, batch), queue)
