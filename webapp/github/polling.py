"""Poll GitHub for changes, in place of webhooks or to make up for lost ones."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.dispatch import receiver
from django.utils import timezone

from builder.core.errors import GalleyError
from builder.site import fetch_code_pr
from webapp.github import outbox, roles
from webapp.github.bot import bot
from webapp.github.check_runs import update_check
from webapp.github.conversation import read_conversation, read_the_longest_unread
from webapp.github.credentials import connected_projects
from webapp.github.facts import Facts
from webapp.github.link_comment import update_link
from webapp.github.models import Delivery, Listing, Options, OutboxEntry, Pull
from webapp.github.pulls import read_pull
from webapp.github.threads_in import read_threads
from webapp.jobs.models import BULK
from webapp.jobs.queue import job
from webapp.jobs.signals import worker_ticked
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Project
from webapp.previews.submitting import submit

_WITHOUT_WEBHOOKS, _WITH_WEBHOOKS = 60, 600
_WEBHOOKS_TRUSTED_FOR = timedelta(days=1)
_SECONDS_BETWEEN_BUILDS = 3  # after an outage, hundreds may have changed
_DISCUSSIONS_PER_POLL = 8  # of pull requests with review comments, and as many without
_REFUSALS_STAND_FOR = timedelta(hours=1)
_ENTRIES_KEPT = timedelta(days=7)


def poll_seconds() -> float:
    heard = Delivery.objects.filter(received_at__gt=timezone.now() - _WEBHOOKS_TRUSTED_FOR)
    return settings.GITHUB_POLL_SECONDS or (_WITH_WEBHOOKS if heard.exists() else _WITHOUT_WEBHOOKS)


def _is_new(facts: Facts, pull: Pull | None, connected_at: datetime) -> bool:
    if pull is None:
        since = min(connected_at, timezone.now() - timedelta(days=settings.GITHUB_DORMANT_DAYS))
        return datetime.fromisoformat(facts.updated_at) >= since
    # The target branch moves all day, and says nothing of the pull request.
    return replace(facts, base_commit="") != replace(Facts(**pull.stored_facts), base_commit="")


def _connected_at(project: Project) -> datetime:
    """Call it once GitHub has answered. The App may have been installed just after the poll before."""
    options = Options.of(project)
    connected_at = options.connected_at or timezone.now() - timedelta(seconds=_WITH_WEBHOOKS)
    options.change(connected_at=connected_at)
    return connected_at


def _keep_listing(project: Project, now_open: dict[int, Facts]) -> None:
    pulls = {number: asdict(replace(facts, body="")) for number, facts in now_open.items()}
    listing = {"repository": project.github_repo, "stored_pulls": pulls}
    Listing.objects.update_or_create(project=project, defaults=listing)


@outbox.outbox_task("poll", outbox.IN_THE_BACKGROUND)
def poll(project: Project, _: int) -> None:
    listed = bot(project).every(f"/repos/{project.github_repo}/pulls", state="open")
    now_open = {each["number"]: Facts.of(each) for each in listed}
    pulls = Pull.objects.filter(preview__project=project).select_related("preview")
    # Previews learn of a closing by themselves, so what GitHub last told this app counts too.
    watched = pulls.filter(Q(preview__closed=False) | Q(stored_facts__closed=False))
    known = {pull.preview.pr or 0: pull for pull in watched}
    since = _connected_at(project)
    changed = [number for number, facts in now_open.items() if _is_new(facts, known.get(number), since)]
    changed.sort(key=lambda number: now_open[number].updated_at, reverse=True)
    unfinished = {pull.preview.pr or 0 for pull in pulls.filter(checks__completed=False)}
    readable = pulls.filter(preview__closed=False, preview__current__isnull=False)
    longest_unread = readable.order_by(F("threads_read_at").asc(nulls_first=True))
    groups = (longest_unread.filter(threads__isnull=quiet).distinct() for quiet in (False, True))
    with transaction.atomic():
        _keep_listing(project, now_open)
        read_the_longest_unread(project)
        for position, number in enumerate(changed):
            read_pull.want(project, number, after=position * _SECONDS_BETWEEN_BUILDS)
        refused = update_check.entries().filter(project=project, state__in=OutboxEntry.GIVEN_UP)
        for number in (known.keys() - now_open) | (unfinished - {each.subject for each in refused}):
            read_pull.want(project, number)
        # Editing a comment or resolving a thread does not show in the list.
        for pull in [each for group in groups for each in group[:_DISCUSSIONS_PER_POLL]]:
            read_threads.want(project, pull.preview.pr or 0)
    for kind in (read_pull, read_threads, read_conversation, update_link, update_check):
        old = kind.entries().filter(project=project, due_at__lt=timezone.now() - _REFUSALS_STAND_FOR)
        outbox.try_again(old.filter(subject__in=now_open, state=OutboxEntry.State.FAILED))
    OutboxEntry.objects.filter(
        state=OutboxEntry.State.DONE, due_at__lt=timezone.now() - _ENTRIES_KEPT
    ).delete()
    roles.review_access(project)
    if known and project.code_repo:
        follow_code_prs.enqueue(PollRequest(project.pk, timezone.now().timestamp()))


@dataclass(frozen=True)
class PollRequest:
    project_id: int
    at: float


@job("github.follow_code_prs", BULK)
def follow_code_prs(request: PollRequest) -> None:
    """A push to a code PR sends this repository no event."""
    project = Project.objects.get(pk=request.project_id)
    linked = project.previews.filter(closed=False, github__isnull=False, current__code_pr__isnull=False)
    for preview in linked.filter(answered=F("asked"), stored_failure__isnull=True).select_related("current"):
        loaded, revision = load_project(project.pk), preview.current
        assert revision and revision.code_pr and preview.pr
        try:
            head = fetch_code_pr(
                loaded.code_repo, revision.code_pr, loaded.profile, settings.CACHE_DIR, loaded.api
            )
        except GalleyError:
            continue  # the workspace already says why it cannot be read
        if head != revision.code_commit:
            submit(project, preview.pr)


@receiver(worker_ticked)
def start_what_is_due(**_: Any) -> None:
    if not (projects := connected_projects()):
        return
    now = timezone.now()
    is_due = Q(polled_at__isnull=True) | Q(polled_at__lte=now - timedelta(seconds=poll_seconds()))
    for project in projects:
        if Options.objects.filter(is_due, pk=Options.of(project).pk).update(polled_at=now):
            poll.want(project)
    if outbox.due().exists():
        outbox.wake()
