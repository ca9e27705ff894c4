"""Pictures and downloads: a worker shelves them by blob id, and the web server serves them inert."""

import mimetypes
import posixpath
from urllib.parse import quote

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from builder.errors import InputError
from builder.render.links import Addresses
from builder.site import Site
from webapp.storage import FILES

_A_YEAR = 365 * 24 * 3600


def file_url(site: Site, path: str) -> str | None:
    blob = site.snapshot.files.get(path)
    if blob is None:
        return None
    if blob not in FILES:
        try:
            FILES.put(blob, site.snapshot.read(path, site.limits.picture_bytes))
        except InputError:
            return None
    return f"/_files/{blob}/{quote(posixpath.basename(path))}"


def addresses(site: Site, site_path: str) -> Addresses:
    return Addresses(
        lambda page: site_path + page, lambda path: file_url(site, path), settings.REMOTE_PICTURES
    )


def serve_file(request: HttpRequest, blob: str, name: str) -> HttpResponse:
    data = FILES.get(blob)
    if data is None or not name.isprintable():
        raise Http404
    kind = "image/webp" if name.endswith(".webp") else mimetypes.guess_type(name)[0] or ""
    picture = kind.startswith("image/")
    response = HttpResponse(data, content_type=kind if picture else "application/octet-stream")
    response["Content-Disposition"] = content_disposition_header(not picture, name) or ""
    response["Content-Security-Policy"] = (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    )
    response["Cache-Control"] = f"private, max-age={_A_YEAR}, immutable"
    return response
