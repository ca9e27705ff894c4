"""Bring GitHub's review comments, replies, edits and resolved state onto the rendered page."""

import logging
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from builder.core.errors import InputError
from builder.pipeline import earlier_code_path
from builder.sources import GitError
from webapp.failures import Refusal
from webapp.github.bot import bot
from webapp.github.code_comments import on_a_page
from webapp.github.credentials import is_connected
from webapp.github.discussion import Json, is_shown, read_comments, read_states
from webapp.github.facts import text
from webapp.github.models import CommentCopy, Pull, ThreadCopy
from webapp.github.outbox import FOR_A_PULL_REQUEST, outbox_task
from webapp.github.pulls import pull_changed
from webapp.github.remarks import local_digest, parse, remote_digest
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Preview, Project, Revision
from webapp.previews.signals import preview_changed
from webapp.reviews import threads
from webapp.reviews.models import Activity, Side, Thread
from webapp.reviews.placing import placements
from webapp.reviews.sources import CommentedFile, open_document, site_of

logger = logging.getLogger(__name__)
GITHUB = "github"  # the origin of what is done here, so that it is not sent back
Place = CommentCopy.Place


def _author(remote: Json) -> str:
    return text(remote, "user", "login") or "ghost"


def _remark(remote: Json, thread: Thread, revision: Revision, time: str) -> threads.Remark:
    """A suggestion stays in the text if its lines are gone. `time` names one of the comment's times."""
    body = text(remote, "body")
    if (remark := parse(body)).suggestion is not None:
        place = placements(revision, [thread], in_worker=True).get(thread.pk)
        if place is None or place.outdated or thread.side != Side.HEAD or thread.is_generated:
            remark = threads.Remark(parse(body.replace("```suggestion", "```")).body)
    return replace(remark, written_at=datetime.fromisoformat(remote[time]))


def _where(
    pull: Pull, remote: Json, current: Revision
) -> tuple[Revision, CommentedFile, threads.Target, bool] | None:
    """The revision, file and lines of a comment, and whether it was made on that revision's head."""
    side = Side.BASE if remote.get("side") == "LEFT" else Side.HEAD
    whole_file = remote.get("subject_type") == "file"
    for prefix in ("original_", ""):
        commit, last = remote[f"{prefix}commit_id"], 1 if whole_file else remote.get(f"{prefix}line")
        one_side = remote.get("start_side") in (None, remote.get("side"))
        first = (one_side and remote.get(f"{prefix}start_line")) or last
        revision = pull.preview.revisions.filter(head=commit).first() or current
        ref, path = site_of(revision, side), remote["path"]
        if revision.code_change:
            ref = ref if side == Side.BASE else replace(ref, code_commit=commit)
        elif side == Side.BASE:
            path = revision.pages.filter(path=path).values_list("base_path", flat=True).first() or path
        else:
            ref = replace(ref, commit=commit)
        try:
            loaded = load_project(ref.project_id)
            site = loaded.site(ref)
            if revision.code_change and side == Side.BASE:
                path = earlier_code_path(loaded.site(revision.site_ref), site, path)
            document = open_document(site, path)
            document.check_lines(first or 0, last or 0)
        except (InputError, GitError):
            continue
        target = threads.Target(path, first or 1, last, side=side)
        if revision.code_change:
            if (on_page := on_a_page(revision, site, target)) is None:
                return None
            document, target = open_document(site, on_page.path), on_page
        return revision, document, target, revision.head == commit
    return None


def _import(pull: Pull, remote: Json, copy: ThreadCopy | None, current: Revision) -> CommentCopy | None:
    thread = copy.thread if copy else None
    place = None if thread or not is_shown(current, remote["path"]) else _where(pull, remote, current)
    if not (thread or place):
        return None
    revision = (
        place[0] if place else pull.preview.revisions.filter(head=remote["commit_id"]).first() or current
    )
    if thread:
        placements(revision, [thread], in_worker=True)  # may read git, so not with the database locked
    with transaction.atomic():
        if place:
            thread = Thread(created_at=datetime.fromisoformat(remote["created_at"]))
            placement = threads.fasten(thread, *place[:3])
            if not place[3]:  # a commit that was never built, from which it is carried like any other
                placement.delete()
            copy = copy or ThreadCopy(pull=pull)
            copy.thread = thread
            copy.save()
        assert thread and copy
        remark = _remark(remote, thread, revision, "created_at")
        comment = threads.reply(
            thread, _author(remote), remark, revision=revision, origin=GITHUB, in_worker=True
        )
        digests = {"local_digest": local_digest(comment), "remote_digest": remote_digest(remote["body"])}
        return copy.comments.create(
            comment=comment,
            imported=True,
            place=Place.LINE,
            remote_id=remote["id"],
            url=remote["html_url"],
            **digests,
        )


