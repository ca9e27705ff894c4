"""A review submitted in Galley becomes a review on GitHub. A large one is continued in further reviews."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver

from webapp.accounts.models import User
from webapp.github import remarks
from webapp.github.client import Client
from webapp.github.credentials import is_connected
from webapp.github.discussion import (
    Json,
    copy_of,
    find_review,
    pull_path,
    read_comments,
    read_reviews,
    rewrite_section,
)
from webapp.github.errors import RateLimited, Refused
from webapp.github.facts import Facts
from webapp.github.hunks import hunks
from webapp.github.markdown import LONGEST_COMMENT, code, quoted, without_mentions
from webapp.github.models import CommentCopy, Options, Pull, ReviewCopy, ThreadCopy
from webapp.github.outbox import FOR_A_PERSON, errand
from webapp.github.people import has_token, identity_of, on_behalf
from webapp.github.reports import link
from webapp.github.threads_out import send_thread
from webapp.previews.models import Project, Revision
from webapp.previews.workbench import workbench
from webapp.reviews.models import GALLEY, Comment, Placement, Review, Side, Verdict
from webapp.reviews.placing import placements
from webapp.reviews.signals import review_edited, review_submitted

Caveat, Place = ReviewCopy.Caveat, CommentCopy.Place
_CONTINUED = "**（续）· Continued**"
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


def _diff_of(revision: Revision, path: str, of_base: bool) -> tuple[str, list[range]]:
    """GitHub's name for the file, and the lines of it that can be commented on."""
    page = revision.pages.filter(**{"base_path" if of_base else "path": path}).first()
    if page is None:
        return path, []
    bench, paths = workbench(revision.preview.project_id), {page.path, page.base_path or page.path}
    bench.require(revision.head, revision.preview.pr)
    return page.path, hunks(bench.mirror, revision.base, revision.head, paths, of_base)


def _lines_in_diff(
    diff_of: Callable[[str, bool], tuple[str, list[range]]], comment: Comment, place: Placement | None
) -> Json | None:
    if place is None or place.outdated or comment.thread.is_generated:
        return None
    of_base = comment.thread.side == Side.BASE
    path, found = diff_of(place.path, of_base)
    if not any(place.line in each and place.end_line in each for each in found):
        return None
    side = "LEFT" if of_base else "RIGHT"
    start = {"start_line": place.line, "start_side": side} if place.line < place.end_line else {}
    return {"path": path, "line": place.end_line, "side": side, **start}


def _unsent(sent: ReviewCopy) -> QuerySet[CommentCopy]:
    first_comments = CommentCopy.objects.filter(thread__review=sent, opens_thread=True, comment__isnull=False)
    return first_comments.filter(place=Place.UNSENT).select_related("comment__thread")


def _next_items(sent: ReviewCopy) -> list[_Item]:
    """As many as one part may hold."""
    revision = sent.review.revision
    pairs = [(copy, copy.comment) for copy in _unsent(sent) if copy.comment]
    placed = placements(revision, [comment.thread for _, comment in pairs], in_worker=True)
    diff_of = cache(partial(_diff_of, revision))
    items: list[_Item] = []
    for copy, comment in pairs:
        if sum(1 for each in items if each.lines) == sent.part_size:
            break
        place = placed.get(comment.thread_id)
        items.append(_Item(copy, comment, place, _lines_in_diff(diff_of, comment, place)))
    return items


def _words(review: Review, as_author: bool, is_followed: bool, room: int) -> str:
    """Quoted if it may leave a fence or a comment open, which would swallow the comments that follow."""
    words = review.body if as_author else without_mentions(review.body)
    if is_followed and any(sign in words for sign in ("```", "~~~", "<")):
        words = quoted(words)
    return words if len(words) <= room else remarks.too_long(review.preview.get_absolute_url())


def _opening(sent: ReviewCopy, as_author: bool, is_followed: bool) -> list[str]:
    review = sent.review
    heading = [] if as_author else [remarks.signature(review)]
    if sent.url:
        return [" · ".join([*heading, _CONTINUED])]
    if sent.caveat and review.verdict in _VERDICTS:
        heading.append(f"**{_VERDICTS[review.verdict]}** ({code(review.revision.head[:7])})")
    summary = remarks.section(sent, _words(review, as_author, is_followed, _LONGEST_SUMMARY))
    return [remarks.marker(sent), " · ".join(heading), summary]


