"""The GitHub that this instance is configured for."""

from urllib.parse import urlsplit

from django.conf import settings

GITHUB_COM = "https://github.com"


def default_api() -> str:
    address = urlsplit(settings.GITHUB_URL)
    has_api_host = settings.GITHUB_URL == GITHUB_COM or address.netloc.endswith(".ghe.com")
    usual = f"https://api.{address.netloc}" if has_api_host else f"{settings.GITHUB_URL}/api/v3"
    return settings.GITHUB_API or usual
