"""What each process would otherwise load during someone's first requests, and keep a copy of."""

from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.db import connections
from django.template.loader import get_template
from django.urls import get_resolver

from builder.core.catalogs import load_catalogs
from builder.core.errors import OperatorError
from builder.engines import builder_version
from webapp.previews.models import Project
from webapp.previews.projects import DEFAULT_PROJECT
from webapp.static_files import import_map


def preload() -> None:
    """Call it once the database is migrated, and before any process is forked."""
    _ = get_resolver().url_patterns
    load_catalogs()
    import_map()
    builder_version()
    for project in Project.objects.filter(slug=DEFAULT_PROJECT):
        with suppress(OperatorError):  # its builds say what is wrong
            project.load_profile()
    for app in ("previews", "reviews", "site"):
        folder = Path(apps.get_app_config(app).path, "templates")
        for file in folder.rglob("*.html"):
            get_template(file.relative_to(folder).as_posix())
    connections.close_all()  # they must not cross the fork
