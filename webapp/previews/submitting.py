"""From a pull request's number, or a branch's name, to the revision that its head stands for."""

import re
import threading
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Least
from django.dispatch import receiver
from django.utils import timezone

from builder.core.errors import Failure, GalleyError, InputError, OperatorError
from builder.core.messages import Message
from builder.engines import digest
from builder.site import fetch_code_pr, named_code_pr
from builder.sources import (
    CommitRange,
    RefRange,
    TargetBranch,
    commit_messages,
    find_span,
    is_local,
    parse_number,
    parse_refs,
)
from webapp.jobs.clients import current_client
from webapp.jobs.events import publish
from webapp.jobs.models import BULK, INTERACTIVE, failure_to_json
from webapp.jobs.queue import job
from webapp.jobs.waiting import TooManyAtOnce, place_in_line, wait_until
from webapp.previews import branches, building, code_prs, example, planning
from webapp.previews.code_projects import code_project
from webapp.previews.descriptions import describe
from webapp.previews.loaded_projects import LoadedProject, api_source_changed, load_project
from webapp.previews.models import FETCHED, Preview, Project, Revision, Status
from webapp.previews.moved_bases import pages_with_another_base
from webapp.previews.shelving import stop_superseded
from webapp.previews.signals import base_moved, tell_of_change
from webapp.previews.starting_ahead import start_ahead

