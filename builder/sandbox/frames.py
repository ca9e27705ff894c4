"""Messages between a worker and its confined processes: a one-byte kind, a length, and a body."""

import select
import socket
import struct

from builder.core.limits import MEGABYTE

_HEADER = struct.Struct("!cI")
_LARGEST_FRAME = 128 * MEGABYTE


class Frame:
    HELLO = b"H"  # from the child, before it has read any stranger's text: its process id
    REHEARSE = b"R"  # to a spare child, which does not reply
    JOB = b"J"
    QUESTION = b"Q"  # its name, a newline, its arguments
    ANSWER = b"A"
    OUTCOME = b"O"


def socket_pair() -> tuple[socket.socket, socket.socket]:
    """Our end, and one for another process. That one blocks even while Celery has set a default time-out."""
    ours, theirs = socket.socketpair()
    theirs.setblocking(True)
    return ours, theirs


def send(connection: socket.socket, kind: bytes, body: bytes) -> None:
    connection.sendall(_HEADER.pack(kind, len(body)) + body)


def _exactly(connection: socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (chunk := connection.recv(min(size - len(data), MEGABYTE))):
            raise ConnectionResetError("the other side has gone")
        data += chunk
    return bytes(data)


def receive(connection: socket.socket) -> tuple[bytes, bytes]:
    kind, size = _HEADER.unpack(_exactly(connection, _HEADER.size))
    if size > _LARGEST_FRAME:
        raise ConnectionAbortedError("the message is too large")
    return kind, _exactly(connection, size)


def is_silent(connection: socket.socket) -> bool:
    """An idle child sends nothing, so anything to read is the end of its connection."""
    waiting = select.poll()
    waiting.register(connection, select.POLLIN)
    return not waiting.poll(0)
