"""The English beside a draft: from a code PR, and when it is too long to send at each pause."""

import shutil

import pytest

from tests.support.repos import SMALL_PACKAGE, Repo
from webapp.drafts import updating
from webapp.drafts.templatetags.drafts import edit_link
from webapp.previews.models import Project
from webapp.previews.submitting import submit

MODULE, THRICE = "python/paddle/__init__.py", "docs/api/paddle/thrice_cn.rst"
NEW_API = '\n\ndef thrice(x, exact=True):\n    """{} its input."""\n'.format


@pytest.fixture
def ask(world, client):
    def ask(method, route, **body):
        send, address = getattr(client, method), f"/api/v1/drafts{route}"
        response = send(address, body, "application/json") if method == "post" else send(address, body)
        assert response.status_code < 300, response.text
        return response.json()

    return ask


@pytest.fixture
def code(world, tmp_path):
    code = Repo(tmp_path / "code.git", {MODULE: SMALL_PACKAGE})
    code.pull({MODULE: SMALL_PACKAGE + NEW_API("Triples")})
    Project.objects.filter(pk=world.project.pk).update(code_repo=str(code.path))
    return code


@pytest.mark.paddle
def test_a_draft_takes_its_template_and_english_from_a_code_pr_and_follows_a_push_there(
    world, code, ask, monkeypatch
):
    monkeypatch.setattr(updating, "_SECONDS_BETWEEN_FETCHES", 1e-6)
    draft = "/" + ask("post", "", code_pr="#1", template="function", name="paddle.thrice")["id"]
    source = ask("get", f"{draft}/files", path=THRICE)["source"]
    assert "paddle.thrice(x, exact=True)" in source

    def english():
        return ask("post", f"{draft}/render", path=THRICE, source=source)["english_html"]

    assert "Triples" in english()
    assert not ask("get", f"{draft}/base")["moved"]
    code.push(1, {MODULE: SMALL_PACKAGE + NEW_API("Trebles")})
    assert ask("get", f"{draft}/base")["moved"]
    version = ask("post", f"{draft}/update", version=2)["version"]
    assert "Trebles" in english()

    shutil.rmtree(code.path)
    head = world.docs.commit("refs/heads/develop", {"docs/new.md": "新\n"}, parents=["develop"])
    assert ask("post", f"{draft}/update", version=version)["base"] == head
    assert "Trebles" in english()


@pytest.mark.paddle
def test_a_draft_on_a_pull_request_keeps_its_code_pr_after_a_push_not_yet_previewed(world, code, ask):
    project = Project.objects.get(pk=world.project.pk)
    world.docs.push(1, {"docs/earlier.md": "早\n"}, message="Describe thrice\n\nPADDLEPADDLE_PR=1")
    submit(project, 1)
    visitors = submit(project, 1, code_pr=code.pull({MODULE: SMALL_PACKAGE + "\n"}))
    assert "code_pr=2" in edit_link(project, visitors, THRICE)
    world.docs.push(1, {"docs/new.md": "新\n"})
    draft = ask("post", "", pr=1, template="function", name="paddle.thrice")
    assert "exact=True" in ask("get", f"/{draft['id']}/files", path=THRICE)["source"]


def test_long_english_is_sent_again_only_when_a_heading_or_another_file_changes(ask):
    english = "Long\n====\n\n" + "Many words. " * 10_000
    draft = "/" + ask("post", "", path="docs/long_en.rst", source=english)["id"]

    def render(source, tag):
        return ask("post", f"{draft}/render", path="docs/long_cn.rst", source=source, counterpart_tag=tag)

    first = render("长页\n====\n\n正文。\n", None)
    tag = first["counterpart_tag"]
    assert "Many words" in first["english_html"]
    typed = render("\n长页\n====\n\n正文用CSV。\n", tag)
    assert (typed["english_html"], typed["counterpart_tag"]) == (None, tag)
    assert "CSV" in typed["html"]
    assert "cjk-latin-spacing" in [each["rule"] for each in typed["findings"]]
    assert "Many words" in render("题目\n====\n\n正文。\n", tag)["english_html"]
    ask("post", f"{draft}/pages", path="docs/long_en.rst", source="Short\n=====\n", version=2)
    short = render("长页\n====\n\n正文。\n", tag)
    assert ("Short" in short["english_html"], short["counterpart_tag"]) == (True, None)
