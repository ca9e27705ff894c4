"""Galley in the test's own process: real git and Sphinx, with each job run as soon as it is asked for."""

from types import SimpleNamespace

import pytest
from django.test import Client

from tests.support.projects import install_built_in_projects
from tests.support.repos import Repo
from webapp.accounts.models import User
from webapp.accounts.tokens import issue_token
from webapp.jobs.queue import JobKind, execute
from webapp.previews.loaded_projects import LoadedProject
from webapp.previews.projects import find_project
from webapp.previews.submitting import submit

PAGE = "docs/guides/options_cn.rst"
OPTIONS = "选项\n====\n\n- **left** - 超出范围的值会被丢弃。\n- **right** - 返回Tensor的长度。\n"
ROLES = {"outsider": "contributor", "author": "contributor", "reviewer": "reviewer", "admin": "admin"}


class World(SimpleNamespace):
    def look(self, number, commit=""):
        preview = submit(self.project, number, commit)
        preview.refresh_from_db()
        assert preview.status == "ready", preview.failure
        return preview

    def pull(self, files):
        return self.look(self.docs.pull(files))

    def push(self, preview, files, **options):
        self.docs.push(preview.pr, files, **options)
        return self.look(preview.pr)

    def api(self, actor, method, path, body=None, preview=None):
        """A call under a preview's address, with the actor's token."""
        headers = {"Authorization": f"Bearer {issue_token(self.users[actor])}"} if actor in self.users else {}
        preview = preview or self.preview
        address = f"/api/v1/previews/{preview.token or preview.pk}{path}"
        send = getattr(Client(headers=headers), method.lower())
        return send(address) if body is None else send(address, body, content_type="application/json")

    def thread(self, line=4, quote="", actor="author", preview=None, **fields):
        body = {"path": self.path, "line": line, "quote": quote, "body": "请看这里"} | fields
        response = self.api(actor, "POST", "/threads", body, preview)
        assert response.status_code == 201, response.json()
        return response.json()

    def threads(self, preview=None):
        return self.api("anonymous", "GET", "/threads", preview=preview).json()

    def state(self, actor="reviewer", preview=None):
        return self.api(actor, "GET", "/review", preview=preview).json()


@pytest.fixture
def jobs_run_here(db, monkeypatch):
    enqueue = JobKind.enqueue

    def at_once(kind, *arguments, **options):
        execute(job_id := enqueue(kind, *arguments, **options))
        return job_id

    monkeypatch.setattr(JobKind, "enqueue", at_once)
    # Its thread downloads nothing here, and could not see the test's transaction.
    monkeypatch.setattr(LoadedProject, "_prepare_api", lambda loaded: None)


@pytest.fixture
def world(jobs_run_here, settings, tmp_path, small_package):
    docs = Repo(tmp_path / "docs.git")
    settings.PADDLE_REPO, settings.PADDLE_API_SOURCE = str(docs.path), str(small_package)
    install_built_in_projects()
    users = {name: User.objects.create_user(name, role=role) for name, role in ROLES.items()}
    made = World(docs=docs, project=find_project("paddle"), path=PAGE, users=users, settings=settings)
    made.preview = made.pull({PAGE: OPTIONS})
    made.project.refresh_from_db()
    return made
