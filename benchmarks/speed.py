"""Measure three Sphinx baselines, then Galley over HTTP and in Chromium, on text that is in no cache."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import click

from benchmarks import service
from benchmarks.baselines import Baselines, measure_baselines
from benchmarks.browser import LONG_PAGES_PR, Reader, chromium_tab, measure_browser
from benchmarks.service import Report, build, edited, timed
from benchmarks.sites import open_site, repo_options
from builder.site import Site, counterpart, has_text, place_of
from tests.support.repos import Repo
from tests.support.server import Server

LARGE_PR = 6171
RUNS, SMALL_PRS, PASTES = 3, 9, 31


@dataclass
class Trial:
    server: Server
    repo: Repo
    site: Site
    pages: Iterator[str]  # each is used once, so its English and its base version are new too
    folder: Path

    def two_page_pr(self, repo: Repo) -> int:
        paths = (next(self.pages), next(self.pages))
        return repo.pull({path: edited(self.site.source(path).raw) for path in paths})

    def small_pr(self) -> float:
        return timed(build, self.server, self.two_page_pr(self.repo))

    def small_pr_never_indexed(self, run: int) -> float:
        """In a new project, so the time also holds the first copy of the repository."""
        repo = service.scratch_mirror(self.repo.path, self.folder / f"cold-{run}.git", 950_000)
        api_source = self.server.env["GALLEY_API_SOURCE"]
        self.server.galley(
            "project", f"cold{run}", "--repo", repo.path, "--profile", "paddle", "--api-source", api_source
        )
        return timed(build, self.server, self.two_page_pr(repo), project=f"cold{run}")

    def paste(self) -> float:
        return timed(self.server.render, edited(self.site.source(next(self.pages)).raw))

    def first_paste(self) -> float:
        """Of a new visitor, who gets a child of their own."""
        self.server.http.cookies.clear()
        return self.paste()

    def large_pr(self) -> tuple[float, float]:
        """Seconds until its first page has been served, and until it is ready."""
        started, http = time.perf_counter(), self.server.http
        preview = http.post("/api/v1/previews", json={"pr": LARGE_PR}).json()
        while not preview["pages"]:
            assert preview["status"] != "failed", preview["error"]
            time.sleep(0.05)
            preview = http.get(f"/api/v1/previews/{preview['id']}").json()
        assert "data-line" in http.get(preview["pages"][0]["url"]).text
        first = time.perf_counter() - started
        service.wait_until_ready(self.server, preview)
        return first, time.perf_counter() - started

    def typing(self) -> tuple[float, float]:
        """The editor's request after a pause: idle, and while a new push to the large PR builds."""
        http, path = self.server.http, next(self.pages)
        draft = http.post("/api/v1/drafts", json={}).raise_for_status().json()["id"]

        def pause() -> float:
            time.sleep(0.2)
            body = {"path": path, "source": edited(self.site.source(path).raw)}
            return timed(lambda: http.post(f"/api/v1/drafts/{draft}/render", json=body).raise_for_status())

        idle = statistics.median(pause() for _ in range(PASTES))
        head = f"refs/pull/{LARGE_PR}/head"
        large = open_site(self.repo.path, "none", head)
        changed = self.repo.git("diff", "--name-only", f"{self.repo.branch}...{head}").splitlines()
        self.repo.push(LARGE_PR, {each: edited(large.source(each).raw) for each in changed})
        preview = http.post("/api/v1/previews", json={"pr": LARGE_PR}).json()
        time.sleep(2)
        busy = statistics.median(pause() for _ in range(PASTES))
        assert http.get(f"/api/v1/previews/{preview['id']}").json()["status"] == "building"
        self.server.settled(preview["id"])
        return idle, busy


