"""Pictures and downloads: a worker stores them by blob id, and the web server serves them sandboxed."""

import mimetypes
import posixpath
import time
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from builder.core.errors import GalleyError, InputError
from builder.core.text import can_name_a_file
from builder.engines import Addresses
from builder.site import Site
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.file_holders import is_in_sight
from webapp.previews.loaded_projects import load_project
from webapp.previews.models import Blob, Project, Revision
from webapp.previews.readers import hidden_in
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


@dataclass(frozen=True)
class LostFile:
    blob: str
    asked_at: int  # makes each request unique, so that an earlier job's result is not reused


def _find(blob: str) -> bytes | None:
    """A blob's content, from a draft, a pull request that changed it, or a branch."""
    if drafted := Blob.objects.filter(pk=blob).first():
        return bytes(drafted.data)
    changing = Revision.objects.filter(other_files__icontains=blob).select_related("preview__project")
    if revision := changing.defer("stored_findings").last():
        with suppress(GalleyError):
            load_project(revision.preview.project_id).site(revision.site_ref)  # fetches its commit
    for project in Project.objects.exclude(head=""):
        with suppress(GalleyError):
            if (data := load_project(project.pk).find_blob(blob, settings.LIMITS.picture_bytes)) is not None:
                return data
    return None


@job("previews.shelve_again", INTERACTIVE)
def store_again(lost: LostFile) -> None:
    """Store again a file that built pages link to, after it was damaged or left out of a backup."""
    if FILES.get(lost.blob) is None and (data := _find(lost.blob)) is not None:
        FILES.put(lost.blob, data)


def _content(blob: str) -> bytes | None:
    if (data := FILES.get(blob)) is not None:
        return data
    store_again.call(LostFile(blob, time.time_ns()))
    return FILES.get(blob)


def serve_file(request: HttpRequest, blob: str, name: str) -> HttpResponse:
    in_sight = can_name_a_file(name) and is_in_sight(blob, hidden_in(request))
    if not in_sight or (data := _content(blob)) is None:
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
