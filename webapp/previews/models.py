import secrets
from dataclasses import replace
from functools import cache, cached_property

from django.conf import settings
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from builder.core.errors import Failure, OperatorError
from builder.core.findings import Finding
from builder.core.messages import Message
from builder.core.notices import Notice
from builder.languages import Language
from builder.pipeline import CODE_NOT_RUN, Trust
from builder.profiles import Profile, load_profile
from builder.site import LayoutSummary, Site, summarise
from builder.sources import Change, ChangeKind, Snapshot, blob_id
from webapp.jobs.models import failure_from_json
from webapp.previews import example
from webapp.previews.github_addresses import github_of
from webapp.previews.site_ref import SiteRef
from webapp.quotas import ledger
from webapp.wording import say

FINDINGS = TypeAdapter(list[Finding])
NOTICES = TypeAdapter(list[Notice])
LAYOUT = TypeAdapter(LayoutSummary)


def main_path(name: str, *args: object) -> str:
    """`reverse`, also while serving a preview host, which has routes of its own."""
    return reverse(name, urlconf="webapp.urls", args=args)


def choice_name(commit: str, code_pr: int | None) -> str:
    """Such as `10c517c`, `code-41261` or `10c517c-code-41261`."""
    return "-".join(filter(None, (commit, f"code-{code_pr}" if code_pr else "")))


def unguessable() -> str:
    return secrets.token_hex(10)


@cache
def _layout_before_a_fetch(profile: str) -> LayoutSummary | None:
    """None unless the profile names all its languages. If it is broken, the first build says so."""
    try:
        loaded = load_profile(example.locate(profile))
    except OperatorError:
        return None
    return None if loaded.finds_languages else summarise(Site(Snapshot(), loaded))


class Status(models.TextChoices):
    QUEUED = "queued"
    BUILDING = "building"
    READY = "ready"
    FAILED = "failed"


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    repo = models.TextField()
    profile = models.TextField()
    api_source = models.TextField(default="none")
    code_repo = models.TextField(blank=True)
    github_repo = models.CharField(max_length=200, blank=True)  # owner/name
    # The `github_url` that it had when its address was changed, if it had fetched a private repository.
    earlier_github_url = models.TextField(blank=True)

    # Set while the operator trusts the code on its branches. Each new trust has a new identity.
    engine_identity = models.CharField(max_length=20, blank=True)
    python = models.TextField(blank=True)
    conf = models.TextField(blank=True)

    # What workers found.
    private = models.BooleanField(default=False)  # GitHub keeps its repository from strangers
    privacy_checked_at = models.DateTimeField(null=True, blank=True)
    branch = models.TextField(blank=True)
    head = models.CharField(max_length=64, blank=True)
    fetched_at = models.DateTimeField(null=True, blank=True)
    fetch_progress = models.CharField(max_length=200, blank=True)
    api_identity = models.CharField(max_length=200, blank=True)
    api_notice = models.JSONField(null=True, blank=True)  # a Message, while there is no API source
    stored_layout = models.JSONField(null=True, blank=True)  # a LayoutSummary of the default branch

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.slug

    @cached_property
    def _usual_layout(self) -> LayoutSummary:
        return _layout_before_a_fetch(self.profile) or summarise(Site(Snapshot(), Profile(self.profile)))

    @property
    def layout(self) -> LayoutSummary:
        return LAYOUT.validate_python(self.stored_layout) if self.stored_layout else self._usual_layout

    @property
    def trust(self) -> Trust | None:
        return Trust(example.locate(self.python), self.conf) if self.engine_identity else None

    def load_profile(self) -> Profile:
        profile = load_profile(example.locate(self.profile))
        return self.trust.fitted(profile) if self.trust else profile

    @property
    def first_build(self) -> "SetUp | None":
        """Its set-up, while it is trusted and has never been built."""
        return SetUp.objects.filter(project=self, built_head="").first() if self.trust else None

    @property
    def knows_languages(self) -> bool:
        return bool(self.stored_layout or _layout_before_a_fetch(self.profile))

    @property
    def languages(self) -> tuple[Language, ...]:
        """Those of the default branch, the source language first."""
        return self.layout.languages

    @property
    def has_translations(self) -> bool:
        return len(self.languages) > 1

    @cached_property
    def has_language_folders(self) -> bool:
        """A file's name then does not tell its language."""
        return len({each.folder for each in self.layout.editions}) > 1

    def language(self, code: str) -> Language:
        """A pull request may have one that the default branch lacks."""
        return next((each for each in self.languages if each.code == code), None) or Language.of(code)

    @property
    def example_path(self) -> str:
        """For placeholders."""
        source = self.layout.editions[0]
        return f"{source.folder}guides/start{source.suffix}.rst"

    @property
    def github_url(self) -> str:
        return f"{github_of(self.repo) or settings.GITHUB_URL}/{self.github_repo}"

    @property
    def holds_other_private_work(self) -> bool:
        """Whether its older previews and drafts show a private repository that it no longer points at."""
        return self.earlier_github_url.lower() not in ("", self.github_url.lower())

    @property
    def site_ref(self) -> SiteRef:
        """The default branch: empty until it has been fetched."""
        return SiteRef(
            self.pk, self.head, api_identity=self.api_identity, engine_identity=self.engine_identity
        )

    @property
    def site_path(self) -> str:
        return main_path("site:page", self.slug, "latest", "")


