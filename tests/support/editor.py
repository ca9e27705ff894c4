"""A draft's editor in a tab of Chromium."""

from contextlib import suppress

from playwright.sync_api import TimeoutError as TimedOut
from playwright.sync_api import expect

from tests.support.server import eventually


class Editor:
    def __init__(self, tab, url=None):
        self.tab = tab
        if url:
            tab.goto(url)
        self.source, self.preview = tab.locator(".cm-content"), tab.locator("[data-own] .doc")
        self.status, self.findings = (
            tab.locator(".draft-heading [data-status]"),
            tab.locator("[data-findings]"),
        )
        expect(self.preview).not_to_be_empty(timeout=90_000)

    def view(self, expression):
        return self.tab.evaluate(f"import('/static/drafts/editor.js').then(({{ view }}) => {expression})")

    @property
    def text(self):
        return self.view("view.state.doc.toString()")

    def append(self, words, text):
        """At the end of the line that holds `words`."""
        self.tab.locator(".cm-line", has_text=words).click()
        self.tab.keyboard.press("End")
        self.tab.keyboard.insert_text(text)

    def click(self, name):
        self.tab.get_by_role("button", name=name, exact=True).click()

    def choose(self, words, name):
        """An action of the finding that underlines `words`. Newer findings close its tooltip, so retry."""

        def chosen():
            self.tab.mouse.move(0, 0)
            self.tab.locator(".cm-lintRange", has_text=words).first.hover()
            with suppress(TimedOut):
                self.tab.locator(".cm-diagnosticAction", has_text=name).click(timeout=3000)
                return True

        eventually(chosen, seconds=30)

    def wait_for(self, text):
        eventually(lambda: self.text == text, seconds=30)

    def saved(self):
        expect(self.status).to_have_text("Saved")