def _follow_edit(copy: CommentCopy, remote: Json) -> None:
    """An edit made here and not yet sent wins, and is about to replace GitHub's."""
    comment = copy.comment
    if copy.place == Place.REMOVED:
        copy.change(place=Place.LINE)
    if comment is None or copy.remote_digest == remote_digest(remote["body"]):
        return
    if copy.local_digest == local_digest(comment):
        remark = _remark(remote, comment.thread, comment.revision, "updated_at")
        with transaction.atomic():
            threads.edit_comment(comment, remark, origin=GITHUB, in_worker=True)
            copy.change(local_digest=local_digest(comment), remote_digest=remote_digest(remote["body"]))


@transaction.atomic
def _follow_deletion(copy: CommentCopy) -> None:
    """What was written in Galley is kept."""
    if copy.imported:
        if copy.comment:
            threads.delete_comment(copy.comment, "GitHub", origin=GITHUB)
        copy.delete()
        Activity.note(copy.thread.pull_id)
    elif copy.place == Place.LINE:
        copy.change(place=Place.REMOVED)
        Activity.note(copy.thread.pull_id)


@transaction.atomic
def _follow_state(copy: ThreadCopy, state: Json) -> None:
    if copy.thread and state["isResolved"] != copy.resolved:
        copy.change(resolved=state["isResolved"], resolving_refused=False)
        by = text(state, "resolvedBy", "login") or "GitHub"
        threads.set_resolved(copy.thread, copy.resolved, by, origin=GITHUB)


@outbox_task("read_threads", FOR_A_PULL_REQUEST)
def read_threads(project: Project, number: int) -> None:
    pull = Pull.find(project, number)
    if pull is None or (current := pull.preview.current) is None:
        return  # it is read once something has been built
    client = bot(project)
    remotes = read_comments(client, pull)
    known = CommentCopy.objects.filter(thread__pull=pull, remote_id__isnull=False)
    copies = {each.remote_id: each for each in known.select_related("comment", "thread")}
    roots = {each["id"]: each.get("in_reply_to_id") or each["id"] for each in remotes}
    by_root = {roots.get(key or 0, key): copy.thread_id for key, copy in copies.items()}
    for remote in remotes:
        root = roots[remote["id"]]
        try:
            if copy := copies.pop(remote["id"], None):
                _follow_edit(copy, remote)
            elif copy := _import(pull, remote, pull.threads.filter(pk=by_root.get(root, 0)).first(), current):
                by_root[root] = copy.thread_id
        except (InputError, Refusal) as error:
            logger.info("Review comment %s is left out: %s", remote["id"], error)
    for gone in copies.values():
        _follow_deletion(gone)
    living = {by_root[root]: root for root in roots.values() if root in by_root}
    for thread in pull.threads.all():
        if thread.root_id != living.get(thread.pk):
            thread.change(root_id=living.get(thread.pk))
    states = read_states(client, pull, remotes)
    for thread in pull.threads.filter(root_id__in=states).select_related("thread"):
        _follow_state(thread, states[thread.root_id or 0])
    pull.change(threads_read_at=timezone.now())


@receiver(pull_changed)
def read_after_a_change(pull: Pull, **_: Any) -> None:
    preview = pull.preview
    if preview.pr and preview.current_id and is_connected(preview.project):
        read_threads.want(preview.project, preview.pr)


@receiver(preview_changed)
def read_after_the_first_build(preview: Preview, **_: Any) -> None:
    if not is_connected(preview.project):
        return
    if pull := Pull.objects.filter(pk=preview.pk, threads_read_at=None).first():
        read_after_a_change(pull)
