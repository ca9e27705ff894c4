"""Snapshots written out as folders, for programs that read real files."""

import os
import re
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from builder.core.errors import InputError
from builder.core.limits import MEGABYTE
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot

_LARGEST_FILE = 512 * MEGABYTE
_URL = re.compile(r"(https?|ssh|git)://(?:[^?#]*@)?([\w.:\[\]-]+/[^?#\s]*)(?:[?#].*)?")
_SCP_LIKE = re.compile(r"(?:[^/]*@)?([\w.-]+:\w[^?#@\s]*)")
# It has an owner and a name, for those that parse it.
_NO_ORIGIN = "https://repository.invalid/local/project.git"
_SUBMODULE = re.compile(r'^[ \t]*+path[ \t]*+=[ \t"]*+([^"\r\n]+)', re.MULTILINE)


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    """The paths at which two snapshots' `files` differ."""
    return {path for path, _blob in one.items() ^ other.items()}


def is_plain_path(path: str) -> bool:
    """git stores names such as `..` and `.git` if it is made to, and a paste's path is whatever was typed."""
    return "\0" not in path and all(part.lower() not in ("", ".", "..", ".git") for part in path.split("/"))


def write_files(snapshot: Snapshot, paths: Collection[str], folder: Path, limit: int = _LARGEST_FILE) -> None:
    """`folder` must hold no symbolic link. A file over the limit is written empty."""
    plain = list(filter(is_plain_path, paths))
    for path, content in zip(
        plain, snapshot.read_blobs([snapshot.files[p] for p in plain], limit), strict=True
    ):
        file = folder / path
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content or b"")
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            continue  # an overlay has put a file where the base has a folder, or the other way round
        if content and content.startswith(b"#!"):  # snapshots keep no modes
            file.chmod(0o755)


def objects_folder(repository: Repository) -> Path:
    return Path(os.path.realpath(repository.path / repository.text("rev-parse", "--git-path", "objects")))


def showable_origin(address: str) -> str:
    """A page may show it, so it has no credentials, and a path on this machine gives way to a stand-in."""
    if url := _URL.fullmatch(address):
        return f"{url[1]}://{'git@' if url[1] == 'ssh' else ''}{url[2]}"
    scp_like = _SCP_LIKE.fullmatch(address)
    return f"git@{scp_like[1]}" if scp_like else _NO_ORIGIN


def submodules_left_out(snapshot: Snapshot) -> list[str]:
    """A working tree's snapshot has the files of those that are checked out there."""
    with suppress(InputError):
        listed = _SUBMODULE.findall(snapshot.read(".gitmodules", MEGABYTE).decode(errors="replace"))
        folders = (each.strip().rstrip("/") for each in listed)
        return [each for each in folders if not any(path.startswith(f"{each}/") for path in snapshot.files)]
    return []


def add_history(checkout: Path, repository: Repository, commit: str) -> None:
    """Make it a git checkout with the repository's tags and origin, since conf.py often asks git for them."""
    objects, own = objects_folder(repository), Repository(checkout)
    commit = repository.commit(commit)
    own.run("init", "--quiet", "--template=", f"--object-format={'sha256' if len(commit) == 64 else 'sha1'}")
    git = checkout / ".git"
    (git / "objects/info/alternates").write_text(f"{objects}\n")
    (git / "packed-refs").write_bytes(
        repository.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    )
    (git / "HEAD").write_text(f"{commit}\n")
    if (shallow := objects.parent / "shallow").exists():
        shutil.copy(shallow, git)
    origin = repository.text("config", "--default=", "--get", "remote.origin.url")
    own.run("remote", "add", "origin", showable_origin(origin))
    own.run("read-tree", "HEAD")


def check_out(snapshot: Snapshot, folder: Path, repository: Repository | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_files(snapshot, snapshot.files, folder)
    if repository and snapshot.commit:
        add_history(folder, repository, snapshot.commit)
