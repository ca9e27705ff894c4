"""A repository's real docs changes, laid one after another over the code of one commit.

With the code held still, one environment serves them all, and each change's result is the next one's base.
"""

import posixpath
import re
import subprocess
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from builder.core.limits import MEGABYTE
from builder.engines.project.checkouts import differing
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot
from tests.support.repos import Repo

_PAGES = (".rst", ".md", ".ipynb", ".po")
_SHOWN_BY_PAGES = (".txt", ".inc", ".csv", ".bib", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_CODE = re.compile(r"requirements|/_?(templates|themes?|static)/")
_LARGEST_FILE = 64 * MEGABYTE


@dataclass(frozen=True)
class DocsChange:
    original: str  # the repository's own commit
    base: str
    head: str
    edited_pages: int


def _docs_files(snapshot: Snapshot, folders: Sequence[str]) -> dict[str, str]:
    return {
        path: blob
        for path, blob in snapshot.files.items()
        if path.startswith(tuple(posixpath.join(each, "") for each in folders))
        if path.endswith(_PAGES + _SHOWN_BY_PAGES) and not _CODE.search(path)
    }


class DocsHistory:
    """`repo` is a copy with one branch, which stands before the first of the `changes`."""

    def __init__(self, source: Path, copy: Path, tip: str) -> None:
        subprocess.run(["git", "clone", "--quiet", "--bare", "--single-branch", source, copy], check=True)
        self.repo, self.repository = Repo.at(copy, 1), Repository(copy)
        with closing(Repository(source)) as original:
            self.tip = self.repository.snapshot(original.commit(tip))
        self.changes: list[DocsChange] = []

    def close(self) -> None:
        self.repository.close()

    def _commit(
        self, parent: str, docs: Snapshot, folders: Sequence[str], more: dict[str, bytes]
    ) -> tuple[str, set[str]]:
        before, after = _docs_files(self.repository.snapshot(parent), folders), _docs_files(docs, folders)
        paths = differing(before, after)
        files = {path: docs.read(path, _LARGEST_FILE) if path in after else None for path in paths}
        return self.repo.commit("refs/replayed", files | more, parents=[parent]), paths

    def replay(self, folders: Sequence[str], count: int, conf_endings: dict[str, str]) -> None:
        """The latest commits that change pages in `folders`. `conf_endings` are added to those files."""
        patterns = [posixpath.join(folder, f"*{suffix}") for folder in folders for suffix in _PAGES]
        options = ["--first-parent", "--min-parents=1", f"--max-count={count}", "--reverse"]
        commits = self.repository.text("rev-list", *options, self.tip.commit, "--", *patterns).split()
        if not commits:
            return
        confs = {path: self.tip.read(path, MEGABYTE) + end.encode() for path, end in conf_endings.items()}
        base, _ = self._commit(self.tip.commit, self.repository.snapshot(f"{commits[0]}^"), folders, confs)
        self.move_branch(base)
        for commit in commits:
            head, paths = self._commit(base, self.repository.snapshot(commit), folders, {})
            self.changes.append(DocsChange(commit, base, head, sum(each.endswith(_PAGES) for each in paths)))
            base = head

    def move_branch(self, commit: str) -> None:
        self.repo.git("update-ref", f"refs/heads/{self.repo.branch}", commit)

    def pull(self, change: DocsChange) -> int:
        """Its commit is not the branch's, so the pull request is still open when the branch has gone on."""
        number = self.repo.pull({}, onto=change.base)
        head = self.repo.git("commit-tree", f"{change.head}^{{tree}}", "-p", change.base, "-m", "Proposed")
        self.repo.git("update-ref", f"refs/pull/{number}/head", head)
        return number
