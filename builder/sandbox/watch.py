"""Holding a forked child and its descendants to the limits, from outside, where it cannot interfere.

Resource limits alone would not do: they count each process apart, and the one on processes spares root.
"""

import os
import resource
import shutil
import signal
import stat
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from builder.core.limits import MEGABYTE, Limits
from builder.sandbox.process_tree import KillSwitch, Process, ProcessTree, describe, process_ids, wait_until

Limit = Literal["time", "memory", "processes", "disk"]

MOST_PROCESSES = 32
MOST_JOB_BYTES = 1024 * MEGABYTE
_CHECK_SECONDS = 0.05
_IDLE_CHECK_SECONDS = 2
_CHECKS_PER_WALK = 5
_THREADS_PER_PROCESS = 8
_MOST_OPEN_FILES = 256
_LEAST_FILE_BYTES = 4096  # so that empty files are not free


def _sum_of(process_id: int, file: str, *names: str) -> int:
    """Of lines such as `RssAnon: 12 kB` in a process's /proc entry, in bytes."""
    try:
        rows = [line.split() for line in Path(f"/proc/{process_id}/{file}").read_bytes().split(b"\n")]
    except OSError:
        return 0
    wanted = {f"{name}:".encode() for name in names}
    return sum(int(row[1]) * (1024 if len(row) > 2 else 1) for row in rows if row and row[0] in wanted)


def _memory(process: Process, file: str, *names: str) -> int:
    """Asks another thread if the first has ended, which would report nothing."""
    with suppress(OSError):
        for thread in Path(f"/proc/{process.id}/task").iterdir():
            if used := _sum_of(process.id, f"task/{thread.name}/{file}", *names):
                return used
    return 0


def _resident(process: Process) -> int:
    return _memory(process, "status", "RssAnon", "RssShmem", "VmSwap")


def _share(process: Process) -> int:
    """Counts memory that several processes share only once among them, but is slow to ask for."""
    return _memory(process, "smaps_rollup", "Pss_Anon", "Pss_Shmem", "SwapPss") or _resident(process)


def _holds_more(folder: Path, limit: int) -> bool:
    """A folder that cannot be read counts as too full."""
    folders, size = [str(folder)], 0
    while folders and size <= limit:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        status = entry.stat(follow_symlinks=False)
                        size += max(status.st_size, _LEAST_FILE_BYTES)
                        if stat.S_ISDIR(status.st_mode):
                            folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True
    return size > limit


def remove_folder(folder: Path) -> None:
    """Also one with folders in it that nobody may enter, or that are nested too deep for Python."""
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if folder.exists() and not folder.is_symlink():
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], capture_output=True, check=False)


class ChildWatch:
    """Start it before the child is sent anything. `exceeded` names the limit at which it was killed."""

    def __init__(self, parent: ProcessTree, process_id: int, job: Path, limits: Limits) -> None:
        self._session, self._group, self._job, self._limits = parent.pid, process_id, job, limits
        child = describe(process_id)
        if not child or child.parent != parent.pid or os.getpgid(process_id) != process_id:
            raise ProcessLookupError(f"process {process_id} is not a child of the parent")
        self.exceeded: Limit | None = None
        self._switch = KillSwitch(process_id)
        self._deadline: float | None = time.monotonic() + limits.page_seconds
        self._paused = False
        self._closed = False
        self._lock, self._woken = threading.Lock(), threading.Event()
        self._most_memory = _resident(child) + limits.page_memory_bytes
        try:
            self._limit_resources()
        except OSError:
            self._switch.close()
            raise
        self._thread = threading.Thread(target=self._watch, name=f"watch-{process_id}", daemon=True)
        self._thread.start()

    def _limit_resources(self) -> None:
        # Not the address space, of which threads and numerical libraries reserve far more than they use.
        ceilings = {
            resource.RLIMIT_DATA: _sum_of(self._group, "status", "VmData") + self._limits.page_memory_bytes,
            resource.RLIMIT_FSIZE: MOST_JOB_BYTES,
            resource.RLIMIT_NOFILE: _MOST_OPEN_FILES,
        }
        for which, ceiling in ceilings.items():
            hard = resource.prlimit(self._group, which)[1]
            lowest = ceiling if hard == resource.RLIM_INFINITY else min(ceiling, hard)
            resource.prlimit(self._group, which, (lowest, lowest))
        with suppress(OSError):  # the first to go if the machine runs out of memory
            Path(f"/proc/{self._group}/oom_score_adj").write_text("1000")

    def _members(self) -> list[Process]:
        found = []
        for process_id in process_ids():
            with suppress(OSError):
                if os.getpgid(process_id) == self._group:
                    found.append(describe(process_id))
        return [each for each in found if each and each.session == self._session]

    def _signal(self, members: Sequence[Process], number: signal.Signals) -> None:
        if members:  # or the group's number may be another's by now
            with suppress(ProcessLookupError):
                os.killpg(self._group, number)

    def allow(self, seconds: float | None) -> None:
        """The time for the next request. With None the child is idle, and is paused until the next."""
        with self._lock:
            self._deadline = None if seconds is None else time.monotonic() + seconds
            if self._paused and seconds is not None:
                self._paused = False
                self._signal(self._members(), signal.SIGCONT)
                self._woken.set()

    def _passed_limit(self, members: Sequence[Process], walk: bool) -> Limit | None:
        deadline = self._deadline
        if deadline is not None and time.monotonic() > deadline:
            return "time"
        threads = sum(each.threads for each in members)
        if len(members) > MOST_PROCESSES or threads > MOST_PROCESSES * _THREADS_PER_PROCESS:
            return "processes"
        if all(sum(map(measure, members)) > self._most_memory for measure in (_resident, _share)):
            return "memory"
        # What was written covers files that were deleted while open, which no walk finds.
        written = sum(_sum_of(each.id, "io", "write_bytes") for each in members)
        discarded = sum(_sum_of(each.id, "io", "cancelled_write_bytes") for each in members)
        if written - discarded > MOST_JOB_BYTES or (walk and _holds_more(self._job, MOST_JOB_BYTES)):
            return "disk"
        return None

    def _watch(self) -> None:
        checks, interval = 0, _CHECK_SECONDS
        try:
            while not self.exceeded:
                self._woken.wait(interval)
                self._woken.clear()
                if self._closed:
                    return
                checks += 1
                members = self._members()
                is_still = self._paused and all(each.is_still for each in members)
                interval = _IDLE_CHECK_SECONDS if is_still else _CHECK_SECONDS
                with self._lock:
                    if self._deadline is None:
                        self._paused = True
                        self._signal(members, signal.SIGSTOP)
                self.exceeded = self._passed_limit(members, walk=checks % _CHECKS_PER_WALK == 0)
        finally:
            self._switch.close()

    def close(self) -> None:
        """Kills the child and its descendants, and removes the job's folder."""
        self._closed = True
        self._woken.set()
        self._thread.join()
        wait_until(lambda: not any(each.running for each in self._members()))
        remove_folder(self._job)
