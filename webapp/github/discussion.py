"""A pull request's review comments and threads as GitHub has them."""

from typing import Any

from webapp.github.client import Client
from webapp.github.models import CommentCopy, Pull
from webapp.github.remarks import marker_in, remote_digest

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


def note_posted(copy: CommentCopy, posted: Json) -> None:
    found = {
        "remote_id": posted["id"],
        "url": posted["html_url"],
        "remote_digest": remote_digest(posted["body"]),
    }
    copy.change(place=CommentCopy.Place.LINE, **found)
    copy.thread.change(root_id=posted.get("in_reply_to_id") or posted["id"])


def read_comments(client: Client, pull: Pull) -> list[Json]:
    """Oldest first. Those that Galley sent without hearing back are recognised on the way."""
    comments = sorted(client.every(f"{pull_path(pull)}/comments"), key=lambda each: each["id"])
    unheard = CommentCopy.objects.filter(thread__pull=pull, remote_id=None).select_related("thread")
    # A reply that went as a review of its own has its marker on show, for anyone to copy.
    unheard = unheard.exclude(place=CommentCopy.Place.SUMMARY, opens_thread=False)
    by_marker = {copy.marker.hex: copy for copy in unheard}
    for each in comments:
        if copy := by_marker.pop(marker_in(each["body"]), None):
            note_posted(copy, each)
    return comments


def find_review(client: Client, pull: Pull, marker: str) -> Json | None:
    reviews = client.every(f"{pull_path(pull)}/reviews")
    return next((each for each in reviews if marker_in(each["body"]) == marker), None)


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
