"""Open a base with the project's own Sphinx, and fork it for each change."""

import json
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Self, TypeVar
from weakref import WeakKeyDictionary

from builder.core.errors import OperatorError
from builder.core.limits import Limits
from builder.engines.cache import digest, engine_version
from builder.engines.project.bases import Bases, agent_version, code_of
from builder.engines.project.builds import Build
from builder.engines.project.checkouts import objects_folder
from builder.engines.project.confinement import require_confinement
from builder.engines.project.forks import Fork
from builder.engines.project.interpreters import Environment
from builder.engines.project.parents import Launch
from builder.engines.project.policy import Usable, usable_files
from builder.engines.project.pool import Pool
from builder.engines.project.session import ProjectSession
from builder.engines.project.site_conf import BuildFailed, BuildProgress, SiteConf
from builder.sandbox.policy import Secrets
from builder.site.detection import Edition
from builder.site.site import Site
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot

_BASES_KEPT = 8
_SESSIONS_KEPT = 16
_RETRY_SECONDS = 300  # what failed is not tried again sooner, unless the branch is followed anew
Kept = TypeVar("Kept")

_digests: WeakKeyDictionary[Snapshot, str] = WeakKeyDictionary()


def _digest_of(snapshot: Snapshot) -> str:
    if snapshot not in _digests:
        _digests[snapshot] = digest(json.dumps(snapshot.files, sort_keys=True).encode())
    return _digests[snapshot]


class _Recent(OrderedDict[object, Kept]):
    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size
        self._lock = threading.Lock()

    def recall(self, key: object) -> Kept | None:
        with self._lock:
            if key in self:
                self.move_to_end(key)
            return self.get(key)

    def keep(self, key: object, value: Kept) -> Kept:
        with self._lock:
            self[key] = value
            self.move_to_end(key)
            if len(self) > self._size:
                self.popitem(last=False)
        return value


class ProjectWarm:
    """`failure` is why the base, or its environment, could not be built. The last good one serves instead."""

    def __init__(
        self,
        engine: "ProjectEngine",
        base: Snapshot,
        builds: Mapping[str, Build],
        failure: OperatorError | None,
        approved: bool,
    ) -> None:
        self._approved = approved
        self._translated: dict[Bases, Build] = {}
        self.base, self.builds, self.failure = base, builds, failure
        self._engine = engine
        self._opened = time.monotonic()
        self._forking = threading.Lock()
        parts = [engine_version(), agent_version(), _digest_of(base), str(bool(failure))]
        for language, build in builds.items():
            parts += [language, build.folder.parent.name, build.record.environment.identity]
        self.version = digest(" ".join(parts).encode())

    @property
    def is_current(self) -> bool:
        is_due = self.failure is not None and time.monotonic() - self._opened > _RETRY_SECONDS
        return not is_due and all(build.exists for build in self.builds.values())

    @contextmanager
    def fork(self, site: Site) -> Iterator[ProjectSession]:
        yield self.session(site.snapshot, site.layout.catalog_editions)

    def session(self, head: Snapshot, translations: tuple[Edition, ...] = ()) -> ProjectSession:
        """The same for equal files, so that they share a child and the pages that it has written."""
        key = (self, _digest_of(head), translations)
        with self._forking:
            session, made = self._engine.sessions.recall(key) or (None, 0.0)
            is_due = time.monotonic() - made > _RETRY_SECONDS
            if session is None or (is_due and any(fork.was_unlucky for fork in session.every_fork)):
                session = self._new_session(head, translations)
                self._engine.sessions.keep(key, (session, time.monotonic()))
            return session

    def build_translated(self, edition: Edition, exactly: bool = False) -> tuple[Bases, Build]:
        """The base in a language that has catalogs. A project may have dozens, so each waits to be wanted."""
        bases = self._engine.bases_of_translation(edition)
        build = self._translated.get(bases)
        if exactly or build is None or not build.exists:
            environment = next(iter(self.builds.values())).record.environment
            # Where the base cannot be built, the source language's build is an earlier one too.
            build = bases.last_good(self.base) if self.failure else None
            build = build or bases.build_for(self.base, environment, exactly, self._approved)
            self._translated[bases] = build
        return bases, build

    def _translated_fork(self, edition: Edition, usable: Usable) -> Fork:
        bases, build = self.build_translated(edition)
        return bases.fork(build, usable.snapshot, usable.text_only)

    def _new_session(self, head: Snapshot, translations: Sequence[Edition]) -> ProjectSession:
        translated: dict[str, Callable[[], Fork]] = {}
        engine, forks, left_out = self._engine, dict[str, Fork](), set[str]()
        for language, build in self.builds.items():
            bases = engine.bases[language]
            conf, code = bases.site_conf.conf, code_of(build) - build.record.report.prose_files
            usable = usable_files(self.base, head, conf, code, engine.limits, build.record.environment)
            if not forks:  # the source language, whose pages the catalogs translate
                translated = {
                    e.language.code: partial(self._translated_fork, e, usable) for e in translations
                }
            forks[language] = bases.fork(build, usable.snapshot, usable.text_only)
            left_out.update(usable.left_out)

        def unused() -> list[str]:
            unread = (path for fork in forks.values() for path in fork.unread_files)
            return sorted(left_out | {p for p in unread if head.files.get(p) != self.base.files.get(p)})

        return ProjectSession(forks, unused, engine.limits, self._session_of_base, translated)

    def _session_of_base(self, base: Site) -> ProjectSession:
        assert base.base, "only a site that is based on a commit can be rendered"
        is_own = _digest_of(base.base) == _digest_of(self.base)
        warm = self if is_own else self._engine.open_other(base.base)
        return warm.session(base.snapshot, base.layout.catalog_editions)


