"""What GitHub says of a pull request. Previews need none of it, so any trouble is only logged."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import httpx
from django.conf import settings

from builder.sources.pull_requests import Target
from webapp.previews.models import Project
from webapp.previews.projects import github_name

logger = logging.getLogger(__name__)
_SECONDS = 3


@dataclass(frozen=True)
class Description:
    title: str
    author: str
    body: str
    target: Target
    closed: bool


def _anonymously(project: Project) -> dict[str, str]:
    return {}


# An app that holds credentials replaces this.
authorization: Callable[[Project], dict[str, str]] = _anonymously


def describe(project: Project, number: int) -> Description | None:
    api = settings.GITHUB_API or ("https://api.github.com" if github_name(project.repo) else "")
    if not api or not project.github_repo:
        return None
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    try:
        url = f"{api}/repos/{project.github_repo}/pulls/{number}"
        response = httpx.get(url, headers=headers | authorization(project), timeout=_SECONDS)
        pull = response.raise_for_status().json()
        target = Target(pull["base"]["ref"], pull["base"].get("sha", ""))
        author = (pull.get("user") or {}).get("login", "")
        return Description(
            pull.get("title", ""), author, pull.get("body") or "", target, pull.get("state") == "closed"
        )
    except (httpx.HTTPError, ValueError, KeyError, TypeError) as error:
        logger.info("GitHub did not describe #%s: %s", number, error)
        return None
