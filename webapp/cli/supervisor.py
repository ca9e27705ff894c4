"""Keep a few processes running, and leave none behind.

They are forked and not started afresh, so that they share the memory and the seconds that imports take.
"""

import ctypes
import logging
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess

logger = logging.getLogger(__name__)
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PR_SET_PDEATHSIG = 1
_SECONDS_BETWEEN_STARTS = 2
_SECONDS_TO_STOP = 3


class Service:
    def __init__(self, name: str, run: Callable[[], None]) -> None:
        self._name = name
        self._run = run
        self._process: BaseProcess | None = None
        self._started_at = float("-inf")

    def _become(self) -> None:
        os.setpgid(0, 0)  # Ctrl-C reaches the supervisor alone, which stops the rest in order
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        self._run()

    def keep_running(self) -> None:
        if self._process and self._process.is_alive():
            return
        if time.monotonic() - self._started_at < _SECONDS_BETWEEN_STARTS:
            return
        if self._process:
            logger.warning("The %s stopped, and is being started again", self._name)
            self.signal(signal.SIGKILL)
        self._started_at = time.monotonic()
        self._process = multiprocessing.get_context("fork").Process(target=self._become, name=self._name)
        self._process.start()

    def signal(self, number: int) -> None:
        if self._process and self._process.pid:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)

    def wait(self, deadline: float) -> None:
        if self._process:
            self._process.join(max(deadline - time.monotonic(), 0))
            self.signal(signal.SIGKILL)
            self._process.kill()
            self._process.join()


def stop(services: list[Service]) -> None:
    """Work that is cut short is still in the database, and is taken up at the next start."""
    for service in services:
        service.signal(signal.SIGTERM)
    deadline = time.monotonic() + _SECONDS_TO_STOP
    for service in services:
        service.wait(deadline)
