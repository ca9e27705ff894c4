"""Accounts, and the links that make them or lead into them."""

from datetime import timedelta
from http import HTTPStatus
from typing import Any

from allauth.account.signals import password_changed, password_set, user_logged_in
from allauth.socialaccount.models import SocialAccount
from allauth.socialaccount.signals import social_account_added
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import receiver
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from builder.core.messages import Message
from webapp.accounts.models import Invitation, Role, User, hashed, new_secret, tidy_name, validate_name
from webapp.failures import Refusal

INVITATION_LIFE = timedelta(days=7)
_SESSION_KEY = "invitation"


@transaction.atomic
def ensure_user(typed_name: str, role: str | None = None) -> User:
    """An account that exists keeps its role unless one is given. Raises ValidationError."""
    name = tidy_name(typed_name)
    validate_name(name)
    user = User.objects.filter(username__iexact=name).first() or User.objects.create_user(name)
    if role:
        user.give_role(role)
    return user


def invite(
    made_by: User | None, role: str = Role.CONTRIBUTOR, user: User | None = None, secret: str = ""
) -> str:
    """The path of a new link. It replaces any earlier link into the same account."""
    secret = secret or new_secret()
    if user:
        Invitation.objects.filter(user=user).exclude(digest=hashed(secret)).delete()
    facts = {"role": role, "user": user, "made_by": made_by, "expires_at": timezone.now() + INVITATION_LIFE}
    Invitation.objects.get_or_create(facts, digest=hashed(secret))
    return reverse("join", args=[secret])


@receiver([password_set, password_changed, social_account_added])
def _withdraw_sign_in_links(request: HttpRequest, **_: Any) -> None:
    """One may still stand in a log, and the account no longer needs it."""
    Invitation.objects.filter(user=request.user.pk, user__isnull=False).delete()


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("user")


def spent_link() -> Refusal:
    return Refusal(
        HTTPStatus.GONE,
        "spent-link",
        Message("This link has been used, withdrawn or has expired. Ask an admin for a new one."),
    )


def spend(invitation: Invitation) -> None:
    """Of two requests at once, only one deletes the row."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise spent_link()


def hold_invitation(request: HttpRequest, invitation: Invitation) -> None:
    request.session[_SESSION_KEY] = invitation.digest


def held_invitation(request: HttpRequest) -> Invitation | None:
    digest = request.session.get(_SESSION_KEY)
    return open_invitations().filter(digest=digest, user=None).first() if digest else None


def accept(invitation: Invitation, user: User) -> None:
    """It never lowers a role."""
    spend(invitation)
    if user.role == invitation.role or not user.has_role(invitation.role):
        user.give_role(invitation.role)


@receiver(user_logged_in)
def _accept_held_invitation(request: HttpRequest, user: User, **_: Any) -> None:
    """For someone who opened it while signed out, and then signed in instead of up."""
    if (invitation := held_invitation(request)) and not user.has_role(invitation.role):
        accept(invitation, user)


def owner_link() -> str | None:
    """A sign-in link for the owner, for as long as no admin has another way in."""
    admins = User.objects.filter(role=Role.ADMIN, is_active=True)
    with_password = admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    if with_password.exists() or SocialAccount.objects.filter(user__in=admins).exists():
        return None
    owner = admins.filter(is_superuser=True).first()
    if owner is None:
        name = f"owner-{new_secret()[:6]}" if User.objects.filter(username__iexact="owner") else "owner"
        owner = User.objects.create_user(name, role=Role.ADMIN, is_superuser=True)
    return invite(None, user=owner)
