"""How time grows with the size of the site, and with the size of a page."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks import service
from benchmarks.service import Report, build, edited, timed
from benchmarks.sites import open_site, repo_options
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.engines.builtin.protocol import Work
from builder.pipeline.pipeline import linting_renderer
from builder.site.site import Site
from tests.support.repos import Repo

TIMES, RUNS = 10, 9
LINEAR = 1.5 * TIMES  # ten times the input in at most this many times the time


def enlarge(repo: Repo, site: Site) -> None:
    """Nine more copies of every page, each with a text and labels of its own."""
    files = {}
    for path in site.scans:
        text = site.source(path).raw
        folder = site.layout.root + (f"/{site.profile.api.folder}" if site.layout.is_api_page(path) else "")
        for copy in range(1, TIMES):
            own = (
                text.replace(".. _", f".. _copy{copy}_").replace(":: paddle.", f":: copy{copy}.")
                + "\n" * copy
            )
            files[f"{folder}/copy{copy}{path.removeprefix(folder)}"] = own
    repo.commit(f"refs/heads/{repo.branch}", files)


def index_seconds(repo: Repo) -> float:
    site = open_site(repo.path, "none")
    return timed(lambda: [site.index(language) for language in site.layout.codes])


def small_pr_seconds(repo: Repo, site: Site, folder: Path, api_source: str) -> float:
    pages = iter(service.typical_api_pages(site))

    def pull() -> int:
        return repo.pull({path: edited(site.source(path).raw) for path in (next(pages), next(pages))})

    with service.start_galley(folder, repo, api_source) as server:
        service.wait_until_idle(server)
        return statistics.median(timed(build, server, pull()) for _ in range(RUNS))


def _growth(report: Report, name: str, small: float, large: float, allowed: float) -> None:
    comparison = f"{large / small:.2f} times {small:.3f} s (target {allowed:g})"
    report.row(name, f"{large:.3f} s", comparison, large / small <= allowed)


def _alternately(small: Callable[[], float], large: Callable[[], float]) -> tuple[float, float]:
    """Medians. They take turns, so that a change in the machine's speed meets both."""
    smalls, larges = zip(*((small(), large()) for _ in range(3)), strict=True)
    return statistics.median(smalls), statistics.median(larges)


def measure_page(site: Site, report: Report) -> None:
    text = "\n\n".join(site.source(path).text for path in service.typical_api_pages(site)[:30])
    with linting_renderer(site.profile) as renderer:

        def seconds(source: str) -> float:
            page = PageInput(Source("docs/long_cn.rst", edited(source)), "zh", "docs/")
            started = time.perf_counter()
            assert not renderer.run(site, Work.CHECK, page).failure
            return time.perf_counter() - started

        seconds(text)
        times = _alternately(lambda: seconds(text), lambda: seconds(text * TIMES))
        _growth(report, "A page ten times as long", *times, LINEAR)


@click.command(help=__doc__)
@repo_options
def main(repo: Path, api_source: str) -> None:
    report = Report()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (
            service.scratch_mirror(repo, Path(scratch, f"{name}.git")) for name in ("small", "large")
        )
        site = open_site(small.path, "none")
        enlarge(large, site)
        times = _alternately(lambda: index_seconds(small), lambda: index_seconds(large))
        _growth(report, "Indexing a site ten times as large", *times, LINEAR)
        seconds = [
            small_pr_seconds(each, site, each.path.with_suffix(""), api_source) for each in (small, large)
        ]
        _growth(report, "A two-page PR on that site", seconds[0], seconds[1], 1.5)
        measure_page(site, report)
    raise SystemExit(bool(report.missed))


if __name__ == "__main__":
    main()
