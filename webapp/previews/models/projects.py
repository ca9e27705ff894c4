"""A repository of docs, and what workers have found out about it."""

import re
from functools import cache, cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone
from pydantic import TypeAdapter

from builder.core.errors import Failure, OperatorError
from builder.core.messages import Message
from builder.languages import Language
from builder.pipeline import Trust
from builder.profiles import ApiSettings, Profile, load_profile
from builder.site import LayoutSummary, Site, summarise
from builder.sources import Snapshot
from webapp.jobs.models import failure_from_json
from webapp.previews import example
from webapp.previews.github_addresses import github_of
from webapp.previews.models.names import main_path
from webapp.previews.site_ref import SiteRef

LAYOUT = TypeAdapter(LayoutSummary)


@cache
def _layout_before_a_fetch(profile: str) -> LayoutSummary | None:
    """None unless the profile names all its languages. If it is broken, the first build says so."""
    try:
        loaded = load_profile(example.locate(profile))
    except OperatorError:
        return None
    return None if loaded.finds_languages else summarise(Site(Snapshot(), loaded))


@cache
def _api_of(profile: str) -> ApiSettings:
    try:
        return load_profile(example.locate(profile)).api
    except OperatorError:
        return ApiSettings()


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    repo = models.TextField()
    profile = models.TextField()
    api_source = models.TextField(default="none")
    code_repo = models.TextField(blank=True)
    # Where `repo` holds only gettext catalogs: the repository and the branch that they translate.
    source_repo = models.TextField(blank=True, default="", db_default="")
    source_branch = models.TextField(blank=True, default="", db_default="")
    github_repo = models.CharField(max_length=200, blank=True)  # owner/name
    # The `github_url` that it had when its address was changed, if it had fetched a private repository.
    earlier_github_url = models.TextField(blank=True)

    # Set on the project that stands for another's code repository. It has previews, and no pages of its own.
    code_of = models.OneToOneField("self", models.CASCADE, null=True, blank=True, related_name="+")
    # Whether an admin lets Galley write to its pull requests.
    code_connected = models.BooleanField(default=False, db_default=False)
    # Whether the code repository itself is private. `private` is also set while only its docs are.
    code_private = models.BooleanField(default=False, db_default=False)

    # Set while the operator trusts the code on its branches. Each new trust has a new identity.
    engine_identity = models.CharField(max_length=20, blank=True)
    python = models.TextField(blank=True)
    conf = models.TextField(blank=True)

    # What workers found.
    private = models.BooleanField(default=False)  # GitHub keeps its repository from strangers
    privacy_checked_at = models.DateTimeField(null=True, blank=True)
    branch = models.TextField(blank=True)
    head = models.CharField(max_length=64, blank=True)
    source_head = models.CharField(max_length=64, blank=True, default="", db_default="")
    fetched_at = models.DateTimeField(null=True, blank=True)
    fetch_progress = models.CharField(max_length=200, blank=True)
    api_identity = models.CharField(max_length=200, blank=True)
    api_notice = models.JSONField(null=True, blank=True)  # a Message, while there is no API source
    stored_layout = models.JSONField(null=True, blank=True)  # a LayoutSummary of the default branch

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.slug

    @property
    def docs(self) -> "Project":
        """The project whose pages it shows: itself, unless it stands for a code repository."""
        return self.code_of or self

    @property
    def has_private_repo(self) -> bool:
        return self.code_private if self.code_of_id else self.private

    @property
    def api(self) -> ApiSettings:
        return _api_of(self.profile)

    @property
    def has_code_prs(self) -> bool:
        """A trusted project's API pages are its own Sphinx's, which reads no other repository."""
        return bool(self.code_repo and self.api.package and not self.engine_identity)

    @property
    def code_name(self) -> str:
        """Its package, as a host name can have it."""
        return re.sub("[^a-z0-9]", "", self.api.package.lower()) or "code"

    @cached_property
    def _usual_layout(self) -> LayoutSummary:
        return _layout_before_a_fetch(self.profile) or summarise(Site(Snapshot(), Profile(self.profile)))

    @property
    def layout(self) -> LayoutSummary:
        stored = self.docs.stored_layout
        return LAYOUT.validate_python(stored) if stored else self._usual_layout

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
        return bool(self.docs.stored_layout or _layout_before_a_fetch(self.profile))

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
        if self.code_of:
            return self.code_of.site_ref
        return SiteRef(
            self.pk,
            self.head,
            api_identity=self.api_identity,
            engine_identity=self.engine_identity,
            source_commit=self.source_head,
        )

    @property
    def site_path(self) -> str:
        return main_path("site:page", self.docs.slug, "latest", "")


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
