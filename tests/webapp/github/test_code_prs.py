import pytest

from tests.support.catalogs import line_of
from tests.support.code_repos import EDITED, MODULE, SMALL_CODE, TWICE_PAGE
from tests.support.github import GitHub
from tests.support.projects import install_built_in_projects
from tests.support.repos import SMALL_PACKAGE, Repo
from webapp.previews.code_projects import code_project
from webapp.previews.privacy import note_privacy
from webapp.previews.projects import find_project
from webapp.previews.submitting import submit

pytestmark = pytest.mark.paddle
ENGLISH = "docs/api/paddle/twice_en.rst"
CONNECT = "/admin/github/projects/paddle/code"


@pytest.fixture
def github(tmp_path, clock):
    with GitHub(Repo(tmp_path / "code.git", SMALL_CODE), clock, full_name="PaddlePaddle/Paddle") as double:
        yield double


@pytest.fixture
def galley(galley, tmp_path):
    galley.configure(PADDLE_REPO=str(Repo(tmp_path / "pages.git").path))
    install_built_in_projects()
    galley.project = code_project(find_project("paddle"))
    return galley


def connect(galley):
    galley.person("root", "admin").client.post(CONNECT, {"connect": ""})


def written(github):
    return github.issue_comments + github.reviews + github.check_runs + github.statuses


def test_nothing_is_written_to_a_code_repository_that_is_not_connected(galley, github):
    galley.use_token()  # which may write there
    number = galley.built_pull({MODULE: EDITED})
    assert not galley.project.previews.exists()
    submit(galley.project, number)
    galley.settle()
    lin = galley.person("lin", "reviewer")
    lin.comment(number, 8, path=ENGLISH)
    lin.review(number)
    galley.settle()
    assert (galley.preview(number).status, written(github)) == ("ready", [])

    connect(galley)
    galley.settle()
    github.push(number, {MODULE: EDITED + "\n"})
    galley.settle()
    sent = len(written(github))
    assert sent
    lin.comment(number, 8, path=ENGLISH)
    lin.review(number)
    galley.person("root", "admin").client.post(CONNECT)  # while that review waits in the outbox
    galley.settle()
    assert len(written(github)) == sent


def test_a_connected_one_gets_a_link_and_a_check_only_where_a_page_changes(galley, github):
    connect(galley)
    galley.configure(PREVIEW_DOMAIN="preview.test")
    galley.built_pull({MODULE: SMALL_PACKAGE + "    return 2 * x\n"})
    assert written(github) == []

    number = galley.built_pull({MODULE: EDITED})

    [comment], [run] = github.timeline(number), github.runs(github.pulls[number]["head"])
    page = f"http://preview-paddle-pr-{number}.preview.test/documentation/docs/en/api/paddle/twice_en.html"
    assert f"[`paddle.twice`]({page})" in comment["body"]
    places = {(each["path"], each["start_line"]) for each in run["annotations"]}
    assert (run["conclusion"], places) == ("failure", {(MODULE, 2), (MODULE, 3)})


def test_github_is_heard_when_it_calls_the_code_of_private_docs_private(galley, github):
    connect(galley)
    galley.settle()
    note_privacy(find_project("paddle"), True)
    github.private = True
    galley.built_pull({MODULE: EDITED})
    note_privacy(find_project("paddle"), False)
    assert find_project("paddle-code").private


def test_comments_on_a_renamed_file_reach_the_lines_that_differ(galley, github):
    old, new = "python/paddle/old.py", "python/paddle/new.py"
    github.repo.commit("refs/heads/develop", {MODULE: "from .old import twice\n", old: SMALL_PACKAGE})
    connect(galley)
    edited = SMALL_PACKAGE.replace("its input", "a tensor")
    number = galley.built_pull({MODULE: "from .new import twice\n", old: None, new: edited})
    lin = galley.person("lin", "reviewer")
    lin.comment(number, 8, "Now", path=ENGLISH)
    lin.comment(number, 8, "Then", path=ENGLISH, side="base")
    lin.comment(number, 12, "Far from the edit", path=new)
    lin.review(number)
    galley.settle()

    sent = [(each["path"], each["line"], each["side"]) for each in github.line_comments(number)]
    assert sent == [(new, 3, "RIGHT"), (new, 3, "LEFT")]
    listed = {each["path"]: each["kind"] for each in galley.preview(number).current.other_files}
    assert listed == {MODULE: "modified", new: "renamed"}


