"""Build every pull request of a mirror twice, open its workspace and a page, and watch the memory."""

import statistics
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import click

from benchmarks import service
from benchmarks.service import Report, percentile
from benchmarks.sites import repo_options
from tests.support.repos import Repo
from tests.support.server import Server

WINDOWS = 4  # into which a replay's samples of memory are divided
_AGAIN = 1_000_000
_BROKEN = {"page-crashed", "child-died", "too-slow", "too-deep", "out-of-memory"}


@dataclass
class Replay:
    seconds: list[float] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)
    trouble: set[int] = field(default_factory=set)

    def review(self, server: Server, number: int) -> None:
        started = time.perf_counter()
        preview = server.preview(number)
        self.seconds.append(time.perf_counter() - started)
        broken = [each["message"] for each in preview["findings"] if each["rule"] in _BROKEN]
        if preview["status"] != "ready" or broken:
            self.trouble.add(number)
            click.echo(f"#{number}: {preview['error'] or broken}")
        for url in (preview["url"], f"{preview['url']}?view=changes", preview["site_url"]):
            while "data-sheet-waiting" in (text := server.http.get(url).text):
                time.sleep(0.2)
            if 'class="cause"' in text:  # a view that failed says so with a 200
                self.trouble.add(number)
                click.echo(f"#{number}: {url} shows a failure")
        self.memory.append(service.megabytes(server))


def replay(server: Server, numbers: list[int]) -> Replay:
    done = Replay()
    for number in numbers:
        done.review(server, number)
    return done


def opened_again(server: Server, mirror: Repo, numbers: list[int]) -> list[int]:
    """The same commits under new numbers and with no rendered page kept, so that all is done again."""
    # Moved and not deleted, since a worker may still be writing there.
    (server.data_dir / "storage" / "outcomes").rename(server.folder / "first-outcomes")
    for number in numbers:
        mirror.git("update-ref", f"refs/pull/{_AGAIN + number}/head", mirror.head(number))
    return [_AGAIN + number for number in numbers]


def report_memory(first: list[float], second: list[float], report: Report) -> None:
    """One sample swings with the children that happen to be alive, so each figure is a median of several."""
    window = max(len(first) // WINDOWS, 1)
    start, end = statistics.median(first[:window]), statistics.median(first[-window:])
    report.row("PSS at the end of the first replay", f"{end:.0f} MB", f"{start:.0f} MB at its start")
    later = [statistics.median(second[at : at + window]) for at in range(len(second) - window + 1)]
    beside = f"{max(later) / end - 1:+.1%} (target 5%); {later[-1]:.0f} MB at its end"
    report.row("PSS in the second, at its highest", f"{max(later):.0f} MB", beside, max(later) <= 1.05 * end)


@click.command(help=__doc__)
@repo_options
@click.option("--every", type=click.IntRange(1), default=1, help="Take only every Nth pull request.")
def main(repo: Path, api_source: str, every: int) -> None:
    report, statuses = Report(), Counter[int]()
    with tempfile.TemporaryDirectory() as scratch:
        mirror = service.scratch_mirror(repo, Path(scratch, "docs.git"))
        refs = mirror.git("for-each-ref", "--format=%(refname)", "refs/pull/*/head").split()
        numbers = sorted(int(ref.split("/")[2]) for ref in refs)[::every]
        with service.start_galley(Path(scratch), mirror, api_source) as server:
            server.http.event_hooks["response"] = [lambda response: statuses.update([response.status_code])]
            service.wait_until_idle(server)
            first = replay(server, numbers)
            second = replay(server, opened_again(server, mirror, numbers))
            logged = server.log.count("Traceback")
    server_errors = sum(count for status, count in statuses.items() if status >= 500)
    trouble = first.trouble | second.trouble
    report.row(
        "Pull requests that failed, or had a page fail",
        f"{len(trouble)}",
        f"of {2 * len(numbers)}",
        not trouble,
    )
    report.row("Answers with a 5xx status", f"{server_errors}", f"of {statuses.total()}", not server_errors)
    report.row("Tracebacks in the log", f"{logged}", "", not logged)
    report.row(
        "Submit to ready in the first replay, median",
        f"{statistics.median(first.seconds):.2f} s",
        f"p95 {percentile(first.seconds, 95):.2f} s",
    )
    report_memory(first.memory, second.memory, report)
    raise SystemExit(bool(report.missed))


if __name__ == "__main__":
    main()
