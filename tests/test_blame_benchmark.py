from dataclasses import replace

import pytest
from click.testing import CliRunner

from benchmarks import blame
from builder import lint
from tests.support.repos import Repo

PAGE, SLIP, MIDDLE = "docs/guides/seats_cn.rst", "请您坐。\n\n", "中间的一段。\n\n另外的一段。\n\n"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("blame") / "docs.git", {PAGE: "座位\n====\n\n" + MIDDLE + SLIP})
    repo.pull({PAGE: "座位\n====\n\n" + SLIP + MIDDLE + SLIP})
    arguments = ["--repo", str(repo.path), "--api-source", "none"]
    return lambda: CliRunner().invoke(blame.main, arguments, catch_exceptions=False)


def test_it_passes_what_galley_says(run):
    result = run()
    assert result.exit_code == 0 and f"1  {blame.ON_CHANGED}" in result.output


def test_it_fails_findings_that_are_paired_in_file_order(run, monkeypatch):
    def in_file_order(findings, text, base_findings, base_text):
        return [replace(each, new=index >= len(base_findings)) for index, each in enumerate(findings)]

    monkeypatch.setattr(lint, "mark_new", in_file_order)
    result = run()
    assert result.exit_code == 1
    assert f"1  {blame.BLAMED}" in result.output and f"1  {blame.EXCUSED}" in result.output
