from builder.sources import Repository, renamed_earlier
from tests.support.repos import Repo

TEXT = "Title\n=====\n\nEnough text for git to know it again.\n"


def test_a_file_is_followed_through_renames_but_not_past_a_removal(tmp_path):
    repo = Repo(tmp_path / "docs.git", {"a.rst": TEXT, "kept.rst": "Kept\n"})
    for files in ({"a.rst": None, "乙 b.rst": TEXT}, {"乙 b.rst": None, "c.md": TEXT}):
        repo.commit(f"refs/heads/{repo.branch}", files)
    repository = Repository(repo.path)
    head = repository.commit(repo.branch)
    assert renamed_earlier(repository, head, {"c.md", "kept.rst"}, ["a.md", "a.rst"]) == ("a.rst", "c.md")
    # A draft removes files that its commit still has, even one from the first commit.
    for path in ("a.rst", "kept.rst", "never.rst"):
        assert renamed_earlier(repository, head, set(), [path]) is None
