"""What a worker keeps warm for each project: its git mirror, pipeline, API source and recent sites."""

import threading
import time
from collections import OrderedDict
from dataclasses import replace
from functools import cache, lru_cache
from weakref import WeakValueDictionary

from django.conf import settings
from django.dispatch import Signal
from django.utils import timezone

from builder.pipeline import Pipeline
from builder.profiles import load_profile
from builder.site import ApiSource, ScanStore, Site, open_code_pr, summarise
from builder.sources import Change, GitError, Mirror, Snapshot, is_local
from webapp.celery import app
from webapp.jobs.models import INTERACTIVE
from webapp.previews import example
from webapp.previews.api_keeper import ApiKeeper
from webapp.previews.api_keeper import api_source_changed as api_source_changed
from webapp.previews.models import LAYOUT, Blob, Project, Revision
from webapp.previews.privacy import is_undetermined
from webapp.previews.project_engines import HostedEngine
from webapp.previews.remotes import code_remote, docs_remote, source_branch
from webapp.previews.site_ref import SiteRef
from webapp.storage import COMMITS, OUTCOMES

branch_moved = Signal()  # with `project_id` and `head`; sent for trusted projects, and maybe for no move

_SITES_KEPT = 12
_SPARE_CHILDREN = 1  # the default project has more
_SECONDS_BETWEEN_REPORTS = 0.5


@cache
def _pipeline(profile: str) -> Pipeline:
    pipeline = Pipeline(load_profile(profile), settings.LIMITS, OUTCOMES)
    if app.conf.get("galley_queue") == INTERACTIVE:
        pipeline.keep_spares(_SPARE_CHILDREN)
    return pipeline


