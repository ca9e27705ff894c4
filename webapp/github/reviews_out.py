"""A review submitted in Galley becomes one review on GitHub."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from webapp.accounts.models import User
from webapp.github import remarks
from webapp.github.client import Client
from webapp.github.credentials import is_connected
from webapp.github.discussion import Json, find_review, pull_path, read_comments
from webapp.github.errors import Refused
from webapp.github.facts import Facts
from webapp.github.hunks import hunks
from webapp.github.markdown import LONGEST_COMMENT, code, quoted, without_mentions
from webapp.github.models import CommentCopy, Pull, ReviewCopy, ThreadCopy
from webapp.github.outbox import FOR_A_PERSON, errand
from webapp.github.people import identity_of, speaking_for
from webapp.github.reports import link
from webapp.github.threads_out import send_thread
from webapp.previews.models import Project, Revision
from webapp.previews.workbench import workbench
from webapp.reviews.models import GALLEY, Comment, Placement, Review, Side, Verdict
from webapp.reviews.placing import placements
from webapp.reviews.signals import review_submitted

_VERDICTS: dict[str, str] = {
    Verdict.APPROVE: "批准 · Approved",
    Verdict.REQUEST_CHANGES: "要求修改 · Changes requested",
}
_OUTSIDE = "**不在 diff 内的评论 · Comments outside the diff**"
_LONGEST_SUMMARY = LONGEST_COMMENT - 5000


@dataclass(frozen=True)
class _Item:
    copy: CommentCopy
    comment: Comment
    place: Placement | None
    lines: Json | None  # where GitHub would take it


def _lines_in_diff(revision: Revision, comment: Comment, place: Placement | None) -> Json | None:
    if place is None or place.outdated or comment.thread.is_generated:
        return None
    of_base = comment.thread.side == Side.BASE
    page = revision.pages.filter(**{"base_path" if of_base else "path": place.path}).first()
    if page is None:
        return None
    bench, paths = workbench(revision.preview.project_id), {page.path, page.base_path or page.path}
    bench.require(revision.head, revision.preview.pr)
    found = hunks(bench.mirror, revision.base, revision.head, paths, of_base)
    if not any(place.line in each and place.end_line in each for each in found):
        return None
    side = "LEFT" if of_base else "RIGHT"
    start = {"start_line": place.line, "start_side": side} if place.line < place.end_line else {}
    return {"path": page.path, "line": place.end_line, "side": side, **start}


def _items(sent: ReviewCopy) -> list[_Item]:
    revision = sent.review.revision
    copies = CommentCopy.objects.filter(thread__review=sent, opens_thread=True).select_related(
        "comment__thread"
    )
    pairs = [(copy, copy.comment) for copy in copies if copy.comment]
    placed = placements(revision, [comment.thread for _, comment in pairs], in_worker=True)
    places = [placed.get(comment.thread_id) for _, comment in pairs]
    return [
        _Item(copy, comment, place, _lines_in_diff(revision, comment, place))
        for (copy, comment), place in zip(pairs, places, strict=True)
    ]


def _summary(sent: ReviewCopy, outside: list[_Item], as_author: bool, verdict_in_words: bool) -> str:
    review = sent.review
    address = review.preview.get_absolute_url()
    heading = [] if as_author else [remarks.signature(review)]
    if verdict_in_words and review.verdict in _VERDICTS:
        heading.append(f"**{_VERDICTS[review.verdict]}** ({code(review.revision.head[:7])})")
    words = review.body if as_author else without_mentions(review.body)
    if outside and words:
        words = quoted(words) if any(sign in words for sign in ("```", "~~~", "<")) else words
    words = words if len(words) <= _LONGEST_SUMMARY else remarks.too_long(address)
    parts = [remarks.marker(sent), " · ".join(heading), words, _OUTSIDE if outside else ""]
    room = LONGEST_COMMENT - 1000 - sum(map(len, parts))
    for position, item in enumerate(outside):
        share = room // min(len(outside) - position, 4)  # one long comment leaves room for the next
        entry = remarks.summary_entry(item.comment, item.place, as_author, share)
        if (room := room - len(entry) - 2) < 0:
            parts.append(remarks.too_long(address))
            break
        parts.append(entry)
    parts.append(f"<sub>[在 Galley 中查看 · View in Galley]({link(address)})</sub>")
    return "\n\n".join(filter(None, parts))


def _post(client: Client, speaker: User | None, pull: Pull, sent: ReviewCopy) -> Json:
    """One bad line or a vanished commit fails a whole review, so a refused one is sent again, plainer."""
    review, items, identity = sent.review, _items(sent), identity_of(speaker)
    for item in items:
        item.copy.change(speaker=speaker, local_digest=remarks.local_digest(item.comment))
    # GitHub lets nobody judge their own pull request, and Galley's own account judges nothing.
    may_judge = identity is not None and identity.github_id != Facts(**pull.stored_facts).author_id

    def attempt(on_lines: bool, on_commit: bool) -> Json:
        judging = may_judge and on_commit
        outside = [item for item in items if not (on_lines and item.lines)]
        comments = [
            item.lines | {"body": remarks.line_comment(item.copy, item.comment, bool(speaker), _fits(item))}
            for item in items
            if on_lines and item.lines
        ]
        body: Json = {"event": review.verdict.upper() if judging else "COMMENT", "comments": comments}
        body["body"] = _summary(sent, outside, bool(speaker), verdict_in_words=not judging)
        body |= {"commit_id": review.revision.head} if on_commit else {}
        return client.write("POST", f"{pull_path(pull)}/reviews", body)

    for on_lines in (True, False) if any(item.lines for item in items) else (False,):
        try:
            return attempt(on_lines, on_commit=True)
        except Refused as refusal:
            if not refusal.is_invalid:
                raise
    return attempt(on_lines=False, on_commit=False)


def _fits(item: _Item) -> bool:
    return item.place is not None and item.place.excerpt == item.comment.replaces


@errand(FOR_A_PERSON)
def send_review(project: Project, review_id: int) -> None:
    sent = ReviewCopy.objects.filter(review=review_id, delivered=False).select_related("review").first()
    if sent is None:
        return
    pull = Pull.objects.get(pk=sent.review.preview_id)
    with speaking_for(project, sent.review.user) as (client, speaker):
        posted = find_review(client, pull, sent.marker.hex) or _post(client, speaker, pull, sent)
        if sent.threads.exists():
            read_comments(client, pull)
    with transaction.atomic():
        rest = CommentCopy.objects.filter(thread__review=sent, opens_thread=True, remote_id=None)
        rest.update(place=CommentCopy.Place.SUMMARY, url=posted["html_url"])
        sent.change(delivered=True)
        for thread in sent.threads.all():
            send_thread.want(project, thread.pk)


@receiver(review_submitted)
def queue_review(review: Review, origin: str, **_: Any) -> None:
    """Replies in its threads go with it. Another person's first comment waits for their own review."""
    preview = review.preview
    if origin != GALLEY or preview.pr is None or not is_connected(preview.project):
        return
    pull, sent = Pull.objects.get_or_create(preview=preview)[0], ReviewCopy.objects.create(review=review)
    copied = CommentCopy.objects.filter(thread__pull=pull, comment__isnull=False).values("comment")
    for comment in review.comments.exclude(pk__in=copied):
        thread, is_new = ThreadCopy.objects.get_or_create(
            thread=comment.thread, defaults={"pull": pull, "review": sent}
        )
        CommentCopy.objects.get_or_create(
            comment=comment, defaults={"thread": thread, "opens_thread": is_new}
        )
        for reply in list(comment.thread.comments.all())[1:]:
            CommentCopy.objects.get_or_create(comment=reply, defaults={"thread": thread})
        if not is_new:
            send_thread.want(preview.project, thread.pk)
    send_review.want(preview.project, review.pk)
