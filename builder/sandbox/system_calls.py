"""The system calls that a project's code may make, as seccomp programs. Any other fails with EPERM."""

import errno
import fcntl
import mmap
import os
import socket
import stat
import tempfile
import termios
from collections.abc import Iterator
from enum import Enum
from functools import cache


class ProcessRole(Enum):
    INSTALLER = "installer"  # runs the build code of the project and of its requirements
    PARENT = "parent"  # runs conf.py
    CHILD = "child"  # runs whatever a page says


# Landlock governs those that take a path. None of the others can reach another process.
_FOR_ALL = """
    access alarm arch_prctl brk capget chdir clock_getres clock_gettime clock_nanosleep close close_range
    copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2
    epoll_wait eventfd eventfd2 execve exit exit_group faccessat faccessat2 fadvise64 fchdir fdatasync flock
    fork fstat fstatfs fsync ftruncate futex get_mempolicy getcpu getcwd getdents getdents64 getegid geteuid
    getgid getgroups getitimer getpeername getpgid getpgrp getpid getppid getpriority getrandom getresgid
    getresuid getrlimit getrusage getsid getsockname getsockopt gettid gettimeofday getuid link linkat lseek
    lstat madvise mbind membarrier mincore mkdir mkdirat mprotect mremap msync munmap nanosleep newfstatat
    pause pipe pipe2 poll ppoll pread64 preadv preadv2 pselect6 pwrite64 pwritev pwritev2 read readlink
    readlinkat readv recvfrom recvmmsg recvmsg rename renameat renameat2 restart_syscall rmdir rseq
    rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait
    sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getparam sched_getscheduler
    sched_yield select sendfile set_robust_list set_tid_address setitimer setrlimit shutdown sigaltstack
    splice stat statfs statx sysinfo time timerfd_create timerfd_gettime timerfd_settime times umask uname
    unlink unlinkat vfork wait4 waitid write writev
"""
_FOR_TRUSTED = """
    accept accept4 bind connect fallocate futimesat listen memfd_create mknod mknodat setsockopt symlink
    symlinkat timer_create timer_delete timer_gettime timer_settime utime utimensat utimes
"""
# A parent confines its children.
_FOR_PARENT = "capset landlock_add_rule landlock_create_ruleset landlock_restrict_self setpgid setsid"
# Libraries take these errors to mean that they should do without. seccomp cannot see the flags of the first.
_MISSING = "clone3 openat2 fchmodat2 pidfd_open pidfd_send_signal io_uring_setup memfd_create"
_UNSUPPORTED = """
    fallocate fgetxattr flistxattr fremovexattr fsetxattr getxattr lgetxattr listxattr llistxattr lremovexattr
    lsetxattr removexattr setxattr
"""
# Landlock does not govern modes, owners and times. These report success and do nothing, as git and cp need.
_PRETENDED = {
    ProcessRole.INSTALLER: "chown fchown fchownat lchown setpgid setsid",
    ProcessRole.PARENT: "chown fchown fchownat lchown chmod fchmod fchmodat",
    ProcessRole.CHILD: "chmod fchmod fchmodat futimesat utime utimensat utimes",
}
# ZeroMQ aborts if it cannot set the scheduling of its threads.
_PRETENDED_FOR_ALL = " sched_setparam sched_setscheduler"

_CLONE_PARENT_AND_NAMESPACES = 0x7E028000
_SET_AND_GET_NAME = (15, 16)
_FOR_CONFINING = (22, 36, 38)  # prctl's SET_SECCOMP, SET_CHILD_SUBREAPER and SET_NO_NEW_PRIVS
_IOCTLS = "FIOCLEX FIONBIO FIONCLEX FIONREAD TCGETS TIOCGWINSZ"
# Not F_SETOWN, which sends signals, nor F_SETLEASE, which holds up whoever else opens the file.
_FCNTLS = """
    F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_GETFL F_GETLK F_GETPIPE_SZ F_OFD_GETLK F_OFD_SETLK F_OFD_SETLKW F_SETFD
    F_SETFL F_SETLK F_SETLKW
"""
_SOCKET_KIND = 0xF
_INTEGER, _WHOLE = (1 << 32) - 1, (1 << 64) - 1
_GOVERNS_TRUNCATION, _SCOPES_SIGNALS, GOVERNS_UNIX_SOCKETS = 3, 6, 9  # versions of Landlock

# A call is allowed when, for each (position, mask, value), `argument & mask == value`.
_Rule = tuple[str, *tuple[tuple[int, int, int], ...]]


