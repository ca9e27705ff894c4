"""Private repositories and GitHub Enterprise, fetched from the double over HTTP."""

from io import BytesIO

import pytest
from click.testing import CliRunner
from django.test import Client

from builder.core.errors import OperatorError
from builder.sources.snapshot import blob_id
from tests.support.github.galley import ADDRESS, CLEAN, PAGE, run_jobs
from tests.support.github.world import BOT, FULL_NAME
from tests.support.profiles import SITE_PROFILE
from tests.support.repos import PIXEL, Repo
from webapp.accounts.models import User
from webapp.cli import project
from webapp.github import private_repositories
from webapp.github.models import Options
from webapp.github_server import default_api
from webapp.previews import privacy, remotes
from webapp.previews.descriptions import api_address
from webapp.previews.github_addresses import github_name, takes_a_token
from webapp.previews.models import Project
from webapp.previews.projects import add_project, install_built_in_projects

PICTURE = f"/_files/{blob_id(PIXEL)}/dot.png"


@pytest.fixture
def enterprise(galley, github):
    """Only its address is set, and the project is fetched from there."""
    galley.configure(GITHUB_API="", PADDLE_REPO=github.clone_url)
    install_built_in_projects()
    galley.project.refresh_from_db()
    return galley


@pytest.fixture
def private(enterprise, github):
    github.private = True
    return enterprise


def is_private():
    return Project.objects.get(slug="paddle").private


def status(person, path):
    return person.client.get(path).status_code


def check_again(galley):
    galley.clock.advance(privacy.CHECKED_EVERY.total_seconds() + 1)
    privacy.check_what_is_due()
    private_repositories.check_mirrors_that_are_due()
    run_jobs()


@pytest.mark.parametrize(
    ("repo", "name", "with_token"),
    [
        ("https://git.corp.example/team/docs.git", "team/docs", True),
        ("https://me:secret@GIT.corp.example:443/team/docs/", "team/docs", True),
        ("git@git.corp.example:team/docs.js.git", "team/docs.js", False),
        ("ssh://git@git.corp.example:2222/team/docs", "team/docs", False),
        ("ssh://git@ssh.github.com:443/team/docs.git", "team/docs", False),
        ("http://git.corp.example/team/docs", "team/docs", False),
        ("https://github.com/team/docs", "team/docs", False),
        ("https://git.corp.example:8443/team/docs", "", False),
        ("https://git.corp.example.other.example/team/docs", "", False),
        ("https://git.corp.example@other.example/team/docs", "", False),
        ("https://other.example#@git.corp.example/team/docs", "", False),
        ("https://mirror.example/https://github.com/team/docs", "", False),
        ("/srv/git.corp.example/team/docs", "", False),
    ],
)
def test_a_token_goes_only_to_the_configured_github(settings, repo, name, with_token):
    settings.GITHUB_URL = "https://git.corp.example"
    assert (github_name(repo), takes_a_token(repo)) == (name, with_token)


def test_each_kind_of_github_has_its_api(settings):
    for address, api in {
        "https://github.com": "https://api.github.com",
        "https://corp.ghe.com": "https://api.corp.ghe.com",
        "https://git.corp.example": "https://git.corp.example/api/v3",
    }.items():
        settings.GITHUB_URL = address
        assert default_api() == api_address(Project(repo=f"{address}/team/docs")) == api
    assert api_address(Project(repo="https://github.com/team/docs")) == ""


def test_a_public_repository_on_enterprise_is_fetched_without_a_token(enterprise, github):
    number = enterprise.built_pull()
    assert "Ready" in github.timeline(number)[0]["body"]
    assert set(github.fetches) == {""} and not is_private()
    assert remotes.code_remote(with_code_repo(enterprise.project, github)).token() is None
    address, visitor = f"{github.url}/{FULL_NAME}/pull/{number}", enterprise.person("visitor", None)
    assert f'href="{address}"' in visitor.client.post("/open", {"pr": f"{address}/files"}, follow=True).text


def with_code_repo(project, github):
    project.code_repo = f"{github.url}/PaddlePaddle/code.git"
    return project


