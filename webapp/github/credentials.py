"""What Galley may use to speak to GitHub, and where GitHub is. The environment comes before the database."""

from dataclasses import dataclass, field

from django.conf import settings

from webapp.github.models import Instance
from webapp.github.sealing import unseal
from webapp.previews.descriptions import api_address
from webapp.previews.models import Project

APP_CLIENT_PREFIX = "Iv"  # of every GitHub App's client id, and of no OAuth App's


@dataclass(frozen=True)
class Credentials:
    app_id: str = ""
    app_url: str = ""
    client_id: str = ""
    private_key: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
    webhook_secret: str = field(default="", repr=False)
    client_secret: str = field(default="", repr=False)

    @property
    def is_app(self) -> bool:
        return bool(self.app_id and self.private_key)

    @property
    def can_write(self) -> bool:
        return self.is_app or bool(self.token)

    @property
    def can_authorize_people(self) -> bool:
        return bool(self.client_id and self.client_secret)

    @property
    def has_oauth_app(self) -> bool:
        """Only an OAuth App's tokens reach forks. A GitHub App's stop at where it is installed."""
        return self.can_authorize_people and not self.client_id.startswith(APP_CLIENT_PREFIX)


def from_environment() -> dict[str, str]:
    names = ("app_id", "private_key", "token", "webhook_secret", "client_id", "client_secret")
    return {name: value for name in names if (value := getattr(settings, f"GITHUB_{name.upper()}").strip())}


def credentials() -> Credentials:
    instance = Instance.read()
    app, oauth_app = (
        unseal(each) if each else {} for each in (instance.sealed_app, instance.sealed_oauth_app)
    )
    return Credentials(**app | oauth_app | from_environment())


def is_on_github(project: Project) -> bool:
    """A token may reach a code repository that nobody meant Galley to write to, so an admin must say."""
    is_wanted = project.code_connected or not project.code_of_id
    return bool(is_wanted and project.github_repo and api_address(project))


def is_connected(project: Project) -> bool:
    return is_on_github(project) and credentials().can_write


def connected_projects() -> list[Project]:
    return [each for each in Project.objects.all() if is_on_github(each)] if credentials().can_write else []


def own_address() -> str:
    return settings.PUBLIC_URL or Instance.read().served_at
