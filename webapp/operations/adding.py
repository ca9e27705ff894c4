"""Add a project from nothing but its repository's address."""

import re
import time
import unicodedata
from contextlib import suppress
from dataclasses import dataclass

from builder.core.errors import GalleyError, InputError
from builder.core.messages import Message
from builder.core.text import can_name_a_file
from builder.pipeline import Trust
from webapp.jobs.models import INTERACTIVE
from webapp.jobs.queue import job
from webapp.previews.default_branch import Refresh, refresh
from webapp.previews.github_addresses import github_name
from webapp.previews.models import Project
from webapp.previews.privacy import note_privacy
from webapp.previews.projects import add_project, check_slug
from webapp.previews.remotes import check_sources
from webapp.previews.trusting import set_trust

_PROFILE, _NO_API_SOURCE = "sphinx", "none"
_LONGEST_ADDRESS = 1000
_SAYS_NOTHING = ("docs", "doc", "documentation")


def _slug_for(repo: str) -> str:
    """The repository's name, after its owner's if it is only called "docs"."""
    *_, owner, name = "", *re.split("[/:]", repo.lower().rstrip("/").removesuffix(".git").rstrip("/"))
    words = f"{owner} {name}" if name in _SAYS_NOTHING else name
    return "-".join(re.findall("[a-z0-9]+", words))[:30].rstrip("-")


@job("operations.try_repository", INTERACTIVE)
def try_repository(repo: str) -> bool | None:
    """Whether it is private, if it is on GitHub. Raises unless a worker can read it."""
    tried = Project(repo=repo, profile=_PROFILE, github_repo=github_name(repo))
    check_sources(tried)
    return tried.private if tried.privacy_checked_at else None


@dataclass(frozen=True)
class TryTrust:
    trust: Trust
    occasion: int  # the answer changes as the operator mends the machine


@job("operations.try_trust", INTERACTIVE)
def try_trust(request: TryTrust) -> None:
    request.trust.check()


def checked_trust(typed_python: str, typed_conf: str) -> Trust:
    """Raises unless a worker can confine the project's code, and run that Python."""
    python, conf = (each.strip("\ufeff\u200b").strip() for each in (typed_python, typed_conf))
    if any(len(each) > _LONGEST_ADDRESS or not can_name_a_file(each) for each in (python, conf) if each) or (
        python and not python.startswith(("/", "~/"))
    ):
        raise InputError(
            "bad-path",
            Message("Give Python's full path on the server, and conf.py's path from the repository's root."),
        )
    try_trust.call(TryTrust(trust := Trust(python, conf), time.time_ns()), seconds=60)
    return trust


def add_from_repository(
    typed_repo: str, typed_slug: str, seconds: float, trust: Trust | None = None
) -> Project:
    """A fetch that takes longer than `seconds` goes on, and the admin page later says what it found."""
    repo = typed_repo.strip("\ufeff\u200b").strip()
    if not repo or len(repo) > _LONGEST_ADDRESS or not can_name_a_file(repo):
        raise InputError("bad-repo", Message("Give the repository's address, or its path on the server."))
    slug = unicodedata.normalize("NFKC", typed_slug[:100]).strip().lower() or _slug_for(repo)
    check_slug(slug)
    if Project.objects.filter(slug=slug).exists():
        raise InputError(
            "slug-taken", Message("There is a project {slug} already. Give another slug.", slug=slug)
        )
    private = try_repository.call(repo, seconds=60)
    project = add_project(slug, github_name(repo) or slug, repo, _PROFILE, _NO_API_SOURCE, "")
    if private is not None:
        note_privacy(project, private)
    set_trust(project, trust)
    with suppress(GalleyError):  # the page says that it failed, or that it is still going on
        refresh.call(Refresh.now(project), seconds, retry=False)
    project.refresh_from_db()
    if project.stored_layout and not project.layout.has_pages:
        project.delete()
        raise InputError("no-pages", project.layout.describe())
    return project
