import lxml.html
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.accounts_world import OPTIONS
from webapp.reviews import presenting, signals, threads
from webapp.reviews.models import Comment, Thread
from webapp.reviews.prose import as_html
from webapp.reviews.threads import Remark, Target, delete_comment, reply, set_resolved, start_thread


def test_a_thread_knows_its_text_and_lines(world):
    made = world.thread(4, "超出范围", body="**请**改", suggestion="- **left** - 取下界。\n")
    [listed] = world.threads()
    shape = {
        "id": made["id"],
        "path": world.path,
        "line": 4,
        "quote": "超出范围",
        "outdated": False,
        "resolved": False,
    }
    assert shape.items() <= listed.items()
    [comment] = listed["comments"]
    assert (comment["author"], comment["html"]) == ("author", "<p><strong>请</strong>改</p>\n")
    assert (comment["replaces"], comment["suggestion"]) == (OPTIONS.split("\n")[3], "- **left** - 取下界。")


def test_bad_input_is_refused_with_its_cause_and_stores_nothing(world):
    cases = [
        ({"line": 0}, 400, "bad-line"),
        ({"line": 6}, 400, "bad-line"),
        ({"line": 10**30}, 400, "bad-line"),
        ({"end_line": 2}, 400, "bad-line"),
        ({"line": True}, 400, "bad-request"),
        ({"path": "../secret.rst"}, 400, "bad-path"),
        ({"path": "docs/guides/dot.png"}, 400, "bad-path"),
        ({"path": "docs/none_cn.rst"}, 400, "no-such-file"),
        ({"body": " \u3000\n"}, 400, "empty-comment"),
        ({"body": "a\0b"}, 400, "bad-text"),
        ({"quote": "\ud800"}, 400, "bad-text"),
        ({"body": "长" * 70_000}, 413, "too-large"),
        ({"revision": "0000000"}, 404, "not-found"),
    ]
    for fields, status, code in cases:
        response = world.api(
            "author", "POST", "/threads", {"path": world.path, "line": 4, "body": "好"} | fields
        )
        assert (response.status_code, response.json()["code"]) == (status, code), list(fields)
    assert not Thread.objects.exists()


def test_a_file_saved_with_a_bom_and_crlf_has_the_same_lines(world):
    preview = world.pull({world.path: "\ufeff" + OPTIONS.replace("\n", "\r\n")})
    made = world.thread(1, end_line=2, preview=preview, body="甲\r\n乙", suggestion="新\r\n==\r\n")
    [comment] = made["comments"]
    assert (comment["replaces"], comment["suggestion"], comment["body"]) == ("选项\n====", "新\n==", "甲\n乙")


def test_markup_in_a_comment_stays_text(world):
    body = '<script>x()</script> <b onclick="x()">粗</b> [点](javascript:x()) ![图](https://galley.invalid/a.png)'
    drawn = lxml.html.fromstring(world.thread(body=body)["comments"][0]["html"])
    assert "<script>x()</script>" in drawn.text_content()
    assert [(each.tag, each.get("href")) for each in drawn.iterdescendants()] == [
        ("a", "https://galley.invalid/a.png")
    ]


def test_a_request_sent_twice_makes_one_comment_with_the_later_text(world):
    first, second = (world.thread(nonce="n-1", body=body) for body in ("甲", "甲乙"))
    assert first["id"] == second["id"]
    assert [comment.body for comment in Comment.objects.all()] == ["甲乙"]


def test_a_request_sent_again_while_the_first_waits_for_a_worker_makes_one_comment(world, monkeypatch):
    document_at = threads.document_at

    def overtaken(*arguments):
        monkeypatch.setattr(threads, "document_at", document_at)
        world.thread(nonce="n-1", body="甲乙")
        return document_at(*arguments)

    monkeypatch.setattr(threads, "document_at", overtaken)
    world.thread(nonce="n-1", body="甲")
    assert [comment.body for comment in Comment.objects.all()] == ["甲乙"]


def test_a_nonce_used_again_in_another_thread_overwrites_nothing(world):
    for body in ("甲", "乙"):
        world.api("author", "POST", f"/threads/{world.thread()['id']}/comments", {"body": body, "nonce": "n"})
    assert [thread["comments"][-1]["body"] for thread in world.threads()] == ["甲", "乙"]


def test_an_id_too_large_for_the_database_is_not_found(world):
    for method, route in (("PATCH", "threads"), ("PATCH", "comments"), ("DELETE", "dismissals")):
        assert world.api("admin", method, f"/{route}/{10**30}", {"resolved": True}).status_code == 404


@pytest.mark.parametrize(
    ("body", "text", "addresses"),
    [
        (
            "见https://a.org/x?y=1&z=2。然后 (https://b.org/).",
            None,
            ["https://a.org/x?y=1&z=2", "https://b.org/"],
        ),
        ("![a <b>](https://a.org/a.png)", "a <b>", ["https://a.org/a.png"]),
        ("[![ok](https://a.org/a.png) https://c.org](https://b.org)", "ok https://c.org", ["https://b.org"]),
        ("“https://a.org/a_(b)/__init__.py”这里", None, ["https://a.org/a_(b)/__init__.py"]),
        ("**https://a.org/x**", "https://a.org/x", ["https://a.org/x"]),
        ("**https://a.org/x**这个", "https://a.org/x这个", ["https://a.org/x"]),
        ("_see https://a.org/x?a[]=1_", "see https://a.org/x?a[]=1", ["https://a.org/x?a[]=1"]),
        ("`https://a.org` <b>", "https://a.org <b>", []),
    ],
)
def test_addresses_and_pictures_in_a_comment_are_links(body, text, addresses):
    drawn = lxml.html.fromstring(as_html(body))
    assert (drawn.text_content(), drawn.xpath("//a/@href | //img/@src")) == (text or body, addresses)


