"""The worker's hold on a parent: a process in the project's Python that keeps one build loaded."""

import os
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from builder.core.errors import OperatorError
from builder.core.limits import Limits
from builder.core.locking import locked
from builder.core.messages import Message, verbatim
from builder.engines.project.builds import Build
from builder.engines.project.confinement import start_parent
from builder.engines.project.interpreters import Environment
from builder.engines.project.protocol import BuildReport, ParentMessage
from builder.engines.project.site_conf import BuildFailed, BuildProgress, SiteConf
from builder.sandbox.frames import socket_pair
from builder.sandbox.policy import Secrets
from builder.sandbox.process_tree import AGENT_FOLDER
from builder.sandbox.watch import remove_folder
from galley_agent import wire

_BUILD_SECONDS = 2 * 3600
_FORK_SECONDS = 120


@dataclass(frozen=True)
class Launch:
    """What all parents of one site are started with."""

    site_conf: SiteConf
    limits: Limits
    secrets: Secrets
    readable: Sequence[Path]
    on_progress: Callable[[BuildProgress], None]


class ParentProcess:
    def __init__(
        self,
        launch: Launch,
        build: Build,
        environment: Environment,
        changes: dict[str, list[str]] | None = None,
    ) -> None:
        """Returns when the site is read. `changes` tell how an unfinished build differs from its seed."""
        self.build, self.limits = build, launch.limits
        self._lock = threading.Lock()
        build.jobs.mkdir(exist_ok=True)
        self.jobs = Path(tempfile.mkdtemp(dir=build.jobs))
        self._control, theirs = socket_pair()
        # conf.py may generate files, so two processes must not run it in one checkout at once.
        with locked(build.starting_lock):
            with theirs, build.log.open("ab") as log:
                self.tree = start_parent(
                    environment,
                    ["-u", str(AGENT_FOLDER / "__main__.py")],
                    folder=build.folder,
                    jobs=self.jobs,
                    readable=launch.readable,
                    cwd=(build.checkout / launch.site_conf.conf).parent,
                    control=theirs,
                    log=log,
                    secrets=launch.secrets,
                )
            setup: dict[str, Any] = {
                "folder": str(build.folder),
                "is_complete": changes is None,
                "changed": [],
                "come_or_gone": [],
            }
            try:
                setup |= launch.site_conf.as_json() | (changes or {})
                self.report = self._follow(launch, setup, environment.python)
            except BaseException:
                self.close()
                raise

    def _receive(self) -> ParentMessage:
        return ParentMessage.model_validate_json(wire.receive(self._control))

    def _follow(self, launch: Launch, setup: dict[str, Any], python: Path) -> BuildReport:
        progress = BuildProgress("configure", self.build.log)
        deadline = time.monotonic() + _BUILD_SECONDS
        try:
            wire.send(self._control, setup)
            while True:
                self._control.settimeout(max(deadline - time.monotonic(), 0.001))
                message = self._receive()
                if message.ready:
                    self.is_spent = message.is_spent
                    return message.ready
                if message.lacks_sphinx:
                    cause = Message(
                        "Sphinx is not installed for {python}. Install the documentation's requirements "
                        "there, or name another Python with --python.",
                        python=str(python),
                    )
                    raise OperatorError("bad-python", cause)
                if message.old_sphinx:
                    cause = Message(
                        "The project has Sphinx {version}, and --trust needs {oldest} or later. Raise its "
                        "requirement, or name another Python with --python.",
                        version=message.old_sphinx[:40],
                        oldest=wire.OLDEST_SPHINX,
                    )
                    raise OperatorError("bad-python", cause)
                if message.error:
                    raise BuildFailed(launch.site_conf, progress, verbatim(str(message.error)))
                progress = BuildProgress(message.step, self.build.log, message.page)
                launch.on_progress(progress)
        except TimeoutError as error:
            cause = Message("It was stopped at the limit of {seconds} s.", seconds=_BUILD_SECONDS)
            raise BuildFailed(launch.site_conf, progress, cause) from error
        except (ConnectionError, ValueError) as error:
            cause = Message("The project's Python stopped unexpectedly; the log may have the cause.")
            raise BuildFailed(launch.site_conf, progress, cause) from error

    @property
    def can_fork(self) -> bool:
        return self.tree.process.poll() is None and not self.is_spent

    @property
    def memory_bytes(self) -> int:
        with suppress(OSError):
            pages = Path(f"/proc/{self.tree.pid}/statm").read_text().split()[1]
            return int(pages) * os.sysconf("SC_PAGE_SIZE")
        return 0

    def fork(self, job: Path, connection: socket.socket) -> int:
        """The child's process id. Raises OSError if the parent has gone."""
        name = os.fsencode(job).ljust(wire.FOLDER_NAME_BYTES, b"/")
        with self._lock:
            try:
                self._control.settimeout(_FORK_SECONDS)
                socket.send_fds(self._control, [name], [connection.fileno()])
                return self._receive().process_id
            except OSError:
                self.close()  # or its late answer would be taken for the next one
                raise

    def close(self) -> None:
        self.tree.kill()
        self._control.close()
        remove_folder(self.jobs)
