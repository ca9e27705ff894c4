"""Children that wait for a page, and the folders that they leave."""

import json
import socket
import subprocess
import sys
from contextlib import closing

import psutil

from builder.core.pages import PageInput
from builder.core.text import Source
from builder.engines.builtin.protocol import Work
from builder.sandbox.fork_server import Child
from tests.support.server import eventually
from tests.support.sites import site_with

ABANDONING = """
import os, pathlib, tempfile
from builder.profiles import load_profile
from builder.pipeline.pipeline import linting_renderer
renderer = linting_renderer(load_profile("sphinx"))
child = renderer.parent.child()
print(len(list(pathlib.Path(tempfile.gettempdir()).glob("galley-job-*"))), flush=True)
os._exit(0)
"""


def test_spares_are_made_up_again_though_a_child_was_kept(renderer):
    def waiting():
        return len(renderer.parent._spares)

    def page(text):
        return site_with(), Work.RENDER, PageInput(Source("docs/spare_cn.rst", text), "zh", "docs/")

    renderer.start(spares=2)
    try:
        eventually(lambda: waiting() == 2)
        with renderer.batch("keeper") as batch:
            assert "one" in batch.run(*page("one")).html
            assert "two" in renderer.run(*page("two")).html
            eventually(lambda: waiting() == 2, seconds=20)
    finally:
        renderer.close()


def test_a_child_waits_for_its_owners_next_page_and_for_nobody_elses(renderer):
    def child_for(owner, text):
        page = PageInput(Source("docs/kept_cn.rst", text), "zh", "docs/")
        with renderer.batch(owner) as batch:
            assert text in batch.run(site_with(), Work.RENDER, page).html
            return batch._child

    renderer.keep_spares(1)
    try:
        first = child_for("one", "first")
        assert child_for("another", "second") is not first
        assert child_for("one", "third") is first
        assert child_for("", "a paste") is not child_for("", "another paste")
    finally:
        renderer.close()
    assert not first.has_folder


def test_a_worker_that_dies_leaves_no_job_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert subprocess.check_output([sys.executable, "-c", ABANDONING]) == b"1\n"
    eventually(lambda: not list(tmp_path.iterdir()), seconds=20)


def test_no_spare_is_made_while_every_core_has_a_page(renderer, monkeypatch):
    parent = renderer.parent
    monkeypatch.setattr(parent, "spares_wanted", 1)
    monkeypatch.setattr(parent, "at_work", set(range(1000)))
    try:
        parent._add_spares()
        assert not parent._spares
        parent.at_work.clear()
        page = PageInput(Source("docs/spare_cn.rst", "the last page"), "zh", "docs/")
        assert "the last page" in renderer.run(site_with(), Work.RENDER, page).html
        eventually(lambda: len(parent._spares) == 1, seconds=20)
    finally:
        renderer.close()


def test_a_long_page_that_was_drawn_is_then_only_linted_and_has_the_same_findings(renderer, monkeypatch):
    def long_page(name):
        text = "标题\n====\n\n见 :nonesuch:`x`，返回Tensor。\n\n" + f"{'很长的一段话。' * 300}\n\n" * 9
        return PageInput(Source(f"docs/{name}_cn.rst", text), "zh", "docs/")

    def findings(name):
        found = renderer.run(site_with(), Work.CHECK, long_page(name)).findings
        return [(each.rule, each.line, each.column) for each in found]

    at_once = findings("whole")
    renderer.run(site_with(), Work.RENDER, long_page("drawn"))
    asked, run = [], Child.run
    monkeypatch.setattr(Child, "run", lambda child, job, answer: asked.append(job) or run(child, job, answer))
    assert findings("drawn") == at_once != []
    assert [json.loads(job)["work"] for job in asked] == ["lint"]


def test_a_child_waits_for_its_page_though_sockets_had_a_default_time_out_as_it_was_made(renderer):
    """Celery sets one while a worker stops."""
    renderer.start()
    socket.setdefaulttimeout(5)
    try:
        child = renderer.parent.child()
    finally:
        socket.setdefaulttimeout(None)
    with closing(child):
        eventually(lambda: not child.alive or psutil.Process(child._process_id).status() == "sleeping")
        assert child.alive
