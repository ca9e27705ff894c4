"""A real `galley serve`: gunicorn, Celery workers and confined children, on loopback."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import httpx

from tests.support.preloaded import run_preloaded

GALLEY = [sys.executable, "-m", "webapp.cli"]


def eventually(check, seconds=90):
    """The first true value that `check` returns."""
    started = time.monotonic()
    while not (value := check()):
        waited = time.monotonic() - started
        assert waited < seconds, f"still false after {seconds} s"
        time.sleep(min(max(waited / 40, 0.02), 0.5))
    return value


def _without_settings():
    return {name: value for name, value in os.environ.items() if not name.startswith(("GALLEY_", "DJANGO_"))}


@cache
def _empty_database():
    """Migrating is a third of a server's start."""
    with tempfile.TemporaryDirectory() as folder:
        script = "from webapp.cli.options import start_django; start_django(migrate=True)"
        env = _without_settings() | {"GALLEY_DATA_DIR": folder, "DATABASE_URL": ""}
        subprocess.run([sys.executable, "-c", script], env=env, check=True)
        with closing(sqlite3.connect(Path(folder, "galley.sqlite3"))) as database:
            database.execute("PRAGMA journal_mode=DELETE")
            return database.serialize()


class Server:
    def __init__(self, folder, repo, api_source="none", env=None, command=GALLEY):
        self.folder, self.command = Path(folder), command
        self.data_dir = self.folder / "data"
        self.env = _without_settings() | {
            "GALLEY_DATA_DIR": str(self.data_dir),
            "GALLEY_REPO": str(repo),
            "GALLEY_CODE_REPO": str(self.folder / "no-code.git"),
            "GALLEY_API_SOURCE": str(api_source),
            "GALLEY_WEB_PROCESSES": "1",
            "GALLEY_BACKGROUND_NICENESS": "0",  # or bulk work would starve on a busy machine
            **(env or {}),
        }
        self.port = 0

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def start(self):
        """Again after `stop`, it has the same port and data."""
        self.folder.mkdir(parents=True, exist_ok=True)
        database = Path(self.env["GALLEY_DATA_DIR"], "galley.sqlite3")
        if self.command is GALLEY and "DATABASE_URL" not in self.env and not database.exists():
            database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            database.write_bytes(_empty_database())
        with (self.folder / "serve.log").open("w") as log:
            command = [*self.command, "serve", "--bind", f"127.0.0.1:{self.port}"]
            self.process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        try:
            self.port = int(eventually(self._announced)[1])
            self.url = f"http://127.0.0.1:{self.port}"
            self.http = httpx.Client(base_url=self.url, timeout=100, follow_redirects=True, trust_env=False)
            eventually(lambda: self.http.get("/healthz").status_code == 200)
        except BaseException:
            self.stop()
            raise
        return self

    def _announced(self):
        assert self.process.poll() is None, self.log
        return re.search(r"127\.0\.0\.1:(\d+)/", self.log)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)

    __enter__ = start

    def __exit__(self, *error):
        self.stop()

    def galley(self, *arguments):
        """Another command on the same data, and its output."""
        if self.command is GALLEY and arguments[0] in ("token", "project"):
            return run_preloaded(self.env, [*map(str, arguments)])
        done = subprocess.run(
            [*self.command, *map(str, arguments)], env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def settled(self, preview_id):
        def ended():
            preview = self.http.get(f"/api/v1/previews/{preview_id}?wait=2").json()
            return preview["status"] in ("ready", "failed") and preview

        return eventually(ended, seconds=300)

    def preview(self, pr, **fields):
        """Submit a pull request and wait until it is ready or has failed."""
        response = self.http.post("/api/v1/previews", json={"pr": pr, **fields})
        assert response.status_code in (200, 202), response.text
        return self.settled(response.json()["id"])

    def search(self, site_url, language, query):
        def answered():
            response = self.http.get(f"{site_url}{language}/search.json", params={"q": query})
            return response.raise_for_status().status_code == 200 and response

        return eventually(answered).json()["results"]

    def render(self, source, **fields):
        response = self.http.post("/api/v1/render", json={"source": source, **fields})
        assert response.status_code == 200, response.text
        return response.json()
