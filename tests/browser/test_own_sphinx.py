"""A trusted project, from the admin page to an approved conf.py."""

import sys

from playwright.sync_api import expect

from tests.support.accounts import sign_in
from tests.support.accounts_browser import comment
from tests.support.repos import Repo
from tests.webapp.trusted.conftest import EDIT, NEW_CONF, SITE

DESIGN = 'extensions = ["sphinx_design"]\n'
FOLDED = """
.. tab-set::

   .. tab-item:: Gas

      Open the damper.

   .. tab-item:: Electric

      Close the lid.

.. dropdown:: Why

   Wet clay cracks.

.. card:: Glazes

   .. note:: Let them dry.

.. include:: cooling.inc
"""
BASE = SITE | {"docs/conf.py": SITE["docs/conf.py"] + DESIGN, "docs/vent.inc": "\n\n\nSee :ref:`flue`.\n"}
CHANGE = {
    "docs/conf.py": NEW_CONF["docs/conf.py"] + DESIGN,
    "docs/firing.rst": EDIT["docs/firing.rst"] + FOLDED,
    "docs/cooling.inc": "Cool it.\n\nSee :ref:`nowhere`.\n",
}

# What a theme's script might try. The page is opened by a signed-in admin.
REACH_OUT = """async (main, yes = () => true, no = () => false) => ({
  cookies: document.cookie,
  sent: await fetch(`${main}/api/v1/previews`, { method: "POST", mode: "no-cors" }).then(yes, no),
  installed: await navigator.serviceWorker.register("_static/doctools.js").then(yes, no),
})"""


def test_an_admin_trusts_a_project_reviews_it_in_its_theme_and_allows_its_conf(server, open_tab, tmp_path):
    repo, tab = Repo(tmp_path / "glaze.git", BASE, "main"), open_tab()
    number = repo.pull(CHANGE)
    sign_in(tab, server, "ada", "admin")
    tab.goto(f"{server.url}/admin/")
    tab.get_by_label("Repository", exact=True).fill(str(repo.path))
    tab.get_by_label("Trust it").check()
    expect(tab.get_by_text("Trusting a repository runs the code")).to_be_visible()
    tab.get_by_label("Python, optional").fill(sys.executable)
    tab.get_by_role("button", name="Add the project").click()
    expect(tab.locator("[data-set-up=ready]")).to_be_visible(timeout=120_000)
    expect(tab.get_by_label("Log")).to_contain_text("Running Sphinx")
    trust_page = tab.url

    server.preview(number, project="glaze")
    tab.goto(f"{server.url}/glaze/pull/{number}/")
    expect(tab.locator("[data-notice=code-not-run]")).to_contain_text("docs/conf.py")
    with tab.expect_popup() as opened:
        tab.get_by_role("link", name="Open in the site").click()
    themed = opened.value
    expect(themed.get_by_role("main")).to_contain_text("the motto of the base")
    expect(themed.get_by_role("complementary", name="Galley")).to_contain_text("Its code was not run")
    assert themed.url.startswith(f"http://glaze-preview-pr-{number}.localhost:")
    assert themed.evaluate(REACH_OUT, server.url) == {"cookies": "", "sent": False, "installed": False}
    themed.locator("input[name=q]").fill("gently")
    themed.keyboard.press("Enter")
    themed.locator("#search-results").get_by_role("link", name="Firing").click()

    for words in ("Open the damper.", "Close the lid.", "Wet clay cracks.", "Let them dry."):
        expect(tab.locator(".pane[data-side=after]").get_by_text(words)).to_be_visible()
    expect(tab.locator("[data-findings]")).to_contain_text("cooling.inc:3")
    comment(tab, "after", "the lid", "Which lid?")
    expect(tab.get_by_text("Which lid?", exact=True)).to_be_visible()
    tab.get_by_role("button", name="Allow the code").click()
    expect(tab.locator("[data-code-approved]")).to_contain_text("ada")
    expect(tab.locator(".pane[data-side=after]")).to_contain_text("the motto of the change")
    expect(tab.locator("[data-notice=code-not-run]")).to_have_count(0)
    themed.reload()
    expect(themed.get_by_role("main")).to_contain_text("the motto of the change")

    including = {"project": "glaze", "source": "Vent\n====\n\nOpen it.\n\n.. include:: vent.inc\n"}
    tab.goto(server.http.post("/api/v1/pastes", json=including).json()["url"])
    expect(tab.locator("[data-findings]")).to_contain_text("vent.inc:4")
    tab.goto(server.http.post("/api/v1/pastes", json=including | {"path": "docs/vent.md"}).json()["url"])
    expect(tab.locator(".pane-notice")).to_contain_text("makes no page of this file")
    draft = server.http.post("/api/v1/drafts", json={"project": "glaze", "pr": number}).json()
    tab.goto(draft["url"] + "?path=docs/firing.rst")
    expect(tab.locator("[data-findings]")).to_contain_text("cooling.inc:3")
    expect(tab.locator(".cm-lintRange, .cm-lintPoint")).to_have_count(0)

    tab.goto(trust_page)
    tab.get_by_role("button", name="Withdraw trust").click()
    expect(tab.get_by_role("button", name="Trust the repository")).to_be_visible()
    themed.reload()
    expect(themed.locator("#galley-banner")).to_have_count(0)
