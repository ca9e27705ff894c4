"""What holds for every route: API tokens, forged requests, and a private instance."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CsrfViewMiddleware

from builder.core.messages import Message
from webapp.accounts.access import SignInNeeded, visitor
from webapp.accounts.limits import paying_for_jobs, seconds_until_reset
from webapp.accounts.tokens import user_of_token
from webapp.failures import Refusal, explain
from webapp.middleware import View

_OWN_CREDENTIALS = ("webhooks/", "healthz", "metrics")
_WAYS_IN = "accounts/"


def refuse_forgery(request: HttpRequest, reason: str = "") -> HttpResponse:
    return explain(
        request,
        Refusal(
            HTTPStatus.FORBIDDEN,
            "csrf",
            Message(
                "This request may not have come from Galley's own page ({reason}) Reload the page and try "
                "again.",
                reason=reason,
            ),
        ),
    )


def ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    """Only a page that a browser is about to show can be replaced by the sign-in page."""
    navigating = request.headers.get("Sec-Fetch-Mode", "navigate") == "navigate"
    if request.path.startswith(("/api/", "/_files/")) or hasattr(request, "main_origin") or not navigating:
        return explain(request, SignInNeeded())
    return redirect_to_login(request.get_full_path() if request.method == "GET" else "/")


class Gate:
    def __init__(self, get_response: View) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with paying_for_jobs(request):
            response = self._get_response(request)
        if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            response.setdefault("Retry-After", str(seconds_until_reset()))
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            response.setdefault("WWW-Authenticate", "Bearer")
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        assert request.resolver_match
        route = request.resolver_match.route  # not the path, which a project's name could imitate
        if route.startswith(_OWN_CREDENTIALS):
            request.is_open_route = True  # type: ignore[attr-defined]
            return None
        if route.startswith(_WAYS_IN):
            return None
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._by_token(request, secret.strip())
        if settings.PRIVATE and not visitor(request):
            return ask_to_sign_in(request)
        if route.startswith("api/") and request.method not in ("GET", "HEAD") and visitor(request):
            # The API's views are exempt from Django's own check, for the sake of callers without a cookie.
            return CsrfViewMiddleware(self._get_response).process_view(request, self._get_response, (), {})
        return None

    def _by_token(self, request: HttpRequest, secret: str) -> HttpResponse | None:
        user = user_of_token(secret)
        if user is None:
            message = Message("This API token is unknown or has been revoked.")
            return explain(request, Refusal(HTTPStatus.UNAUTHORIZED, "bad-token", message))
        request.user = user
        request.by_token = True  # type: ignore[attr-defined]
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return ask_to_sign_in(request) if isinstance(error, SignInNeeded) else None
