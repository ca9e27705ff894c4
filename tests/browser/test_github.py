"""The whole loop: a real server, its workers and Chromium, with the double sending webhooks."""

import re
import sqlite3
from contextlib import closing

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.accounts_browser import comment, select, send
from tests.support.github import GitHub
from tests.support.github.galley import BROKEN, PAGE, app_settings
from tests.support.repos import Repo
from tests.support.server import Server, eventually


@pytest.fixture(scope="module")
def github(tmp_path_factory):
    with GitHub(Repo(tmp_path_factory.mktemp("github") / "docs.git")) as double:
        yield double


@pytest.fixture(scope="module")
def connected(tmp_path_factory, github):
    env = {f"GALLEY_{name}": value for name, value in app_settings(github).items()}
    env |= {"GALLEY_GITHUB_WRITE_PAUSE_SECONDS": "0", "GALLEY_LOG_LEVEL": "INFO"}
    with Server(tmp_path_factory.mktemp("connected"), github.repo.path, env=env) as server:
        github.webhook_url = f"{server.url}/webhooks/github"
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def signed_in(open_tab, github, connected):
    def through_github(login):
        github.at_the_browser, tab = login, open_tab()
        tab.goto(f"{connected.url}/accounts/login/")
        tab.get_by_role("button", name="GitHub").click()
        expect(tab.locator("#account-menu summary")).to_have_text(login)
        return tab

    return through_github


def ready_comment(github, number):
    def ready():
        head = github.pulls[number]["head"][:7]
        return [each for each in github.timeline(number) if re.search(f"Ready.*{head}", each["body"])]

    return eventually(ready)[0]


def conclusion(github, number):
    return eventually(
        lambda: [
            each["conclusion"] for each in github.runs(github.pulls[number]["head"]) if each["conclusion"]
        ]
    )


def test_a_pull_request_is_linked_reviewed_mended_and_turns_green(github, connected, signed_in):
    with github.lock:
        number = github.open_pull({PAGE: BROKEN.replace("第一段", "使用Tensor计算")}, author="mei")
    first = dict(ready_comment(github, number))
    assert conclusion(github, number) == ["failure"]
    workspace = re.search(r"Review workspace\]\((.+?)\)", first["body"])[1]

    reviewer = signed_in("lin")
    connected.galley("token", "lin", "--role", "reviewer")
    reviewer.goto(workspace)
    comment(reviewer, "zh", "第二段", "这段太短。")
    select(reviewer, "zh", "一节")
    reviewer.get_by_role("button", name="Suggest", exact=True).click()
    reviewer.get_by_label("Replace these source lines with").fill("见 :ref:`cn_shapes` 一节。")
    send(reviewer, "")
    reviewer.get_by_role("button", name="Suggest the automatic fixes").click()
    expect(reviewer.locator(".github-delivery[data-state=held]")).to_have_count(3)
    reviewer.get_by_role("button", name="Finish review").click()
    reviewer.get_by_label("Request changes").check()
    reviewer.get_by_role("link", name="Post under your own name").click()
    expect(reviewer.locator("[data-github-speaker]")).to_contain_text("as lin")
    expect(reviewer.locator(".github-delivery")).to_have_count(3)
    expect(reviewer.get_by_label("Request changes")).to_be_checked()
    reviewer.get_by_role("button", name="Submit review").click()
    expect(reviewer.locator(".github-verdict")).to_have_text("✓ On GitHub")
    expect(reviewer.locator(".github-delivery[data-state=delivered]")).to_have_count(3)

    [review], comments = github.reviews_of(number), github.line_comments(number)
    assert (review["user"]["login"], review["state"]) == ("lin", "CHANGES_REQUESTED")
    assert [(each["line"], "```suggestion" in each["body"]) for each in comments] == [
        (8, False),
        (10, True),
        (6, True),
    ]
    with github.lock:
        github.reply(comments[0]["id"], "mei", "稍后补充。")
    expect(reviewer.locator(".thread", has_text="这段太短")).to_contain_text("稍后补充。")

    # One suggestion is committed on GitHub, and the other from Galley.
    with github.lock:
        github.commit_suggestion(comments[2]["id"])
    ready_comment(github, number)
    author = signed_in("mei")
    author.goto(workspace)
    author.get_by_role("button", name="Commit fixes and suggestions").click()
    author.get_by_role("link", name="Allow on GitHub").click()
    author.locator("[data-commit]").get_by_label("cn_shapes").check()
    author.get_by_role("button", name="Commit", exact=True).click()
    author.get_by_role("link", name="Open its preview").click()

    last = ready_comment(github, number)
    assert (
        github.timeline(number) == [last] and last["id"] == first["id"] and "No new findings" in last["body"]
    )
    assert conclusion(github, number) == ["success"]
    author.goto(re.search(r"\]\((\S+new_cn\.html)\)", last["body"])[1])
    expect(author.locator("main")).to_contain_text(re.compile("使用 Tensor 计算.*形状规则", re.DOTALL))
    eventually(lambda: comments[1]["id"] in github.resolved)


