"""The real pull requests that the corpus's README describes."""

import subprocess

import pytest

# The branch each is aimed at, its source root, and how many pages it changes.
PULL_REQUESTS = {
    4497: ("develop", "docs/", 1),
    3585: ("develop", "docs/", 2),
    4641: ("develop", "docs/", 3),
    2714: ("develop", "doc/paddle/", 4),
    6025: ("develop", "docs/", 3),
    6630: ("develop", "docs/", 4),
    6991: ("develop", "docs/", 1),
    6591: ("develop", "docs/", 1),
    7002: ("develop", "docs/", 4),
    7026: ("develop", "docs/", 3),
    5133: ("develop", "docs/", 1),
    6637: ("release/2.6", "docs/", 2),
    6847: ("develop", "docs/", 0),
    6690: ("develop", "docs/", None),
    7013: ("develop", "docs/", None),
    6171: ("develop", "docs/", 1007),
}
KINDS = {"A": "added", "M": "modified", "R": "renamed", "D": "deleted"}


@pytest.mark.parametrize("number", PULL_REQUESTS)
def test_a_real_pull_request_is_ready_with_the_pages_that_git_lists(corpus_server, corpus, number):
    branch, root, count = PULL_REQUESTS[number]
    command = ["git", "-C", corpus, "diff", "--name-status", f"{branch}...refs/pull/{number}/head"]
    rows = [line.split("\t") for line in subprocess.check_output(command, text=True).splitlines()]
    pages = [row for row in rows if row[-1].startswith(root) and row[-1].endswith((".rst", ".md", ".ipynb"))]
    preview = corpus_server.preview(number)
    assert preview["status"] == "ready", preview["error"]
    listed = {page["path"]: page["change"] for page in preview["pages"] if page["change"] != "affected"}
    assert listed == {row[-1]: KINDS[row[0][0]] for row in pages}
    assert count in (None, len(listed))
    assert not {"page-crashed", "child-died", "too-slow"} & {each["rule"] for each in preview["findings"]}
    assert corpus_server.http.get(preview["url"]).status_code == 200
