"""What each web process would otherwise load during someone's first requests, and keep a copy of."""

from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.template.loader import get_template

from builder.core.errors import OperatorError
from builder.engines import builder_version
from webapp.previews.models import Project
from webapp.previews.projects import DEFAULT_PROJECT


def preload() -> None:
    """Call it once the database is migrated, and before the server forks."""
    builder_version()
    for project in Project.objects.filter(slug=DEFAULT_PROJECT):
        with suppress(OperatorError):  # its builds say what is wrong
            project.load_profile()
    for app in ("previews", "reviews", "site"):
        folder = Path(apps.get_app_config(app).path, "templates")
        for file in folder.rglob("*.html"):
            get_template(file.relative_to(folder).as_posix())
