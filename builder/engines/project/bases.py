"""Find or make the build that serves a base, for one site."""

from collections.abc import Collection
from functools import cache, partial
from pathlib import Path

from builder.core.locking import locked
from builder.engines.cache import digest
from builder.engines.project.builds import Build, Builds, Record
from builder.engines.project.checkouts import differing
from builder.engines.project.forks import Fork
from builder.engines.project.interpreters import Environment
from builder.engines.project.parents import Launch, ParentProcess
from builder.engines.project.pool import Pool
from builder.engines.project.site_conf import BuildFailed, BuildProgress
from builder.sandbox.process_tree import AGENT_FOLDER
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot

# Each child reads the pages in which its base differs from the build. Past this, a new build is cheaper.
_MOST_PAGES_BEHIND = 8
_MOST_FILES_BEHIND = 200


@cache
def agent_version() -> str:
    return digest(b"".join(map(Path.read_bytes, sorted(AGENT_FOLDER.glob("*.py")))))


def code_of(build: Build) -> set[str]:
    """The files and folders that a parent has loaded for good, so that a child cannot replace them."""
    report = build.record.report
    return {*report.modules, *report.setup_files, *report.theme_folders}


def _serves(build: Build, base: Snapshot, exactly: bool) -> bool:
    paths, report = differing(build.record.files, base.files), build.record.report
    if exactly or len(paths) > _MOST_FILES_BEHIND:
        return not paths
    folders = tuple(f"{each}/" for each in report.theme_folders)
    if not paths.isdisjoint(code_of(build)) or any(path.startswith(folders) for path in paths):
        return False
    return len(paths & {each.path for each in report.documents.values()}) <= _MOST_PAGES_BEHIND


class Bases:
    def __init__(self, folder: Path, launch: Launch, pool: Pool, repository: Repository | None) -> None:
        self.site_conf = launch.site_conf
        self._builds = Builds(folder / launch.site_conf.name)
        self._launch, self._pool, self._repository = launch, pool, repository
        self._followed: Path | None = None

    def _nearest_first(self, base: Snapshot, is_approved: bool = False) -> list[Build]:
        builds = [
            each
            for each in self._builds.finished()
            if each.record.agent_version == agent_version()
            if not each.record.is_approved or (is_approved and each.record.files == base.files)
        ]
        return sorted(builds, key=lambda each: len(differing(each.record.files, base.files)))

    def last_good(self, base: Snapshot) -> Build | None:
        return next(iter(self._nearest_first(base)), None)

    def has_build_for(self, base: Snapshot, is_approved: bool, requirements: Collection[str]) -> bool:
        """`requirements` are the files that the environment is made from."""
        return any(
            _serves(each, base, exactly=False)
            and all(each.record.files.get(path) == base.files.get(path) for path in requirements)
            for each in self._nearest_first(base, is_approved)
        )

    def build_for(self, base: Snapshot, environment: Environment, exactly: bool, is_approved: bool) -> Build:
        """Raises BuildFailed."""

        def search() -> tuple[Build | None, Build | None]:
            alike = [
                each
                for each in self._nearest_first(base, is_approved)
                if each.record.environment.identity == environment.identity
            ]
            return next((each for each in alike if _serves(each, base, exactly)), None), next(
                iter(alike), None
            )

        build, seed = search()
        if build is None:
            with locked(self._builds.building_lock):
                build, seed = search()  # another process may have made it meanwhile
                build = build or self._make(base, environment, seed, is_approved)
                self._builds.prune()
        if exactly:
            if self._followed and self._followed != build.folder:
                self._pool.let_go(self._followed)  # the branch has moved on
            self._followed = build.folder
        build.note_use()
        return build

    def _make(self, base: Snapshot, environment: Environment, seed: Build | None, is_approved: bool) -> Build:
        self._builds.prune()
        build = self._builds.new()
        build.log.touch()
        self._launch.on_progress(BuildProgress("checkout", build.log))
        build.fill(base, seed, self._repository)
        before = seed.record.files if seed else base.files
        changed = sorted(differing(before, base.files))
        changes = {"changed": changed, "come_or_gone": sorted(before.keys() ^ base.files.keys())}
        with self._pool.parent(
            build.folder, partial(ParentProcess, self._launch, build, environment, changes)
        ) as parent:
            build.finish(Record(dict(base.files), environment, parent.report, agent_version(), is_approved))
        self.warm_up(build)
        return build

    def _start(self, build: Build) -> ParentProcess:
        try:
            return ParentProcess(self._launch, build, build.record.environment)
        except BuildFailed:
            build.discard()  # it loaded once, so it or its environment is damaged, and is made again
            raise

    def warm_up(self, build: Build) -> None:
        with self._pool.parent(build.folder, partial(self._start, build)):
            pass

    def fork(self, build: Build, snapshot: Snapshot, text_only: frozenset[str]) -> Fork:
        return Fork(self._pool, build, partial(self._start, build), snapshot, text_only)
