"""Let a page that computes for long give way to quick ones."""

import os
import select
import time
from contextlib import suppress
from pathlib import Path

_QUICK_CPU_SECONDS = 0.25  # several times what a typical page takes
_LOOK_EVERY_MILLISECONDS = 100


class Priority:
    """Of one child. It can only fall, so a child whose priority is `lowered` serves no further page."""

    def __init__(self, process_id: int, niceness: int) -> None:
        self._process_id = process_id
        self._niceness = niceness
        self._cpu_at_start: float | None = None
        self._started = time.monotonic()
        self._in_background = os.nice(0) >= niceness
        self.lowered = False

    def _cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self._process_id}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def start_page(self) -> None:
        self._cpu_at_start, self._started = None, time.monotonic()

    def _review(self) -> None:
        used = self._cpu_seconds()
        if self._cpu_at_start is None:  # read only now, so that a quick page costs nothing
            self._cpu_at_start = used
        elif used - self._cpu_at_start > _QUICK_CPU_SECONDS:
            os.setpriority(os.PRIO_PROCESS, self._process_id, self._niceness)
            self.lowered = True

    def wait_for(self, replies: "select.poll", deadline: float) -> bool:
        """Whether the child has something to say by then. It is watched meanwhile."""
        with suppress(OSError):  # it has died, which reading from it will tell
            while not (self.lowered or self._in_background) and time.monotonic() < deadline:
                if time.monotonic() - self._started > _LOOK_EVERY_MILLISECONDS / 1000:
                    self._review()
                if replies.poll(_LOOK_EVERY_MILLISECONDS):
                    return True
        return bool(replies.poll(1000 * max(deadline - time.monotonic(), 0)))
