"""Decide whom an event concerns, and store their notifications in the event's own transaction.

Who may read a private project can take a request to GitHub, and can change. So that is asked each time a
notification is shown or mailed, and not here.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from webapp.accounts.models import User
from webapp.github.conversation import entry_added, entry_edited
from webapp.github.models import ConversationEntry, Identity
from webapp.github.threads_in import GITHUB
from webapp.jobs.events import publish
from webapp.notifications.kinds import Kind
from webapp.notifications.models import DraftReader, Notification, Preferences
from webapp.notifications.people import MOST_MENTIONED, accounts_of, author_of, mentioned_in
from webapp.previews.models import Preview
from webapp.previews.signals import preview_changed
from webapp.reviews import signals
from webapp.reviews.models import Comment, Review, Verdict, Written

# A pull request's whole history arrives when Galley first reads it from GitHub.
_NEWS_FOR = timedelta(days=2)

Concerned = Mapping[Kind, Iterable[int | None]]  # the ids of accounts


def _knowing_the_address(preview: Preview) -> set[int | None]:
    """A shared draft's address is its only key, and a notification would give it away."""
    readers = DraftReader.objects.filter(preview=preview, token=preview.token)
    return {author_of(preview), *readers.values_list("user", flat=True)}


def _kinds_by_account(concerned: Concerned) -> dict[int, list[Kind]]:
    kinds = defaultdict(list)
    for kind in Kind:
        for user_id in filter(None, concerned.get(kind, ())):
            kinds[user_id].append(kind)
    return kinds


def _stored_as(kinds: Sequence[Kind], preferences: Preferences) -> dict[str, Any] | None:
    listed = [kind for kind in kinds if kind not in preferences.off_in_galley]
    mailed = [kind for kind in kinds if preferences.wants_mail(kind)]
    if not (mailed or listed):
        return None
    both = [kind for kind in listed if kind in mailed]
    return {"kind": (both or mailed or listed)[0], "listed": bool(listed), "awaits_mail": bool(mailed)}


def notify(
    preview: Preview,
    key: str,
    concerned: Concerned,
    but: Iterable[int | None] = (),
    happened_at: datetime | None = None,
    **fields: Any,
) -> None:
    """`key` names the event, `but` is whoever caused it, and `fields` are the Notification's."""
    now, kinds = timezone.now(), _kinds_by_account(concerned)
    user_ids = kinds.keys() - set(but)
    if not user_ids or (happened_at and now - happened_at > _NEWS_FOR):
        return
    if not preview.is_fetched:
        user_ids &= _knowing_the_address(preview)
    chosen = Preferences.objects.in_bulk(user_ids)
    event = {"preview": preview, "token": preview.token, "key": key, "created_at": now} | fields
    made = [
        Notification(user=user, **event, **stored)
        for user in User.objects.filter(pk__in=user_ids, is_active=True)
        if (stored := _stored_as(kinds[user.pk], chosen.get(user.pk) or Preferences(user=user)))
    ]
    Notification.objects.bulk_create(made, ignore_conflicts=True)
    for each in made:
        publish("notifications", each.user_id)


def _writers(written: Sequence[Written]) -> set[int | None]:
    logins = [each.outside_name for each in written if each.origin == GITHUB]
    return {*(each.user_id for each in written), *accounts_of(logins)}


def _not_yet_told(preview: Preview, key: str, mentioned: list[int]) -> list[int]:
    """Within the limit, or each edit could name another twenty."""
    told = Notification.objects.filter(preview=preview, key=key, kind=Kind.MENTION)
    told_ids = set(told.values_list("user", flat=True)) if mentioned else set()
    return [each for each in mentioned if each not in told_ids][: MOST_MENTIONED - len(told_ids)]


def _tell_of(written: Comment | Review, preview: Preview, concerned: Concerned) -> None:
    name = "comment" if isinstance(written, Comment) else "review"
    key = f"{name} {written.pk}"
    if written.user and not preview.is_fetched:
        DraftReader.objects.update_or_create(
            preview=preview, user=written.user, defaults={"token": preview.token}
        )
    mentioned = _not_yet_told(preview, key, mentioned_in(written.body, written.origin))
    happened_at = getattr(written, "edited_at", None) or written.created_at
    fields: dict[str, Any] = {"actor": written.author, name: written}
    notify(preview, key, {Kind.MENTION: mentioned, **concerned}, _writers([written]), happened_at, **fields)


