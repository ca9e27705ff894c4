from dataclasses import replace

import pytest
from django.test import Client

from builder.core.errors import InputError
from builder.sources import Mirror, RefRange, parse_refs
from webapp.accounts.models import Role, User
from webapp.previews.models import Preview
from webapp.storage import COMMITS

SHAPES, START = "docs/guides/shapes_cn.rst", "docs/guides/start_cn.md"


@pytest.fixture
def world(world):
    """`release/2.6` has edited one page since it left `develop`, and `develop` another."""
    world.docs.git("tag", "-a", "-m", "A release", "v2.5", "develop")
    edited = {SHAPES: ".. _cn_shapes:\n\n形状规则\n========\n\n这是Tensor发布分支。\n"}
    world.docs.commit("refs/heads/release/2.6", edited, parents=["develop"], message="Prepare 2.6")
    world.docs.commit("refs/heads/develop", {START: "# 起步\n\n开发分支。\n"})
    return world


def ask(**body):
    posted = Client().post("/api/v1/previews", body, content_type="application/json")
    assert posted.status_code == 202, posted.json()
    return Client().get(f"/api/v1/previews/{posted.json()['id']}").json()


def paths(preview):
    return [each["path"] for each in preview["pages"] if each["change"] != "affected"]


@pytest.mark.parametrize(
    ("body", "changed"),
    [
        ({"ref": "release/2.6"}, [SHAPES]),
        ({"ref": "release/2.6", "against": "develop"}, [SHAPES, START]),
        ({"ref": "develop...release/2.6"}, [SHAPES]),
        ({"ref": "v2.5..develop"}, [START]),
        ({"ref": "v2.5"}, []),
    ],
)
def test_a_ref_is_compared_with_another_or_with_where_it_left_the_default_branch(world, body, changed):
    preview = ask(**body)
    assert (preview["status"], preview["pr"], paths(preview)) == ("ready", None, changed)
    assert Client().get(preview["url"]).status_code == 200


def test_a_branch_has_a_workspace_a_site_and_a_review_and_follows_its_pushes(world, client):
    opened = client.post("/open", {"pr": "release/2.6"}, follow=True)
    assert opened.redirect_chain == [("/paddle/branch/release~2.6/", 302)]
    assert "Prepare 2.6" in opened.text
    first = ask(ref="release/2.6")
    assert "发布分支" in client.get(first["pages"][0]["url"]).text
    preview = Preview.objects.get(pk=first["id"])
    by_host = client.get(
        "/documentation/docs/zh/guides/shapes_cn.html", HTTP_HOST=f"{preview.site_name}.localhost"
    )
    assert "发布分支" in by_host.text
    world.thread(path=SHAPES, line=6, preview=preview)

    moved = "\n".join(
        [".. _cn_shapes:", "", "形状规则", "========", "", "新的一段。", "", "这是Tensor发布分支。", ""]
    )
    head = world.docs.commit("refs/heads/release/2.6", {SHAPES: moved})
    second = ask(ref="release/2.6")

    assert (second["id"], second["head"]) == (first["id"], head)
    assert [each["line"] for each in world.threads(preview)] == [8]


def test_the_commit_of_a_comment_outlives_its_branch_and_the_cache(world, tmp_path):
    preview = Preview.objects.get(pk=ask(ref="release/2.6")["id"])
    world.thread(path=SHAPES, line=6, preview=preview)
    head = preview.current.head

    world.docs.git("branch", "-D", "release/2.6")
    world.docs.git("gc", "--quiet", "--prune=now")
    elsewhere = Mirror(str(world.docs.path), tmp_path / "another cache")
    elsewhere.ensure()
    assert not elsewhere.find_commit(head)
    elsewhere.unpack(head, COMMITS.get(head))
    assert "发布分支" in elsewhere.text("show", f"{head}:{SHAPES}")


def test_marks_and_verdicts_do_not_outlast_a_move_of_the_base(world, client):
    client.force_login(User.objects.create(username="lin", role=Role.REVIEWER))
    address = f"/api/v1/previews/{ask(ref='develop..release/2.6')['id']}"
    client.put(f"{address}/viewed", {"paths": [SHAPES, START], "viewed": True}, "application/json")
    client.post(f"{address}/reviews", {"verdict": "approve"}, "application/json")

    def state():
        ask(ref="develop..release/2.6")
        review = client.get(f"{address}/review").json()
        return review["viewed"], [each["outdated"] for each in review["reviews"]]

    assert state() == ([SHAPES, START], [False])
    world.docs.commit("refs/heads/develop", {".github/ci.yml": "on: push\n"})
    assert state() == ([SHAPES, START], [False])
    world.docs.commit("refs/heads/develop", {START: "# 起步\n\n又改了。\n"})
    assert state() == ([SHAPES], [True])


