import json

import pytest

from tests.support.repos import SMALL_SITE


def test_a_pasted_api_page_is_resolved_against_the_project_and_gets_its_english(server):
    answer = server.render(SMALL_SITE["docs/api/paddle/twice_cn.rst"])
    assert "/paddle/latest/documentation/docs/zh/guides/shapes_cn.html#cn-shapes" in answer["html"]
    assert "Doubles its input." in answer["english_html"]
    assert not [each for each in answer["findings"] if each["severity"] == "error"]


def test_a_path_places_the_text_in_the_tree(server):
    answer = server.render("形状\n====\n\n.. image:: dot.png\n", path=" docs\\guides\\shapes_cn.rst")
    assert "/dot.png" in answer["html"]
    assert "A shape is a list." in answer["english_html"]


def test_markdown_is_recognised_with_no_path(server):
    answer = server.render("## 标题\n\n[起步](guides/start_cn.md)\n")
    assert "zh/guides/start_cn.html" in answer["html"]
    assert answer["english_html"] is None


def test_text_from_a_browser_form_gives_the_same_answer(server):
    text = ".. _top:\n\n标题\n====\n\n见 :ref:`gone`。\n"
    assert server.render("\ufeff" + text.replace("\n", "\r\n")) == server.render(text)


def test_messages_follow_the_readers_language(server):
    answer = server.http.post(
        "/api/v1/render", json={"source": ":ref:`x`"}, headers={"Accept-Language": "zh-CN"}
    )
    assert "标签" in answer.json()["findings"][0]["message"]


@pytest.mark.parametrize(
    ("fields", "status", "code"),
    [
        ({"path": "../../etc/passwd.rst"}, 400, "bad-path"),
        ({"path": "docs/conf.py"}, 400, "bad-path"),
        ({"source": "half \ud83d"}, 400, "not-text"),
        ({"source": "汉" * 1_500_000}, 413, "too-large"),
        ({"source": "x" * 20_000_000}, 413, "too-large"),
    ],
)
def test_bad_input_is_refused_with_its_cause(server, fields, status, code):
    response = server.http.post("/api/v1/render", content=json.dumps({"source": "text"} | fields))
    assert (response.status_code, response.json()["code"]) == (status, code)


def test_a_paste_works_with_no_repository(server, tmp_path):
    server.galley(
        "project", "unfetched", "--repo", tmp_path / "absent.git", "--profile", "paddle", "--no-check"
    )
    answer = server.render("标题\n====\n\n见 :ref:`cn_shapes`。\n", project="unfetched")
    assert "标题</h1>" in answer["html"]
    assert {each["severity"] for each in answer["findings"]} == {"hint"}
    assert server.preview(1, project="unfetched")["error"]["code"] == "remote-unreachable"