def _body(sent: ReviewCopy, outside: list[_Item], as_author: bool) -> tuple[str, list[_Item]]:
    """With those of the comments outside the diff that fit in it. The rest go with the next part."""
    parts, held = [*_opening(sent, as_author, bool(outside)), _OUTSIDE if outside else ""], []
    room = LONGEST_COMMENT - 1000 - sum(map(len, parts))
    for position, item in enumerate(outside):
        share = room // min(len(outside) - position, 4) - 200  # one long comment leaves room for the next
        entry = remarks.section(item.copy, remarks.summary_entry(item.comment, item.place, as_author, share))
        if (room := room - len(entry) - 2) < 0:
            break
        parts.append(entry)
        held.append(item)
    address = link(sent.review.preview.get_absolute_url())
    parts.append(f"<sub>[在 Galley 中查看 · View in Galley]({address})</sub>")
    return "\n\n".join(filter(None, parts)), held


def _caveat(sent: ReviewCopy, pull: Pull, speaker: User | None, on_commit: bool) -> str:
    """GitHub lets nobody judge their own pull request, and Galley's own account judges nothing."""
    review = sent.review
    if (identity := identity_of(speaker)) is None:
        return Caveat.BOT
    if review.verdict not in _VERDICTS:
        return ""
    if identity.github_id == Facts(**pull.stored_facts).author_id:
        return Caveat.OWN_PULL
    later = review.preview.reviews.filter(user=speaker, verdict__in=_VERDICTS, pk__gt=review.pk)
    if ReviewCopy.objects.filter(review__in=later).exclude(url="").exists():
        return Caveat.OVERTAKEN
    return "" if on_commit else Caveat.COMMIT_GONE