class ProjectEngine:
    """Safe to share between threads. Processes that are given the same `folder` share its builds.

    `sites` has one for each language, the default first. `repository` holds the commits of the
    snapshots, so that conf.py can run git. `environment_for` is told whether a base is `approved`.
    `open_other` opens the base that an approved commit is compared with, which may have other `sites`.
    """

    def __init__(
        self,
        folder: Path,
        sites: Mapping[str, SiteConf],
        environment_for: Callable[[Snapshot, bool], Environment],
        *,
        limits: Limits = Limits(),  # noqa: B008 (frozen)
        repository: Repository | None = None,
        secrets: Secrets = Secrets(),  # noqa: B008 (frozen)
        pool: Pool | None = None,
        on_progress: Callable[[BuildProgress], None] = lambda progress: None,
        open_other: Callable[[Snapshot], ProjectWarm] | None = None,
    ) -> None:
        require_confinement()
        self.limits, self.pool = limits, pool or Pool()
        self.open_other = open_other or self.open
        self._folder, self._environment_for = folder.resolve(), environment_for
        readable = [objects_folder(repository)] if repository else []
        launch = partial(Launch, limits=limits, secrets=secrets, readable=readable, on_progress=on_progress)
        self._new_bases = lambda site_conf: Bases(self._folder, launch(site_conf), self.pool, repository)
        self.bases = {language: self._new_bases(site_conf) for language, site_conf in sites.items()}
        self._translated_bases: dict[str, Bases] = {}
        self.sessions: _Recent[tuple[ProjectSession, float]] = _Recent(_SESSIONS_KEPT)
        self._warm: _Recent[ProjectWarm] = _Recent(_BASES_KEPT)
        self._failed: _Recent[tuple[OperatorError, float]] = _Recent(_BASES_KEPT)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        for session, _ in list(self.sessions.values()):
            for fork in session.every_fork:
                fork.release_child()
        self.pool.let_go(self._folder)

    def bases_of_translation(self, edition: Edition) -> Bases:
        site_conf = next(iter(self.bases.values())).site_conf.translated(edition)
        return self._translated_bases.setdefault(site_conf.name, self._new_bases(site_conf))

    def open(self, base: Snapshot, *, approved: bool = False) -> ProjectWarm:
        """Uses a build that runs the same code and is a few pages off, if there is one.

        With `approved`, `base` is a pull request's commit whose code a reviewer has allowed to run. What
        is built from it serves no other. Raises OperatorError if it fails and no earlier build can serve.
        """
        key = (_digest_of(base), approved)
        if (warm := self._warm.recall(key)) and warm.is_current:
            return warm
        error, when = self._failed.recall(key) or (None, 0.0)
        if error and time.monotonic() - when < _RETRY_SECONDS:
            raise error
        return self._open(base, exactly=False, approved=approved)

    def is_built(self, base: Snapshot, approved: bool, requirements: Collection[str]) -> bool:
        """Whether `open` will be quick. `requirements` are the files that the environment is made from."""
        if (warm := self._warm.recall((_digest_of(base), approved))) and warm.is_current:
            return True
        return all(each.has_build_for(base, approved, requirements) for each in self.bases.values())

    def follow(self, tip: Snapshot) -> ProjectWarm:
        """Catch up with a branch and have its parents running, so that changes to it are quickest."""
        warm = self._open(tip, exactly=True, approved=False)
        self._failed.clear()  # there is now a build to stand in for those bases
        try:
            for language, build in warm.builds.items():
                self.bases[language].warm_up(build)
        except BuildFailed:  # what was saved is damaged, and has been discarded
            return self._open(tip, exactly=True, approved=False)
        return warm

    def _open(self, base: Snapshot, exactly: bool, approved: bool) -> ProjectWarm:
        key = (_digest_of(base), approved)
        builds, failure = {}, None
        environment_for = cache(self._environment_for)
        for language, bases in self.bases.items():
            try:
                environment = environment_for(base, approved)
                builds[language] = bases.build_for(base, environment, exactly, approved)
                if stale := environment.failure:
                    failure = OperatorError(stale.code, stale.message)
            except OperatorError as error:
                if approved or not (last_good := bases.last_good(base)):
                    self._failed.keep(key, (error, time.monotonic()))
                    raise
                builds[language], failure = last_good, error
        known = self._warm.recall(key)
        if known and not (failure or known.failure) and _folders(known.builds) == _folders(builds):
            return known
        return self._warm.keep(key, ProjectWarm(self, base, builds, failure, approved))


def _folders(builds: Mapping[str, Build]) -> list[Path]:
    return [build.folder for build in builds.values()]
