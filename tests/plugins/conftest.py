import subprocess
from dataclasses import replace
from textwrap import dedent

import pytest

from builder.profiles import load_profile
from builder.site.api_source import open_api_source
from builder.site.site import Site
from builder.sources.snapshot import Snapshot
from tests.support.kiln import CODE
from tests.support.profiles import SITE_PROFILE
from tests.support.wheels import write_wheel


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return folder


@pytest.fixture
def write():
    return write_files


@pytest.fixture
def source_of(tmp_path_factory):
    """An API source for a folder with these files. The first names the package."""

    def build(files):
        folder = write_files(tmp_path_factory.mktemp("code"), files)
        profile = load_profile(SITE_PROFILE)
        profile = replace(profile, api=replace(profile.api, package=next(iter(files)).split("/")[0]))
        return open_api_source(str(folder), profile, tmp_path_factory.mktemp("cache"))

    return build


@pytest.fixture
def site_with():
    return lambda api: Site(Snapshot(), load_profile(SITE_PROFILE), api)


@pytest.fixture
def make_wheel(tmp_path):
    return lambda files: write_wheel(tmp_path / "index", "kiln", "1.2", files)


@pytest.fixture(scope="session")
def paddle_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("paddle-cache")


@pytest.fixture(scope="session")
def paddle(paddle_wheel, paddle_cache):
    return open_api_source(str(paddle_wheel), load_profile(SITE_PROFILE), paddle_cache)


class CodeRepository:
    def __init__(self, path):
        self.path = path
        self.url = path.as_uri()
        path.mkdir()
        self.git("init", "--quiet")
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("config", "uploadpack.allowAnySHA1InWant", "true")

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        finished = subprocess.run(
            ["git", "-C", self.path, *identity, *arguments], check=True, capture_output=True, text=True
        )
        return finished.stdout.strip()

    def push(self, number, files, *options):
        write_files(self.path / "python", files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "-m", "Change", *options)
        self.git("update-ref", f"refs/pull/{number}/head", "HEAD")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def code_repository(tmp_path):
    return CodeRepository(tmp_path / "remote")


@pytest.fixture
def kiln_site(source_of, site_with):
    return site_with(source_of({"kiln/__init__.py": CODE}))