@receiver(signals.comment_added)
def tell_of_a_comment(comment: Comment, **_: Any) -> None:
    preview = comment.thread.preview
    author = [author_of(preview)]
    concerned: Concerned = {
        Kind.SUGGESTION: [] if comment.suggestion is None else author,
        Kind.REPLY: _writers(list(comment.thread.comments.only("thread", "user", "origin", "outside_name"))),
        Kind.COMMENT: author,
    }
    _tell_of(comment, preview, concerned)


@receiver(signals.comment_edited)
def tell_of_new_mentions(comment: Comment, **_: Any) -> None:
    _tell_of(comment, comment.thread.preview, {})


@receiver([signals.review_submitted, signals.review_edited])
def tell_of_a_review(review: Review, **_: Any) -> None:
    _tell_of(review, review.preview, {Kind.REVIEW: [author_of(review.preview)]})


@receiver(entry_added)
def tell_of_the_conversation(entry: ConversationEntry, **_: Any) -> None:
    if entry.by_bot or not (entry.body or entry.verdict in (Verdict.APPROVE, Verdict.REQUEST_CHANGES)):
        return  # a review of line comments alone is told of through those
    preview = entry.pull.preview
    concerned: Concerned = {
        Kind.MENTION: mentioned_in(entry.body, GITHUB),
        Kind.REVIEW if entry.verdict else Kind.COMMENT: [author_of(preview)],
    }
    writers, key = accounts_of([entry.author]), f"conversation {entry.pk}"
    notify(preview, key, concerned, writers, entry.created_at, actor=entry.author, entry=entry)


@receiver(entry_edited)
def tell_of_new_mentions_in_the_conversation(entry: ConversationEntry, earlier: str, **_: Any) -> None:
    before = set(mentioned_in(earlier, GITHUB))
    added = [each for each in mentioned_in(entry.body, GITHUB) if each not in before]
    if added and not entry.by_bot:
        preview, key = entry.pull.preview, f"conversation {entry.pk}"
        concerned = {Kind.MENTION: _not_yet_told(preview, key, added)}
        notify(preview, key, concerned, accounts_of([entry.author]), actor=entry.author, entry=entry)


def _last_reviews(preview_id: int) -> dict[int, tuple[datetime, str]]:
    """By account, when it last reviewed, here or on GitHub, and which commit."""
    here = Review.objects.filter(preview=preview_id, user__isnull=False)
    reviews = list(here.values_list("created_at", "user", "revision__head"))
    if there := list(
        ConversationEntry.objects.filter(pull=preview_id).exclude(verdict="").defer("body", "html")
    ):
        identities = Identity.objects.filter(github_id__in=[each.author_github_id for each in there])
        accounts = dict(identities.values_list("github_id", "user"))
        reviews += [
            (each.created_at, accounts.get(each.author_github_id or 0, 0), each.commit) for each in there
        ]
    return {user_id: (time, head) for time, user_id, head in sorted(reviews) if user_id}


@receiver(preview_changed)
def tell_of_a_push(preview: Preview, **_: Any) -> None:
    """While the last push's notification is unread, it stands for this one too."""
    if not (last := _last_reviews(preview.pk)) or (revision := preview.current) is None:
        return
    key, pushes = f"push {preview.pk} {revision.head}", preview.notifications.filter(kind=Kind.PUSH)
    told = set(pushes.filter(key=key).values_list("user", flat=True))
    # A force-push may go back to a commit that was built before the review.
    later = preview.revisions.filter(pk__gt=revision.pk).values_list("head", flat=True)
    withdrawn = set(later) if revision.head == preview.newest_head else set()
    behind = {
        user_id
        for user_id, (time, head) in last.items()
        if head != revision.head and (time <= revision.created_at or head in withdrawn)
    } - told
    for unread in pushes.filter(user__in=behind, read=False, token=preview.token):
        if unread.user_id in behind and unread.created_at > last[unread.user_id][0]:
            pushes.filter(pk=unread.pk).update(key=key)
            behind.remove(unread.user_id)
    notify(preview, key, {Kind.PUSH: behind}, [author_of(preview)])