def test_comments_go_both_ways_between_the_page_and_the_lines_of_code(galley, github):
    connect(galley)
    number = galley.built_pull({MODULE: "import os\n" + EDITED})
    lin = galley.person("lin", "reviewer")
    lin.comment(number, 8, "On the page", path=ENGLISH, suggestion="   Doubles.\n")
    lin.comment(number, 8, "As it was", path=ENGLISH, side="base")
    lin.comment(number, 3, "On the file", path=MODULE, suggestion="def twice(x, *, name=None):\n")
    lin.comment(number, 8, "On the translation", path=TWICE_PAGE)
    lin.review(number)
    github.comment_on_line(number, "mei", "Which input?", MODULE, 7)
    github.comment_on_line(number, "mei", "Unused.", MODULE, 1)
    galley.settle()

    sent = [each for each in github.line_comments(number) if each["user"]["login"] != "mei"]
    assert [(each["path"], each["line"], each["side"], "```suggestion" in each["body"]) for each in sent] == [
        (MODULE, 4, "RIGHT", False),
        (MODULE, 3, "LEFT", False),
        (MODULE, 3, "RIGHT", True),
    ]
    assert any("On the translation" in each["body"] for each in github.reviews_of(number))
    [imported] = [each for each in lin.threads(number) if each["comments"][0]["author"] == "mei"]
    assert (imported["path"], imported["docstring"]["line"]) == (ENGLISH, 7)


def test_a_signature_of_many_lines_and_a_docstrings_every_line_take_comments(galley, github):
    parameters = "".join(f"    {name}: int = 1,\n" for name in "abcdefgh")
    code = SMALL_PACKAGE.replace("def twice(x):", f"def twice(\n    x,\n{parameters}):") + "    return x\n"
    github.repo.commit("refs/heads/develop", {MODULE: code})
    connect(galley)
    number = galley.built_pull({MODULE: code.replace("g: int = 1", "g: int = 5")})
    lin, lines = galley.person("lin", "reviewer"), code.splitlines()
    lin.comment(number, 6, "Why 5?", path=ENGLISH, quote="g=5")
    lin.review(number)
    for words in ("g: int", "Args:", "return x"):
        github.comment_on_line(number, "mei", words, MODULE, line_of(code, words))
    github.comment_on_line(number, "mei", "The end", MODULE, len(lines) - 1)
    galley.settle()

    [sent] = [each for each in github.line_comments(number) if each["user"]["login"] != "mei"]
    assert sent["start_line"] <= line_of(code, "g: int") <= sent["line"] == line_of(code, "):")
    imported = {each["comments"][0]["body"]: each for each in lin.threads(number)}
    assert imported.keys() == {"Why 5?", "g: int", "Args:", "The end"}
    assert imported["g: int"]["line"] == 6
    assert imported["Args:"]["docstring"]["line"] == line_of(code, "Args:") + 1


def test_a_verdict_is_outdated_once_the_target_changes(galley, github):
    connect(galley)
    github.repo.commit("refs/heads/feature", {MODULE: EDITED}, [github.repo.branch])
    number = github.open_pull({MODULE: EDITED.replace('"""', '"""Quickly. ', 1)}, base="feature")
    galley.settle()
    lin = galley.person("lin", "reviewer")
    lin.review(number, verdict="approve")

    def outdated():
        [pull] = lin.client.get("/api/v1/projects/paddle-code/inbox").json()["pulls"]
        return [each["outdated"] for each in pull["verdicts"]]

    assert outdated() == [False]
    branch = github.repo.branch
    github.edit_pull(number, base=branch, base_sha=github.repo.git("rev-parse", branch))
    galley.settle()
    assert outdated() == [True]
