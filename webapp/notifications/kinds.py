"""What people can be told of, and the words for it."""

from django.db import models

from builder.core.messages import Message
from webapp.reviews.models import Verdict


class Kind(models.TextChoices):
    """One comment may be several of these to one person. The first that they have not turned off counts."""

    MENTION = "mention"
    SUGGESTION = "suggestion"
    REPLY = "reply"
    COMMENT = "comment"
    REVIEW = "review"
    PUSH = "push"
    ASSIGNMENT = "assignment"


NAMES = {
    Kind.MENTION: Message("Someone mentions me"),
    Kind.SUGGESTION: Message("A suggestion on my draft or pull request"),
    Kind.REPLY: Message("A reply in a thread that I have written in"),
    Kind.COMMENT: Message("A comment on my draft or pull request"),
    Kind.REVIEW: Message("A review of my draft or pull request"),
    Kind.PUSH: Message("A push after my review"),
    Kind.ASSIGNMENT: Message("I am assigned a review"),
}


def headline(kind: str, name: str, verdict: str) -> Message:
    if kind == Kind.REVIEW and verdict == Verdict.APPROVE:
        return Message("{name} approved your change", name=name)
    if kind == Kind.REVIEW and verdict == Verdict.REQUEST_CHANGES:
        return Message("{name} requested changes", name=name)
    return {
        Kind.MENTION: Message("{name} mentioned you", name=name),
        Kind.SUGGESTION: Message("{name} suggested a change", name=name),
        Kind.REPLY: Message("{name} replied", name=name),
        Kind.COMMENT: Message("{name} commented", name=name),
        Kind.REVIEW: Message("{name} reviewed your change", name=name),
        Kind.PUSH: Message("Changed since your review"),
        Kind.ASSIGNMENT: Message("{name} asked you to review", name=name),
    }[Kind(kind)]