class SetUp(models.Model):
    """How the build of a trusted project's default branch stands."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="set_up")
    identity = models.CharField(max_length=20)  # the project's `engine_identity`
    head = models.CharField(max_length=64, blank=True)  # the commit that was last tried
    built_head = models.CharField(max_length=64, blank=True)  # the last one that a build could serve
    stored_step = models.JSONField(null=True, blank=True)  # a Message, while it is under way
    stored_failure = models.JSONField(null=True, blank=True)
    log = models.TextField(blank=True)  # for admins alone
    changed_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.project)

    @property
    def step(self) -> Message | None:
        return Message.from_stored(self.stored_step) if self.stored_step else None

    @property
    def failure(self) -> Failure | None:
        return failure_from_json(self.stored_failure)


class _Previews(models.Manager["Preview"]):
    def failed(self) -> models.QuerySet["Preview"]:
        with_a_failure = models.Q(stored_failure__isnull=False) | models.Q(current__status=Status.FAILED)
        return self.filter(with_a_failure, answered=models.F("asked"))


class _WithoutChoices(_Previews):
    def get_queryset(self) -> models.QuerySet["Preview"]:
        return super().get_queryset().filter(choice_of=None)


class Preview(models.Model):
    """A pull request at its true head, a shared draft, or a choice.

    A choice is a pull request at a commit, or with a code PR, that a visitor named. It has an id and
    addresses of its own, so nobody else is shown it. Its revisions and its review are the pull request's.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="previews")
    pr = models.PositiveIntegerField(null=True, blank=True)  # None for a change that is no pull request
    token = models.CharField(max_length=20, blank=True, db_index=True)  # stands for `pr` in that case
    title = models.TextField(blank=True)
    author = models.CharField(max_length=200, blank=True)
    branch = models.TextField(blank=True)
    newest_head = models.CharField(max_length=64, blank=True)
    current = models.ForeignKey("Revision", models.SET_NULL, null=True, blank=True, related_name="+")

    # Each submission counts up `asked`; the look that it causes sets `answered` to that number.
    asked = models.PositiveIntegerField(default=0)
    answered = models.PositiveIntegerField(default=0)
    asked_at = models.DateTimeField(default=timezone.now)
    stored_failure = models.JSONField(null=True, blank=True)
    stored_publication = models.JSONField(null=True, blank=True)  # of a draft, should it wait for a set-up
    closed = models.BooleanField(default=False)  # as far as GitHub has said

    # Whether GitHub has ever given its title, author and branch, and the code PR that its description named.
    described = models.BooleanField(default=False)
    described_code_pr = models.PositiveIntegerField(null=True, blank=True)

    # Set only on a choice.
    choice_of = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    asked_commit = models.CharField(max_length=64, blank=True)
    typed_code_pr = models.PositiveIntegerField(null=True, blank=True)

    objects = _WithoutChoices()
    with_choices = _Previews()

    # Not stored: the choice through which a request reached this pull request.
    seen_through: "Preview | None" = None

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "pr"], condition=models.Q(choice_of=None), name="one_preview_per_pr"
            )
        ]

    def __str__(self) -> str:
        return f"{self.project} #{self.pr}"

    def get_absolute_url(self) -> str:
        if self.pr is None:
            return main_path("previews:shared", self.project.slug, self.token)
        if self.choice_of_id:
            return main_path("previews:choice", self.project.slug, self.pr, self._choice_name)
        return main_path("previews:workspace", self.project.slug, self.pr)

    @property
    def own(self) -> "Preview":
        """The preview that holds the revisions and the review: itself, unless it is a choice."""
        return self.choice_of or self

    @property
    def _choice_name(self) -> str:
        return choice_name(self.asked_commit, self.typed_code_pr)

    def find_revision(self, head: str | None = None) -> "Revision | None":
        """The one on show or that of the commit whose id starts so, if possible with the same code PR."""
        shown = self.seen_through or self
        if not head or (shown.current and shown.current.head.startswith(head)):
            return shown.current
        named = Revision.objects.filter(preview=self.choice_of_id or self.pk, head__startswith=head)
        return min(
            named,
            key=lambda each: (each.chosen_code_pr != (shown.typed_code_pr or 0), each.chosen_code_pr),
            default=None,
        )

    @property
    def label(self) -> str:
        return f"#{self.pr}" if self.pr else say("Draft")

    @property
    def site_name(self) -> str:
        if self.choice_of_id:
            return f"preview-pr-{self.pr}-{self._choice_name}"
        return f"preview-pr-{self.pr}" if self.pr else f"preview-shared-{self.token}"

    @property
    def site_path(self) -> str:
        return main_path("site:page", self.project.slug, self.site_name, "")

    @property
    def failure(self) -> Failure | None:
        if self.answered < self.asked:
            return None
        return failure_from_json(self.stored_failure) or (self.current.failure if self.current else None)

    @property
    def status(self) -> str:
        if self.answered < self.asked or self.is_blank:
            return Status.QUEUED
        return Status.FAILED if self.stored_failure or not self.current else self.current.status

    @property
    def is_blank(self) -> bool:
        """A pull request with nothing to show and no failure to tell. Whoever asks for it has it built."""
        return self.pr is not None and self.current_id is None and not self.stored_failure


