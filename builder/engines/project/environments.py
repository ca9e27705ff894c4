"""The environments that Galley makes for a project, one for each state of its requirements."""

import hashlib
import json
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from packaging.specifiers import SpecifierSet
from pydantic import TypeAdapter

from builder.core.errors import Failure, GalleyError, OperatorError
from builder.core.locking import locked
from builder.engines.project import checkouts
from builder.engines.project.confinement import require_confinement
from builder.engines.project.installing import Folders, Installer, Progress
from builder.engines.project.interpreters import Environment, Interpreter, choose_interpreter
from builder.engines.project.requirements import Requirements, read_requirements
from builder.sandbox.policy import Secrets
from builder.sandbox.watch import remove_folder
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot

_RETRY_SECONDS = 600  # the index may only have been down
_NEWER_PYTHON = re.compile(r"(?:satisfy|requires) Python ?(>=3\.[0-9]+)")  # as uv words it
_ALWAYS_KEPT, _KEPT_SECONDS = 3, 24 * 3600
_ENVIRONMENT, _FAILURE = TypeAdapter(Environment), TypeAdapter(Failure)

# Writes the snapshot into a new folder, with as much of .git as build code may ask for a version.
CheckOut = Callable[[Path], None]


def _silently(step: object, line: str | None) -> None:
    pass


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:16]


def _key(needs: Requirements, snapshot: Snapshot) -> str:
    return _digest(needs.steps, [(path, snapshot.files[path]) for path in sorted(needs.files)])


def _install_with_a_fitting_python(
    needs: Requirements, install: Callable[[Interpreter], None]
) -> Interpreter:
    """The tools for a project's docs often need a newer Python than the project itself does."""
    interpreter = choose_interpreter(*needs.pythons)
    try:
        install(interpreter)
    except OperatorError as error:
        asked = _NEWER_PYTHON.search(" ".join(error.failure.message.en.split()))
        newer = choose_interpreter(SpecifierSet(asked[1])) if asked else interpreter
        if newer.version <= interpreter.version:
            raise
        install(interpreter := newer)
    return interpreter


class Environments:
    """Of one project. Build code can write in `KEY/`, so what Galley relies on is kept beside it."""

    def __init__(self, folder: Path, secrets: Secrets) -> None:
        self._folder, self._secrets = folder, secrets
        self._lock, self._last_good = folder / "lock", folder / "last-good"

    def _made(self, key: str) -> Environment | None:
        record = self._folder / f"{key}.json"
        with suppress(OSError, ValueError):
            environment = _ENVIRONMENT.validate_json(record.read_bytes())
            if environment.python.is_relative_to(self._folder) and environment.python.exists():
                record.touch()
                return environment
        return None

    def last_good(self) -> Environment | None:
        return self._made(self._last_good.read_text()) if self._last_good.exists() else None

    def forget_failures(self) -> None:
        """So that the next call tries again at once."""
        for record in self._folder.glob("*.failed"):
            record.unlink(missing_ok=True)

    def _write(self, file: Path, data: bytes) -> None:
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as unfinished:
            unfinished.write(data)
        Path(unfinished.name).replace(file)

    def _remove_unused(self) -> None:
        self.last_good()  # counts as a use
        records = sorted(self._folder.glob("*.json"), key=lambda each: -each.stat().st_mtime)
        for record in [*records[_ALWAYS_KEPT:], *self._folder.glob("*.failed")]:
            if time.time() - record.stat().st_mtime > _KEPT_SECONDS:
                record.unlink()
                if record.suffix == ".json":
                    remove_folder(record.with_suffix(""))

    def _make(
        self,
        key: str,
        needs: Requirements,
        check_out: CheckOut,
        readable: Sequence[Path],
        progress: Progress,
        shared_cache: bool,
    ) -> Environment:
        require_confinement()
        failed, scratch, target = (self._folder / name for name in (f"{key}.failed", "scratch", key))
        with locked(self._lock):
            if environment := self._made(key):
                return environment
            if failed.exists() and time.time() - failed.stat().st_mtime < _RETRY_SECONDS:
                failure = _FAILURE.validate_json(failed.read_bytes())
                raise OperatorError(failure.code, failure.message)
            cache = (self._folder if shared_cache else scratch) / "cache"
            folders = Folders(target, scratch / "checkout", scratch / "home", cache)

            def install(interpreter: Interpreter) -> None:
                for left_over in (scratch, target):
                    remove_folder(left_over)
                for folder in (target, folders.home, cache):
                    folder.mkdir(parents=True, exist_ok=True)
                check_out(folders.checkout)
                Installer(interpreter, folders, readable, self._secrets, progress).install(needs)

            try:
                interpreter = _install_with_a_fitting_python(needs, install)
            except OperatorError as error:
                remove_folder(target)
                self._write(failed, _FAILURE.dump_json(error.failure))
                raise
            finally:
                remove_folder(scratch)
            identity = _digest(key, time.time())  # requirements that name no version may give others now
            environment = Environment(target / "bin/python", identity, (target, *interpreter.folders))
            self._write(self._folder / f"{key}.json", _ENVIRONMENT.dump_json(environment))
            self._remove_unused()
            return environment

    def ready(
        self,
        snapshot: Snapshot,
        conf: str,
        check_out: CheckOut,
        readable: Sequence[Path] = (),
        progress: Progress = _silently,
    ) -> Environment:
        """For one of the repository's own branches.

        It waits while another worker installs. If this one cannot be made, the last good one stands in with
        `failure` set, and only if there is none does the call raise.
        """
        try:
            needs = read_requirements(snapshot, conf)
            key = _key(needs, snapshot)
            environment = self._made(key) or self._make(key, needs, check_out, readable, progress, True)
        except GalleyError as error:
            if earlier := self.last_good():
                return replace(earlier, failure=error.failure)
            raise
        self._write(self._last_good, key.encode())
        return environment

    def for_approved(
        self,
        snapshot: Snapshot,
        conf: str,
        check_out: CheckOut,
        readable: Sequence[Path] = (),
        progress: Progress = _silently,
    ) -> Environment:
        """For a commit that a reviewer has allowed. Nothing that its build code writes serves another."""
        needs = read_requirements(snapshot, conf)
        own_key = _digest("approved", conf, sorted(snapshot.files.items()))
        made = self._made(_key(needs, snapshot)) or self._made(own_key)
        return made or self._make(own_key, needs, check_out, readable, progress, False)

    def source(
        self, conf: str, repository: Repository | None = None, progress: Progress = _silently
    ) -> Callable[[Snapshot, bool], Environment]:
        """What the engine asks for the environment of a base, or of an approved commit."""
        readable = [checkouts.objects_folder(repository)] if repository else []

        def environment_for(snapshot: Snapshot, approved: bool = False) -> Environment:
            check_out = partial(checkouts.check_out, snapshot, repository=repository)
            make = self.for_approved if approved else self.ready
            return make(snapshot, conf, check_out, readable, progress)

        return environment_for
