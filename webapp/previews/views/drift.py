"""The default branch's languages against each other."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.views.decorators.http import require_safe

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.pipeline import DriftStatus
from builder.sources import Change, ChangeKind, checked_page_or_catalog
from webapp.previews.comparing import Compare, View
from webapp.previews.default_branch import fetched
from webapp.previews.drift import drift_of
from webapp.previews.drift_report import DriftReport
from webapp.previews.projects import find_project
from webapp.previews.views.sheet import chosen_pair, chosen_view, sheet_context

_ROWS_PER_PAGE = 200


@require_safe
def drift_page(request: HttpRequest, project: str) -> HttpResponse:
    found = fetched(find_project(project))
    if not found.has_translations:
        raise InputError(
            "not-found", Message("This project has one language, so there is nothing to compare.")
        )
    report, asked = DriftReport(found, drift_of(found.site_ref)), request.GET
    words, rule, language = asked.get("q", "").strip(), asked.get("rule", ""), asked.get("language", "")
    # A search looks in every state.
    status = (
        ""
        if words
        else asked.get("status") or (DriftStatus.DRIFTED if rule else report.first_state(language))
    )
    rule = rule if status in ("", DriftStatus.DRIFTED) else ""
    page = Paginator(report.rows(status, language, rule, words), _ROWS_PER_PAGE).get_page(asked.get("page"))
    context = {
        "project": found,
        "status": status,
        "rule": rule,
        "language": language,
        "statuses": report.choices(language, status),
        "rules": report.rules(language),
        "progress": report.progress(),
        "page": page,
        "rows": [(row, report.label(row), report.link(row, status, rule)) for row in page],
    }
    return render(request, "previews/drift.html", context)


@require_safe
def pair(request: HttpRequest, project: str) -> HttpResponse:
    found, path = fetched(find_project(project)), checked_page_or_catalog(request.GET.get("path", ""))
    view = View.SOURCE if chosen_view(request) is View.SOURCE else View.LANGUAGES
    docname = request.GET.get("docname", "")
    change, chosen = Change(path, ChangeKind.ADDED, None, docname), chosen_pair(request, found)
    sheet = sheet_context(found, Compare(found.site_ref, None, change, view, found.site_path, pair=chosen))
    template = (
        "previews/sheet.html" if request.headers.get("Galley-Part") == "sheet" else "previews/pair.html"
    )
    response = render(request, template, {"project": found, "sheet": sheet})
    patch_vary_headers(response, ["Galley-Part"])
    return response
