"""Bring a pull request's conversation tab and its review summaries from GitHub. Galley only shows them."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.dispatch import Signal, receiver
from django.utils import timezone

from webapp.github.bot import bot
from webapp.github.client import Client
from webapp.github.credentials import is_connected
from webapp.github.discussion import Json, is_shown, pull_path, read_reviews
from webapp.github.errors import Refused
from webapp.github.facts import Facts, field, text
from webapp.github.markdown import code
from webapp.github.models import ConversationEntry, Pull, ReviewCopy
from webapp.github.outbox import IN_THE_BACKGROUND, outbox_task
from webapp.github.pulls import pull_changed
from webapp.github.remarks import marker_in, with_plain_endings
from webapp.github.roles import has_write_access
from webapp.previews.models import Page, Preview, Project
from webapp.previews.signals import preview_changed
from webapp.reviews.models import Activity, Verdict
from webapp.reviews.prose import LONGEST_TEXT, as_html

entry_added = Signal()  # with `entry`, inside the transaction that stores it
entry_edited = Signal()  # likewise, and with its `earlier` text
OWN_TEXT_STARTS = "<!-- galley:"
_VERDICTS = {
    "APPROVED": Verdict.APPROVE,
    "CHANGES_REQUESTED": Verdict.REQUEST_CHANGES,
    "COMMENTED": Verdict.COMMENT,
    "DISMISSED": ConversationEntry.DISMISSED,
}
# Anyone may review on GitHub. It also calls a member whose membership is private a contributor.
_MAYBE_OUTSIDERS = ("CONTRIBUTOR", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "NONE")
# Bots keep notes in HTML comments. GitHub hides them, and Galley would show them as text.
# Code is matched here and below so that it is kept.
_HIDDEN = re.compile(
    r"^(?P<code> {0,3}(?P<fence>`{3,}(?=[^`\n]*$)|~{3,}).*?(?:^ {0,3}(?P=fence)|\Z))|^<!--.*?(?:-->|\Z)",
    re.MULTILINE | re.DOTALL,
)
# Galley draws no HTML, and GitHub writes a pasted screenshot as a tag.
_TAGS = re.compile(
    r'(?P<code>```.*?```|`[^`\n]+`)|<img [^<>]{0,500}?src="(?P<picture>https?://[^\s"<>]+)"[^<>]*>'
    r"|</?(?:details|summary|br|p|div)(?: [^<>]*|/)?>",
    re.DOTALL,
)
_READ_AGAIN_AFTER, _READ_AGAIN_PER_POLL = timedelta(hours=1), 2


def about_the_docs(previews: QuerySet[Preview]) -> QuerySet[Preview]:
    """Without the pull requests of a code repository that change no page, which are most of them."""
    has_pages = Exists(Page.objects.filter(revision=OuterRef("current")))
    return previews.filter(Q(project__code_of=None) | Q(has_pages))


def _is_galleys(remote: Json, preview: Preview) -> bool:
    """The link comment, or a review that the workspace already shows. Its later parts have no marker."""
    body = with_plain_endings(text(remote, "body"))
    return body.startswith(OWN_TEXT_STARTS) or body.endswith(f"{preview.get_absolute_url()})</sub>")


def _instead_of_a_tag(match: re.Match[str]) -> str:
    return match["code"] or (f"<{match['picture']}>" if match["picture"] else "\n")


def _fields(remote: Json, time: str, verdict: str = "") -> dict[str, Any]:
    url = text(remote, "html_url")
    return {
        "verdict": verdict,
        "commit": text(remote, "commit_id")[:64],
        "author": text(remote, "user", "login")[:100] or "ghost",
        "author_github_id": field(remote, "user", "id"),
        "by_bot": text(remote, "user", "type") == "Bot",
        "body": _HIDDEN.sub(r"\g<code>", with_plain_endings(text(remote, "body"))[:LONGEST_TEXT]).strip(),
        "url": url if url.startswith(("https://", "http://")) else "",
        "created_at": datetime.fromisoformat(remote[time]),
    }


def _reviews_that_open_threads(comments: list[Json]) -> set[int | None]:
    opening = (each for each in comments if not (each.get("in_reply_to_id") or marker_in(each["body"])))
    return {each.get("pull_request_review_id") for each in opening}


def _dismissal_of_galleys(remote: Json, pull: Pull) -> dict[str, Any] | None:
    """It is dated so that it follows the review that it takes back, whatever GitHub's clock said."""
    if remote["state"] != "DISMISSED" or not (marker := marker_in(remote["body"])):
        return None
    copy = ReviewCopy.objects.filter(review__preview=pull.pk, marker=marker).first()
    fields = _fields(remote, "submitted_at", ConversationEntry.DISMISSED)
    return fields | {"body": "", "created_at": copy.review.created_at} if copy else None


def _is_outsider(project: Project, login: str, github_id: int | None) -> bool:
    try:
        return not has_write_access(project, login, github_id)
    except Refused:  # GitHub tells this only to a bot that may write itself
        return False


