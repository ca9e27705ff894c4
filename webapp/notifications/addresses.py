"""Where someone's mail goes: to an address that they have confirmed, or that GitHub has verified."""

import unicodedata
from contextlib import suppress
from datetime import timedelta
from email.utils import parseaddr
from http import HTTPStatus
from typing import Any

from allauth.account.signals import user_logged_in
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.signals import social_account_added
from django.conf import settings
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone

from builder.core.errors import GalleyError, InputError
from builder.core.messages import Message
from webapp.accounts.models import User
from webapp.failures import Refusal
from webapp.github.client import Client
from webapp.github_server import default_api
from webapp.notifications.models import Mail, Preferences
from webapp.previews.models import main_path
from webapp.wording import language

_LONGEST_ADDRESS = 254
_CONFIRMATIONS_A_DAY = 5  # for one account, and to one address, so that Galley cannot pester a stranger
_CONFIRMED_WITHIN = timedelta(days=3)
_CONFIRMING, _UNSUBSCRIBING = "notifications.confirm", "notifications.unsubscribe"
_SECONDS_FOR_GITHUB = 5


def checked_address(typed: str) -> str:
    """It may be pasted with a name, as `Lin <lin@example.org>`, or typed in full-width characters."""
    text = (
        unicodedata.normalize("NFKC", typed[: 4 * _LONGEST_ADDRESS]).replace("。", ".").strip("\ufeff \t\r\n")
    )
    address = parseaddr(text)[1] if text.endswith(">") else text.removeprefix("mailto:")
    with suppress(ValidationError):
        validate_email(address)
        if len(address) <= _LONGEST_ADDRESS and address.isprintable():
            return address
    raise InputError("bad-address", Message("This is not an e-mail address."))


def save_preferences(user: User, **fields: Any) -> None:
    """Their mail is in the language in which they last did this."""
    Preferences.objects.update_or_create(user=user, defaults=fields | {"language": language()})


@transaction.atomic
def change_address(user: User, typed: str) -> None:
    """A new address gets a mail to confirm it, and the old one stays in use until then. "" removes both."""
    if not typed.strip():
        save_preferences(user, address="", unconfirmed_address="", follows_github=False)
        return
    if not settings.MAIL_URL:
        raise Refusal(HTTPStatus.CONFLICT, "no-mail", Message("This server is not set up to send mail."))
    address = checked_address(typed)
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # so that the count below holds
    if address == Preferences.of(user).address:
        save_preferences(user, unconfirmed_address="")
        return
    today = Mail.objects.filter(created_at__gt=timezone.now() - timedelta(days=1)).exclude(confirms="")
    if today.filter(Q(user=user) | Q(confirms__iexact=address)).count() >= _CONFIRMATIONS_A_DAY:
        message = Message("Too many mails have asked to confirm an address. Try again tomorrow.")
        raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "rate-limited", message)
    save_preferences(user, unconfirmed_address=address)
    Mail.objects.create(user=user, confirms=address, created_at=timezone.now(), due_at=timezone.now())


def confirmation_path(mail: Mail) -> str:
    return main_path("notifications:confirm", signing.dumps(mail.pk, salt=_CONFIRMING))


def address_to_confirm(user: User, secret: str) -> str:
    """Only the account that asked can confirm, so a stranger's click on the link does nothing."""
    preferences = Preferences.of(user)
    with suppress(signing.BadSignature):
        mails = Mail.objects.filter(pk=signing.loads(secret, salt=_CONFIRMING, max_age=_CONFIRMED_WITHIN))
        mail = mails.filter(user=user).exclude(confirms="").first()
        if mail and mail.confirms in (preferences.unconfirmed_address, preferences.address):
            return mail.confirms
    raise InputError("not-found", Message("This link has expired, or is for another account."))


def confirm(user: User, address: str) -> None:
    if address != Preferences.of(user).address:
        save_preferences(user, address=address, unconfirmed_address="", follows_github=False)


def unsubscribing_path(user: User) -> str:
    return main_path("notifications:unsubscribe", signing.Signer(salt=_UNSUBSCRIBING).sign(str(user.pk)))


def unsubscriber(secret: str) -> User | None:
    try:
        return User.objects.filter(pk=signing.Signer(salt=_UNSUBSCRIBING).unsign(secret)).first()
    except signing.BadSignature:
        return None


@receiver([user_logged_in, social_account_added])
def take_the_address_from_github(sociallogin: SocialLogin | None = None, **_: Any) -> None:
    if not (settings.MAIL_URL and sociallogin and sociallogin.token):
        return
    if not Preferences.of(sociallogin.user).follows_github:
        return
    account = f"user {sociallogin.account.uid}"
    # A GitHub App's token is refused unless the App may read addresses. The person can then type theirs.
    with suppress(GalleyError):
        listed = Client(default_api(), account, sociallogin.token.token, _SECONDS_FOR_GITHUB).get(
            "/user/emails"
        )
        verified = [each for each in listed if each["verified"] and "@users.noreply." not in each["email"]]
        primary = next((each["email"] for each in verified if each["primary"]), "")
        save_preferences(sociallogin.user, address=primary and checked_address(primary))
