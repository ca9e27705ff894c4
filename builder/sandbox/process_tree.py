"""Starting a program under a policy, and ending it with everything that it started."""

import fcntl
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import galley_agent
from builder.sandbox.policy import Policy

AGENT_FOLDER = Path(galley_agent.__file__).parent
_DYING_SECONDS = 10  # a process that waits for a dead disk cannot be hurried

Stream = int | IO[bytes] | socket.socket


class Process(NamedTuple):
    id: int
    parent: int
    session: int
    threads: int
    running: bool
    is_still: bool  # stopped or dead


def process_ids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]  # noqa: PTH208


def describe(process_id: int) -> Process | None:
    try:
        fields = Path(f"/proc/{process_id}/stat").read_bytes().rpartition(b")")[2].split()
        threads = int(fields[17])
    except (OSError, IndexError):
        return None
    # A process whose first thread has ended looks like a zombie while its other threads go on.
    running = fields[0] not in b"ZX" or threads > 1
    return Process(
        process_id, int(fields[1]), int(fields[3]), threads, running, fields[0] == b"T" or not running
    )


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _DYING_SECONDS
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.002)


class KillSwitch:
    """Kills a process group when it is closed, and so also when Galley itself is killed.

    It is a pipe, each end of which the kernel reports to the group, with SIGKILL, when the other closes.
    Unlike `killpg`, that cannot hit a later group that was given the same number.
    """

    def __init__(self, group: int) -> None:
        self._ends = list(os.pipe())
        self._lock = threading.Lock()
        with suppress(ProcessLookupError):
            for end in self._ends:
                fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(end, fcntl.F_SETOWN, -group)
                fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)

    def close(self) -> None:
        with self._lock:
            if self._ends:
                os.write(self._ends[1], b"\0")  # reported too, and a fork of Galley's may hold the ends open
            while self._ends:
                os.close(self._ends.pop())


class ProcessTree:
    """A confined program in a session of its own, and its descendants."""

    def __init__(
        self,
        command: Sequence[str],
        policy: Policy,
        *,
        variables: Mapping[str, str],
        cwd: Path,
        stdin: Stream = subprocess.DEVNULL,
        output: Stream,
    ) -> None:
        with tempfile.TemporaryFile() as file:
            file.write(json.dumps(policy.as_json()).encode())
            file.seek(0)
            launcher = [sys.executable, "-I", "-S", str(AGENT_FOLDER / "lockdown.py"), str(file.fileno())]
            self.process = subprocess.Popen(
                [*launcher, *command],
                cwd=cwd,
                env=variables,
                stdin=stdin,  # type: ignore[arg-type]
                stdout=output,  # type: ignore[arg-type]
                stderr=subprocess.STDOUT,
                pass_fds=[file.fileno()],
                start_new_session=True,
            )
        self.pid = self.process.pid
        self._switch = KillSwitch(self.pid)
        self._killed = False

    def _kill_descendants(self) -> bool:
        """Whether none was left. Orphans are handed to the program itself, so it must go last."""
        processes = [each for each in map(describe, process_ids()) if each and each.running]
        family = {self.pid} | {each.id for each in processes if each.session == self.pid}
        while born := {each.id for each in processes if each.parent in family} - family:
            family |= born
        for process_id in family - {self.pid}:
            with suppress(ProcessLookupError):
                os.kill(process_id, signal.SIGKILL)
        return family == {self.pid}

    def kill(self) -> None:
        if self._killed:
            return
        self._killed = True
        self.process.send_signal(signal.SIGSTOP)
        # Once the program has been waited for, its number may be another's.
        if self.process.returncode is None or describe(self.pid) is None:
            wait_until(self._kill_descendants)
        self._switch.close()
        self.process.kill()
        self.process.wait()

    def finish(self, seconds: float) -> None:
        """Waits for the program to end, for at most `seconds`, and kills what is left."""
        deadline = threading.Timer(seconds, self.process.kill)
        deadline.start()
        try:
            self.process.wait()
        finally:
            deadline.cancel()
            self.kill()
