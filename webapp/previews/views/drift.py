"""The default branch's two languages against each other."""

import unicodedata
from collections import Counter

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.views.decorators.http import require_safe

from builder.core.messages import Message
from builder.pipeline.pasting import checked_page_path
from builder.plugins.docstrings.drift import PageDrift, Status
from builder.sources.changes import Change, ChangeKind
from webapp.previews.comparing import Compare, View
from webapp.previews.default_branch import fetched
from webapp.previews.drift import drift_of
from webapp.previews.projects import find_project
from webapp.previews.views.sheet import chosen_pair, chosen_view, sheet_context

_ROWS_PER_PAGE = 200
_STATUS_NAMES = {
    Status.DRIFTED: Message("The languages differ"),
    Status.NO_ENGLISH: Message("No English page"),
    Status.NO_CHINESE: Message("No Chinese page"),
    Status.NOT_CHECKED: Message("Not checked"),
    Status.IN_STEP: Message("In step"),
}


def _matching(rows: list[PageDrift], status: str, rule: str, words: str) -> list[PageDrift]:
    wanted = unicodedata.normalize("NFKC", words).lower().split()
    return [
        row
        for row in rows
        if row.status == status
        and (not rule or any(finding.rule == rule for finding in row.findings))
        and all(word in f"{row.path} {row.api_name}".lower() for word in wanted)
    ]


@require_safe
def drift_page(request: HttpRequest, project: str) -> HttpResponse:
    found = fetched(find_project(project))
    rows = drift_of(found.site_ref)
    status = request.GET.get("status") or Status.DRIFTED
    rule = request.GET.get("rule", "") if status == Status.DRIFTED else ""
    counts = Counter(row.status for row in rows)
    shown = Paginator(_matching(rows, status, rule, request.GET.get("q", "")), _ROWS_PER_PAGE)
    context = {
        "project": found,
        "status": status,
        "rule": rule,
        "statuses": [(each, name, counts[each]) for each, name in _STATUS_NAMES.items()],
        "rules": sorted(Counter(name for row in rows for name in {f.rule for f in row.findings}).items()),
        "rows": shown.get_page(request.GET.get("page")),
    }
    return render(request, "previews/drift.html", context)


@require_safe
def pair(request: HttpRequest, project: str) -> HttpResponse:
    found, path = fetched(find_project(project)), checked_page_path(request.GET.get("path", ""))
    view = View.SOURCE if chosen_view(request) is View.SOURCE else View.LANGUAGES
    change, chosen = Change(path, ChangeKind.ADDED, None), chosen_pair(request, found)
    sheet = sheet_context(found, Compare(found.site_ref, None, change, view, found.site_path, pair=chosen))
    template = (
        "previews/sheet.html" if request.headers.get("Galley-Part") == "sheet" else "previews/pair.html"
    )
    response = render(request, template, {"project": found, "sheet": sheet})
    patch_vary_headers(response, ["Galley-Part"])
    return response
