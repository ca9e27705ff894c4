"""A stand-in for `multiprocessing.Manager`, which extensions use only in case Sphinx is run with `-j`.

The real one serves pickles on a socket. Confinement forbids that, and a child could not reach it.
"""

from __future__ import annotations

import multiprocessing
import multiprocessing.dummy
import queue
from contextlib import AbstractContextManager
from typing import Any


class _Queue(queue.Queue[Any]):
    def __reduce__(self) -> tuple[Any, ...]:
        """It may be saved with the environment. A manager's queue does not outlive its build either."""
        return _Queue, (self.maxsize,)


class _Manager(AbstractContextManager["_Manager"]):
    Queue = _Queue

    def __getattr__(self, name: str) -> Any:
        return getattr(multiprocessing.dummy, name)

    def __exit__(self, *_error: object) -> None:
        """There is no process to end."""


def keep_managers_in_process() -> None:
    setattr(multiprocessing, "Manager", _Manager)  # noqa: B010 (mypy refuses the assignment)