# So that a remote that hangs cannot take every thread from pastes and page views.
_URGENT_RESOLUTIONS = threading.Semaphore(max(settings.WORKER_THREADS[INTERACTIVE] // 2, 1))
_FRESH_FOR = timedelta(minutes=5)
_JUST_NOW = timedelta(seconds=5)
_SECONDS_TO_RESOLVE = 10
_SECONDS_BEFORE_A_WAITING_PAGE = 1.5
_REBUILT_FOR_A_NEW_API_SOURCE = 20


@dataclass(frozen=True)
class ResolveRequest:
    preview_id: int
    number: int
    urgent: bool
    is_opened: bool = False  # a reader waits for its workspace


def _checked_commit(typed: str) -> str:
    commit = unicodedata.normalize("NFKC", typed[:200]).strip().lower()
    if commit and not re.fullmatch("[0-9a-f]{7,64}", commit):
        raise InputError("bad-commit", Message("A commit is 7 or more hexadecimal digits."))
    return commit


def submit(
    project: Project,
    pr: int | str,
    commit: str = "",
    code_pr: int | str | None = None,
    is_opened: bool = False,
) -> Preview:
    """Queue a job that finds the pull request's newest head and builds it.

    With `commit` or `code_pr` the result is a separate preview (a "choice"), and the main one is unchanged.
    """
    number, commit = parse_number(pr, project.github_repo), _checked_commit(commit)
    code = None if code_pr in (None, 0, "0", "") else parse_number(code_pr or 0)
    if code and project.code_of_id:
        raise InputError("bad-code-pr", Message("A code PR cannot take its text from another."))
    with transaction.atomic():
        # This lock also keeps two visitors from making the same choice twice.
        preview, _ = Preview.objects.select_for_update().get_or_create(project=project, pr=number)
        preview.project = project
        if commit or code:
            preview, _ = Preview.with_choices.select_for_update().get_or_create(
                project=project, pr=number, choice_of=preview, asked_commit=commit, typed_code_pr=code
            )
        return _ask(preview, project, is_opened)


def submit_refs(project: Project, refs: RefRange) -> Preview:
    """Queue a job that finds where a branch or tag stands now, and builds it."""
    token = digest(f"{project.slug} {refs}".encode())[:20]  # the same on every instance, like a number
    with transaction.atomic():
        previews = Preview.objects.select_for_update()
        return _ask(
            previews.get_or_create(project=project, refs=str(refs), defaults={"token": token})[0], project
        )


def _ask(preview: Preview, project: Project, is_opened: bool = False) -> Preview:
    preview.asked += 1
    preview.asked_at = timezone.now()
    preview.save()
    # The first fetch over a network may take minutes.
    was_fetched = project.fetched_at if project.code_of_id else project.head
    urgent = bool(was_fetched) or is_local(project.repo) or project.repo in (*example.PROJECTS, example.CODE)
    resolve_pull_request.enqueue(
        ResolveRequest(preview.pk, preview.asked, urgent, is_opened), INTERACTIVE if urgent else BULK
    )
    return preview


def submit_again(preview: Preview) -> Preview:
    if preview.refs:
        return submit_refs(preview.project, parse_refs(preview.refs))
    return submit(preview.project, preview.pr or 0, preview.asked_commit, preview.typed_code_pr)


def find_pull_request(
    project: Project, number: int, commit: str = "", code_pr: int | None = None
) -> Preview | None:
    """The pull request's main preview or, with `commit` or `code_pr`, the separate one for those."""
    previews = Preview.with_choices.select_related("project", "current")
    return previews.filter(project=project, pr=number, asked_commit=commit, typed_code_pr=code_pr).first()


def preview_for_visitor(
    project: Project, number: int, commit: str = "", code_pr: int | None = None, is_opened: bool = False
) -> Preview:
    """The preview behind a link. It is submitted if it is new, or was last submitted some minutes ago."""
    preview = find_pull_request(project, number, commit, code_pr)
    return kept_fresh(preview) if preview else submit(project, number, commit, code_pr, is_opened)


def refs_for_visitor(project: Project, refs: RefRange) -> Preview:
    preview = project.previews.select_related("current").filter(refs=str(refs)).first()
    return kept_fresh(preview) if preview else submit_refs(project, refs)


def kept_fresh(preview: Preview) -> Preview:
    settled = (
        preview.asked_commit and preview.current and preview.status != Status.FAILED
    )  # no push can change it
    behind = preview.newest_head != preview.own.newest_head and not preview.stored_failure
    due = preview.is_blank or (not settled and (behind or timezone.now() - preview.asked_at > _FRESH_FOR))
    return submit_again(preview) if due and preview.answered == preview.asked else preview


def clear_failed(project: Project | None = None) -> int:
    """Forget failed builds, and say how many. Nothing is deleted, and the next visit builds each afresh."""
    failed = Preview.with_choices.failed().filter(FETCHED)
    with transaction.atomic():
        cleared = list((failed.filter(project=project) if project else failed).values_list("pk", flat=True))
        rows = Preview.with_choices.filter(pk__in=cleared)
        rows.filter(current__status=Status.FAILED).update(current=None)
        rows.update(stored_failure=None, asked_at=Least("asked_at", Value(timezone.now() - _FRESH_FOR)))
        return rows.filter(choice_of=None).count()


def _wait_until_resolved(preview: Preview, seconds: float) -> None:
    """It refreshes `preview`."""

    def is_resolved() -> bool:
        preview.refresh_from_db()
        return preview.answered >= preview.asked

    with suppress(TooManyAtOnce), place_in_line(current_client()) as check:
        wait_until(is_resolved, ("preview", preview.choice_of_id or preview.pk), seconds, check)


def wait_briefly(preview: Preview) -> None:
    """For a pull request that was submitted just now. Most are resolved before a page could be drawn."""
    left = _SECONDS_BEFORE_A_WAITING_PAGE - (timezone.now() - preview.asked_at).total_seconds()
    if left > 0 and preview.answered < preview.asked:
        _wait_until_resolved(preview, left)


def finds_a_push(preview: Preview) -> bool:
    """Check for a new push before answering 404, and say whether there was one. It refreshes `preview`."""
    if not preview.is_fetched or preview.asked_commit or preview.stored_failure:
        return False
    before = preview.current_id
    if preview.answered == preview.asked and timezone.now() - preview.asked_at > _JUST_NOW:
        submit_again(preview)
    _wait_until_resolved(preview, _SECONDS_TO_RESOLVE)
    return preview.current_id != before


def resolving_failed(request: ResolveRequest, failure: Failure) -> None:
    latest = Preview.with_choices.filter(pk=request.preview_id, asked=request.number)
    ended = latest.update(answered=request.number, stored_failure=failure_to_json(failure))
    if ended and latest.filter(choice_of=None).exists():
        tell_of_change(request.preview_id)
    elif ended:
        publish("preview", latest.values_list("choice_of", flat=True).first())


def _code_pr_fields(loaded: LoadedProject, number: int | None, last: Revision | None) -> dict[str, Any]:
    """Fetch the code PR, and give the `Revision` fields about it.

    If that fails, the commit fetched last time is used, or else the release, with a notice that says why.
    """
    fields = {"code_pr": number, "code_commit": "", "code_notice": None}
    if not number or not loaded.code_repo:
        return fields | {"code_pr": None}
    try:
        commit = fetch_code_pr(loaded.code_repo, number, loaded.profile, settings.CACHE_DIR, loaded.api)
    except GalleyError as error:
        if isinstance(error, OperatorError) and last and last.code_pr == number and last.code_commit:
            return fields | {"code_commit": last.code_commit}
        return fields | {"code_notice": error.failure.message.stored()}
    return fields | {"code_commit": commit}


@job("previews.look", INTERACTIVE, on_failure=resolving_failed)
def resolve_pull_request(request: ResolveRequest) -> None:
    if not request.urgent:
        _resolve(request)
    elif _URGENT_RESOLUTIONS.acquire(blocking=False):
        try:
            _resolve(request)
        finally:
            _URGENT_RESOLUTIONS.release()
    else:
        resolve_pull_request.enqueue(replace(request, urgent=False), BULK)


@dataclass(frozen=True)
class _Found:
    """What git and GitHub say of a pull request."""

    span: CommitRange
    code_pr: int | None  # the one that it names
    facts: dict[str, Any]  # fields of its preview


def _find(loaded: LoadedProject, preview: Preview, number: int) -> _Found:
    """Fetch a pull request, and work out its base, title, author and code PR.

    These come from GitHub's API, or else from its last stored answer, or else from the commit messages.
    """
    is_code = preview.project.code_of_id is not None
    mirror = code_prs.history_of(preview.project, loaded) if is_code else loaded.mirror
    own, head = preview.own, mirror.fetch_pull_request(number)
    if not is_code:
        loaded.note_default_branch()
    described, key = describe(preview.project, number), loaded.profile.api.code_pr_key
    target = described.target if described else TargetBranch(own.branch) if own.described else None
    seen = CommitRange(own.current.head, own.current.base, own.branch) if own.current else None
    span = find_span(mirror, head, target, preview.asked_commit, seen)
    facts: dict[str, Any] = {"branch": span.branch, "newest_head": head}
    if described:
        title, author, code_pr = described.title, described.author, named_code_pr(described.body, key)
        facts |= {"described": True, "described_code_pr": code_pr, "closed": described.closed}
    elif own.described:
        title, author, code_pr = own.title, own.author, own.described_code_pr
    else:
        author, title, body = commit_messages(mirror, span)
        code_pr = named_code_pr(body, key)
    return _Found(span, code_pr, facts | {"title": title[:300], "author": author[:200]})


def _look_up(loaded: LoadedProject, preview: Preview) -> tuple[_Found, dict[str, Any]]:
    """With the `Revision` fields that say where its docstrings come from."""
    code: dict[str, Any] = {}
    if preview.pr is None:
        span, facts = branches.find_refs(loaded, parse_refs(preview.refs))
        found = _Found(span, None, facts)
    elif preview.project.code_of_id:
        code_project(preview.project)  # raises if the operator has since taken the code repository away
        found = _find(loaded, preview, preview.pr)
        return found, code_prs.code_fields(preview.project, loaded, preview.pr, found.span)
    else:
        found, last = _find(loaded, preview, preview.pr), preview.current or preview.own.current
        code = _code_pr_fields(loaded, preview.typed_code_pr or found.code_pr, last)
        code["chosen_code_pr"] = code["code_pr"] if code["code_pr"] not in (None, found.code_pr) else 0
    return found, code


def _resolve(request: ResolveRequest) -> None:
    row = Preview.with_choices.filter(pk=request.preview_id)
    preview = row.filter(asked=request.number).select_related("project", "current").first()
    if preview is None or not preview.is_fetched:
        return  # a later submission has its own job
    own, latest = preview.own, row.filter(answered__lt=request.number)
    loaded = load_project(preview.project)
    loaded.pipeline.expect_pages()
    if loaded.engine:
        loaded.engine.expect_change()
    loaded.clone()
    found, code = _look_up(loaded, preview)
    own.project.refresh_from_db()
    if own.project.code_of:
        own.project.code_of.refresh_from_db()
    if loaded.must_wait_for_set_up:
        return  # it stays queued, and is submitted again when the set-up ends
    planned = Revision(preview=own, head=found.span.head, base=found.span.base, **code)
    if loaded.engine:
        stored = Revision.objects.filter(
            preview=own, head=planned.head, chosen_code_pr=planned.chosen_code_pr
        )
        planned.approved_by = stored.values_list("approved_by", flat=True).first() or ""
        if request.urgent and not loaded.is_built(planned.base_ref, planned.site_ref):
            resolve_pull_request.enqueue(replace(request, urgent=False), BULK)  # it may take minutes
            return
    plan = planning.plan(planned)
    if request.urgent and not (preview.current and preview.current.head == planned.head):
        start_ahead(plan, request.is_opened)
    if not preview.project.code_of_id:
        loaded.mirror.keep(planned.head)
    is_shared = preview is own or (own.current and own.current.head == planned.head)
    moved = pages_with_another_base(own, plan) if is_shared else set()
    with transaction.atomic():
        locked = Preview.objects.select_for_update().get(pk=own.pk)
        if not latest.exists():
            return
        revision = building.adopt(plan)
        if moved:
            Revision.objects.filter(pk=revision.pk).update(base_moved_at=timezone.now())
            base_moved.send(None, preview=own, paths=moved)
        latest.update(answered=request.number, stored_failure=None, current=revision, **found.facts)
        if preview is own and locked.current_id != revision.pk:
            stop_superseded(own, revision)
        elif preview is not own and locked.newest_head != found.facts["newest_head"]:
            # Resolving a visitor's choice has revealed a new head, so the main preview is updated too.
            Preview.objects.filter(pk=own.pk).update(**found.facts)
            submit_again(own)
    if preview is own:
        tell_of_change(own.pk)
    else:
        publish("preview", own.pk)


@receiver(api_source_changed)
def rebuild_with_the_new_api_source(project_id: int, **_: Any) -> None:
    """Rebuild the most recent previews. The rest are rebuilt when they are next opened."""
    built = Preview.objects.filter(FETCHED, project=project_id, current__isnull=False)
    for preview in built.select_related("project").order_by("-asked_at")[:_REBUILT_FOR_A_NEW_API_SOURCE]:
        submit_again(preview)