def _post(client: Client, speaker: User | None, pull: Pull, sent: ReviewCopy) -> tuple[Json, list[_Item]]:
    """One bad line or a vanished commit fails a whole review, so a refused one is sent again, plainer."""
    review, items, as_author = sent.review, _next_items(sent), speaker is not None
    for item in items:
        item.copy.change(speaker=speaker, local_digest=remarks.local_digest(item.comment))

    def attempt(on_lines: list[_Item], on_commit: bool) -> tuple[Json, list[_Item]]:
        if not sent.url:
            sent.change(caveat=_caveat(sent, pull, speaker, on_commit))
        comments = [
            (item.lines or {})
            | {"body": remarks.line_comment(item.copy, item.comment, as_author, _fits(item))}
            for item in on_lines
        ]
        text, outside = _body(sent, [item for item in items if item not in on_lines], as_author)
        event = "COMMENT" if sent.url or sent.caveat else review.verdict.upper()
        body: Json = {"event": event, "comments": comments, "body": text}
        body |= {"commit_id": review.revision.head} if on_commit else {}
        try:
            return client.write("POST", f"{pull_path(pull)}/reviews", body), on_lines + outside
        except RateLimited as limit:
            if limit.tripped and len(comments) > 1:
                sent.change(part_size=len(comments) // 2)
            raise

    in_diff = [item for item in items if item.lines]
    for on_lines in (in_diff, []) if in_diff else ([],):
        try:
            return attempt(on_lines, on_commit=True)
        except Refused as refusal:
            if not refusal.is_invalid:
                raise
    return attempt([], on_commit=False)


def _fits(item: _Item) -> bool:
    return item.place is not None and item.place.excerpt == item.comment.replaces


def _note_what_has_arrived(client: Client, pull: Pull, sent: ReviewCopy) -> None:
    """An answer may have been lost, or the database restored from before it came."""
    reviews = read_reviews(client, pull)
    if not sent.url and (first := find_review(reviews, sent)):
        sent.change(url=first["html_url"])
    if reviews and sent.threads.exists():
        read_comments(client, pull)
    for copy in _unsent(sent):
        if copy.comment and (holder := find_review(reviews, copy)):
            digest = copy.local_digest or remarks.local_digest(copy.comment)
            by_bot = holder["user"] is None or holder["user"]["id"] != _github_id(copy.comment.user)
            speaker = None if by_bot else copy.comment.user
            copy.change(place=Place.SUMMARY, url=holder["html_url"], local_digest=digest, speaker=speaker)


def _github_id(user: User | None) -> int | None:
    return identity.github_id if (identity := identity_of(user)) else None


def _send_part(pull: Pull, sent: ReviewCopy, client: Client, speaker: User | None) -> None:
    _note_what_has_arrived(client, pull, sent)
    has_own_words = sent.review.body or sent.review.verdict in _VERDICTS
    if (sent.url or not has_own_words) and not _unsent(sent).exists():
        return
    posted, items = _post(client, speaker, pull, sent)
    sent.change(url=sent.url or posted["html_url"])
    if speaker:
        Options.objects.filter(pk=pull.preview.project_id, oauth_app_refused=True).update(
            oauth_app_refused=False
        )
    if any(item.lines for item in items):
        read_comments(client, pull)
    rest = CommentCopy.objects.filter(pk__in=[item.copy.pk for item in items], remote_id=None)
    rest.update(place=Place.SUMMARY, url=posted["html_url"])


def _send_summary(pull: Pull, sent: ReviewCopy, client: Client, speaker: User | None) -> None:
    is_followed = sent.threads.filter(comments__place=Place.SUMMARY).exists()
    rewrite_section(client, pull, sent, partial(_words, sent.review, speaker is not None, is_followed))


@errand(FOR_A_PERSON)
def send_review(project: Project, review_id: int) -> None:
    """One part at a time, so that other errands get their turn."""
    if (sent := ReviewCopy.objects.filter(review=review_id).select_related("review").first()) is None:
        return
    pull, user = Pull.objects.get(pk=sent.review.preview_id), sent.review.user
    if not sent.delivered:
        on_behalf(
            project, user, partial(_send_part, pull, sent), or_bot=bool(sent.url) or not sent.own_name_only
        )
        with transaction.atomic():
            if _unsent(sent).exists():
                send_review.want(project, review_id)
            else:
                sent.change(delivered=True)
                for thread in sent.threads.all():
                    send_thread.want(project, thread.pk)
    if sent.summary_edited:
        speaker = None if sent.caveat == Caveat.BOT else user
        on_behalf(project, speaker, partial(_send_summary, pull, sent), or_bot=speaker is None)
        ReviewCopy.objects.filter(pk=sent.pk, review__body=sent.review.body).update(summary_edited=False)


@receiver(review_edited)
def queue_summary(review: Review, **_: Any) -> None:
    if ReviewCopy.objects.filter(review=review).update(summary_edited=True):
        send_review.want(review.preview.project, review.pk)


@receiver(review_submitted)
def queue_review(review: Review, origin: str, **_: Any) -> None:
    """Replies in its threads go with it. A reply to a comment that is still held waits for that one."""
    preview = review.preview
    if origin != GALLEY or preview.pr is None or not is_connected(preview.project):
        return
    pull, is_verdict = Pull.objects.get_or_create(preview=preview)[0], review.verdict in _VERDICTS
    own_name_only = is_verdict and has_token(identity_of(review.user))
    sent = ReviewCopy.objects.create(review=review, own_name_only=own_name_only)
    copied = CommentCopy.objects.filter(thread__pull=pull, comment__isnull=False).values("comment")
    for comment in review.comments.exclude(pk__in=copied):
        said = list(comment.thread.comments.all())
        if thread := ThreadCopy.objects.filter(thread=comment.thread).first():
            copy_of(comment, thread)
            send_thread.want(preview.project, thread.pk)
        elif said[0].review_id:
            thread = ThreadCopy.objects.create(thread=comment.thread, pull=pull, review=sent)
            for each in said[said.index(comment) :]:
                copy_of(each, thread, opens_thread=each == comment)
    if is_verdict or review.body or sent.threads.exists():
        send_review.want(preview.project, review.pk)
    else:
        sent.delete()  # it holds only replies, which are no review on GitHub
