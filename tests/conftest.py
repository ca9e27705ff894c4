import gc
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.profiles import HAS_PADDLE

collect_ignore = [] if HAS_PADDLE else ["plugins/paddle"]
pytest_plugins = ["tests.support.fixtures"]

SLOWEST_FIRST = ("corpus", "tests/webapp/operations", "tests/browser", "tests/webapp")

# These build a pull request or a whole site, or run a command, in nearly every test.
SLOW = (
    "tests/builder/project_engine",
    *(
        f"tests/webapp/{name}"
        for name in ("access", "github", "inbox", "operations", "previews", "test_lint_")
    ),
)

MARKERS_OF_FIXTURES = {"browser": "browser", "corpus": "corpus", "paddle_wheel": "corpus", "server": "server"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def outside_input(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A mirror of PaddlePaddle/docs with its pull requests."""
    bundle = outside_input("GALLEY_TEST_SHARED") / "corpus" / "paddle-docs.bundle"
    mirror = tmp_path_factory.mktemp("corpus") / "paddle-docs.git"
    subprocess.run(["git", "clone", "--quiet", "--mirror", bundle, mirror], check=True)
    return mirror


@pytest.fixture(scope="session")
def faults():
    return outside_input("GALLEY_TEST_SHARED") / "faults"


@pytest.fixture(scope="session")
def paddle_wheel():
    return outside_input("GALLEY_TEST_WHEEL")


def group_of(item):
    return "corpus" if "corpus" in item.fixturenames else item.nodeid.partition("::")[0]


def markers_of(item):
    starts_processes = {"Server", "GALLEY"} & vars(item.module).keys()
    by_fixture = {MARKERS_OF_FIXTURES.get(name) for name in item.fixturenames} - {None}
    slow = {"slow"} if item.nodeid.startswith(SLOW) else set()
    return by_fixture | slow | ({"server"} if starts_processes else set())


def needs_paddle(item):
    """The shared server, the corpus and the commands' tests work on the built-in `paddle` project."""
    marks = {mark.name for mark in item.iter_markers()}
    return "no_paddle" not in marks and not marks.isdisjoint({"paddle", "server", "browser", "corpus"})


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """In a parallel run, tests that share slow fixtures stay in one process, and the slow groups go first."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
        for marker in markers_of(item):
            item.add_marker(marker)
    if not HAS_PADDLE:
        items[:] = [item for item in items if not needs_paddle(item)]
    yield
    if "PYTEST_XDIST_WORKER" in os.environ:
        items.sort(key=lambda item: [not group_of(item).startswith(start) for start in SLOWEST_FIRST])


def pytest_collection_finish():
    """Or each full collection of garbage would walk all the tests and all that they import."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("GALLEY_TEST_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
