"""From the drift page to a stale passage and a draft, and through a large pull request by its groups."""

import re

from playwright.sync_api import expect

from tests.support.accounts import sign_in
from tests.support.editor import Editor
from tests.support.other_projects import ENGLISH_ONLY, INSTALL, add_project, in_folders
from tests.support.repos import Repo


def test_a_drift_row_opens_at_its_stale_passage_and_leads_to_a_draft(tab, server, tmp_path):
    steps = {"en": "Step {} uses ``knob{}``.\n\n", "ja": "手順 {} は ``knob{}`` を使います。\n\n"}
    long = {
        code: INSTALL[code].replace("=\n\n", "=\n\n" + "".join(step.format(n, n) for n in range(40)))
        for code, step in steps.items()
    }
    files = {f"docs/{code}/install.rst": text for code, text in long.items()}
    repo = Repo(tmp_path / "stale.git", in_folders("en", "ja") | files)
    newer = long["en"].replace("3.11", "3.12") + "\nTrouble\n-------\n"
    repo.commit("refs/heads/develop", {"docs/en/install.rst": newer}, message="Need <b>more</b>")
    repo.commit("refs/heads/develop", {"docs/ja/install.rst": long["ja"].replace("です。", "です！")})
    server.galley("project", "stale", "--repo", repo.path)

    tab.goto(f"{server.url}/stale/drift/")
    tab.locator(".drift li a").click()
    expect(tab.locator(".finding-card")).to_contain_text("sections differs")
    tab.goto(f"{server.url}/stale/drift/?status=stale")
    tab.locator(".drift li a").click()
    expect(tab.locator(".doc .stale")).to_have_text([re.compile("3.12"), "Trouble", re.compile("3.11")])
    expect(tab.locator("[data-side=ja] .stale")).to_be_in_viewport()
    expect(tab.locator(".stale-card :is(del, ins)")).to_have_text(["3.11", "3.12"])
    expect(tab.locator(".stale-card")).to_contain_text("Need <b>more</b>")
    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Added to the source").click()
    expect(tab.locator(".stale-card ins")).to_have_text("Trouble")

    tab.go_back()
    tab.get_by_role("button", name="Update").click()
    expect(Editor(tab).preview.locator("h1").last).to_have_text("インストール")


def test_a_large_pull_request_opens_at_its_exception_and_a_group_is_viewed_at_once(tab, server, tmp_path):
    pages = {
        f"docs/p{n:02}.rst": f":orphan:\n\nPage {n}\n=======\n\nBoil 2 cups with Pytorch.\n"
        for n in range(22)
    }
    repo = add_project(server, tmp_path, "sweep", ENGLISH_ONLY | pages)
    edited = {path: text.replace("Pytorch", "PyTorch") for path, text in pages.items()}
    edited["docs/p13.rst"] = edited["docs/p13.rst"].replace("2 cups", "20 cups")
    preview = server.preview(repo.pull(edited), project="sweep")
    sign_in(tab, server, "Sweeper", "reviewer")
    tab.goto(preview["url"])
    listed = tab.locator("[data-pages] .page-name:visible")
    expect(listed).to_have_text(["p13.rst", "p00.rst"])
    expect(tab.locator(".sheet-path")).to_have_text("docs/p13.rst")
    expect(tab.locator("[data-pages] ins")).to_have_text(["20", "PyTorch"])

    tab.keyboard.press("]")
    expect(tab.locator(".sheet-path")).to_have_text("docs/p00.rst")
    tab.keyboard.press("V")
    expect(tab.locator("[data-pages] .viewed")).to_have_count(21)
    tab.reload()
    box = tab.get_by_label("Mark these 21 pages as viewed")
    expect(box).to_be_checked()
    tab.get_by_label("Filter pages").fill("p07")
    expect(listed).to_have_text(["p07.rst"])
    tab.get_by_label("Filter pages").fill("")
    expect(listed).to_have_count(2)
    tab.get_by_role("button", name="21 pages with edits like this").click()
    expect(listed).to_have_count(22)
    box.click()
    expect(tab.locator("[data-pages] .viewed")).to_have_count(0)
