"""The double refuses what GitHub refuses; otherwise the other tests would show little."""

import os
import subprocess

import httpx
import pytest

from tests.support.github import operations
from tests.support.github.galley import CLEAN, PAGE
from tests.support.github.world import BOT, FULL_NAME


@pytest.fixture
def api(github):
    github.open_pull({PAGE: CLEAN})
    token = github.token(BOT, "installation", expires=github.clock() + 3600)
    headers = {"Authorization": f"Bearer {token}", "X-GitHub-Api-Version": "2022-11-28"}
    with httpx.Client(base_url=f"{github.api}/repos/{FULL_NAME}", headers=headers) as client:
        yield client


def test_a_request_or_an_answer_that_breaks_the_description_is_recorded(github, api, monkeypatch):
    assert api.post("/pulls/1/reviews", json={"event": "PRAISE"}).status_code == 422
    monkeypatch.setattr(operations, "pulls_get", lambda call: (200, {"number": "one"}))
    api.get("/pulls/1")
    assert "'PRAISE' is not one of" in github.problems.pop(0)
    assert "'one' is not of type 'integer'" in github.problems.pop(0)


@pytest.mark.parametrize("place", [{"line": 11}, {"line": 6, "start_line": 6}, {"line": 6, "side": "LEFT"}])
def test_one_comment_off_the_diff_loses_the_whole_review(github, api, place):
    comments = [{"path": PAGE, "body": "x", **each} for each in ({"line": 6}, place)]
    answer = api.post("/pulls/1/reviews", json={"event": "APPROVE", "comments": comments})
    assert (answer.status_code, github.reviews, github.review_comments) == (422, [], [])


def test_annotations_are_appended_and_a_502_may_follow_a_stored_write(github, api):
    one = {"path": PAGE, "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "x"}
    output = {"title": "x", "summary": "x", "annotations": [one]}
    run = api.post("/check-runs", json={"name": "x", "head_sha": "0" * 40, "output": output}).json()
    github.fail_once("checks/update", "502-stored")
    assert api.patch(f"/check-runs/{run['id']}", json={"output": output}).status_code == 502
    assert (github.check_runs[0]["annotations"], run["pull_requests"]) == ([one, one], [])


def test_sizes_rates_and_tokens_have_their_limits(github, api, clock):
    github.writes_a_minute = 2
    statuses = [
        api.post("/issues/1/comments", json={"body": "x" * n}).status_code for n in (65_537, 65_536, 1)
    ]
    assert statuses == [422, 201, 403]
    assert api.get("/pulls/1").json()["mergeable"] is None
    assert "too early" in github.problems.pop()
    clock.advance(3600)
    assert api.get("/pulls/1").status_code == 401


def test_a_private_repository_is_hidden_from_the_api_and_from_git_without_a_token(github, api, tmp_path):
    def can_clone(name, user=""):
        command = ["git", "clone", "--bare", github.clone_url.replace("//", f"//{user}"), tmp_path / name]
        env = os.environ | {"GIT_TERMINAL_PROMPT": "0", "no_proxy": "*"}
        return subprocess.run(command, env=env, capture_output=True).returncode == 0

    def anonymously():
        return httpx.get(f"{api.base_url}pulls/1", headers={"X-GitHub-Api-Version": "2022-11-28"}).status_code

    assert (can_clone("public"), anonymously()) == (True, 200)
    github.private = True
    assert (can_clone("refused"), anonymously()) == (False, 404)
    assert can_clone("private", f"x-access-token:{github.token(BOT, 'installation')}@")
    assert api.get("/pulls/1").json()["base"]["repo"]["private"]
