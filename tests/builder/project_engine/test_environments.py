"""Making a project's environment with the real uv, from wheels that the tests write."""

import base64
import http.server
import os
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import psutil
import pytest
from packaging.specifiers import SpecifierSet

from builder.core.errors import OperatorError
from builder.core.locking import locked
from builder.engines.project import interpreters, package_index
from builder.engines.project.environments import Environments
from builder.engines.project.interpreters import choose_interpreter, given_environment, own_interpreter
from builder.engines.project.requirements import read_requirements
from builder.sandbox.policy import Secrets
from builder.sources.snapshot import Snapshot
from tests.support.attempts import NOBODY, SECRET, targets_in
from tests.support.wheels import only_index, write_wheel

pytestmark = pytest.mark.slow

# A build backend that needs nothing installed. Its wheel tells which of the attempts succeeded.
BACKEND = """
import zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(folder + "/pond-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("pond.py", f"succeeded = {succeeded}")
        wheel.writestr("pond-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: pond\\nVersion: 1\\n")
        wheel.writestr("pond-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("pond-1.dist-info/RECORD", "")
    return "pond-1-py3-none-any.whl"
"""
STAYING = "subprocess.Popen(['tail', '-F', T['data']], stdout=-3, stderr=-3, start_new_session=True)"
PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "pond"
version = "1"
"""


def snapshot_of(files):
    return Snapshot().overlaid({path: text.encode() for path, text in files.items()})


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """The only index, named to pip and not to uv."""
    folder = tmp_path / "wheels"
    for name, version in (("sphinx", "9"), ("theme", "1"), ("theme", "2")):
        with zipfile.ZipFile(write_wheel(folder, name, version, {f"{name}.py": ""}), "a") as wheel:
            wheel.writestr(f"{name}-{version}.dist-info/RECORD", "")
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_")) or "proxy" in name.lower()]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr(package_index, "_UV_SYSTEM_FILES", ())
    for name, value in only_index(folder).items():
        monkeypatch.setenv(name, value)
    return folder


class Project:
    def __init__(self, data):
        self.folder, self.log = data / "environments", []
        self.environments = Environments(self.folder, Secrets((data,)))

    def make(self, files, approved=False):
        def progress(step, line):
            self.log.append(step.en if line is None else line)

        return self.environments.source("docs/conf.py", progress=progress)(snapshot_of(files), approved)


def installed(environment):
    found = environment.python.parent.parent.glob("lib/*/site-packages/*.dist-info")
    return sorted(each.stem for each in found)


def test_it_is_made_again_when_the_requirements_change_and_the_last_good_one_keeps_serving(wheels, tmp_path):
    project = Project(tmp_path / "data")
    files = {"docs/requirements.txt": "-r ../theme.txt", "theme.txt": "theme==1"}
    first = project.make(files)
    assert installed(first) == ["sphinx-9", "theme-1"]
    assert {"Installing --requirements docs/requirements.txt", " + theme==1"} <= set(project.log)
    assert project.make(files | {"docs/index.rst": "Changed", "pond.py": ""}) == first

    newer = files | {"theme.txt": "theme==2"}
    with ThreadPoolExecutor(1) as waiting:
        with locked(project.folder / "lock"):  # another worker is installing
            assert project.make(files) == first
            made = waiting.submit(project.make, newer)
            wait([made], timeout=0.3)
        second = made.result()
    assert (installed(second), second.identity != first.identity) == (["sphinx-9", "theme-2"], True)

    broken = project.make(files | {"theme.txt": "theme==3"})
    assert (broken.python, broken.identity) == (second.python, second.identity)
    assert all(
        each in broken.failure.message.en for each in ("docs/requirements.txt", "--python", "theme==3")
    )
    project.log.clear()
    assert (project.make(files | {"theme.txt": "theme==3"}), project.log) == (broken, [])

    assert project.make(newer | {"pond.py": "x"}, approved=True) == second
    approved = project.make(files | {"theme.txt": "theme<2"}, approved=True)
    assert (installed(approved), project.environments.last_good()) == (installed(first), second)


def test_build_code_is_confined(wheels, tmp_path_factory, monkeypatch):
    with targets_in(tmp_path_factory.mktemp("t"), monkeypatch) as targets:
        before = targets.state()
        attempts = NOBODY | {
            "build": "open('generated.py', 'w')",
            "stay": STAYING,
        }
        files = {
            "backend.py": targets.code(attempts) + BACKEND,
            "pyproject.toml": PYPROJECT + '[dependency-groups]\ndocs = ["theme"]',
            "uv.lock": '[[package]]\nname = "theme"\nversion = "1"\nsource = {registry = "elsewhere"}',
        }
        environment = Project(targets.data).make(files)
        assert targets.state() == before
        left = [each.info["cmdline"] for each in psutil.process_iter(["cmdline"])]
        assert ["tail", "-F", str(targets.data)] not in left
    assert installed(environment) == ["pond-1", "sphinx-9", "theme-1"]
    shown = subprocess.check_output([environment.python, "-I", "-c", "import pond; print(pond.succeeded)"])
    assert shown == b"['build', 'stay']\n"


def test_an_editable_requirement_outlasts_the_checkout(wheels, tmp_path):
    files = {"backend.py": "succeeded = 1" + BACKEND, "pyproject.toml": PYPROJECT}
    environment = Project(tmp_path / "data").make(files | {"docs/requirements.txt": "-e .."})
    assert installed(environment) == ["pond-1", "sphinx-9"]


def test_an_index_in_pips_configuration_is_used_and_its_password_is_not_shown(wheels, tmp_path, monkeypatch):
    class Index(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] != f"Basic {base64.b64encode(f'me:{SECRET}'.encode()).decode()}":
                return self.send_error(401)
            return super().do_GET()

        def log_message(self, *arguments):
            pass

    (wheels / "sphinx").mkdir()
    (wheels / "sphinx/index.html").write_text('<a href="../sphinx-9-py3-none-any.whl">sphinx</a>')
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), partial(Index, directory=wheels)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        # The machine's own configuration may add indexes.
        address = f"http://me:{SECRET}@127.0.0.1:{server.server_port}/"
        (tmp_path / "pip.conf").write_text(
            f"[install]\nindex-url = {address}\nextra-index-url =\nfind-links ="
        )
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
        for name in only_index(wheels):
            monkeypatch.delenv(name)
        project = Project(tmp_path / "data")
        with pytest.raises(
            OperatorError, match=r"Installing --requirements docs/requirements\.txt"
        ) as failure:
            project.make({"docs/requirements.txt": "absent"})
        assert installed(project.make({"docs/conf.py": ""})) == ["sphinx-9"]
        server.shutdown()
    assert SECRET not in str((project.log, failure.value))


def test_pips_certificate_and_proxy_reach_uv_with_only_the_indexs_login(wheels, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text(
        "machine localhost login a password b\nmachine forge login c password d\n"
    )
    given = {"CERT": tmp_path / "ca.pem", "PROXY": "http://localhost:1", "INDEX_URL": "https://localhost/"}
    for name, value in given.items():
        monkeypatch.setenv(f"PIP_{name}", str(value))
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("UV_PUBLISH_TOKEN", SECRET)
    index = package_index.package_index(tmp_path)
    assert [index.variables[name] for name in ("SSL_CERT_FILE", "https_proxy", "UV_INDEX_URL")] == [
        *map(str, given.values())
    ]
    assert (given["CERT"] in index.readable, SECRET in str(index)) == (True, False)
    assert (tmp_path / ".netrc").read_text() == "machine localhost login a password b\n"


@pytest.mark.parametrize(("asked", "chosen"), [("3.99", "3.99.1"), ("3.98", None)])
def test_the_python_that_is_asked_for_is_used_if_the_machine_has_it(tmp_path, monkeypatch, asked, chosen):
    python = tmp_path / "versions/3.99.1/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f"""#!/bin/sh\necho '["{python}", [3, 99, 1], "{tmp_path}", []]'""")
    python.chmod(0o755)
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    files = {".readthedocs.yaml": f"build:\n  tools:\n    python: {asked}"}
    interpreter = choose_interpreter(*read_requirements(snapshot_of(files), "docs/conf.py").pythons)
    assert interpreter.executable == (python if chosen else own_interpreter().executable)


