"""What one person waits for, idle and while another client and a large pull request take all they can."""

import itertools
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from benchmarks.service import Report, edited, percentile, timed, typical_api_pages
from builder.site.site import Site
from tests.support.accounts import bearer
from tests.support.repos import Repo
from tests.support.server import Server, eventually

TRIES = 20
TARGETS = {"Two-page PR": 3, "Small paste": 3, "Comment": 3, "Nine-page PR": 4}  # times the idle p95
GREEDY_CONNECTIONS = 12
_LONGEST_FLOOD_SECONDS = 600


def from_address(number: int) -> dict[str, str]:
    """The server is told that it stands behind one proxy, so this header says who is asking."""
    return {"X-Forwarded-For": f"127.1.0.{number + 1}"}


def _table(rows: int) -> str:
    return ".. list-table::\n\n" + "".join(f"   * - 第{n}行\n     - ``x{n}``\n" for n in range(rows))


def slow_pastes(site: Site) -> list[str]:
    """Slow in the child, slow in the worker, and slow enough to meet the time limit."""
    examples = "\n\n".join(f"COPY-FROM: {page.api_name}" for page in site.index("en").generated.values())
    tensor = ".. py:class:: paddle.Tensor\n\n" + "这一段与英文页面对齐。\n\n" * 300
    return [_table(3000), tensor, examples, _table(300), _table(40_000)]


@dataclass
class Person:
    server: Server
    repo: Repo
    site: Site

    def __post_init__(self) -> None:
        self._pages = iter(typical_api_pages(self.site))
        self._token = bearer(self.server, "reviewer", "reviewer")

    def _text(self, path: str) -> str:
        return edited(self.site.source(path).raw)

    def _preview(self, pages: int) -> tuple[float, dict]:
        number = self.repo.pull({path: self._text(path) for path in itertools.islice(self._pages, pages)})
        started = time.perf_counter()
        preview = self.server.preview(number)
        assert preview["status"] == "ready", preview["error"]
        return time.perf_counter() - started, preview

    def _comment(self, preview: dict) -> None:
        body = {"path": preview["pages"][0]["path"], "line": 1, "body": "请再看一下这一行。"}
        url = f"/api/v1/previews/{preview['id']}/threads"
        self.server.http.post(url, json=body, headers=self._token).raise_for_status()

    def measure(self) -> dict[str, list[float]]:
        times: dict[str, list[float]] = {name: [] for name in TARGETS}
        for _ in range(TRIES):
            seconds, preview = self._preview(2)
            times["Two-page PR"].append(seconds)
            times["Comment"].append(timed(self._comment, preview))
            times["Small paste"].append(timed(self.server.render, self._text(next(self._pages))))
            times["Nine-page PR"].append(self._preview(9)[0])
        return times


@contextmanager
def flood(server: Server, texts: list[str], large_pr: Callable[[], int]) -> Iterator[Counter[int]]:
    """One client pastes without a pause, and a large pull request is always building. Counts the answers."""
    done, answers = threading.Event(), Counter[int]()
    deadline = time.monotonic() + _LONGEST_FLOOD_SECONDS
    greedy = httpx.Client(base_url=server.url, timeout=120, trust_env=False, headers=from_address(200))

    def paste(text: str) -> None:
        while not done.is_set() and time.monotonic() < deadline:
            body = {"source": f"{text}\n\n{uuid.uuid4().int}\n", "format": "rst"}
            try:
                answers[greedy.post("/api/v1/render", json=body).status_code] += 1
            except httpx.TransportError:
                assert done.is_set()
            done.wait(0.1)

    def submit(number: int) -> str:
        preview = server.http.post("/api/v1/previews", json={"pr": number}, headers=from_address(201))
        return f"/api/v1/previews/{preview.json()['id']}"

    def keep_building(url: str) -> None:
        while not done.wait(2) and time.monotonic() < deadline:
            if server.http.get(url).json()["status"] in ("ready", "failed"):
                url = submit(large_pr())

    pool = ThreadPoolExecutor(GREEDY_CONNECTIONS + 1)
    running = [pool.submit(keep_building, submit(large_pr()))]
    running += [pool.submit(paste, texts[n % len(texts)]) for n in range(GREEDY_CONNECTIONS)]
    try:
        eventually(answers.total, seconds=_LONGEST_FLOOD_SECONDS)  # by now every stage of a paste is busy
        yield answers
        assert not any(each.done() for each in running), "the load ended early"
    finally:
        done.set()
        pool.shutdown(wait=False)


def measure_fairness(
    server: Server, repo: Repo, site: Site, large_pr: Callable[[], int], report: Report
) -> None:
    person = Person(server, repo, site)
    idle = person.measure()
    with flood(server, slow_pastes(site), large_pr) as answers:
        loaded = person.measure()
    for name, target in TARGETS.items():
        quiet, busy = percentile(idle[name], 95), percentile(loaded[name], 95)
        beside = f"{busy / quiet:.2f}x its idle {quiet:.3f} s (target {target}x)"
        report.row(f"{name} beside a greedy client, p95", f"{busy:.3f} s", beside, busy <= target * quiet)
    report.row("The greedy client's answers, by status", "", str(dict(answers)))
