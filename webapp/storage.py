"""The storage that web servers and workers share."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from builder.core.checksums import if_intact, with_checksum
from builder.sources import is_blob, object_hash


class AtomicFileStorage(FileSystemStorage):
    """A name is overwritten in one step, so a reader never sees half a file."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: Any) -> str:
        path = Path(self.path(name))
        if not (folder := path.parent).exists():
            folder.mkdir(parents=True, exist_ok=True)
        descriptor, partial = tempfile.mkstemp(dir=folder, suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
            Path(partial).replace(path)
        except BaseException:
            Path(partial).unlink(missing_ok=True)
            raise
        return name


@dataclass(frozen=True)
class Item:
    name: str
    size: int
    used_at: datetime

    @property
    def key(self) -> str:
        return self.name.rpartition("/")[2]


class Store:
    """Bytes under a hexadecimal key, in one folder of the storage."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def _name(self, key: str) -> str:
        return f"{self.folder}/{key[:2]}/{key}"

    def __contains__(self, key: str) -> bool:
        self._note_use(key)
        return default_storage.exists(self._name(key))

    def _note_use(self, key: str) -> None:
        """For expiry. A bucket cannot do this cheaply, so there the oldest written goes first."""
        with suppress(OSError, NotImplementedError):
            os.utime(default_storage.path(self._name(key)))

    def _names(self) -> Iterator[str]:
        with suppress(FileNotFoundError):
            for part in default_storage.listdir(self.folder)[0]:
                folder = f"{self.folder}/{part}"
                yield from (f"{folder}/{key}" for key in default_storage.listdir(folder)[1])

    def keys(self) -> set[str]:
        return {name.rpartition("/")[2] for name in self._names()}

    def items(self) -> Iterator[Item]:
        for name in self._names():
            with suppress(FileNotFoundError):
                yield Item(name, default_storage.size(name), default_storage.get_modified_time(name))

    def get(self, key: str) -> bytes | None:
        try:
            with default_storage.open(self._name(key)) as file:
                self._note_use(key)
                return file.read()
        except FileNotFoundError:
            return None

    def put(self, key: str, data: bytes) -> None:
        default_storage.save(self._name(key), ContentFile(data))


class ChecksumStore(Store):
    """An entry that is damaged counts as absent."""

    def get(self, key: str) -> bytes | None:
        return if_intact(super().get(key) or b"")

    def put(self, key: str, data: bytes) -> None:
        super().put(key, with_checksum(data))


class BlobStore(Store):
    """The key is git's id of the content, so an entry that does not match it counts as absent."""

    def get(self, key: str) -> bytes | None:
        data = super().get(key)
        return data if data is not None and is_blob(key, data) else None


class PackStore(Store):
    """A git pack ends in the hash of the rest, so one that does not counts as absent."""

    def get(self, key: str) -> bytes | None:
        data, size = super().get(key) or b"", len(key) // 2
        return data if object_hash(key, data[:-size]) == data[-size:].hex() else None


OUTCOMES = ChecksumStore("outcomes")  # the render cache
COMMITS = PackStore("commits")  # the commits that comments and drafts refer to; these never expire
FILES = BlobStore("files")  # pictures and downloads that pages link to, by blob id
