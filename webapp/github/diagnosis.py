"""What is missing from the set-up, for the system check, the log and the admin page."""

from collections.abc import Iterator, Sequence

from django.conf import settings
from django.core import checks
from django.db import connection

from builder.core.errors import Failure, GalleyError
from builder.core.messages import Message
from webapp.github.bot import app_token, bot, installation
from webapp.github.credentials import Credentials, credentials, from_environment, is_on_github
from webapp.github.facts import field
from webapp.github.models import Instance
from webapp.github.sealing import unseal
from webapp.previews.models import Project

_SECONDS = 5
_NEEDED = ("pull_requests", "checks")


def _problem(code: str, message: Message) -> Failure:
    return Failure(code, message)


def _half_given(names: dict[str, str]) -> Iterator[Failure]:
    if any(names.values()) and (missing := next((name for name, value in names.items() if not value), "")):
        given = next(name for name, value in names.items() if value)
        yield _problem(
            "W001",
            Message(
                "GALLEY_GITHUB_{given} is set without GALLEY_GITHUB_{missing}.", given=given, missing=missing
            ),
        )


def problems_of(own: Credentials) -> Iterator[Failure]:
    yield from _half_given({"APP_ID": own.app_id, "PRIVATE_KEY": own.private_key})
    yield from _half_given({"CLIENT_ID": own.client_id, "CLIENT_SECRET": own.client_secret})
    if own.is_app:
        try:
            app_token(own)
        except GalleyError as error:
            yield Failure("W002", error.failure.message)
    if own.can_write and not settings.PUBLIC_URL:
        yield _problem(
            "W003",
            Message(
                "GALLEY_PUBLIC_URL is not set, so links on GitHub use the address that Galley listens on."
            ),
        )
    if own.can_write and not own.webhook_secret and not settings.GITHUB_POLL_SECONDS:
        yield _problem(
            "W004",
            Message(
                "GALLEY_GITHUB_WEBHOOK_SECRET is not set, so Galley polls. Set it, or set "
                "GALLEY_GITHUB_POLL_SECONDS if webhooks cannot reach this instance."
            ),
        )
    if own.can_write and not own.client_id:
        yield _problem(
            "W005",
            Message(
                "There is no OAuth App, so reviews go under Galley's name and nobody can commit. Add one "
                "on the GitHub set-up page, or set GALLEY_GITHUB_CLIENT_ID."
            ),
        )
    if own.can_write and own.can_authorize_people and not own.has_oauth_app:
        yield _problem(
            "W008",
            Message(
                "There is no OAuth App, so nobody can commit to a fork or open a draft as a pull "
                "request. Add one on the GitHub set-up page."
            ),
        )


def problems() -> Iterator[Failure]:
    own, instance = credentials(), Instance.read()
    yield from problems_of(own)
    if any(sealed and not unseal(sealed) for sealed in (instance.sealed_app, instance.sealed_oauth_app)):
        yield _problem(
            "W006",
            Message(
                "The stored App was encrypted with another secret key. Restore that key, or create a new App."
            ),
        )
    if own.can_write and not any(map(is_on_github, Project.objects.all())):
        yield _problem(
            "W007",
            Message(
                "No project is fetched from GALLEY_GITHUB_URL, so nothing is sent. For a mirror, set "
                "GALLEY_GITHUB_API."
            ),
        )


def system_check(databases: Sequence[str] | None) -> list[checks.CheckMessage]:
    """Like Django's own checks, it reads the database only when given `--database`, and once migrated."""
    migrated = databases and Instance._meta.db_table in connection.introspection.table_names()
    found = problems() if migrated else problems_of(Credentials(**from_environment()))
    return [
        checks.Warning(each.message.en, "See docs/github.md.", id=f"github.{each.code}") for each in found
    ]


def ask_github(project: Project) -> Message | None:
    """What keeps Galley from writing to this project's repository, if anything does."""
    try:
        if credentials().is_app:
            granted = installation(project, _SECONDS)["permissions"]
            missing = ", ".join(name for name in _NEEDED if granted.get(name) != "write")
        else:
            repository = bot(project, _SECONDS).get(f"/repos/{project.github_repo}")
            missing = "" if field(repository, "permissions", "push") else "statuses"
    except GalleyError as error:
        return error.failure.message
    return Message("Galley lacks write permission for: {missing}.", missing=missing) if missing else None
