"""An open pull request as the inbox knows it: who has done what, and so whose turn it is."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from builder.core.messages import Message
from webapp.accounts.models import User
from webapp.github.facts import Facts
from webapp.github.models import ConversationEntry
from webapp.notifications.people import Author, identity_with
from webapp.previews.models import Preview
from webapp.reviews.models import Verdict

Person = User | str  # or the login of someone on GitHub who has no account here


class Turn(StrEnum):
    REVIEWER = "reviewer"
    AUTHOR = "author"
    APPROVED = "approved"


class Reason(StrEnum):
    """Why a pull request waits for one person, the most pressing first."""

    REPLIED = "replied"
    PUSHED = "pushed"
    UNFINISHED = "unfinished"
    ASSIGNED = "assigned"
    REVIEWED = "reviewed"
    UNREVIEWED = "unreviewed"
    UNSEEN = "unseen"  # Galley has left it alone, so it may have reviews on GitHub


TURN_NAMES = {
    Turn.REVIEWER: Message("Reviewer's turn"),
    Turn.AUTHOR: Message("Author's turn"),
    Turn.APPROVED: Message("Approved"),
}
REASON_NAMES = {
    Reason.REPLIED: Message("New replies"),
    Reason.PUSHED: Message("Changed since you looked"),
    Reason.UNFINISHED: Message("Finish your review"),
    Reason.ASSIGNED: Message("Assigned to you"),
    Reason.REVIEWED: Message("Answer the review"),
    Reason.UNREVIEWED: Message("Not reviewed yet"),
    Reason.UNSEEN: Message("New to Galley"),
}


@dataclass(frozen=True)
class Act:
    """A review, a comment in a thread, or a comment in GitHub's conversation."""

    person: Person
    time: datetime
    head: str = ""
    verdict: str = ""
    open_thread: int | None = None  # the id of its thread, unless that is resolved
    awaits_review: bool = False  # a comment in Galley that no review has taken in
    ends_request: bool = False  # GitHub drops its request for a review when one comes under that name


@dataclass
class OpenPull:
    preview: Preview  # not stored, if GitHub lists it and Galley has left it alone
    facts: Facts
    opened_at: datetime
    acts: list[Act] = field(default_factory=list)  # oldest first
    assigned: dict[User, datetime] = field(default_factory=dict)
    requested: list[Person] = field(default_factory=list)  # as reviewers, on GitHub
    # Set by `measure`, once it has been built.
    pages: int | None = None
    other_files: int | None = None
    new_errors: int | None = None

    @property
    def number(self) -> int:
        return self.preview.pr or 0

    @property
    def title(self) -> str:
        return self.facts.title or self.preview.title

    @cached_property
    def author(self) -> Author:
        return Author.of(self.preview, self.facts)

    @property
    def head(self) -> str:
        return self.preview.newest_head or self.facts.head

    @property
    def open_threads(self) -> int:
        return len({act.open_thread for act in self.acts} - {None})

    @property
    def reviewers(self) -> list[Person]:
        return list(dict.fromkeys([*self.assigned, *self.requested]))

    def is_by(self, person: Person) -> bool:
        if isinstance(person, str):
            return person == self.author.name
        return self.author.is_account(person, identity_with(person))

    @cached_property
    def reviews(self) -> list[Act]:
        """Not its author's own."""
        return [act for act in self.acts if act.verdict and not self.is_by(act.person)]

    @cached_property
    def verdicts(self) -> list[Act]:
        """Each person's that stands. As on GitHub, a later comment does not take a verdict back."""
        standing: dict[Person, Act] = {}
        for act in self.reviews:
            earlier = standing.get(act.person)
            if act.verdict == ConversationEntry.DISMISSED:
                standing.pop(act.person, None)
            elif act.verdict != Verdict.COMMENT or earlier is None or earlier.verdict == Verdict.COMMENT:
                standing[act.person] = act
        return list(standing.values())

    @cached_property
    def _to_answer(self) -> list[Act]:
        """The newest commit's reviews, by those whose verdict stands and is no approval of it."""
        approvals = (act for act in self.verdicts if act.verdict == Verdict.APPROVE and act.head == self.head)
        unconvinced = {act.person for act in self.verdicts} - {act.person for act in approvals}
        return [act for act in self.reviews if act.head == self.head and act.person in unconvinced]

    def _owes_a_review(self, person: Person) -> bool:
        theirs = [act for act in self.reviews if act.person == person]
        if isinstance(person, User) and person in self.assigned:
            is_dismissed = bool(theirs) and theirs[-1].verdict == ConversationEntry.DISMISSED
            return is_dismissed or all(act.time < self.assigned[person] for act in theirs)
        return person in self.requested and all(
            act.head != self.head or self._is_requested_since(act) for act in theirs
        )

    def _is_requested_since(self, review: Act) -> bool:
        """Whether a request that still stands must have been made after this review."""
        updated_at = self.facts.updated_at
        return review.ends_request and bool(updated_at) and datetime.fromisoformat(updated_at) > review.time

    @cached_property
    def turn(self) -> Turn:
        if self.facts.draft:
            return Turn.AUTHOR
        objections = [act for act in self.verdicts if act.verdict == Verdict.REQUEST_CHANGES]
        if not objections and any(
            act.verdict == Verdict.APPROVE and act.head == self.head for act in self.verdicts
        ):
            return Turn.REVIEWER if any(map(self._owes_a_review, self.assigned)) else Turn.APPROVED
        asked_again = set(filter(self._owes_a_review, self.requested))
        unconvinced = {act.person for act in self._to_answer} - asked_again
        for act in reversed(self.acts):
            if self.is_by(act.person):
                break
            if act.person in unconvinced and (act in self._to_answer or act.open_thread):
                return Turn.AUTHOR
        return Turn.REVIEWER

    def _is_answered(self, user: User) -> bool:
        """The author has had the last word on their review, wherever it was written."""
        if self.turn != Turn.REVIEWER or all(act.person != user for act in self._to_answer):
            return False
        last = next(act for act in reversed(self.acts) if act.person == user or self.is_by(act.person))
        return last.person != user

    def _has_replies_for(self, user: User) -> bool:
        """In an open thread of theirs, and since they last wrote there or finished a review."""
        joined: set[int | None] = set()
        answered: set[int | None] = set()
        for act in self.acts:
            if act.person != user:
                answered |= joined & {act.open_thread}
            elif act.verdict:
                answered.clear()
            elif act.open_thread:
                joined.add(act.open_thread)
                answered.discard(act.open_thread)
        return bool(answered)

    def reason_for(self, user: User | None) -> Reason | None:
        if user is None:
            return None
        if self._has_replies_for(user) or self._is_answered(user):
            return Reason.REPLIED
        if self.is_by(user):
            return Reason.REVIEWED if self.turn == Turn.AUTHOR and not self.facts.draft else None
        theirs = [act for act in self.acts if act.person == user and act.head]
        on_this_head = [act for act in theirs if act.head == self.head]
        if theirs and not on_this_head:
            return Reason.PUSHED
        has_reviewed = any(act.verdict for act in on_this_head)
        if user.can_review and not has_reviewed and any(act.awaits_review for act in on_this_head):
            return Reason.UNFINISHED
        if self._owes_a_review(user):
            return Reason.ASSIGNED
        if not user.can_review or self.verdicts or self.reviewers or self.facts.draft:
            return None
        return Reason.UNREVIEWED if self.preview.asked else Reason.UNSEEN