def test_a_private_repository_is_built_with_the_token_and_shown_only_to_its_readers(private, github):
    private.configure(PREVIEW_DOMAIN="previews.test")
    github.access["mei"] = "read"
    number = private.built_pull(title="Unannounced")
    comment = github.timeline(number)[0]["body"]
    assert BOT in github.fetches and is_private()
    assert "Ready" in comment and f"({ADDRESS}/paddle/preview-pr-{number}/" in comment
    assert remotes.code_remote(with_code_repo(private.project, github)).token() in github.tokens

    workspace = f"/paddle/pull/{number}/"
    reader, stranger = (private.person(name, None).sign_in() for name in ("mei", "passer"))
    invited = private.person("lin", "reviewer")
    assert [status(each, workspace) for each in (reader, invited, stranger)] == [200, 200, 404]
    assert Client().get(workspace)["Location"] == f"/accounts/login/?next={workspace}"
    assert "Unannounced" in reader.client.get("/").text and "Unannounced" not in stranger.client.get("/").text
    assert len(github.called("repos/get-collaborator-permission-level")) == 2

    # An outage locks nobody out at once, and lets nobody stay for ever.
    github.fault = lambda operation: "502"
    private.clock.advance(3600)
    assert status(reader, workspace) == 200
    private.clock.advance(3601)
    assert status(reader, workspace) == 404
    github.fault = lambda operation: None
    private.clock.advance(120)
    assert status(reader, workspace) == 200
    del github.access["mei"]
    private.clock.advance(900)
    assert status(reader, workspace) == 404


def test_a_reviewer_by_write_access_loses_sight_with_that_access(private, github):
    github.access["mei"] = "write"
    Options.of(private.project).change(reviewers_follow_access=True)
    reviewer = private.person("mei", None).sign_in()
    workspace = f"/paddle/pull/{private.built_pull(title='Unannounced')}/"
    assert status(reviewer, workspace) == 200
    del github.access["mei"]
    private.clock.advance(900)
    assert User.objects.get(username="mei").can_review and status(reviewer, workspace) == 404
    assert "Unannounced" not in reviewer.client.get("/").text


@pytest.mark.parametrize("closed_by", ["private", "private_mode"])
def test_the_request_that_causes_the_first_fetch_is_refused_too(enterprise, github, closed_by):
    setattr(github, closed_by, True)
    answer = Client().get("/paddle/latest/documentation/docs/zh/guides/shapes_cn.html")
    assert Project.objects.get(slug="paddle").head
    assert answer.status_code == 302 and answer["Location"].startswith("/accounts/login/")


def test_a_second_project_of_a_private_repository_does_not_show_the_firsts_mirror(private, github):
    private.built_pull()
    add_project("again", "Again", github.clone_url, SITE_PROFILE, "none", "")
    paste = {"source": ".. include:: shapes_cn.rst\n", "path": PAGE}
    assert "形状是一个列表" in private.person("lin", "reviewer").call("POST", "/render", **paste)["html"]
    answer = Client().post("/api/v1/render", paste | {"project": "again"}, "application/json")
    assert "形状是一个列表" not in answer.json().get("html", "")


def test_the_machines_own_credentials_do_not_make_a_repository_public(private, github, monkeypatch, tmp_path):
    private.disconnect()
    github.access["operator"] = "read"
    token, host = github.token("operator"), github.url.removeprefix("http://")
    (tmp_path / ".netrc").write_text(f"machine 127.0.0.1 login operator password {token}\n")
    (tmp_path / ".gitconfig").write_text(
        f'[url "http://operator:{token}@{host}/"]\ninsteadOf = {github.url}/\n'
        f'[credential]\nhelper = "!echo username=operator; echo password={token} #"\n'
    )
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    remotes.docs_remote(private.project).check(60)
    assert "operator" in github.fetches and is_private()


def test_a_repository_that_does_not_answer_is_neither_fetched_nor_judged(enterprise, github, monkeypatch):
    monkeypatch.setattr(github, "answer", lambda *_: (502, {}, {}))
    with pytest.raises(OperatorError, match="could not be fetched"):
        remotes.docs_remote(enterprise.project).check(60)
    assert privacy.is_undetermined(Project.objects.get(slug="paddle"))


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_change_of_visibility_is_followed(request, galley, github, mirrored):
    if not mirrored:
        request.getfixturevalue("enterprise")
    number = galley.built_pull()
    for github.private in (True, False):
        check_again(galley)
        assert is_private() == github.private
    asked = len(github.fetches) + len(github.requests)
    privacy.check_what_is_due()
    private_repositories.check_mirrors_that_are_due()
    run_jobs()
    assert len(github.fetches) + len(github.requests) == asked

    github.private = True
    github.push(number, {PAGE: CLEAN + "\n第四段。\n"})
    galley.settle()
    assert is_private() and galley.preview(number).current.head == github.pulls[number]["head"]