def test_a_draft_becomes_a_pull_request_and_a_later_save_follows(github, connected, signed_in):
    github.fork_seconds = 1
    tab, path = signed_in("zhou"), "docs/guides/start_cn.md"

    def append_and_finish(words):
        tab.locator(".cm-line", has_text="先安装").click()
        tab.keyboard.press("End")
        with tab.expect_response(lambda answer: answer.request.method == "PUT" and answer.ok):
            tab.keyboard.insert_text(words)
        tab.goto(f"{editor}finish/")

    tab.goto(f"{connected.url}/paddle/drafts/?path={path}")
    tab.wait_for_url(re.compile("/drafts/[0-9a-f]{32}/"))
    editor = tab.url.partition("?")[0]
    append_and_finish("然后试用。")
    assert "public_repo" not in github.scopes_asked[-1]
    tab.get_by_role("button", name="Open a pull request").click()
    tab.get_by_role("link", name="Allow on GitHub").click()
    tab.get_by_label("Title").fill("补充起步说明")
    tab.get_by_role("button", name="Open a pull request", exact=True).click()
    number = int(tab.get_by_role("link", name="View on GitHub").get_attribute("href").rpartition("/")[2])
    pull = github.pulls[number]
    assert (pull["author"], pull["head_repo"], pull["title"]) == ("zhou", "zhou/docs", "补充起步说明")
    assert path in ready_comment(github, number)["body"]

    tab.goto(f"{editor}?path={path}")
    append_and_finish("最后反馈。")
    tab.get_by_role("button", name=f"Push to #{number}").click()
    tab.get_by_label("Commit message").fill("再补一句")
    tab.get_by_role("button", name=f"Push to #{number}", exact=True).click()
    expect(tab.get_by_role("link", name="Open its preview")).to_be_visible()
    assert github.file(number, path).decode().endswith("再运行。然后试用。最后反馈。\n")
    assert github.repo.git("log", "--format=%an", f"develop..{pull['head']}").split() == ["zhou", "zhou"]


def test_no_secret_is_in_the_log_the_data_a_command_line_or_the_renderer(github, connected):
    with github.lock:
        number = github.open_pull({PAGE: BROKEN}, author="wu")
    ready_comment(github, number)
    with closing(sqlite3.connect(connected.data_dir / "galley.sqlite3")) as database:
        seen, renderers = [connected.log, *database.iterdump()], 0
    for process in psutil.Process(connected.process.pid).children(recursive=True):
        facts = process.as_dict(["cmdline", "environ"]) if process.is_running() else {}
        seen.append(str(facts.get("cmdline")))
        if "builder.pipeline.linting_parent" in seen[-1]:
            seen.append(str(facts["environ"]))
            renderers += 1
    secrets = [
        *github.tokens,
        github.webhook_secret,
        github.oauth_client[1],
        github.private_key.split("\n")[1],
    ]
    assert renderers and github.tokens and "/check-runs" in connected.log
    assert not [secret for secret in secrets if secret in "\n".join(seen)]
