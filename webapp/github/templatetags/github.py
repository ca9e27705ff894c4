from dataclasses import dataclass

from django import template

from webapp.accounts.access import visitor
from webapp.github.credentials import credentials, is_connected
from webapp.github.facts import Facts
from webapp.github.models import Identity, Pull
from webapp.github.people import has_token, identity_of, may_speak_through_bot
from webapp.previews.models import Preview, Project

register = template.Library()


@dataclass(frozen=True)
class Account:
    identity: Identity | None
    authorized: bool
    can_authorize: bool
    through_bot: bool


@register.filter
def on_github(project: Project) -> bool:
    return is_connected(project)


@register.filter
def is_pull_request_on_github(preview: Preview) -> bool:
    return preview.pr is not None and is_connected(preview.project)


@register.simple_tag(takes_context=True)
def github_account(context: template.Context) -> Account:
    identity = identity_of(visitor(context["request"]))
    return Account(
        identity, has_token(identity), credentials().can_authorize_people, may_speak_through_bot(identity)
    )


@register.simple_tag(takes_context=True)
def can_push_draft(context: template.Context) -> bool:
    """Not to a pull request that is known to be closed, or someone else's."""
    draft = context["draft"]
    if not (is_connected(draft.project) and credentials().can_authorize_people):
        return False
    pull = Pull.find(draft.project, draft.pr) if draft.pr else None
    facts, identity = Facts(**pull.stored_facts if pull else {}), identity_of(visitor(context["request"]))
    return not facts.closed and not (identity and facts.author_id not in (None, identity.github_id))
