"""GitHub sign-in at the addresses that the settings give. allauth finds this module by its name."""

from allauth.socialaccount.providers.github.provider import GitHubProvider
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter
from django.conf import settings

from webapp.github_server import default_api


class OAuth2Adapter(GitHubOAuth2Adapter):
    @property
    def authorize_url(self) -> str:
        return f"{settings.GITHUB_URL}/login/oauth/authorize"

    @property
    def access_token_url(self) -> str:
        return f"{settings.GITHUB_URL}/login/oauth/access_token"

    @property
    def profile_url(self) -> str:
        return f"{default_api()}/user"


class Provider(GitHubProvider):
    oauth2_adapter_class = OAuth2Adapter

    def get_default_scope(self) -> list[str]:
        """With no scope named, a token gets all that were ever granted. GitHub keeps only ten tokens of the
        same scopes, so signing in would push out the one that Galley writes with."""
        return ["read:user", "user:email"] if settings.MAIL_URL else ["read:user"]


provider_classes = [Provider]
