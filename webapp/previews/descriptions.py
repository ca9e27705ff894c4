"""What GitHub says of a pull request. Previews need none of it, so any trouble is only logged."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus

import httpx
from django.conf import settings
from django.utils import timezone

from builder.sources import TargetBranch
from webapp import outbound
from webapp.github_server import default_api
from webapp.previews.github_addresses import github_of
from webapp.previews.models import Project

logger = logging.getLogger(__name__)
SECONDS = 3
HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_SECONDS_AFTER_A_REFUSAL = 60
_quiet_until: dict[str, float] = {}  # by API; GitHub may ban those who go on asking while limited


@dataclass(frozen=True)
class Description:
    title: str
    author: str
    body: str
    target: TargetBranch
    closed: bool


@dataclass(frozen=True)
class Quota:
    """What an answer's headers say of the caller's rate limits."""

    limit: int | None
    remaining: int | None
    reset: int
    retry_after: int | None

    @classmethod
    def of(cls, headers: Mapping[str, str]) -> "Quota":
        names = ("x-ratelimit-limit", "x-ratelimit-remaining", "x-ratelimit-reset", "retry-after")
        texts = (headers.get(name, "") for name in names)
        limit, remaining, reset, retry_after = (int(text) if text.isdecimal() else None for text in texts)
        return cls(limit, remaining, reset or 0, retry_after)

    @property
    def is_scarce(self) -> bool:
        return self.remaining is not None and 2 * self.remaining < (self.limit or 0)

    def blocked_until(self, now: float) -> float:
        """0 if the headers ask for no wait."""
        told = 0 if self.retry_after is None else now + self.retry_after + 1
        return max(told, self.reset + 1 if self.remaining == 0 else 0)


def api_address(project: Project) -> str:
    """Empty for a repository that is fetched from elsewhere, unless the operator has named an API."""
    on_github = github_of(project.repo) == settings.GITHUB_URL
    return settings.GITHUB_API or (default_api() if on_github else "")


def anonymously(project: Project, number: int) -> Description | None:
    if not (api := api_address(project)) or not project.github_repo:
        return None
    if (now := timezone.now().timestamp()) < _quiet_until.get(api, 0):
        return None
    try:
        url = f"{api}/repos/{project.github_repo}/pulls/{number}"
        response = outbound.request("GET", url, headers=HEADERS, timeout=SECONDS)
        refused = response.status_code in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)
        least = now + _SECONDS_AFTER_A_REFUSAL if refused else 0
        _quiet_until[api] = max(
            Quota.of(response.headers).blocked_until(now), least, _quiet_until.get(api, 0)
        )
        pull = response.raise_for_status().json()
        target = TargetBranch(pull["base"]["ref"], pull["base"].get("sha", ""))
        author = (pull.get("user") or {}).get("login", "")
        return Description(
            pull.get("title", ""), author, pull.get("body") or "", target, pull.get("state") == "closed"
        )
    except (httpx.HTTPError, ValueError, KeyError, TypeError) as error:
        logger.info("GitHub did not describe #%s: %s", number, error)
        return None


# The `github` app replaces this with a version that uses its credentials.
describer: Callable[[Project, int], Description | None] = anonymously


def describe(project: Project, number: int) -> Description | None:
    return describer(project, number)
