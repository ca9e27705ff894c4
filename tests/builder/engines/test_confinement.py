import os
import sys
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from builder.core.limits import MEGABYTE, Limits
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.engines.builtin.protocol import Work
from builder.pipeline.pipeline import linting_renderer
from builder.profiles import load_profile
from builder.sandbox.confinement import missing_confinement
from tests.support.profiles import SITE_PROFILE
from tests.support.server import eventually
from tests.support.sites import parsed, site_with

pytestmark = pytest.mark.skipif(bool(missing_confinement()), reason=missing_confinement() or "")
CHECKOUT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def probing():
    paddle = load_profile(SITE_PROFILE)
    extensions = [*paddle.sphinx["extensions"], "tests.builder.engines.probe_extension"]
    profile = replace(paddle, sphinx=paddle.sphinx | {"extensions": extensions})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GALLEY_SECRET_KEY", "kept from pages")
        with linting_renderer(profile, Limits(page_seconds=4, page_memory_bytes=200 * MEGABYTE)) as renderer:
            yield renderer


def run(renderer, text):
    return renderer.run(site_with(), Work.RENDER, PageInput(Source("docs/page.rst", text), "zh", "docs/"))


def probe(renderer, action, argument):
    return parsed(run(renderer, f".. probe:: {action} {argument}\n").html).text_content().strip()


def test_the_child_can_use_its_own_job_folder_and_read_the_interpreter(probing):
    assert probe(probing, "write", "scratch") == "allowed"
    assert probe(probing, "read", os.__file__) == "allowed"


def test_the_child_cannot_read_a_file_outside_its_job(probing, tmp_path):
    (tmp_path / "secret").write_text("secret")
    for file in (tmp_path / "secret", CHECKOUT / "manage.py", f"/proc/{os.getpid()}/environ", ".."):
        assert probe(probing, "read", file) == "EACCES", file


def test_the_child_cannot_change_a_file_outside_its_job(probing, tmp_path):
    (tmp_path / "kept").write_text("kept")
    assert probe(probing, "write", tmp_path / "new") == "EACCES"
    assert probe(probing, "truncate", tmp_path / "kept") == "EPERM"
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("kept", "kept")]


@pytest.mark.parametrize("family", ["AF_INET", "AF_INET6", "AF_UNIX"])
def test_the_child_cannot_open_a_socket(probing, family):
    assert probe(probing, "socket", family) == "EPERM"


def test_the_child_cannot_start_a_program_or_reach_another_process(probing):
    assert probe(probing, "exec", sys.executable) == "EPERM"
    assert probe(probing, "fork", "-") == "EPERM"
    assert probe(probing, "signal", os.getpid()) == "EPERM"


def test_the_child_has_none_of_the_workers_environment(probing):
    assert probe(probing, "environment", "GALLEY_SECRET_KEY") == "unset"


def test_a_runaway_page_is_killed_and_the_next_is_built(probing):
    with probing.batch("one owner") as batch:
        child = int(probe(batch, "pid", "before"))
        assert run(batch, ".. probe:: spin -\n").failure.code == "too-slow"
        eventually(lambda: not psutil.pid_exists(child))
        assert "next" in run(batch, "next").html


@pytest.mark.parametrize(("action", "code"), [("hoard", "out-of-memory"), ("die", "child-died")])
def test_a_page_that_takes_its_child_down_names_the_cause(probing, action, code):
    assert run(probing, f".. probe:: {action} -\n").failure.code == code


def test_pages_of_different_owners_never_share_a_child(probing):
    assert probe(probing, "pid", "one") != probe(probing, "pid", "two")


def test_what_a_used_child_made_is_not_cached_for_other_owners(probing):
    with probing.batch("first owner") as batch:
        first, second = probe(batch, "pid", "first"), probe(batch, "pid", "second")
    with probing.batch("second owner") as batch:
        assert probe(batch, "pid", "first") == first == second
        assert probe(batch, "pid", "second") != second
