"""With no profile, the commands work out what kind of repository they are given."""

import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from tests.support.repos import SMALL_SITE, Repo
from tests.support.server import GALLEY
from webapp.cli import main
from webapp.previews import descriptions
from webapp.previews.models import Project

ENGLISH = "Start\n=====\n\nThis is the manual.\n"
JAPANESE = "はじめに\n========\n\nこのツールはSphinxで動きます。\n"
CHINESE = "开始\n====\n\n请您使用Sphinx 构建。\n"


@pytest.fixture
def galley(monkeypatch, db):
    """A command in this process, whose Django has started already."""
    monkeypatch.setattr("webapp.cli.options._migrate", lambda: None)
    monkeypatch.setattr("django.setup", lambda: None)
    monkeypatch.setattr(descriptions, "describer", descriptions.anonymously)  # as in a process of its own
    monkeypatch.setattr(os, "environ", os.environ.copy())
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("files", "said", "profile"),
    [
        ({"docs/index.rst": ENGLISH}, "English (en): 1 page in docs/, home page docs/index.rst", "sphinx"),
        ({"en/index.rst": ENGLISH, "ja/index.rst": JAPANESE}, "Translated: Japanese (ja)", "sphinx"),
        ({"README.md": ENGLISH}, "Found no pages", "sphinx"),
        pytest.param(SMALL_SITE, "Source: Chinese (zh)", "paddle", marks=pytest.mark.paddle),
    ],
)
def test_project_says_what_it_found(galley, tmp_path, files, said, profile):
    result = galley("project", "manual", "--repo", Repo(tmp_path / "a.git", files).path)
    assert result.exit_code == 0
    assert said in result.output
    assert Project.objects.get(slug="manual").profile == profile


@pytest.mark.slow
def test_lint_holds_each_language_to_its_own_rules_and_none_to_paddles(galley, tmp_path):
    files = {"docs/en/index.rst": ENGLISH, "docs/ja/index.rst": JAPANESE, "docs/zh_cn/index.rst": CHINESE}
    result = galley("lint", "--format", "json", "--repo", Repo(tmp_path / "a.git", files).path)
    found = [(each["path"], each["rule"]) for each in json.loads(result.stdout)]
    assert found == [("docs/zh_cn/index.rst", "cjk-latin-spacing")]


@pytest.mark.paddle
def test_any_plug_ins_rule_is_explained_when_asked_for_by_name(galley, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "你" in galley("lint", "--explain", "term-nin").output
    assert "### term-nin" not in galley("lint", "--explain", "all").output


@pytest.mark.server
def test_build_writes_an_english_projects_page(tmp_path):
    repo = Repo(tmp_path / "a.git", {"docs/index.rst": ENGLISH})
    number = repo.pull({"docs/index.rst": f"{ENGLISH}\nMore words.\n"})
    command = [*GALLEY, "build", "--repo", repo.path, "--pr", str(number), "--out", tmp_path / "out"]
    subprocess.run(command, env=os.environ | {"DJANGO_SETTINGS_MODULE": "webapp.settings"}, check=True)
    [page] = (tmp_path / "out").rglob("en/index.html")
    assert "More words." in page.read_text()
    assert "<a " not in page.read_text().partition("Changed pages")[2].partition("</header>")[0]  # no switch


@pytest.mark.slow
def test_build_says_why_a_change_gives_no_page(galley, tmp_path):
    repo = Repo(tmp_path / "a.git", {"docs/index.rst": ENGLISH})
    number = repo.pull({"docs/start.adoc": "= Start\n"})
    result = galley("build", "--repo", repo.path, "--pr", number, "--out", tmp_path / "out")
    for said in (result.stderr, (tmp_path / "out/index.html").read_text()):
        assert "No page comes from docs/start.adoc" in said
