"""Measure three Sphinx baselines, then Galley over HTTP on text that is in no cache."""

import compileall
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks import service
from benchmarks.plain_sphinx import sphinx_build, write_conf, write_project
from benchmarks.service import Report, build, edited, timed
from benchmarks.sites import open_site, repo_options
from builder.engines.builtin.child import expand
from builder.site.site import Site
from tests.support.repos import Repo
from tests.support.server import Server

LARGE_PR = 6171
RUNS, SMALL_PRS, PASTES = 3, 9, 31


@dataclass(frozen=True)
class Baselines:
    full: float
    incremental: float
    paste: float


def measure_baselines(site: Site, page: str, folder: Path) -> Baselines:
    compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2)  # or Sphinx would compile as it starts
    sources = write_project(site, folder / "site")
    full = sphinx_build(sources, folder / "html")
    incremental, paste = [], []
    for _ in range(RUNS):
        file = folder / "site" / page
        file.write_text(edited(file.read_text("utf-8")), "utf-8")
        incremental.append(sphinx_build(sources, folder / "html"))
    write_conf(site, folder / "one", root_doc="index")
    for _ in range(RUNS + 2):
        (folder / "one" / "index.rst").write_text(
            edited(expand(site.source(page), site.profile, site.ask).text), "utf-8"
        )
        shutil.rmtree(folder / "one-html", ignore_errors=True)
        paste.append(sphinx_build(folder / "one", folder / "one-html"))
    return Baselines(full, statistics.median(incremental), statistics.median(paste))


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
        assert self.server.settled(preview["id"])["status"] == "ready"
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


def measure_galley(trial: Trial, base: Baselines, report: Report) -> None:
    small = statistics.median(trial.small_pr() for _ in range(SMALL_PRS))
    report.ratio("Two-page PR, submit to ready", small, base.incremental, "incremental", 30)
    paste = statistics.median(trial.paste() for _ in range(PASTES))
    report.ratio("API page pasted, with its English", paste, base.paste, "paste baseline", 10)
    first, whole = trial.large_pr()
    report.ratio(f"PR {LARGE_PR}, first page", first, base.incremental, "incremental", 5)
    report.ratio(f"PR {LARGE_PR}, all pages", whole, base.full, "full", 3)
    idle, busy = trial.typing()
    report.ratio("Typing pause to preview", idle, base.paste, "paste baseline", 8)
    report.row(
        f"The same while PR {LARGE_PR} builds",
        f"{busy:.3f} s",
        f"{busy / idle:.2f} of idle (target 2)",
        busy <= 2 * idle,
    )
    cold = statistics.median(trial.small_pr_never_indexed(run) for run in range(RUNS))
    report.ratio("Two-page PR, repository never fetched or indexed", cold, base.incremental, "incremental", 5)


@click.command(help=__doc__)
@repo_options
def main(repo: Path, api_source: str) -> None:
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        mirror = service.scratch_mirror(repo, folder / "docs.git")
        if not mirror.git("for-each-ref", f"refs/pull/{LARGE_PR}/head"):  # a plain clone leaves these behind
            origin = subprocess.check_output(["git", "-C", repo, "remote", "get-url", "origin"], text=True)
            mirror.git("fetch", "--", origin.strip(), f"refs/pull/{LARGE_PR}/head:refs/pull/{LARGE_PR}/head")
        site = open_site(mirror.path, api_source)
        pages = service.typical_api_pages(site)
        base = measure_baselines(site, pages[0], folder)
        for name, seconds in vars(base).items():
            report.row(f"sphinx-build, {name} baseline", f"{seconds:.2f} s")
        with service.start_galley(folder / "galley", mirror, api_source) as server:
            service.wait_until_idle(server)
            with service.watching_memory(server) as samples:
                measure_galley(Trial(server, mirror, site, iter(pages), folder), base, report)
        report.row("All processes, peak PSS", f"{max(samples):.0f} MB", "target 1 GB", max(samples) < 1000)
    raise SystemExit(bool(report.missed))


if __name__ == "__main__":
    main()
