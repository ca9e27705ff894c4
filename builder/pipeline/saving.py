"""Replaces an author's file, so that neither a full disk nor a save made meanwhile loses any text."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from builder.sources.snapshot import blob_id


class ChangedMeanwhileError(Exception):
    """The file no longer holds the text that the new one was made from."""


def _unchanged(file: Path, blob: str) -> bytes:
    try:
        content = file.read_bytes()
    except FileNotFoundError:
        raise ChangedMeanwhileError from None
    if blob_id(content) != blob:
        raise ChangedMeanwhileError
    return content


@contextmanager
def _stand_in(file: Path, data: bytes) -> Iterator[Path]:
    """A hidden file beside `file`, with its owner, mode and attributes, and `data` safely on disk."""
    handle, name = tempfile.mkstemp(prefix=".galley-", suffix=".tmp", dir=file.parent)
    try:
        with os.fdopen(handle, "wb") as copy:
            status = file.stat()
            os.fchown(handle, status.st_uid, status.st_gid)
            shutil.copystat(file, name)
            copy.write(data)
            copy.flush()
            os.fsync(handle)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


def _write_at(handle: int, offset: int, data: bytes) -> None:
    written = 0
    while written < len(data):
        written += os.pwrite(handle, data[written:], offset + written)


def _overwrite(handle: int, old: bytes, new: bytes) -> None:
    """The file grows first, so that a full disk shows before any of the old text is touched."""
    try:
        _write_at(handle, len(old), new[len(old) :])
        os.fsync(handle)
        _write_at(handle, 0, new[: len(old)])
        os.fsync(handle)
    except BaseException:
        os.ftruncate(handle, len(old))
        _write_at(handle, 0, old)
        raise
    os.ftruncate(handle, len(new))


def replace_content(file: Path, blob: str, data: bytes) -> None:
    """`blob` is git's id of what the file must still hold. A symbolic link stays one."""
    file = file.resolve()
    _unchanged(file, blob)
    # Opened for writing even if it is then replaced, so that a read-only file is refused.
    with file.open("r+b", buffering=0) as original:
        if os.fstat(original.fileno()).st_nlink == 1:
            try:
                with _stand_in(file, data) as stand_in:
                    _unchanged(file, blob)
                    stand_in.replace(file)
                return
            except PermissionError:
                pass  # the file is someone else's, or its folder takes no new file
        # Only the file itself keeps its owner and its other names.
        _overwrite(original.fileno(), _unchanged(file, blob), data)
