import re

from playwright.sync_api import expect

from tests.support.accounts import sign_in
from tests.support.accounts_browser import comment, select, send

FIRST, LAST = "10c517c", "682e0ad"


def test_two_people_review_pr_4497_from_its_first_commit_to_its_last(corpus_server, open_tab):
    preview = corpus_server.preview(4497, commit=FIRST)
    reviewer, author = open_tab(), open_tab()
    for tab, name, role in ((reviewer, "评审", "reviewer"), (author, "作者", "contributor")):
        sign_in(tab, corpus_server, name, role)
        tab.goto(preview["url"])

    comment(reviewer, "zh", "对数函数的底数", "底数可以是**负数**吗？")
    comment(reviewer, "en", "does not compute the gradient", "The Chinese page should use a note too.")
    select(reviewer, "zh", "该OP不进行梯度计算")
    reviewer.get_by_role("button", name="Suggest").click()
    replacement = reviewer.get_by_label("Replace these source lines with")
    expect(replacement).to_have_value(re.compile(r"^\*\*.*梯度.*\*\*$"))
    replacement.fill("\n.. note::\n    不计算梯度。")
    send(reviewer, "")
    reviewer.get_by_label("Viewed", exact=True).check()
    reviewer.get_by_role("button", name="Finish review").click()
    reviewer.get_by_label("Request changes").check()
    reviewer.get_by_role("button", name="Submit review").click()

    # The author has not reloaded.
    expect(author.locator("[data-part=reviews]")).to_contain_text("Changes requested")
    question, english, suggestion = (
        ".thread:has-text('负数')",
        ".thread:has-text('note too')",
        ".thread:has(.suggestion)",
    )
    expect(author.locator(english)).to_contain_text("creation.py:")
    author.locator(suggestion).scroll_into_view_if_needed()
    expect(author.locator(suggestion).locator(".suggestion-page")).to_contain_text("不计算梯度。")
    expect(author.locator(question).locator(".thread-head")).to_have_text("logspace_cn.rst:17")
    author.locator(question).click()
    author.locator(question).get_by_role("button", name="Reply").click()
    send(author, "不可以，下一版说明。")
    expect(reviewer.locator(question)).to_contain_text("不可以，下一版说明。")

    assert corpus_server.preview(4497)["head"].startswith(LAST)
    reviewer.goto(corpus_server.url)
    reviewer.locator("#waiting a", has_text="#4497").click()
    expect(reviewer.locator(question).locator(".thread-head")).to_have_text("logspace_cn.rst:19")
    expect(reviewer.locator("[data-side=zh] mark.thread-open")).to_have_text("对数函数的底数")
    expect(reviewer.locator(suggestion).locator(".thread-head")).to_contain_text("Outdated")
    expect(reviewer.locator(suggestion).locator(".then-and-now")).to_contain_text(
        re.compile("该OP.*Now.*logspace", re.S)
    )
    expect(reviewer.get_by_label("Viewed", exact=True)).not_to_be_checked()
    reviewer.get_by_role("button", name="1 page changed since your last review").click()
    expect(reviewer.locator("[data-side=before] .pane-head")).to_contain_text(FIRST)

    for left in (2, 1, 0):
        reviewer.locator("[data-part=open] button").first.click()
        reviewer.locator(".thread.active:not(.resolved)").get_by_role("button", name="Resolve").click()
        expect(reviewer.locator("[data-part=count]")).to_have_text(str(left))
    reviewer.get_by_role("button", name="Finish review").click()
    reviewer.get_by_label("Approve").check()
    reviewer.get_by_role("button", name="Submit review").click()
    expect(author.locator("[data-part=reviews] li").first).to_contain_text("Approved")

    review = corpus_server.http.get(f"/api/v1/previews/{preview['id']}/export").json()
    verdicts = [(each["verdict"], each["revision"][:7]) for each in review["reviews"]]
    assert verdicts == [("request_changes", FIRST), ("approve", LAST)]
    assert [thread["resolved"] for thread in review["threads"]] == [True] * 3
