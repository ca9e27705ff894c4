"""`galley preview`, from its start to Ctrl-C."""

import os
import re
import signal
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

from tests.builder.sources.test_working_tree import checkout, state_of, write
from tests.support.server import GALLEY, eventually

CONF = 'project = "Kiln"\nrst_epilog = ".. |motto| replace:: the old motto"\n'
STEPS = "".join(f"Step {number} of the firing.\n\n" for number in range(80))
FIRING = f"Firing\n======\n\n{STEPS}Heat it slowly, under |motto|.\n"
SITE = {
    "docs/conf.py": CONF,
    "docs/index.rst": "Kiln\n====\n\nWelcome.\n\n.. toctree::\n   :glob:\n\n   *\n",
    "docs/烧制.rst": FIRING,
}
PATIENTLY = {"timeout": 120_000}


@pytest.mark.no_paddle
def test_each_save_shows_its_page_findings_and_diff(open_tab, tmp_path):
    root, log, tab = checkout(tmp_path / "kiln", SITE), tmp_path / "log", open_tab()
    git_before = state_of(root / ".git")
    variables = os.environ | {
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "VIRTUAL_ENV": sys.prefix,
        "DATABASE_URL": f"sqlite:///{root}/the-projects-own.sqlite3",
        "GALLEY_BACKGROUND_NICENESS": "0",
    }
    with log.open("w") as output:
        command = [*GALLEY, "preview", str(root), "--bind", "127.0.0.1:0"]
        process = psutil.Popen(command, env=variables, stdout=output, stderr=subprocess.STDOUT)

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"http://127\.0\.0\.1:\d+/", log.read_text())

    try:
        tab.goto(eventually(address)[0])
        assert "(the active virtual environment)" in log.read_text()
        page = tab.locator("[data-primary] > .doc")
        expect(page).to_contain_text("Welcome.", **PATIENTLY)
        expect(tab.locator("#sign-in")).to_have_count(0)

        # By rename, with a BOM and CRLF.
        edited = FIRING.replace("slowly", "gently, see :ref:`nowhere`")
        write(root, {"docs/烧制.rst~": "\ufeff" + edited.replace("\n", "\r\n")})
        (root / "docs/烧制.rst~").replace(root / "docs/烧制.rst")
        expect(page).to_contain_text("Heat it gently", **PATIENTLY)
        expect(tab.locator("[data-side=before] .doc")).to_contain_text("Heat it slowly")
        expect(tab.locator("[data-findings]")).to_contain_text("nowhere")

        tab.locator(".tabs [data-view=languages]").click()
        expect(tab.locator("[data-panes]")).to_have_attribute("data-view", "languages")
        tab.locator("[data-panes]").evaluate("panes => panes.scrollTo({ top: 300, behavior: 'instant' })")
        with tab.expect_popup() as opened:
            tab.get_by_role("link", name="Open in the site").click()
        themed = opened.value.get_by_role("main")
        expect(themed).to_contain_text("the old motto", **PATIENTLY)
        write(root, {"docs/conf.py": CONF.replace("old", "new"), "docs/烧制.rst": FIRING + "\nCool it.\n"})
        for shown in (page, themed):
            expect(shown).to_contain_text(re.compile(r"the new motto\.\s*Cool it"), **PATIENTLY)
        expect(tab.locator("[data-findings]")).not_to_contain_text("nowhere")
        assert tab.locator("[data-panes]").evaluate("panes => panes.scrollTop") == 300

        write(root, {"docs/conf.py": CONF + 'extensions = ["no_such_glaze"]\n'})
        notice = tab.locator(".notice.bad")
        expect(notice).to_contain_text(re.compile("no_such_glaze.*--python", re.DOTALL), **PATIENTLY)
        eventually(lambda: "no_such_glaze" in log.read_text())
        write(root, {"docs/conf.py": CONF})
        expect(notice).to_have_count(0, **PATIENTLY)
        expect(page).to_contain_text("the old motto", **PATIENTLY)
    finally:
        started = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        ended = process.wait(30)
    assert ended == 0
    eventually(lambda: not any(map(is_running, started)))
    assert state_of(root / ".git") == git_before
    assert {path for path in state_of(root) if not path.startswith(".git/")} == set(SITE)


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
