"""A project's repositories, with the credentials for fetching them."""

from collections.abc import Callable

from django.conf import settings

from builder.core.errors import OperatorError
from builder.core.messages import Message, sentences
from builder.profiles import load_profile
from builder.site import open_api_source
from builder.sources import Mirror, Remote, SourceBranch
from webapp.previews import example
from webapp.previews.models import Project
from webapp.previews.privacy import is_private

_SECONDS_FOR_A_CHECK = 30
PRIVATE_REMEDY = Message(
    "It is private, or does not exist. Install the GitHub App on it, or let the token read it, and give "
    "its HTTPS address."
)


def _no_token(project: Project, url: str) -> str | None:
    return None


# An app that holds credentials replaces this. It is asked before each connection, with the address of
# a private project's docs or code repository. With None, git uses the machine's own credentials.
token_provider: Callable[[Project, str], str | None] = _no_token


def _remote(project: Project, url: str) -> Remote:
    return Remote(example.locate(url), lambda: token_provider(project, url) if is_private(project) else None)


def docs_remote(project: Project) -> Remote:
    return _remote(project, project.repo)


def code_remote(project: Project) -> Remote:
    """False for a project that has none."""
    return _remote(project, project.code_repo)


def source_branch(project: Project) -> SourceBranch | None:
    """None unless the project's own repository holds only catalogs."""
    if not (remote := _remote(project, project.source_repo)):
        return None
    mirror = Mirror(remote.url, settings.CACHE_DIR, settings.FETCH_SECONDS, remote.token)
    return SourceBranch(mirror, project.source_branch)


def check_sources(project: Project) -> None:
    """Raises unless its repositories and its API source can be read."""
    try:
        docs_remote(project).check(_SECONDS_FOR_A_CHECK)
    except OperatorError as error:
        if not project.private:
            raise
        raise OperatorError(error.failure.code, sentences(error.failure.message, PRIVATE_REMEDY)) from None
    for other in filter(None, (code_remote(project), _remote(project, project.source_repo))):
        other.check(_SECONDS_FOR_A_CHECK)
    open_api_source(project.api_source, load_profile(project.profile), settings.CACHE_DIR)
