"""Preview hosts: `preview-pr-N` for the default project, `<project>-preview-pr-N` for the rest."""

import re

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port

from webapp.previews.projects import DEFAULT_PROJECT

_LABEL = re.compile(r"(?:([a-z0-9-]+)-)?(preview-pr-[0-9]+(?:-[0-9a-f]+)?(?:-code-[0-9]+)?)")


def site_of_host(request: HttpRequest) -> tuple[str, str] | None:
    """The project and the site's name."""
    label, _, domain = split_domain_port(request.get_host())[0].partition(".")
    match = _LABEL.fullmatch(label) if domain == settings.PREVIEW_DOMAIN else None
    return (match[1] or DEFAULT_PROJECT, match[2]) if match else None
