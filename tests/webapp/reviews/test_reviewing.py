import lxml.html
from markdown_it import MarkdownIt

from tests.support.accounts_world import OPTIONS
from webapp.reviews.dismissals import without_dismissed
from webapp.reviews.models import Comment, Review

OTHER = "docs/guides/other_cn.rst"


def test_a_page_stays_viewed_until_it_changes(world):
    world.push(world.preview, {OTHER: "其他\n====\n"})
    for path in (world.path, OTHER):
        world.api("reviewer", "PUT", "/viewed", {"path": path})
    world.api("reviewer", "POST", "/reviews", {"verdict": "approve"})
    assert world.state("author")["viewed"] == []
    reviewed = world.docs.head(1)
    world.push(world.preview, {OTHER: "其他\n====\n\n新增。\n"})
    state = world.state()
    assert state["viewed"] == [world.path]
    assert state["since_last_review"] == {"revision": reviewed, "pages": [OTHER]}


def test_a_review_takes_in_its_authors_comments_since_their_last(world):
    assert world.api("reviewer", "POST", "/reviews", {"verdict": "comment"}).json()["code"] == "empty-review"
    for body, verdict in (("一", "request_changes"), ("二", "approve")):
        world.thread(actor="reviewer", body=body)
        world.thread(actor="author")
        world.api("reviewer", "POST", "/reviews", {"verdict": verdict})
    assert [[comment.body for comment in each.comments.all()] for each in Review.objects.all()] == [
        ["一"],
        ["二"],
    ]


def test_an_open_page_is_sent_the_review_only_when_there_is_news(world):
    version = world.state()["version"]
    assert world.api("reviewer", "GET", f"/review?seen={version}").json() == {"version": version}
    world.thread()
    assert len(world.api("reviewer", "GET", f"/review?seen={version}").json()["threads"]) == 1


def test_a_dismissal_holds_on_later_revisions_for_that_finding_alone(world):
    def standing(preview):
        left = without_dismissed(preview.current, preview.current.all_findings())
        return [(each.line, each.column) for each in left if each.rule == finding.rule]

    text = "选项\n====\n\n先返回Tensor，再输入Tensor。\n"
    preview = world.push(world.preview, {world.path: text})
    first, finding = (each for each in preview.current.all_findings() if each.line == 4)
    assert (
        world.api("reviewer", "POST", "/dismissals", finding.as_json() | {"reason": " "}).status_code == 400
    )
    made = world.api("reviewer", "POST", "/dismissals", finding.as_json("zh") | {"reason": "有意如此"}).json()
    assert standing(preview) == [(4, first.column)]
    preview = world.push(preview, {world.path: text.replace("先", "新的一段。\n\n首先")})
    assert standing(preview) == [(6, first.column + 1)]
    assert [(each["line"], each["reason"]) for each in world.state()["dismissed"]] == [(6, "有意如此")]
    preview = world.push(preview, {world.path: text.replace("输入Tensor", "输入 Tensor")})
    assert standing(preview) == [(4, first.column)]
    preview = world.push(preview, {world.path: text.replace("返回Tensor", "返回 tensor")})
    assert standing(preview) == []
    preview = world.push(preview, {world.path: text})
    world.api("reviewer", "DELETE", f"/dismissals/{made['id']}")
    assert len(standing(preview)) == 2


