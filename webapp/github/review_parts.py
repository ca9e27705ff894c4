"""Compose and post the next part of a review: the comments that GitHub takes at once, and its body."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

from django.db.models import QuerySet

from builder.core.messages import Message
from builder.pipeline import changed_code
from webapp.accounts.models import User
from webapp.github import remarks
from webapp.github.audience import Audience
from webapp.github.client import Client
from webapp.github.discussion import (
    Json,
    pull_path,
)
from webapp.github.errors import RateLimited, Refused
from webapp.github.facts import Facts
from webapp.github.hunks import hunks, hunks_between
from webapp.github.markdown import LONGEST_COMMENT, code, quoted, without_mentions
from webapp.github.models import CommentCopy, Pull, ReviewCopy
from webapp.github.people import identity_of
from webapp.github.reports import link
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Revision
from webapp.reviews.models import Comment, Placement, Review, Side, Verdict
from webapp.reviews.placing import placements

Caveat, Place = ReviewCopy.Caveat, CommentCopy.Place
_CONTINUED = Message("Continued")
VERDICTS: dict[str, Message] = {
    Verdict.APPROVE: Message("Approved", context="a verdict"),
    Verdict.REQUEST_CHANGES: Message("Changes requested"),
}
_OUTSIDE = Message("Comments outside the diff")
_LONGEST_SUMMARY = LONGEST_COMMENT - 5000


@dataclass(frozen=True)
class _Item:
    copy: CommentCopy
    comment: Comment
    place: Placement | None
    lines: Json | None  # where GitHub would take it


def _diff_of(revision: Revision, path: str, of_base: bool) -> tuple[str, list[range]]:
    """GitHub's name for the file, and the lines of it that can be commented on."""
    if revision.code_change:
        loaded = load_project(revision.preview.project_id)
        base, site = loaded.site(revision.base_ref), loaded.site(revision.site_ref)
        for change in changed_code(site, base):
            if path == (change.base_path if of_base else change.path):
                before, after = base.api.file(change.base_path or ""), site.api.file(change.path)
                return change.path, hunks_between(before, after, of_base)
        return path, []
    page = revision.pages.filter(**{"base_path" if of_base else "path": path}).first()
    if page is None:
        return path, []
    loaded, paths = load_project(revision.preview.project_id), {page.path, page.base_path or page.path}
    loaded.require(revision.head, revision.preview.pr)
    return page.path, hunks(loaded.mirror, revision.base, revision.head, paths, of_base)


def _lines_in_diff(
    diff_of: Callable[[str, bool], tuple[str, list[range]]], comment: Comment, place: Placement | None
) -> Json | None:
    if place is None or place.outdated:
        return None
    path, first, last = place.path, place.line, place.end_line
    if docstring := place.docstring:
        if not comment.revision.code_change:
            return None  # it is in another repository
        path, first, last = docstring["file"], docstring["line"], docstring["end_line"]
    of_base = comment.thread.side == Side.BASE
    path, found = diff_of(path, of_base)
    if place.docstring:  # a signature or an entry may have more lines than the diff shows
        shown = (range(max(first, each.start), min(last + 1, each.stop)) for each in found)
        first, last = next(((each[0], each[-1]) for each in shown if each), (first, last))
    if not any(first in each and last in each for each in found):
        return None
    side = "LEFT" if of_base else "RIGHT"
    start = {"start_line": first, "start_side": side} if first < last else {}
    return {"path": path, "line": last, "side": side, **start}


def unsent_comments(sent: ReviewCopy) -> QuerySet[CommentCopy]:
    first_comments = CommentCopy.objects.filter(thread__review=sent, opens_thread=True, comment__isnull=False)
    return first_comments.filter(place=Place.UNSENT).select_related("comment__thread")


