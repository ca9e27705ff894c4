"""A private Redis and PostgreSQL on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.server import eventually


def program(name):
    found = next(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), None) or shutil.which(name)
    return found or pytest.skip(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(lambda: listening(self.port))
        return self

    def stop(self, *error):
        self.process.kill()
        self.process.wait()

    __enter__, __exit__ = start, stop


class Postgres:
    def __init__(self):
        self.port = free_port()
        self.url = f"postgres://galley@127.0.0.1:{self.port}/postgres"
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def _run(self, name, *arguments):
        command = [program(name), "-D", self.folder, *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -F"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", f"{self.folder}/log")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "-m", "fast")

    def __enter__(self):
        self.folder = tempfile.mkdtemp(prefix="galley-postgres-")
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run(
            "initdb", "--username=galley", "--auth=trust", "--encoding=UTF8", "--no-sync", "--no-locale"
        )
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)
