"""What every request and answer passes through."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from builder.core.errors import GalleyError
from builder.core.messages import Message
from builder.sources import too_large
from webapp.failures import explain
from webapp.static_files import import_map_source

View = Callable[[HttpRequest], HttpResponse]


def content_policy(with_import_map: bool = False) -> str:
    # Inline styles are for MathJax and for what the allow-list leaves of a page's own.
    pictures = "'self' data:" + (" https:" if settings.REMOTE_PICTURES else "")
    scripts = "'self'" + (f" {import_map_source()}" if with_import_map else "")
    return (
        f"default-src 'self'; script-src {scripts}; style-src 'self' 'unsafe-inline'; img-src {pictures}; "
        "font-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
    )


def content_security_policy(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", content_policy(hasattr(request, "has_import_map")))
        return response

    return middleware


def refuse_large_bodies(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH", "")
        text = request.content_type != "multipart/form-data" and not request.path.startswith("/webhooks/")
        if text and length.isdecimal() and int(length) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            # A client that is still sending would see a broken pipe and not this answer.
            for _ in range(64):
                if not request.read(settings.LIMITS.page_bytes):
                    break
            return explain(request, too_large(Message("The text"), settings.LIMITS.page_bytes))
        return get_response(request)

    return middleware


class ExplainErrors(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return explain(request, error) if isinstance(error, GalleyError) else None
