"""What GitHub says of a pull request. Previews need none of it, so any trouble is only logged."""

import logging
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import httpx
from django.conf import settings

from builder.sources.pull_requests import Target
from webapp.previews.models import Project
from webapp.previews.projects import github_name

logger = logging.getLogger(__name__)
SECONDS = 3
HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}


@dataclass(frozen=True)
class Description:
    title: str
    author: str
    body: str
    target: Target
    closed: bool


@cache
def trust() -> ssl.SSLContext:
    """Loading the certificates takes longer than a request."""
    return httpx.create_ssl_context()


def default_api() -> str:
    enterprise = settings.GITHUB_URL != "https://github.com"
    return settings.GITHUB_API or (
        f"{settings.GITHUB_URL}/api/v3" if enterprise else "https://api.github.com"
    )


def api_address(project: Project) -> str:
    """Empty for a repository that is fetched from elsewhere, unless the operator has named an API."""
    on_github = github_name(project.repo) and settings.GITHUB_URL == "https://github.com"
    return settings.GITHUB_API or (default_api() if on_github else "")


def anonymously(project: Project, number: int) -> Description | None:
    if not (api := api_address(project)) or not project.github_repo:
        return None
    try:
        response = httpx.get(
            f"{api}/repos/{project.github_repo}/pulls/{number}",
            headers=HEADERS,
            timeout=SECONDS,
            verify=trust(),
        )
        pull = response.raise_for_status().json()
        target = Target(pull["base"]["ref"], pull["base"].get("sha", ""))
        author = (pull.get("user") or {}).get("login", "")
        return Description(
            pull.get("title", ""), author, pull.get("body") or "", target, pull.get("state") == "closed"
        )
    except (httpx.HTTPError, ValueError, KeyError, TypeError) as error:
        logger.info("GitHub did not describe #%s: %s", number, error)
        return None


# An app that holds credentials replaces this.
describer: Callable[[Project, int], Description | None] = anonymously


def describe(project: Project, number: int) -> Description | None:
    return describer(project, number)
