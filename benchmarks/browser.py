"""In Chromium, from a key press to the frame that shows the text, which is in no cache."""

import json
import os
import shutil
import statistics
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import click
from playwright.sync_api import Page, sync_playwright

from benchmarks.service import Report, build, edited
from builder.site.site import Site
from tests.support.fixtures import LOOPBACK_ONLY
from tests.support.repos import Repo
from tests.support.server import Server

LONG_PAGES_PR, LONG_PAGE = 4641, "docs/api/paddle/Tensor_cn.rst"
SMALL_PRS, LONG_RUNS, PAUSES = 9, 3, 7
THINKING_MS = 1000  # between a page's appearing and the next key

Wish = tuple[str, str, bool]  # see stopwatch.js


@contextmanager
def chromium_tab() -> Iterator[Page]:
    names = (os.environ.get("GALLEY_TEST_CHROMIUM", "chromium-headless-shell"), "chromium", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        raise click.ClickException("Chromium is not installed.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=LOOPBACK_ONLY)
        tab = browser.new_page(viewport={"width": 1440, "height": 900}, locale="en-US")
        tab.set_default_timeout(120_000)
        tab.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        yield tab


def _both_languages(text: str) -> list[Wish]:
    """Levelled, with the edit in the window."""
    return [
        ("[data-side=zh] > .compare-column p", text.splitlines()[-1], True),
        ("[data-side=en] > .compare-column [data-pair]", "", False),
    ]


@dataclass
class Reader:
    tab: Page
    server: Server
    repo: Repo
    site: Site
    pages: Iterator[str]  # each is used once

    def _seconds(self, action: Callable[[], object], goal: list[Wish]) -> float:
        self.tab.wait_for_timeout(THINKING_MS)
        self.tab.evaluate(
            "goal => { sessionStorage.started = ''; sessionStorage.goal = goal }", json.dumps(goal)
        )
        with self.tab.expect_console_message(lambda said: said.text.startswith("shown after")) as shown:
            action()
        return float(shown.value.text.split()[-1]) / 1000

    def _pressing(self, key: str, goal: list[Wish]) -> float:
        return self._seconds(lambda: self.tab.keyboard.press(key), goal)

    def small_pr(self) -> tuple[float, float]:
        """Enter on the home page, and then the key for the next page."""
        paths = sorted([next(self.pages), next(self.pages)])
        texts = {path: edited(self.site.source(path).raw) for path in paths}
        self.tab.goto(self.server.url)
        self.tab.locator("form.open [name=pr]").fill(str(self.repo.pull(texts)))
        first = self._pressing("Enter", _both_languages(texts[paths[0]]))
        self.tab.wait_for_selector("[data-progress][data-status=ready]", state="attached")
        return first, self._pressing("]", _both_languages(texts[paths[1]]))

    def _long_pages_pr_afresh(self, run: int) -> int:
        """The same change to a base of its own, in which the long page ends in a new paragraph."""
        head, ending = f"refs/pull/{LONG_PAGES_PR}/head", edited("")
        base = self.repo.git("merge-base", self.repo.branch, head)
        changed = self.repo.git("diff", "--name-only", base, head).splitlines()

        def text(commit: str, path: str) -> str:
            return self.repo.git("show", f"{commit}:{path}") + (ending if path == LONG_PAGE else "\n")

        self.repo.commit(f"refs/heads/long-{run}", {LONG_PAGE: text(base, LONG_PAGE)}, parents=[base])
        return self.repo.pull({path: text(head, path) for path in changed}, onto=f"long-{run}")

    def long_page(self, run: int) -> float:
        """From its address being entered, so that nothing has been fetched ahead."""
        build(self.server, number := self._long_pages_pr_afresh(run))
        self.tab.goto(self.server.url)
        address = f"{self.server.url}/paddle/pull/{number}/?{urlencode({'path': LONG_PAGE})}"
        goal = [(".compare-column [data-change]", "", True)]
        return self._seconds(lambda: self.tab.goto(address, wait_until="commit"), goal)

    def typing_in_the_long_page(self) -> list[float]:
        """From the last key, so each time holds the pause that the editor waits for."""
        request = {"pr": LONG_PAGES_PR, "path": LONG_PAGE}
        draft = self.tab.request.post(f"{self.server.url}/api/v1/drafts", data=request).json()
        self.tab.goto(draft["url"])
        self.tab.wait_for_selector("[data-other] .doc [data-pair]", state="attached")
        self.tab.locator(".cm-line", has_text="。").first.click()
        self.tab.keyboard.press("End")

        def pause() -> float:
            self.tab.wait_for_timeout(THINKING_MS)
            word = uuid.uuid4().hex[:8]

            def type_it() -> None:
                self.tab.keyboard.insert_text(word)
                self.tab.keyboard.press("x")

            return self._seconds(type_it, [("[data-own] .doc p", f"{word}x", True)])

        return [pause() for _ in range(PAUSES)]


def measure_browser(reader: Reader, incremental: float, report: Report) -> None:
    def row(name: str, seconds: list[float], target: int) -> None:
        report.ratio(name, statistics.median(seconds), incremental, "incremental", target)

    small = [reader.small_pr() for _ in range(SMALL_PRS)]
    row("Enter to both languages of a two-page PR", [first for first, _ in small], 25)
    row("The next page of a built PR", [second for _, second in small], 100)
    row(f"PR {LONG_PAGES_PR}'s longest page, at its change", [*map(reader.long_page, range(LONG_RUNS))], 10)
    row("A typing pause in it to the preview", reader.typing_in_the_long_page(), 10)
