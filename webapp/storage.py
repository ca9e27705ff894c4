"""The storage that web servers and workers share."""

import os
import tempfile
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage


class AtomicFileStorage(FileSystemStorage):
    """A name is overwritten in one step, so a reader never sees half a file."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: Any) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, partial = tempfile.mkstemp(dir=path.parent, suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(content.chunks())
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
        return name


class Shelf:
    """Bytes under a hexadecimal key, in one folder of the storage."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def _name(self, key: str) -> str:
        return f"{self.folder}/{key[:2]}/{key}"

    def __contains__(self, key: str) -> bool:
        return default_storage.exists(self._name(key))

    def get(self, key: str) -> bytes | None:
        try:
            with default_storage.open(self._name(key)) as file:
                return file.read()
        except FileNotFoundError:
            return None

    def put(self, key: str, data: bytes) -> None:
        default_storage.save(self._name(key), ContentFile(data))


OUTCOMES = Shelf("outcomes")  # the render cache
FILES = Shelf("files")  # pictures and downloads that pages link to, by blob id
