from django.conf import settings
from django.db import models
from django.utils import timezone

from webapp.accounts.models import User
from webapp.jobs.events import publish
from webapp.previews.models import Blob, Preview, Revision
from webapp.reviews.prose import lines_of

GALLEY = "galley"  # the `origin` of what was written here; an app that imports comments names its own


class Side(models.TextChoices):
    HEAD = "head"
    BASE = "base"  # the file as it was before the change


class Verdict(models.TextChoices):
    APPROVE = "approve"
    COMMENT = "comment"
    REQUEST_CHANGES = "request_changes"


class Anchor(models.Model):
    """Lines of a file as they were when someone pointed at them. It never changes; placements follow it."""

    preview = models.ForeignKey(Preview, models.CASCADE, related_name="+")
    revision = models.ForeignKey(Revision, models.RESTRICT, related_name="+")
    side = models.CharField(max_length=4, choices=Side, default=Side.HEAD)
    path = models.TextField()
    page = models.TextField()  # what the workspace opens: `path`, or for generated English the Chinese page
    text = models.ForeignKey(Blob, models.PROTECT, related_name="+")  # a force-push may take the commit away
    line = models.PositiveIntegerField()
    end_line = models.PositiveIntegerField()
    excerpt = models.TextField(blank=True)  # those lines
    quote = models.TextField(blank=True)  # empty for the whole lines
    prefix = models.TextField(blank=True)  # what stood just before the quote, to tell repeats apart
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def is_generated(self) -> bool:
        """Whether it is on English made from a docstring, so that `path` is no file of the repository."""
        return self.page != self.path

    @property
    def prefix_on_its_line(self) -> str:
        return self.prefix.rpartition("\n")[2]


class Placement(models.Model):
    """Where an anchor stands in one revision."""

    anchor = models.ForeignKey(Anchor, models.CASCADE, related_name="placements")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    build = models.CharField(max_length=64)  # a head can be built again, on another base or API source
    path = models.TextField()
    page = models.TextField()
    line = models.PositiveIntegerField()
    end_line = models.PositiveIntegerField()
    outdated = models.BooleanField(default=False)
    gone = models.BooleanField(default=False)  # the file is
    excerpt = models.TextField(blank=True)  # the lines that stand there now
    docstring = models.JSONField(null=True, blank=True)  # "file", "line", "end_line" and "origin"

    class Meta:
        constraints = [models.UniqueConstraint(fields=["revision", "build", "anchor"], name="one_placement")]

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Thread(Anchor):
    resolved = models.BooleanField(default=False)
    resolved_by = models.CharField(max_length=200, blank=True)
    rule = models.CharField(max_length=100, blank=True)  # if it was made from a finding

    def get_absolute_url(self) -> str:
        return f"{self.preview.get_absolute_url()}#thread-{self.pk}"


class Dismissal(Anchor):
    """A finding that a reviewer has set aside. `quote` is the text that it marks on its first line."""

    rule = models.CharField(max_length=100)
    message = models.TextField()  # in English
    column = models.PositiveIntegerField()
    reason = models.TextField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")


class Written(models.Model):
    """By an account, or by someone elsewhere of whom only the name is known."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    outside_name = models.CharField(max_length=200, blank=True)
    origin = models.CharField(max_length=20, default=GALLEY)
    body = models.TextField(blank=True)  # Markdown
    html = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["pk"]

    @property
    def author(self) -> str:
        return self.user.username if self.user else self.outside_name

    def is_by(self, user: User | None) -> bool:
        return user is not None and self.user_id == user.pk


class Review(Written):
    preview = models.ForeignKey(Preview, models.CASCADE, related_name="reviews")
    revision = models.ForeignKey(Revision, models.RESTRICT, related_name="+")
    verdict = models.CharField(max_length=20, choices=Verdict)
    nonce = models.CharField(max_length=64, blank=True)  # so that a request sent twice is stored once

    def __str__(self) -> str:
        return f"{self.author}: {self.verdict}"

    @property
    def is_outdated(self) -> bool:
        """After a push, or after a page's earlier version has changed."""
        return (
            self.revision.has_moved_since(self.created_at) or self.revision.head != self.preview.newest_head
        )


class Comment(Written):
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="comments")
    revision = models.ForeignKey(Revision, models.RESTRICT, related_name="+")  # what its author was reading
    review = models.ForeignKey(Review, models.SET_NULL, null=True, blank=True, related_name="comments")
    # None is no suggestion, and "" suggests removing the lines. Read it through `suggested_lines`.
    suggestion = models.TextField(null=True, blank=True)  # noqa: DJ001
    replaces = models.TextField(blank=True)  # the thread's whole lines in `revision`, with LF between them
    nonce = models.CharField(max_length=64, blank=True)  # so that a request sent twice is stored once
    edited_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.author}: {self.body[:40]}"

    @property
    def suggested_lines(self) -> list[str]:
        return lines_of(self.suggestion or "")


class Viewed(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    preview = models.ForeignKey(Preview, models.CASCADE, related_name="+")
    path = models.TextField()
    # The mark holds wherever the page reads as it did there, with the code PR at this commit.
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")
    code_commit = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["preview", "user", "path"], name="one_viewed_mark")]

    def __str__(self) -> str:
        return self.path


class Update(models.Model):
    """The pages that read differently in one revision than in another. It takes a worker to find them."""

    earlier = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    later = models.ForeignKey(Revision, models.CASCADE, related_name="+")
    builds = models.CharField(max_length=200)
    pages = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["earlier", "later", "builds"], name="one_update")]

    def __str__(self) -> str:
        return f"{self.earlier}..{self.later}"


class Activity(models.Model):
    """Counts every change to a preview's review, so that an open page can ask cheaply for news."""

    preview = models.OneToOneField(Preview, models.CASCADE, primary_key=True, related_name="+")
    count = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.count)

    @staticmethod
    def note(preview_id: int) -> None:
        Activity.objects.bulk_create([Activity(preview_id)], ignore_conflicts=True)
        Activity.objects.filter(pk=preview_id).update(count=models.F("count") + 1)
        publish("review", preview_id)
