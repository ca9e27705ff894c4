"""Waiting, trying again and a push all leave the reader where they asked to be."""

from playwright.sync_api import expect

PAGE = "docs/place.rst"
LONG = "位置\n====\n\n" + "一段话。\n\n" * 80 + ".. _far:\n\n远处\n----\n\n{}\n"


def test_a_link_with_a_fragment_survives_a_failure_and_the_wait(server, docs, tab):
    number = docs.pull({PAGE: LONG.format("到了。")})
    ref, head = f"refs/pull/{number}/head", docs.head(number)
    docs.git("update-ref", "-d", ref)
    address = f"{server.url}/paddle/preview-pr-{number}/documentation/docs/zh/place.html#far"
    tab.goto(address)
    expect(tab.locator(".cause")).to_have_attribute("data-code", "unknown-pr")
    docs.git("update-ref", ref, head)
    tab.get_by_role("button", name="Try again").click()
    expect(tab.get_by_text("到了。")).to_be_in_viewport()
    assert tab.url == address


def test_after_a_push_every_view_stays_on_the_commit_in_the_label(server, docs, tab):
    number = docs.pull({PAGE: LONG.format("第一版。"), "docs/a.rst": "甲\n==\n"})
    first = server.preview(number)
    tab.goto(f"{first['url']}?path={PAGE}")
    docs.push(number, {PAGE: LONG.format("第二版。")})
    server.preview(number)
    tab.get_by_role("link", name="Source").click()
    expect(tab.locator("[data-source]")).to_contain_text("第一版。")
    expect(tab.locator("summary.mono")).to_have_text(first["head"][:7])
    tab.locator("summary.mono").click()
    tab.get_by_role("button", name="Look for a newer commit").click()
    expect(tab.locator("summary.mono")).to_have_text(docs.head(number)[:7])
    expect(tab.locator("[data-source]")).to_contain_text("第二版。")