class LoadedProject:
    def __init__(self, project: Project) -> None:
        self.profile = project.load_profile()
        docs = docs_remote(project)
        self.mirror = Mirror(docs.url, settings.CACHE_DIR, settings.FETCH_SECONDS, docs.token)
        self.mirror.recover = lambda commit: self.require(commit, self._pull_request_of(commit))
        self.sources = source_branch(project)
        self.engine = (
            HostedEngine(project, self.profile, self.mirror, self.snapshot) if project.trust else None
        )
        self.pipeline = (
            Pipeline(self.profile, settings.LIMITS, OUTCOMES, self.engine)
            if self.engine
            else _pipeline(example.locate(project.profile))
        )
        self._branch_point = lru_cache(_SITES_KEPT)(self._find_branch_point)
        self._approved = lru_cache(_SITES_KEPT)(self.engine.approve) if self.engine else None
        self.code_repo = code_remote(project)
        self._pull_requests: dict[str, int] = {}  # of the commits that were opened here
        self._kept_head = ""
        self._may_be_anothers = is_undetermined(project)
        self._row = Project.objects.filter(pk=project.pk)
        self._project_id = project.pk
        self._scans = ScanStore(settings.LIMITS.page_bytes)
        self._sites: OrderedDict[SiteRef, Site] = OrderedDict()
        self._opening = threading.Lock()
        self._being_opened: WeakValueDictionary[SiteRef, threading.Lock] = WeakValueDictionary()
        self._api_keeper = ApiKeeper(project, self.profile)
        threading.Thread(target=self._prepare_api, daemon=True).start()

    def _prepare_api(self) -> None:
        self._api_keeper.keep_up_to_date()

    @property
    def api(self) -> ApiSource:
        return self._api_keeper.source

    @property
    def at_hand(self) -> bool:
        """Whether the repository can be read without a long download."""
        if self._may_be_anothers:  # a private project of the same repository may have made the mirror
            project = self._row.get()
            self._may_be_anothers = not project.head and is_undetermined(project)
        return (self.mirror.exists and not self._may_be_anothers) or is_local(self.mirror.remote)

    def clone(self) -> None:
        if self.mirror.exists:
            return
        reported = 0.0

        def report(line: str) -> None:
            nonlocal reported
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                self._row.update(fetch_progress=line[:200])

        try:
            self.mirror.ensure(report)
        finally:
            self._row.update(fetch_progress="")

    def note_default_branch(self) -> str:
        branch, head = self.mirror.default_head()
        source_head = self.sources.tip() if self.sources else ""
        self._row.update(branch=branch, head=head, source_head=source_head, fetched_at=timezone.now())
        if head != self._kept_head:  # drafts start from it, and a branch too can be force-pushed
            self.mirror.keep(head)
            self._kept_head = head
            if self.profile.finds_languages:
                self.note_layout(head)
        if self.engine:
            branch_moved.send(None, project_id=self._project_id, head=head)
        return head

    def snapshot(self, commit: str, source_commit: str = "") -> Snapshot:
        """With the pages that it translates, if those have a repository of their own."""
        own = self.mirror.snapshot(commit)
        return self.sources.under(own, source_commit) if self.sources else own

    def changes(self, base: str, head: str) -> list[Change]:
        """Only catalogs count in a repository of catalogs. Its README is not the sources' README."""
        changes = self.mirror.changes(base, head)
        return [each for each in changes if each.path.endswith(".po")] if self.sources else changes

    def find_blob(self, blob: str, limit: int) -> bytes | None:
        data = self.mirror.find_blob(blob, limit)
        return self.sources.mirror.find_blob(blob, limit) if data is None and self.sources else data

    def note_layout(self, head: str) -> None:
        """For the pages that show a project's languages and have no site at hand."""
        summary = summarise(Site(self.snapshot(head), self.profile))
        self._row.update(stored_layout=LAYOUT.dump_python(summary, mode="json"))

    @property
    def must_wait_for_set_up(self) -> bool:
        """Whether a trusted project's first build is under way. If so, `set_up_ended` will be sent.

        Raises OperatorError if that build has failed.
        """
        return bool(
            self.engine and not self.engine.is_ready_for(self._kept_head or self.note_default_branch())
        )

    def is_built(self, *refs: SiteRef) -> bool:
        """Whether a trusted project's Sphinx can show these sites without building a commit first."""
        if not self.engine or settings.WORKING_TREE:  # there, nobody else waits for the worker
            return True
        return all(self.engine.is_built(base) for ref in refs if (base := self.site(ref).base))

    def _find_branch_point(self, commit: str) -> str:
        _, tip = self.mirror.default_head()
        return self.mirror.merge_base(commit, tip) or tip

    def site(self, ref: SiteRef) -> Site:
        """Open the site that `ref` names.

        For a trusted project, it also carries the commit whose code is run.
        """
        if ref.more_apis:
            whole = self.site(replace(ref, more_apis=()))
            return whole.kept(ref.more_apis, lambda: whole.with_apis(ref.more_apis))
        plain = replace(ref, engine_identity="", base="", approved=False)
        if self._approved is None:
            return self._site(plain)
        if not ref.commit:  # a paste, before the first fetch
            self.clone()
            plain = replace(plain, commit=self.note_default_branch())
        site = self._site(plain)
        if settings.WORKING_TREE and not ref.files:  # the user's own code, which needs no approval
            return site.based_on(site.snapshot)
        if ref.approved and not ref.files:
            return site.based_on(self._approved(site.snapshot))
        base = ref.base or self._branch_point(plain.commit)
        return site.based_on(self._site(replace(plain, commit=base, files=())).snapshot)

    def close(self) -> None:
        """For when its settings have changed. Only a trusted project has processes of its own."""
        if self.engine:
            self.engine.close()
            self.pipeline.close()

    def _site(self, ref: SiteRef) -> Site:
        self._api_keeper.catch_up(ref.api_identity)
        if ref.files:
            contents = dict(Blob.objects.filter(pk__in=[blob for _, blob in ref.files if blob]).values_list())
            files = {path: bytes(contents[blob]) if blob else None for path, blob in ref.files}
            return self._site(replace(ref, files=())).overlaid(files)
        # Pull requests with one base share its site.
        pr, ref = ref.pr, replace(ref, api_identity=self.api.identity, pr=None)
        if not ref.commit:
            return Site(Snapshot(), self.profile, self.api, settings.LIMITS)
        if self.sources and not ref.source_commit:
            ref = replace(ref, source_commit=self.sources.tip())
        with self._opening:
            turn = self._being_opened.setdefault(ref, threading.Lock())
        with turn:  # the steps of a build start together, and each would scan the same pages
            return self._site_of_commit(ref, pr)

    def _site_of_commit(self, ref: SiteRef, pr: int | None) -> Site:
        with self._opening:
            if ref in self._sites:
                self._sites.move_to_end(ref)
                return self._sites[ref]
            # The base is opened just before its head, and most bases are near one another.
            similar = next(reversed(self._sites.items()), None)
        if pr:
            self._pull_requests[ref.commit] = pr
        self.clone()
        try:
            snapshot = self._snapshot(ref, similar)
        except GitError:
            self.require(ref.commit, pr)  # says why, if the commit is gone
            snapshot = self._snapshot(ref, None)
        api = self._api_of(ref)
        if similar:
            site = similar[1].derived(snapshot, api)
        else:
            site = Site(snapshot, self.profile, api, settings.LIMITS, self._scans)
        with self._opening:
            site = self._sites.setdefault(ref, site)
            if len(self._sites) > _SITES_KEPT:
                self._sites.popitem(last=False)
        return site

    def _snapshot(self, ref: SiteRef, similar: tuple[SiteRef, Site] | None) -> Snapshot:
        if similar is None or self.sources:
            return self.snapshot(ref.commit, ref.source_commit)
        return self.mirror.snapshot_near(ref.commit, similar[0].commit, similar[1].snapshot)

    def _pull_request_of(self, commit: str) -> int | None:
        built = Revision.objects.filter(preview__project=self._project_id, head=commit)
        return self._pull_requests.get(commit) or built.values_list("preview__pr", flat=True).first()

    def require(self, commit: str, pr: int | None) -> None:
        """Make sure that the mirror has a commit.

        Another machine may have fetched it, or the cache been lost.
        """
        self.clone()
        if not self.mirror.find_commit(commit) and (pack := COMMITS.get(commit)):
            self.mirror.unpack(commit, pack)
        self.mirror.require(commit, pr)

    def _api_of(self, ref: SiteRef) -> ApiSource:
        if ref.code_pr is None:
            return self.api
        return open_code_pr(
            self.code_repo,
            ref.code_pr,
            ref.code_commit,
            self.profile,
            settings.CACHE_DIR,
            self.api,
            ref.code_against,
        )


_loaded_projects: dict[tuple[object, ...], LoadedProject] = {}
_lock = threading.RLock()


def load_project(project: Project | int) -> LoadedProject:
    """By its id, or by a row that was read just now."""
    if isinstance(project, int):
        project = Project.objects.get(pk=project)
    project_id = project.pk
    if project.code_of_id:
        return load_project(project.code_of_id)
    key = (
        project_id,
        project.repo,
        project.profile,
        project.api_source,
        project.code_repo,
        project.source_repo,
        project.source_branch,
        project.engine_identity,
    )
    for name in (project.repo, project.code_repo):
        example.locate(name)  # its repositories are in the cache too, and are made again if damaged
    with _lock:
        if key not in _loaded_projects:
            if not Project.objects.filter(pk=project_id, engine_identity=project.engine_identity).exists():
                return load_project(project_id)  # its trust changed just now, and the new engine must stay
            for outdated in [each for each in _loaded_projects if each[0] == project_id and each[-1]]:
                _loaded_projects.pop(outdated).close()
            _loaded_projects[key] = LoadedProject(project)
        return _loaded_projects[key]
