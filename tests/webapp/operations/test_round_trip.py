"""`galley doctor --round-trip`, with the double's repository as the spare one."""

import re

import pytest
from click.testing import CliRunner
from django.test import Client

from tests.support.github import GitHub
from tests.support.github.galley import app_settings
from tests.support.github.server import signed
from tests.support.github.world import BOT, FULL_NAME
from tests.support.repos import Repo
from webapp.cli import doctor
from webapp.github import bot
from webapp.operations.doctor import checks
from webapp.operations.doctor.round_trip import spare
from webapp.previews.models import Preview, Project
from webapp.previews.projects import add_project, install_built_in_projects


@pytest.fixture
def github(db, tmp_path, settings, monkeypatch):
    with GitHub(Repo(tmp_path / "spare.git", {"README.md": "Spare\n"})) as double:
        for name, value in (
            app_settings(double) | {"GITHUB_API": "", "GITHUB_WRITE_PAUSE_SECONDS": 0}
        ).items():
            setattr(settings, name, value)
        install_built_in_projects()
        bot.forget_tokens()
        monkeypatch.setattr(doctor, "start_django", lambda: None)
        monkeypatch.setattr(doctor.logging, "disable", lambda: None)
        monkeypatch.setattr(checks, "CHECKS", ())  # their threads cannot see this test's database
        yield double


def run(name=FULL_NAME):
    done = CliRunner().invoke(
        doctor.command, ["--round-trip", name, "--timeout", "1"], catch_exceptions=False
    )
    verdicts = re.findall(r"^(ok|warning|FAILED) +(\w+(?: \w+)?)  ", done.output, re.MULTILINE)
    return done, {step: verdict for verdict, step in verdicts}


def is_tidy(github):
    branches = github.repo.git("branch", "--format=%(refname:short)").split()
    return branches == [github.repo.branch] and all(
        each["state"] == "closed" for each in github.pulls.values()
    )


def test_every_step_is_proved_on_a_private_repository_and_nothing_is_left(github, monkeypatch):
    github.private, await_webhook = True, spare._Trip.await_webhook

    def once_delivered(trip, seconds):
        for delivery in github.deliveries:
            body, headers = signed(github.webhook_secret, *delivery)
            Client().post("/webhooks/github", body, "application/json", headers=headers)
        return await_webhook(trip, seconds)

    monkeypatch.setattr(spare._Trip, "await_webhook", once_delivered)
    done, verdicts = run()
    assert done.exit_code == 0 and list(verdicts.values()) == ["ok"] * 11, done.output
    assert done.output.index("Contents, Pull requests and Checks") < done.output.index("ok ")
    [number] = github.pulls
    [link], [question, answer] = github.timeline(number), github.line_comments(number)
    assert "Ready" in link["body"] and github.called("issues/update-comment") and BOT in github.fetches
    assert "```suggestion" in question["body"] and answer["in_reply_to_id"] == question["id"]
    assert github.resolved == {question["id"]} and [run["status"] for run in github.check_runs] == [
        "completed"
    ]
    assert is_tidy(github) and Project.objects.count() == 3 and not Preview.objects.exists()


def test_with_a_token_a_refused_step_says_what_to_do_and_the_rest_go_on(github, settings):
    github.access["robot"] = "write"
    settings.GITHUB_APP_ID, settings.GITHUB_PRIVATE_KEY, settings.GITHUB_TOKEN = "", "", github.token("robot")
    github.fail_once("issues/create-comment", "502")
    done, verdicts = run()
    troubled = {step: verdict for step, verdict in verdicts.items() if verdict != "ok"}
    assert troubled == {"link comment": "FAILED", "webhook": "warning"} and len(verdicts) == 11, done.output
    assert done.exit_code == 1 and done.output.count("-> ") == 2 and settings.GITHUB_TOKEN not in done.output
    assert github.statuses[-1]["state"] == "success" and is_tidy(github)


@pytest.mark.parametrize(
    ("operation", "step"), [("git/create-ref", "branch"), ("pulls/create", "pull request")]
)
@pytest.mark.parametrize("fault", ["502", "502-stored"])
def test_it_tidies_up_after_a_write_whose_answer_was_lost(github, operation, step, fault):
    github.fail_once(operation, fault)
    done, verdicts = run()
    assert list(verdicts.items())[-2:] == [(step, "FAILED"), ("tidying up", "ok")], done.output
    assert is_tidy(github) and "try again later" in done.output


def test_it_tidies_up_when_git_cannot_fetch(github, monkeypatch):
    monkeypatch.setattr("tests.support.github.server.serve_git", lambda *_: (502, {}, {}))
    done, verdicts = run()
    assert verdicts["preview"] == "FAILED" and "could not be fetched" in done.output, done.output
    assert "review" not in verdicts and is_tidy(github)


def test_it_tidies_up_when_interrupted(github, monkeypatch):
    def interrupt(trip):
        raise KeyboardInterrupt

    monkeypatch.setattr(spare._Trip, "rehearse", interrupt)
    assert run()[0].exit_code == 1 and github.pulls and is_tidy(github)


def test_a_missing_permission_is_named(github):
    github.permissions["contents"] = "read"
    done, verdicts = run()
    assert verdicts == {"repository": "ok", "branch": "FAILED"} and "Grant Contents: write" in done.output


@pytest.mark.parametrize("role", ["repo", "code_repo"])
def test_it_refuses_a_projects_own_repository(github, role):
    sources = {"repo": "/nowhere", "code_repo": ""} | {role: github.clone_url}
    add_project("inner", "Inner", profile="sphinx", api_source="none", **sources)
    done, verdicts = run(FULL_NAME.upper())
    assert verdicts == {"repository": "FAILED"} and "one of Galley's projects" in done.output
    assert not github.requests


def test_the_name_is_owner_and_repository(github):
    assert [run(name)[0].exit_code for name in ("docs", "a/b/c", "../user", "a/..")] == [2] * 4
