"""Outcomes kept with the answers they drew on, and reused while those answers hold."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

from pydantic import TypeAdapter, ValidationError

import builder
from builder.core.catalogs import catalog_files
from builder.core.limits import MEGABYTE
from builder.engines.builtin.protocol import Outcome

_LIBRARIES = ("Sphinx", "docutils", "myst-parser", "markdown-it-py", "Pygments", "sphinx-design", "nh3")


class Store(Protocol):
    def get(self, key: str) -> bytes | None: ...
    def put(self, key: str, data: bytes) -> None: ...


class MemoryStore:
    """For one command's run. It starts afresh when full."""

    def __init__(self, capacity: int = 64 * MEGABYTE) -> None:
        self._capacity = self._free = capacity
        self._entries: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self._entries.get(key)

    def put(self, key: str, data: bytes) -> None:
        if len(data) > self._free:
            self._entries, self._free = {}, self._capacity
        self._entries[key] = data
        self._free -= len(data)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@cache
def renderer_version() -> str:
    """Changes with any code or translation that can change an outcome."""
    files = sorted(Path(builder.__file__).parent.rglob("*.py")) + catalog_files()
    return digest(b"".join(map(Path.read_bytes, files)) + " ".join(map(version, _LIBRARIES)).encode())


@dataclass(frozen=True)
class Entry:
    answers: dict[str, str]  # each question as it was asked, to its answer's digest
    outcome: Outcome


_ENTRY = TypeAdapter(Entry)


def recall(store: Store, key: str, answer: Callable[[bytes], bytes]) -> Outcome | None:
    try:
        entry = _ENTRY.validate_json(store.get(key) or b"")
    except ValidationError:
        return None  # absent or damaged, and made again either way
    holds = all(digest(answer(asked.encode())) == then for asked, then in entry.answers.items())
    return entry.outcome if holds else None


def remember(store: Store, key: str, entry: Entry) -> None:
    with suppress(OSError):  # on a full disk the page is still built, only not kept
        store.put(key, _ENTRY.dump_json(entry))
