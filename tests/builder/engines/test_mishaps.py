"""What goes wrong on the machine is never called the page's fault."""

import os
import shutil
import signal
import threading
from pathlib import Path

import pytest

from builder.core.errors import OperatorError
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.engines.builtin import renderer as rendering
from builder.engines.builtin.protocol import Work
from builder.sandbox import confinement, fork_server
from tests.support.sites import site_with


def build(renderer, word):
    text = f"{word}\n\n:ref:`cn_shapes`\n\n.. image:: guides/dot.png\n"
    return renderer.run(site_with(), Work.CHECK, PageInput(Source("docs/a_cn.rst", text), "zh", "docs/"))


@pytest.fixture
def befall(monkeypatch):
    """Has something happen to each of the first children that are given a page."""

    def arrange(mishap, times):
        converse, struck = fork_server.Child._converse, []

        def unlucky(child, *arguments):
            if len(struck) < times:
                struck.append(mishap(child))
            return converse(child, *arguments)

        monkeypatch.setattr(fork_server.Child, "_converse", unlucky)
        monkeypatch.setattr(rendering, "_RETRY_PAUSES", (0, 0, 0), raising=False)
        return struck

    return arrange


def kill(child):
    os.kill(child._process_id, signal.SIGKILL)


def clear_its_folder(child):
    shutil.rmtree(child._folder)


@pytest.mark.parametrize("mishap", [kill, clear_its_folder])
def test_the_page_is_built_again(renderer, befall, mishap):
    struck = befall(mishap, times=2)
    outcome = build(renderer, mishap.__name__)
    assert (outcome.failure, len(struck)) == (None, 2) and mishap.__name__ in outcome.html


def test_when_every_child_dies_the_failure_is_the_servers(renderer, befall):
    befall(kill, times=1000)
    with pytest.raises(OperatorError, match="whatever the page"):
        build(renderer, "doomed")


def test_a_child_that_is_kept_from_running_is_not_too_slow(renderer, befall, monkeypatch):
    def starve(child):
        child.page_seconds = 0.5
        os.kill(child._process_id, signal.SIGSTOP)
        threading.Timer(0.6, os.kill, [child._process_id, signal.SIGCONT]).start()

    monkeypatch.setattr(fork_server, "_WAITING_FACTOR", 200)
    befall(starve, times=1)
    assert build(renderer, "starved").failure is None


@pytest.mark.skipif(bool(confinement.missing_confinement()), reason="there is no Landlock")
def test_an_installation_on_a_windows_drive_is_told_to_move(monkeypatch, tmp_path):
    mounts = tmp_path / "mounts"
    mounts.write_text("/dev/sdc / ext4 rw 0 0\nC:\\134 /mnt/my\\040c 9p rw,aname=drvfs 0 0\n")
    monkeypatch.setattr(confinement, "_MOUNTS", mounts, raising=False)
    assert confinement.missing_confinement.__wrapped__() is None
    monkeypatch.setattr(confinement, "_interpreter_folders", lambda: [Path("/mnt/my c/galley/.venv/lib")])
    reason = confinement.missing_confinement.__wrapped__()
    assert "/mnt/my c/galley/.venv/lib" in reason and "Linux's own disk" in reason
