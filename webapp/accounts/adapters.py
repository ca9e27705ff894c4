"""Who may sign up, and with which role."""

from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils.http import url_has_allowed_host_and_scheme

from webapp import outbound
from webapp.accounts.models import User, tidy_name
from webapp.accounts.people import held_invitation, spend, spent_link


def _take_invited_role(request: HttpRequest, user: User, required: bool) -> None:
    if invitation := held_invitation(request):
        spend(invitation)
        user.role = invitation.role
    elif required:
        raise spent_link()


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return held_invitation(request) is not None

    def clean_username(self, username: str, shallow: bool = False) -> str:
        return super().clean_username(tidy_name(username), shallow)

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User | None:
        return super().authenticate(request, **credentials | {"username": tidy_name(credentials["username"])})

    @transaction.atomic
    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        if not hasattr(form, "sociallogin"):
            _take_invited_role(request, user, required=True)
        return super().save_user(request, user, form, commit)

    def is_safe_url(self, url: str) -> bool:
        """allauth would follow ALLOWED_HOSTS, which may be `*`."""
        hosts = {self.request.get_host(), urlsplit(settings.PUBLIC_URL).netloc}
        return url_has_allowed_host_and_scheme(url, hosts)

    def add_message(
        self, request: HttpRequest, level: int, template: str = "", *args: Any, **more: Any
    ) -> None:
        """The top bar already shows who is signed in."""
        if not template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, template, *args, **more)


class SocialAccountAdapter(DefaultSocialAccountAdapter):
    def get_requests_session(self) -> Any:
        return outbound.requests_session()

    def other_callback(self, request: HttpRequest) -> HttpResponse | None:
        """An OAuth App has one exact callback. This answers those returns to it that are no sign-in."""
        return None

    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        """Anyone can get a GitHub account, so it does not open a private instance."""
        return not settings.PRIVATE or held_invitation(request) is not None

    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> User:
        """allauth keeps no address, so none can lead into an account. Notifications keep their own."""
        sociallogin.email_addresses = []
        name = data.get("username") or ""
        if User.objects.filter(username__iexact=name).exists():
            name = AccountAdapter(request).generate_unique_username([name])
        return super().populate_user(request, sociallogin, {"username": name})

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> User:
        _take_invited_role(request, sociallogin.user, required=settings.PRIVATE)
        return super().save_user(request, sociallogin, form)
