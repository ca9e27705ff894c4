"""Summaries of modules, kept on disk by git blob id: a wheel and a pull request share the same ones."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from builder.core.checksums import if_intact, with_checksum
from builder.core.limits import MEGABYTE
from builder.plugins.docstrings import summary
from builder.plugins.docstrings.summary import Summary, as_json, summarise

MODULE_BYTES = 2 * MEGABYTE
_SECONDS_A_MODULE = 20
_MODULES_IN_MEMORY = 700  # all of Paddle's API pages together need about 400
_BACKGROUND_NICENESS = 15
# One syntax tree at a time bounds the memory, and Python 3.11's parser is not safe in threads.
_PARSING = threading.Lock()
_STOPPED = (-signal.SIGINT, -signal.SIGTERM, -signal.SIGKILL)  # as exit statuses
_TOO_COMPLEX = as_json(Summary(fault="too complex to parse"))


@lru_cache(maxsize=1)
def _adapter() -> TypeAdapter[Summary]:
    return TypeAdapter(Summary)


@lru_cache(maxsize=_MODULES_IN_MEMORY)
def _load(path: Path) -> Summary:
    return _adapter().validate_json(if_intact(path.read_bytes()) or b"")


def _summarise_apart(modules: Sequence[bytes], niceness: int = 0) -> list[bytes]:
    finished = subprocess.run(
        [sys.executable, "-I", "-S", summary.__file__, str(niceness)],
        input=b"".join(b"%d\n%s" % (len(code), code) for code in modules),
        capture_output=True,
        timeout=_SECONDS_A_MODULE * len(modules),
        check=True,
    )
    return finished.stdout.splitlines()


def _summarise_here(code: bytes) -> bytes:
    with _PARSING:
        return summarise(code)


def _summarise_guarded(code: bytes) -> bytes | None:
    """None if the process was stopped from outside, which says nothing of the code."""
    try:
        return _summarise_apart([code])[0]
    except subprocess.CalledProcessError as error:
        return None if error.returncode in _STOPPED else _TOO_COMPLEX
    except subprocess.TimeoutExpired:
        return _TOO_COMPLEX


class SummaryStore:
    def __init__(self, cache_dir: Path) -> None:
        self._folder = cache_dir / f"summaries-{summary.VERSION}"

    def _path(self, blob: str) -> Path:
        return self._folder / f"{blob}.json"

    def __contains__(self, blob: str) -> bool:
        return self._path(blob).exists()

    def _save(self, blob: str, data: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        descriptor, unfinished = tempfile.mkstemp(dir=self._folder, suffix=".part")
        with os.fdopen(descriptor, "wb") as file:
            file.write(with_checksum(data))
        Path(unfinished).replace(self._path(blob))

    def get(self, blob: str, read: Callable[[], bytes | None], *, trusted: bool) -> Summary:
        """`read` gives None for a module over the limit. Untrusted code is parsed in another process."""
        path = self._path(blob)
        with suppress(OSError, ValueError):
            return _load(path)
        code = read()
        if code is None:
            return Summary(fault=f"over {MODULE_BYTES // MEGABYTE} MB")
        data = _summarise_here(code) if trusted else _summarise_guarded(code)
        if data is None:
            return Summary(fault="interrupted")
        self._save(blob, data)
        try:
            return _load(path)
        except ValueError:  # deeper than JSON may be
            self._save(blob, _TOO_COMPLEX)
            return _load(path)

    def precompute(self, modules: dict[str, bytes]) -> None:
        """At low priority. Whatever is left undone is summarised when it is first needed."""
        if not modules:
            return
        with suppress(subprocess.SubprocessError):
            summaries = _summarise_apart(list(modules.values()), _BACKGROUND_NICENESS)
            for blob, data in zip(modules, summaries, strict=True):
                self._save(blob, data)
