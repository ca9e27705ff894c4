from itertools import permutations

import pytest

from builder.core.errors import GalleyError
from builder.sources.git import Repository
from builder.sources.mirror import Mirror
from builder.sources.pull_requests import TargetBranch, find_span, parse_number
from tests.support.repos import Link, Repo


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "docs.git")


@pytest.fixture
def changed(repo, tmp_path):
    """The target branch of a pull request, and the paths that it changes."""
    mirror = Mirror(str(repo.path), tmp_path / "cache")

    def of(number, target=None, commit=""):
        span = find_span(mirror, mirror.fetch_pull_request(number), target, commit)
        return span.branch, [change.path for change in mirror.changes(span.base, span.head)]

    return of


def code_of(call):
    with pytest.raises(GalleyError) as raised:
        call()
    return raised.value.failure.code


@pytest.mark.parametrize(
    "typed",
    [
        4497,
        " #4497\n",
        "＃４４９７",
        "PR 4497",
        "https://github.com/paddlepaddle/docs/pull/4497/files#diff-1",
    ],
)
def test_a_number_is_read_however_it_is_typed(typed):
    assert parse_number(typed, "PaddlePaddle/docs") == 4497


@pytest.mark.parametrize("typed", ["", 0, -1, "12, 13", "44 97", "9" * 5000, "--upload-pack=x", "²"])
def test_anything_else_is_refused(typed):
    assert code_of(lambda: parse_number(typed)) == "bad-pr"


def test_the_url_of_another_repository_is_not_taken_for_this_one():
    url = "https://github.com/PaddlePaddle/Paddle/pull/41872"
    assert code_of(lambda: parse_number(url, "PaddlePaddle/docs")) == "other-repository"


def test_only_its_own_pages_are_listed_after_the_base_moves_on_and_is_merged_in(repo, changed):
    number = repo.pull({"docs/中文 页.rst": "新"})
    repo.commit("refs/heads/develop", {"docs/other.rst": "别人的"})
    assert changed(number) == ("develop", ["docs/中文 页.rst"])
    repo.push(number, {"docs/other.rst": "别人的"}, parents=[repo.head(number), "develop"])
    assert changed(number) == ("develop", ["docs/中文 页.rst"])


@pytest.mark.parametrize("branch", ["develop", "release/2.6"])
@pytest.mark.parametrize("told", [False, True])
def test_a_pull_request_merged_by_a_merge_commit_still_shows_its_changes(repo, changed, branch, told):
    repo.commit("refs/heads/release/2.6", {"docs/old.rst": "旧"}, parents=["develop"])
    number = repo.pull({"docs/a.rst": "甲"}, onto=branch)
    repo.push(number, {"docs/b.rst": "乙"})
    repo.commit(f"refs/heads/{branch}", {"docs/before.rst": "之前"})
    repo.commit(f"refs/heads/{branch}", {"docs/a.rst": "甲"}, parents=[branch, repo.head(number)])
    repo.commit(f"refs/heads/{branch}", {"docs/after.rst": "之后"})
    assert changed(number, TargetBranch(branch) if told else None) == (branch, ["docs/a.rst", "docs/b.rst"])


def test_the_nearest_branch_is_the_target_unless_github_names_another(repo, changed):
    repo.commit("refs/heads/release/2.6", {"docs/old.rst": "旧"}, parents=["develop"])
    number = repo.pull({"docs/fix.rst": "修"}, onto="release/2.6")
    assert changed(number) == ("release/2.6", ["docs/fix.rst"])
    assert changed(number, TargetBranch("develop")) == ("develop", ["docs/fix.rst", "docs/old.rst"])


def test_a_pull_requests_own_branch_is_not_its_target(repo, changed):
    number = repo.pull({"docs/a.rst": "甲"})
    repo.git("update-ref", "refs/heads/feature", repo.push(number, {"docs/b.rst": "乙"}))
    assert changed(number) == ("develop", ["docs/a.rst", "docs/b.rst"])


def test_an_earlier_commit_can_be_chosen_but_not_anothers(repo, changed):
    number, other = repo.pull({"docs/a.rst": "甲"}), repo.pull({"docs/c.rst": "丙"})
    first = repo.head(number)
    repo.push(number, {"docs/b.rst": "乙"})
    assert changed(number, commit=first[:8]) == ("develop", ["docs/a.rst"])
    for stranger in (repo.head(other), repo.git("rev-parse", "develop")):
        assert code_of(lambda commit=stranger: changed(number, commit=commit)) == "commit-not-in-pr"


def test_an_unknown_number_and_an_unreachable_remote_are_told_apart(changed, tmp_path):
    assert code_of(lambda: changed(99)) == "unknown-pr"
    gone = Mirror(str(tmp_path / "gone.git"), tmp_path / "cache")
    assert code_of(lambda: gone.fetch_pull_request(1)) == "remote-unreachable"
    assert not gone.exists


def test_the_first_fetch_reports_its_progress(repo, tmp_path):
    lines = []
    Mirror(f"file://{repo.path}", tmp_path / "cache").ensure(lines.append)
    assert any("100%" in line for line in lines)


@pytest.mark.parametrize("link", [{}, {"docs/link.rst": Link("guides/shapes_cn.rst")}])
def test_a_snapshot_made_from_a_near_one_equals_one_read_whole(repo, link):
    repository, commits = Repository(repo.path), [repo.git("rev-parse", "develop")]
    for files in ({"README.md": None, "docs/新.rst": "新"} | link, {"docs/guides/shapes_cn.rst": "改"}):
        commits.append(repo.commit("refs/heads/develop", files))
    for known, wanted in permutations(commits, 2):
        near = repository.snapshot_near(wanted, known, repository.snapshot(known))
        assert near.files == repository.snapshot(wanted).files
