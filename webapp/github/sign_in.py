"""Signing in with the App that was made on the admin page, and learning who has signed in."""

from typing import Any

from allauth.account.signals import user_logged_in
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.signals import social_account_added, social_account_removed
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

from webapp.accounts import adapters
from webapp.github import pacing
from webapp.github.credentials import credentials
from webapp.github.models import Identity
from webapp.github.people import APP_USER_PREFIX, keep_token, note_identity
from webapp.github.roles import check_access
from webapp.github.views import authorizing
from webapp.github.views.round_trip import is_return_from


class SocialAccountAdapter(adapters.SocialAccountAdapter):
    """allauth's own table of apps would hold the client's secret unencrypted."""

    def other_callback(self, request: HttpRequest) -> HttpResponse | None:
        if request.GET.get("error") == "redirect_uri_mismatch":
            raise authorizing.wrong_callback(request)
        return authorizing.authorized(request) if is_return_from(request, authorizing.WRITE) else None

    def list_apps(
        self, request: HttpRequest, provider: str | None = None, client_id: str | None = None
    ) -> Any:
        if not (own := credentials()).can_authorize_people:
            return super().list_apps(request, provider, client_id)
        return [
            SocialApp(provider="github", name="GitHub", client_id=own.client_id, secret=own.client_secret)
        ]


@receiver([user_logged_in, social_account_added])
def note_sign_in(sociallogin: SocialLogin | None = None, **_: Any) -> None:
    if sociallogin is None:
        return
    account, token = sociallogin.account, sociallogin.token
    identity = note_identity(sociallogin.user, int(account.uid), account.extra_data["login"])
    # An OAuth App's sign-in token can write nothing, so it is not worth keeping.
    if token and token.token.startswith(APP_USER_PREFIX):
        seconds = token.expires_at and token.expires_at.timestamp() - pacing.now()
        granted = {"access_token": token.token, "refresh_token": token.token_secret, "expires_in": seconds}
        keep_token(identity, granted)
    check_access(identity)


@receiver(social_account_removed)
def drop_the_token(socialaccount: Any, **_: Any) -> None:
    Identity.objects.filter(user=socialaccount.user_id).update(sealed_token="")
