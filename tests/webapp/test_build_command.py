import subprocess
from urllib.parse import unquote

import lxml.html

from tests.support.repos import PIXEL, SMALL_SITE, Repo
from tests.support.server import GALLEY


def build(repo, number, out, api_source):
    command = [
        *GALLEY,
        "build",
        "--repo",
        repo.path,
        "--pr",
        number,
        "--out",
        out,
        "--api-source",
        api_source,
    ]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_changed_pages_are_written_with_everything_they_link_to(tmp_path, small_package, tab):
    repo, out = Repo(tmp_path / "docs.git"), tmp_path / "out"
    twice = "docs/api/paddle/twice_cn.rst"
    number = repo.pull({twice: SMALL_SITE[twice] + "\n:math:`x^2`\n\n.. image:: /guides/dot.png\n"})
    repo.push(number, {"docs/guides/dot.png": PIXEL + b"\0"})
    assert build(repo, f"#{number}", out, small_package).returncode == 0
    pages = sorted(out.rglob("*.html"))
    assert [page.name for page in pages] == [
        "twice_en.html",
        "shapes_en.html",
        "twice_cn.html",
        "shapes_cn.html",
        "index.html",
    ]
    for page in pages:
        for _, _, link, _ in lxml.html.parse(page).getroot().iterlinks():
            assert ":" in link or (page.parent / unquote(link.partition("#")[0])).exists(), link
    tab.goto(pages[2].as_uri())
    tab.wait_for_selector("main mjx-container svg")
    assert tab.locator("main img").evaluate("image => image.naturalWidth") == 1
    assert "paddle.twice(21)" in tab.inner_text("main")


def test_an_unknown_pull_request_is_one_plain_line(tmp_path):
    done = build(Repo(tmp_path / "docs.git"), "9", tmp_path / "out", "none")
    assert done.returncode == 1
    assert done.stderr.startswith("Error: There is no pull request #9")
