"""A reviewer's day and an author's news: a real server and Chromium, with the double and an SMTP server."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.accounts_browser import comment, select, send
from tests.support.github import GitHub
from tests.support.github.galley import CLEAN, PAGE, app_settings
from tests.support.mail import mail_server
from tests.support.repos import Repo
from tests.support.server import Server, eventually


@pytest.fixture(scope="module")
def github(tmp_path_factory):
    """With 30 pull requests from before Galley was connected."""
    with GitHub(Repo(tmp_path_factory.mktemp("github") / "docs.git")) as double:
        for day in range(30, 0, -1):
            number = double.open_pull({PAGE: CLEAN}, title=f"新增第 {31 - day} 篇指南", from_fork=False)
            then = double.now(-day * 24 * 3600)
            double.pulls[number].update(created_at=then, updated_at=then)
        double.deliveries.clear()
        yield double


@pytest.fixture(scope="module")
def mailbox():
    with mail_server() as running:
        yield running


@pytest.fixture(scope="module")
def connected(tmp_path_factory, github, mailbox):
    env = {f"GALLEY_{name}": value for name, value in app_settings(github).items()}
    env |= {"GALLEY_GITHUB_WRITE_PAUSE_SECONDS": "0", "GALLEY_MAIL_URL": mailbox.url}
    env |= {"GALLEY_MAIL_DELAY_SECONDS": "3600"}  # so only a finished review sends mail
    with Server(tmp_path_factory.mktemp("inbox"), github.repo.path, env=env) as server:
        github.webhook_url = f"{server.url}/webhooks/github"
        yield server
    assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def signing_in(github, connected):
    reviewers = set()

    def through_github(tab, login, is_reviewer=False):
        github.at_the_browser = login
        tab.goto(f"{connected.url}/accounts/login/")
        tab.get_by_role("button", name="GitHub").click()
        expect(tab.locator("#account-menu summary")).to_have_text(login)
        if is_reviewer and login not in reviewers:
            connected.galley("token", login, "--role", "reviewer")
            reviewers.add(login)
        return tab

    return through_github


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)


def wait_for_workspace(tab, number):
    expect(tab.locator(".pr-title")).to_contain_text(f"#{number}")
    expect(tab.locator("[data-progress]")).to_have_attribute("data-status", "ready")
    expect(tab.locator("[data-part=count]")).to_have_text(re.compile(r"\d"))
    tab.wait_for_load_state()


def finish(tab, *keys_to_the_verdict, summary=""):
    press(tab, "f")
    tab.keyboard.insert_text(summary)
    press(tab, "Tab", *keys_to_the_verdict, "Control+Enter")
    expect(tab.locator("dialog[data-finish]")).to_be_hidden()


def test_a_reviewer_with_thirty_open_pull_requests_does_three_reviews_by_keyboard(tab, connected, signing_in):
    def row(number):
        return tab.locator(f"tr[data-pr='{number}']")

    signing_in(tab, "lin", is_reviewer=True).goto(f"{connected.url}/paddle/inbox/")
    expect(tab.locator("tr[data-pr]")).to_have_count(30)
    assert not Axe().run(tab).response["violations"]
    with tab.expect_navigation():
        press(tab, "2")
    expect(row(30).get_by_role("link")).to_be_focused()
    press(tab, "j", "j", "k", "Enter")

    wait_for_workspace(tab, 29)
    press(tab, ".", ".", "c")
    send(tab, "这一段请写得具体些。")
    press(tab, "Escape")
    finish(tab, "ArrowDown", "ArrowDown")
    with tab.expect_navigation():
        press(tab, "i")
    expect(tab.locator(".inbox-views [aria-current]")).to_have_text("Waiting for you 29")
    expect(row(28).get_by_role("link")).to_be_focused()
    # As if the workspace were slow to come: its preview starts, and the row moves up meanwhile.
    tab.route("**/pull/28/", lambda route: route.fetch() and route.fulfill(status=204), times=1)
    press(tab, "o")
    expect(tab.locator("tr[data-pr]").first).to_have_attribute("data-pr", "28")
    press(tab, "o")

    wait_for_workspace(tab, 28)
    finish(tab, "ArrowDown")
    press(tab, "I")
    wait_for_workspace(tab, 30)
    finish(tab, summary="结构没问题，等英文版。")
    with tab.expect_navigation():
        press(tab, "i")
    expect(tab.locator("tr[data-pr]")).to_have_count(27)
    expect(row(26).get_by_role("link")).to_be_focused()

    press(tab, "a")
    tab.keyboard.type("LI\n")
    expect(row(26)).to_contain_text("Assigned to you")
    expect(row(26).get_by_role("link")).to_be_focused()
    press(tab, "m")
    expect(row(26)).to_contain_text("New to Galley")
    with tab.expect_navigation():
        press(tab, "1")
    press(tab, "/")
    with tab.expect_navigation():
        tab.keyboard.type("@lin\n")
    expect(tab.locator("tr[data-pr] .inbox-turn")).to_have_text(
        ["Author's turn", "Author's turn", "Approved"]
    )
    expect(row(29).get_by_role("img", name="Changes requested")).to_be_visible()
    expect(row(29).get_by_title("Open threads")).to_have_text("1")


def test_an_author_is_notified_in_the_editor_and_by_mail(open_tab, github, connected, mailbox, signing_in):
    author, address = signing_in(open_tab(), "mei"), "mei@galley.invalid"
    author.goto(f"{connected.url}/accounts/notifications/settings/")
    author.get_by_label("E-mail address").fill(address)
    press(author, "Enter")
    [confirmation] = eventually(lambda: mailbox.to(address))
    author.goto(confirmation.links[0])
    author.get_by_role("button", name="Confirm").click()
    expect(author.get_by_text(f"Mail goes to {address}.")).to_be_visible()
    author.get_by_role("checkbox", name="A comment on my draft or pull request By mail").uncheck()
    author.get_by_role("button", name="Save").click()
    expect(author.get_by_text("Your choices are saved.")).to_be_visible()

    reviewer = signing_in(open_tab(), "lin", is_reviewer=True)
    reviewer.goto(f"{connected.url}/paddle/pull/1/")
    wait_for_workspace(reviewer, 1)
    draft = author.evaluate("""async () => {
      const { call } = await import("/static/galley/api.js");
      return call("POST", "/drafts", { project: "paddle", pr: 1 });
    }""")
    author.goto(f"{connected.url}/paddle/drafts/{draft['id']}/")
    comment(reviewer, "zh", "第一段", "这段太短。")
    expect(author.locator("[data-unread]")).to_have_text("1")
    select(reviewer, "zh", "第二段")
    reviewer.get_by_role("button", name="Suggest", exact=True).click()
    reviewer.get_by_label("Replace these source lines with").fill("改写后的第二段。")
    press(reviewer, "Control+Enter")
    expect(author.locator("[data-toast]")).to_contain_text("lin suggested a change")
    reviewer.get_by_role("button", name="Finish review").click()
    reviewer.get_by_label("Request changes").check()
    reviewer.get_by_role("button", name="Submit review").click()
    expect(author.locator("[data-unread]")).to_have_text("3")

    [mail] = eventually(lambda: mailbox.to(address)[1:])
    assert mail["Subject"].endswith("新增第 1 篇指南 (#1)") and mail.text.startswith("lin requested changes")
    assert "> 改写后的第二段。" in mail.text and "这段太短" not in mail.text
    author.locator("[data-bell] summary").click()
    author.locator("[data-bell]").get_by_role("link", name="lin suggested a change").click()
    expect(author).to_have_url(mail.links[1])
    expect(author.locator(".thread.active")).to_contain_text("改写后的")
    expect(author.locator("[data-bell] .notification:not(.unread)", has_text="#1 ")).to_have_count(3)

    with github.lock:
        github.converse(1, "wu", "@mei 标题也请改一下")
    expect(author.locator("[data-conversation]")).to_contain_text("标题也请改一下")
    expect(author.locator("[data-unread]")).to_have_text("1")
    press(author, "b", "Enter")
    expect(author.locator("[data-conversation] li")).to_be_focused()
    expect(author.locator("[data-unread]")).to_be_hidden()
