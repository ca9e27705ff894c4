"""Snapshots: the only way Galley reads a project's files."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from builder.core.errors import InputError
from builder.core.limits import MEGABYTE
from builder.core.messages import Message
from builder.core.text import Source
from builder.sources.symlinks import follow_symlinks

# Yields the content of each blob id in turn, or None for one over the size limit.
BlobReader = Callable[[Sequence[str], int], Iterator[bytes | None]]


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def too_large(what: Message | str, limit: int) -> InputError:
    size = f"{limit / MEGABYTE:g} MB"
    return InputError("too-large", Message("{what} is over the limit of {size}.", what=what, size=size))


@dataclass(frozen=True, eq=False)
class Snapshot:
    files: Mapping[str, str] = field(default_factory=dict)  # path to git blob id
    read_blobs: BlobReader = lambda ids, limit: iter(())
    # Symlinks that lead outside the snapshot or nowhere. The others are in `files`, as their targets.
    broken_links: frozenset[str] = frozenset()
    has_links: bool = False
    # For each of `files` that is a symlink or lies in a symlinked folder, the path that git keeps it at.
    real_paths: Mapping[str, str] = field(default_factory=dict)
    commit: str = ""  # if these are exactly a commit's files

    def real_path(self, path: str) -> str:
        """Where an edit to a file has to be made."""
        return self.real_paths.get(path, path)

    def read(self, path: str, limit: int) -> bytes:
        if path in self.broken_links:
            raise InputError(
                "bad-symlink",
                Message(
                    "{path} is a symbolic link to something that is not a file of this repository.", path=path
                ),
            )
        if path not in self.files:
            raise InputError("no-such-file", Message("There is no file {path}.", path=path))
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
        linked = {path: changes[real] for path, real in self.real_paths.items() if real in changes}
        for path, data in {**linked, **changes}.items():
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

        real_paths = {path: real for path, real in self.real_paths.items() if path in files}
        return Snapshot(files, read_blobs, self.broken_links - changes.keys(), self.has_links, real_paths)


def with_symlinks(files: dict[str, str], links: Iterable[tuple[str, str]], read: BlobReader) -> Snapshot:
    """Follow symlinks by name, within `files` alone, so that none can reach the disk."""
    targets = dict(links)
    real_paths, broken = follow_symlinks(files, targets) if targets else ({}, set())
    files |= {path: files[real] for path, real in real_paths.items()}
    return Snapshot(files, read, frozenset(broken), bool(targets), real_paths)
