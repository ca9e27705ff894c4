"""From a pull request's number to the revision that its head stands for."""

import re
import threading
import time
import unicodedata
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from builder.apidoc.code_pr import fetch_code_pr, named_code_pr
from builder.errors import Failure, GalleyError, InputError
from builder.sources.mirror import is_local
from builder.sources.pull_requests import commit_messages, find_span, parse_number
from webapp.jobs.models import BULK, INTERACTIVE, failure_to_json
from webapp.jobs.queue import job
from webapp.previews import building, example
from webapp.previews.descriptions import describe
from webapp.previews.models import Preview, Project, Revision
from webapp.previews.signals import preview_changed
from webapp.previews.workbench import Workbench, api_source_changed, workbench

# So that a remote that hangs cannot take every thread from pastes and page views.
_URGENT_LOOKS = threading.Semaphore(max(settings.WORKER_THREADS[INTERACTIVE] // 2, 1))
_FRESH_FOR = timedelta(minutes=5)
_JUST_NOW = timedelta(seconds=5)
_SECONDS_FOR_A_LOOK = 10
_REBUILT_FOR_A_NEW_API_SOURCE = 20


@dataclass(frozen=True)
class Look:
    preview_id: int
    number: int
    urgent: bool


def _checked_commit(typed: str) -> str:
    commit = unicodedata.normalize("NFKC", typed[:200]).strip().lower()
    if commit and not re.fullmatch("[0-9a-f]{7,64}", commit):
        raise InputError(
            "bad-commit", "A commit is 7 or more hexadecimal digits.", "提交应为至少 7 位的十六进制数。"
        )
    return commit


def submit(project: Project, pr: int | str, commit: str = "", code_pr: int | str | None = None) -> Preview:
    """Look for the newest head, or for `commit`. A `code_pr` is kept until it is given as 0 or ""."""
    number, commit = parse_number(pr, project.github_repo), _checked_commit(commit)
    with transaction.atomic():
        preview, _ = Preview.objects.select_for_update().get_or_create(project=project, pr=number)
        if code_pr is not None:
            preview.typed_code_pr = None if code_pr in (0, "0", "") else parse_number(code_pr)
        preview.asked += 1
        preview.asked_commit, preview.asked_at = commit, timezone.now()
        preview.save()
        # The first fetch over a network may take minutes.
        urgent = bool(project.head) or is_local(project.repo) or project.repo == example.DOCS
        look.enqueue(Look(preview.pk, preview.asked, urgent), INTERACTIVE if urgent else BULK)
    return preview


def preview_for_visitor(project: Project, number: int) -> Preview:
    """Opening a link is enough to build a preview, and to notice a push since the last look."""
    preview = project.previews.select_related("current").filter(pr=number).first()
    if preview is None:
        return submit(project, number)
    if preview.answered == preview.asked and timezone.now() - preview.asked_at > _FRESH_FOR:
        return submit(project, number)
    return preview


def finds_a_push(preview: Preview) -> bool:
    """Look once more before saying that a page or commit does not exist. It refreshes `preview`."""
    if preview.pr is None or preview.asked_commit or preview.stored_failure:
        return False
    before, deadline = preview.current_id, time.monotonic() + _SECONDS_FOR_A_LOOK
    if preview.answered == preview.asked and timezone.now() - preview.asked_at > _JUST_NOW:
        submit(preview.project, preview.pr)
    preview.refresh_from_db()
    while preview.answered < preview.asked and time.monotonic() < deadline:
        time.sleep(0.05)
        preview.refresh_from_db()
    return preview.current_id != before


def look_failed(request: Look, failure: Failure) -> None:
    latest = Preview.objects.filter(pk=request.preview_id, asked=request.number)
    if latest.update(answered=request.number, stored_failure=failure_to_json(failure)):
        preview_changed.send(None, preview_id=request.preview_id)


def _code_pr_fields(bench: Workbench, number: int | None) -> dict[str, Any]:
    """If it cannot be read, the English text comes from the release and the workspace says why."""
    fields = {"code_pr": number, "code_commit": "", "code_notice": None}
    if not number or not bench.code_repo:
        return fields | {"code_pr": None}
    try:
        commit = fetch_code_pr(bench.code_repo, number, bench.profile, settings.CACHE_DIR, bench.api)
    except GalleyError as error:
        return fields | {"code_notice": asdict(error.failure.message)}
    return fields | {"code_commit": commit}


@job(INTERACTIVE, on_failure=look_failed)
def look(request: Look) -> None:
    if not request.urgent:
        _look(request)
    elif _URGENT_LOOKS.acquire(blocking=False):
        try:
            _look(request)
        finally:
            _URGENT_LOOKS.release()
    else:
        look.enqueue(replace(request, urgent=False), BULK)


def _look(request: Look) -> None:
    row = Preview.objects.filter(pk=request.preview_id)
    preview = row.filter(asked=request.number).select_related("project").first()
    if preview is None or preview.pr is None:
        return  # a later submission will look
    latest = row.filter(answered__lt=request.number)
    bench = workbench(preview.project_id)
    bench.clone()
    head = bench.mirror.fetch_pull_request(preview.pr)
    bench.note_default_branch()
    described = describe(preview.project, preview.pr)
    span = find_span(bench.mirror, head, described.target if described else None, preview.asked_commit)
    author, title, body = (
        (described.author, described.title, described.body)
        if described
        else commit_messages(bench.mirror, span)
    )
    code = _code_pr_fields(bench, preview.typed_code_pr or named_code_pr(body, bench.profile.api.code_pr_key))
    bench.mirror.keep(span.head)
    preview.project.refresh_from_db()
    plan = building.plan(Revision(preview=preview, head=span.head, base=span.base, **code))
    with transaction.atomic():
        if not latest.select_for_update().exists():
            return
        revision = building.adopt(plan)
        facts = {"title": title[:300], "author": author[:200], "branch": span.branch, "newest_head": head}
        if described:
            latest.update(closed=described.closed)
        latest.update(answered=request.number, stored_failure=None, current=revision, **facts)
    preview_changed.send(None, preview_id=preview.pk)


@receiver(api_source_changed)
def rebuild_with_the_new_api_source(project_id: int, **_: Any) -> None:
    """The rest follow when they are next opened."""
    built = Preview.objects.filter(project=project_id, pr__isnull=False, current__isnull=False)
    for preview in built.select_related("project").order_by("-asked_at")[:_REBUILT_FOR_A_NEW_API_SOURCE]:
        submit(preview.project, preview.pr or 0, preview.asked_commit)
