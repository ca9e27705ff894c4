"""The default branch's two languages against each other."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import patch_vary_headers
from django.views.decorators.http import require_safe

from builder.pasting import checked_page_path
from builder.sources.changes import Change, ChangeKind
from webapp.previews.comparing import Compare, View
from webapp.previews.default_branch import fetched
from webapp.previews.projects import find_project
from webapp.previews.views.sheet import chosen_view, sheet_context


@require_safe
def drift_page(request: HttpRequest, project: str) -> HttpResponse:
    raise NotImplementedError


@require_safe
def pair(request: HttpRequest, project: str) -> HttpResponse:
    found, path = fetched(find_project(project)), checked_page_path(request.GET.get("path", ""))
    view = View.SOURCE if chosen_view(request) is View.SOURCE else View.LANGUAGES
    sheet = sheet_context(
        Compare(found.site_ref, None, Change(path, ChangeKind.ADDED, None), view, found.site_path)
    )
    template = (
        "previews/sheet.html" if request.headers.get("Galley-Part") == "sheet" else "previews/pair.html"
    )
    response = render(request, template, {"project": found, "sheet": sheet})
    patch_vary_headers(response, ["Galley-Part"])
    return response
