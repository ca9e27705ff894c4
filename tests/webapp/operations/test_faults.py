"""Each fault, on the embedded set-up and on Redis and PostgreSQL.

Whatever was acknowledged must survive it, and every build must end.
"""

import os
import re
import shutil
import socket
import sqlite3
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field

import httpx
import psutil
import pytest

from tests.support.accounts import bearer
from tests.support.repos import PIXEL, Repo
from tests.support.server import Server, eventually
from tests.support.services import Postgres, Redis

SETTINGS = {
    "GALLEY_METRICS_TOKEN": "scraper",
    "GALLEY_WORKER_SILENCE_SECONDS": "5",
    "GALLEY_FETCH_SECONDS": "4",
    "GALLEY_PAGE_SECONDS": "100",  # pages are held still while a fault happens
}
PAGES = 21  # more than the interactive worker takes, so that both take part
PICTURE = PIXEL + b"on no branch"


@dataclass
class Instance:
    server: Server
    repo: Repo
    redis: Redis | None
    postgres: Postgres | None
    acknowledged: list = field(default_factory=list)

    def processes(self, *words):
        def matches(process):
            with suppress(psutil.Error):
                return any(word in " ".join(process.cmdline()) for word in words)

        return list(filter(matches, psutil.Process(self.server.process.pid).children(recursive=True)))

    def kill(self, *words):
        for process in eventually(lambda: self.processes(*words)):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def ask(self, method, url, **options):
        """As a client does: again, until the server is back."""

        def answered():
            with suppress(httpx.TransportError):
                response = self.server.http.request(method, url, **options)
                return response.status_code != 503 and response

        return eventually(answered).raise_for_status()

    def submit(self, pages=PAGES, **fields):
        text = f"页\n==\n\n{uuid.uuid4().int} :ref:`gone`\n\n.. image:: new.png\n"
        number = self.repo.pull({f"docs/p{n}.rst": text for n in range(pages)} | {"docs/new.png": PICTURE})
        return self.ask("POST", "/api/v1/previews", json={"pr": number, **fields}).json()["id"]

    def reaches(self, preview_id, *statuses):
        def there():
            preview = self.ask("GET", f"/api/v1/previews/{preview_id}").json()
            return preview["status"] in statuses and preview

        return eventually(there)

    def assert_builds_whole(self, preview_id, pages=PAGES):
        preview = self.reaches(preview_id, "ready", "failed")
        assert preview["status"] == "ready", preview["error"]
        assert [each["rule"] for each in preview["findings"] if each["severity"] == "error"] == [
            "unknown-label"
        ] * pages
        return preview

    def write(self, preview_id):
        """A comment and a draft."""
        mark, headers = uuid.uuid4().hex, bearer(self.server, "reviewer", "reviewer")
        threads = f"/api/v1/previews/{preview_id}/threads"
        self.ask(
            "POST",
            threads,
            headers=headers,
            json={"path": "docs/p0.rst", "line": 1, "quote": "页", "body": mark},
        )
        draft = self.ask("POST", "/api/v1/drafts", headers=headers, json={}).json()
        file = {"path": "docs/new.rst", "source": mark, "version": draft["version"]}
        self.ask("PUT", f"/api/v1/drafts/{draft['id']}/files", headers=headers, json=file)
        self.acknowledged += [(threads, mark), (f"/api/v1/drafts/{draft['id']}/patch", mark)]

    def assert_nothing_lost(self):
        headers = bearer(self.server, "reviewer", "reviewer")
        assert all(mark in self.ask("GET", url, headers=headers).text for url, mark in self.acknowledged[-4:])

    def builds(self, state=""):
        metrics = self.ask("GET", "/metrics", headers={"Authorization": "Bearer scraper"}).text
        rows = [line for line in metrics.splitlines() if "previews.build_batch" in line and state in line]
        return sum(float(line.split()[-1]) for line in rows)

    @contextmanager
    def held_build(self, pages=PAGES):
        """A worker is building it, and cannot finish, because the processes that run Sphinx are stopped."""
        held = set()

        def hold():
            for process in self.processes("builder.pipeline.linting_parent"):
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
                    held.add(process)
            return self.builds("running")

        eventually(lambda: not self.builds("running"))
        try:
            hold()
            preview_id = self.submit(pages)
            eventually(hold)
            assert self.reaches(preview_id, "building", "ready", "failed")["status"] == "building"
            yield preview_id
        finally:
            for process in held:
                with suppress(psutil.NoSuchProcess):
                    process.resume()

    @contextmanager
    def in_mid_build(self, pages=PAGES):
        with self.held_build(pages) as preview_id:
            yield
        self.assert_builds_whole(preview_id, pages)


