from playwright.sync_api import expect

FAULTY_RST = "安装\n====\n\n见 [文档](https://docs.invalid/a) 和 [示例](https://docs.invalid/b)。\n"


def test_the_format_is_shown_and_switched_and_a_shared_text_stays_apart_from_ones_edits(server, tab):
    url = server.http.post("/api/v1/pastes", json={"source": FAULTY_RST}).json()["url"]
    tab.goto(url)
    editor, title, said = (tab.locator(each) for each in ("[name=source]", "#paste-title", "[data-format]"))
    expect(said).to_contain_text("Detected as reStructuredText")
    expect(tab.locator("[data-findings] li").first).to_be_visible()
    tab.get_by_role("button", name="Read it as Markdown").click()
    expect(said).to_contain_text("Read as Markdown.")
    expect(tab.locator(".doc").get_by_role("link", name="文档")).to_be_visible()

    editor.fill("第一次修改")
    expect(title).to_have_text("Your edits")
    tab.reload()
    expect(tab.get_by_role("button", name="Your edits")).to_be_visible()
    expect(title).to_have_text("Shared text")
    expect(editor).to_have_value(FAULTY_RST)
    editor.fill("第二次修改")
    tab.reload()
    for name, text in (
        ("Your edits 1", "第一次修改"),
        ("Your edits 2", "第二次修改"),
        ("Shared text", FAULTY_RST),
    ):
        tab.get_by_role("button", name=name).click()
        expect(title).to_have_text(name)
        expect(editor).to_have_value(text)


def test_fix_all_leaves_a_suggestion_for_the_author_to_accept(server, tab):
    tab.goto(server.url)
    editor = tab.locator("[name=source]")
    editor.fill("Title\n=====\n\n.. note: Keep a backup.\n")
    tab.locator("[data-findings] li button").click()
    expect(tab.get_by_role("button", name="Fix all")).to_be_disabled()
    tab.get_by_role("button", name="Accept suggestion").click()
    accepted = "Title\n=====\n\n.. note:: Keep a backup.\n"
    expect(editor).to_have_value(accepted)
    tab.reload()
    expect(editor).to_have_value(accepted)
