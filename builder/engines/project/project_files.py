"""A repository's settings files, with a note of each one that is read."""

import configparser
import posixpath
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import yaml

from builder.core.errors import OperatorError
from builder.core.limits import MEGABYTE
from builder.core.messages import Message
from builder.sources.snapshot import Snapshot

_MOST_BYTES = 20 * MEGABYTE


def joined(folder: str, name: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, name))
    return "" if path == "." else path


def at(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def upwards(folder: str) -> list[str]:
    """From a folder to the repository's root."""
    return [joined("", str(each)) for each in PurePosixPath(folder, "file").parents]


class ProjectFiles:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._parsed: dict[str | None, Any] = {}
        self.read: set[str] = set()

    def __contains__(self, path: str) -> bool:
        return path in self._snapshot.files

    def has_folder(self, folder: str) -> bool:
        return not folder or any(path.startswith(f"{folder}/") for path in self._snapshot.files)

    def find(self, folders: Sequence[str], names: Sequence[str]) -> str | None:
        paths = (joined(folder, name) for folder in folders for name in names)
        return next((path for path in paths if path in self), None)

    def text(self, path: str | None) -> str:
        if path is None or path not in self:
            return ""
        self.read.add(path)
        data = self._snapshot.read(path, _MOST_BYTES)
        # `pip freeze >` writes UTF-16 in PowerShell.
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")

    def parsed(self, path: str | None) -> Any:
        """YAML or TOML."""
        if path not in self._parsed:
            self._parsed[path] = self._parse(path)
        return self._parsed[path]

    def _parse(self, path: str | None) -> Any:
        text = self.text(path)
        try:
            if path and path.endswith((".yaml", ".yml")):
                return yaml.load(text, yaml.BaseLoader)  # all as text, or Python 3.10 would be the number 3.1
            return tomllib.loads(text)
        except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
            raise OperatorError(
                "bad-requirements",
                Message(
                    "{path} cannot be read: {reason}. Correct it, or name an environment with --python.",
                    path=path,
                    reason=" ".join(str(error).split()),
                ),
            ) from None

    def pyproject(self, folder: str) -> Any:
        return self.parsed(joined(folder, "pyproject.toml"))

    def sections(self, path: str) -> dict[str, dict[str, str]]:
        """Of an INI file. A faulty one has none."""
        with suppress(configparser.Error):
            parser = configparser.RawConfigParser()
            parser.read_string(self.text(path))
            return {name: dict(parser[name]) for name in parser.sections()}
        return {}
