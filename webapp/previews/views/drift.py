"""The default branch's languages against each other."""

import unicodedata
from collections import Counter, defaultdict

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from builder.core.errors import InputError
from builder.core.messages import Message, per_language
from builder.languages import ENGLISH, Language
from builder.pipeline import DriftStatus, PageDrift
from builder.sources import Change, ChangeKind, checked_page_path
from webapp.previews.comparing import Compare, View
from webapp.previews.default_branch import fetched
from webapp.previews.drift import drift_of
from webapp.previews.models import Project
from webapp.previews.projects import find_project
from webapp.previews.views.sheet import chosen_pair, chosen_view, sheet_context

_ROWS_PER_PAGE = 200


def _state(project: Project, row: PageDrift) -> str:
    return _lacking(project.language(row.language)) if row.status is DriftStatus.MISSING else row.status


def _lacking(language: Language) -> str:
    """As the address has it, such as `no-japanese`."""
    return slugify(f"no {language.name_in(ENGLISH.code)}")


def _states(project: Project, rows: list[PageDrift]) -> dict[str, Message]:
    codes = dict.fromkeys([*(each.code for each in project.languages), *(row.language for row in rows)])
    missing = {
        _lacking(language): Message("No {language} page", language=per_language(language.name_in))
        for language in map(project.language, reversed(codes))
    }
    return {
        DriftStatus.DRIFTED: Message("The languages differ"),
        **missing,
        DriftStatus.NOT_CHECKED: Message("Not checked"),
        DriftStatus.IN_STEP: Message("In step"),
    }


def _matching(rows: list[PageDrift], rule: str, words: str) -> list[PageDrift]:
    wanted = unicodedata.normalize("NFKC", words).lower().split()
    return [
        row
        for row in rows
        if (not rule or any(finding.rule == rule for finding in row.findings))
        and all(word in f"{row.path} {row.api_name}".lower() for word in wanted)
    ]


@require_safe
def drift_page(request: HttpRequest, project: str) -> HttpResponse:
    found = fetched(find_project(project))
    if not found.has_translations:
        raise InputError(
            "not-found", Message("This project has one language, so there is nothing to compare.")
        )
    rows = drift_of(found.site_ref)
    states, by_state = _states(found, rows), defaultdict(list)
    for row in rows:
        by_state[_state(found, row)].append(row)
    status = request.GET.get("status") or next(
        (each for each in states if by_state[each]), DriftStatus.DRIFTED
    )
    rule = request.GET.get("rule", "") if status == DriftStatus.DRIFTED else ""
    shown = Paginator(_matching(by_state[status], rule, request.GET.get("q", "")), _ROWS_PER_PAGE)
    context = {
        "project": found,
        "status": status,
        "rule": rule,
        "statuses": [(each, name, len(by_state[each])) for each, name in states.items()],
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
