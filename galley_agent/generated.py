"""The files that conf.py and the extensions write into the checkout as Sphinx starts."""

from __future__ import annotations

import hashlib
import importlib
import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

_NOT_GENERATED = (".git", "__pycache__")


def _files_in(folder: str) -> set[str]:
    found: set[str] = set()
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _NOT_GENERATED]
        found.update(os.path.join(parent, name) for name in names)
    return found


def _digest(path: str) -> bytes:
    with open(path, "rb") as file:
        return hashlib.sha256(file.read()).digest()


def run_apidoc(checkout: str, runs: Iterable[Sequence[str]]) -> None:
    """In this process, since a child's programs cannot write to the checkout."""
    started_in = os.getcwd()
    for folder, *arguments in runs:
        os.chdir(os.path.join(checkout, folder))
        try:
            with suppress(SystemExit):  # it has said in the log what is wrong with the arguments
                importlib.import_module("sphinx.ext.apidoc").main(arguments)
        finally:
            os.chdir(started_in)


class GeneratedFiles:
    """A build starts as a copy of another, whose generated files may no longer be wanted, or right."""

    def __init__(self, folder: str) -> None:
        self._checkout = os.path.join(folder, "checkout")
        self._list = os.path.join(folder, "build", "generated.json")
        self.paths: set[str] = set()
        self.changed: set[str] = set()  # since the build that this one was copied from
        self.come_or_gone: set[str] = set()
        with suppress(FileNotFoundError), open(self._list, encoding="utf-8") as file:
            self.paths = {os.path.join(self._checkout, each) for each in json.load(file)}

    def _galleries(self, changed: Collection[str]) -> tuple[str, ...]:
        """Sphinx-Gallery runs again only the examples whose checksums differ, but removes no pages."""
        sums = {path for path in self.paths if path.endswith(".py.md5")}
        gone = {f"{os.path.basename(path)}.md5" for path in changed if not os.path.exists(path)}
        if gone.intersection(map(os.path.basename, sums)):
            return ()
        return tuple({os.path.dirname(path) + os.sep for path in sums})

    @contextmanager
    def made_afresh(self, changed: Collection[str]) -> Iterator[None]:
        """`changed` are the committed files that differ from the other build's.

        One that comes out the same gets its old time back, so that Sphinx does not read it again.
        """
        earlier, kept = {}, self._galleries(changed)
        for path in filter(os.path.isfile, self.paths.difference(changed)):
            earlier[path] = (_digest(path), os.stat(path).st_mtime_ns)
            if not path.startswith(kept):
                os.remove(path)
                with suppress(OSError):  # conf.py may generate a folder only if it is not there
                    os.removedirs(os.path.dirname(path))
        before = _files_in(self._checkout) - earlier.keys()
        yield
        self.paths = set(filter(os.path.isfile, _files_in(self._checkout) - before))
        self.come_or_gone = self.paths ^ earlier.keys()
        self.changed = set(self.come_or_gone)
        for path in self.paths & earlier.keys():
            digest, time = earlier[path]
            if digest == _digest(path):
                os.utime(path, ns=(time, time))
            else:
                self.changed.add(path)
        with open(self._list, "w", encoding="utf-8") as file:
            json.dump(sorted(os.path.relpath(each, self._checkout) for each in self.paths), file)
