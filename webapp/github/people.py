"""People's own GitHub accounts: who they are there, and the token with which Galley writes as them."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any, TypeVar

import httpx
from django.conf import settings

from builder.core.messages import Message
from webapp import outbound
from webapp.accounts.models import User
from webapp.failures import Refusal
from webapp.github import pacing
from webapp.github.bot import bot
from webapp.github.client import SECONDS, Client
from webapp.github.credentials import credentials
from webapp.github.errors import Refused, Restricted, Unavailable
from webapp.github.models import Identity, Options
from webapp.github.sealing import seal, unseal
from webapp.previews.descriptions import api_address
from webapp.previews.models import Project

PUBLIC_SCOPE, PRIVATE_SCOPE = "public_repo", "repo"
APP_USER_PREFIX = "ghu_"  # such a token has the App's permissions, and no scopes
NOT_AUTHORIZED = "github-authorization"
WRONG_CLIENT = "incorrect_client_credentials"
_RENEWED_SECONDS_EARLY = 300
T = TypeVar("T")


def not_authorized() -> Refusal:
    return Refusal(
        HTTPStatus.CONFLICT,
        NOT_AUTHORIZED,
        Message("Allow Galley to write on GitHub as you, then try again."),
    )


def identity_of(user: User | None) -> Identity | None:
    return Identity.objects.filter(user=user).first() if user else None


def _secrets(identity: Identity) -> dict[str, Any]:
    """Empty if they were granted to another app than the one that people now authorize."""
    secrets, own = unseal(identity.sealed_token), credentials()
    of_the_github_app = secrets.get("token", "").startswith(APP_USER_PREFIX)
    replaced = secrets.get("client", own.client_id) != own.client_id or (
        of_the_github_app and own.has_oauth_app
    )
    return {} if replaced else secrets


def has_token(identity: Identity | None, project: Project | None = None) -> bool:
    """With `project`, one whose scope reaches it."""
    if not (identity and (secrets := _secrets(identity))):
        return False
    reaches_private = secrets["token"].startswith(APP_USER_PREFIX) or PRIVATE_SCOPE in secrets.get(
        "scopes", ()
    )
    return reaches_private or not (project and project.private)


def can_commit_to(project: Project, repository: str) -> bool:
    """Whether people's tokens reach that repository, which is the project's own or a fork."""
    own = credentials()
    is_upstream = repository.lower() == project.github_repo.lower()
    through_app = own.can_authorize_people and is_upstream and Options.of(project).app_writes_contents
    return own.has_oauth_app or through_app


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
    secrets["scopes"] = granted.get("scope", "").split(",")
    identity.change(sealed_token=seal(secrets | {"client": credentials().client_id}))


def ask_for_token(client_id: str, client_secret: str, **grant: str) -> dict[str, Any]:
    """GitHub's refusals are answers with an `error`."""
    form = grant | {"client_id": client_id, "client_secret": client_secret}
    url, headers = f"{settings.GITHUB_URL}/login/oauth/access_token", {"Accept": "application/json"}
    try:
        response = outbound.request("POST", url, data=form, headers=headers, timeout=SECONDS)
        if response.status_code == HTTPStatus.NOT_FOUND:  # no app has this id
            return {"error": WRONG_CLIENT}
        return response.raise_for_status().json()
    except (httpx.HTTPError, ValueError) as error:
        raise Unavailable(type(error).__name__) from None


def exchange(**grant: str) -> dict[str, Any] | None:
    """A token for a code or a refresh token, or None if GitHub does not accept it."""
    own = credentials()
    granted = ask_for_token(own.client_id, own.client_secret, **grant)
    return granted if "access_token" in granted else None


def _token(identity: Identity) -> str:
    """The person's token, refreshed if need be. Call it only from the outbox: a refresh token works once."""
    secrets = _secrets(identity)
    if not secrets.get("expires") or secrets["expires"] - _RENEWED_SECONDS_EARLY > pacing.now():
        return secrets.get("token", "")
    if granted := exchange(grant_type="refresh_token", refresh_token=secrets["refresh"] or ""):
        keep_token(identity, granted)
        return granted["access_token"]
    identity.change(sealed_token="")
    return ""


def on_behalf(
    project: Project, user: User | None, work: Callable[[Client, User | None], T], or_bot: bool = True
) -> T:
    """Runs `work(client, user)` with their token or, where GitHub does not take it, `work(bot, None)`."""
    identity = identity_of(user)
    obstacle: Exception = not_authorized()
    if identity and has_token(identity, project) and (token := _token(identity)):
        try:
            return work(Client(api_address(project), f"user {identity.github_id}", token), user)
        except Restricted as restricted:
            Options.of(project).change(oauth_app_refused=True)
            obstacle = restricted
        except Refused as refusal:
            if refusal.status != HTTPStatus.UNAUTHORIZED:
                raise
            revoked = Identity.objects.filter(pk=identity.pk, sealed_token=identity.sealed_token)
            if not revoked.update(sealed_token=""):
                raise  # they have authorized again meanwhile, so the next try has a new token
    if not (or_bot and may_speak_through_bot(identity)):
        raise obstacle
    return work(bot(project), None)
