"""Snapshots: the only way Galley reads a project's files."""

import hashlib
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from builder.errors import InputError
from builder.limits import MEGABYTE
from builder.text import Source

# Yields the content of each blob id in turn, or None for one over the size limit.
BlobReader = Callable[[Sequence[str], int], Iterator[bytes | None]]
_MOST_SYMLINK_HOPS = 8


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def too_large(path: str, limit: int, in_chinese: str = "") -> InputError:
    size = f"{limit / MEGABYTE:g} MB"
    return InputError(
        "too-large", f"{path} is over the limit of {size}.", f"{in_chinese or path} 超过了 {size} 的上限。"
    )


@dataclass(frozen=True, eq=False)
class Snapshot:
    files: Mapping[str, str] = field(default_factory=dict)  # path to git blob id
    read_blobs: BlobReader = lambda ids, limit: iter(())
    # Symlinks that lead outside the snapshot or nowhere. The others are in `files`, as their targets.
    broken_links: frozenset[str] = frozenset()
    has_links: bool = False

    def read(self, path: str, limit: int) -> bytes:
        if path in self.broken_links:
            raise InputError(
                "bad-symlink",
                f"{path} is a symbolic link to something that is not a file of this repository.",
                f"{path} 是符号链接，但指向的不是本仓库中的文件。",
            )
        if path not in self.files:
            raise InputError("no-such-file", f"There is no file {path}.", f"文件 {path} 不存在。")
        [data] = self.read_blobs([self.files[path]], limit)
        if data is None:
            raise too_large(path, limit)
        return data

    def source(self, path: str, limit: int) -> Source:
        return Source.decode(path, self.read(path, limit))

    def overlaid(self, changes: Mapping[str, bytes | None]) -> "Snapshot":
        """This snapshot with files replaced, added or (for None) removed."""
        files = dict(self.files)
        contents: dict[str, bytes] = {}
        for path, data in changes.items():
            if data is None:
                files.pop(path, None)
            else:
                files[path] = blob_id(data)
                contents[files[path]] = data

        def read_blobs(ids: Sequence[str], limit: int) -> Iterator[bytes | None]:
            stored = [each for each in ids if each not in contents]
            found = dict(zip(stored, self.read_blobs(stored, limit), strict=True))
            found |= {each: data if len(data) <= limit else None for each, data in contents.items()}
            return (found[each] for each in ids)

        return Snapshot(files, read_blobs, self.broken_links - changes.keys(), self.has_links)


def with_symlinks(files: dict[str, str], links: Iterable[tuple[str, str]], read: BlobReader) -> Snapshot:
    """Follow symlinks by name, within `files` alone, so that none can reach the disk."""
    targets = {
        path: posixpath.normpath(posixpath.join(posixpath.dirname(path), target)) for path, target in links
    }
    broken = set()
    for path, target in targets.items():
        for _ in range(_MOST_SYMLINK_HOPS):
            target = targets.get(target, target)
        if target in files:
            files[path] = files[target]
        else:
            broken.add(path)
    return Snapshot(files, read, frozenset(broken), bool(targets))
