"""Keeps every address that leads to a private project from those who may not see it."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from django.http import HttpRequest, HttpResponse

from webapp.accounts.access import SignInNeeded
from webapp.accounts.middleware import ask_to_sign_in
from webapp.failures import Refusal, explain
from webapp.middleware import View
from webapp.previews.code_projects import is_code_site
from webapp.previews.host_names import site_of_host
from webapp.previews.models import Project
from webapp.previews.readers import require_reader, require_reader_still

# For each URL parameter, the lookup that finds its project. Views resolve other parameters within that
# project.
_PATHS_TO_A_PROJECT = {
    "project": "slug",
    "preview_id": "previews__pk",
    "key": "previews__token",
    "draft_id": "drafts__pk",
    "push_id": "pushes__pk",
}
_ID, _NAME = re.compile("[0-9]{1,18}"), re.compile(r"[\w-]+", re.ASCII)


def _named_projects(parts: dict[str, Any]) -> Iterator[Project]:
    for name, value in parts.items():
        if name == "key" and _ID.fullmatch(value):  # a pull request's preview goes by its id
            name = "preview_id"
        if name in _PATHS_TO_A_PROJECT and _NAME.fullmatch(str(value)):
            yield from Project.objects.filter(**{_PATHS_TO_A_PROJECT[name]: value})
    if is_code_site(parts.get("name", "")) and _NAME.fullmatch(parts.get("project", "")):
        yield from Project.objects.filter(code_of__slug=parts["project"])


def _refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return ask_to_sign_in(request) if isinstance(refusal, SignInNeeded) else explain(request, refusal)


class PrivateProjects:
    """Middleware. It must come after `Gate`, which signs in the owner of a request's API token."""

    def __init__(self, get_response: View) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._get_response(request)
        try:
            require_reader_still(request)
        except Refusal as refusal:
            return _refuse(request, refusal)
        return response

    def process_view(
        self, request: HttpRequest, _view: Any, _arguments: Any, parts: dict[str, Any]
    ) -> HttpResponse | None:
        site = site_of_host(request)
        named = (
            {"project": site[0], "name": site[1]} if site else parts,
            {"project": request.GET.get("project", "")},
        )
        try:
            for project in chain.from_iterable(map(_named_projects, named)):
                require_reader(request, project)
        except Refusal as refusal:
            return _refuse(request, refusal)
        return None
