import secrets
from dataclasses import asdict, dataclass, replace

from django.conf import settings
from django.db import models, transaction
from django.utils import timezone

from builder.drafting import PLAIN_MODE
from builder.sources import Change, blob_id, overlay_changes
from webapp.previews.models import Blob, Preview, Project, main_path
from webapp.previews.site_ref import SiteRef
from webapp.wording import say


def new_key() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True)
class File:
    """One path of a draft. Contents are named by their Blob's id, or None where there is no file."""

    blob: str | None
    original: str | None  # at the base
    size: int = 0
    mode: str = PLAIN_MODE
    moved_from: str = ""


class State(models.Model):
    """Files over a base commit."""

    base = models.CharField(max_length=64)
    stored_files = models.JSONField(default=dict, blank=True)  # only those that differ from the base

    class Meta:
        abstract = True

    @property
    def files(self) -> dict[str, File]:
        return {path: File(**fields) for path, fields in sorted(self.stored_files.items())}

    @property
    def renames(self) -> dict[str, str]:
        return {path: file.moved_from for path, file in self.files.items() if file.moved_from}

    @property
    def changes(self) -> list[Change]:
        files = self.files
        originals = {path: file.original for path, file in files.items() if file.original}
        return overlay_changes(originals, {path: file.blob for path, file in files.items()}, self.renames)


def to_stored(files: dict[str, File]) -> dict[str, dict[str, object]]:
    return {path: asdict(file) for path, file in files.items()}


class Draft(State):
    id = models.CharField(max_length=32, primary_key=True, default=new_key)  # the key to one with no owner
    project = models.ForeignKey(Project, models.CASCADE, related_name="drafts")
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="drafts"
    )
    title = models.CharField(max_length=200, blank=True)
    pr = models.PositiveIntegerField(null=True, blank=True)  # whose head the base is
    branch = models.TextField(blank=True)  # or else, which branch's
    folders = models.JSONField(default=list)  # the base's source folders
    code_pr = models.PositiveIntegerField(null=True, blank=True)
    code_commit = models.CharField(max_length=64, blank=True)
    version = models.PositiveIntegerField(default=1)
    conflicts = models.JSONField(default=dict, blank=True)  # left by the last update: a Conflict by path
    preview = models.OneToOneField(Preview, models.SET_NULL, null=True, blank=True, related_name="draft")
    shared = models.BooleanField(default=False)
    published_version = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-updated_at"]
        indexes = [models.Index(fields=["shared"])]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return main_path("drafts:editor", self.project.slug, self.pk)

    @property
    def name(self) -> str:
        paths = [path for path, file in self.files.items() if file.blob] or list(self.files)
        return self.title or (paths[0].rpartition("/")[2] if paths else say("Empty draft"))

    @property
    def base_name(self) -> str:
        return f"#{self.pr}" if self.pr else self.branch

    @property
    def base_ref(self) -> SiteRef:
        return replace(
            self.project.site_ref,
            commit=self.base,
            pr=self.pr,
            code_pr=self.code_pr,
            code_commit=self.code_commit,
        )

    def site_ref(self, without: str = "") -> SiteRef:
        files = tuple((path, file.blob) for path, file in self.files.items() if path != without)
        return replace(self.base_ref, files=files)


class Action(models.TextChoices):
    START = "start"
    EDIT = "edit"
    TEMPLATE = "template"
    UPLOAD = "upload"
    RENAME = "rename"
    DELETE = "delete"
    REVERT = "revert"
    RESTORE = "restore"
    UPDATE = "update"
    SUGGESTION = "suggestion"


class Version(State):
    """The draft as one action left it."""

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    action = models.CharField(max_length=12, choices=Action)
    path = models.TextField(blank=True)
    begun_at = models.DateTimeField(default=timezone.now)  # a run of automatic saves shares one row
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["draft", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.number} {self.action}"


class BlobUse(models.Model):
    """When a draft last stored a Blob, so that those which saving leaves behind can be removed."""

    id = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.id


def keep(data: bytes) -> str:
    with transaction.atomic():
        # First, so that a sweep which holds this row has ended before the content is stored.
        use = BlobUse(blob_id(data), timezone.now())
        BlobUse.objects.bulk_create([use], update_conflicts=True, unique_fields=["id"], update_fields=["at"])
        return Blob.keep(data)


def content(blob: str | None) -> bytes | None:
    return None if blob is None else bytes(Blob.objects.get(pk=blob).data)
