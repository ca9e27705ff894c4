"""A child that is forked while a change is still being fetched, and so has seen nothing of any."""

import threading
from contextlib import suppress

from builder.engines.project.children import ChildProcess
from builder.engines.project.parents import ParentProcess

_SECONDS_KEPT = 10


class Spare:
    """One parent's. It refers to the parent only while it holds a child, so that the parent can be let go."""

    def __init__(self) -> None:
        self._child: ChildProcess | None = None
        self._lock = threading.Lock()

    def prepare(self, parent: ParentProcess) -> None:
        with self._lock, suppress(OSError):  # the change meets the same trouble, and deals with it
            if self._child is None and parent.can_fork:
                self._child = ChildProcess(parent)
                timer = threading.Timer(_SECONDS_KEPT, self._dismiss, [self._child])
                timer.daemon = True
                timer.start()

    def _dismiss(self, child: ChildProcess) -> None:
        with self._lock:
            if self._child is not child:
                return
            self._child = None
        child.close()

    def child_of(self, parent: ParentProcess) -> ChildProcess:
        """The spare, or else a new one."""
        with self._lock:
            if self._child and self._child.is_waiting:
                child, self._child = self._child, None
                return child
        return ChildProcess(parent)
