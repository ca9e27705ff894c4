"""The project of a request that names none."""

from webapp.previews.models import Project
from webapp.previews.projects import DEFAULT_PROJECT


def default_project() -> Project | None:
    """On a server that lacks the built-in one, it is the first that was added."""
    return Project.objects.filter(slug=DEFAULT_PROJECT).first() or Project.objects.order_by("pk").first()
