"""The inbox's page, and the way from one review to the next."""

from contextlib import suppress
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from pydantic import ValidationError

from builder.core.messages import Message
from webapp.accounts.access import signed_in, visitor
from webapp.accounts.models import User
from webapp.github.credentials import is_connected
from webapp.inbox.assigning import reviewers
from webapp.inbox.filtering import ONLY, ORDERS, PERSONAL_VIEWS, VIEWS, Filters, inbox
from webapp.inbox.pulls import REASON_NAMES, TURN_NAMES, OpenPull
from webapp.previews.models import Project
from webapp.previews.readers import chosen_project, may_read
from webapp.reviews.models import Verdict

_PER_PAGE = 100
_VERDICTS: dict[str, tuple[str, Message]] = {
    Verdict.APPROVE: ("✓", Message("Approved")),
    Verdict.REQUEST_CHANGES: ("✕", Message("Changes requested")),
    Verdict.COMMENT: ("✎", Message("Commented")),
}


def _filters(request: HttpRequest) -> Filters:
    """A value that is unknown, as from an old bookmark, counts as not given."""
    given = {}
    for name in Filters.model_fields.keys() & request.GET.keys():
        with suppress(ValidationError):
            Filters.model_validate({name: request.GET[name]})
            given[name] = request.GET[name]
    return Filters.model_validate(given)


def _row(pull: OpenPull, user: User | None) -> dict[str, Any]:
    reason, with_verdict = pull.reason_for(user), {act.person for act in pull.verdicts}
    return {
        "pull": pull,
        "reason": reason and REASON_NAMES[reason],
        "turn": TURN_NAMES[pull.turn],
        "verdicts": [
            (act.person, act.verdict, *_VERDICTS[act.verdict], act.head != pull.head) for act in pull.verdicts
        ],
        "awaited": [each for each in pull.reviewers if each not in with_verdict],
        "assigned_ids": " ".join(str(each.pk) for each in pull.assigned),
    }


@never_cache
@require_safe
def inbox_page(request: HttpRequest, project: str) -> HttpResponse:
    chosen, user, filters = chosen_project(request, project), visitor(request), _filters(request)
    if filters.view in PERSONAL_VIEWS:
        signed_in(request)
    found = inbox(chosen, user, filters)
    page = Paginator(found.pulls, _PER_PAGE).get_page(request.GET.get("page"))
    views = [view for view in VIEWS if user or view not in PERSONAL_VIEWS]
    companion = chosen.code_of or Project.objects.filter(code_of=chosen).first()
    context = {
        "project": chosen.docs,
        "listed": chosen,
        "companion": companion if companion and may_read(user, companion) else None,
        "on_github": is_connected(chosen),
        "filters": filters,
        "views": [(view, VIEWS[view], found.counts[view]) for view in views],
        "only": ONLY.items(),
        "orders": ORDERS.items(),
        "page": page,
        "rows": [_row(each, user) for each in page],
        "reviewers": reviewers() if user and user.can_review else (),
    }
    return render(request, "inbox/inbox.html", context)


@never_cache
@require_safe
def next_waiting(request: HttpRequest, project: str) -> HttpResponse:
    """The most pressing one that waits. `but` lists the numbers that have been passed over."""
    chosen, user = chosen_project(request, project), signed_in(request)
    passed = request.GET.get("but", "").split(",")
    for pull in inbox(chosen, user, Filters(view="waiting")).pulls:
        if str(pull.number) not in passed:
            return redirect(pull.preview)
    return redirect(reverse("inbox:inbox", args=[chosen.slug]) + "?view=waiting")
