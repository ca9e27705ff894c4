"""Each kind of file in a mirror is damaged in turn, and the next answer is right."""

import os
import shutil
from uuid import uuid4

import pytest

from builder.core.errors import OperatorError
from builder.sources.mirror import Mirror
from tests.support.damage import DAMAGES, damage
from tests.support.repos import Repo

PAGE, OTHER = "docs/guides/shapes_en.rst", "docs/index_en.rst"
KINDS = {
    "loose blob": "objects/{blob[0]}{blob[1]}/*",
    "loose commit": "objects/{head[0]}{head[1]}/*",
    "pack": "objects/pack/*.pack",
    "pack index": "objects/pack/*.idx",
    "commit graph": "objects/info/commit-graphs/*",
    "refs": "refs/*/**/*",
    "packed refs": "packed-refs",
    "HEAD": "HEAD",
    "config": "config",
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A mirror with an open pull request, and a kept commit that the remote no longer has."""
    folder = tmp_path_factory.mktemp("mirror")
    repo = Repo(folder / "docs.git")
    repo.git("gc", "--quiet")
    mirror = Mirror(str(repo.path), folder / "cache")
    mirror.ensure()
    repo.pull({PAGE: "Pushed away\n"})
    kept = mirror.fetch_pull_request(1)
    mirror.keep(kept)
    repo.push(1, {PAGE: "Now\n"}, parents=["develop"])
    repo.git("gc", "--quiet", "--prune=now")
    mirror.fetch_pull_request(1)
    return repo, kept, folder / "cache"


@pytest.fixture
def mirror(made, tmp_path):
    mirror = Mirror(str(made[0].path), shutil.copytree(made[2], tmp_path / "cache"))
    mirror.recover = lambda commit: mirror.require(commit, 1)
    yield mirror
    mirror.close()


@pytest.mark.parametrize("how", DAMAGES)
@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_mirror_answers_rightly_and_keeps_its_commits(made, mirror, kind, how):
    repo, kept, _ = made
    head, base = repo.head(1), repo.git("rev-parse", "develop")
    opened = mirror.snapshot(head)
    names = {"head": head, "blob": opened.files[PAGE]}
    files = list(mirror.path.glob(KINDS[kind].format(**names)))
    damage(
        [file for file in files if "loose" not in kind or file.parent.name + file.name in names.values()], how
    )
    if DAMAGES.index(how) % 2:  # as in a process that is running
        assert opened.read(PAGE, 100) == b"Now\n"
    assert mirror.fetch_pull_request(1) == head
    assert mirror.default_head() == ("develop", base)
    assert [change.path for change in mirror.changes(mirror.merge_base(head, base), head)] == [PAGE]
    assert mirror.snapshot(head).read(PAGE, 100) == b"Now\n" and opened.read(OTHER, 100).startswith(b"Home")
    assert mirror.snapshot(kept).read(PAGE, 100) == b"Pushed away\n"


def test_a_snapshot_outlives_the_whole_cache(made, mirror):
    opened = mirror.snapshot(made[0].head(1))
    assert opened.read(OTHER, 100)
    shutil.rmtree(mirror.path.parents[1])
    assert opened.read(PAGE, 100) == b"Now\n"


def test_a_damaged_mirror_stays_until_the_remote_is_back(made, mirror):
    repo, kept, _ = made
    damage([mirror.path / "HEAD"], "emptied")
    away = repo.path.rename(repo.path.with_name("away"))
    try:
        with pytest.raises(OperatorError, match="could not be fetched"):
            mirror.snapshot(kept)
    finally:
        away.rename(repo.path)
    assert mirror.snapshot(kept).read(PAGE, 100) == b"Pushed away\n"


def test_a_false_alarm_costs_no_new_clone_though_an_old_commit_has_a_bad_date(made, mirror):
    tree = mirror.text("rev-parse", "develop^{tree}")
    odd = (
        f"tree {tree}\nauthor A <a@galley.invalid> 1 +051800\ncommitter A <a@galley.invalid> 1 +0000\n\nOld\n"
    )
    mirror.run("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=odd.encode())
    (mirror.path / "mark").touch()
    with pytest.raises(OperatorError, match="git failed"):
        mirror.run("ls-tree", "no-such-branch")
    assert (mirror.path / "mark").exists()


def test_a_pull_requests_fetch_leaves_the_commit_graph_to_the_branches_unless_it_is_old(tmp_path):
    repo = Repo(tmp_path / "docs.git")
    mirror = Mirror(str(repo.path), tmp_path / "cache")
    chain = mirror.path / "objects/info/commit-graphs/commit-graph-chain"

    def after_a_pull_request():
        mirror.fetch_pull_request(repo.pull({PAGE: f"{uuid4()}\n"}))
        return chain.read_text()

    first = after_a_pull_request()
    assert after_a_pull_request() == first
    mirror.fetch_branches()
    assert (second := chain.read_text()) != first
    os.utime(chain, (0, 0))
    assert after_a_pull_request() != second


def test_a_blob_is_held_only_for_a_while_and_within_the_limit(made, mirror):
    blob = mirror.snapshot(made[0].head(1)).files[PAGE]
    with mirror.holding({blob: b"Held"}):
        assert [next(mirror.read_blobs([blob], limit)) for limit in (4, 3)] == [b"Held", None]
    assert next(mirror.read_blobs([blob], 4)) == b"Now\n"
