"""A change on show, its revisions and their pages."""

from dataclasses import replace
from datetime import datetime

from django.db import models
from django.utils import timezone
from pydantic import TypeAdapter

from builder.core.errors import Failure
from builder.core.findings import Finding
from builder.core.notices import Notice
from builder.pipeline import CODE_NOT_RUN
from builder.sources import Change, ChangeKind
from webapp.jobs.models import failure_from_json
from webapp.previews.models.names import choice_name, main_path
from webapp.previews.models.projects import Project
from webapp.previews.site_ref import SiteRef
from webapp.wording import say

FINDINGS = TypeAdapter(list[Finding])
NOTICES = TypeAdapter(list[Notice])


class Status(models.TextChoices):
    QUEUED = "queued"
    BUILDING = "building"
    READY = "ready"
    FAILED = "failed"


FETCHED = models.Q(pr__isnull=False) | ~models.Q(refs="")  # `is_fetched`, for a query


class _Previews(models.Manager["Preview"]):
    def failed(self) -> models.QuerySet["Preview"]:
        with_a_failure = models.Q(stored_failure__isnull=False) | models.Q(current__status=Status.FAILED)
        return self.filter(with_a_failure, answered=models.F("asked"))

    def under_way(self) -> models.QuerySet["Preview"]:
        """Those that are queued or building."""
        is_unbuilt = models.Q(current=None) | models.Q(current__status=Status.BUILDING)
        is_queued = models.Q(answered__lt=models.F("asked"))
        return self.filter(is_queued | (is_unbuilt & models.Q(stored_failure__isnull=True)))


class _WithoutChoices(_Previews):
    def get_queryset(self) -> models.QuerySet["Preview"]:
        return super().get_queryset().filter(choice_of=None)


class Preview(models.Model):
    """A pull request at its true head, a branch or tag, a shared draft, or a choice.

    A choice is a pull request at a commit, or with a code PR, that a visitor named. It has an id and
    addresses of its own, so nobody else is shown it. Its revisions and its review are the pull request's.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="previews")
    pr = models.PositiveIntegerField(null=True, blank=True)  # None for a change that is no pull request
    token = models.CharField(max_length=20, blank=True, db_index=True)  # stands for `pr` in that case
    refs = models.TextField(blank=True, default="", db_default="")  # a RefRange, for a branch or tag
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
            ),
            models.UniqueConstraint(
                fields=["project", "refs"], condition=~models.Q(refs=""), name="one_preview_per_refs"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.project} #{self.pr}"

    def get_absolute_url(self) -> str:
        if self.refs:
            return main_path("previews:branch", self.project.slug, self.refs.replace("/", "~"))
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
    def is_fetched(self) -> bool:
        """Whether it comes from the repository, so that anyone may ask for it. A shared draft does not."""
        return self.pr is not None or bool(self.refs)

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
        if self.project.code_of_id:
            return f"{self.project.name.rpartition('/')[2]}#{self.pr}"
        return f"#{self.pr}" if self.pr else self.refs or say("Draft")

    @property
    def site_name(self) -> str:
        if self.pr is None:
            return f"preview-{'branch' if self.refs else 'shared'}-{self.token}"
        start = f"preview-{self.project.code_name}" if self.project.code_of_id else "preview"
        return f"{start}-pr-{self.pr}" + (f"-{self._choice_name}" if self.choice_of_id else "")

    @property
    def site_path(self) -> str:
        return main_path("site:page", self.project.docs.slug, self.site_name, "")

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
        return self.is_fetched and self.current_id is None and not self.stored_failure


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
    # Where the head and the base are commits of the code repository: "docs", the commit whose pages are
    # shown, and "undescribed", the changed APIs that none of them describes.
    code_change = models.JSONField(null=True, blank=True)
    chosen_code_pr = models.PositiveIntegerField(default=0)  # a visitor's, in place of the one that it names
    approved_by = models.CharField(max_length=150, blank=True)  # the reviewer who allowed its code to run
    created_at = models.DateTimeField(default=timezone.now)
    base_moved_at = models.DateTimeField(null=True, blank=True)  # when it last came to show other edits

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
        if change := self.code_change:
            more = tuple(change["undescribed"])
            return replace(ref, commit=change["docs"], pr=None, code_against=self.base, more_apis=more)
        if self.overlay:
            return replace(ref, commit=self.base, files=tuple(sorted(self.overlay["files"].items())))
        if ref.engine_identity:
            return replace(ref, commit=self.head, base=self.base, approved=bool(self.approved_by))
        return replace(ref, commit=self.head)

    @property
    def base_ref(self) -> SiteRef:
        if self.code_change:
            return replace(self.site_ref, code_commit=self.base, code_against=self.head)
        return replace(self.site_ref, commit=self.base, files=(), approved=False)

    @property
    def site_path(self) -> str:
        """The preview's own address while this is its current revision."""
        preview = self.preview
        name = preview.site_name
        if preview.current_id != self.pk:
            name += f"-{choice_name(self.head[:12], self.chosen_code_pr)}"
        return main_path("site:page", preview.project.docs.slug, name, "")

    @property
    def is_outdated(self) -> bool:
        return self.head != self.preview.newest_head

    def has_moved_since(self, time: datetime) -> bool:
        return self.base_moved_at is not None and time < self.base_moved_at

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
        elsewhere: dict[str, dict[str, object]] = {}  # several pages may show one included file or catalog
        for path, found in self.pages.values_list("path", "stored_findings"):
            own = None if path.endswith(".po") else path
            of_pages += (each for each in found if each["path"] == own)
            elsewhere |= {repr(each): each for each in found if each["path"] != own}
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
    def docname(self) -> str:
        return self.address.partition("/")[2].removesuffix(".html")

    @property
    def docname_in_catalog(self) -> str:
        """What tells it from the other pages of its path. Empty unless that is a gettext catalog."""
        return self.docname if self.path.endswith(".po") else ""

    @property
    def change(self) -> Change:
        return Change(self.path, ChangeKind(self.kind), self.base_path or None, self.docname_in_catalog)
