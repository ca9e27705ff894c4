"""GitHub sign-in at the addresses that the settings give. allauth finds this module by its name."""

from allauth.socialaccount.providers.github.provider import GitHubProvider
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter
from django.conf import settings


class OAuth2Adapter(GitHubOAuth2Adapter):
    @property
    def authorize_url(self) -> str:
        return f"{settings.GITHUB_URL}/login/oauth/authorize"

    @property
    def access_token_url(self) -> str:
        return f"{settings.GITHUB_URL}/login/oauth/access_token"

    @property
    def profile_url(self) -> str:
        enterprise = settings.GITHUB_URL != "https://github.com"
        usual = f"{settings.GITHUB_URL}/api/v3" if enterprise else "https://api.github.com"
        return f"{settings.GITHUB_API or usual}/user"


class Provider(GitHubProvider):
    oauth2_adapter_class = OAuth2Adapter


provider_classes = [Provider]
