"""People's own GitHub accounts: who they are there, and the token with which Galley writes as them."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import httpx
from django.conf import settings

from webapp.accounts.models import User
from webapp.failures import Refusal
from webapp.github import pacing
from webapp.github.bot import bot
from webapp.github.client import SECONDS, Client
from webapp.github.credentials import credentials
from webapp.github.errors import Refused, Unavailable
from webapp.github.models import Identity
from webapp.github.sealing import seal, unseal
from webapp.previews.descriptions import api_address, trust
from webapp.previews.models import Project

WRITE_SCOPE = "public_repo"
APP_USER_PREFIX = "ghu_"  # such a token has the App's permissions, and no scopes
NOT_AUTHORIZED = "github-authorization"
_RENEWED_SECONDS_EARLY = 300


def not_authorized() -> Refusal:
    return Refusal(
        HTTPStatus.CONFLICT,
        NOT_AUTHORIZED,
        "Allow Galley to write on GitHub as you, then try again.",
        "请先授权 Galley 以你的身份写入 GitHub，然后重试。",
    )


def identity_of(user: User | None) -> Identity | None:
    return Identity.objects.filter(user=user).first() if user else None


def has_token(identity: Identity | None) -> bool:
    return bool(identity and unseal(identity.sealed_token))


def may_speak_through_bot(identity: Identity | None) -> bool:
    """Anyone with a GitHub account can become a contributor, even someone whom the repository has blocked."""
    return identity is None or identity.user.can_review


def note_identity(user: User, github_id: int, login: str) -> Identity:
    Identity.objects.filter(user=user).exclude(github_id=github_id).update(sealed_token="")
    fields = {"github_id": github_id, "login": login, "access_read_at": None}
    return Identity.objects.update_or_create(user=user, defaults=fields)[0]


def keep_token(identity: Identity, granted: dict[str, Any]) -> None:
    """`granted` is GitHub's answer to a code or a refresh token."""
    expires = granted.get("expires_in") and pacing.now() + float(granted["expires_in"])
    secrets = {"token": granted["access_token"], "refresh": granted.get("refresh_token"), "expires": expires}
    identity.change(sealed_token=seal(secrets))


def exchange(**grant: str) -> dict[str, Any] | None:
    """A token for a code or a refresh token, or None if GitHub does not accept it."""
    own = credentials()
    form = grant | {"client_id": own.client_id, "client_secret": own.client_secret}
    url, headers = f"{settings.GITHUB_URL}/login/oauth/access_token", {"Accept": "application/json"}
    try:
        response = httpx.post(url, data=form, headers=headers, timeout=SECONDS, verify=trust())
        granted = response.raise_for_status().json()
    except (httpx.HTTPError, ValueError) as error:
        raise Unavailable(type(error).__name__) from None
    return granted if "access_token" in granted else None


def _token(identity: Identity) -> str:
    """Only in the outbox, since a refresh token works once."""
    secrets = unseal(identity.sealed_token)
    if not secrets.get("expires") or secrets["expires"] - _RENEWED_SECONDS_EARLY > pacing.now():
        return secrets.get("token", "")
    if granted := exchange(grant_type="refresh_token", refresh_token=secrets["refresh"] or ""):
        keep_token(identity, granted)
        return granted["access_token"]
    identity.change(sealed_token="")
    return ""


@contextmanager
def speaking_for(
    project: Project, user: User | None, or_bot: bool = True
) -> Iterator[tuple[Client, User | None]]:
    """A client, and the user if it is theirs. A token that GitHub no longer accepts is dropped."""
    identity = identity_of(user)
    if not (identity and (token := _token(identity))):
        if not (or_bot and may_speak_through_bot(identity)):
            raise not_authorized()
        yield bot(project), None
        return
    try:
        yield Client(api_address(project), f"user {identity.github_id}", token), user
    except Refused as refusal:
        if refusal.status == HTTPStatus.UNAUTHORIZED:
            Identity.objects.filter(pk=identity.pk, sealed_token=identity.sealed_token).update(
                sealed_token=""
            )
        raise
