"""Pages reach nothing outside their snapshot, and all that is in it."""

import os
import socket

import pytest

from builder.pipeline.checking import Checker
from builder.profiles import load_profile
from builder.site.site import Site
from builder.sources.git import Repository
from tests.support.profiles import SITE_PROFILE
from tests.support.repos import SMALL_SITE, Link, Repo

UP = "../" * 12
READERS = {
    "rst": [
        ".. include:: {file}\n",
        ".. literalinclude:: {file}\n",
        ".. raw:: html\n   :file: {file}\n",
        ".. csv-table::\n   :file: {file}\n",
    ],
    "md": [
        "```{{include}} {file}\n```\n",
        "```{{literalinclude}} {file}\n```\n",
        "```{{raw}} html\n:file: {file}\n```\n",
        "```{{csv-table}}\n:file: {file}\n```\n",
        "```{{eval-rst}}\n.. include:: {file}\n```\n",
    ],
}
EVERY_READER = [(suffix, reader) for suffix, readers in READERS.items() for reader in readers]


@pytest.mark.parametrize(("suffix", "reader"), EVERY_READER)
def test_a_file_of_the_snapshot_is_read(render, suffix, reader):
    outcome = render(
        reader.format(file="../../数据/part.txt"), f"docs/a/p.{suffix}", {"数据/part.txt": "inside"}
    )
    assert "inside" in outcome.html
    assert not outcome.warnings


@pytest.mark.parametrize(("suffix", "reader"), EVERY_READER)
def test_a_file_outside_is_refused_with_a_warning(render, tmp_path, suffix, reader):
    secret = tmp_path / "secret.txt"
    secret.write_text("TOPSECRET")
    # The child may read the interpreter's files, so only the guard keeps a page from those.
    names = [secret, f"{UP}{secret}", f"{UP}{os.__file__}", f"<{UP}{os.__file__}>"]
    outcome = render("\n".join(reader.format(file=name) for name in names) + "\nrest\n", f"docs/p.{suffix}")
    assert "rest" in outcome.html
    assert len(outcome.warnings) >= len(names)
    assert not any(word in repr(outcome) for word in ("TOPSECRET", "OS routines", "galley-job"))


def test_no_url_is_fetched(render, tmp_path):
    (tmp_path / "secret.txt").write_text("TOPSECRET")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x.png"
        outcome = render(
            f".. raw:: html\n   :url: {url}\n\n.. csv-table::\n   :url: file://{tmp_path}/secret.txt\n\n"
            f".. image:: {url}\n   :scale: 50\n"
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert sum("fetches no URL" in warning.text for warning in outcome.warnings) == 2
    assert "TOPSECRET" not in outcome.html


def test_a_link_does_not_tell_whether_an_outside_file_exists(render, tmp_path):
    (tmp_path / "a.txt").touch()
    present, absent = (render(f"[x]({UP}{tmp_path}/{name}.txt)", "docs/p.md").html for name in "ab")
    assert present.replace("a.txt", "b.txt") == absent


def test_symlinks_are_followed_inside_the_snapshot_only(renderer, tmp_path):
    (tmp_path / "secret.rst").write_text("TOPSECRET")
    links = {
        "docs/in.rst": Link("guides/shapes_cn.rst"),
        "docs/out.rst": Link(str(tmp_path / "secret.rst")),
        "docs/loop.rst": Link("loop.rst"),
        "docs/page.rst": ".. include:: out.rst\n",
    }
    repo = Repo(tmp_path / "repo.git", SMALL_SITE | links)
    site, checker = (
        Site(Repository(repo.path).snapshot("develop"), load_profile(SITE_PROFILE)),
        Checker(renderer),
    )
    assert "形状是一个列表" in checker.check(site, "docs/in.rst").html
    assert checker.check(site, "docs/out.rst").failure.code == "bad-symlink"
    assert checker.check(site, "docs/loop.rst").failure.code == "bad-symlink"
    assert "symbolic link" in checker.check(site, "docs/page.rst").warnings[0].text


def test_front_matter_cannot_switch_on_templates(render):
    outcome = render("---\nmyst:\n  enable_extensions: [substitution]\n---\n\n{{ 6 * 7 }}\n", "docs/p.md")
    assert '<p data-line="6">{{ 6 * 7 }}' in outcome.html
