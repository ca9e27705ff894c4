"""Text and files that are kept outside any repository."""

from django.db import models, transaction
from django.utils import timezone

from builder.sources import blob_id
from webapp.previews.models.names import main_path, unguessable
from webapp.previews.models.projects import Project
from webapp.quotas import ledger


class Paste(models.Model):
    id = models.CharField(max_length=20, primary_key=True, default=unguessable)
    project = models.ForeignKey(Project, models.CASCADE, related_name="pastes")
    path = models.TextField(blank=True)
    format = models.CharField(max_length=10, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    source = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.id

    def get_absolute_url(self) -> str:
        return main_path("previews:paste", self.project.slug, self.pk)


class FileHolder(models.Model):
    """A project that was found to have a picture or a download."""

    blob = models.CharField(max_length=64)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["blob", "project"], name="one_file_holder")]

    def __str__(self) -> str:
        return self.blob


class BlobQuerySet(models.QuerySet["Blob"]):
    def delete(self) -> tuple[int, dict[str, int]]:
        # A signal for this would make Django read every file first.
        with transaction.atomic():
            ledger.release(Blob, self.values_list("pk", flat=True))
            return super().delete()


class Blob(models.Model):
    """The content of a file that is in no repository, under git's id for it. It never expires."""

    id = models.CharField(max_length=64, primary_key=True)
    data = models.BinaryField()

    objects = BlobQuerySet.as_manager()

    def __str__(self) -> str:
        return self.id

    @staticmethod
    def keep(data: bytes) -> str:
        """Raises InputError if a quota has no room for it."""
        identity = blob_id(data)
        with transaction.atomic():
            if not Blob.objects.filter(pk=identity).exists():
                ledger.require_room(len(data))
                Blob.objects.bulk_create([Blob(identity, data)], ignore_conflicts=True)
                ledger.record(Blob, identity, len(data))
        return identity
