from dataclasses import replace

import lxml.html

from tests.support.accounts_world import OPTIONS
from tests.support.repos import SMALL_SITE
from webapp.previews.models import Blob
from webapp.previews.sharing import new_shared_preview, publish

MOVED = "docs/guides/moved_cn.rst"
LONGER = OPTIONS.replace("====\n", "====\n\n先读这一段。\n")


def places(world, preview=None):
    return [(each["path"], each["line"], each["outdated"]) for each in world.threads(preview)]


def test_a_comment_stays_on_its_line_after_a_force_push_and_back_on_the_earlier_commit(world):
    first = world.preview.current.head
    world.thread(5, "Tensor的长度")
    world.push(world.preview, {world.path: LONGER})
    assert places(world) == [(world.path, 7, False)]
    world.thread(4, "先读")
    chosen = world.look(1, first)
    assert [(each["line"], each["outdated"]) for each in world.threads(chosen)] == [(5, False), (4, True)]
    world.push(world.preview, {world.path: "前言\n====\n\n" + LONGER}, parents=["develop"])
    assert places(world) == [(world.path, 10, False), (world.path, 7, False)]


def test_an_outdated_thread_shows_what_it_was_about_and_what_stands_there_and_can_come_back(world):
    world.thread(4, "会被丢弃")
    world.push(world.preview, {world.path: OPTIONS.replace("会被丢弃", "取下界")})
    [thread] = world.threads()
    assert thread["outdated"]
    assert ("会被丢弃" in thread["original"]["source"], "取下界" in thread["source"]) == (True, True)
    world.push(world.preview, {world.path: LONGER})
    assert places(world) == [(world.path, 6, False)]


def test_a_comment_follows_a_new_page_that_is_renamed(world):
    world.thread(4)
    world.push(world.preview, {world.path: None, MOVED: LONGER})
    assert places(world) == [(MOVED, 6, False)]


def test_a_comment_follows_a_page_of_the_base_there_and_back_and_not_its_namesake(world):
    path = "docs/guides/shapes_cn.rst"
    edited = SMALL_SITE[path] + "\n又一段。\n"
    preview = world.pull({path: None, MOVED: edited})
    world.thread(6, "形状是一个列表", path=MOVED, preview=preview)
    world.push(preview, {path: edited, MOVED: "别的\n====\n\n完全无关。\n"})
    assert places(world, preview) == [(path, 6, False)]


def test_a_thread_on_a_page_that_is_gone_is_outdated_and_does_not_move_to_another(world):
    world.thread(4)
    world.push(world.preview, {world.path: None, MOVED: "别的\n====\n\n完全无关的内容。\n"})
    [thread] = world.threads()
    assert (thread["path"], thread["outdated"], thread["source"]) == (world.path, True, None)


def test_a_deleted_page_takes_comments_on_its_earlier_text(world):
    path = "docs/guides/start_cn.md"
    preview = world.pull({path: None})
    world.thread(5, "先安装", path=path, side="base", preview=preview)
    world.push(preview, {MOVED: OPTIONS})
    assert places(world, preview) == [(path, 5, False)]


def test_a_comment_follows_a_drafts_new_file_that_is_renamed(world):
    preview = new_shared_preview(world.project, "草稿", "author")

    def show(path, text):
        publish(preview, replace(world.project.site_ref, files=((path, Blob.keep(text.encode())),)), {})

    show(world.path, OPTIONS)
    world.thread(4, preview=preview)
    show(MOVED, LONGER)
    assert places(world, preview) == [(MOVED, 6, False)]


def pushed_case(world, faults, name, comments, **options):
    preview = world.pull({world.path: (faults / name).read_bytes()})
    for line, quote in comments:
        world.thread(line, quote, preview=preview)
    return world.push(
        preview, {world.path: (faults / "companions" / f"{name[:2]}-next.rst").read_bytes()}, **options
    )


def test_comments_and_the_diff_stay_on_their_chinese_section_when_a_heading_is_inserted(
    world, faults, client
):
    preview = pushed_case(world, faults, "24-cjk-heading-anchors.rst", [(4, "安装"), (7, ""), (9, "卸载")])
    assert [(line, outdated) for _, line, outdated in places(world, preview)] == [
        (9, False),
        (12, False),
        (14, False),
    ]
    asked = {"view": "changes", "against": preview.revisions.first().head}
    page = lxml.html.fromstring(client.get(preview.get_absolute_url(), asked).text)
    assert [block.get("data-line") for block in page.xpath("//*[@data-changed]")] == ["4", "7"]


def test_after_a_force_push_the_new_head_is_shown_and_the_old_preview_is_outdated(world, faults, client):
    preview = pushed_case(world, faults, "25-force-push.rst", [(1, "版本"), (4, "")], parents=["develop"])
    old, new = preview.revisions.all()
    assert preview.current == new
    assert new.head == world.docs.head(preview.pr)
    assert [outdated for *_, outdated in places(world, preview)] == [False, True]
    for revision, warned in ((old, True), (new, False)):
        page = lxml.html.fromstring(client.get(preview.get_absolute_url(), {"revision": revision.head}).text)
        assert revision.head[:7] in page.xpath("//summary/text()")
        assert bool(page.xpath("//*[@data-newer][not(@hidden)]")) is warned


def test_a_comment_never_moves_to_a_look_alike(world, faults):
    sentence = (faults / "27-comment-lookalike-text.rst").read_text().split("\n")[3].rpartition(" ")[2]
    preview = pushed_case(world, faults, "27-comment-lookalike-text.rst", [(4, sentence), (5, sentence)])
    assert places(world, preview) == [(world.path, 4, True), (world.path, 5, False)]
