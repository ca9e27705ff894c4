"""Adding and finding projects."""

import re

from django.conf import settings
from django.db import transaction

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.core.plugins import built_in_plugins
from webapp.previews import example
from webapp.previews.github_addresses import github_name
from webapp.previews.models import Project, SetUp

DEFAULT_PROJECT = "paddle"
_RESERVED = {"accounts", "admin", "api", "healthz", "metrics", "rules", "static", "webhooks"}


def _note_what_it_leaves(project: Project) -> None:
    """A mistyped address counts as private too, but nothing was fetched from it."""
    if not project.holds_other_private_work:
        has_private_work = project.has_private_repo and (
            project.fetched_at or project.head or project.earlier_github_url
        )
        project.earlier_github_url = project.github_url if has_private_work else ""
        project.save(update_fields=["earlier_github_url"])


def code_project_fields(project: Project) -> dict[str, str]:
    """Of the project that stands for its code repository."""
    # Paddle's may be fetched from a mirror, whose address names no repository.
    usual = "PaddlePaddle/Paddle" if project.slug == DEFAULT_PROJECT else ""
    name = github_name(project.code_repo) or usual
    return {
        "name": name or project.api.package,
        "repo": project.code_repo,
        "profile": project.profile,
        "github_repo": name,
    }


def _save_code_project(project: Project) -> None:
    if code := Project.objects.filter(code_of=project).first():
        fields = code_project_fields(project)
        if not project.has_code_prs or fields["github_repo"].lower() != code.github_repo.lower():
            # It was allowed for the other repository.
            Project.objects.filter(pk=code.pk).update(code_connected=False)
        if project.has_code_prs:
            _save(code.slug, **fields)


def _save(slug: str, **fields: str) -> Project:
    moved = Project.objects.filter(slug=slug).exclude(repo=fields["repo"])
    for project in moved:
        _note_what_it_leaves(project)
    SetUp.objects.filter(project__in=moved).delete()  # trust was given to the other repository
    moved.update(head="", branch="", fetched_at=None, privacy_checked_at=None, engine_identity="")
    changed = Project.objects.filter(slug=slug).exclude(repo=fields["repo"], profile=fields["profile"])
    changed.update(stored_layout=None)
    project = Project.objects.update_or_create(slug=slug, defaults=fields)[0]
    _save_code_project(project)
    return project


def check_slug(slug: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,29}", slug) or slug in {*_RESERVED, DEFAULT_PROJECT, "example"}:
        raise InputError(
            "bad-slug",
            Message(
                "“{slug}” cannot be a project's slug: use up to 30 lower-case letters, digits and "
                "hyphens, and none of Galley's own names.",
                slug=slug,
            ),
        )


def add_project(
    slug: str,
    name: str,
    repo: str,
    profile: str,
    api_source: str,
    code_repo: str,
    source_repo: str = "",
    source_branch: str = "",
) -> Project:
    check_slug(slug)
    if code := Project.objects.filter(slug=slug, code_of__isnull=False).first():
        said = Message(
            "The slug {slug} is taken by the code repository of {project}.", slug=slug, project=code.docs.name
        )
        raise InputError("bad-slug", said)
    fields = {
        "name": name,
        "repo": repo,
        "profile": profile,
        "api_source": api_source,
        "code_repo": code_repo,
    }
    sources = {"source_repo": source_repo, "source_branch": source_branch}
    # Trust was given to the code of the other sources.
    moved = Project.objects.filter(slug=slug).exclude(**sources)
    SetUp.objects.filter(project__in=moved).delete()
    moved.update(source_head="", stored_layout=None, engine_identity="")
    fields |= sources
    return _save(slug, github_repo=github_name(repo), **fields)


def has_built_in_projects() -> bool:
    """The default project and the example both take their profiles from the plug-in of this name."""
    return DEFAULT_PROJECT in built_in_plugins()


def _save_built_in_projects() -> None:
    _save(
        DEFAULT_PROJECT,
        name="PaddlePaddle/docs",
        repo=settings.PADDLE_REPO,
        profile="paddle",
        api_source=settings.PADDLE_API_SOURCE,
        code_repo=settings.PADDLE_CODE_REPO,
        github_repo=github_name(settings.PADDLE_REPO) or "PaddlePaddle/docs",
    )
    _save(
        "example",
        name="Example",
        repo=example.DOCS,
        profile=example.PROFILE,
        api_source=example.PACKAGE,
        code_repo=example.CODE,
    )
    # Only once, since an admin may withdraw the trust. Nothing is built until it is opened.
    fields = {
        "repo": example.THEMED,
        "profile": "sphinx",
        "python": example.PYTHON,
        "engine_identity": "example",
    }
    with transaction.atomic():
        themed, is_new = Project.objects.get_or_create(
            slug="example-sphinx", defaults={"name": "Example with its own conf.py", **fields}
        )
        if is_new:
            SetUp.objects.create(project=themed, identity=themed.engine_identity)


def install_built_in_projects() -> None:
    if has_built_in_projects():
        _save_built_in_projects()
    for project in Project.objects.filter(github_repo=""):  # GALLEY_GITHUB_URL may have been set since
        if name := github_name(project.repo):
            Project.objects.filter(pk=project.pk).update(github_repo=name)


def find_project(slug: str) -> Project:
    project = Project.objects.filter(slug=slug).first() if re.fullmatch(r"[a-z0-9-]{1,50}", slug) else None
    if project is None:
        shown = ascii(slug[:50])
        raise InputError("unknown-project", Message("There is no project {name}.", name=shown))
    return project


def default_project() -> Project | None:
    """For a request that names none. Without the built-in projects, it is the first that was added."""
    if has_built_in_projects():
        return Project.objects.filter(slug=DEFAULT_PROJECT).first()
    return (
        Project.objects.filter(code_of=None)
        .exclude(repo=example.THEMED)
        .exclude(profile__in=(DEFAULT_PROJECT, example.PROFILE))
        .order_by("pk")
        .first()
    )
