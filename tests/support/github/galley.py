"""Galley in the test's own process, connected to the double, on a clock that the test moves."""

import time
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import pytest
from django.test import Client
from django.utils import timezone

from tests.support.github import GitHub
from tests.support.github.server import signed
from tests.support.github.world import APP_ID
from tests.support.projects import install_built_in_projects
from tests.support.repos import Repo
from webapp.accounts.people import ensure_user
from webapp.github import bot, outbox, pacing
from webapp.github.models import OutboxEntry
from webapp.github.tasks import polling
from webapp.jobs import queue, waiting
from webapp.jobs.models import Job
from webapp.previews.loaded_projects import LoadedProject
from webapp.previews.projects import find_project

ADDRESS = "http://galley.test"
PAGE = "docs/guides/new_cn.rst"
CLEAN = ":orphan:\n\n新页面\n======\n\n第一段。\n\n第二段。\n\n第三段。\n"
UNSPACED = CLEAN.replace("第二段", "使用Tensor计算")  # one line, with fixes
BROKEN = CLEAN.replace("第三段。", "见 :ref:`cn_nowhere` 一节。")  # an error on line 10


def app_settings(github):
    return {
        "GITHUB_API": github.api,
        "GITHUB_URL": github.url,
        "GITHUB_APP_ID": str(APP_ID),
        "GITHUB_PRIVATE_KEY": github.private_key,
        "GITHUB_WEBHOOK_SECRET": github.webhook_secret,
        "GITHUB_CLIENT_ID": github.oauth_client[0],
        "GITHUB_CLIENT_SECRET": github.oauth_client[1],
    }


class Clock:
    def __init__(self):
        self.seconds = time.time()

    def __call__(self):
        return self.seconds

    def advance(self, seconds):
        self.seconds += seconds


def run_jobs(but=()):
    while job := Job.objects.filter(state=Job.State.QUEUED).exclude(kind__in=but).order_by("pk").first():
        queue.execute(job.pk)


class Person:
    def __init__(self, galley, name, role):
        self.galley, self.name = galley, name
        self.client = Client(headers={"host": urlsplit(ADDRESS).netloc})
        if role:  # or else a visitor, who has only a GitHub account
            self.client.force_login(ensure_user(name, role))

    def through_github(self, response, form=None):
        """Follow a redirect, or post a form, to the double's page, and come back."""
        self.galley.github.at_the_browser = self.name
        back = httpx.post(response, data=form) if form else httpx.get(response["Location"])
        return self.client.get(back.headers["Location"].removeprefix(ADDRESS))

    def authorize(self):
        assert self.through_github(self.client.get("/accounts/github/write/")).status_code == 302
        return self

    def sign_in(self):
        self.client.logout()
        assert self.through_github(self.client.post("/accounts/github/login/")).status_code == 302
        return self

    def call(self, method, path, /, status=None, **body):
        send = getattr(self.client, method.lower())
        response = send(
            f"/api/v1{path}", body or ({} if method != "GET" else None), content_type="application/json"
        )
        assert response.status_code == status if status else response.status_code < 300, response.text
        return response.json() if response.content else None

    def on(self, number, method, path, /, **body):
        return self.call(method, f"/previews/{self.galley.preview(number).pk}{path}", **body)

    def comment(self, number, line, body="请修改。", path=PAGE, **more):
        return self.on(number, "POST", "/threads", path=path, line=line, body=body, **more)

    def review(self, number, verdict="comment", **more):
        return self.on(number, "POST", "/reviews", verdict=verdict, **more)

    def threads(self, number):
        return self.on(number, "GET", "/threads")

    def states(self, number):
        return [each["github"]["state"] for thread in self.threads(number) for each in thread["comments"]]

    def verdicts(self, number):
        return [each["github"] for each in self.on(number, "GET", "/review")["reviews"]]


class Galley:
    def __init__(self, github, clock, settings):
        self.github, self.clock, self.settings = github, clock, settings
        self.configure(**app_settings(github))
        install_built_in_projects()
        self.project = find_project("paddle")

    def configure(self, **values):
        for name, value in values.items():
            setattr(self.settings, name, value)

    def use_token(self):
        self.github.access["robot"] = "write"
        self.configure(GITHUB_APP_ID="", GITHUB_PRIVATE_KEY="", GITHUB_TOKEN=self.github.token("robot"))

    def use_the_app_alone(self):
        client_id, secret = self.github.app_client
        self.configure(GITHUB_CLIENT_ID=client_id, GITHUB_CLIENT_SECRET=secret)

    def disconnect(self):
        self.configure(**dict.fromkeys(app_settings(self.github).keys() - {"GITHUB_URL"}, ""))

    def person(self, name, role="contributor"):
        return Person(self, name, role)

    def preview(self, number):
        return self.project.previews.get(pr=number)

    def deliver(self, event, guid, payload):
        body, headers = signed(self.github.webhook_secret, event, guid, payload)
        response = Client().post(
            "/webhooks/github", body, "application/json", headers=headers | {"host": "localhost"}
        )
        assert response.status_code == 202, response.text

    def hear(self):
        while self.github.deliveries:
            self.deliver(*self.github.deliveries.pop(0))

    def settle(self, webhooks=True):
        """Until nothing is left to do, moving the clock over each wait. Without `webhooks`, they are lost."""
        for _ in range(200):
            self.hear() if webhooks else self.github.deliveries.clear()
            outbox.wake()
            run_jobs()
            entry = OutboxEntry.objects.filter(state=OutboxEntry.State.WAITING).order_by("due_at").first()
            if not self.github.deliveries and entry is None:
                return
            if not self.github.deliveries:
                self.clock.advance(max(entry.due_at.timestamp() - self.clock(), 0) + 0.001)
        raise AssertionError(f"{entry} never ends: {entry.failure}")

    def poll(self):
        self.clock.advance(polling.poll_seconds())
        polling.start_what_is_due()
        self.settle(webhooks=False)

    def built_pull(self, files=None, **facts):
        number = self.github.open_pull(files or {PAGE: CLEAN}, **facts)
        self.settle()
        return number


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timezone, "now", lambda: datetime.fromtimestamp(clock(), UTC))
    monkeypatch.setattr(pacing, "time", SimpleNamespace(sleep=clock.advance))
    return clock


@pytest.fixture
def github(tmp_path, clock):
    with GitHub(Repo(tmp_path / "docs.git"), clock) as double:
        yield double


@pytest.fixture
def galley(db, github, clock, settings, monkeypatch, tmp_path, caplog):
    """Jobs run when the test says so, or when a request waits for one. None of them may crash."""
    settings.PADDLE_REPO, settings.PADDLE_CODE_REPO = str(github.repo.path), str(tmp_path / "code.git")
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = ADDRESS, ["*"]
    settings.WHITENOISE_AUTOREFRESH = True  # or each new client lists every static file

    def work_instead_of_waiting(has_happened, *_):
        run_jobs(but=[outbox.empty_outbox.name])
        return has_happened()

    monkeypatch.setattr(waiting, "wait_until", work_instead_of_waiting)
    # There is no API source to download, and another thread cannot see this test's transaction.
    monkeypatch.setattr(LoadedProject, "_prepare_api", lambda self: None)
    bot.forget_tokens()
    yield Galley(github, clock, settings)
    assert not [each.exc_text for each in caplog.get_records("call") if each.exc_info]
