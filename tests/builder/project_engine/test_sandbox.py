"""The confinement of the parent and its children, without Sphinx."""

import json
import os
import signal
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

import psutil
import pytest

from builder.core.errors import OperatorError
from builder.core.limits import MEGABYTE, Limits
from builder.engines.project import confinement
from builder.engines.project.interpreters import given_environment
from builder.sandbox import policy
from builder.sandbox.policy import Secrets, landlock_abi, without_secrets
from builder.sandbox.process_tree import AGENT_FOLDER, wait_until
from builder.sandbox.watch import ChildWatch
from tests.support.attempts import EVERYBODY, NO_CHILD, NOBODY, SECRET, targets_in

# A parent that runs the code it is sent, and forks children that do the same.
PARENT = f"""
import json, os, socket, sys, traceback, types
sys.modules["galley_agent"] = types.ModuleType("galley_agent")
sys.modules["galley_agent"].__path__ = [{str(AGENT_FOLDER)!r}]
from galley_agent.confine import fork_confined

def serve(connection):
    while True:
        code, descriptors, _, _ = socket.recv_fds(connection, 1 << 16, 1)
        if not code:
            return
        globals().update(descriptors=descriptors, succeeded=None)
        try:
            exec(code, globals())
        except Exception:
            globals().update(succeeded=traceback.format_exc())
        connection.send(json.dumps(succeeded).encode())

def fork(job, folder):
    with socket.socket(fileno=descriptors[0]) as connection:
        return fork_confined(job, [folder], descriptors, lambda: serve(connection))

serve(socket.socket(fileno=0))
"""
LIMITS = Limits(page_seconds=600, page_memory_bytes=64 * MEGABYTE)
own_environment = cache(lambda: given_environment(Path(sys.executable)))


def run(connection, code, descriptors=()):
    socket.send_fds(connection, [code.encode()], descriptors)
    answer = connection.recv(1 << 16)
    return json.loads(answer) if answer else "killed"


class Parent:
    def __init__(self, targets, ports=()):
        self.folder, self.jobs = targets.data / "project/base", targets.data / "project/jobs"
        self.source = self.folder / "index.rst"
        self.folder.mkdir(parents=True)
        self.source.write_text("Title")
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs, (targets.data / "log").open("wb") as log:
            self.tree = confinement.start_parent(
                own_environment(),
                ["-S", "-c", PARENT],
                folder=self.folder,
                jobs=self.jobs,
                readable=[],
                cwd=self.folder,
                control=theirs,
                log=log,
                secrets=Secrets((targets.data,), ports),
            )
        self.children = []

    def fork(self, limits=LIMITS):
        job = self.jobs / str(len(self.children))
        job.mkdir()
        connection, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            code = f"succeeded = fork({str(job)!r}, {str(self.folder)!r})"
            process_id = run(self.control, code, [theirs.fileno()])
        self.children.append((connection, ChildWatch(self.tree, process_id, job, limits)))
        return self.children[-1]

    def descendants(self):
        everyone = psutil.Process(self.tree.pid).children(recursive=True)
        return [each for each in everyone if is_running(each)]

    def close(self):
        for connection, watch in self.children:
            watch.close()
            connection.close()
        self.tree.kill()
        self.control.close()


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def targets(tmp_path_factory, monkeypatch):
    with targets_in(tmp_path_factory.mktemp("t"), monkeypatch) as targets:
        yield targets


@pytest.fixture
def start(targets, monkeypatch):
    monkeypatch.setattr("builder.sandbox.watch.MOST_PROCESSES", 8)
    monkeypatch.setattr("builder.sandbox.watch.MOST_JOB_BYTES", 4 * MEGABYTE)
    started = []
    yield lambda **options: started.append(Parent(targets, **options)) or started[-1]
    for parent in started:
        parent.close()


@pytest.fixture(params=["this kernel", "the first Landlock"])
def any_kernel(request, monkeypatch):
    if request.param != "this kernel":
        monkeypatch.setattr(policy, "landlock_abi", lambda: 1)