def test_a_long_link_used_many_times_does_not_multiply_a_comments_size():
    assert 'href="/rules/"' in as_html("[a] [a]\n\n[a]: /rules/")
    body = "<b>" + "[a] " * 1000 + "\n\n[a]: /" + "x" * 10_000
    assert len(drawn := as_html(body)) < 2 * len(body)
    assert lxml.html.fromstring(drawn).text == body


def test_editing_the_words_keeps_the_suggestion(world):
    comment = world.thread(suggestion="新的一行")["comments"][0]
    [edited] = world.api("author", "PATCH", f"/comments/{comment['id']}", {"body": "改"}).json()["comments"]
    assert (edited["body"], edited["suggestion"]) == ("改", "新的一行")
    assert edited["edited_at"]


def test_replies_outlive_the_first_comment_and_the_thread_goes_with_the_last(world):
    thread = world.thread()
    answered = world.api("outsider", "POST", f"/threads/{thread['id']}/comments", {"body": "同意"}).json()
    first, second = (comment["id"] for comment in answered["comments"])
    world.api("author", "DELETE", f"/comments/{first}")
    assert [comment["body"] for comment in world.threads()[0]["comments"]] == ["同意"]
    world.api("outsider", "DELETE", f"/comments/{second}")
    assert not Thread.objects.exists()


def test_a_suggestion_is_rendered_as_the_block_that_it_changes(world):
    comment = world.thread(4, suggestion="- **left** - 超出范围的值会被 ``clip`` 截断。")["comments"][0]
    drawn = lxml.html.fromstring(
        world.api("anonymous", "GET", f"/comments/{comment['id']}/rendered").json()["html"]
    )
    assert drawn.find(".//code").text_content() == "clip"
    assert "丢弃" in "".join(drawn.xpath(".//del//text()"))
    assert "right" not in drawn.text_content()


def test_nothing_can_be_suggested_for_lines_that_are_gone(world):
    thread = world.thread(4)
    world.push(world.preview, {world.path: "选项\n====\n"})
    response = world.api("author", "POST", f"/threads/{thread['id']}/comments", {"suggestion": "新"})
    assert (response.status_code, response.json()["code"]) == (409, "nothing-to-replace")


def test_a_thread_on_generated_english_knows_the_docstrings_line(world, small_package, client):
    chinese = "docs/api/paddle/twice_cn.rst"
    sheet = lxml.html.fromstring(client.get("/paddle/pull/1/", {"path": chinese}).text)
    [pane] = sheet.xpath("//section[@data-generated]")
    block = pane.xpath(".//*[@data-line][contains(., 'twice as large')]")[-1]
    picked = {"path": pane.get("data-path"), "line": int(block.get("data-line")), "quote": "twice as large"}
    line = world.api("author", "POST", "/locate", picked).json()["line"]
    thread = world.thread(**picked | {"line": line})
    written = (small_package / "paddle" / "__init__.py").read_text().split("\n")
    assert "twice as large" in written[thread["docstring"]["line"] - 1]
    assert thread["docstring"]["file"].endswith("paddle/__init__.py")
    assert thread["page"] == chinese
    world.push(world.preview, {world.path: OPTIONS + "\n更多。\n"})
    assert [(each["docstring"], each["outdated"]) for each in world.threads()] == [
        (thread["docstring"], False)
    ]


def test_each_write_tells_other_apps_once_and_says_where_it_came_from(world):
    heard, names = [], ("comment_added", "comment_deleted", "thread_resolved", "thread_reopened")
    named = {getattr(signals, name): name for name in names}

    def listen(signal, origin, **_):
        heard.append((named[signal], origin))

    for signal in named:
        signal.connect(listen)
    first = start_thread(
        world.preview.current, Target(world.path, 4), "octo", Remark("外部"), origin="github"
    )
    answer = reply(first.thread, world.users["author"], Remark("收到"))
    for resolved in (True, True, False):
        set_resolved(first.thread, resolved, "octo", origin="github")
    delete_comment(answer, world.users["author"])
    assert heard == [
        ("comment_added", "github"),
        ("comment_added", "galley"),
        ("thread_resolved", "github"),
        ("thread_reopened", "github"),
        ("comment_deleted", "galley"),
    ]
    assert world.threads()[0]["comments"][0]["author"] == "octo"


def test_another_app_can_add_fields_to_comments(world, monkeypatch):
    monkeypatch.setattr(presenting, "_comment_fields", [])
    presenting.comment_fields(
        lambda revision, comments, viewer: {c.pk: {"size": len(c.body)} for c in comments}
    )
    assert world.thread(body="三个字")["comments"][0]["size"] == 3


def test_a_page_with_300_threads_opens_in_as_many_queries_as_one_with_3(world, client):
    api = f"/api/v1/previews/{world.preview.pk}"
    client.force_login(world.users["reviewer"])

    def queries_with(count):
        preview = world.look(1)
        for number in range(Thread.objects.count(), count):
            author = list(world.users.values())[number % 4]
            first = start_thread(preview.current, Target(world.path, 4), author, Remark("问", "改"))
            reply(first.thread, "octo", Remark("答"))
        world.push(preview, {world.path: OPTIONS + f"\n第 {count} 版。\n"})
        return [queries_of(address) for address in ("/paddle/pull/1/", f"{api}/review", f"{api}/threads")]

    def queries_of(address):
        client.get(address)  # the jobs, whose queries are a worker's, run now
        connection.queries_log.clear()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200
        return len(queries)

    few = queries_with(3)
    assert queries_with(300) == few
    assert len(world.threads()) == 300
