"""Running uv to fill one environment. Packages' build code runs meanwhile, so uv is confined."""

import os
import shlex
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from uv import find_uv_bin

from builder.core.errors import OperatorError
from builder.core.messages import Message
from builder.engines.project.confinement import plain_variables
from builder.engines.project.interpreters import Interpreter
from builder.engines.project.package_index import package_index
from builder.engines.project.requirements import InstallStep, Requirements
from builder.sandbox.policy import Policy, Secrets
from builder.sandbox.process_tree import AGENT_FOLDER, ProcessTree
from builder.sandbox.system_calls import ProcessRole
from builder.sources.remote import without_credentials

_STEP_SECONDS = 3600
_LINE_BYTES = 4096
_LINES_IN_A_FAILURE = 12

# Called with the step under way: once with no line as it starts, and then with each line of its log.
Progress = Callable[[Message, str | None], None]


@dataclass(frozen=True)
class Folders:
    environment: Path
    checkout: Path
    home: Path
    cache: Path


class Installer:
    def __init__(
        self,
        interpreter: Interpreter,
        folders: Folders,
        readable: Sequence[Path],
        secrets: Secrets,
        progress: Progress,
    ) -> None:
        self._interpreter, self._folders, self._progress = interpreter, folders, progress
        self._uv, self._python = find_uv_bin(), folders.environment / "bin/python"
        self._index = package_index(folders.home)
        self._variables = plain_variables(self._python, folders.home) | self._index.variables
        self._variables |= {
            "UV_CACHE_DIR": str(folders.cache),
            "UV_PYTHON_DOWNLOADS": "never",
            "NO_COLOR": "1",
        }
        self._policy = Policy(
            ProcessRole.INSTALLER,
            [Path(self._uv), AGENT_FOLDER, *interpreter.folders, *self._index.readable, *readable],
            [folders.environment, folders.checkout, folders.home, folders.cache],
            secrets=secrets,
        )

    def _run(self, step: Message, arguments: Sequence[str], cwd: Path) -> None:
        self._progress(step, None)
        last_lines: deque[str] = deque(maxlen=_LINES_IN_A_FAILURE)
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as log:
            with os.fdopen(writing, "wb") as output:
                command = [self._uv, *arguments]
                tree = ProcessTree(command, self._policy, variables=self._variables, cwd=cwd, output=output)
            # What build code leaves running would keep the log open.
            ending = threading.Thread(target=tree.finish, args=[_STEP_SECONDS])
            ending.start()
            try:
                while data := log.readline(_LINE_BYTES):
                    last_lines.append(without_credentials(data.decode(errors="replace")).rstrip())
                    self._progress(step, last_lines[-1])
            except BaseException:
                tree.process.kill()
                raise
            finally:
                ending.join()
        if tree.process.returncode:
            raise OperatorError(
                "environment-failed",
                Message(
                    "This step failed: {step}. Correct the project's requirements or this machine's package "
                    "index, or make an environment yourself and give its interpreter with --python.\n{log}",
                    step=step,
                    log="\n".join(last_lines),
                ),
            )

    def _install(self, step: InstallStep, pins: Path | None) -> None:
        shown = without_credentials(shlex.join(each for each in step.arguments if each != "--"))
        name = Message("Installing {requirements}", requirements=shown)
        # Not editable, since the checkout is thrown away. The agent imports the branch's own files first.
        command = ["pip", "install", "--python", str(self._python), "--no-editable", "--compile-bytecode"]
        command += self._index.options
        cwd = self._folders.checkout / step.folder
        if pins:
            try:
                return self._run(name, [*command, "--constraints", str(pins), *step.arguments], cwd)
            except OperatorError:  # the lock may be for another Python
                name = Message("Installing {requirements} without the lock file", requirements=shown)
        return self._run(name, [*command, *step.arguments], cwd)

    def install(self, needs: Requirements) -> None:
        pins = self._folders.home / "locked.txt" if needs.pins else None
        if pins:
            pins.write_text("\n".join(needs.pins))
        version = ".".join(map(str, self._interpreter.version))
        venv = ["venv", "--no-project", "--allow-existing", "--python", str(self._interpreter.executable)]
        name = Message("Making an environment with Python {version}", version=version)
        self._run(name, [*venv, str(self._folders.environment)], self._folders.home)
        for step in needs.steps:
            try:
                self._install(step, pins)
            except OperatorError:
                if not step.optional:
                    raise
                self._progress(
                    Message("Going on without {requirements}", requirements=step.arguments[-1]), None
                )
