from collections import Counter
from dataclasses import dataclass

from django import template

from builder.core.messages import Message
from webapp.accounts.models import User
from webapp.inbox.filtering import in_order
from webapp.inbox.gathering import open_pulls
from webapp.inbox.pulls import REASON_NAMES, OpenPull
from webapp.previews.models import Project
from webapp.previews.readers import hidden_from

register = template.Library()
_SHOWN = 20


@dataclass(frozen=True)
class Waiting:
    total: int
    shown: list[tuple[OpenPull, Message]]
    more: list[tuple[Project, int]]  # how many of each project's are not shown


@register.simple_tag
def waiting_for(user: object) -> Waiting | None:
    """In every project that they can see."""
    if not isinstance(user, User):
        return None
    pulls = in_order(open_pulls(list(Project.objects.exclude(pk__in=hidden_from(user)))), "turn", user)
    waiting = [(pull, REASON_NAMES[reason]) for pull in pulls if (reason := pull.reason_for(user))]
    more = Counter(pull.preview.project for pull, _ in waiting[_SHOWN:])
    return Waiting(len(waiting), waiting[:_SHOWN], more.most_common())