def test_nor_do_they_outlast_a_change_to_what_a_page_of_the_base_includes(world, client):
    files = {"docs/a_cn.rst": "甲\n====\n\n.. include:: part.txt\n", "docs/part.txt": "一。\n"}
    world.docs.commit("refs/heads/old", files, ["develop"])
    world.docs.commit("refs/heads/new", {"docs/a_cn.rst": files["docs/a_cn.rst"] + "\n二。\n"}, ["old"])
    client.force_login(User.objects.create(username="lin", role=Role.REVIEWER))
    address = f"/api/v1/previews/{ask(ref='old..new')['id']}"
    assert client.put(f"{address}/viewed", {"path": "docs/a_cn.rst"}, "application/json").status_code == 200
    world.docs.commit("refs/heads/old", {"docs/part.txt": "三。\n"})
    ask(ref="old..new")
    assert client.get(f"{address}/review").json()["viewed"] == []


def test_a_deleted_tag_is_not_in_the_way_of_one_named_like_its_folder(world):
    world.docs.git("tag", "v3/rc1", "release/2.6")
    assert paths(ask(ref="v3/rc1")) == [SHAPES]
    world.docs.git("tag", "--delete", "v3/rc1")
    world.docs.git("tag", "v3", "release/2.6")
    assert paths(ask(ref="v3")) == [SHAPES]


def test_a_branch_comes_before_a_tag_of_its_name(world):
    world.docs.git("tag", "release/2.6", "develop")
    assert paths(ask(ref="release/2.6", against="v2.5")) == [SHAPES]
    assert paths(ask(ref="refs/tags/release/2.6", against="v2.5")) == [START]


@pytest.mark.parametrize(
    ("name", "typed"), [("修复（文档）：一", "修复（文档）：一"), ("发布/2.6", "发布／２．６")]
)
def test_a_chinese_name_is_found_with_its_full_width_marks_or_without(world, name, typed):
    world.docs.git("branch", name, "release/2.6")
    assert paths(ask(ref=typed)) == [SHAPES]


def test_a_comparison_has_the_limits_of_a_pull_request_and_a_ref_alone_keeps_its_site(world, settings):
    settings.LIMITS = replace(settings.LIMITS, files_per_change=0)
    assert ask(ref="develop..release/2.6")["error"]["code"] == "too-many-files"
    alone = ask(ref="release/2.6")
    assert "发布分支" in Client().get(alone["site_url"] + "zh/guides/shapes_cn.html").text


def test_a_ref_that_is_not_there_is_named(world):
    error = ask(ref="develop", against="v9")["error"]
    assert error == {"code": "unknown-ref", "message": "There is no branch or tag v9 in this repository."}


@pytest.mark.parametrize(
    ("typed", "refs"),
    [
        ("\ufeff ｒｅｌｅａｓｅ／２．６\r\n", RefRange("release/2.6")),
        ("发布/二", RefRange("发布/二")),
        ("https://github.com/o/docs/tree/release/2.6", RefRange("release/2.6")),
        ("https://github.com/o/docs/commits/release/2.6/", RefRange("release/2.6")),
        ("https://github.com/o/docs/releases/tag/v2.5?x=1", RefRange("v2.5")),
        ("https://github.com/o/docs/compare/v2.5...release%2F2.6", RefRange("release/2.6", "v2.5", True)),
    ],
)
def test_refs_are_read_as_people_give_them(typed, refs):
    assert parse_refs(typed, repository="o/docs") == refs == parse_refs(str(refs))


@pytest.mark.parametrize(
    "typed", ["", "-x", "a b", "a:b", "a~1", "a*", "..b", "a/", "a\0", "a..b..c", "a" * 201]
)
def test_what_git_would_read_as_more_than_a_name_is_refused(typed):
    with pytest.raises(InputError, match="cannot be the name"):
        parse_refs(typed)
