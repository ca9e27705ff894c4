"""Where results are kept, and the versions of the code that their keys include."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

import builder
import galley_agent
from builder.core.limits import MEGABYTE
from builder.core.plugins import outside_files
from builder.profiles import Profile

_LIBRARIES = ("Sphinx", "docutils", "myst-parser", "markdown-it-py", "Pygments", "sphinx-design", "nh3")
_SHARED_WITH_THE_AGENT = ("formulas", "passages", "shortcuts", "source_lines")
_NEVER_RENDER = {"lint", "rules", "pipeline", "drafting", "compare", "search"}  # folders, at any depth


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


def _code_digest(files: list[Path]) -> str:
    return digest(b"".join(map(Path.read_bytes, files)) + " ".join(map(version, _LIBRARIES)).encode())


@cache
def _versions() -> tuple[str, str]:
    root = Path(builder.__file__).parent
    files = sorted(root.rglob("*.py"))
    rendering = [file for file in files if _NEVER_RENDER.isdisjoint(file.relative_to(root).parts)]
    shared = [Path(galley_agent.__file__).with_name(f"{each}.py") for each in _SHARED_WITH_THE_AGENT]
    engine = _code_digest([*rendering, *shared])
    rest = b"".join(
        file.read_bytes() for file in sorted({*files} - {*rendering}) + sorted(root.rglob("*.po"))
    )
    return engine, digest(engine.encode() + rest)


def engine_version() -> str:
    """Changes with any code that can change a page's HTML, and not with a rule or a translation."""
    return _versions()[0]


def outside_version(profile: Profile) -> str:
    """Changes with the code of the profile's plug-ins that are not part of Galley. Empty if there is none."""
    files = outside_files(profile.plugins)
    return digest(b"".join(map(Path.read_bytes, files))) if files else ""


def builder_version() -> str:
    """Changes with any of the builder's code or translations."""
    return _versions()[1]
