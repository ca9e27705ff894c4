from django.db import models

from builder.core.errors import Failure
from webapp.jobs.models import failure_from_json
from webapp.previews.models import Project


class ProjectReport(models.Model):
    """What workers found out about a project that only the admin page shows."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="report")
    api_origin = models.TextField(blank=True)  # the release in use, such as "Pillow 11.0.0"
    stored_fetch_failure = models.JSONField(null=True, blank=True)
    fetch_failed_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return str(self.project)

    @property
    def fetch_failure(self) -> Failure | None:
        """Unless a fetch has worked since."""
        fetched_at = self.project.fetched_at
        mended = fetched_at and self.fetch_failed_at and fetched_at > self.fetch_failed_at
        return None if mended else failure_from_json(self.stored_fetch_failure)
