"""Threads and reviews as JSON, in a number of queries that does not grow with them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from builder.compare import find_quote, follow_quote
from builder.core.findings import Finding
from webapp.accounts.models import User
from webapp.previews.models import Preview, Revision
from webapp.reviews.models import Comment, Dismissal, Placement, Review, Thread, Written
from webapp.reviews.placing import placements
from webapp.wording import language

Json = dict[str, Any]
CommentFields = Callable[[Revision, Sequence[Comment], User | None], Mapping[int, Json]]
ReviewFields = Callable[[Preview, Sequence[Review], User | None], Mapping[int, Json]]
_comment_fields: list[CommentFields] = []
_review_fields: list[ReviewFields] = []


def comment_fields(function: CommentFields) -> CommentFields:
    """Lets another app add to comments' JSON: `function(revision, comments, viewer)` gives fields by id.

    It is called once for all the comments. When its answer changes, `Activity.note` tells the open pages.
    """
    _comment_fields.append(function)
    return function


def review_fields(function: ReviewFields) -> ReviewFields:
    """Like `comment_fields`, for verdicts: `function(preview, reviews, viewer)` gives fields by id."""
    _review_fields.append(function)
    return function


def may_delete(comment: Comment, viewer: User | None) -> bool:
    return comment.is_by(viewer) or bool(viewer and viewer.is_admin)


def may_resolve(comments: Sequence[Comment], viewer: User | None) -> bool:
    return bool(viewer and viewer.can_review) or any(each.is_by(viewer) for each in comments)


def _written_json(written: Written) -> Json:
    return {
        "id": written.pk,
        "author": written.author,
        "origin": written.origin,
        "body": written.body,
        "html": written.html,
        "created_at": written.created_at,
    }


def review_json(review: Review) -> Json:
    head = review.revision.head
    facts = {"verdict": review.verdict, "revision": head, "outdated": review.is_outdated}
    return _written_json(review) | facts


def reviews_json(preview: Preview, viewer: User | None) -> list[Json]:
    rows = preview.reviews.select_related("user", "revision")
    reviews = list(rows.defer("revision__stored_findings", "revision__overlay"))
    drawn = {review.pk: review_json(review) for review in reviews}
    for function in _review_fields:
        for review_id, fields in function(preview, reviews, viewer).items():
            drawn[review_id] |= fields
    return list(drawn.values())


def dismissal_json(finding: Finding, dismissal: Dismissal) -> Json:
    facts = {"id": dismissal.pk, "reason": dismissal.reason, "author": dismissal.user.username}
    return finding.as_json(language()) | facts | {"created_at": dismissal.created_at}


def lapsed_dismissal_json(dismissal: Dismissal) -> Json:
    """Its place is where it was made."""
    names = ("id", "path", "line", "column", "rule", "message", "quote", "reason", "created_at")
    facts = {"author": dismissal.user.username, "revision": dismissal.revision.head}
    return {name: getattr(dismissal, name) for name in names} | facts


def _comment_json(comment: Comment, viewer: User | None) -> Json:
    return _written_json(comment) | {
        "suggestion": comment.suggestion,
        "replaces": None if comment.suggestion is None else comment.replaces,
        "edited_at": comment.edited_at,
        "review": comment.review_id,
        "can_edit": comment.is_by(viewer),
        "can_delete": may_delete(comment, viewer),
    }


def _thread_json(thread: Thread, place: Placement, head: str) -> Json:
    span = find_quote(thread.excerpt, thread.quote, thread.prefix_on_its_line) if thread.quote else None
    made_on = {
        "path": thread.path,
        "line": thread.line,
        "end_line": thread.end_line,
        "source": thread.excerpt,
        "span": span,
    }
    return {
        "id": thread.pk,
        "path": place.path,
        "line": place.line,
        "end_line": place.end_line,
        "quote": thread.quote,
        "outdated": place.outdated,
        "resolved": thread.resolved,
        "resolved_by": thread.resolved_by or None,
        "side": thread.side,
        "page": place.page,
        "prefix": thread.prefix,
        "span": follow_quote(thread.excerpt, span, place.excerpt, thread.quote)
        if span and not place.outdated
        else None,
        "source": None if place.gone else place.excerpt,
        "docstring": place.docstring,
        "rule": thread.rule or None,
        "original": made_on | {"revision": head},
    }


def threads_json(
    revision: Revision, viewer: User | None, address: str, only: int | None = None
) -> list[Json]:
    """The preview's threads, or `only` one, placed on `revision`. `address` is the workspace's."""
    wanted = Thread.objects.filter(preview=revision.preview_id, **({"pk": only} if only else {}))
    threads = list(wanted)
    placed = placements(revision, threads)
    heads = dict(Revision.objects.filter(preview=revision.preview_id).values_list("pk", "head"))
    comments = list(Comment.objects.filter(thread__in=wanted).select_related("user"))
    by_id = {thread.pk: thread for thread in threads}
    comments = [comment for comment in comments if comment.thread_id in by_id]
    of_thread, drawn = defaultdict(list), {}
    for comment in comments:
        comment.thread = by_id[comment.thread_id]
        of_thread[comment.thread_id].append(comment)
        drawn[comment.pk] = _comment_json(comment, viewer)
    for function in _comment_fields:
        for comment_id, fields in function(revision, comments, viewer).items():
            drawn[comment_id] |= fields
    return [
        _thread_json(thread, placed[thread.pk], heads[thread.revision_id])
        | {
            "url": f"{address}#thread-{thread.pk}",
            "can_resolve": may_resolve(of_thread[thread.pk], viewer),
            "comments": [drawn[comment.pk] for comment in of_thread[thread.pk]],
        }
        for thread in threads
        if thread.pk in placed and of_thread[thread.pk]
    ]
