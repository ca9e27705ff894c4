import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from webapp.cli import main

INDEX = "首页\n====\n\n.. toctree::\n\n    甲_cn\n\n见 :ref:`first`。\n"
FIRST = ".. _first:\n\n甲\n==\n\n请您坐。\n"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    folder = tmp_path / "repo"
    (folder / "docs").mkdir(parents=True)
    (folder / "docs/index_cn.rst").write_text(INDEX)
    (folder / "docs/甲_cn.rst").write_text(FIRST)
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    monkeypatch.chdir(folder)
    return folder


def lint(*arguments):
    return CliRunner().invoke(main, ["lint", *map(str, arguments)], catch_exceptions=False)


def found(*arguments):
    findings = json.loads(lint("--format", "json", *arguments).stdout)
    return [(each["path"], each["rule"], each["new"]) for each in findings]


def test_the_terminal_shows_the_line_with_the_words_marked(repo):
    result = lint()
    assert result.exit_code == 1
    assert result.stdout.splitlines()[:3] == [
        "docs/甲_cn.rst:6:2: warning: Address the reader as 你, not 您. [term-nin] (fixable)",
        "    请您坐。",
        "      ^^",
    ]


def test_json_has_the_published_shape_in_either_language_and_from_any_folder(repo, monkeypatch):
    monkeypatch.chdir(repo / "docs")
    place = {"line": 6, "column": 2, "end_line": 6, "end_column": 3}
    assert json.loads(lint("--format", "json", "--language", "zh", "甲_cn.rst").stdout) == [
        {"path": "docs/甲_cn.rst", "rule": "term-nin", "severity": "warning", "new": True}
        | {"message": "称呼读者用“你”，不用“您”。", "fix": [place | {"text": "你"}], "suggestion": None}
        | place
    ]


def test_github_annotations_keep_a_files_name_as_text(repo):
    (repo / "docs/a,b%.md").write_text("您\n")
    assert lint("--format", "github", "docs/a,b%.md").stdout.startswith(
        "::warning file=docs/a%2Cb%25.md,line=1,endLine=1,col=1,endColumn=1,title=term-nin::Address"
    )


def test_fix_rewrites_the_file_as_it_was_saved_and_hints_alone_exit_with_zero(repo):
    page = repo / "docs/甲_cn.rst"
    page.write_bytes(("\ufeff" + FIRST + "\n一行\n两写。\n").replace("\n", "\r\n").encode())
    expected = page.read_bytes().replace("您".encode(), "你".encode())
    result = lint("--fix")
    assert (result.exit_code, page.read_bytes()) == (0, expected)
    assert "0 warnings and 1 hint" in result.stdout


def test_base_lints_the_change_from_the_merge_base_in_a_checkout_or_a_bare_repository(repo, tmp_path):
    git(repo, "switch", "-c", "topic")
    (repo / "docs/甲_cn.rst").write_text(FIRST.replace("first", "second") + "\n读取PNG。\n")
    (repo / "docs/new_cn.md").write_text("# 新\n")
    expected = [
        ("docs/index_cn.rst", "broken-by-change", True),
        ("docs/new_cn.md", "page-in-no-toctree", True),
        ("docs/甲_cn.rst", "term-nin", False),
        ("docs/甲_cn.rst", "cjk-latin-spacing", True),
    ]
    assert found("--base", "main", "--new-only") == [each for each in expected if each[2]]
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Change")
    git(repo, "switch", "main")
    (repo / "docs/later_cn.md").write_text("您\n")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Move on")
    git(tmp_path, "clone", "--bare", repo, "bare.git")
    assert found("--repo", tmp_path / "bare.git", "--rev", "topic", "--base", "main", "docs") == expected


def test_files_outside_any_repository_are_linted_with_their_neighbours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.md").write_text("# 甲\n\n[乙](b.rst)、[丙](c.md)、![图](p.svg)\n")
    Path("b.rst").write_text("乙\n==\n\n见 :ref:`elsewhere`。\n")
    Path("p.svg").write_text("<svg/>")
    Path("gbk.rst").write_bytes("中文\n".encode("gbk"))
    findings = json.loads(lint("--format", "json", ".").stdout)
    assert [(each["path"], each["severity"]) for each in findings] == [
        ("a.md", "warning"),
        ("b.rst", "hint"),
        ("gbk.rst", "error"),
    ]
    assert "c.md" in findings[0]["message"]
    assert findings[2]["message"].startswith("gbk.rst is not UTF-8")


def test_a_file_outside_the_source_root_is_linted_against_the_sites_labels(repo):
    (repo / "draft.rst").write_text("见 :ref:`first` 和 :ref:`second`。\n")
    assert found("draft.rst") == [("draft.rst", "unknown-label", True)]


def test_copy_from_is_checked_against_the_api_source(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "api/paddle").mkdir(parents=True)
    (tmp_path / "api/paddle/__init__.py").write_text("def add(x): ...\n")
    (repo / "docs/b_cn.rst").write_text("COPY-FROM: paddle.ad\n")
    result = lint("--api-source", tmp_path / "api", "docs/b_cn.rst")
    assert result.exit_code == 1
    assert "[copy-from-unresolved]" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nowhere.rst"], "no file or folder nowhere.rst"),
        ([__file__], "not a page"),
        (["--rev", "nonesuch"], "no commit nonesuch"),
        (["--base", "nonesuch"], "no commit nonesuch"),
        (["--rev", "main", "--fix"], "cannot be used on a commit"),
        (["--profile", "nonesuch"], "profile nonesuch"),
        (["--api-source", "./nowhere"], "nowhere"),
        (["--explain", "nonesuch"], "no rule nonesuch"),
        (["--format", "xml"], "xml"),
    ],
)
def test_misuse_exits_with_two_and_names_the_cause(repo, arguments, said):
    result = lint(*arguments)
    assert result.exit_code == 2
    assert said in result.stderr


def test_explain_prints_a_rules_manual_and_examples():
    assert "你可以随时中止训练。" in lint("--explain", "term-nin").stdout


def test_a_long_run_shows_a_progress_bar_on_a_terminal_and_loads_no_django(repo):
    for number in range(25):
        (repo / f"docs/{number}.md").write_text("# 页\n")
    reader, terminal = pty.openpty()
    script = "import atexit, sys; from webapp.cli import main\n"
    script += "atexit.register(lambda: print('django' in sys.modules)); main()"
    command = [sys.executable, "-c", script, "lint"]
    environment = os.environ | {"TERM": "xterm", "PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # the terminal has closed
            while chunk := os.read(reader, 4096):
                shown += chunk
        assert process.stdout.read().endswith(b"False\n")
    os.close(reader)
    assert b"Linting" in shown


def test_the_pre_commit_hooks_run_as_defined(repo):
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    codes = [lint(*hook["entry"].split()[2:], "docs/甲_cn.rst").exit_code for hook in hooks]
    assert codes == [1, 0]
