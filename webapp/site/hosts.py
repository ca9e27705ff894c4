"""Preview hosts: `preview-pr-N.<domain>` for paddle, and `<project>-preview-pr-N.<domain>` for the rest."""

import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.request import split_domain_port

from webapp.middleware import View
from webapp.previews.models import Project
from webapp.previews.projects import DEFAULT_PROJECT

_LABEL = re.compile(r"(?:([a-z0-9-]+)-)?(preview-pr-[0-9]+(?:-[0-9a-f]+)?(?:-code-[0-9]+)?)")


def site_of_host(request: HttpRequest) -> tuple[str, str] | None:
    """The project and the site's name."""
    label, _, domain = split_domain_port(request.get_host())[0].partition(".")
    match = _LABEL.fullmatch(label) if domain == settings.PREVIEW_DOMAIN else None
    return (match[1] or DEFAULT_PROJECT, match[2]) if match else None


def main_origin(request: HttpRequest) -> str:
    """What to put before a path of the main host: nothing, unless this is a preview host."""
    if not site_of_host(request):
        return ""
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host().partition('.')[2]}"


def preview_hosts(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not (site := site_of_host(request)):
            return get_response(request)
        # Only the main host knows who is signed in.
        if settings.PRIVATE or Project.objects.filter(slug=site[0], private=True).exists():
            prefix = "" if request.path.startswith("/_files/") else "/{}/{}".format(*site)
            return HttpResponseRedirect(main_origin(request) + prefix + request.get_full_path())
        request.urlconf = "webapp.site.host_urls"
        request.main_origin = main_origin(request)  # type: ignore[attr-defined]
        request.COOKIES = {}  # a preview host carries no session, in either direction
        response = get_response(request)
        response.cookies.clear()
        return response

    return middleware
