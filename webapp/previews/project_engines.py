"""A trusted project's engine in a worker. It is set up, and follows the branch, in a thread of its own."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.storage import FileSystemStorage, storages
from django.db import connection
from django.dispatch import Signal
from django.utils import timezone

from builder.core.errors import Failure, GalleyError, OperatorError
from builder.core.messages import Message, sentences
from builder.core.notices import Notice
from builder.engines import Warm
from builder.pipeline import BuildFailed, Pool, SetUpProgress, TrustedEngine
from builder.profiles import Profile
from builder.sandbox import Secrets, remove_folder
from builder.site import Site
from builder.sources import Mirror, Snapshot
from webapp.failures import INTERNAL_FAILURE, storage_failure
from webapp.jobs.models import failure_to_json
from webapp.previews.models import Project, SetUp

# Sent with `project_id` when the previews that waited for a first build can go on, or must fail.
set_up_ended = Signal()

logger = logging.getLogger(__name__)
_SECONDS_BETWEEN_REPORTS = 0.5
_SECONDS_A_JOB_WAITS = 15
_RETRIED_AFTER = timedelta(minutes=5)
_LOG_LINES = 400
_REDIS_PORT, _POSTGRESQL_PORT = 6379, 5432


@cache
def _pool() -> Pool:
    return Pool(settings.WARM_PROJECTS, settings.WARM_PROJECTS_BYTES)


def galleys_secrets(*more_paths: Path) -> Secrets:
    paths, ports = [settings.DATA_DIR, *more_paths], []
    if isinstance(storage := storages["default"], FileSystemStorage):
        paths.append(Path(storage.location))
    database: dict[str, Any] = settings.DATABASES["default"]
    if "sqlite" in database["ENGINE"]:
        paths.append(Path(database["NAME"]))
    else:
        ports.append(int(database.get("PORT") or _POSTGRESQL_PORT))
    if settings.REDIS_URL:
        ports.append(urlsplit(settings.REDIS_URL).port or _REDIS_PORT)
    return Secrets(tuple(each.resolve() for each in paths), tuple(ports))


def _folder(project: Project) -> Path:
    return settings.CACHE_DIR / "projects" / f"{project.pk}-{project.engine_identity}"


def remove_outdated_builds(project_id: int) -> None:
    """Those made under an earlier trust, with their environments."""
    folders = set((settings.CACHE_DIR / "projects").glob(f"{project_id}-*"))
    for folder in folders - {_folder(Project.objects.get(pk=project_id))}:
        remove_folder(folder)


class HostedEngine:
    """An `Engine` that keeps the `SetUp` row up to date, and makes no job wait long for a first build."""

    def __init__(
        self, project: Project, profile: Profile, mirror: Mirror, snapshot_of: Callable[[str], Snapshot]
    ) -> None:
        assert project.trust
        self._project_id, self._mirror, self._snapshot_of = project.pk, mirror, snapshot_of
        self._row = SetUp.objects.filter(project=project.pk, identity=project.engine_identity)
        self._folder = _folder(project).resolve()
        self._engine = TrustedEngine(
            self._folder,
            profile,
            project.trust,
            mirror,
            limits=settings.LIMITS,
            secrets=galleys_secrets(),
            pool=_pool(),
            on_progress=self._report,
        )
        self.approve, self.is_built = self._engine.approve, self._engine.is_built
        self._built = threading.Event()
        self._lock = threading.Lock()
        self._wanted: str | None = None  # the commit to follow next
        self._thread: threading.Thread | None = None
        self._lines: deque[str] = deque(maxlen=_LOG_LINES)
        self._sphinx_output = ""
        self._progress: SetUpProgress | None = None
        self._reported = 0.0

    def is_ready_for(self, head: str) -> bool:
        """If not, set-up is under way and `set_up_ended` will be sent. Raises why it has just failed."""
        if self._built.is_set():
            return True
        state = self._row.defer("log").first()
        if state is None:
            raise OperatorError("renderer-failed", Message("The project's settings have just changed."))
        if state.built_head:
            self._built.set()
            return True
        is_recent = state.head == head and timezone.now() - state.changed_at < _RETRIED_AFTER
        if (failure := state.failure) and is_recent and not self._thread:
            raise OperatorError(failure.code, failure.message)
        if not self._thread:
            self.follow(head)
        return False

    def open(self, base: Snapshot) -> Warm:
        deadline = time.monotonic() + _SECONDS_A_JOB_WAITS
        while not self._built.is_set() and not self.is_ready_for(self._mirror.default_head()[1]):
            if time.monotonic() > deadline:
                raise OperatorError(
                    "setting-up", Message("The project is being built for the first time. Try again shortly.")
                )
            self._built.wait(1)
        return self._engine.open(base)

    def expect_change(self) -> None:
        _pool().expect_change(self._folder)

    def notices_of(self, site: Site) -> list[Notice]:
        failure = site.base and self._engine.open(site.base).failure
        if not failure:
            return []
        stood_in = Message("The base commit could not be built, so the last good build stands in for it.")
        return [Notice("base-not-built", sentences(stood_in, failure.failure.message))]

    def follow(self, head: str) -> None:
        """Returns at once, and from then on the `SetUp` row says that work is under way."""
        with self._lock:
            self._wanted = head
            if not self._thread:
                self._store(stored_step=Message("Starting").stored())
                self._thread = threading.Thread(target=self._keep_following, daemon=True)
                self._thread.start()

    def close(self) -> None:
        with self._lock:
            self._wanted = None
        self._engine.close()

    def _keep_following(self) -> None:
        was_built = True
        try:
            while True:
                with self._lock:
                    head, self._wanted = self._wanted, None
                    if head is None:
                        self._thread = None
                        break
                try:
                    was_built &= self._row.exclude(built_head="").exists()
                    self._catch_up(head)
                except Exception:  # the database is away; the next preview or push starts it again
                    logger.exception("Project %s could not follow its branch", self._project_id)
            if not was_built:
                set_up_ended.send_robust(None, project_id=self._project_id)
        finally:
            connection.close()

    def _catch_up(self, head: str) -> None:
        self._lines.clear()
        self._sphinx_output, self._progress = "", None
        self._store(head=head, stored_step=Message("Starting").stored(), stored_failure=None)
        ended: dict[str, object] = {}
        failure: Failure | None = None
        try:
            warm = self._engine.follow(self._snapshot_of(head))
            ended["built_head"] = head
            if warm.failure:  # an earlier build serves
                raise warm.failure
        except GalleyError as error:
            failure = error.failure
            if isinstance(error, BuildFailed):
                self._sphinx_output, self._progress = error.log, None
        except Exception as error:
            logger.exception("Project %s could not be set up", self._project_id)
            failure = storage_failure(error) if isinstance(error, OSError) else INTERNAL_FAILURE
        if log := self._log():  # loading a saved build tells nothing, so the log of its making stays
            ended["log"] = log
        self._store(stored_step=None, stored_failure=failure and failure_to_json(failure), **ended)
        if "built_head" in ended:
            self._built.set()

    def _log(self) -> str:
        if self._progress:
            self._sphinx_output = self._progress.sphinx_output() or self._sphinx_output
        text = "\n".join([*self._lines, self._sphinx_output]).strip()
        return text.replace("\0", "").encode(errors="replace").decode()

    def _report(self, progress: SetUpProgress) -> None:
        if threading.current_thread() is not self._thread:
            return  # a job is building an older base, or an approved commit
        self._progress = progress
        if progress.log is None:
            self._lines.append(progress.step.en if progress.line is None else progress.line.rstrip()[:1000])
        starts_a_step = progress.line is None and progress.log is None
        if starts_a_step or time.monotonic() - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            self._store(stored_step=progress.step.stored(), log=self._log())

    def _store(self, **fields: object) -> None:
        self._row.update(changed_at=timezone.now(), **fields)
