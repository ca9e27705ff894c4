"""A preview blames the change for what it brought in, wherever that shows, and for nothing else."""

import json
import subprocess

import lxml.html
import pytest
from click.testing import CliRunner

from builder.core.errors import Failure
from builder.core.messages import Message
from builder.engines.builtin.protocol import Outcome
from builder.engines.builtin.renderer import Batch
from builder.pipeline import side_effects
from tests.support.repos import SMALL_SITE, Repo
from tests.support.server import GALLEY
from webapp.cli import lint
from webapp.previews.submitting import clear_failed, submit

PAGE, TITLE = "docs/guides/old_cn.rst", ":orphan:\n\n旧页\n====\n\n"
SLIP, MIDDLE = "读取CSV文件。\n\n", "中间的一段。\n\n另外的一段。\n\n"
SCRIPT, DEMO = "examples/run.py", "docs/demo_cn.rst"
INCLUDING = {
    SCRIPT: "# begin\nrows = [1, 2]\n",
    DEMO: "示例\n====\n\n.. literalinclude:: ../examples/run.py\n   :start-after: # begin\n\n请您看。\n",
}
MARKER_GONE = {SCRIPT: "# start\nrows = [1, 2]\n"}


def edit(world, before, after):
    world.docs.commit("refs/heads/develop", before)
    return world.pull(after)


def findings(preview):
    return [(each.path, each.line, each.rule, each.new) for each in preview.current.all_findings()]


def patched(client, preview, text, folder):
    (folder / PAGE).parent.mkdir(parents=True)
    (folder / PAGE).write_text(text)
    patch = client.get(f"{preview.get_absolute_url()}fixes.patch?only=new").content
    subprocess.run(["git", "apply"], input=patch, cwd=folder, check=True)
    return (folder / PAGE).read_text()


def test_this_prs_patch_fixes_the_added_line_and_not_its_older_twin(world, client, tmp_path):
    text = TITLE + SLIP + MIDDLE + SLIP
    preview = edit(world, {PAGE: TITLE + MIDDLE + SLIP}, {PAGE: text})
    assert {(line, new) for _, line, _, new in findings(preview)} == {(6, True), (12, False)}
    assert patched(client, preview, text, tmp_path) == TITLE + "读取 CSV 文件。\n\n" + MIDDLE + SLIP


def test_with_nothing_to_fix_there_is_an_answer_and_no_empty_file(world, client):
    preview = edit(world, {PAGE: TITLE + SLIP}, {PAGE: TITLE + SLIP + MIDDLE})
    address = f"{preview.get_absolute_url()}fixes.patch"
    for accept in ("text/html", "*/*"):
        answer = client.get(f"{address}?only=new", headers={"Accept": accept})
        assert answer.status_code == 404 and "Nothing to fix" in answer.text
        assert "Content-Disposition" not in answer
    assert "+读取 CSV 文件。" in client.get(address).text


def test_a_new_finding_is_found_past_a_thousand_old_ones(world):
    flood = TITLE + "".join(f"第 {number} 位请您坐。\n\n" for number in range(1005))
    preview = edit(
        world, {PAGE: flood}, {PAGE: flood.replace("第 0 位请您", "第 0 位请你") + "最后给您茶。\n"}
    )
    assert [line for _, line, _, new in findings(preview) if new] == [flood.count("\n") + 1]


def test_a_page_that_was_unreadable_before_is_not_the_changes_fault(world):
    before = "中文\n".encode("gbk")
    preview = edit(world, {PAGE: before}, {PAGE: before + b"more\n"})
    assert findings(preview) == [(PAGE, 1, "not-utf8", False)]


def test_what_a_change_breaks_on_a_page_that_it_does_not_edit_is_reported(world):
    preview = edit(world, INCLUDING, MARKER_GONE)
    assert [(path, line, new) for path, line, _, new in findings(preview)] == [(DEMO, 4, True)]
    assert sum(preview.current.pages.get(path=DEMO).counts.values()) == 1


def test_a_lost_label_is_one_finding_on_the_page_that_refers_to_it(world, client):
    shapes, twice = "docs/guides/shapes_cn.rst", "docs/api/paddle/twice_cn.rst"
    preview = world.pull({shapes: SMALL_SITE[shapes].replace("cn_shapes", "cn_forms")})
    assert [rule for path, _, rule, _ in findings(preview) if path == twice] == ["broken-by-change"]
    sheet = lxml.html.fromstring(client.get(f"{preview.get_absolute_url()}?path={twice}").text)
    shown = json.loads(sheet.get_element_by_id("sheet-data").text)["findings"]
    assert [each["rule"] for each in shown if each["new"]] == ["broken-by-change"]


def test_past_the_most_affected_pages_that_are_checked_a_hint_says_so(world, monkeypatch):
    monkeypatch.setattr(side_effects, "MOST_CHECKED", 1)
    monkeypatch.setattr("webapp.previews.building.MOST_CHECKED", 1)
    preview = edit(world, INCLUDING | {"docs/more_cn.rst": INCLUDING[DEMO]}, MARKER_GONE)
    assert [(path, rule == "too-many-affected") for path, _, rule, _ in findings(preview)] == [
        (DEMO, False),
        ("docs/more_cn.rst", True),
    ]


def test_the_commands_report_it_too(tmp_path):
    repo = Repo(tmp_path / "docs.git", SMALL_SITE | INCLUDING)
    number = repo.pull(MARKER_GONE)
    arguments = ["--repo", repo.path, "--rev", repo.head(number), "--base", "develop", "--format", "json"]
    linted = CliRunner().invoke(lint.command, list(map(str, arguments)))
    assert [(each["path"], each["line"]) for each in json.loads(linted.stdout)] == [(DEMO, 4)]
    assert linted.exit_code == 1
    arguments = ["--repo", repo.path, "--pr", str(number), "--out", tmp_path / "out", "--api-source", "none"]
    built = subprocess.run([*GALLEY, "build", *arguments], capture_output=True, text=True, check=True)
    assert f"{DEMO}:4:" in built.stderr


@pytest.mark.parametrize("side", ["请您坐", "旧的话"])
def test_a_dead_child_is_retried_and_then_is_galleys_failure(world, client, monkeypatch, side):
    run, deaths = Batch.run, []

    def dying(batch, site, work, page, warnings):
        if deaths and side in page.source.text:
            return Outcome(failure=Failure(deaths.pop(), Message("It died.")))
        return run(batch, site, work, page, warnings)

    monkeypatch.setattr(Batch, "run", dying)
    deaths.append("child-died")
    text = TITLE + SLIP + "请您坐。\n"
    preview = edit(world, {PAGE: TITLE + SLIP + "旧的话。\n"}, {PAGE: text})
    assert not deaths and {(line, new) for _, line, _, new in findings(preview)} == {(6, False), (8, True)}

    deaths += ["child-died"] * 100
    world.docs.push(preview.pr, {PAGE: text + "\n完。\n"})
    address = f"/api/v1/previews/{submit(world.project, preview.pr).pk}"
    failed = client.get(address).json()
    assert (failed["status"], failed["error"]["code"], failed["findings"]) == (
        "failed",
        "renderer-failed",
        [],
    )

    deaths.clear()
    assert (clear_failed(), clear_failed()) == (1, 0)
    client.get(address)
    assert client.get(address).json()["status"] == "ready"
