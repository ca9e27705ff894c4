"""The client for Galley's own requests, with the App's installation token or the plain token."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from builder.core.errors import OperatorError
from builder.core.messages import Message
from webapp.github import pacing
from webapp.github.client import SECONDS, Client
from webapp.github.credentials import Credentials, credentials
from webapp.github.errors import Refused
from webapp.github.models import Options
from webapp.previews.descriptions import api_address
from webapp.previews.models import Project

_RENEWED_SECONDS_EARLY = 300
# Installation tokens last an hour and are never stored: the token and its expiry, by API, App and repository.
_tokens: dict[tuple[str, str, str], tuple[str, float]] = {}


@lru_cache(maxsize=1)
def _signing_key(pem: str) -> Any:
    """Checking a key takes far longer than signing with it."""
    import jwt

    return jwt.get_algorithm_by_name("RS256").prepare_key(pem)


def app_token(app: Credentials) -> str:
    import jwt  # slow to import, and most instances never sign anything

    issued = int(pacing.now()) - 60  # GitHub's clock may be behind this one
    try:
        claims = {"iat": issued, "exp": issued + 540, "iss": app.app_id}
        return jwt.encode(claims, _signing_key(app.private_key), "RS256")
    except (jwt.PyJWTError, ValueError, TypeError):
        raise OperatorError(
            "github-bad-key",
            Message(
                "GALLEY_GITHUB_PRIVATE_KEY is not an RSA private key. Give the text of the App's .pem file."
            ),
        ) from None


def _as_app(project: Project, seconds: float) -> Client:
    return Client(api_address(project), "app", app_token(credentials()), seconds)


def installation(project: Project, seconds: float = SECONDS) -> dict[str, Any]:
    try:
        found = _as_app(project, seconds).get(f"/repos/{project.github_repo}/installation")
    except Refused as refusal:
        if not refusal.is_missing:
            raise
        raise OperatorError(
            "github-not-installed",
            Message("The GitHub App is not installed on {github_repo}.", github_repo=project.github_repo),
        ) from None
    if project.pk:
        Options.of(project).change(app_writes_contents=found["permissions"].get("contents") == "write")
    return found


def bot(project: Project, seconds: float = SECONDS) -> Client:
    own, api = credentials(), api_address(project)
    if not own.can_write or not api:
        raise OperatorError("github-not-set-up", Message("Galley has no GitHub credentials."))
    if not own.is_app:
        return Client(api, pacing.BOT, own.token, seconds)
    key = (api, own.app_id, project.github_repo)
    token, expires = _tokens.get(key, ("", 0))
    if expires - _RENEWED_SECONDS_EARLY < pacing.now():
        path = f"/app/installations/{installation(project, seconds)['id']}/access_tokens"
        granted = _as_app(project, seconds).exchange_for_credentials(path)
        token = granted["token"]
        _tokens[key] = (token, datetime.fromisoformat(granted["expires_at"]).timestamp())
    return Client(api, pacing.BOT, token, seconds)


def forget_tokens() -> None:
    _tokens.clear()