def measure_small(trial: Trial, base: Baselines, report: Report) -> None:
    small = statistics.median(trial.small_pr() for _ in range(SMALL_PRS))
    report.ratio("Two-page PR, submit to ready", small, base.incremental, "incremental", 50)
    for name, paste in (
        ("API page pasted, with its English", trial.paste),
        ("The same as each new visitor's first paste", trial.first_paste),
    ):
        report.ratio(
            name, statistics.median(paste() for _ in range(PASTES)), base.paste, "paste baseline", 15
        )


def measure_in_chromium(trial: Trial, base: Baselines, report: Report) -> None:
    with chromium_tab() as tab:
        measure_browser(
            Reader(tab, trial.server, trial.repo, trial.site, trial.pages), base.incremental, report
        )


def measure_large(trial: Trial, base: Baselines, report: Report) -> None:
    assert base.full
    first, whole = trial.large_pr()
    report.ratio(f"PR {LARGE_PR}, first page", first, base.incremental, "incremental", 5)
    report.ratio(f"PR {LARGE_PR}, all pages", whole, base.full, "full", 5)
    idle, busy = trial.typing()
    report.ratio("Typing pause to preview", idle, base.paste, "paste baseline", 8)
    report.row(
        f"The same while PR {LARGE_PR} builds",
        f"{busy:.3f} s",
        f"{busy / idle:.2f} of idle (target 2)",
        busy <= 2 * idle,
    )


def measure_cold(trial: Trial, base: Baselines, report: Report) -> None:
    cold = statistics.median(trial.small_pr_never_indexed(run) for run in range(RUNS))
    report.ratio("Two-page PR, repository never fetched or indexed", cold, base.incremental, "incremental", 5)


PARTS = {"small": measure_small, "browser": measure_in_chromium, "large": measure_large, "cold": measure_cold}


def _has_english(site: Site, path: str) -> bool:
    other = counterpart(site, place_of(site, path))
    return bool(other and has_text(site, other))


def _mirror_with_pull_requests(repo: Path, path: Path) -> Repo:
    mirror = service.scratch_mirror(repo, path)
    for ref in (f"refs/pull/{number}/head" for number in (LARGE_PR, LONG_PAGES_PR)):
        if not mirror.git("for-each-ref", ref):  # a plain clone leaves these behind
            origin = subprocess.check_output(["git", "-C", repo, "remote", "get-url", "origin"], text=True)
            mirror.git("fetch", "--", origin.strip(), f"{ref}:{ref}")
    return mirror


@click.command(help=__doc__)
@repo_options
@click.option("--only", type=click.Choice(list(PARTS)), multiple=True, default=list(PARTS))
@click.option(
    "--keep",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keep Sphinx's site in this folder. Later runs then need the full build only for the part `large`.",
)
def main(repo: Path, api_source: str, only: tuple[str, ...], keep: Path | None) -> None:
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        mirror = _mirror_with_pull_requests(repo, folder / "docs.git")
        site = open_site(mirror.path, api_source)
        pages = [each for each in service.typical_api_pages(site) if _has_english(site, each)]
        baselines = partial(measure_baselines, site, pages[0], keep or folder)
        if full := baselines(needs_full="large" in only).full:
            report.row("sphinx-build, full baseline", f"{full:.2f} s")
        with service.start_galley(folder / "galley", mirror, api_source) as server:
            trial = Trial(server, mirror, site, iter(pages), folder)
            with service.watching_memory(server) as samples:
                for part in only:
                    service.wait_until_idle(server)
                    base = replace(
                        baselines(needs_full=False), full=full
                    )  # anew, as the machine's speed drifts
                    report.row("sphinx-build, incremental baseline", f"{base.incremental:.2f} s")
                    report.row("sphinx-build, paste baseline", f"{base.paste:.2f} s")
                    PARTS[part](trial, base, report)
        report.row("All processes, peak PSS", f"{max(samples):.0f} MB", "target 1 GB", max(samples) < 1000)
    raise SystemExit(bool(report.missed))


if __name__ == "__main__":
    main()
