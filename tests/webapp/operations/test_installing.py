"""Galley installed outside the checkout, with nothing beside it but what it declares."""

import os
import subprocess
import sys
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect
from uv import find_uv_bin

from builder.engines.project.package_index import package_index
from tests.support.repos import IDENTITY, Repo
from tests.support.server import Server

CHECKOUT = Path(__file__).parents[3]


def wheel(folder, source):
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--wheel-dir", folder]
    subprocess.run([sys.executable, "-m", "pip", "wheel", *options, source], check=True)
    return next(folder.glob("galley-*.whl"))


def git_url(folder):
    """Of the working files, so that what is not committed yet is tested too."""
    git = ["git", "-C", CHECKOUT, "--git-dir", folder, "--work-tree", CHECKOUT]
    subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
    for command in (["add", "--all"], ["commit", "--quiet", "--message", "Galley"]):
        subprocess.run([*git, *command], env=os.environ | IDENTITY, check=True)
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module")
def built_wheel(tmp_path_factory):
    return wheel(tmp_path_factory.mktemp("wheel"), CHECKOUT)


@pytest.fixture
def programs(built_wheel, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    python, options = tmp_path / "venv/bin/python", ["--constraint", CHECKOUT / "requirements.txt"]
    # With uv, which is several times quicker than pip.
    index = package_index(tmp_path)
    install = [find_uv_bin(), "pip", "install", "--quiet", "--no-cache", "--python", python, *index.options]
    subprocess.run([*install, *options, built_wheel], env=os.environ | index.variables, check=True)
    return python.parent


def test_pip_makes_the_same_package_from_a_git_url(built_wheel, tmp_path):
    def contents(path):
        with ZipFile(path) as archive:
            return {each.filename: each.CRC for each in archive.infolist()}

    assert contents(wheel(tmp_path, git_url(tmp_path / "origin"))) == contents(built_wheel)


def test_a_clean_installation_serves_the_example_with_no_outside_request(programs, tmp_path, tab):
    env = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    with Server(tmp_path, Repo(tmp_path / "docs.git").path, env=env, command=[programs / "galley"]) as server:
        tab.goto(server.url)
        tab.get_by_role("link", name="a new API page").click()
        expect(tab.locator("[data-side=en]")).to_contain_text("Mix two grids", timeout=90_000)
        expect(tab.locator("[data-side=zh] mjx-container svg")).to_be_visible()
        [mark] = programs.parent.glob("lib/*/site-packages/webapp/previews/static/galley/mark.svg")
        mark.write_text("installed")
        assert server.http.get("/static/galley/mark.svg", headers={"Range": "bytes=0-8"}).text == "installed"
