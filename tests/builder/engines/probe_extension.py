"""A Sphinx extension that tries from inside the child what no page may do, past every path check."""

import ctypes
import errno
import os
import socket
import time

from docutils import nodes
from docutils.parsers.rst import Directive

libc = ctypes.CDLL(None, use_errno=True)


def raw_open(path, flags):
    """Straight to the kernel, so that Python's audit hook never hears of it."""
    if libc.open(path.encode(), flags, 0o600) < 0:
        raise OSError(ctypes.get_errno(), "refused")


def spin(_):
    while True:
        time.monotonic()


PROBES = {
    "read": lambda path: raw_open(path, os.O_RDONLY),
    "write": lambda path: raw_open(path, os.O_WRONLY | os.O_CREAT),
    "truncate": lambda path: raw_open(path, os.O_RDONLY | os.O_TRUNC),
    "socket": lambda family: socket.socket(getattr(socket, family)),
    "exec": lambda program: os.execv(program, [program]),
    "fork": lambda _: os.fork() or os._exit(0),
    "signal": lambda process: os.kill(int(process), 0),
    "environment": lambda name: os.environ.get(name, "unset"),
    "pid": lambda _: str(os.getpid()),
    "spin": spin,
    "hoard": lambda _: [bytearray(2**24) for _ in range(2**10)],
    "die": lambda _: os._exit(1),
}


class Probe(Directive):
    required_arguments = 2

    def run(self):
        try:
            result = PROBES[self.arguments[0]](self.arguments[1])
        except OSError as error:
            result = errno.errorcode[error.errno]
        return [nodes.paragraph(text=result if isinstance(result, str) else "allowed")]


def setup(app):
    app.add_directive("probe", Probe)
