"""Keep a few processes running, and leave none behind."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field

logger = logging.getLogger(__name__)
_PR_SET_PDEATHSIG = 1
_SECONDS_BETWEEN_STARTS = 2
_SECONDS_TO_STOP = 3


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@dataclass
class Service:
    arguments: list[str]  # of the `galley` command
    descriptors: tuple[int, ...] = ()
    _process: subprocess.Popen[bytes] | None = field(default=None, init=False)
    _started_at: float = field(default=float("-inf"), init=False)

    def keep_running(self) -> None:
        if self._process and self._process.poll() is None:
            return
        if time.monotonic() - self._started_at < _SECONDS_BETWEEN_STARTS:
            return
        if self._process:
            logger.warning("galley %s stopped, and is being started again", " ".join(self.arguments[:2]))
            self.signal(signal.SIGKILL)
        self._started_at = time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "webapp.cli", *self.arguments],
            stdin=subprocess.DEVNULL,
            pass_fds=self.descriptors,
            process_group=0,  # Ctrl-C reaches the supervisor alone, which stops the rest in order
            preexec_fn=_die_with_parent,
        )

    def signal(self, number: int) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)

    def wait(self, deadline: float) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(deadline - time.monotonic(), 0))
            self.signal(signal.SIGKILL)
            self._process.wait()


def stop(services: list[Service]) -> None:
    """Work that is cut short is still in the database, and is taken up at the next start."""
    for service in services:
        service.signal(signal.SIGTERM)
    deadline = time.monotonic() + _SECONDS_TO_STOP
    for service in services:
        service.wait(deadline)
