import subprocess
from urllib.parse import unquote

import lxml.html
from playwright.sync_api import expect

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


def test_formulas_are_drawn_with_the_projects_macros(tmp_path, tab):
    conf = r"mathjax3_config = {'tex': {'macros': {'RR': r'\mathbb{R}', 'space': [r'\RR^{#1}', 1]}}}"
    repo = Repo(tmp_path / "docs.git", {"docs/conf.py": conf, "docs/index.rst": "Home\n====\n"})
    formulas = [r"\space{3}", r"\mathbb{R}^{3}", r"\require{mhchem} \ce{H2O -> X}", r"\unknown"]
    formulas.append(r"\begin{split}\begin{align} a \\ b \end{align}\end{split}")
    number = repo.pull({"docs/page.rst": "Page\n====\n\n" + " ".join(f":math:`{each}`" for each in formulas)})
    assert build(repo, f"#{number}", tmp_path / "out", "none").returncode == 0
    tab.goto(next(tmp_path.rglob("page.html")).as_uri())
    expect(tab.locator("main mjx-container svg")).to_have_count(5)
    drawn = tab.locator("main .math").all()
    glyphs = [each.locator("path").evaluate_all("all => all.map((each) => each.dataset.c)") for each in drawn]
    assert glyphs[0] == glyphs[1] == ["211D", "33"]
    assert [each.locator("[fill=red], [data-mjx-error]").count() for each in drawn] == [0, 0, 0, 1, 0]


def test_an_unknown_pull_request_is_one_plain_line(tmp_path):
    done = build(Repo(tmp_path / "docs.git"), "9", tmp_path / "out", "none")
    assert done.returncode == 1
    assert done.stderr.startswith("Error: There is no pull request #9")
