"""Load on loopback: one greedy client, a crowd of readers and typists, and a second worker."""

import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import click
import httpx

from benchmarks import service
from benchmarks.fairness import from_address, measure_fairness
from benchmarks.service import Report, build, edited, percentile, timed
from benchmarks.sites import open_site, repo_options
from builder.site.site import Site
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.services import Redis

READERS, TYPISTS, SECONDS = 50, 5, 20
READING_PAUSE, TYPING_PAUSE = 5, 1  # mean seconds between one person's requests
PAGES_READ, LARGE_PAGES, SHARED_PAGES = 100, 1000, 300


@dataclass
class Crowd:
    server: Server
    site: Site
    urls: list[str]
    paths: list[str]
    times: dict[str, list[float]] = field(
        default_factory=lambda: {"Read a page": [], "Preview": [], "Save": []}
    )
    errors: int = 0
    lost: int = 0

    def _request(
        self, person: int, kind: str, method: str, url: str, body: object = None
    ) -> httpx.Response | None:
        started = time.perf_counter()
        try:
            response = self.server.http.request(method, url, json=body, headers=from_address(person))
        except httpx.HTTPError:
            response = None
        self.times[kind].append(time.perf_counter() - started)
        if response is None or response.status_code != 200:
            self.errors += 1
            return None
        return response

    def _keep(self, doing: Callable[[], object], pause: float, chance: random.Random) -> None:
        deadline = time.monotonic() + SECONDS
        while (wait := chance.uniform(0, 2 * pause)) < deadline - time.monotonic():
            time.sleep(wait)
            doing()

    def read(self, seed: int) -> None:
        chance = random.Random(seed)
        self._keep(
            lambda: self._request(seed, "Read a page", "GET", chance.choice(self.urls)), READING_PAUSE, chance
        )

    def type(self, seed: int) -> None:
        draft, path = self.server.http.post("/api/v1/drafts", json={}).json(), self.paths[seed]
        url, saved = f"/api/v1/drafts/{draft['id']}", {"version": draft["version"], "mark": ""}

        def pause() -> None:
            body = {"path": path, "source": edited(self.site.source(path).raw)}
            self._request(READERS + seed, "Preview", "POST", f"{url}/render", body)
            body["version"] = saved["version"]
            if answer := self._request(READERS + seed, "Save", "PUT", f"{url}/files", body):
                saved.update(version=answer.json()["version"], mark=body["source"].splitlines()[-1])

        self._keep(pause, TYPING_PAUSE, random.Random(seed))
        self.lost += saved["mark"] not in self.server.http.get(f"{url}/patch").text

    def run(self, readers: int, typists: int) -> "Crowd":
        with ThreadPoolExecutor(readers + typists) as pool:
            people = [pool.submit(self.read, each) for each in range(readers)]
            for person in [*people, *(pool.submit(self.type, each) for each in range(typists))]:
                person.result()
        return self


def large_pr(repo: Repo, site: Site, pages: int) -> int:
    paths = sorted(page.described_in for page in site.index("en").generated.values())[:pages]
    return repo.pull({path: edited(site.source(path).raw) for path in paths})


def measure_crowd(server: Server, repo: Repo, site: Site, report: Report) -> None:
    paths = service.typical_api_pages(site)
    root = server.preview(large_pr(repo, site, 2))["site_url"]
    urls = [f"{root}{site.layout.address(path)}" for path in paths[: 2 * PAGES_READ]]
    idle = Crowd(server, site, urls[:PAGES_READ], paths).run(readers=3, typists=1)
    preview = server.http.post("/api/v1/previews", json={"pr": large_pr(repo, site, LARGE_PAGES)}).json()
    busy = Crowd(server, site, urls[PAGES_READ:], paths[TYPISTS:]).run(READERS, TYPISTS)
    assert server.http.get(f"/api/v1/previews/{preview['id']}").json()["status"] == "building"
    for kind, times in busy.times.items():
        quiet = idle.times[kind]
        beside = f"p95 {percentile(times, 95):.3f} s; "
        beside += f"idle p50 {statistics.median(quiet):.3f} s, p95 {percentile(quiet, 95):.3f} s"
        report.row(f"{kind} under load, p50 of {len(times)}", f"{statistics.median(times):.3f} s", beside)
    slower = percentile(busy.times["Read a page"], 95) / percentile(idle.times["Read a page"], 95)
    report.row("Reading's p95, against its idle p95", f"{slower:.1f}x", "target 3x", slower <= 3)
    report.row("Errors, and lost writes", f"{busy.errors}, {busy.lost}", "", not (busy.errors or busy.lost))
    assert server.settled(preview["id"])["status"] == "ready"


def measure_second_worker(server: Server, repo: Repo, site: Site, report: Report) -> None:
    def seconds() -> float:
        build(server, large_pr(repo, site, SHARED_PAGES))  # in which a new worker starts and indexes
        return timed(build, server, large_pr(repo, site, SHARED_PAGES))

    one = seconds()
    with subprocess.Popen([*server.command, "worker", "bulk"], env=server.env) as worker:
        try:
            two = seconds()
        finally:
            worker.kill()
    beside = f"{one:.1f} s with one: {one / two:.2f}x"
    report.row(f"{SHARED_PAGES} pages with a second bulk worker", f"{two:.1f} s", beside)


def measure_greedy_client(server: Server, repo: Repo, site: Site, report: Report) -> None:
    measure_fairness(server, repo, site, lambda: large_pr(repo, site, LARGE_PAGES), report)


PARTS = {"greedy": measure_greedy_client, "crowd": measure_crowd, "workers": measure_second_worker}


@click.command(help=__doc__)
@repo_options
@click.option("--only", type=click.Choice(list(PARTS)), multiple=True, default=list(PARTS))
def main(repo: Path, api_source: str, only: tuple[str, ...]) -> None:
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        mirror = service.scratch_mirror(repo, Path(scratch, "docs.git"))
        site = open_site(mirror.path, "none")
        for part in only:
            with ExitStack() as stack:
                env = {"GALLEY_PROXY_COUNT": "1"}
                if part == "workers":
                    # One thread each stands for a machine of one core: a usual worker fills every core.
                    env |= {"REDIS_URL": stack.enter_context(Redis()).url, "GALLEY_BULK_THREADS": "1"}
                server = stack.enter_context(
                    service.start_galley(Path(scratch, part), mirror, api_source, **env)
                )
                service.wait_until_idle(server)
                PARTS[part](server, mirror, site, report)
    raise SystemExit(bool(report.missed))


if __name__ == "__main__":
    main()
