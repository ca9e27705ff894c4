"""GitHub's conversation tab and review summaries, shown beside the threads."""

import lxml.html

from tests.support.github.galley import PAGE, UNSPACED


def conversation(galley, number):
    entries = galley.person("visitor", role=None).on(number, "GET", "/github/conversation")
    return [(each["author"], each["verdict"], each["body"], each["outdated"]) for each in entries]


def test_comments_and_summaries_arrive_without_what_galley_wrote_itself(galley, github, clock):
    number, lin = galley.built_pull(), galley.person("lin", "reviewer").authorize()
    for _ in range(21):  # one more than a review's first part holds
        lin.comment(number, 6)
    lin.review(number, "request_changes", body="在 Galley 里写的")
    galley.settle()
    assert len(github.reviews_of(number)) == 2 and github.timeline(number)

    github.converse(number, "mei", "<!-- a note -->\r\n已修改 <script>")
    galley.settle()
    assert conversation(galley, number) == [("mei", None, "已修改 <script>", False)]
    assert "<script>" not in lin.on(number, "GET", "/github/conversation")[0]["html"]
    clock.advance(1)
    github.submit_review(number, "wu", "COMMENTED")
    github.submit_review(number, "wu", "PENDING", "Not sent yet")
    github.submit_review(number, "wu", "APPROVED", "LGTM")
    github.push(number, {PAGE: UNSPACED})
    galley.settle()
    assert conversation(galley, number)[1:] == [("wu", "approve", "LGTM", True)]


def test_a_line_comment_on_a_file_that_is_no_page_joins_the_conversation(galley, github):
    number, lin = galley.built_pull(), galley.person("lin", "reviewer").authorize()
    github.push(number, {"docs/conf.py": "project = 'a'\n"})
    galley.settle()
    github.comment_on_line(number, "wu", "On the page", PAGE, 6)
    github.comment_on_line(number, "wu", "Why, @lin?", "docs/conf.py", 1)
    galley.settle()
    assert [each for each in conversation(galley, number) if each[2]] == [
        ("wu", None, "`docs/conf.py`\n\nWhy, @lin?", False)
    ]
    assert [each["headline"] for each in lin.call("GET", "/notifications")["notifications"]] == [
        "wu mentioned you"
    ]


def test_a_pasted_screenshot_is_a_link_and_a_folded_part_is_text(galley, github):
    number, picture = galley.built_pull(), "https://github.invalid/assets/1"
    body = f'<img width="500" src="{picture}" />\n<details><summary>Log</summary>Use `<br>`</details>'
    github.converse(number, "mei", body)
    galley.settle()
    [entry] = galley.person("lin").on(number, "GET", "/github/conversation")
    shown = lxml.html.fromstring(entry["html"])
    assert shown.xpath("//a/@href") == [picture] and entry["body"] == body
    assert shown.text_content().split() == [picture, "Log", "Use", "<br>"]


def test_an_html_comment_is_hidden_except_in_code(galley, github):
    number, shown = galley.built_pull(), "```html\n<!-- a -->\n```\n\n~~~\n<!-- open\n~~~\n\nAfter"
    github.converse(number, "mei", f"<!-- a note\n```\n-->\n{shown}\n<!-- another -->")
    galley.settle()
    [entry] = galley.person("lin").on(number, "GET", "/github/conversation")
    assert entry["body"] == shown


def test_polling_finds_new_entries_at_once_and_edits_and_deletions_in_turn(galley, github, clock):
    number = galley.built_pull()
    clock.advance(1)
    kept, deleted = github.converse(number, "mei", "One"), github.converse(number, "mei", "Two")
    review = github.submit_review(number, "wu", "CHANGES_REQUESTED")
    galley.poll()
    assert [each[1:3] for each in conversation(galley, number)] == [
        (None, "One"),
        (None, "Two"),
        ("request_changes", ""),
    ]
    kept["body"], review["state"] = "One, edited", "DISMISSED"
    github.issue_comments.remove(deleted)
    clock.advance(3600)
    galley.poll()
    assert [each[1:3] for each in conversation(galley, number)] == [(None, "One, edited"), ("dismissed", "")]
