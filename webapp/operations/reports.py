"""Note for the admin page what workers find out about each project."""

from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from builder.core.errors import Failure
from webapp.jobs.models import failure_to_json
from webapp.operations.models import ProjectReport
from webapp.previews.api_keeper import api_source_opened
from webapp.previews.default_branch import fetch_failed


@receiver(fetch_failed)
def note_the_failure(project_id: int, failure: Failure, **_: Any) -> None:
    facts = {"stored_fetch_failure": failure_to_json(failure), "fetch_failed_at": timezone.now()}
    ProjectReport.objects.update_or_create(project_id=project_id, defaults=facts)


@receiver(api_source_opened)
def note_the_release(project_id: int, origin: str, **_: Any) -> None:
    ProjectReport.objects.update_or_create(project_id=project_id, defaults={"api_origin": origin})
