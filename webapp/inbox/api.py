from typing import Any

from django.http import HttpRequest
from ninja import Field, Query, Router, Schema
from pydantic import StrictBool

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts.access import require_role, visitor
from webapp.accounts.models import Role, User
from webapp.inbox import assigning
from webapp.inbox.filtering import Filters, inbox
from webapp.inbox.gathering import measure, open_pulls
from webapp.inbox.pulls import OpenPull
from webapp.previews.api import absolute
from webapp.previews.models import Project
from webapp.previews.readers import chosen_project
from webapp.reviews.api.lookup import writer

Json = dict[str, Any]

router = Router(tags=["inbox"])


class InboxRequest(Filters):
    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=1, le=500)


class AssignRequest(Schema):
    name: str = Field(max_length=500)
    assigned: StrictBool = True


def _pull_json(request: HttpRequest, pull: OpenPull, user: User | None) -> Json:
    preview = pull.preview
    return {
        "pr": pull.number,
        "title": pull.title,
        "author": pull.author.name,
        "opened_at": pull.opened_at,
        "draft": pull.facts.draft,
        "url": absolute(request, preview.get_absolute_url()),
        "preview": preview.pk,
        "status": preview.status if preview.asked else None,
        "pages": pull.pages,
        "other_files": pull.other_files,
        "new_errors": pull.new_errors,
        "open_threads": pull.open_threads,
        "verdicts": [
            {"author": str(act.person), "verdict": act.verdict, "outdated": act.head != pull.head}
            for act in pull.verdicts
        ],
        "assigned": list(map(str, pull.assigned)),
        "requested_on_github": list(map(str, pull.requested)),
        "turn": pull.turn,
        "waiting_for_you": pull.reason_for(user),
    }


def _find(project: Project, number: int) -> OpenPull:
    if pull := next((each for each in open_pulls([project]) if each.number == number), None):
        return pull
    raise InputError("not-found", Message("The inbox has no open pull request #{number}.", number=number))


@router.get("/projects/{slug:project}/inbox")
def list_inbox(request: HttpRequest, project: str, asked: Query[InboxRequest]) -> Json:
    user = visitor(request)
    found = inbox(chosen_project(request, project), user, asked)
    shown = found.pulls[asked.offset : asked.offset + asked.limit]
    pulls = [_pull_json(request, each, user) for each in shown]
    return {"total": len(found.pulls), "counts": found.counts, "pulls": pulls}


@router.put("/projects/{slug:project}/inbox/{int:pr}/reviewers")
def set_reviewer(request: HttpRequest, project: str, pr: int, body: AssignRequest) -> Json:
    user, chosen = require_role(writer(request), Role.REVIEWER), chosen_project(request, project)
    if body.assigned:
        assigning.assign(_find(chosen, pr), body.name, user)
    else:
        assigning.unassign(_find(chosen, pr), body.name)
    measure([pull := _find(chosen, pr)])
    return _pull_json(request, pull, user)
