"""Galley's git gives the same answers however the machine's git is set up."""

import base64
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from builder.core.errors import OperatorError
from builder.drafting.merging import merge_text
from builder.drafting.patch import ChangedFile, make_patch
from builder.pipeline.local_files import find_repository
from builder.sources.mirror import Mirror
from builder.sources.pull_requests import commit_messages, find_span
from tests.support.repos import IDENTITY, Repo

PAGE = "docs/guides/shapes_en.rst"
UNUSUAL = """
[safe]
bareRepository = explicit
[init]
defaultObjectFormat = sha256
defaultRefFormat = reftable
templateDir = {home}/template
[log]
showSignature = true
[i18n]
commitEncoding = GBK
logOutputEncoding = GBK
[diff]
orderFile = {home}/absent
noprefix = true
renames = false
relative = true
suppressBlankEmpty = true
[color]
ui = always
[core]
hooksPath = {home}/template/hooks
abbrev = 4
[merge]
conflictStyle = diff3
[protocol "file"]
allow = never
[clone]
defaultRemoteName = elsewhere
"""
OLD_GIT = """#!/bin/sh
case " $* " in *" --batch-command"*|*" --attr-source"*|*" --ref-format"*|*" --refetch"*) exit 129;; esac
exec {git} "$@"
"""


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "docs.git")


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "*")
    return tmp_path / "home"


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    file.chmod(0o700)


def answers(repo, cache):
    mirror = Mirror(str(repo.path), cache)
    span = find_span(mirror, mirror.fetch_pull_request(1), None)
    mirror.keep(span.head)
    return (
        commit_messages(mirror, span),
        mirror.changes(span.base, span.head),
        mirror.snapshot(span.head).read(PAGE, 100),
        make_patch([ChangedFile("a.rst", b"a\n\nb\n", b"a\n\nc\n")]),
        merge_text("a\n", "b\n", "c\n"),
    )


@pytest.mark.parametrize("difference", ["configuration", "broken configuration", "variables", "git 2.34"])
def test_the_answers_are_the_same(difference, repo, home, tmp_path, monkeypatch):
    repo.pull({PAGE: "New\n===\n"}, message="修正文档")
    usual = answers(repo, tmp_path / "usual")
    assert usual[0][:2] == ("Tester", "修正文档") and usual[2] == b"New\n===\n"
    if difference == "configuration":
        put(home / ".gitconfig", UNUSUAL.format(home=home))
        put(home / "template/hooks/reference-transaction", "#!/bin/sh\nexit 1\n")
        put(home / ".config/git/attributes", "* binary\n")
    elif difference == "broken configuration":
        put(home / ".gitconfig", "[broken")
    elif difference == "variables":
        nowhere = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY"), str(home / "absent"))
        others = {
            "GIT_DEFAULT_HASH": "sha256",
            "GIT_NAMESPACE": "x",
            "GIT_DIFF_OPTS": "-u0",
            "GIT_TRACE": "1",
        }
        for name, value in (
            nowhere | others | {"GIT_CONFIG_PARAMETERS": "'i18n.logOutputEncoding=GBK'"}
        ).items():
            monkeypatch.setenv(name, value)
    else:
        put(home / "bin/git", OLD_GIT.format(git=shutil.which("git")))
        monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.environ['PATH']}")
    assert answers(repo, tmp_path / "unusual") == usual


def test_what_reaching_a_remote_takes_is_still_read(repo, home, tmp_path):
    put(home / "included", f'[url "{repo.path}"]\ninsteadOf = "docs:"\n')
    put(home / ".gitconfig", "[include]\npath = included\n[safe]\ndirectory = *\n")
    if os.geteuid() == 0:  # only then can the repository be made someone else's
        subprocess.run(["chown", "-R", "nobody", repo.path], check=True)
    mirror = Mirror("docs:", tmp_path / "cache")
    mirror.fetch_branches()
    assert mirror.default_branch() == "develop"


