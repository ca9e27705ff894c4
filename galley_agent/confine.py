"""Forking a child that may run a stranger's code, and must take nothing with it that reaches the parent."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import json
import mmap
import os
import stat
import tempfile
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from galley_agent.lockdown import libc, lock_down
from galley_agent.notebooks import adapt_notebooks

_POLICY_VARIABLE = "GALLEY_CHILD_POLICY"
# Read on import, since conf.py may change the environment.
_POLICY = os.environ.pop(_POLICY_VARIABLE, "")
_MAP_FIXED = 0x10
_NOT_CONFINED_STATUS = 70


class _Inherited(NamedTuple):
    """What the parent has open. A child cannot read /proc, so this is listed before the fork."""

    descriptors: dict[int, str]
    shared_memory: list[tuple[int, int]]


def _inherited(writable: Sequence[str]) -> _Inherited:
    descriptors = {}
    for link in list(Path("/proc/self/fd").iterdir()):
        with suppress(FileNotFoundError):  # the listing's own
            descriptors[int(link.name)] = str(link.readlink())
    shared = []
    for line in os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines():
        addresses, access, _, _, _, *name = line.split(None, 5)
        could_be_written = "w" in access or "".join(name).startswith(tuple(writable)) or "(deleted)" in line
        if access[0] + access[3] == "rs" and could_be_written:
            start, end = (int(each, 16) for each in addresses.split("-"))
            shared.append((start, end - start))
    return _Inherited(descriptors, shared)


def _make_private(start: int, length: int) -> None:
    contents = ctypes.string_at(start, length)
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_FIXED
    arguments = (start, length, mmap.PROT_READ | mmap.PROT_WRITE, flags, -1, 0)
    libc.mmap.restype = ctypes.c_size_t
    if libc.mmap(*map(ctypes.c_long, arguments)) != start:
        raise OSError(ctypes.get_errno(), "memory shared with the parent cannot be replaced")
    ctypes.memmove(start, contents, length)


def _stand_in(descriptor: int, path: str) -> int:
    """A library may go on reading a font or an archive, if the child is allowed to open that itself."""
    with suppress(OSError):
        read_only = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
        if read_only and stat.S_ISREG(os.fstat(descriptor).st_mode):
            position = os.lseek(descriptor, 0, os.SEEK_CUR)
            own = os.open(path, os.O_RDONLY)
            os.lseek(own, position, os.SEEK_SET)
            return own
    return os.open(os.devnull, os.O_RDWR)


def _replace_descriptors(descriptors: dict[int, str], keep: Collection[int]) -> None:
    """They are not just closed: Python's objects still hold the numbers, which must not be used again."""
    first = 0
    for descriptor in [*sorted({*descriptors, *keep}), os.sysconf("SC_OPEN_MAX")]:
        if first < descriptor:  # what another thread opened since the listing
            os.closerange(first, descriptor)
        first = descriptor + 1
    for descriptor in descriptors.keys() - keep:
        stand_in = _stand_in(descriptor, descriptors[descriptor])
        if stand_in != descriptor:
            os.dup2(stand_in, descriptor, inheritable=descriptor <= 2)
            os.close(stand_in)


def _report_refused_metadata(own_folders: Sequence[str]) -> None:
    """The kernel ignores every change of mode or time, so that copying files works in any helper program.

    Python code that aims outside the child's own folders is told that nothing happened.
    """

    def checked(change: Callable[..., None]) -> Callable[..., None]:
        def attempt(path: Any, *arguments: Any, **options: Any) -> None:
            if not isinstance(path, int) and not any(
                map(Path(os.fsdecode(path)).resolve().is_relative_to, own_folders)
            ):
                raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), path)
            change(path, *arguments, **options)

        return attempt

    os.chmod, os.utime = checked(os.chmod), checked(os.utime)


def _move_home(job: str) -> None:
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ.update(HOME=job, TMPDIR=job)
    tempfile.tempdir = job


def fork_confined(job: str, readable: Sequence[str], keep: Collection[int], work: Callable[[], None]) -> int:
    """Returns the child's process id. It leads a process group, which no descendant can leave.

    The child writes only in `job`, and reads only that, `readable`, its environment and the system's
    programs. Of the parent's descriptors it has only `keep`. Its limits are set and enforced from outside,
    by `builder.sandbox.watch`, so `work` must wait for a request before it reads a stranger's text.
    """
    policy, job = json.loads(_POLICY), os.path.realpath(job)
    policy["readable"] += readable
    policy["writable"].append(job)
    inherited = _inherited(policy["parent_writable"])
    if process_id := os.fork():
        with suppress(ProcessLookupError):
            os.setpgid(process_id, process_id)  # whichever of the two runs first
        return process_id
    status = _NOT_CONFINED_STATUS
    try:
        os.setpgid(0, 0)
        for start, length in inherited.shared_memory:
            _make_private(start, length)
        lock_down(policy)
        _replace_descriptors(inherited.descriptors, keep)
        _report_refused_metadata([job, *map(os.path.realpath, readable)])
        _move_home(job)
        adapt_notebooks(policy["unix_sockets"])
        status = 1
        work()
        status = 0
    finally:
        os._exit(status)