def _next_items(sent: ReviewCopy) -> list[_Item]:
    """As many as one part may hold."""
    revision = sent.review.revision
    pairs = [(copy, copy.comment) for copy in unsent_comments(sent) if copy.comment]
    placed = placements(revision, [comment.thread for _, comment in pairs], in_worker=True)
    diff_of = cache(partial(_diff_of, revision))
    items: list[_Item] = []
    for copy, comment in pairs:
        if sum(1 for each in items if each.lines) == sent.part_size:
            break
        place = placed.get(comment.thread_id)
        items.append(_Item(copy, comment, place, _lines_in_diff(diff_of, comment, place)))
    return items


def summary_text(review: Review, as_author: bool, is_followed: bool, room: int) -> str:
    """Quoted if it may leave a fence or a comment open, which would swallow the comments that follow."""
    words = review.body if as_author else without_mentions(review.body)
    if is_followed and any(sign in words for sign in ("```", "~~~", "<")):
        words = quoted(words)
    if len(words) <= room:
        return words
    return remarks.too_long(Audience.of(review.preview.project), review.preview.get_absolute_url())


def _opening(audience: Audience, sent: ReviewCopy, as_author: bool, is_followed: bool) -> list[str]:
    review = sent.review
    heading = [] if as_author else [remarks.signature(audience, review)]
    if sent.url:
        return [" · ".join([*heading, f"**{audience.say(_CONTINUED)}**"])]
    if sent.caveat and review.verdict in VERDICTS:
        heading.append(f"**{audience.say(VERDICTS[review.verdict])}** ({code(review.revision.head[:7])})")
    summary = remarks.section(sent, summary_text(review, as_author, is_followed, _LONGEST_SUMMARY))
    return [remarks.marker(sent), " · ".join(heading), summary]


def _body(sent: ReviewCopy, outside: list[_Item], as_author: bool) -> tuple[str, list[_Item]]:
    """With those of the comments outside the diff that fit in it. The rest go with the next part."""
    audience = Audience.of(sent.review.preview.project)
    heading = f"**{audience.say(_OUTSIDE)}**" if outside else ""
    parts, held = [*_opening(audience, sent, as_author, bool(outside)), heading], []
    room = LONGEST_COMMENT - 1000 - sum(map(len, parts))
    for position, item in enumerate(outside):
        share = room // min(len(outside) - position, 4) - 200  # one long comment leaves room for the next
        entry = remarks.section(item.copy, remarks.summary_entry(item.comment, item.place, as_author, share))
        if (room := room - len(entry) - 2) < 0:
            break
        parts.append(entry)
        held.append(item)
    address = link(sent.review.preview.get_absolute_url())
    view = audience.say(Message("View in Galley"))
    parts.append(f"<sub>[{view}]({address})</sub>")
    return "\n\n".join(filter(None, parts)), held


def _caveat(sent: ReviewCopy, pull: Pull, speaker: User | None, on_commit: bool) -> str:
    """Why a verdict goes as a comment.

    GitHub refuses one on one's own pull request, and the bot gives none.
    """
    review = sent.review
    if (identity := identity_of(speaker)) is None:
        return Caveat.BOT
    if review.verdict not in VERDICTS:
        return ""
    if identity.github_id == Facts(**pull.stored_facts).author_id:
        return Caveat.OWN_PULL
    later = review.preview.reviews.filter(user=speaker, verdict__in=VERDICTS, pk__gt=review.pk)
    if ReviewCopy.objects.filter(review__in=later).exclude(url="").exists():
        return Caveat.OVERTAKEN
    return "" if on_commit else Caveat.COMMIT_GONE


def post_part(client: Client, speaker: User | None, pull: Pull, sent: ReviewCopy) -> tuple[Json, list[_Item]]:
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
            return client.write_review("POST", f"{pull_path(pull)}/reviews", body), on_lines + outside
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
    """A suggestion on a generated page replaces lines of that page, not those of the docstring."""
    return item.place is not None and not item.place.docstring and item.place.excerpt == item.comment.replaces
