"""`galley lint --fix` loses no text, and what the command prints cannot steer a terminal or a CI job."""

import json
import os
import resource
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from builder.core.findings import Finding, Severity
from builder.core.messages import verbatim
from builder.pipeline.local_files import LocalFiles
from webapp.cli import lint as command
from webapp.cli import lint_report

BEFORE, AFTER = "读取PNG图片。\n\n" * 300 + "完。\n", "读取 PNG 图片。\n\n" * 300 + "完。\n"


@pytest.fixture
def docs(tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path / "docs"


def fix(*paths):
    return CliRunner().invoke(command.command, ["--fix", *paths], catch_exceptions=False)


def after_fixing(monkeypatch, action):
    """Runs `action` between the reading of the pages and their writing."""
    real = LocalFiles.fixed_texts

    def fixed_texts(*arguments):
        texts = list(real(*arguments))
        action()
        return iter(texts)

    monkeypatch.setattr(LocalFiles, "fixed_texts", fixed_texts)


@contextmanager
def restoring_size_limit():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        yield lambda size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_fixing_keeps_modes_and_links_and_a_save_made_meanwhile(docs, monkeypatch):
    for name in ("plain", "shared", "saved", "gone", "real"):
        (docs / f"{name}.md").write_text(BEFORE)
    (docs / "plain.md").chmod(0o750)
    os.utime(docs / "plain.md", (1, 1))
    os.link(docs / "shared.md", docs / "twin.md")
    (docs / "link.md").symlink_to("real.md")
    after_fixing(
        monkeypatch, lambda: ((docs / "saved.md").write_text("新的。\n"), (docs / "gone.md").unlink())
    )
    result = fix("docs")
    assert {file.stem: file.read_text() for file in docs.iterdir()} == {"saved": "新的。\n"} | dict.fromkeys(
        ("plain", "shared", "twin", "real", "link"), AFTER
    )
    assert (docs / "plain.md").stat().st_mode & 0o777 == 0o750
    assert (docs / "plain.md").stat().st_mtime > 1
    assert (docs / "link.md").is_symlink()
    assert (docs / "twin.md").samefile(docs / "shared.md")
    changed = [line.partition(" ")[0] for line in result.stderr.splitlines() if "changed while" in line]
    assert changed == ["docs/gone.md", "docs/saved.md"]


def test_a_disk_that_fills_leaves_each_page_whole_and_the_rest_are_fixed(docs, monkeypatch):
    (docs / "alone.md").write_text(BEFORE)
    (docs / "shared.md").write_text(BEFORE)
    os.link(docs / "shared.md", docs.parent / "shared.txt")
    (docs / "small.md").write_text("读取PNG。\n")
    real = command.replace_content

    def on_a_full_disk(*arguments):
        with restoring_size_limit() as limit:
            limit(len(BEFORE.encode()) + 10)
            real(*arguments)

    monkeypatch.setattr(command, "replace_content", on_a_full_disk)
    result = fix("docs")
    texts = {file.stem: file.read_text() for file in docs.iterdir()}
    assert texts == {"alone": BEFORE, "shared": BEFORE, "small": "读取 PNG。\n"}
    assert result.exit_code == 2
    assert "docs/alone.md could not be written, and is unchanged" in result.stderr


def test_no_format_passes_a_pages_control_characters():
    steering = "\x1b]0;x\x07\x9b2J\u202e\x00"
    finding = Finding(f"a{steering}.md", 1, 1, 1, 9, "rule", Severity.ERROR, verbatim(steering))
    as_json = lint_report.as_json([finding], "en")
    terminal = list(lint_report.for_terminal([finding], lambda path: f"::error::{steering}", 1, "en"))
    for text in (lint_report.for_github(finding, "en"), as_json, "".join(terminal).replace("\x1b[", "")):
        assert set(text).isdisjoint("\x1b\x07\x9b\u202e\x00")
    assert json.loads(as_json)[0]["message"] == steering
    assert not any(line.lstrip().startswith("::") for line in terminal)
