"""The example project: a small bilingual repository and API package that need no network.

Its git repositories are made from `content/` on each machine, with the same commit ids everywhere.
"""

import shutil
import sys
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

from builder.core.locking import locked
from builder.engines import digest
from builder.sources import Repository

DOCS, CODE, PROFILE, PACKAGE = "example:docs", "example:code", "example:profile", "example:package"
THEMED = "example:themed"  # a second project, which is built with its own conf.py
PYTHON = "example:python"  # Galley's own, which has Sphinx
PROJECTS = (DOCS, THEMED)
_CONTENT = Path(__file__).parent / "content"
_FIRST_COMMIT_TIME = 1_750_000_000


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _fast_import(commits: list[dict[str, Any]]) -> Iterator[bytes]:
    started = {"refs/heads/main"}
    for number, commit in enumerate(commits):
        yield f"commit {commit['ref']}\n".encode()
        yield b"committer Galley <example@galley.invalid> %d +0000\n" % (_FIRST_COMMIT_TIME + number * 3600)
        yield _data(commit["message"].encode())
        if commit["ref"] not in started:
            started.add(commit["ref"])
            yield b"from refs/heads/main\n"
        yield from (f"D {path}\n".encode() for path in commit.get("remove", ()))
        folder = _CONTENT / commit["files"]
        for file in sorted(folder.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                yield f"M 644 inline {file.relative_to(folder).as_posix()}\n".encode() + _data(
                    file.read_bytes()
                )


@cache
def _stream(name: str) -> bytes:
    return b"".join(_fast_import(tomllib.loads((_CONTENT / "history.toml").read_text("utf-8"))[name]))


def _checksum(folder: Path) -> bytes:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return digest(b"".join(file.name.encode() + file.read_bytes() for file in files)).encode()


def _repository(name: str) -> Path:
    """Made again if any of its few files has changed."""
    path = settings.CACHE_DIR / "example" / f"{name}-{digest(_stream(name))[:12]}.git"
    recorded = path.with_suffix(".checksum")
    with locked(path.with_suffix(".lock")):
        if not (recorded.exists() and recorded.read_bytes() == _checksum(path)):
            shutil.rmtree(path, ignore_errors=True)
            Repository(path.parent).run("init", "--bare", "--initial-branch=main", path.name)
            # As one pack, there is little to check.
            Repository(path).run("-c", "fastimport.unpackLimit=0", "fast-import", stdin=_stream(name))
            recorded.write_bytes(_checksum(path))
    return path


def locate(name: str) -> str:
    """Where one of the example's names is on this machine. Any other name is returned as it is."""
    if name in (DOCS, CODE, THEMED):
        return str(_repository(name.removeprefix("example:")))
    if name == PYTHON:
        return sys.executable
    return str({PROFILE: _CONTENT / "profile.toml", PACKAGE: _CONTENT / "code" / "python"}.get(name, name))
