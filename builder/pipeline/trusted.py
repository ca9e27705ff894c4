"""The engine of a trusted repository, which finds conf.py and an environment for each base by itself."""

import posixpath
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakSet

from builder.core.errors import GalleyError, OperatorError
from builder.core.limits import Limits
from builder.core.messages import Message, comma_list, sentences
from builder.engines.project.checkouts import submodules_left_out
from builder.engines.project.confinement import require_confinement
from builder.engines.project.engine import ProjectEngine, ProjectWarm
from builder.engines.project.environments import Environments
from builder.engines.project.interpreters import Environment, given_environment
from builder.engines.project.pool import Pool
from builder.engines.project.requirements import read_apidoc_runs, read_requirements
from builder.engines.project.site_conf import BuildProgress, SiteConf
from builder.languages import language_named
from builder.profiles import Profile
from builder.sandbox.policy import Secrets
from builder.site.conf_files import conf_paths, find_conf_files
from builder.site.conf_values import conf_values
from builder.site.layout import Layout
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot

_LANGUAGE_FOLDER = re.compile(r"[A-Za-z]{2}(?:[_-][A-Za-z]{2,4}){0,2}")
_LOG_BYTES = 64_000
# With its source, a project then fits a pool of the usual size. More are built as each is wanted.
_MOST_TRANSLATIONS_FOLLOWED = 3
_MOST_SUBMODULES_NAMED = 10
_MAY_LACK_FILES = ("no-conf", "environment-failed", "build-failed")


def _name_submodules(error: OperatorError | None, snapshot: Snapshot) -> None:
    """Ahead of the error's own advice, which cannot help if a submodule is what it lacks."""
    if error and error.failure.code in _MAY_LACK_FILES and (paths := submodules_left_out(snapshot)):
        note = Message(
            "Galley does not check out submodules, so these were left out: {paths}. "
            "If the documentation needs one, commit its files or install it as a package.",
            paths=comma_list(paths[:_MOST_SUBMODULES_NAMED]),
        )
        if note.en not in error.failure.message.en:  # the engine keeps an error, and raises it again
            error.failure = replace(error.failure, message=sentences(note, error.failure.message))
            error.args = (error.failure.message.en,)


@contextmanager
def _naming_submodules(snapshot: Snapshot) -> Iterator[None]:
    try:
        yield
    except OperatorError as error:
        _name_submodules(error, snapshot)
        raise


@dataclass(frozen=True)
class Trust:
    """What an operator says on trusting a repository. What is left empty, Galley finds or makes."""

    python: str = ""
    conf: str = ""

    def check(self, snapshot: Snapshot | None = None) -> None:
        """Raises OperatorError for what can be seen to be wrong without running the repository's code."""
        require_confinement()
        if self.python:
            given_environment(Path(self.python))
        if snapshot:
            with _naming_submodules(snapshot):
                find_conf_files(snapshot, self.conf)

    def fitted(self, profile: Profile) -> Profile:
        """The profile, looking for pages beside the conf.py that was named before it looks anywhere else."""
        if not self.conf or "" not in profile.roots:
            return profile
        conf = next(path for path in conf_paths(self.conf) if posixpath.basename(path) == "conf.py")
        parts = conf.split("/")[:-1]
        root = takewhile(lambda part: not (_LANGUAGE_FOLDER.fullmatch(part) and language_named(part)), parts)
        return replace(profile, roots=(conf, *filter(None, ["/".join(root)]), *profile.roots))


class SetUpProgress(NamedTuple):
    step: Message
    line: str | None = None  # one more of the installer's log
    log: Path | None = None  # Sphinx's output so far

    def sphinx_output(self) -> str:
        """Its end. The project's code can write to the file, so it may be of any size or kind."""
        if self.log is None or self.log.is_symlink() or not self.log.is_file():
            return ""
        try:
            with self.log.open("rb") as file:
                file.seek(max(file.seek(0, 2) - _LOG_BYTES, 0))
                return file.read(_LOG_BYTES).decode(errors="replace")
        except OSError:  # a failed build's folder is removed
            return ""


def _step_of(progress: BuildProgress) -> Message:
    if progress.step == "read" and progress.page:
        return Message("Reading the page {page}", page=progress.page[:200])
    return {
        "checkout": Message("Checking out the branch"),
        "configure": Message("Running conf.py"),
        "read": Message("Reading the pages"),
    }.get(progress.step, Message("Saving the build"))


def _language_in(snapshot: Snapshot, conf: str) -> str | None:
    text = snapshot.read(conf, Limits().page_bytes).decode(errors="replace")
    return conf_values(text).texts.get("language")