def _reviews(
    client: Client, pull: Pull, line_comments: Callable[[], list[Json]]
) -> dict[int, dict[str, Any]]:
    found, in_doubt = {}, set()
    for each in read_reviews(client, pull):
        if each["state"] not in _VERDICTS or not each.get("submitted_at"):
            continue
        if not _is_galleys(each, pull.preview):
            found[each["id"]] = _fields(each, "submitted_at", _VERDICTS[each["state"]])
            if text(each, "author_association") in _MAYBE_OUTSIDERS:
                in_doubt.add(each["id"])
        elif dismissal := _dismissal_of_galleys(each, pull):
            found[each["id"]] = dismissal
    # GitHub wraps each reply in a review that says nothing. One that comments on new lines is a real review.
    silent = {key for key, each in found.items() if each["verdict"] == Verdict.COMMENT and not each["body"]}
    replies = silent and silent - _reviews_that_open_threads(line_comments())
    known, is_outsider = set(pull.conversation.values_list("key", flat=True)), cache(_is_outsider)
    for key in in_doubt - replies:
        if f"review {key}" not in known:
            new = found[key]
            new["by_outsider"] = is_outsider(pull.preview.project, new["author"], new["author_github_id"])
    return {key: each for key, each in found.items() if key not in replies}


def _on_other_files(pull: Pull, line_comments: Callable[[], list[Json]]) -> list[Json]:
    """Line comments that no page can hold, such as on a picture or on `conf.py`. Each names its file."""
    if pull.preview.project.code_of_id:
        return []
    return [
        each | {"body": f"{code(each['path'])}\n\n{text(each, 'body')}"}
        for each in line_comments()
        if not (is_shown(pull.preview.current, each["path"]) or marker_in(each["body"]))
    ]


def _on_github(project: Project, pull: Pull) -> dict[str, dict[str, Any]]:
    client, preview = bot(project), pull.preview
    line_comments = cache(lambda: list(client.every(f"{pull_path(pull)}/comments")))
    found = {
        f"comment {each['id']}": _fields(each, "created_at")
        for each in client.every(f"/repos/{project.github_repo}/issues/{preview.pr}/comments")
        if not _is_galleys(each, preview)
    }
    found |= {
        f"line {each['id']}": _fields(each, "created_at") for each in _on_other_files(pull, line_comments)
    }
    comments = {key: each for key, each in found.items() if each["body"]}
    return comments | {f"review {key}": each for key, each in _reviews(client, pull, line_comments).items()}


@outbox_task("read_conversation", IN_THE_BACKGROUND)
def read_conversation(project: Project, number: int) -> None:
    pull = Pull.find(project, number)
    if pull is None or not about_the_docs(project.previews.filter(pk=pull.pk)).exists():
        return
    remotes, known = _on_github(project, pull), {each.key: each for each in pull.conversation.all()}
    changed = {
        key: fields | {"html": as_html(_TAGS.sub(_instead_of_a_tag, fields["body"]))}
        for key, fields in remotes.items()
        if key not in known or any(getattr(known[key], name) != value for name, value in fields.items())
    }
    with transaction.atomic():
        deleted, _ = pull.conversation.filter(key__in=known.keys() - remotes.keys()).delete()
        for key, fields in changed.items():
            if key in known:
                earlier = known[key].body
                known[key].change(**fields)
                entry_edited.send(None, entry=known[key], earlier=earlier)
            else:
                entry_added.send(None, entry=pull.conversation.create(key=key, **fields))
        if changed or deleted:
            Activity.note(pull.pk)
        pull.change(conversation_read_at=timezone.now(), conversation_as_of=_updated_at(pull))


def _updated_at(pull: Pull) -> str:
    return Facts(**pull.stored_facts).updated_at


@receiver(pull_changed)
def read_after_a_change(pull: Pull, **_: Any) -> None:
    """A new comment or review moves the pull request's time. A move of its target branch does not."""
    preview = pull.preview
    if preview.pr and pull.conversation_as_of != _updated_at(pull) and is_connected(preview.project):
        read_conversation.want(preview.project, preview.pr)


@receiver(preview_changed)
def read_once_it_has_pages(preview: Preview, **_: Any) -> None:
    if preview.project.code_of_id and (pull := Pull.objects.filter(pk=preview.pk).first()):
        read_after_a_change(pull)


def read_the_longest_unread(project: Project) -> None:
    """Edits and deletions do not show in the list of pull requests, so each poll reads a few in turn."""
    due = Q(conversation_read_at=None) | Q(conversation_read_at__lt=timezone.now() - _READ_AGAIN_AFTER)
    refused = read_conversation.entries().filter(project=project, stored_failure__isnull=False)
    previews = project.previews.filter(closed=False).exclude(pr__in=refused.values("subject"))
    pulls = Pull.objects.filter(due, preview__in=about_the_docs(previews))
    oldest = pulls.order_by(F("conversation_read_at").asc(nulls_first=True))
    for number in oldest.values_list("preview__pr", flat=True)[:_READ_AGAIN_PER_POLL]:
        read_conversation.want(project, number or 0)


def conversation_json(preview: Preview) -> list[Json]:
    """Oldest first, without the reviews that say nothing beyond their threads."""
    return [
        {
            name: getattr(each, name)
            for name in ("id", "author", "by_bot", "body", "html", "url", "created_at")
        }
        | {
            "verdict": each.verdict or None,
            "revision": each.commit or None,
            "outdated": each.commit not in ("", preview.newest_head),
        }
        for each in ConversationEntry.objects.filter(pull=preview.pk).exclude(
            verdict=Verdict.COMMENT, body=""
        )
    ]
