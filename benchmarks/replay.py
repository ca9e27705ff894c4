"""Build every pull request of a mirror, open its workspace and a page, and watch the memory."""

import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from benchmarks import service
from benchmarks.service import Report, percentile
from benchmarks.sites import repo_options

WINDOW = 50
_BROKEN = {"page-crashed", "child-died", "too-slow", "too-deep", "out-of-memory"}


@click.command(help=__doc__)
@repo_options
def main(repo: Path, api_source: str) -> None:
    report, statuses, seconds, memory, trouble = Report(), Counter[int](), [], [], []
    with tempfile.TemporaryDirectory() as scratch:
        mirror = service.scratch_mirror(repo, Path(scratch, "docs.git"))
        refs = mirror.git("for-each-ref", "--format=%(refname)", "refs/pull/*/head").split()
        numbers = sorted(int(ref.split("/")[2]) for ref in refs)
        with service.start_galley(Path(scratch), mirror, api_source) as server:
            server.http.event_hooks["response"] = [lambda response: statuses.update([response.status_code])]
            service.wait_until_idle(server)
            for number in numbers:
                started = time.perf_counter()
                preview = server.preview(number)
                seconds.append(time.perf_counter() - started)
                broken = [each["message"] for each in preview["findings"] if each["rule"] in _BROKEN]
                if preview["status"] != "ready" or broken:
                    trouble.append(number)
                    click.echo(f"#{number}: {preview['error'] or broken}")
                for url in (preview["url"], f"{preview['url']}?view=changes", preview["site_url"]):
                    while "data-sheet-waiting" in (text := server.http.get(url).text):
                        time.sleep(0.2)
                    if 'class="cause"' in text:  # a view that failed says so with a 200
                        trouble.append(number)
                        click.echo(f"#{number}: {url} shows a failure")
                memory.append(service.megabytes(server))
            logged = server.log.count("Traceback")
    server_errors = sum(count for status, count in statuses.items() if status >= 500)
    first, last = statistics.median(memory[:WINDOW]), statistics.median(memory[-WINDOW:])
    report.row(
        "Pull requests that failed, or had a page fail",
        f"{len(set(trouble))}",
        f"of {len(numbers)}",
        not trouble,
    )
    report.row("Answers with a 5xx status", f"{server_errors}", f"of {statuses.total()}", not server_errors)
    report.row("Tracebacks in the log", f"{logged}", "", not logged)
    report.row(
        "Submit to ready, median",
        f"{statistics.median(seconds):.2f} s",
        f"p95 {percentile(seconds, 95):.2f} s",
    )
    report.row(
        f"PSS over the last {WINDOW}, median",
        f"{last:.0f} MB",
        f"{first:.0f} MB over the first",
        last < 1.15 * first,
    )
    raise SystemExit(bool(report.missed))


if __name__ == "__main__":
    main()
