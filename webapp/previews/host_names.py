"""Preview hosts: `preview-pr-N` for the default project, `<project>-preview-pr-N` for the rest.

A project's default branch is at `<project>-preview-latest`. A code PR's name has the package too,
as in `preview-paddle-pr-N`.
"""

import re
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port

from webapp.previews.models import Project
from webapp.previews.projects import DEFAULT_PROJECT

_LABEL = re.compile(
    r"(?:([a-z0-9-]+)-)?(preview-(?:[a-z0-9]+-)?pr-[0-9]+(?:-[0-9a-f]+)?(?:-code-[0-9]+)?"
    r"|preview-branch-[0-9a-f]+(?:-[0-9a-f]+)?|preview-latest)"
)
_LONGEST_LABEL = 63
_LONG_COMMIT = re.compile(r"(?<=-[0-9a-f]{12})[0-9a-f]+")
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def site_named_by(host: str) -> tuple[str, str] | None:
    """The project and the site's name."""
    label, _, domain = split_domain_port(host)[0].partition(".")
    match = _LABEL.fullmatch(label) if domain == settings.PREVIEW_DOMAIN else None
    if match is None:
        return None
    return match[1] or DEFAULT_PROJECT, "latest" if match[2] == "preview-latest" else match[2]


def site_of_host(request: HttpRequest) -> tuple[str, str] | None:
    return site_named_by(request.get_host())


def themed_url(origin: str, project: Project, site_path: str) -> str | None:
    """Where the site at the main host's `site_path` is shown in the project's own theme, if it is anywhere.

    A preview host has no session, so it shows nothing private. Nor does it show a shared draft, whose
    secret address would be given away to name servers.
    """
    if not project.trust or project.private or settings.PRIVATE:
        return None
    main = urlsplit(settings.PUBLIC_URL or origin)
    host, port = split_domain_port(main.netloc)
    if settings.PREVIEW_DOMAIN == "localhost" and host not in _LOOPBACK:
        return None  # the visitor is on another machine
    _, slug, name, rest = site_path.split("/", 3)
    name = "preview-latest" if name == "latest" else name
    if len(f"{slug}-{name}") > _LONGEST_LABEL:
        name = _LONG_COMMIT.sub("", name)
    if len(label := f"{slug}-{name}") > _LONGEST_LABEL or not _LABEL.fullmatch(label):
        return None
    return f"{main.scheme}://{label}.{settings.PREVIEW_DOMAIN}{port and ':'}{port}/{rest}"


def site_url(request: HttpRequest, project: Project, site_path: str) -> str:
    """The themed site if there is one, and else `site_path`."""
    return themed_url(f"{request.scheme}://{request.get_host()}", project, site_path) or site_path
