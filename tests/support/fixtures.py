"""Servers and a browser are slow to start, so a whole run shares them."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.repos import SMALL_PACKAGE, Repo
from tests.support.server import Server

# Playwright's routing would do this too, but it holds every request while a test waits for something else.
LOOPBACK_ONLY = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost",
]


@pytest.fixture(scope="session")
def docs(tmp_path_factory):
    """The shared server's `paddle` repository. A test opens pull requests of its own in it."""
    return Repo(tmp_path_factory.mktemp("docs") / "docs.git")


@pytest.fixture(scope="session")
def small_package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    (folder / "paddle").mkdir()
    (folder / "paddle" / "__init__.py").write_text(SMALL_PACKAGE)
    return folder


@pytest.fixture(scope="session")
def server(tmp_path_factory, docs, small_package):
    with Server(tmp_path_factory.mktemp("server"), docs.path, small_package) as running:
        yield running


@pytest.fixture(scope="session")
def corpus_server(tmp_path_factory, corpus, paddle_wheel):
    with Server(tmp_path_factory.mktemp("corpus-server"), corpus, paddle_wheel) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    preferred = os.environ.get("GALLEY_TEST_CHROMIUM", "chromium-headless-shell")
    names = (preferred, "chromium", "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None) or pytest.skip("Chromium is not installed")
    expect.set_options(timeout=30_000)
    # Playwright keeps an event loop in this thread, which Django would take for asynchronous code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=LOOPBACK_ONLY)


@pytest.fixture
def open_tab(browser):
    """Opens a tab in a new profile. The test fails on a script error or a request that leaves loopback."""
    contexts, problems = [], []

    def note_if_outside(request):
        url = urlsplit(request.url)
        if url.scheme.startswith("http") and not f".{url.hostname}".endswith((".127.0.0.1", ".localhost")):
            problems.append(f"outside request: {request.url}")

    def opened(**options):
        context = browser.new_context(
            **{"viewport": {"width": 1440, "height": 900}, "locale": "en-US"} | options
        )
        context.on("request", note_if_outside)
        context.on("weberror", lambda error: problems.append(str(error.error)))
        contexts.append(context)
        return context.new_page()

    yield opened
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def tab(open_tab):
    return open_tab()
