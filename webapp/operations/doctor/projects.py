"""Checks of what each project draws on: its repositories, its API source and GitHub."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

from django.conf import settings

from builder.core.errors import GalleyError
from builder.core.messages import Message
from builder.profiles import load_profile
from builder.site import open_api_source
from webapp.github import diagnosis
from webapp.github.credentials import Credentials, credentials, from_environment, is_on_github
from webapp.operations.doctor.examination import CheckStatus, Result, ok
from webapp.operations.doctor.services import is_migrated
from webapp.previews import example
from webapp.previews.models import Project
from webapp.previews.projects import DEFAULT_PROJECT, has_built_in_projects
from webapp.previews.remotes import PRIVATE_REMEDY, code_remote, docs_remote

_AT_ONCE = 8
_STOPS_GITHUB = ("W001", "W002", "W006")  # with any other problem, something is still sent
_CODE_REMEDY = Message(
    "Until GALLEY_CODE_REPO or --code-repo is corrected, English text comes from the release alone."
)
_SET_UP_REMEDY = Message("The admin page has the log, and can try again.")
_SETTINGS_REMEDY = Message(
    "Correct its --profile or --api-source (GALLEY_API_SOURCE for the built-in project)."
)


def _projects() -> list[Project]:
    """Before the first start, the one that the settings describe."""
    stored = (
        list(Project.objects.filter(code_of=None).exclude(repo__in=example.PROJECTS)) if is_migrated() else []
    )
    if not has_built_in_projects() or any(project.slug == DEFAULT_PROJECT for project in stored):
        return stored
    sources = {"repo": settings.PADDLE_REPO, "code_repo": settings.PADDLE_CODE_REPO}
    first = Project(
        slug=DEFAULT_PROJECT, profile=DEFAULT_PROJECT, api_source=settings.PADDLE_API_SOURCE, **sources
    )
    return [first, *stored]


def _about(project: Project, status: CheckStatus, found: Message, remedy: Message | None = None) -> Result:
    return Result(status, Message("{slug}: {found}", slug=project.slug, found=found), remedy)


def _is_known_private(project: Project) -> bool:
    """Reaching its repository may only just have shown that."""
    return Project.objects.get(pk=project.pk).private if project.pk else project.private


def _examine_trust(project: Project) -> Iterator[Result]:
    """None of its code is run."""
    if not (trust := project.trust):
        return
    try:
        trust.check()
    except GalleyError as error:
        remedy = Message("Mend that, or run galley project again without --trust.")
        yield _about(project, CheckStatus.FAILED, error.failure.message, remedy)
        return
    state = project.set_up
    if failure := state.failure:
        yield _about(
            project,
            CheckStatus.WARNING if state.built_head else CheckStatus.FAILED,
            failure.message,
            _SET_UP_REMEDY,
        )
    elif state.built_head:
        built = Message("Built with its own conf.py at {head}.", head=state.built_head[:7])
        yield _about(project, CheckStatus.OK, built)
    else:
        remedy = Message("A running server builds it, and the admin page shows the progress.")
        yield _about(project, CheckStatus.WARNING, Message("It is trusted, and not built yet."), remedy)


def _examine(project: Project, seconds: float) -> Iterator[Result]:
    for remote, status, remedy in (
        (docs_remote(project), CheckStatus.FAILED, None),
        (code_remote(project), CheckStatus.WARNING, _CODE_REMEDY),
    ):
        try:
            if remote:
                remote.check(seconds)
                yield _about(project, CheckStatus.OK, Message("{remote} can be read.", remote=remote))
        except GalleyError as error:
            closed = PRIVATE_REMEDY if _is_known_private(project) else None
            yield _about(project, status, error.failure.message, remedy or closed)
    if _is_known_private(project):
        yield _about(project, CheckStatus.OK, Message("It is private, so only its readers see its previews."))
    yield from _examine_trust(project)
    try:
        api = open_api_source(project.api_source, load_profile(project.profile), settings.CACHE_DIR)
    except GalleyError as error:
        yield _about(project, CheckStatus.FAILED, error.failure.message, _SETTINGS_REMEDY)
        return
    if api is None and project.api_notice:
        remedy = Message("Check pip's index and the requirement.")
        yield _about(project, CheckStatus.WARNING, Message.from_stored(project.api_notice), remedy)
    elif api and api.origin:
        found = Message("English API pages come from {origin}.", origin=api.origin)
        yield _about(project, CheckStatus.OK, found)


def remotes(seconds: float) -> Iterator[Result]:
    if is_migrated():
        import_module("webapp.github.tasks")  # which gives git its token
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for results in pool.map(lambda project: list(_examine(project, seconds * 0.8)), _projects()):
            yield from results


def github(seconds: float) -> Iterator[Result]:
    migrated = is_migrated()
    own = credentials() if migrated else Credentials(**from_environment())
    for problem in diagnosis.problems() if migrated else diagnosis.problems_of(own):
        yield Result(
            CheckStatus.FAILED if problem.code in _STOPS_GITHUB else CheckStatus.WARNING, problem.message
        )
    if not own.can_write:
        yield ok(Message("Not connected, so nothing is sent there."))
    elif not migrated:
        found = Message("Its permissions are checked once Galley has started.")
        yield Result(CheckStatus.WARNING, found)
    else:
        for project in filter(is_on_github, _projects()):
            trouble, name = diagnosis.ask_github(project), project.github_repo
            allowed = Message("Galley may write to {name}.", name=name)
            yield _about(project, CheckStatus.FAILED if trouble else CheckStatus.OK, trouble or allowed)
