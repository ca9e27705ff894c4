import os
import subprocess

import pytest

from builder.core.errors import InputError
from builder.sources import WorkingTree
from tests.support.repos import IDENTITY

FILES = {".gitignore": "*.log\n", "docs/index.rst": "Home\n====\n", "docs/old.rst": "Old\n===\n"}
SAVE = "refs/pull/1/head"


def git(root, *arguments):
    variables = os.environ | IDENTITY | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", "-C", root, "-c", "maintenance.auto=false", *arguments], env=variables, check=True)


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def commit(root, files):
    write(root, files)
    git(root, "add", "--all")
    git(root, "commit", "-qm", "Write")


def checkout(root, files):
    root.mkdir()
    git(root, "init", "-qb", "main")
    commit(root, files)
    git(root, "switch", "-qc", "topic")
    return root


def state_of(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {each.relative_to(folder).as_posix(): each.stat().st_mtime_ns for each in files}


def started(folder, tmp_path, base=""):
    tree = WorkingTree(folder, base)
    tree.start(tmp_path / "store.git")
    return tree


def changes(tree):
    return {each.path: each.kind.value for each in tree.store.changes(f"{SAVE}^", SAVE)}


def test_the_change_is_the_branchs_commits_and_unsaved_work_but_nothing_ignored(tmp_path):
    root = checkout(tmp_path / "kiln", FILES)
    commit(root, {"docs/committed.rst": "Committed\n"})
    git(root, "switch", "-q", "main")
    commit(root, {"docs/later.rst": "On main\n"})
    git(root, "switch", "-q", "topic")
    write(root, {"docs/新.rst": "新\n", "a.log": "", "docs/.index.rst.swp": "", "docs/_build/a.rst": ""})
    (root / "docs/old.rst").rename(root / "docs/moved.rst")
    before = state_of(root)
    tree = started(root / "docs", tmp_path)
    assert changes(tree) == {
        "docs/committed.rst": "added",
        "docs/新.rst": "added",
        "docs/moved.rst": "renamed",
    }
    assert (tree.base, tree.record(), state_of(root)) == ("main", None, before)

    (root / "docs/新.rst").unlink()
    assert tree.record() == ["docs/新.rst"]
    git(root, "merge", "-qm", "Merge", "main")
    assert tree.record() == ["docs/later.rst"]
    assert changes(tree) == {"docs/committed.rst": "added", "docs/moved.rst": "renamed"}
    assert changes(started(root, tmp_path, "topic")) == {"docs/moved.rst": "renamed"}
    with pytest.raises(InputError, match="no branch or commit nowhere"):
        WorkingTree(root, "nowhere")


def test_line_ends_that_git_converts_are_no_change(tmp_path):
    root = checkout(tmp_path / "kiln", FILES)
    git(root, "config", "core.autocrlf", "true")
    write(root, {"docs/index.rst": "Home\r\n====\r\n"})
    assert changes(started(root, tmp_path)) == {}


@pytest.mark.parametrize("is_repository", [False, True])
def test_with_no_commit_the_files_are_compared_with_how_they_were_at_the_start(tmp_path, is_repository):
    write(root := tmp_path / "kiln", FILES)
    if is_repository:
        git(root, "init", "-q")
    tree = started(root, tmp_path)
    assert (tree.base, changes(tree)) == ("", {})
    write(root, {"docs/index.rst": "Start\n=====\n", "a.log": ""})
    assert tree.record() == ["docs/index.rst"]
    assert changes(tree) == {"docs/index.rst": "modified"}
