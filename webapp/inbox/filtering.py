"""The inbox's views, filters and orders. The page and the API take the same ones."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from ninja import Field, Schema

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts.models import User
from webapp.inbox.gathering import measure, open_pulls
from webapp.inbox.pulls import TURN_NAMES, OpenPull, Reason, Turn
from webapp.notifications.people import folded
from webapp.previews.code_projects import find_pull_request_named
from webapp.previews.models import Project

VIEWS = {
    "all": Message("All open"),
    "waiting": Message("Waiting for you"),
    **{turn.value: name for turn, name in TURN_NAMES.items()},
    "assigned": Message("Assigned to you"),
    "own": Message("Yours"),
}
PERSONAL_VIEWS = ("waiting", "assigned", "own")
ONLY = {
    "": Message("Any pull request"),
    "errors": Message("With new errors"),
    "clean": Message("With no new errors"),
    "threads": Message("With open threads"),
    "unassigned": Message("With no reviewer"),
}
ORDERS = {
    "turn": Message("Your turn first"),
    "newest": Message("Newest first"),
    "oldest": Message("Oldest first"),
    "smallest": Message("Smallest first"),
}
_RANKS = {reason: rank for rank, reason in enumerate([*Reason, None])}


class Filters(Schema):
    view: Literal["all", "waiting", "reviewer", "author", "approved", "assigned", "own"] = "all"
    only: Literal["", "errors", "clean", "threads", "unassigned"] = ""
    order: Literal["turn", "newest", "oldest", "smallest"] = "turn"
    q: str = Field(default="", max_length=300)


@dataclass(frozen=True)
class Inbox:
    pulls: list[OpenPull]
    counts: dict[str, int]  # by view, under the other filters


def _is_in_view(pull: OpenPull, view: str, user: User | None) -> bool:
    if view == "waiting":
        return pull.reason_for(user) is not None
    if view in PERSONAL_VIEWS:
        return user is not None and (pull.is_by(user) if view == "own" else user in pull.reviewers)
    return view == "all" or pull.turn == Turn(view)


def _passes(pull: OpenPull, only: str) -> bool:
    return {
        "": True,
        "errors": bool(pull.new_errors),
        "clean": pull.new_errors == 0,
        "threads": pull.open_threads > 0,
        "unassigned": not pull.reviewers,
    }[only]


def _searched(pulls: list[OpenPull], typed: str, project: Project) -> list[OpenPull]:
    """By number, by its URL here or on GitHub, or by words of its title, its author and its reviewers."""
    number, words = None, [word.removeprefix("@") for word in folded(typed).split()]
    with suppress(InputError):
        owner, named = find_pull_request_named(project, typed)
        number = named if owner == project else None

    def matches(pull: OpenPull) -> bool:
        people = [*pull.reviewers, *(act.person for act in pull.verdicts)]
        text = folded(" ".join([pull.title, pull.author.name, *map(str, people)]))
        return pull.number == number or all(word in text for word in words)

    return list(filter(matches, pulls))


def in_order(pulls: Sequence[OpenPull], order: str, user: User | None) -> list[OpenPull]:
    keys: dict[str, Callable[[OpenPull], Any]] = {
        "turn": lambda pull: _RANKS[pull.reason_for(user)],
        "newest": lambda pull: 0,
        "oldest": lambda pull: (pull.opened_at, pull.number),
        "smallest": lambda pull: (pull.pages is None, (pull.pages or 0) + (pull.other_files or 0)),
    }
    newest_first = sorted(pulls, key=lambda pull: (pull.opened_at, pull.number), reverse=True)
    return sorted(newest_first, key=keys[order])


def inbox(project: Project, user: User | None, filters: Filters) -> Inbox:
    pulls = open_pulls([project])
    measure(pulls)
    pulls = [each for each in _searched(pulls, filters.q, project) if _passes(each, filters.only)]
    views = {view: [each for each in pulls if _is_in_view(each, view, user)] for view in VIEWS}
    counts = {view: len(found) for view, found in views.items()}
    return Inbox(in_order(views[filters.view], filters.order, user), counts)
