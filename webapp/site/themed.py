"""A trusted project's site in its own theme. It holds scripts, so only a preview host serves it."""

import base64
import mimetypes
import re
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import get_conditional_response, set_response_etag

from builder.core.limits import MEGABYTE
from builder.engines import with_passages_marked
from builder.pipeline import new_languages
from builder.sources import too_large
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.loaded_projects import load_project
from webapp.previews.site_ref import SiteRef

# A theme may take scripts, styles and fonts from a CDN. It may send forms and requests only to its own host.
_POLICY = (
    "default-src 'self' https: data: blob: 'unsafe-inline' 'unsafe-eval'; connect-src 'self' data: blob:; "
    "form-action 'self'; worker-src blob:; object-src 'self'; frame-ancestors 'self'"
)
_LARGEST_BYTES = 32 * MEGABYTE  # since it travels through the database
_BODY_TAG = re.compile(rb"<body\b[^<>]*>", re.IGNORECASE)
_TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine


@dataclass(frozen=True)
class ThemedFile:
    site: SiteRef
    language: str
    name: str


@job("site.themed_file", INTERACTIVE)
def read_themed_file(request: ThemedFile) -> str | None:
    """In base64."""
    loaded = load_project(request.site.project_id)
    site = loaded.site(request.site)
    if request.language in new_languages(site):
        return None
    with loaded.pipeline.checker.session(site) as session:
        data = session.themed_file(request.language, request.name)
    if data and request.name.endswith(".html") and site.layout.has_catalogs(request.language):
        data = with_passages_marked(data, site, request.language, request.name.removesuffix(".html"))
    if data and len(data) > _LARGEST_BYTES:
        raise too_large(request.name, _LARGEST_BYTES)
    return None if data is None else base64.b64encode(data).decode()


def with_banner(page: bytes, banner: str) -> bytes:
    """At the start of the body, and so outside the main element."""
    body = _BODY_TAG.search(page, max(page.find(b"</head>"), 0))
    at = body.end() if body else len(page)
    return page[:at] + banner.encode("ascii", "xmlcharrefreplace") + page[at:]


def themed_response(request: HttpRequest, name: str, encoded: str, banner: dict[str, Any]) -> HttpResponse:
    data = base64.b64decode(encoded)
    kind, compression = _TYPES.guess_type(name)
    kind = kind if kind and not compression else "application/octet-stream"
    if kind == "text/html" and not name.startswith(("_static/", "_downloads/")):
        data = with_banner(data, render_to_string("site/themed_banner.html", banner, request))
    headers = {
        "Content-Security-Policy": _POLICY,
        "X-Frame-Options": "SAMEORIGIN",
        "Origin-Agent-Cluster": "?1",
        "X-Robots-Tag": "noindex",
        "Cache-Control": "no-cache",  # the same address shows the next push
    }
    is_text = kind.startswith("text/") or kind == "application/javascript"
    response = HttpResponse(data, kind + "; charset=utf-8" * is_text, headers=headers)
    set_response_etag(response)
    return get_conditional_response(request, response.get("ETag"), response=response) or response
