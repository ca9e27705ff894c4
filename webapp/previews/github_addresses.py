"""Which repository on which GitHub a git address stands for."""

import re
from urllib.parse import urlsplit

from django.conf import settings

from webapp.github_server import GITHUB_COM

_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://)?(?:[^/?#\\]{1,500}@)?(?P<host>[^/:@]+|\[[0-9a-f:]+\])"
    r"(?(scheme)(?::(?P<port>[0-9]+))?/|:/?)(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?/?",
    re.IGNORECASE,
)
_USUAL_PORTS = {"http": 80, "https": 443}


def _locate(repo: str) -> tuple[str, str]:
    if match := _ADDRESS.fullmatch(repo):
        for github in (settings.GITHUB_URL, GITHUB_COM):
            own = urlsplit(github)
            named = match["host"].lower().strip("[]") in (
                f"{prefix}{own.hostname}" for prefix in ("", "www.", "ssh.")
            )
            # On another port, a web server of the same host is another service.
            usual = _USUAL_PORTS.get((match["scheme"] or "").lower())
            if named and (not usual or int(match["port"] or usual) == (own.port or usual)):
                return github, match["name"]
    return "", ""


def github_of(repo: str) -> str:
    """The configured GitHub's address, or github.com's, or nothing."""
    return _locate(repo)[0]


def github_name(repo: str) -> str:
    """Its `owner/name`, or nothing."""
    return _locate(repo)[1]


def takes_a_token(repo: str) -> bool:
    """Whether it is on the configured GitHub, and is reached the way that GitHub's address says."""
    scheme = urlsplit(settings.GITHUB_URL).scheme
    return github_of(repo) == settings.GITHUB_URL and repo.startswith(f"{scheme}://")
