from dataclasses import dataclass

from django import template

from webapp.accounts.access import visitor
from webapp.github.credentials import credentials, is_connected
from webapp.github.facts import Facts
from webapp.github.models import Identity, Options
from webapp.github.people import can_commit_to, has_token, identity_of, may_speak_through_bot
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
def github_account(context: template.Context, project: Project | None = None) -> Account:
    identity = identity_of(visitor(context["request"]))
    return Account(
        identity,
        has_token(identity, project),
        credentials().can_authorize_people,
        may_speak_through_bot(identity),
    )


@register.simple_tag(takes_context=True)
def draft_action(context: template.Context) -> str:
    """`open`, `open-another` after a closed pull request, `push`, or nothing where none of them can work."""
    draft, identity = context["draft"], identity_of(visitor(context["request"]))
    project = draft.project
    if not is_connected(project):
        return ""
    facts = Facts.known(project, draft.pr)
    if draft.pr and not facts.closed:
        is_anothers = identity and facts.author_id not in (None, identity.github_id)
        return "push" if not is_anothers and can_commit_to(project, facts.head_repo) else ""
    fork = f"{identity.login}/{project.github_repo.partition('/')[2]}" if identity else ""
    return "" if not can_commit_to(project, fork) else "open-another" if draft.pr else "open"


@register.filter
def refuses_the_oauth_app(project: Project) -> bool:
    return Options.of(project).oauth_app_refused