def test_pointing_a_private_project_at_a_public_repository_opens_no_old_preview(private, github, monkeypatch):
    workspace = f"/paddle/pull/{private.built_pull()}/"
    reader, stranger = (private.person(name, None).sign_in() for name in ("mei", "passer"))
    monkeypatch.setattr(privacy, "_is_open", lambda project: True)
    monkeypatch.setattr(
        private_repositories,
        "permission_of",
        lambda project, login, *_: "read" if login == "mei" or project.github_repo != FULL_NAME else "none",
    )

    def point_at(repo):
        private.configure(PADDLE_REPO=repo)
        install_built_in_projects()
        check_again(private)

    for repo in (f"{github.url}/team/open.git", f"{github.url}/team/other.git"):
        point_at(repo)
    assert is_private() and [status(each, workspace) for each in (reader, stranger)] == [200, 404]
    overview = private.person("root", "admin").client.get("/admin/").text
    assert overview.count(">Private<") == 1 and f"previews of {github.url}/{FULL_NAME}." in overview

    point_at(github.clone_url)  # which has been made public itself
    assert not is_private()


def test_a_mistyped_address_does_not_keep_a_project_private(enterprise, github):
    enterprise.built_pull()
    for repo, is_closed in ((f"{github.url}/team/mistyped.git", True), (github.clone_url, False)):
        enterprise.configure(PADDLE_REPO=repo)
        install_built_in_projects()
        assert privacy.is_private(enterprise.project) == is_closed


def test_a_webhook_closes_a_repository_at_once(enterprise, github):
    github.private = True
    payload = {"action": "privatized", "repository": github.repository_json(FULL_NAME)}
    enterprise.deliver("repository", "1", payload)
    run_jobs()
    assert is_private()


def test_a_picture_is_served_to_whoever_can_see_a_project_that_has_it(private, github, tmp_path):
    private.built_pull()
    reviewer, visitor = private.person("lin", "reviewer"), private.person("visitor", None)
    draft = reviewer.call("POST", "/drafts")
    drafted = PIXEL + b"drafted"
    reviewer.client.post(f"/api/v1/drafts/{draft['id']}/pictures?path=docs/a.png", {"file": BytesIO(drafted)})
    pictures = (PICTURE, f"/_files/{blob_id(drafted)}/a.png")
    assert [status(each, path) for each in (reviewer, visitor) for path in pictures] == [200, 200, 404, 404]

    add_project("open", "Open", str(Repo(tmp_path / "open.git").path), SITE_PROFILE, "none", "")
    own = visitor.call("POST", "/drafts", project="open")
    path, data = f"docs/{blob_id(drafted)}.png", PIXEL + b"own"
    visitor.client.post(f"/api/v1/drafts/{own['id']}/pictures?path={path}", {"file": BytesIO(data)})
    assert [status(visitor, path) for path in (*pictures, f"/_files/{blob_id(data)}/a.png")] == [
        200,
        404,
        200,
    ]


def test_writing_takes_the_scope_repo_and_goes_to_a_branch_where_forks_are_off(private, github):
    github.private, github.access["mei"] = False, "write"
    author = private.person("mei", None).sign_in().authorize()
    github.private, github.allows_forking = True, False
    private.built_pull(from_fork=False)
    draft = author.call("POST", "/drafts", source=CLEAN, path=PAGE)
    push = {"version": draft["version"], "title": "Add a page"}
    assert author.call("POST", f"/drafts/{draft['id']}/github", 409, **push)["code"] == "github-authorization"

    author.authorize()
    assert [scopes for scopes in github.scopes_asked if "read:user" not in scopes] == [
        ("public_repo",),
        ("repo",),
    ]
    for github.access["mei"], outcome in (("read", "failed"), ("write", "done")):
        sent = author.call("POST", f"/drafts/{draft['id']}/github", **push)
        private.settle()
        sent = author.call("GET", f"/github/pushes/{sent['id']}")
        assert sent["status"] == outcome and (sent["pr"] or sent["error"]["code"] == "forking-off")
    assert (github.pulls[sent["pr"]]["head_repo"], github.pulls[sent["pr"]]["author"]) == (FULL_NAME, "mei")


def test_the_project_command_checks_with_the_token(private, github, monkeypatch):
    monkeypatch.setattr(project, "start_django", lambda migrate: None)
    github.installed = False
    refused = CliRunner().invoke(project.command, ["inner", "--repo", github.clone_url])
    assert refused.exit_code == 1 and "Install the GitHub App" in refused.output
    github.installed = True
    added = CliRunner().invoke(project.command, ["inner", "--repo", github.clone_url])
    assert added.exit_code == 0 and "private" in added.output and Project.objects.get(slug="inner").private