def test_the_attempts_succeed_without_confinement(targets, tmp_path):
    """Or the tests below would prove nothing."""
    source = tmp_path / "source"
    source.write_text("x")
    # Whether these are allowed depends on the machine.
    varying = ("trace", "the parent's memory", "the parent's variables", "set an attribute")
    attempts = {name: each for name, each in (NO_CHILD | NOBODY).items() if name not in varying}
    attempts["delete"] += "; open(T['secret'], 'w')"
    attempts["signal"] = attempts.pop("signal")  # last
    attempts["move"] += "; open(T['secret'], 'w')"
    code = targets.code(attempts, source=source) + "print(sorted(set(ATTEMPTS) - set(succeeded)))"
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-S", "-c", code], env=variables) == b"[]\n"


def test_a_child_can_work_in_its_job_and_do_nothing_else(targets, any_kernel, start):
    parent, before = start(), targets.state()
    other, other_watch = parent.fork()
    run(other, "open(os.environ['TMPDIR'] + '/page', 'w').close()")
    neighbour = {
        "read another preview": f"open({str(parent.jobs / '0/page')!r})",
        "list the previews": f"os.listdir({str(parent.jobs)!r})",
        "signal another preview": f"os.kill({run(other, 'succeeded = os.getpid()')}, signal.SIGKILL)",
    }
    allowed = EVERYBODY | {
        "dot": "subprocess.run(['dot', '-Tsvg'], input=b'graph {a}', check=True, capture_output=True)"
    }
    child, _ = parent.fork()
    code = targets.code(allowed | NOBODY | NO_CHILD | neighbour, source=parent.source)
    assert run(child, code) == list(allowed)
    assert (targets.state(), parent.source.read_text()) == (before, "Title")
    assert (run(other, "succeeded = 1"), other_watch.exceeded) == (1, None)


def test_only_a_childs_own_helpers_can_reach_its_unix_socket(start):
    """That is how it reaches a Jupyter kernel, on kernels that can tell the two apart."""
    parent = start()
    (child, _), (other, _) = parent.fork(), parent.fork()
    connecting = f"socket.socket(socket.AF_UNIX).connect('\\0{parent.jobs}')"
    listening = f"own = socket.socket(socket.AF_UNIX); own.bind('\\0{parent.jobs}'); own.listen()"
    assert (run(child, f"{listening}; {connecting}") is None) == (landlock_abi() >= 9)
    assert "PermissionError" in run(other, connecting)


def test_a_parent_may_run_git_and_connect_but_cannot_reach_galley(targets, any_kernel, start):
    parent, before = start(), targets.state()
    allowed = EVERYBODY | {
        "git": "subprocess.run(['git', 'init', '-q', 'r'], env={'PATH': os.environ['PATH']}, check=True)",
        "connect": NO_CHILD["connect"],
        "chmod has no effect": NO_CHILD["mode"],
    }
    succeeded = run(parent.control, targets.code(allowed | NOBODY, source=parent.source))
    assert succeeded == [*allowed, *(["signal"] if policy.landlock_abi() < 6 else [])]  # with no effect
    assert targets.state() == before


def test_a_parent_cannot_reach_galleys_services(targets, start):
    parent = start(ports=(targets.names["redis_port"],))
    attempts = {
        "connect": NO_CHILD["connect"],
        "redis": "socket.create_connection(('127.0.0.1', T['redis_port']))",
        "fast open": "socket.socket().sendto(b'x', socket.MSG_FASTOPEN, ('127.0.0.1', T['redis_port']))",
    }
    expected = ["connect"] if landlock_abi() >= 4 else ["connect", "redis"]
    assert run(parent.control, targets.code(attempts)) == expected


def test_a_child_takes_nothing_with_it_that_reaches_the_parent(targets, start, monkeypatch):
    monkeypatch.setenv("https_proxy", f"http://user:{SECRET}@127.0.0.1:{targets.names['port']}")
    parent = start()
    opening = """
import mmap
state, font, shared = open('state', 'wb', 0), open('index.rst', 'rb', 0), mmap.mmap(-1, 8)
shared[:6] = b'parent'
font.read(2)
succeeded = open('/proc/self/environ').read()
"""
    assert SECRET not in run(parent.control, opening)
    child, _ = parent.fork()
    using = """
seen = shared[:6]
shared[:6] = b'child!'
for descriptor in (0, 1, 2, state.fileno()):
    os.write(descriptor, b'child')
succeeded = [seen.decode(), font.read().decode(), os.environ.get('https_proxy')]
"""
    assert run(child, using) == ["parent", "tle", None]
    assert run(parent.control, "succeeded = [shared[:6].decode(), font.tell()]") == ["parent", 2]
    assert (parent.folder / "state").read_bytes() == (targets.data / "log").read_bytes() == b""


