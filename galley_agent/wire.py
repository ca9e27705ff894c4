"""What the worker and the agent say to each other: JSON objects in length-prefixed frames."""

from __future__ import annotations

import json
import socket
import struct
from typing import Any

_LENGTH = struct.Struct("!I")
_CHUNK = 1024 * 1024
_LARGEST_FRAME = 128 * _CHUNK
OLDEST_SPHINX = 7
# A request to fork is a folder's name padded to this, so that the parent reads one request at a time.
FOLDER_NAME_BYTES = 4096


class FrameTooLarge(ConnectionAbortedError):
    pass


def send(connection: socket.socket, message: dict[str, Any]) -> None:
    data = json.dumps(message, ensure_ascii=False).encode(errors="replace")
    connection.sendall(_LENGTH.pack(len(data)) + data)


def _exactly(connection: socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        chunk = connection.recv(min(size - len(data), _CHUNK))
        if not chunk:
            raise ConnectionResetError("the other side has gone")
        data += chunk
    return bytes(data)


def receive(connection: socket.socket, most_bytes: int = _LARGEST_FRAME) -> bytes:
    """One frame, not yet parsed."""
    (size,) = _LENGTH.unpack(_exactly(connection, _LENGTH.size))
    if size > most_bytes:
        raise FrameTooLarge("the message is too large")
    return _exactly(connection, size)
