"""The warm parent's side of a `ForkServer`. It holds no secrets, and forks a child on each request.

The worker starts it with a socket as its standard input, sends the set-up, and then for each child a
job folder's name with one end of a new socket. When the worker has gone, it clears the job folders
whose names begin with its argument, and exits.
"""

import ctypes
import gc
import os
import platform
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from builder.sandbox.frames import Frame, receive, send

# What a child does with its connection and its job folder. It must confine itself first.
Serve = Callable[[socket.socket, Path], None]

# A request to fork is padded to this, so that the parent reads one at a time.
FOLDER_NAME_BYTES = 4096
# Collecting less often than by default spares all but the longest pages a collection.
_ALLOCATIONS_PER_COLLECTION = 100_000


def _become_child(serve: Serve, descriptor: int, folder: Path) -> None:
    try:
        os.chdir(folder)
        serve(socket.socket(fileno=descriptor), folder)
    except ConnectionError:
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _fork_on_request(worker: socket.socket, serve: Serve) -> None:
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)  # what warming up has freed
    gc.freeze()  # or each collection in a child would copy the parent's memory
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps them
    send(worker, Frame.HELLO, b"")
    while True:
        name, descriptors, _, _ = socket.recv_fds(worker, FOLDER_NAME_BYTES, 1)
        if not descriptors:
            return
        if os.fork() == 0:
            worker.close()
            _become_child(serve, descriptors[0], Path(os.fsdecode(name)))
        os.close(descriptors[0])


def run_parent(prepare: Callable[[bytes], Serve]) -> None:
    """`prepare` takes the worker's set-up, and loads all that the children will share."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    with suppress(ConnectionError):
        worker = socket.socket(fileno=0)
        _fork_on_request(worker, prepare(receive(worker)[1]))
    for left in Path(tempfile.gettempdir()).glob(f"{sys.argv[1]}*"):
        shutil.rmtree(left, ignore_errors=True)
