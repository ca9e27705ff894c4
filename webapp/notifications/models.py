from django.conf import settings
from django.db import models
from django.utils import timezone

from builder.core.messages import Message
from webapp.accounts.models import User
from webapp.github.models import ConversationEntry
from webapp.notifications.kinds import Kind, headline
from webapp.previews.models import Preview
from webapp.reviews.models import Comment, Review


class Preferences(models.Model):
    """An account with no row has every kind on, and no address."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    off_in_galley = models.JSONField(default=list, blank=True)  # kinds
    off_by_mail = models.JSONField(default=list, blank=True)
    address = models.CharField(max_length=254, blank=True)  # confirmed here, or verified by GitHub
    unconfirmed_address = models.CharField(max_length=254, blank=True)
    follows_github = models.BooleanField(default=True)  # until they give or remove an address themselves
    language = models.CharField(max_length=20, default="en")  # of their mail

    def __str__(self) -> str:
        return str(self.user)

    @classmethod
    def of(cls, user: User) -> "Preferences":
        return cls.objects.filter(user=user).first() or cls(user=user)

    def wants_mail(self, kind: str) -> bool:
        return bool(settings.MAIL_URL and self.address) and kind not in self.off_by_mail


class DraftReader(models.Model):
    """Someone who has written on a shared draft, and so has been given its address."""

    preview = models.ForeignKey(Preview, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    token = models.CharField(max_length=20)  # the draft gets another when its sharing is stopped

    class Meta:
        constraints = [models.UniqueConstraint(fields=["preview", "user"], name="one_draft_reader")]

    def __str__(self) -> str:
        return str(self.user)


class Mail(models.Model):
    """One message. Its text is written when it is sent, from what its reader may see by then."""

    class State(models.TextChoices):
        WAITING = "waiting"
        HANDED_OVER = "handed-over"  # set just before that, so that a crash cannot send it twice
        FAILED = "failed"
        DROPPED = "dropped"  # nothing was left to tell

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    confirms = models.CharField(max_length=254, blank=True)  # an address; or else it tells of notifications
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)  # of the last attempt

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"Mail {self.pk}"


class Notification(models.Model):
    """It holds no text of its own, so it follows an edit and goes with a deleted comment."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)
    key = models.CharField(max_length=100)  # names the event, so that nobody is told of it twice
    preview = models.ForeignKey(Preview, models.CASCADE, related_name="notifications")
    token = models.CharField(max_length=20, blank=True)  # the preview's at the time
    actor = models.CharField(max_length=200, blank=True)
    comment = models.ForeignKey(Comment, models.CASCADE, null=True, blank=True, related_name="+")
    review = models.ForeignKey(Review, models.CASCADE, null=True, blank=True, related_name="+")
    entry = models.ForeignKey(ConversationEntry, models.CASCADE, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(db_index=True)
    listed = models.BooleanField(default=True)  # False if it is wanted by mail alone
    read = models.BooleanField(default=False)
    awaits_mail = models.BooleanField(default=False, db_index=True)
    mail = models.ForeignKey(Mail, models.SET_NULL, null=True, blank=True, related_name="notifications")

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_notification")]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        workspace = self.preview.get_absolute_url()
        if self.comment:
            return f"{workspace}#thread-{self.comment.thread_id}"
        return f"{workspace}#conversation-{self.entry_id}" if self.entry_id else workspace

    @property
    def headline(self) -> Message:
        review = self.review or self.entry
        return headline(self.kind, self.actor, review.verdict if review else "")

    @property
    def written(self) -> Comment | Review | ConversationEntry | None:
        return self.comment or self.review or self.entry

    @property
    def text(self) -> str:
        """What was written: Markdown, or else the suggested lines."""
        return (self.written and self.written.body) or (self.comment and self.comment.suggestion) or ""
