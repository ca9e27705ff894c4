import uuid
from typing import Any

from django.conf import settings
from django.db import models

from builder.core.errors import Failure
from webapp.drafts.models import Draft
from webapp.jobs.models import failure_from_json
from webapp.previews.models import Preview, Project
from webapp.reviews.models import Comment, Review, Thread


class Row(models.Model):
    class Meta:
        abstract = True

    def change(self, **fields: Any) -> None:
        """Saves these fields alone, since a request and the outbox may each hold the row."""
        for name, value in fields.items():
            setattr(self, name, value)
        self.save(update_fields=fields)


class Instance(models.Model):
    """A single row with the GitHub settings and state that belong to no project."""

    sealed_app = models.TextField(blank=True)  # the App made through the admin page
    sealed_oauth_app = models.TextField(blank=True)  # the OAuth App given there
    served_at = models.TextField(blank=True)  # for links, where no public address is set
    courier = models.CharField(max_length=100, blank=True)  # the worker that is emptying the outbox

    def __str__(self) -> str:
        return self.served_at

    @classmethod
    def read(cls) -> "Instance":
        return cls.objects.first() or cls(pk=1)

    @classmethod
    def write(cls, **fields: str) -> None:
        cls.objects.update_or_create(pk=1, defaults=fields)


class Options(Row):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    errors_fail_check = models.BooleanField(default=True)
    reviewers_follow_access = models.BooleanField(default=False)
    polled_at = models.DateTimeField(null=True, blank=True)
    connected_at = models.DateTimeField(null=True, blank=True)  # older pull requests are left alone
    app_writes_contents = models.BooleanField(default=True)  # as GitHub last said
    oauth_app_refused = models.BooleanField(default=False)  # by the organization, at the last try

    def __str__(self) -> str:
        return str(self.project)

    @classmethod
    def of(cls, project: Project) -> "Options":
        return cls.objects.get_or_create(project=project)[0]


class Identity(Row):
    """Who a user is on GitHub."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="github")
    github_id = models.BigIntegerField(db_index=True)
    login = models.CharField(max_length=100)
    sealed_token = models.TextField(blank=True)  # only one that can write is kept
    promoted = models.BooleanField(default=False)  # a reviewer through write access alone
    access_read_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.login


class Reader(models.Model):
    """What GitHub last said of one account's access to a private repository."""

    github_id = models.BigIntegerField()
    repository = models.CharField(max_length=200)
    asked_at = models.DateTimeField(null=True, blank=True)
    confirmed_at = models.DateTimeField(null=True, blank=True)  # None unless its last answer was yes

    class Meta:
        constraints = [models.UniqueConstraint(fields=["github_id", "repository"], name="one_reader")]

    def __str__(self) -> str:
        return f"{self.github_id} {self.repository}"


class Delivery(models.Model):
    """What matters of one webhook delivery."""

    id = models.CharField(max_length=64, primary_key=True)
    received_at = models.DateTimeField(db_index=True)
    event = models.CharField(max_length=100)
    payload = models.TextField()

    def __str__(self) -> str:
        return self.event


class OutboxEntry(models.Model):
    """Something that is still to be read from GitHub, or brought up to date there."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DONE = "done"
        FAILED = "failed"
        CLEARED = "cleared"  # failed, and taken off the admin's list

    GIVEN_UP = (State.FAILED, State.CLEARED)

    kind = models.CharField(max_length=50)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    subject = models.BigIntegerField()  # a pull request's number or a row's id, by kind
    priority = models.PositiveSmallIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    # Counts up with each request for it. If it changes while the entry runs, the entry runs again.
    wanted = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField()
    attempts = models.PositiveIntegerField(default=0)
    limits_tripped = models.PositiveSmallIntegerField(default=0)  # secondary rate limits, in a row
    stored_failure = models.JSONField(null=True, blank=True)  # of the last attempt

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "project", "subject"], name="one_errand")]
        indexes = [models.Index(fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"

    @property
    def is_given_up(self) -> bool:
        return self.state in self.GIVEN_UP

    @property
    def failure(self) -> Failure | None:
        return failure_from_json(self.stored_failure)


class Allowance(models.Model):
    """Where one account stands with GitHub's rate limits. Times are seconds since the epoch."""

    account = models.CharField(max_length=50, primary_key=True)
    blocked_until = models.FloatField(default=0)
    scarce_until = models.FloatField(default=0)  # less than half of the hour's requests are left
    # Rate-limit refusals since the last successful write.
    strikes = models.PositiveSmallIntegerField(default=0)
    writes = models.JSONField(default=list)  # the times of the last hour's writes

    def __str__(self) -> str:
        return self.account


class Pull(Row):
    """What GitHub last said of a pull request, and what Galley has done about it."""

    preview = models.OneToOneField(Preview, models.CASCADE, primary_key=True, related_name="github")
    stored_facts = models.JSONField(default=dict)
    head = models.CharField(max_length=64, blank=True, db_index=True)
    built_from = models.TextField(blank=True)
    # The preview's `asked` count when it was submitted for `built_from`.
    asked = models.PositiveIntegerField(default=0)
    tries = models.PositiveSmallIntegerField(default=0)  # submissions since, that did not get `head` built
    comment_id = models.BigIntegerField(null=True, blank=True)
    comment_digest = models.CharField(max_length=64, blank=True)
    threads_read_at = models.DateTimeField(null=True, blank=True)
    conversation_read_at = models.DateTimeField(null=True, blank=True)
    conversation_as_of = models.CharField(max_length=40, blank=True)  # the facts' `updated_at` at that time

    def __str__(self) -> str:
        return str(self.preview)

    @classmethod
    def find(cls, project: Project, number: int) -> "Pull | None":
        pulls = cls.objects.select_related("preview__project")
        return pulls.filter(preview__project=project, preview__pr=number).first()