def test_a_given_environment_is_described_without_running_its_code(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (tmp_path / "checkout/pond").mkdir(parents=True)
    for name in ("pond/__init__.py", ".env"):
        (tmp_path / "checkout" / name).touch()
    (packages / "a.pth").write_text(f"{tmp_path}/checkout\nimport os; os.mkdir('{tmp_path}/ran')\n")
    environment = given_environment(tmp_path / "venv/bin/python")
    outside = [each for each in environment.readable if each.is_relative_to(tmp_path / "checkout")]
    assert (outside, (tmp_path / "ran").exists()) == ([tmp_path / "checkout/pond"], False)
    (packages / "theme-1.dist-info").mkdir()
    assert given_environment(environment.python).identity != environment.identity
    for wrong in (tmp_path / "venv", Path("/bin/true")):
        with pytest.raises(OperatorError, match="--python"):
            interpreters.given_environment(wrong)


def test_a_newer_python_is_taken_if_a_requirement_needs_one(wheels, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")  # uv would ask each of pyenv's slow shims
    own = own_interpreter()
    needed = f">=3.{own.version[1] + 1}"
    with zipfile.ZipFile(wheels / "modern-1-py3-none-any.whl", "w") as wheel:
        metadata = f"Metadata-Version: 2.1\nName: modern\nVersion: 1\nRequires-Python: {needed}\n"
        wheel.writestr("modern-1.dist-info/METADATA", metadata)
        wheel.writestr("modern-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("modern-1.dist-info/RECORD", "")
    project, files = Project(tmp_path / "data"), {"docs/requirements.txt": "modern"}
    if choose_interpreter(SpecifierSet(needed)) == own:  # this machine has none
        with pytest.raises(OperatorError, match=needed):
            project.make(files)
    else:
        assert "modern-1" in installed(project.make(files))
