from playwright.sync_api import expect


def test_fix_all_leaves_a_suggestion_that_its_card_then_accepts(server, tab):
    tab.goto(server.url)
    editor = tab.get_by_label("RST or Markdown")
    text = "标题\n====\n\n读取CSV。\n\n请点击“导出PDF”。\n"
    editor.fill(text)
    tab.get_by_role("button", name="Fix all").click()
    text = text.replace("读取CSV", "读取 CSV")
    expect(editor).to_have_value(text)
    expect(tab.get_by_role("button", name="Fix all")).to_be_disabled()
    tab.locator("mark.finding", has_text="PDF").hover()
    tab.locator(".finding-card").get_by_role("button", name="Accept suggestion").click()
    expect(editor).to_have_value(text.replace("导出PDF", "导出 PDF"))
