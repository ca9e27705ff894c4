"""The snapshot as a folder that fills itself in as Sphinx looks at it, and the guard around it.

Confinement is what keeps a page in. The guard adds a clear message, and also shuts out the
interpreter's own files, which a confined child has to be able to read.
"""

import base64
import errno
import os
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any
from urllib.error import URLError

import sphinx_design
from docutils.parsers.rst.directives.misc import Include

from builder.core.errors import InputError
from builder.site.lookups import file_exists
from builder.site.questions import Ask
from builder.site.site import Site

_LIBRARIES_DATA = (
    Path(Include.standard_include_path).resolve(),  # such as <isonum.txt>
    Path(sphinx_design.__file__).resolve().with_name("compiled"),  # its icons
)
_ROOT_MARK = "\udfff"  # which no text has. A pattern of the folder itself would be compiled for each page
_UP_TO_THE_ROOT = re.compile(rf"(?:\.\./)*/?{_ROOT_MARK}/?")


def file_content(site: Site, path: str) -> tuple[str | None, str]:
    """A file in base64, or None and the reason."""
    try:
        return base64.b64encode(site.snapshot.read(path, site.limits.page_bytes)).decode(), ""
    except InputError as error:
        return None, error.failure.message.en


class JobFiles:
    _on_guard: "JobFiles | None" = None

    def __init__(self, job_folder: Path, ask: Ask) -> None:
        self.root = job_folder / "repository"
        self._ask = ask
        self._filled: set[str] = set()

    def path_in_repository(self, file: str | os.PathLike[str]) -> str | None:
        absolute = Path(os.path.normpath(Path(file).absolute()))
        return absolute.relative_to(self.root).as_posix() if absolute.is_relative_to(self.root) else None

    def as_the_author_knows(self, text: str) -> str:
        """With the job's folder taken out of each path in it."""
        for root in (str(self.root), os.path.relpath(self.root)):
            text = text.replace(root.lstrip("/"), _ROOT_MARK)
        return _UP_TO_THE_ROOT.sub("", text)

    def reveal(self, path: str) -> bool:
        """Make a file of the snapshot exist. It stays empty until it is opened."""
        if exists := self._ask(file_exists, path):
            self._append(path, b"")
        return exists

    def _append(self, path: str, data: bytes) -> None:
        guard, JobFiles._on_guard = JobFiles._on_guard, None
        try:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            with (self.root / path).open("ab") as file:
                file.write(data)
        finally:
            JobFiles._on_guard = guard

    def __enter__(self) -> None:
        _install_hook()
        JobFiles._on_guard = self

    def __exit__(self, *error: object) -> None:
        JobFiles._on_guard = None

    def _before_open(self, file: str) -> None:
        path = self.path_in_repository(file)
        if path is None:
            if not any(map(Path(file).resolve().is_relative_to, _LIBRARIES_DATA)):
                raise PermissionError(errno.EACCES, "Outside the repository", Path(file).name)
        elif path not in self._filled:
            content, reason = self._ask(file_content, path)
            if content is None:
                raise FileNotFoundError(errno.ENOENT, reason.rstrip("."), path)
            self._filled.add(path)
            self._append(path, base64.b64decode(content))


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and JobFiles._on_guard and not isinstance(arguments[0], int):
        if not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
            JobFiles._on_guard._before_open(os.fsdecode(arguments[0]))
    elif event == "urllib.Request":
        raise URLError("a preview fetches no URL")


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)