@contextmanager
def small_disk(folder):
    folder.mkdir(parents=True)
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder], capture_output=True
    ).returncode:
        yield  # the one test that needs it is skipped
        return
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module", params=["embedded", "redis"])
def running(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    with ExitStack() as stack:
        redis, postgres = (
            stack.enter_context(each()) if request.param == "redis" else None for each in (Redis, Postgres)
        )
        env = SETTINGS | ({"REDIS_URL": redis.url, "DATABASE_URL": postgres.url} if redis else {})
        stack.enter_context(small_disk(folder / "data"))
        repo = Repo(folder / "docs.git")
        instance = Instance(stack.enter_context(Server(folder, repo.path, env=env)), repo, redis, postgres)
        instance.commented = instance.assert_builds_whole(instance.submit(1), 1)["id"]
        yield instance


@pytest.fixture
def instance(running):
    running.write(running.commented)
    yield running
    running.assert_nothing_lost()


def test_the_workers_are_killed_in_mid_build(instance):
    with instance.in_mid_build():
        instance.kill("celeryd")


def test_the_render_parents_are_killed_in_mid_build(instance):
    for pages in (1, PAGES):  # a waiting child has taken the page; a parent has been asked for a child
        with instance.in_mid_build(pages):
            instance.kill("builder.pipeline.linting_parent")


def test_the_cache_is_deleted_in_mid_build(instance):
    with instance.in_mid_build():
        shutil.rmtree(instance.server.data_dir / "cache")
    instance.assert_builds_whole(instance.submit(1), 1)


def test_the_web_server_is_killed_in_mid_build(instance):
    with instance.in_mid_build():
        instance.kill("gunicorn")


def test_the_broker_loses_everything_and_comes_back(instance):
    if instance.redis:
        instance.redis.stop()
        preview_id = instance.submit()
        instance.redis.start()
    else:
        workers = instance.processes("celeryd")
        for worker in workers:
            worker.suspend()
        preview_id = instance.submit()
        [message] = (instance.server.data_dir / "broker" / "interactive").glob("*.json")
        message.write_text("{cut short")
        for worker in workers:
            worker.resume()
    instance.assert_builds_whole(preview_id)


def test_the_database_goes_away_in_mid_build(instance):
    with instance.in_mid_build():
        if instance.postgres:
            instance.postgres.stop()
            refusal = instance.server.http.post("/api/v1/previews", json={"pr": 1})
            instance.postgres.start()
            assert (refusal.status_code, refusal.json()["code"]) == (503, "storage-failed")
        else:  # SQLite has no server of its own, so everything that has it open is killed
            instance.kill("celeryd", "gunicorn")
    if not instance.postgres:
        with closing(sqlite3.connect(instance.server.data_dir / "galley.sqlite3")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_the_disk_fills_in_mid_build(instance):
    filler = instance.server.data_dir / "filler"
    if not os.path.ismount(filler.parent):
        pytest.skip("a small disk cannot be mounted")
    another = instance.repo.pull({"docs/full.rst": "满\n==\n"})
    with instance.held_build() as preview_id:
        number = instance.reaches(preview_id, "building")["pr"]
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(4096))
    try:
        response = instance.server.http.post("/api/v1/previews", json={"pr": another})
        assert response.status_code == 202 or response.json()["code"] == "storage-failed"
        if instance.postgres:  # it is on another disk, so the build goes on without its cache
            instance.assert_builds_whole(preview_id)
            assert instance.reaches(response.json()["id"], "failed")["error"]["message"]
    finally:
        filler.unlink()
    for pr in (number, another):
        again = instance.ask("POST", "/api/v1/previews", json={"pr": pr}).json()["id"]
        assert instance.reaches(again, "ready", "failed")["status"] == "ready"


def test_every_cache_entry_is_corrupted(instance):
    preview = instance.assert_builds_whole(instance.submit(1), 1)
    entries = [
        file for file in (instance.server.data_dir / "storage" / "outcomes").rglob("*") if file.is_file()
    ]
    for file in entries:
        file.write_bytes(file.read_bytes()[:40] + b"\xff")
    assert entries and "gone" in instance.ask("GET", preview["pages"][0]["url"]).text


def test_a_fetch_breaks_and_then_hangs(instance):
    number = instance.repo.pull({"docs/fetch.rst": "拉取\n====\n"})
    config = instance.repo.path / "config"
    settings = config.read_bytes()
    config.write_text("[broken")
    assert instance.server.preview(number)["error"]["code"] == "remote-unreachable"
    config.unlink()
    os.mkfifo(config)  # git waits for ever to read it
    assert "no answer within 4 s" in instance.server.preview(number)["error"]["message"]
    config.unlink()
    config.write_bytes(settings)
    assert instance.server.preview(number)["status"] == "ready"


def test_twenty_simultaneous_submissions_make_one_build(instance):
    before, number = instance.builds(), instance.repo.pull({"docs/rush.rst": "同时\n====\n"})
    with ThreadPoolExecutor(20) as pool:
        previews = list(pool.map(instance.server.preview, [number] * 20))
    assert {(each["id"], each["status"]) for each in previews} == {(previews[0]["id"], "ready")}
    assert instance.builds() == before + 1


WAITING_MAIL = """
    INSERT INTO notifications_mail (user_id, confirms, state, created_at, due_at, attempts, error)
    SELECT min(id), '', 'waiting', datetime(), datetime(), 0, '' FROM accounts_user
"""


def in_sqlite(server, query):
    with closing(sqlite3.connect(server.data_dir / "galley.sqlite3", timeout=30)) as database, database:
        return database.execute(query).fetchall()


def test_a_backup_restores_comments_drafts_and_a_commit_that_a_force_push_removed(instance, tmp_path):
    old = instance.ask("GET", f"/api/v1/previews/{instance.commented}").json()
    eventually(lambda: list((instance.server.data_dir / "storage" / "commits").rglob(old["head"])))
    [picture] = re.findall(r'src="(/_files/[^"]+)"', instance.ask("GET", old["pages"][0]["url"]).text)
    if not instance.postgres:
        in_sqlite(instance.server, WAITING_MAIL)
    instance.server.galley("backup", tmp_path / "backup.tar.gz")
    instance.repo.push(old["pr"], {"docs/p0.rst": "改写\n====\n"}, parents=["develop"])
    instance.repo.git("gc", "--prune=now")
    with ExitStack() as stack:
        env = {"DATABASE_URL": stack.enter_context(Postgres()).url} if instance.postgres else {}
        restored = Server(tmp_path, instance.repo.path, env=env)
        if not instance.postgres:
            damaged = bytearray((tmp_path / "backup.tar.gz").read_bytes())
            damaged[-8] ^= 1  # in gzip's checksum
            (tmp_path / "damaged.tar.gz").write_bytes(damaged)
            with pytest.raises(AssertionError, match="it is damaged"):
                restored.galley("restore", tmp_path / "damaged.tar.gz")
        restored.galley("restore", tmp_path / "backup.tar.gz")
        if not instance.postgres:
            assert in_sqlite(restored, "SELECT state FROM notifications_mail") == [("dropped",)]
        stack.enter_context(restored)
        assert restored.http.get(picture).content == PICTURE
        headers = bearer(instance.server, "reviewer", "reviewer")
        assert all(
            mark in restored.http.get(url, headers=headers).text for url, mark in instance.acknowledged
        )
        pinned = f"/paddle/preview-pr-{old['pr']}-{old['head']}/documentation/docs/zh/p0.html"
        assert "gone" in restored.http.get(pinned).text


def test_ctrl_c_leaves_no_process_and_frees_the_port(running):
    processes = psutil.Process(running.server.process.pid).children(recursive=True)
    assert running.server.stop() == 0
    _, alive = psutil.wait_procs(processes, timeout=10)
    assert not [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    socket.create_server(("127.0.0.1", running.server.port)).close()