def _file_rules(role: ProcessRole, landlock_abi: int) -> Iterator[_Rule]:
    # Older kernels let a file that is only readable be opened for truncation.
    for name, flags in (("open", 1), ("openat", 2)):
        yield name, (flags, os.O_TRUNC, 0)
        yield name, (flags, os.O_WRONLY | os.O_RDWR, os.O_WRONLY)
        yield name, (flags, os.O_WRONLY | os.O_RDWR, os.O_RDWR)
    if landlock_abi >= _GOVERNS_TRUNCATION:
        yield ("truncate",)
    yield from (("ioctl", (1, _INTEGER, getattr(termios, name))) for name in _IOCTLS.split())
    yield from (("fcntl", (1, _INTEGER, getattr(fcntl, name))) for name in _FCNTLS.split())
    if role is ProcessRole.INSTALLER:  # it makes scripts executable
        for name, mode in (("chmod", 1), ("fchmod", 1), ("fchmodat", 2)):
            yield name, (mode, stat.S_ISUID | stat.S_ISGID, 0)


def _process_rules(role: ProcessRole, landlock_abi: int) -> Iterator[_Rule]:
    yield "clone", (0, _CLONE_PARENT_AND_NAMESPACES, 0)
    for name in ("prlimit64", "sched_setaffinity"):
        yield name, (0, _INTEGER, 0)
    yield "setpriority", (0, _INTEGER, os.PRIO_PROCESS), (1, _INTEGER, 0)
    for option in _SET_AND_GET_NAME + (_FOR_CONFINING if role is ProcessRole.PARENT else ()):
        yield "prctl", (0, _INTEGER, option)
    if landlock_abi >= _SCOPES_SIGNALS:
        yield from (("kill",), ("tkill",), ("tgkill",))
    else:
        yield "kill", (0, _WHOLE, 0)  # its own process group
        yield "kill", (1, _WHOLE, 0)  # only asks whether a process exists
    if role is ProcessRole.CHILD:  # anonymous shared memory would count against no limit
        yield "mmap", (3, mmap.MAP_SHARED, 0)
        yield "mmap", (3, mmap.MAP_ANONYMOUS, 0)
    else:
        yield ("mmap",)


def _socket_rules(role: ProcessRole, landlock_abi: int) -> Iterator[_Rule]:
    if landlock_abi >= GOVERNS_UNIX_SOCKETS:  # then only those made in the same confinement can be reached
        yield "socket", (0, _INTEGER, socket.AF_UNIX), (1, _SOCKET_KIND, socket.SOCK_STREAM)
        yield from ((name,) for name in ("accept", "accept4", "bind", "connect", "listen", "setsockopt"))
    # A pair for datagrams could send to any address.
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        yield "socketpair", (0, _INTEGER, socket.AF_UNIX), (1, _SOCKET_KIND, kind)
    # Fast Open connects without `connect`, and so without Landlock's check of the port.
    for name, flags in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3)):
        yield name, (flags, socket.MSG_FASTOPEN, 0)
    if role is not ProcessRole.CHILD:
        for family in (socket.AF_INET, socket.AF_INET6):
            for protocol in (0, socket.IPPROTO_TCP, socket.IPPROTO_UDP):
                yield "socket", (0, _INTEGER, family), (2, _INTEGER, protocol)


@cache
def seccomp_program(role: ProcessRole, landlock_abi: int) -> bytes:
    import pyseccomp

    allowed = _FOR_ALL.split()
    allowed += _FOR_TRUSTED.split() if role is not ProcessRole.CHILD else ()
    allowed += _FOR_PARENT.split() if role is ProcessRole.PARENT else ()
    rules: list[_Rule] = [(name,) for name in allowed]
    rules += [
        *_file_rules(role, landlock_abi),
        *_process_rules(role, landlock_abi),
        *_socket_rules(role, landlock_abi),
    ]
    program = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))

    def add(action: int, name: str, *conditions: tuple[int, int, int]) -> None:
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1:  # unknown to an older libseccomp
            arguments = (
                pyseccomp.Arg(at, pyseccomp.MASKED_EQ, mask, value) for at, mask, value in conditions
            )
            program.add_rule(action, name, *arguments)

    for rule in rules:
        add(pyseccomp.ALLOW, *rule)
    for names, error in (
        (_MISSING, errno.ENOSYS),
        (_UNSUPPORTED, errno.ENOTSUP),
        (_PRETENDED[role] + _PRETENDED_FOR_ALL, 0),
    ):
        for name in sorted(set(names.split()) - set(allowed)):
            add(pyseccomp.ERRNO(error), name)
    # With any other error, ZeroMQ aborts when it cannot list the network interfaces.
    add(pyseccomp.ERRNO(errno.ENOTSUP), "socket", (0, _INTEGER, socket.AF_NETLINK))
    if role is ProcessRole.PARENT and landlock_abi < _SCOPES_SIGNALS:
        # Jupyter fails if it cannot interrupt a kernel, which it then also asks to end.
        others = (pyseccomp.Arg(position, pyseccomp.NE, 0) for position in (0, 1))
        program.add_rule(pyseccomp.ERRNO(0), "kill", *others)
    with tempfile.TemporaryFile() as file:
        program.export_bpf(file)
        file.seek(0)
        return file.read()
