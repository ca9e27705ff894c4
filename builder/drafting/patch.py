"""A draft's changed files, and the patch that git makes of them."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from builder.sources.git import Repository

PLAIN_MODE = "100644"


@dataclass(frozen=True)
class ChangedFile:
    path: str
    before: bytes | None  # None for an added file
    after: bytes | None  # None for a deleted one
    mode: str = PLAIN_MODE
    moved_from: str = ""  # a deleted file of the same change


def _commit(branch: str, files: Iterable[tuple[ChangedFile, bytes | None]]) -> bytes:
    """In the language of `git fast-import`."""
    stream = [f"commit refs/heads/{branch}\ncommitter <> 0 +0000\ndata 0\n".encode()]
    for file, data in files:
        if data is not None:
            quoted = file.path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
            stream += [f'M {file.mode} inline "{quoted}"\ndata {len(data)}\n'.encode(), data, b"\n"]
    return b"".join(stream)


def make_patch(files: Sequence[ChangedFile], binary: bool = True) -> bytes:
    """For `git apply`. Without `binary` it is for reading: pictures are only named, and names not escaped."""
    before = _commit("before", ((file, file.before) for file in files))
    after = _commit("after", ((file, file.after) for file in files))
    with tempfile.TemporaryDirectory(prefix="galley-patch-") as folder:
        scratch = Repository(Path(folder))
        scratch.run("init", "--quiet", "--bare", "--template=")
        scratch.run("fast-import", "--quiet", stdin=before + after)
        options = ["--patch", "--find-renames", *(["--binary"] if binary else [])]
        return scratch.run("-c", f"core.quotePath={binary}", "diff-tree", *options, "before", "after")