class Listing(models.Model):
    """The open pull requests that the last poll found, including those that Galley leaves alone."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    repository = models.CharField(max_length=200)  # the project may be pointed at another
    stored_pulls = models.JSONField()  # by number, the facts without the description

    def __str__(self) -> str:
        return self.repository


class ConversationEntry(Row):
    """A comment in GitHub's conversation tab, or the summary of a review that was written there."""

    DISMISSED = "dismissed"

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="conversation")
    key = models.CharField(max_length=40)  # "comment", "line" or "review", and its id there
    verdict = models.CharField(max_length=20, blank=True)  # of a review: a Verdict, or DISMISSED
    commit = models.CharField(max_length=64, blank=True)  # of a review
    author = models.CharField(max_length=100)
    author_github_id = models.BigIntegerField(null=True, blank=True)
    by_bot = models.BooleanField(default=False)
    by_outsider = models.BooleanField(default=False)  # a review by someone with no standing in the repository
    body = models.TextField(blank=True)
    html = models.TextField(blank=True)
    url = models.TextField(blank=True)
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["created_at", "pk"]
        constraints = [models.UniqueConstraint(fields=["pull", "key"], name="one_conversation_entry")]

    def __str__(self) -> str:
        return self.key


class Check(Row):
    """A check run, or with a token a commit status."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="checks")
    head = models.CharField(max_length=64)
    external_id = models.UUIDField(default=uuid.uuid4)
    started = models.BooleanField(default=False)
    result = models.CharField(max_length=64, blank=True)  # a digest of what it reports
    completed = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.head[:7]


class ReviewCopy(Row):
    class Caveat(models.TextChoices):
        """Why it is only a comment on GitHub, or not under its author's name."""

        BOT = "bot"
        OWN_PULL = "own-pull"
        COMMIT_GONE = "commit-gone"
        OVERTAKEN = "overtaken"  # by its author's later verdict

    review = models.OneToOneField(Review, models.CASCADE, related_name="+")
    marker = models.UUIDField(default=uuid.uuid4)  # hidden in its text, so that Galley can find it on GitHub
    delivered = models.BooleanField(default=False)  # every part of it
    url = models.TextField(blank=True)  # of its first part, which has the summary and the verdict
    caveat = models.CharField(max_length=20, choices=Caveat, blank=True)
    own_name_only = models.BooleanField(default=False)  # a verdict that was promised under its author's name
    part_size = models.PositiveSmallIntegerField(default=20)  # about 30 comments are reported to trip a limit
    summary_edited = models.BooleanField(default=False)  # since it was sent

    def __str__(self) -> str:
        return self.marker.hex


class ThreadCopy(Row):
    """A thread that is on GitHub too, or on its way there."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="threads")
    thread = models.OneToOneField(Thread, models.SET_NULL, null=True, blank=True, related_name="+")
    review = models.ForeignKey(ReviewCopy, models.SET_NULL, null=True, blank=True, related_name="threads")
    root_id = models.BigIntegerField(null=True, blank=True)  # None while it is no thread there
    resolved = models.BooleanField(default=False)  # as last known on GitHub
    resolver = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    resolving_refused = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.root_id)


class CommentCopy(Row):
    """Links a comment to its copy on GitHub.

    The row outlives the comment, so that a deletion can be sent and the copy is not imported again.
    """

    class Place(models.TextChoices):
        UNSENT = "unsent"
        LINE = "line"
        SUMMARY = "summary"  # in a review's body
        REMOVED = "removed"

    thread = models.ForeignKey(ThreadCopy, models.CASCADE, related_name="comments")
    comment = models.OneToOneField(Comment, models.SET_NULL, null=True, blank=True, related_name="+")
    opens_thread = models.BooleanField(default=False)  # it goes with the thread's review
    imported = models.BooleanField(default=False)
    speaker = models.ForeignKey(  # who it was sent as, if not as Galley
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    deleted_by = models.ForeignKey(  # who is told while it stays on GitHub
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    marker = models.UUIDField(default=uuid.uuid4)
    place = models.CharField(max_length=10, choices=Place, default=Place.UNSENT)
    remote_id = models.BigIntegerField(null=True, blank=True, db_index=True)
    url = models.TextField(blank=True)
    # Digests of the text here and on GitHub when the two last agreed, to tell which side was edited.
    local_digest = models.CharField(max_length=64, blank=True)
    remote_digest = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.marker.hex


class Push(Row):
    """One commit, made as `user`: to their pull request, or to a new branch and a new pull request."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pushes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    draft = models.ForeignKey(Draft, models.SET_NULL, null=True, blank=True, related_name="+")
    draft_files = models.JSONField(default=dict, blank=True)  # as they were when it was asked for
    thread_ids = models.JSONField(default=list, blank=True)  # whose suggestions it applies
    parent = models.CharField(max_length=64)
    title = models.TextField()
    body = models.TextField(blank=True)
    target_branch = models.TextField(blank=True)  # only for a new pull request
    created_at = models.DateTimeField()

    # How far it has come.
    pr = models.PositiveIntegerField(null=True, blank=True)
    repo = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    commit = models.CharField(max_length=64, blank=True)
    done = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title


class PushedFile(Row):
    push = models.ForeignKey(Push, models.CASCADE, related_name="files")
    path = models.TextField()
    mode = models.CharField(max_length=6)
    uploaded = models.CharField(max_length=64, blank=True)  # the blob's id
    data = models.BinaryField(null=True)  # None deletes the file

    def __str__(self) -> str:
        return self.path
