"""`galley doctor`, and the other ways in which an operator learns that something is wrong."""

import os
import re
import socket
import subprocess
import threading

import pytest
from click.testing import CliRunner

from builder import sandbox
from builder.core.messages import Message
from tests.support.server import GALLEY, Server
from tests.support.services import free_port
from webapp.cli import main, web, worker
from webapp.operations.doctor import machine, projects
from webapp.operations.doctor.examination import CheckStatus, DoctorCheck, examine, ok
from webapp.previews.models import Preview, Project


def doctor(env, *options):
    env = {name: value for name, value in env.items() if name == "all_proxy" or "_proxy" not in name.lower()}
    done = subprocess.run([*GALLEY, "doctor", *options], env=env, capture_output=True, text=True, timeout=200)
    return done.returncode, done.stdout + done.stderr


def test_a_sound_instance_passes_every_check(server):
    status, report = doctor(server.env, "--timeout", "180")
    assert status == 0, report
    names = {"git", "confinement", "proxies", "broker", "database", "storage", "workers", "remotes", "GitHub"}
    assert set(re.findall(r"^ok +(\w+)", report, re.MULTILINE)) == names | {"mail"}


def test_each_failure_comes_with_a_remedy_and_no_secret(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").write_text('#!/bin/sh\n[ "$3" = version ] && echo git version 2.25.1\n')
    (tmp_path / "bin/git").chmod(0o700)
    (tmp_path / "file").touch()
    closed = f"127.0.0.1:{free_port()}"
    env = Server(tmp_path, f"http://me:secret-one@{closed}/docs.git").env | {
        "PATH": f"{tmp_path}/bin{os.pathsep}{os.environ['PATH']}",
        "all_proxy": f"socks5://me:secret-two@{closed}",
        "REDIS_URL": f"redis://:secret-three@{closed}/0",
        "DATABASE_URL": f"postgres://galley:secret-four@{closed}/galley",
        "GALLEY_STORAGE_DIR": str(tmp_path / "file" / "storage"),
        "GALLEY_GITHUB_CLIENT_SECRET": "secret-five",
    }
    status, report = doctor(env, "--timeout", "180")
    assert status == 1 and "secret-" not in report and "Traceback" not in report
    with_a_remedy = set(re.findall(r"^FAILED +(\w+) .*\n +-> \w", report, re.MULTILINE))
    assert with_a_remedy == {"git", "proxies", "broker", "database", "storage", "remotes", "GitHub"}


def test_a_check_that_hangs_or_crashes_fails_alone():
    over, said = threading.Event(), Message("")
    runs = (lambda _: [over.wait()], lambda _: [1 / 0])
    hung, crashed = (DoctorCheck(said, run, said) for run in runs)
    [(_, overdue)] = examine([hung], 0.01)
    over.set()
    assert (overdue.status, overdue.found.en) == (CheckStatus.FAILED, "No answer within 0.01 s.")
    results = examine([crashed, DoctorCheck(said, lambda _: [ok(said)], said)], 100)
    assert [result.status for _, result in results] == [CheckStatus.FAILED, CheckStatus.OK]


def test_a_mute_remote_and_a_lacking_permission_are_named(galley, monkeypatch):
    assert [each.status for each in projects.github(5)] == [CheckStatus.OK]
    galley.use_token()
    galley.github.access["robot"] = "read"
    assert CheckStatus.FAILED in [each.status for each in projects.github(5)]
    monkeypatch.setenv("no_proxy", "*")
    with socket.create_server(("127.0.0.1", 0)) as mute:
        project = Project(
            slug="mute", profile="sphinx", repo=f"http://127.0.0.1:{mute.getsockname()[1]}/a.git"
        )
        [result] = projects._examine(project, 0.2)
    assert result.status is CheckStatus.FAILED and "no answer within 0.2 s" in result.found.en


@pytest.fixture
def run(monkeypatch, db):
    """A command in this process, whose Django has started already."""
    monkeypatch.setattr("webapp.cli.options._migrate", lambda: None)
    monkeypatch.setattr("django.setup", lambda: None)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)))


def test_without_confinement_nothing_public_starts_unless_allowed(run, monkeypatch, settings):
    for module in (sandbox, machine):
        monkeypatch.setattr(module, "missing_confinement", lambda: "the kernel has no Landlock")
    started = []
    monkeypatch.setattr(worker, "work", lambda *arguments: started.append(arguments))
    monkeypatch.setattr(web, "announce", lambda *_: pytest.fail("it listens"))
    settings.PUBLIC_URL = "https://galley.test"
    for command in (["worker", "bulk"], ["web", "--bind", "127.0.0.1:0"]):
        result = run(*command)
        assert (result.exit_code, started) == (1, []) and "GALLEY_ALLOW_UNCONFINED" in result.output
    assert [each.status for each in machine.confinement(1)] == [CheckStatus.FAILED]
    settings.ALLOW_UNCONFINED = True
    assert run("worker", "bulk").exit_code == 0 and started


def test_a_wrong_repository_is_refused_and_changes_nothing(run, docs, tmp_path):
    subprocess.run(["git", "init", "--quiet", "--bare", tmp_path / "empty.git"], check=True)
    assert run("project", "manual", "--repo", docs.path).exit_code == 0
    for wrong, cause in (
        (["--repo", tmp_path / "absent.git"], "could not be fetched"),
        (["--repo", tmp_path / "empty.git"], "has no branch"),
        (["--repo", docs.path, "--code-repo", tmp_path], "could not be fetched"),
        (["--repo", docs.path, "--profile", "paddle", "--api-source", tmp_path / "a.whl"], "cannot be used"),
    ):
        result = run("project", "manual", "--name", "Changed", *wrong)
        assert result.exit_code == 1 and cause in result.output
    assert Project.objects.get(slug="manual").name == "manual"
    assert run("project", "manual", "--repo", tmp_path / "absent.git", "--no-check").exit_code == 0


def test_the_admin_page_tells_of_a_failed_fetch_and_clears_failed_builds(galley, clock):
    admin, path = galley.person("keeper", "admin"), galley.github.repo.path

    def after(action):
        clock.advance(1)
        return admin.client.post(f"/admin/{action}", follow=True).text

    galley.disconnect()
    admin.call("POST", "/previews", pr=404)
    galley.settle()
    away = path.rename(path.with_name("away"))
    page = after(f"projects/{galley.project.pk}/fetch")
    assert "Fetch failed" in page and "could not be fetched" in page and "#404" in page
    away.rename(path)
    assert "Fetch failed" not in after(f"projects/{galley.project.pk}/fetch")
    assert "#404" not in after("previews/clear") and not Preview.objects.failed()
