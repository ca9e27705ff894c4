"""A pull request of the code repository, made of the wheel's files, from the home page to GitHub."""

import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.accounts_browser import comment
from tests.support.github import GitHub
from tests.support.github.galley import app_settings
from tests.support.repos import SMALL_SITE, Repo
from tests.support.server import Server, eventually

FILES = ("paddle/__init__.py", "paddle/tensor/__init__.py", "paddle/tensor/logic.py")
MODULE = "python/paddle/tensor/logic.py"
OLD, NEW = "Tests whether input object is a paddle.Tensor.", "Tells whether an object is a dense tensor."
PAGE = (
    ".. _cn_api_paddle_is_tensor:\n\nis_tensor\n---------\n\n.. py:function:: paddle.is_tensor(x)\n\n"
    "用来测试输入对象是否是 paddle.Tensor。\n\n参数\n::::\n\n    - **x** (Object) - 测试的对象。\n\n"
    "返回\n::::\n\n布尔值。\n\n代码示例\n::::::::\n\nCOPY-FROM: paddle.is_tensor\n"
)


@pytest.fixture(scope="module")
def code(paddle_wheel):
    with zipfile.ZipFile(paddle_wheel) as wheel:
        return {f"python/{name}": wheel.read(name).decode() for name in FILES}


@pytest.fixture(scope="module")
def github(tmp_path_factory, code):
    repo = Repo(tmp_path_factory.mktemp("github") / "code.git", code)
    with GitHub(repo, full_name="PaddlePaddle/Paddle") as double:
        yield double


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    return Repo(
        tmp_path_factory.mktemp("docs") / "docs.git", SMALL_SITE | {"docs/api/paddle/is_tensor_cn.rst": PAGE}
    )


@pytest.fixture(scope="module")
def connected(tmp_path_factory, github, docs, small_package):
    env = {f"GALLEY_{name}": value for name, value in app_settings(github).items()}
    env |= {"GALLEY_GITHUB_WRITE_PAUSE_SECONDS": "0", "GALLEY_CODE_REPO": str(github.repo.path)}
    with Server(tmp_path_factory.mktemp("connected"), docs.path, small_package, env) as server:
        github.webhook_url = f"{server.url}/webhooks/github"
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def number(github, code):
    edited = (
        code[MODULE].replace(OLD, NEW).replace("def is_tensor(x: Any", "def is_tensor(x: Any, strict=False")
    )
    with github.lock:
        return github.open_pull({MODULE: edited}, title="Let is_tensor be strict")


def test_a_docstring_pr_is_reviewed_and_its_comment_reaches_the_line_of_code(
    tab, github, connected, code, number
):
    github.at_the_browser = "lin"
    tab.goto(f"{connected.url}/accounts/login/")
    tab.get_by_role("button", name="GitHub").click()
    expect(tab.locator("#account-menu summary")).to_have_text("lin")
    connected.galley("token", "lin", "--role", "admin")
    tab.goto(f"{connected.url}/admin/github/")
    tab.get_by_role("button", name="Connect PaddlePaddle/Paddle").click()

    tab.goto(connected.url)
    tab.get_by_label("What to preview").select_option("code")
    tab.get_by_label("PR number or URL").fill(str(number))
    tab.keyboard.press("Enter")
    expect(tab.locator("[data-pages] .page-name")).to_have_text(["paddle.is_tensor"])
    expect(tab.locator("[data-progress]")).to_have_attribute("data-status", "ready")
    expect(tab.locator(".pane[data-side=zh]")).to_contain_text("用来测试输入对象")
    expect(tab.locator(".pane[data-side=en] ins", has_text="strict")).to_be_visible()
    tab.keyboard.press("n")
    expect(tab.locator(".pane[data-side=en] .compare-current")).to_contain_text("strict")
    expect(tab.locator("[data-rule=drift-signature]")).to_contain_text("lacks strict")
    tab.get_by_role("link", name="Before | After").click()
    expect(tab.locator(".pane[data-side=before]")).to_contain_text(OLD)
    comment(tab, "after", "dense tensor", "Sparse ones too?")
    tab.get_by_role("button", name="Finish review").click()
    tab.get_by_role("button", name="Submit review").click()

    [sent] = eventually(lambda: github.line_comments(number))
    line = 1 + next(at for at, text in enumerate(code[MODULE].split("\n")) if OLD in text)
    assert (sent["path"], sent["line"], sent["side"]) == (MODULE, line, "RIGHT")
    assert "Sparse ones too?" in sent["body"]
    assert eventually(
        lambda: [each for each in github.timeline(number) if "preview-paddle-pr-" in each["body"]]
    )

    tab.locator("[data-rule=translation-left-stale]").click()
    tab.get_by_role("button", name="Show the line").click()
    expect(tab.locator(".source-line.edited", has_text="strict=False")).to_be_in_viewport()


def test_a_missing_example_offers_to_name_the_code_pr(tab, connected, docs, number):
    docs_pr = docs.pull({"docs/api/paddle/is_tensor_cn.rst": PAGE.replace("布尔值", "一个布尔值")})
    tab.goto(f"{connected.url}/paddle/pull/{docs_pr}/?view=languages")
    tab.get_by_text("from before this change").click()
    tab.locator("[data-rule=copy-from-unresolved]").click()
    tab.get_by_role("button", name="Name the code PR").click()
    tab.keyboard.insert_text(str(number))
    tab.keyboard.press("Enter")
    expect(tab.locator(".pane[data-side=zh]")).to_contain_text("paddle.is_tensor(input1)")
