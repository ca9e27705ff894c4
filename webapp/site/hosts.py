"""Serve a preview host, which carries no session."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from webapp.middleware import View
from webapp.previews.host_names import site_of_host
from webapp.previews.models import Project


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