class _WithTheirOwnCodePr(models.Manager["Revision"]):
    def get_queryset(self) -> models.QuerySet["Revision"]:
        return super().get_queryset().filter(chosen_code_pr=0)


class Revision(models.Model):
    """One head of a pull request. Its pages are built again only if what they were built from changes."""

    preview = models.ForeignKey(Preview, models.CASCADE, related_name="revisions")
    head = models.CharField(max_length=64)
    base = models.CharField(max_length=64)
    # Where the head is no commit but files over the base: "files" as in SiteRef, "renames", and "pr".
    overlay = models.JSONField(null=True, blank=True)
    code_pr = models.PositiveIntegerField(null=True, blank=True)
    code_commit = models.CharField(max_length=64, blank=True)
    code_notice = models.JSONField(null=True, blank=True)  # a Message, if the code PR could not be read
    chosen_code_pr = models.PositiveIntegerField(default=0)  # a visitor's, in place of the one that it names
    approved_by = models.CharField(max_length=150, blank=True)  # the reviewer who allowed its code to run
    created_at = models.DateTimeField(default=timezone.now)

    build = models.CharField(max_length=64, blank=True)  # a digest of what its pages were built from
    status = models.CharField(max_length=10, choices=Status, default=Status.BUILDING)
    stored_failure = models.JSONField(null=True, blank=True)
    expired = models.BooleanField(default=False)  # its findings were dropped, and come back on demand
    surveyed = models.BooleanField(default=False)  # whether the change as a whole has been looked at
    stored_findings = models.JSONField(default=list, blank=True)  # about the change as a whole
    stored_notices = models.JSONField(default=list, blank=True)
    other_files = models.JSONField(default=list, blank=True)  # changed files that are not pages

    objects = models.Manager["Revision"]()
    with_own_code_pr = _WithTheirOwnCodePr()

    class Meta:
        default_manager_name = "with_own_code_pr"  # so `preview.revisions` has one revision for each head
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["preview", "head", "chosen_code_pr"], name="one_revision_per_head"
            )
        ]

    def __str__(self) -> str:
        return self.head[:7]

    @property
    def failure(self) -> Failure | None:
        return failure_from_json(self.stored_failure)

    @property
    def site_ref(self) -> SiteRef:
        code_pr = self.code_pr if self.code_commit else None
        pr = self.overlay["pr"] if self.overlay else self.preview.pr
        ref = replace(self.preview.project.site_ref, pr=pr, code_pr=code_pr, code_commit=self.code_commit)
        if self.overlay:
            return replace(ref, commit=self.base, files=tuple(sorted(self.overlay["files"].items())))
        if ref.engine_identity:
            return replace(ref, commit=self.head, base=self.base, approved=bool(self.approved_by))
        return replace(ref, commit=self.head)

    @property
    def base_ref(self) -> SiteRef:
        return replace(self.site_ref, commit=self.base, files=(), approved=False)

    @property
    def site_path(self) -> str:
        """The preview's own address while this is its current revision."""
        preview = self.preview
        name = preview.site_name
        if preview.current_id != self.pk:
            name += f"-{choice_name(self.head[:12], self.chosen_code_pr)}"
        return main_path("site:page", preview.project.slug, name, "")

    @property
    def is_outdated(self) -> bool:
        return self.head != self.preview.newest_head

    @property
    def change_findings(self) -> list[Finding]:
        return FINDINGS.validate_python(self.stored_findings)

    @property
    def notices(self) -> list[Notice]:
        return NOTICES.validate_python(self.stored_notices)

    @property
    def has_code_left_out(self) -> bool:
        return any(each.code == CODE_NOT_RUN for each in self.notices)

    def all_findings(self) -> list[Finding]:
        of_pages: list[dict[str, object]] = []
        elsewhere: dict[str, dict[str, object]] = {}  # several pages may show one included file
        for path, found in self.pages.values_list("path", "stored_findings"):
            of_pages += (each for each in found if each["path"] == path)
            elsewhere |= {repr(each): each for each in found if each["path"] != path}
        of_pages += elsewhere.values()
        findings = FINDINGS.validate_python(of_pages) + self.change_findings
        return sorted(findings, key=lambda each: (each.path, each.line, each.column))


class Page(models.Model):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="pages")
    path = models.TextField()
    base_path = models.TextField(blank=True)
    kind = models.CharField(max_length=10)  # a ChangeKind
    blob = models.CharField(max_length=64, blank=True)  # git's id of its content
    title = models.TextField(blank=True)
    long = models.BooleanField(default=False)  # an edit to it is best seen with the rest folded away
    address = models.TextField()  # under /documentation/docs/
    counterpart_address = models.TextField(blank=True)
    batch = models.PositiveIntegerField(default=0)
    built = models.BooleanField(default=False)
    counts = models.JSONField(default=dict, blank=True)  # of new findings by severity, and "old"
    stored_findings = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["revision", "built"])]

    def __str__(self) -> str:
        return self.path

    @property
    def language(self) -> str:
        return self.address.partition("/")[0]

    @property
    def change(self) -> Change:
        return Change(self.path, ChangeKind(self.kind), self.base_path or None)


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