def test_a_review_is_exported_as_json_and_as_markdown_in_which_text_stays_text(world):
    world.users["reviewer"].username = "<b>*名*</b>"
    world.users["reviewer"].save()
    world.thread(4, "会被丢弃", actor="reviewer", body="```\n没有结束", suggestion="```\n# 新")
    world.thread(5, body="第二条")
    world.api("reviewer", "POST", "/reviews", {"verdict": "request_changes", "body": "请修改"})
    world.push(world.preview, {world.path: OPTIONS.replace("会被丢弃", "取下界")})
    exported = world.api("anonymous", "GET", "/export?format=json").json()
    assert exported["threads"] == world.threads()
    assert [(each["verdict"], each["body"]) for each in exported["reviews"]] == [
        ("request_changes", "请修改")
    ]
    page = lxml.html.fromstring(MarkdownIt().render(world.api("anonymous", "GET", "/export?format=md").text))
    assert [each.text_content() for each in page.xpath("//h3")] == [
        "Line 4 (open, outdated)",
        "Line 5 (open)",
    ]
    assert page.xpath("//strong")[0].text_content() == "<b>*名*</b>"
    assert page.xpath("//code[@class='language-diff']")[0].text.endswith("+```\n+# 新\n")


def test_a_review_that_is_sent_again_is_recorded_once(world):
    def send(**fields):
        assert world.api("reviewer", "POST", "/reviews", fields).status_code == 201
        return list(Review.objects.values_list("verdict", "body"))

    world.thread(actor="reviewer")
    assert send(verdict="comment") == send(verdict="comment") == [("comment", "")]
    send(verdict="approve", body="好", nonce="n")
    assert send(verdict="approve", body="很好", nonce="n")[1:] == [("approve", "很好")]
    send(verdict="request_changes", body="不好")
    assert send(verdict="approve", body="很好")[2:] == [("request_changes", "不好"), ("approve", "很好")]


def test_the_export_has_viewed_marks_every_dismissal_and_the_side_of_each_line(world):
    path = "docs/guides/shapes_cn.rst"
    preview = world.pull({path: "形状\n====\n\n返回Tensor。\n\n输入Tensor。\n"})
    first, second = (each for each in preview.current.all_findings() if each.rule == "cjk-latin-spacing")
    for finding, reason in ((first, "仍然有效"), (second, "后来失效")):
        world.api("reviewer", "POST", "/dismissals", finding.as_json() | {"reason": reason}, preview)
    world.thread(6, path=path, side="base", preview=preview)
    world.push(preview, {path: "形状\n====\n\n返回Tensor。\n\n输入张量。\n"})
    world.api("reviewer", "PUT", "/viewed", {"path": path}, preview)
    exported = world.api("anonymous", "GET", "/export", preview=preview).json()
    assert exported["viewed"] == [{"path": path, "author": "reviewer"}]
    assert [(each["line"], each["reason"]) for each in exported["lapsed_dismissals"]] == [(6, "后来失效")]
    markdown = world.api("anonymous", "GET", "/export?format=md", preview=preview).text
    text = lxml.html.fromstring(MarkdownIt().render(markdown)).text_content()
    wanted = ("Line 6 before the change", first.message.en, "仍然有效", "后来失效", f"{path}: reviewer")
    assert [each for each in wanted if each not in text] == []


def test_html_and_pictures_in_a_comment_stay_text_in_the_export(world):
    bodies = ["a <u>b</u>", "<!-- open", "![c](https://a.invalid/c.png)", "[d]: https://a.invalid/d"]
    for body in (*bodies, "**kept** `<u>`"):
        world.thread(body=body)
    page = lxml.html.fromstring(MarkdownIt().render(world.api("anonymous", "GET", "/export?format=md").text))
    assert [each for each in bodies if each not in page.text_content()] == []
    assert (page.xpath("//u | //img"), page.xpath("//blockquote//strong/text()")) == ([], ["kept"])


def test_a_suggestion_keeps_its_blank_lines_and_one_blank_line_is_no_removal(world):
    for typed, lines in (
        ("", []),
        ("\n", [""]),
        ("\r\n\r\n", ["", ""]),
        ("甲\n", ["甲"]),
        ("甲\n\n", ["甲", ""]),
    ):
        [comment] = world.thread(suggestion=typed)["comments"]
        world.api("author", "PATCH", f"/comments/{comment['id']}", {"body": "改了说明"})
        assert Comment.objects.get(pk=comment["id"]).suggested_lines == lines
