"""A commit or code PR that a visitor typed used to be everyone's. Each becomes a choice of its own."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import migrations
from django.utils import timezone


def remember_descriptions(Preview: Any) -> None:
    """Where GitHub was asked, the stored title and code PR are taken to be its answer."""
    built = Preview.objects.filter(pr__isnull=False, current__isnull=False)
    for preview in built.exclude(project__github_repo=""):
        if settings.GITHUB_API or "github.com" in preview.project.repo:
            preview.described = True
            preview.described_code_pr = None if preview.typed_code_pr else preview.current.code_pr
            preview.save()


def move_choices(Preview: Any) -> None:
    same = ("project_id", "pr", "title", "author", "branch", "newest_head", "asked_commit", "typed_code_pr")
    for own in list(Preview.objects.exclude(asked_commit="", typed_code_pr=None)):
        # With no revision yet, it is built when it is first opened.
        Preview.objects.create(choice_of=own, **{name: getattr(own, name) for name in same})
        if own.asked_commit:
            own.stored_failure = None  # it may be only that the commit was mistyped
            own.current = own.revisions.filter(head=own.newest_head).first() or own.current
        own.asked_commit, own.typed_code_pr = "", None
        # Long enough ago for the next visit to look again.
        own.asked_at = min(own.asked_at, timezone.now() - timedelta(minutes=6))
        own.save()


def forwards(apps: Any, schema_editor: Any) -> None:
    Preview = apps.get_model("previews", "Preview")
    remember_descriptions(Preview)
    move_choices(Preview)


class Migration(migrations.Migration):
    dependencies = [("previews", "0003_choices")]
    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
