"""What the worker and a confined child say to each other: JSON in length-prefixed frames."""

import socket
import struct
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from builder.core.errors import Failure
from builder.core.findings import Finding, SphinxWarning
from builder.core.limits import MEGABYTE, Limits
from builder.core.pages import PageInput
from builder.profiles import Profile

_HEADER = struct.Struct("!cI")
# A request to fork is padded to this, so that the parent reads one at a time.
FOLDER_NAME_BYTES = 4096
_LARGEST_FRAME = 128 * MEGABYTE


class Frame:
    HELLO = b"H"  # from the child, before it has read any stranger's text: its process id
    REHEARSE = b"R"  # to a spare child, which does not reply
    JOB = b"J"
    QUESTION = b"Q"  # its name, a newline, its arguments
    ANSWER = b"A"
    OUTCOME = b"O"


class Work(StrEnum):
    RENDER = "render"
    CHECK = "check"  # render, then lint with Sphinx's warnings
    LINT = "lint"  # lint alone
    FIX = "fix"
    OUTLINE = "outline"


@dataclass(frozen=True)
class Setup:
    profile: Profile
    limits: Limits


@dataclass(frozen=True)
class Job:
    work: Work
    page: PageInput


class Definition(NamedTuple):
    """An entry in a table of one of Sphinx's domains."""

    domain: str
    table: str
    key: str | tuple[str | None, str]
    values: tuple[Any, ...]  # the docname first


@dataclass(frozen=True)
class Outline:
    """What other pages show of a page, exactly as Sphinx makes it. Nodes are as in `node_json`."""

    title: Any
    toc: Any
    toc_depth: int
    definitions: tuple[Definition, ...]
    symbols: tuple[tuple[str, str], ...]  # the names and anchors of C and C++
    skeleton: list[Any]  # what is numbered
    slugs: dict[str, tuple[str, str]]  # Markdown's heading anchors, to id and title


@dataclass(frozen=True)
class Outcome:
    html: str = ""  # the body, with Sphinx's own relative links, and `data-line` on its blocks
    title: str = ""
    warnings: tuple[SphinxWarning, ...] = ()
    findings: tuple[Finding, ...] = ()
    fixed: str | None = None
    outline: Outline | None = None
    failure: Failure | None = None


SETUP = TypeAdapter(Setup)
JOB = TypeAdapter(Job)
OUTCOME = TypeAdapter(Outcome)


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
