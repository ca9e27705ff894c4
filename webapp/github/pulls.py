"""Keep each preview at what its pull request now is. Events only say which one to read again."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.dispatch import Signal, receiver

from builder.core.errors import GalleyError
from builder.profiles import load_profile
from builder.site import named_code_pr
from webapp.github import pacing
from webapp.github.bot import bot
from webapp.github.check_runs import update_check
from webapp.github.credentials import is_connected
from webapp.github.errors import Refused
from webapp.github.facts import Facts
from webapp.github.link_comment import update_link
from webapp.github.models import Pull
from webapp.github.outbox import FOR_A_PULL_REQUEST, IN_THE_BACKGROUND, outbox_task
from webapp.github.reports import needs_resubmitting
from webapp.previews import descriptions, example
from webapp.previews.models import Preview, Project
from webapp.previews.privacy import note_privacy
from webapp.previews.signals import preview_changed
from webapp.previews.submitting import submit
from webapp.reviews.signals import dismissals_changed

pull_changed = Signal()  # with `pull`, when GitHub's description of it is new
_SECONDS_BEFORE_RESUBMITTING = 5
# For pull requests that only a visitor has asked for. Taking one up costs some five of the hour's 500 writes.
TAKEN_UP_AN_HOUR, _DESCRIBED_AN_HOUR = 30, 300


def code_pr_key(project: Project) -> str:
    return load_profile(example.locate(project.profile)).api.code_pr_key


@transaction.atomic
def note_facts(project: Project, number: int, facts: Facts, build: bool = False) -> Pull | None:
    """Builds if the head, the target branch or the code PR is new; with `build`, in any case."""
    if facts.private and not project.has_private_repo:
        note_privacy(project, True)
    if facts.closed and not project.previews.filter(pr=number).exists():
        return None
    preview, _ = Preview.objects.select_for_update().get_or_create(project=project, pr=number)
    pull, _ = Pull.objects.get_or_create(preview=preview)
    known = Facts(**pull.stored_facts)
    if facts.updated_at and facts.updated_at < known.updated_at:
        return pull
    pull.preview, preview.closed = preview, facts.closed
    title = facts.title[:300] or preview.title
    Preview.objects.filter(pk=preview.pk).update(closed=facts.closed, title=title)
    pull.change(stored_facts=asdict(facts), head=facts.head)
    built_from = f"{facts.head} {facts.base_branch} {named_code_pr(facts.body, code_pr_key(project))}"
    if facts.closed:
        pull.change(built_from="")  # so that reopening builds
    elif build or built_from != pull.built_from:
        pull.change(built_from=built_from, asked=submit(project, number).asked, tries=0)
    elif facts.head and needs_resubmitting(pull):
        pull.change(asked=submit(project, number).asked, tries=pull.tries + 1)
    if facts != known:
        pull_changed.send(None, pull=pull)
    return pull


def _is_worth_a_word(pull: Pull) -> bool:
    """Most pull requests of a code repository change no docstring, and their authors hear nothing."""
    preview = pull.preview
    if preview.closed:
        return False
    return (
        not preview.project.code_of_id
        or preview.revisions.filter(head=pull.head, pages__isnull=False).exists()
    )


def report(pull: Pull) -> None:
    preview = pull.preview
    if preview.pr and pull.head and (_is_worth_a_word(pull) or pull.comment_id or pull.checks.exists()):
        update_link.want(preview.project, preview.pr)
        update_check.want(preview.project, preview.pr)


@outbox_task("read_pull", FOR_A_PULL_REQUEST)
def read_pull(project: Project, number: int) -> None:
    client = bot(project)
    try:
        facts = Facts.of(client.get(f"/repos/{project.github_repo}/pulls/{number}"))
    except Refused as refusal:
        if refusal.is_missing:  # an issue's number, or a typing mistake
            return
        raise
    with transaction.atomic():
        if pull := note_facts(project, number, facts):
            report(pull)


@outbox_task("take_up_pull", IN_THE_BACKGROUND)
def take_up_pull(project: Project, number: int) -> None:
    """Start following a pull request that a visitor previewed, and that no poll or webhook has reported."""
    if not Facts.known(project, number).head:
        pacing.spend_for_visitors("taken up", TAKEN_UP_AN_HOUR)
        read_pull.work(project, number)


@receiver(preview_changed)
def follow_the_build(preview: Preview, **_: Any) -> None:
    if preview.pr is None or not is_connected(preview.project):
        return
    project, pull = preview.project, Pull.find(preview.project, preview.pr)
    if pull is None or not pull.head:
        if preview.current_id:  # or else it may be any number that someone typed
            take_up_pull.want(project, preview.pr)
    elif needs_resubmitting(pull):
        read_pull.want(project, preview.pr, after=_SECONDS_BEFORE_RESUBMITTING * 2**pull.tries)
    else:
        report(pull)


@receiver(dismissals_changed)
def count_findings_again(preview_id: int, **_: Any) -> None:
    if (pull := Pull.objects.filter(pk=preview_id).first()) and is_connected(pull.preview.project):
        report(pull)


def describe(project: Project, number: int) -> descriptions.Description | None:
    """Webhooks and polls keep the known facts fresh, so building again costs the bot no request."""
    known = Facts.known(project, number).description
    if not is_connected(project):
        return descriptions.anonymously(project, number) or known
    if known:
        return known
    try:
        pacing.spend_for_visitors("described", _DESCRIBED_AN_HOUR)
        path = f"/repos/{project.github_repo}/pulls/{number}"
        facts = Facts.of(bot(project, descriptions.SECONDS).get(path))
    except GalleyError:
        return None
    if facts.private and not project.has_private_repo:
        note_privacy(project, True)
    return facts.description
