"""Symlinked pages and folders read the same in a commit, a checkout and a plain folder."""

import subprocess

import pytest

from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.lint import lint_page
from builder.pipeline.edited_pages import changed_pages
from builder.pipeline.local_files import LocalFiles, folder_snapshot
from builder.profiles import load_profile
from builder.site.pages import page_at
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot, with_symlinks
from tests.support.profiles import SITE_PROFILE
from tests.support.repos import PIXEL, Link, Repo

FILES = {
    "docs/index_cn.md": "![](img/dot.png) ![](img/more/dot.png) [甲](shared/a_cn.md) [乙](b_cn.md)\n",
    "assets/dot.png": PIXEL,
    "assets/more": Link("../extra"),
    "extra/dot.png": PIXEL,
    "common/pages/a_cn.md": "# 甲\n",
    "common/b.md": "# 乙\n",
    "docs/img": Link("../assets/"),
    "docs/shared": Link("../common/pages"),
    "docs/b_cn.md": Link("shared/../b.md"),  # ".." is the parent of the real folder
}


@pytest.fixture(params=["commit", "checkout", "folder"])
def snapshot(request, tmp_path):
    repo = Repo(tmp_path / "docs.git", FILES)
    subprocess.run(["git", "clone", "--quiet", repo.path, tmp_path / "work"], check=True)
    repository = Repository(repo.path)
    yield {
        "commit": lambda: repository.snapshot("HEAD"),
        "checkout": Repository(tmp_path / "work").working_snapshot,
        "folder": lambda: folder_snapshot(tmp_path / "work"),
    }[request.param]()
    repository.close()


def test_links_through_symlinks_are_not_dead(snapshot):
    site = Site(snapshot, load_profile(SITE_PROFILE))
    assert lint_page(page_at(site, "docs/index_cn.md"), site.profile, site.ask) == []
    assert site.index("zh").documents.keys() == {"index_cn", "b_cn", "shared/a_cn"}
    assert site.overlaid({"common/b.md": b"# New\n"}).source("docs/b_cn.md").text == "# New\n"


def test_a_symlinked_page_is_fixed_in_the_file_that_it_leads_to(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "real.md").write_text("# 标题\n")
    (tmp_path / "docs" / "a_cn.md").symlink_to(tmp_path / "real.md")
    run = LocalFiles(Site(folder_snapshot(tmp_path), load_profile(SITE_PROFILE)), tmp_path, on_disk=True)
    assert [(each.name, each.file) for each in run.pages([])] == [("docs/a_cn.md", tmp_path / "real.md")]


def linked(files, links):
    return with_symlinks(dict.fromkeys(files, "blob"), links.items(), Snapshot().read_blobs)


def test_a_link_that_leaves_the_repository_or_goes_in_a_circle_gives_no_file():
    links = {"up": "..", "root": "/", "d/out": "../../a.md", "x": "y", "y": "x", "gone": "nothing", "no": ""}
    snapshot = linked(["a.md"], links)
    assert (list(snapshot.files), snapshot.broken_links) == (["a.md"], links.keys())


def test_a_link_to_a_folder_around_itself_repeats_no_page_beside_it():
    snapshot = linked(["README.md", "docs/a.md", "docs/a.png"], {"docs/top": ".."})
    assert {path for path in snapshot.files if "top" in path} == {"docs/top/README.md", "docs/top/docs/a.png"}


def test_folders_that_double_their_paths_at_every_level_are_followed_only_so_far():
    links = {f"{level}/{name}": f"../{level + 1}" for level in range(40) for name in "ab"}
    snapshot = linked(["40/a.png"], links)
    assert "39/a/a.png" in snapshot.files
    assert len(snapshot.files) <= 30_000


def test_a_symlink_cannot_bring_in_more_pages_than_a_change_may_have():
    pages = {f"notes/{number}_cn.md": b"" for number in range(4)}
    base = Site(Snapshot().overlaid(pages), load_profile(SITE_PROFILE), limits=Limits(files_per_change=3))
    head = with_symlinks(dict(base.snapshot.files), [("docs/notes", "../notes")], base.snapshot.read_blobs)
    with pytest.raises(InputError, match="4 files"):
        changed_pages(base.derived(head), base, [Change("docs/notes", ChangeKind.ADDED, None)])


def test_a_path_typed_through_a_symlinked_folder_is_linted_as_that_page(tmp_path, monkeypatch):
    for folder in ("docs", "notes"):
        (tmp_path / folder).mkdir()
    (tmp_path / "notes" / "a_cn.md").write_text("# 标题\n")
    (tmp_path / "docs" / "notes").symlink_to("../notes")
    monkeypatch.chdir(tmp_path / "docs")
    run = LocalFiles(Site(folder_snapshot(tmp_path), load_profile(SITE_PROFILE)), tmp_path, on_disk=True)
    for typed in ("notes", "notes/a_cn.md"):
        assert [each.path for each in run.pages([typed])] == ["docs/notes/a_cn.md"]
