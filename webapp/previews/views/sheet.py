"""The part of a page that shows one document: its views, panes and findings."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from django.http import HttpRequest

from builder.core.errors import GalleyError
from builder.core.findings import Finding
from builder.languages import Language
from builder.pipeline import without_repeats
from webapp.failures import StillWorking
from webapp.previews.api import findings_json
from webapp.previews.comparing import Compare, View, compare
from webapp.previews.comparing_code import compare_code
from webapp.previews.models import Project
from webapp.wording import say

_WAIT_SECONDS = 8
_PAIR = re.compile(r"[\w-]{1,20}(?:\.[\w-]{1,20})?", re.ASCII)


def chosen_view(request: HttpRequest, usual: View = View.LANGUAGES) -> View:
    return next((view for view in View if view == request.GET.get("view")), usual)


def chosen_line(request: HttpRequest) -> int:
    """Of a catalog, whose page with that entry is wanted. 0 if none is named."""
    typed = request.GET.get("line", "")
    return int(typed) if typed.isdecimal() and len(typed) < 10 else 0


def chosen_pair(request: HttpRequest, project: Project) -> tuple[str, ...]:
    """Language codes joined by a dot, from the address or else from the cookie that languages.js sets."""
    typed = request.GET.get("pair") or request.COOKIES.get(f"galley_pair_{project.slug}", "")
    return tuple(typed.split(".")) if _PAIR.fullmatch(typed) else ()


def _tabs(request: Compare, pair: Sequence[Language]) -> list[tuple[str, str]]:
    names = {
        View.LANGUAGES: " | ".join(each.name for each in pair) if len(pair) > 1 else say("Page"),
        View.VERSIONS: say("Before | After"),
        View.CHANGES: say("Changes", context="a view of a page"),
        View.SOURCE: say("Source"),
    }
    if request.site.code_against:
        names.pop(View.SOURCE)  # a generated page has none, and links to its file of code instead
    return [
        (view, name) for view, name in names.items() if request.base or view in (View.LANGUAGES, View.SOURCE)
    ]


def sheet_context(
    project: Project, request: Compare, more_findings: Sequence[Finding] = ()
) -> dict[str, Any]:
    path = request.change.path
    sheet: dict[str, Any] = {
        "path": path,
        "change": request.change,
        "view": request.view,
        "tabs": _tabs(request, project.languages[:2]),
    }
    try:
        comparison = (compare_code if request.site.code_against else compare).call(
            request, seconds=_WAIT_SECONDS
        )
    except StillWorking:
        return sheet | {"waiting": True}
    except GalleyError as error:
        return sheet | {"failure": error.failure}
    about_the_change = [each for each in more_findings if each.path == path]
    findings = without_repeats(comparison.findings, about_the_change) + about_the_change
    findings.sort(key=lambda each: (each.line, each.column))
    data = {
        "path": path,
        "docname": comparison.docname,
        "commit": request.site.commit,
        "view": request.view,
        "source": comparison.source,
        "findings": findings_json(findings),
        "editedLines": comparison.edited_lines,
        "hasBase": request.base is not None,
    }
    return sheet | {
        "tabs": _tabs(request, comparison.pair) if comparison.address else [],
        "comparison": comparison,
        "docname": comparison.docname,
        "data": data,
        "url": comparison.address and request.site_path + quote(comparison.address),
    }
