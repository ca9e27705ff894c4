"""A working tree's saves, recorded as commits in a repository of Galley's own. The checkout is only read."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from builder.core.errors import InputError
from builder.core.messages import Message
from builder.sources.git import BareRepository, Checkout, GitError, Repository
from builder.sources.git_environment import isolated_environment, with_settings

_USUAL_BASES = ("upstream/HEAD", "origin/HEAD", "main", "master", "develop", "origin/main", "origin/master")
# Left out unless git tracks them: a plain folder has no .gitignore, and few of those name editors' files.
_NOT_SOURCES = (
    *("_build/", "node_modules/", "__pycache__/", ".venv/", ".tox/", ".nox/", ".*_cache/"),
    *(".ipynb_checkpoints/", "**/lib/python*/site-packages/", ".DS_Store"),
    *("*~", ".*.sw?", ".#*", "\\#*#", "4913", "*___jb_*___", ".goutputstream-*", "*.kate-swp"),
)
_UNTRACKED = ("--others", "--exclude-standard", *(f"--exclude={each}" for each in _NOT_SOURCES))
_COMMITTER = (("user.name", "Galley"), ("user.email", "galley@localhost"))


def _paths(repository: Repository, *options: str) -> list[bytes]:
    return repository.run("ls-files", "-z", *options).split(b"\0")[:-1]


def _checkout_around(folder: Path) -> Checkout | None:
    """None for a folder that a repository further up ignores, as one of dotfiles may."""
    try:
        top = Checkout(folder).run("rev-parse", "--show-toplevel").removesuffix(b"\n")
    except GitError:
        return None
    checkout = Checkout(Path(os.fsdecode(top)))
    return checkout if checkout.path == folder or _paths(Checkout(folder), "--cached", *_UNTRACKED) else None


class _Recording(Repository):
    """The index of `store`, over the files of `root`."""

    def __init__(self, root: Path, store: Path, autocrlf: str = "false") -> None:
        super().__init__(root)
        self._store, self._autocrlf = store, autocrlf

    def environment(self) -> dict[str, str]:
        settings = [*_COMMITTER, ("core.autocrlf", self._autocrlf), ("core.safecrlf", "false")]
        places = {"GIT_DIR": str(self._store), "GIT_WORK_TREE": str(self.path)}
        # Equal commits then have equal ids.
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2000-01-01T00:00:00Z")
        return with_settings(isolated_environment(), settings) | places | dates


class WorkingTree:
    """In `store`, each save is a pull request whose only parent has the files of the branch point.

    With no branch point, the files as they first were stand for it.
    """

    PULL_REQUEST = 1

    def __init__(self, folder: Path, base: str = "") -> None:
        self._checkout = _checkout_around(folder)
        self.root = self._checkout.path if self._checkout else folder
        self.base = self._checked_base(base) if base else self._usual_base()
        self._branch_point = self._parent = self._tree = ""

    def _checked_base(self, base: str) -> str:
        if not (self._checkout and self._checkout.find_commit(base)):
            raise InputError(
                "no-such-commit",
                Message("{folder} has no branch or commit {base}.", folder=str(self.root), base=base),
            )
        if not self._find_branch_point(base):
            raise InputError(
                "no-such-commit",
                Message("{base} shares no history with the commit that is checked out.", base=base),
            )
        return base

    def _usual_base(self) -> str:
        if not self._checkout:
            return ""
        base = next(filter(self._find_branch_point, (*_USUAL_BASES, "HEAD")), "")
        return self._checkout.text("rev-parse", "--abbrev-ref", base) if "/" in base else base

    def _find_branch_point(self, base: str) -> str:
        with suppress(GitError):  # there is no such branch, or no commit yet
            if self._checkout and base:
                return self._checkout.merge_base(self._checkout.find_commit(base) or "", "HEAD") or ""
        return ""

    def start(self, store: Path) -> None:
        """Record the files as they are, and make them the default branch of `store`."""
        store.mkdir(parents=True, exist_ok=True)
        self.store = BareRepository(store)
        self.store.run("init", "--quiet", "--bare", "--initial-branch=main")
        for lock in store.rglob("*.lock"):  # of a run that was killed
            lock.unlink()
        autocrlf = self._checkout and self._checkout.text("config", "--default=false", "core.autocrlf")
        self._recording = _Recording(self.root, store, autocrlf or "false")
        self.record()
        self.move_default_branch()

    def _files_of(self, repository: Repository) -> Iterator[bytes]:
        """With those of submodules, which may hold a theme or an extension."""
        folder = os.fsencode(repository.path)
        for path in _paths(repository, "--cached", *_UNTRACKED):
            file = repository.path / os.fsdecode(path)
            if file.is_symlink() or file.is_file():
                yield folder + b"/" + path
            elif (file / ".git").exists():
                yield from self._files_of(Checkout(file))

    def _write_tree(self) -> str:
        recording, start = self._recording, len(os.fsencode(self.root)) + 1
        if not self._checkout:
            recording.run("read-tree", "--empty")  # or a file that is now ignored would count as tracked
        present = {path[start:] for path in self._files_of(self._checkout or recording)}
        gone = set(_paths(recording)) - present
        for options, paths in ((["--force-remove"], gone), (["--add", "--remove", "--replace"], present)):
            listed = b"".join(path + b"\0" for path in sorted(paths))
            recording.run("update-index", *options, "-z", "--stdin", stdin=listed)
        return recording.text("write-tree")

    def _copy_tree(self, commit: str) -> str:
        """Not through git's alternates, whose files it would touch."""
        assert self._checkout
        tree = self._checkout.text("rev-parse", f"{commit}^{{tree}}")
        try:
            self._recording.run("cat-file", "-e", tree)
        except GitError:
            pack = self._checkout.run("pack-objects", "--revs", "--stdout", "-q", stdin=f"{tree}\n".encode())
            self._recording.run("index-pack", "--stdin", stdin=pack)
        self._recording.run("read-tree", tree)  # git leaves alone the line ends that were committed as CRLF
        return tree

    def record(self) -> list[str] | None:
        """The paths that were saved since the last time. None if neither they nor the branch point moved."""
        parent = self._parent
        if (point := self._find_branch_point(self.base)) and point != self._branch_point:
            parent = self._recording.text("commit-tree", "-m", "Branch point", self._copy_tree(point))
        tree = self._write_tree()
        parent = parent or self._recording.text("commit-tree", "-m", "At the start", tree)
        if (tree, parent) == (self._tree, self._parent):
            return None
        saved = self._recording.run("diff-tree", "-r", "-z", "--name-only", self._tree or tree, tree)
        self._tree, self._parent, self._branch_point = tree, parent, point
        self._commit(f"refs/pull/{self.PULL_REQUEST}/head")
        return saved.decode(errors="replace").split("\0")[:-1]

    def move_default_branch(self) -> None:
        """To the files last recorded. It is their sibling, so the pull request keeps its branch point."""
        self._commit("refs/heads/main")

    def _commit(self, ref: str) -> None:
        message = ("-m", self.root.name or "/", "-m", f"{ref} {time.time_ns()}")
        commit = self._recording.text("commit-tree", "-p", self._parent, *message, self._tree)
        self._recording.run("update-ref", "--no-create-reflog", ref, commit)
