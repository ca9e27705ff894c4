"""Who may see a private project."""

from collections.abc import Callable
from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.accounts.access import SignInNeeded, visitor
from webapp.accounts.models import User
from webapp.failures import Refusal
from webapp.previews.models import Project
from webapp.previews.privacy import is_undetermined
from webapp.previews.projects import default_project, find_project


def _nobody(user: User, project: Project) -> bool:
    return False


# Decides for an account that is no admin, on a public instance. The `github` app replaces it with one that
# asks GitHub.
is_entitled: Callable[[User, Project], bool] = _nobody


def may_read(user: User | None, project: Project) -> bool:
    if not project.private:
        return True
    if project.code_of and not may_read(user, project.code_of):
        return False
    if project.code_of and not project.code_private:
        return True
    return user is not None and (user.is_admin or settings.PRIVATE or is_entitled(user, project))


def hidden_from(user: User | None) -> list[int]:
    """The ids of the projects that no list may show them."""
    return [each.pk for each in Project.objects.filter(private=True) if not may_read(user, each)]


def hidden_in(request: HttpRequest) -> list[int]:
    """With no private project it reads no session, so the answer does not vary by cookie."""
    return hidden_from(visitor(request)) if Project.objects.filter(private=True).exists() else []


def refusal_for(request: HttpRequest) -> Refusal:
    if visitor(request) is None:
        return SignInNeeded()
    return Refusal(
        HTTPStatus.NOT_FOUND,
        "not-found",
        Message(
            "There is nothing here that your account may see. For a private repository, sign in "
            "with a GitHub account that can read it, or ask an admin."
        ),
    )


def require_reader(request: HttpRequest, project: Project) -> Project:
    if project.private and not may_read(visitor(request), project):
        raise refusal_for(request)
    if is_undetermined(project):
        vars(request).setdefault("undetermined_projects", set()).add(project.pk)
    return project


def require_reader_still(request: HttpRequest) -> None:
    """The first fetch may have found a project to be private while this request waited for it."""
    undetermined = vars(request).pop("undetermined_projects", ())
    for project in Project.objects.filter(pk__in=undetermined) if undetermined else ():
        require_reader(request, project)


def chosen_project(request: HttpRequest, slug: str | None) -> Project:
    """The project that a request's body names, if its sender may see it.

    `PrivateProjects` checks URLs only.
    """
    project = find_project(slug) if slug else default_project()
    if project is None:
        raise InputError("unknown-project", Message("No project has been added yet."))
    return require_reader(request, project)


def project_in_view(request: HttpRequest) -> Project | None:
    """The one in the query, or else the default, or else the first that this visitor can see."""
    if slug := request.GET.get("project"):
        return chosen_project(request, slug).docs
    project = default_project()
    if project and project.private and not may_read(visitor(request), project):
        return Project.objects.filter(code_of=None).exclude(pk__in=hidden_in(request)).first()
    return project