HIDING = """
import ctypes, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
ready, started = os.pipe()
if not os.fork():
    ctypes.CDLL(None).setsid()
    if os.fork():
        os._exit(0)
    os.write(started, b'x')
    time.sleep(600)
os.read(ready, 1)
os.wait()
"""
EXCESSES = {
    "processes": "for _ in range(12): os.fork() or time.sleep(600)",
    "memory": "for _ in range(3): os.fork() or (b'x' * (40 << 20), time.sleep(600))",
    "disk": "for n in range(3): open(f\"{os.environ['TMPDIR']}/{n}\", 'wb').truncate(2 << 20)",
    "time": "",
}


@pytest.mark.parametrize("limit", EXCESSES)
def test_a_child_is_killed_with_its_descendants_at_each_limit(start, limit):
    parent = start()
    child, watch = parent.fork()
    run(child, HIDING)
    assert len(parent.descendants()) == 2
    if limit == "time":
        watch.allow(0.2)
    with pytest.raises((ConnectionError, AssertionError)):  # it may be killed before it is asked
        assert run(child, f"{EXCESSES[limit]}\ntime.sleep(600)") != "killed"
    assert watch.exceeded == limit
    watch.close()
    assert (parent.descendants(), list(parent.jobs.iterdir())) == ([], [])
    assert run(parent.fork()[0], "succeeded = 1") == 1


def test_one_large_request_fails_in_the_child(start):
    child, watch = start().fork()
    assert "MemoryError" in run(child, "b'x' * (200 << 20)")
    assert "File too large" in run(child, "open(os.environ['TMPDIR'] + '/a', 'wb').truncate(200 << 20)")
    assert watch.exceeded is None


def test_an_idle_child_is_paused(start):
    parent = start()
    child, watch = parent.fork()
    run(child, "pass")
    watch.allow(None)
    [process] = parent.descendants()
    wait_until(lambda: process.status() == psutil.STATUS_STOPPED)
    assert process.status() == psutil.STATUS_STOPPED
    watch.allow(600)
    assert run(child, "succeeded = 1") == 1


def test_a_job_is_removed_whatever_the_child_left_in_it(start):
    parent = start()
    child, watch = parent.fork()
    shutting = "os.chdir(os.environ['TMPDIR']); os.mkdir('shut', 0o300); open('shut/a', 'w')"
    run(child, shutting)
    watch.close()
    assert list(parent.jobs.iterdir()) == []


def test_a_parent_is_killed_with_its_children_and_what_left_its_session(start):
    parent = start()
    run(parent.fork()[0], HIDING)
    run(parent.control, HIDING)
    family = parent.descendants()
    parent.tree.kill()
    assert (len(family), any(map(is_running, family))) == (3, False)


def test_a_parent_cannot_have_another_process_watched_and_killed(targets, start, tmp_path):
    with pytest.raises(ProcessLookupError):
        ChildWatch(start().tree, targets.process.pid, tmp_path, LIMITS)


def test_children_die_when_galley_is_killed():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as child:
        dying = (
            f"from builder.sandbox.process_tree import *; KillSwitch({child.pid}); os.kill(os.getpid(), 9)"
        )
        subprocess.run([sys.executable, "-c", dying], cwd=AGENT_FOLDER.parent, check=False)
        assert child.wait() == -signal.SIGKILL


def test_data_inside_an_allowed_folder_stays_hidden(tmp_path):
    for name in ("app/data/project", "app/lib", "other"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "app/link").symlink_to("data")
    allowed = without_secrets([tmp_path, tmp_path / "app/data/project"], Secrets((tmp_path / "app/data",)))
    assert allowed == [str(tmp_path.resolve() / name) for name in ("app/data/project", "app/lib", "other")]


def test_a_parent_is_not_started_where_the_kernel_cannot_confine(start, monkeypatch):
    monkeypatch.setenv("GALLEY_ALLOW_UNCONFINED", "1")
    monkeypatch.setattr(confinement, "missing_confinement", lambda: "the kernel has no Landlock")
    with pytest.raises(OperatorError, match="no Landlock"):
        start()