def site_confs(snapshot: Snapshot, profile: Profile, given_conf: str = "") -> dict[str, SiteConf]:
    """How each language is built, the source language first. Those that share a folder share its build."""
    confs, layout = find_conf_files(snapshot, given_conf), Layout(profile, snapshot)
    sites: dict[str, SiteConf] = {}
    folders: set[str] = set()
    for language in layout.languages:
        if (folder := layout.folder(language.code)) in folders:
            continue
        folders.add(folder)
        above = [each for each in confs if folder.startswith(each.removesuffix("conf.py"))]
        conf = max(above, key=len, default=confs[0])
        is_beside = conf == f"{folder}conf.py"
        has_others = len(layout.written_codes) > 1 and not layout.is_one_site
        is_shared = not is_beside and len(confs) == 1 and has_others
        # Left to itself, such a conf.py would translate the source language's pages too.
        locales = {each.language.locale for each in layout.catalog_editions}
        names_a_translation = locales and _language_in(snapshot, conf) in locales
        overrides = {"language": language.locale} if is_shared or names_a_translation else {}
        source = None if is_beside else folder.rstrip("/")
        sites[language.code] = SiteConf(conf, source, overrides, apidoc_runs=read_apidoc_runs(snapshot, conf))
    return sites


class TrustedEngine:
    """Safe to share between threads. It runs nothing until a base is opened or followed."""

    def __init__(
        self,
        folder: Path,
        profile: Profile,
        trust: Trust,
        repository: Repository,
        *,
        limits: Limits,
        secrets: Secrets,
        pool: Pool | None = None,
        on_progress: Callable[[SetUpProgress], None] = lambda progress: None,
    ) -> None:
        self._profile, self._trust, self._repository = profile, trust, repository
        self._on_progress = on_progress
        self._environments = Environments(folder / "environments", secrets)
        self._given_environment = cache(given_environment)
        self._new_engine = partial(
            ProjectEngine,
            folder / "builds",
            limits=limits,
            repository=repository,
            secrets=secrets,
            pool=pool or Pool(),
            on_progress=lambda progress: on_progress(SetUpProgress(_step_of(progress), log=progress.log)),
            open_other=self.open,
        )
        self._engines: dict[str, ProjectEngine] = {}  # one more whenever conf.py moves or a language comes
        self._engine_of: WeakKeyDictionary[Snapshot, ProjectEngine] = WeakKeyDictionary()
        self._followed: ProjectEngine | None = None
        self._approved: WeakSet[Snapshot] = WeakSet()
        self._lock = threading.Lock()

    def _environment_source(self, conf: str) -> Callable[[Snapshot, bool], Environment]:
        if self._trust.python:
            return lambda _base, _approved: self._given_environment(Path(self._trust.python))
        return self._environments.source(
            conf, self._repository, lambda step, line: self._on_progress(SetUpProgress(step, line))
        )

    def _engine(self, base: Snapshot) -> ProjectEngine:
        if base not in self._engine_of:
            given = self._trust.conf
            if base in self._approved and not any(map(base.files.__contains__, conf_paths(given))):
                given = ""  # the commit moves it
            sites = site_confs(base, self._profile, given)
            with self._lock:
                if (key := repr(sites)) not in self._engines:
                    conf = next(iter(sites.values())).conf
                    self._engines[key] = self._new_engine(sites, self._environment_source(conf))
                self._engine_of[base] = self._engines[key]
        return self._engine_of[base]

    def approve(self, head: Snapshot) -> Snapshot:
        """A copy of a pull request's commit to base its site on, so that its own code runs."""
        approved = replace(head)
        self._approved.add(approved)
        return approved

    def open(self, base: Snapshot) -> ProjectWarm:
        approved = base in self._approved
        try:
            engine = self._engine(base)
        except OperatorError:  # this commit has no conf.py, so the last good state serves
            if approved or not self._followed:
                raise
            engine = self._followed
        with _naming_submodules(base):
            return engine.open(base, approved=approved)

    def is_built(self, base: Snapshot) -> bool:
        """Whether `open` will be quick, since it has no environment to make and no site to read."""
        try:
            engine = self._engine(base)
            conf = next(iter(engine.bases.values())).site_conf.conf
            requirements = () if self._trust.python else read_requirements(base, conf).files
        except GalleyError:
            return True  # it fails at once, or another build stands in
        return engine.is_built(base, base in self._approved, requirements)

    def follow(self, tip: Snapshot) -> ProjectWarm:
        """Catch up with a branch. What failed before is tried again."""
        self._environments.forget_failures()
        self._given_environment.cache_clear()  # the operator may have installed what was missing
        with _naming_submodules(tip):
            engine = self._engine(tip)
            warm = engine.follow(tip)
        _name_submodules(warm.failure, tip)
        self._followed = engine
        translations = Layout(self._profile, tip).catalog_editions
        for edition in translations if len(translations) <= _MOST_TRANSLATIONS_FOLLOWED else ():
            with suppress(OperatorError):  # the previews that need this language say why it fails
                bases, build = warm.build_translated(edition, exactly=True)
                bases.warm_up(build)
        return warm

    def close(self) -> None:
        for engine in list(self._engines.values()):
            engine.close()
