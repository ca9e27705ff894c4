"""How a child locks itself in: Landlock for files, seccomp for everything else, and resource limits."""

import ctypes
import errno
import math
import os
import re
import resource
import site
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import builder
from builder.core.limits import Limits

# Enough to import modules, use the job's folder and talk on the socket it already has. Anything
# else fails with EPERM: sockets, programs, threads, forks, signals to other processes, tracing.
_ALLOWED_CALLS = """
    access brk clock_gettime close exit exit_group faccessat faccessat2 fcntl fstat futex getcwd
    getdents64 getpid getrandom gettid gettimeofday lseek lstat madvise mkdir mkdirat mmap mprotect
    mremap munmap newfstatat open openat pread64 read readlink readlinkat recvfrom rt_sigaction
    rt_sigprocmask rt_sigreturn sched_yield sendto stat statx sysinfo write
"""
# A child takes another page only while it has worked for less than this.
REUSE_SECONDS = 5
_PR_SET_SECCOMP = 22
_SECCOMP_MODE_FILTER = 2
_INSTRUCTION_BYTES = 8
_MOST_OPEN_FILES = 64
_MOUNTS = Path("/proc/self/mounts")
_WINDOWS_DRIVES = ("9p", "drvfs")
# Older kernels' Landlock does not govern truncation, so seccomp refuses to open a file for it.
_OPEN_FLAGS_ARGUMENT = {"open": 1, "openat": 2}


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


@cache
def _seccomp_program() -> bytes:
    """Compiled once, in the parent: compiling takes longer than the rest of confinement."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for name in _ALLOWED_CALLS.split():
        conditions = []
        if name in _OPEN_FLAGS_ARGUMENT:
            conditions.append(pyseccomp.Arg(_OPEN_FLAGS_ARGUMENT[name], pyseccomp.MASKED_EQ, os.O_TRUNC, 0))
        rules.add_rule(pyseccomp.ALLOW, name, *conditions)
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()


@cache
def _interpreter_folders() -> list[Path]:
    """Not all of `sys.path`: it may name a checkout, with data and secrets beside the code."""
    folders = {sysconfig.get_path("stdlib"), *site.getsitepackages(), *builder.__path__}
    folders.update(entry for entry in sys.path if entry.endswith(("lib-dynload", "site-packages")))
    return [Path(folder) for folder in folders if Path(folder).is_dir()]


def _on_windows_drive(folders: Iterable[Path]) -> Path | None:
    """WSL gives a file there a new identity at each look-up, so no rule of Landlock's matches it."""
    try:
        rows = [line.split() for line in os.fsdecode(_MOUNTS.read_bytes()).split("\n") if line]
    except OSError:
        return None
    kinds = {Path(re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), row[1])): row[2] for row in rows}
    for folder in map(Path.resolve, folders):
        if next((kinds[each] for each in (folder, *folder.parents) if each in kinds), "") in _WINDOWS_DRIVES:
            return folder
    return None


@cache
def missing_confinement() -> str | None:
    """Why children cannot be confined on this machine, or None where they can."""
    if sys.platform != "linux":
        return "Landlock and seccomp need Linux"
    try:
        import landlock

        if landlock.landlock_abi_version() < 1:
            return "the kernel has no Landlock"
    except OSError as error:
        return f"the kernel has no Landlock ({error.strerror})"
    try:
        _seccomp_program()
    except (OSError, RuntimeError) as error:
        return f"libseccomp cannot be used ({error})"
    if folder := _on_windows_drive([*_interpreter_folders(), Path(tempfile.gettempdir())]):
        return (
            f"Landlock does not work on {folder}, which is on a Windows drive or another 9p share; "
            "keep Python, Galley and TMPDIR on Linux's own disk, such as under ~"
        )
    return None


def _limit_resources(limits: Limits) -> None:
    seconds = math.ceil(limits.page_seconds) + REUSE_SECONDS + 1  # should the worker not be there to kill it
    ceilings = {
        resource.RLIMIT_CPU: seconds,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: limits.picture_bytes,
        resource.RLIMIT_NOFILE: _MOST_OPEN_FILES,
    }
    if sys.platform == "linux":
        pages_in_use = int(Path("/proc/self/statm").read_text().split()[0])
        ceilings[resource.RLIMIT_AS] = pages_in_use * resource.getpagesize() + limits.page_memory_bytes
    for which, ceiling in ceilings.items():
        resource.setrlimit(which, (ceiling, ceiling))


def confine(job_folder: Path, limits: Limits) -> None:
    _limit_resources(limits)
    if missing_confinement():
        return
    from landlock import FSAccess, Ruleset

    reading = FSAccess.READ_FILE | FSAccess.READ_DIR
    ctypes.set_errno(0)  # the library takes any errno, however old, for its own failure
    files = Ruleset()
    files.allow(*_interpreter_folders(), rules=reading)
    files.allow(job_folder, rules=reading | FSAccess.WRITE_FILE | FSAccess.MAKE_REG | FSAccess.MAKE_DIR)
    files.apply()

    instructions = _seccomp_program()
    program = _FilterProgram(len(instructions) // _INSTRUCTION_BYTES, instructions)
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), ctypes.byref(program)):
        raise OSError(ctypes.get_errno(), "the seccomp filter was refused")