def test_a_users_checkout_keeps_its_ignore_files_and_nothing_that_changes_the_answer(
    repo, home, tmp_path, monkeypatch
):
    checkout = tmp_path / "checkout"
    subprocess.run(["git", "clone", "-q", repo.path, checkout], env=os.environ | IDENTITY, check=True)
    put(home / "ignored", "*.tmp.rst\n")
    put(home / ".gitconfig", UNUSUAL.format(home=home) + f"[core]\nexcludesFile = {home}/ignored\n")
    for name in (PAGE, "docs/new.rst", "docs/new.tmp.rst"):
        (checkout / name).write_text("New\n")
    monkeypatch.setenv("GIT_DIR", ".git")  # as in a hook
    found, top = find_repository(checkout / "docs")
    assert top == checkout
    assert {"docs/new.rst", "docs/new.tmp.rst"} & found.working_snapshot().files.keys() == {"docs/new.rst"}
    assert [change.path for change in found.changes("HEAD", None)] == [PAGE]
    assert find_repository(repo.path)[0].find_commit("develop")


def test_a_changed_default_branch_is_followed(repo, tmp_path):
    mirror, number = Mirror(str(repo.path), tmp_path / "cache"), repo.pull({PAGE: "New\n"})
    mirror.ensure()
    repo.commit("refs/heads/next", {PAGE: "Next\n"}, parents=["develop"])
    repo.git("symbolic-ref", "HEAD", "refs/heads/next")
    mirror.fetch_pull_request(number)
    assert mirror.default_branch() == "next"
    repo.git("branch", "same-commit", "next")
    repo.git("symbolic-ref", "HEAD", "refs/heads/same-commit")
    mirror.fetch_branches()
    assert mirror.default_branch() == "same-commit"
    repo.git("symbolic-ref", "HEAD", "refs/heads/unborn")
    assert mirror.fetch_pull_request(number) == repo.head(number)


def test_stale_locks_are_cleared(repo, tmp_path):
    mirror, number = Mirror(str(repo.path), tmp_path / "cache"), repo.pull({PAGE: "New\n"})
    mirror.ensure()
    repo.commit("refs/heads/next", {PAGE: "Next\n"}, parents=["develop"])
    repo.git("symbolic-ref", "HEAD", "refs/heads/next")
    for name in ("HEAD", "config", "packed-refs", "refs/heads/next", f"refs/pull/{number}/head"):
        put(mirror.path / f"{name}.lock", "")
    head = mirror.fetch_pull_request(number)
    put(mirror.path / f"refs/galley/{head}.lock", "")
    mirror.keep(head)
    assert (mirror.default_branch(), mirror.text("rev-parse", f"refs/galley/{head}")) == ("next", head)


@pytest.fixture
def host(repo):
    """Serves the repository's files to the token in `wanted`, or redirects to `moved`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            given = base64.b64decode(self.headers.get("Authorization", " ").split(" ")[1]).decode()
            server.seen.append((self.headers["Host"], given))
            file = repo.path / self.path.partition("?")[0].removeprefix("/docs.git/")
            if server.moved and self.headers["Host"] not in server.moved:
                status, headers = 302, {"Location": server.moved + self.path}
            elif given != f"x-access-token:{server.wanted}":
                status, headers = 401, {"WWW-Authenticate": 'Basic realm="docs"'}
            else:
                status, headers = 200 if file.is_file() else 404, {}
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(file.read_bytes() if status == 200 else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.moved = [], ""
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_a_token_is_asked_for_each_time_and_goes_nowhere_else(repo, host, home, tmp_path, monkeypatch):
    repo.git("update-server-info")
    put(home / ".gitconfig", "[credential]\nhelper = store\n")
    put(home / "bin/git", f'#!/bin/sh\necho "$*" >> {home}/arguments\nexec {shutil.which("git")} "$@"\n')
    monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.environ['PATH']}")
    url = f"http://127.0.0.1:{host.server_port}/docs.git"
    mirror = Mirror(url, tmp_path / "cache", token=lambda: token)
    for token in ("secret-one", "secret-two"):
        host.wanted = token
        mirror.fetch_branches()
    assert mirror.default_branch() == "develop"
    token = "secret-revoked"
    with pytest.raises(OperatorError, match="Authentication failed") as raised:
        mirror.fetch_branches()
    written = [file.read_bytes() for top in (home, mirror.path) for file in top.rglob("*") if file.is_file()]
    assert b"secret" not in b"".join(written) + str(raised.value).encode()

    host.moved, token = f"http://localhost:{host.server_port}", host.wanted
    with pytest.raises(OperatorError):
        mirror.fetch_branches()
    assert {given for name, given in host.seen if name.startswith("localhost")} == {""}
