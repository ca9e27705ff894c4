"""Once the target branch has moved to a pull request's head, git cannot tell where the pull request began."""

import pytest

from builder.sources.mirror import Mirror
from builder.sources.pull_requests import TargetBranch, find_span
from tests.support.repos import Repo


@pytest.mark.parametrize("branch", ["develop", "release/2.6"])
@pytest.mark.parametrize("last_push", ["none", "commit", "merge", "rebase"])
def test_a_pull_request_that_was_seen_whole_stays_whole(tmp_path, branch, last_push):
    repo = Repo(tmp_path / "docs.git")
    mirror, ref = Mirror(str(repo.path), tmp_path / "cache"), f"refs/heads/{branch}"
    repo.commit("refs/heads/release/2.6", {"docs/old.rst": "旧"}, parents=["develop"], message="Release")
    number = repo.pull({"docs/a.rst": "甲"}, onto=branch, message="Add a")
    first = repo.head(number)
    repo.push(number, {"docs/b.rst": "乙"}, message="Add b")
    seen = find_span(mirror, mirror.fetch_pull_request(number), None)
    others = {"docs/other.rst": "别人的"}
    if last_push == "commit":
        repo.push(number, {"docs/b.rst": "乙乙"})
    elif last_push == "merge":
        repo.push(number, others, parents=[repo.head(number), repo.commit(ref, others)])
    elif last_push == "rebase":
        tip, author = (
            repo.commit(ref, others),
            repo.git("log", "-1", "--format=%an <%ae> %ad", "--date=raw", first),
        )
        tree = repo.git(
            "rev-parse", repo.commit("refs/scratch", {"docs/a.rst": "甲"}, parents=[tip]) + "^{tree}"
        )
        text = f"tree {tree}\nparent {tip}\nauthor {author}\ncommitter {author}\n\nAdd a"
        rebased = repo.git("hash-object", "-t", "commit", "-w", "--stdin", stdin=text.encode())
        repo.push(number, {"docs/b.rst": "乙"}, parents=[rebased], message="Add b")
    repo.git("update-ref", ref, repo.head(number))
    later = repo.commit(ref, {"docs/later.rst": "之后"})
    head = mirror.fetch_pull_request(number)
    for target in (None, TargetBranch(branch, head), TargetBranch(branch, later)):
        span = find_span(mirror, head, target, seen=seen)
        paths = [change.path for change in mirror.changes(span.base, span.head)]
        assert (span.branch, paths) == (branch, ["docs/a.rst", "docs/b.rst"])
