"""Serve a preview host, which carries no session."""

from http import HTTPStatus

from django.conf import settings
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from builder.core.messages import Message
from webapp.failures import Refusal, explain
from webapp.middleware import View
from webapp.previews.code_projects import is_code_site
from webapp.previews.host_names import site_named_by, site_of_host
from webapp.previews.models import Project


def main_origin(request: HttpRequest) -> str:
    """What to put before a path of the main host: nothing, unless this is a preview host."""
    if not site_of_host(request):
        return ""
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host().partition('.')[2]}"


def _comes_from_a_preview_host(request: HttpRequest) -> bool:
    return bool(site_named_by(request.headers.get("Origin", "").partition("://")[2]))


def _drop_borrowed_cookies(request: HttpRequest) -> None:
    """A preview host may be a sibling of the main host, and browsers let siblings use and set cookies."""
    headers = request.headers
    is_followed_link = headers.get("Sec-Fetch-Dest") == "document" and request.method in ("GET", "HEAD")
    if headers.get("Sec-Fetch-Site") == "same-site" and not is_followed_link:
        request.COOKIES = {}
    names = [each.partition("=")[0].strip() for each in headers.get("Cookie", "").split(";")]
    if names.count(settings.SESSION_COOKIE_NAME) > 1:  # there is no telling which of them Galley set
        request.COOKIES.pop(settings.SESSION_COOKIE_NAME, None)


def _forbidden(request: HttpRequest, message: Message) -> HttpResponse:
    return explain(request, Refusal(HTTPStatus.FORBIDDEN, "forbidden", message))


def preview_hosts(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not (site := site_of_host(request)):
            if _comes_from_a_preview_host(request):
                return _forbidden(request, Message("A previewed page cannot send requests to Galley."))
            _drop_borrowed_cookies(request)
            return get_response(request)
        if "Service-Worker" in request.headers:  # it would outlive the commit that installed it
            return _forbidden(request, Message("A previewed page cannot install a service worker."))
        # Only the main host knows who is signed in.
        shown = Q(slug=site[0]) | Q(code_of__slug=site[0]) if is_code_site(site[1]) else Q(slug=site[0])
        if settings.PRIVATE or Project.objects.filter(shown, private=True).exists():
            prefix = "" if request.path.startswith("/_files/") else "/{}/{}".format(*site)
            return HttpResponseRedirect(main_origin(request) + prefix + request.get_full_path())
        request.urlconf = "webapp.site.host_urls"
        request.main_origin = main_origin(request)  # type: ignore[attr-defined]
        request.COOKIES = {}  # a preview host carries no session, in either direction
        response = get_response(request)
        response.cookies.clear()
        return response

    return middleware
