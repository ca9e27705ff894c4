"""A draft on a running server, and what git makes of its patch."""

import subprocess

import httpx

from tests.support.sites import encoded


class DraftClient:
    """It keeps no cookies, so the id or the token in `headers` is all that it has."""

    def __init__(self, server, headers=None, **start):
        self.server, self.headers, self.address = server, headers, f"{server.url}/api/v1/drafts"
        self.started = self.do("POST", "", **start)
        self.id, self.url = self.started["id"], self.started["url"]
        self.address += f"/{self.id}"

    def send(self, method, route="", **options):
        options = {"headers": self.headers, "timeout": 100, "trust_env": False, "verify": False} | options
        return httpx.request(method, self.address + route, **options)

    def do(self, method, route="", **body):
        response = self.send(method, route, json=body)
        assert response.is_success, response.text
        self.version = response.json().get("version") or self.version
        return response.json()

    def act(self, route, **body):
        return self.do("POST", route, version=self.version, **body)

    def save(self, path, source, **more):
        return self.do("PUT", "/files", path=path, source=source, version=self.version, **more)

    def get(self, route="", **parameters):
        response = self.send("GET", route, params=parameters)
        assert response.is_success, response.text
        return response.json()

    def read(self, path):
        return self.get("/files", path=path)["source"]

    def upload(self, path, data):
        response = self.send("POST", "/pictures", params={"path": path}, files={"file": data})
        self.version = response.json().get("version", self.version)
        return response

    def patch(self):
        return self.send("GET", "/patch").raise_for_status().content


def git(folder, *arguments, stdin=None):
    done = subprocess.run(["git", "-C", folder, *arguments], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


def applied(folder, files, patch):
    """The files after `git apply`."""
    git(folder, "init", "--quiet")
    for path, data in encoded(files).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    git(folder, "apply", stdin=patch)
    paths = git(folder, "ls-files", "-z", "--others").split("\0")[:-1]
    return {path: (folder / path).read_bytes() for path in paths}
