"""A pull request's review comments and threads as GitHub has them."""

from collections.abc import Callable
from itertools import product
from typing import Any

from django.db import transaction

from builder.core.text import format_of
from webapp.github import remarks
from webapp.github.bot import bot
from webapp.github.client import Client
from webapp.github.credentials import credentials
from webapp.github.facts import field
from webapp.github.markdown import LONGEST_COMMENT, plain
from webapp.github.models import CommentCopy, Identity, Pull, ReviewCopy, ThreadCopy
from webapp.github.remarks import marker_in, remote_digest
from webapp.previews.models import Revision
from webapp.reviews.models import GALLEY, Activity, Comment

Json = dict[str, Any]

_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { id isResolved resolvedBy { login } comments(first: 1) { nodes { id } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}"""


def pull_path(pull: Pull) -> str:
    return f"/repos/{pull.preview.project.github_repo}/pulls/{pull.preview.pr}"


def is_shown(revision: Revision | None, path: str) -> bool:
    """Whether a comment on this file can be a thread."""
    if format_of(path) or path.endswith(".po"):
        return True
    return bool(revision and (revision.code_change or revision.pages.filter(path=path).exists()))


def copy_of(comment: Comment, thread: ThreadCopy, opens_thread: bool = False) -> CommentCopy:
    fields = {"thread": thread, "opens_thread": opens_thread, "marker": remarks.marker_for(comment)}
    return CommentCopy.objects.get_or_create(comment=comment, defaults=fields)[0]


def note_posted(copy: CommentCopy, posted: Json) -> None:
    found = {
        "remote_id": posted["id"],
        "url": posted["html_url"],
        "remote_digest": remote_digest(posted["body"]),
    }
    copy.change(place=CommentCopy.Place.LINE, **found)
    copy.thread.change(root_id=posted.get("in_reply_to_id") or posted["id"])


def _note_forgotten(copy: CommentCopy, comment: Comment, posted: Json) -> None:
    """Record a comment that Galley sent but has no row for, as after restoring an earlier backup."""
    as_author = Identity.objects.filter(
        user=comment.user_id, github_id=field(posted, "user", "id") or 0
    ).exists()
    note_posted(copy, posted)
    copy.change(speaker=comment.user if as_author else None, local_digest=remarks.local_digest(comment))
    as_it_is = (remarks.line_comment(copy, comment, as_author, applicable) for applicable in (True, False))
    if remarks.parse(posted["body"]) not in map(remarks.parse, as_it_is):
        copy.change(remote_digest="")  # so that its later edit is brought over
    Activity.note(copy.thread.pull_id)


def _recognise_forgotten(pull: Pull, marked: dict[str, Json]) -> None:
    copied = CommentCopy.objects.filter(thread__pull=pull, comment__isnull=False).values("comment")
    for comment in Comment.objects.filter(thread__preview=pull.pk, origin=GALLEY).exclude(pk__in=copied):
        if posted := marked.get(remarks.marker_for(comment).hex):
            with transaction.atomic():
                thread, is_new = ThreadCopy.objects.get_or_create(
                    thread=comment.thread, defaults={"pull": pull}
                )
                _note_forgotten(copy_of(comment, thread, is_new), comment, posted)


def _reads_the_same(comment: Comment, posted: Json) -> bool:
    thread, copy = comment.thread, CommentCopy()
    if posted["path"] != thread.path or thread.end_line not in map(posted.get, ("line", "original_line")):
        return False
    forms = product((True, False), repeat=2)  # as its author or not, and with a suggestion block or a diff
    return remarks.parse(posted["body"]) in (
        remarks.parse(remarks.line_comment(copy, comment, *form)) for form in forms
    )


def _is_sent_for(comment: Comment, posted: Json) -> bool:
    """By its author's account, or by Galley's with their name."""
    account = field(posted, "user", "id") or 0
    if Identity.objects.filter(user=comment.user_id, github_id=account).exists():
        return True
    if not posted["body"].startswith(f"**{plain(comment.author)}** "):
        return False
    if credentials().is_app:
        return field(posted, "user", "type") == "Bot"
    return account == bot(comment.thread.preview.project).get("/user")["id"]


def _with_random_markers(pull: Pull, marked: dict[str, Json]) -> dict[str, Json]:
    """Older versions chose markers at random, so after a restore only the text tells what they sent.

    Gives those comments on GitHub by the markers that they would have today.
    """
    copies = list(CommentCopy.objects.filter(thread__pull=pull).values_list("marker", "remote_id", "comment"))
    markers, ids = {marker.hex for marker, _, _ in copies}, {remote_id for _, remote_id, _ in copies}
    unknown = {key: each for key, each in marked.items() if key not in markers and each["id"] not in ids}
    if not unknown:
        return {}
    arrived = [comment for marker, remote_id, comment in copies if remote_id or marker.hex in marked]
    written = Comment.objects.filter(thread__preview=pull.pk, origin=GALLEY).select_related("thread")
    own = {remarks.marker_for(each).hex: each for each in written.order_by("pk") if each.pk not in arrived}
    strays = sorted((unknown[key] for key in unknown.keys() - own.keys()), key=lambda each: each["id"])
    found = {}
    for key, comment in own.items():
        alike = (each for each in strays if _reads_the_same(comment, each) and _is_sent_for(comment, each))
        if key not in marked and (posted := next(alike, None)):
            strays.remove(posted)
            found[key] = posted
    return found


def read_comments(client: Client, pull: Pull) -> list[Json]:
    """Oldest first. Those that Galley sent without hearing back are recognised on the way."""
    comments = sorted(client.every(f"{pull_path(pull)}/comments"), key=lambda each: each["id"])
    unheard = CommentCopy.objects.filter(thread__pull=pull, remote_id=None).select_related(
        "thread", "comment"
    )
    # A reply that went as a review of its own has its marker on show, for anyone to copy.
    unheard = unheard.exclude(place=CommentCopy.Place.SUMMARY, opens_thread=False)
    # Anyone can copy a marker once it is posted, so the oldest comment that has it counts.
    marked = {marker: each for each in reversed(comments) if (marker := marker_in(each["body"]))}
    marked |= _with_random_markers(pull, marked)
    for copy in unheard:
        if (posted := marked.get(copy.marker.hex)) and copy.comment and not copy.local_digest:
            _note_forgotten(copy, copy.comment, posted)
        elif posted:
            note_posted(copy, posted)
    if marked:
        _recognise_forgotten(pull, marked)
    return comments


def read_reviews(client: Client, pull: Pull) -> list[Json]:
    """Oldest first."""
    return list(client.every(f"{pull_path(pull)}/reviews"))


def find_review(reviews: list[Json], copy: CommentCopy | ReviewCopy) -> Json | None:
    def holds_it(review: Json) -> bool:
        return marker_in(review["body"]) == copy.marker.hex or bool(
            remarks.find_section(copy, review["body"])
        )

    return next(filter(holds_it, reviews), None)


def rewrite_section(
    client: Client, pull: Pull, copy: CommentCopy | ReviewCopy, text_within: Callable[[int], str]
) -> bool:
    """`text_within` takes the room that is left. False if no review's body marks such a section."""
    review = find_review(read_reviews(client, pull), copy)
    if not (review and (old := remarks.find_section(copy, review["body"]))):
        return False
    room = LONGEST_COMMENT - len(review["body"]) + len(old) - len(remarks.section(copy, " "))
    body = review["body"].replace(old, remarks.section(copy, text_within(room)), 1)
    if body != review["body"]:
        client.write_review("PUT", f"{pull_path(pull)}/reviews/{review['id']}", {"body": body})
    return True


def read_states(client: Client, pull: Pull, comments: list[Json]) -> dict[int, Json]:
    """Each thread, by the id of its first comment. Only GraphQL knows whether one is resolved."""
    owner, name = pull.preview.project.github_repo.split("/")
    roots = {each["node_id"]: each.get("in_reply_to_id") or each["id"] for each in comments}
    states: dict[int, Json] = {}
    after = None
    while roots:
        answer = client.graphql(_THREADS, owner=owner, name=name, number=pull.preview.pr, after=after)
        page = answer["repository"]["pullRequest"]["reviewThreads"]
        for thread in page["nodes"]:
            states |= {
                roots[each["id"]]: thread for each in thread["comments"]["nodes"] if each["id"] in roots
            }
        if not page["pageInfo"]["hasNextPage"]:
            break
        after = page["pageInfo"]["endCursor"]
    return states


def set_state(client: Client, thread_id: str, resolved: bool) -> None:
    name = "resolveReviewThread" if resolved else "unresolveReviewThread"
    mutation = f"mutation($thread: ID!) {{ {name}(input: {{threadId: $thread}}) {{ thread {{ id }} }} }}"
    client.graphql(mutation, thread=thread_id)
