"""A running Galley to measure, and pull requests that no cache has seen."""

import statistics
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from builder.core.limits import MEGABYTE, Limits
from builder.site.site import Site
from tests.support.repos import Repo
from tests.support.server import Server

# A benchmark is one client that asks as much as a whole community.
NO_RATE_LIMITS = {f"GALLEY_{kind}_PER_MINUTE": "0" for kind in ("BUILDS", "RENDERS", "COMMENTS")}
# The tests' server differs in these.
_DEFAULTS = {"GALLEY_WEB_PROCESSES": "2", "GALLEY_BACKGROUND_NICENESS": str(Limits.background_niceness)}


def scratch_mirror(repo: Path, path: Path, first_number: int = 900_000) -> Repo:
    subprocess.run(["git", "clone", "--quiet", "--mirror", repo, path], check=True)
    return Repo.at(path, first_number)


def start_galley(folder: Path, repo: Repo, api_source: str, **env: str) -> Server:
    return Server(folder, repo.path, api_source, NO_RATE_LIMITS | _DEFAULTS | env)


def processes(server: Server) -> list[psutil.Process]:
    supervisor = psutil.Process(server.process.pid)
    running = [supervisor]
    for process in supervisor.children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # a project's parent reaps its children only at its next fork
            running += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return running


def megabytes(server: Server) -> float:
    """PSS, so that memory shared between processes counts once."""
    total = 0
    for process in processes(server):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / MEGABYTE


def wait_until_idle(server: Server) -> None:
    """Until the API source is downloaded and summarised, which happens once in an instance's life."""
    while True:
        assert server.process.poll() is None, server.log
        with suppress(psutil.NoSuchProcess):  # one has just ended, so look again
            before = {process.pid: sum(process.cpu_times()[:4]) for process in processes(server)}
            time.sleep(2)
            now = processes(server)
            busy = sum(sum(process.cpu_times()[:4]) - before.get(process.pid, 0) for process in now)
            if busy < 0.4 and not any("pip" in process.cmdline() for process in now):
                return


@contextmanager
def watching_memory(server: Server) -> Iterator[list[float]]:
    samples: list[float] = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(2):
            samples.append(megabytes(server))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def timed(action: Callable[..., object], *arguments: Any, **options: Any) -> float:
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def build(server: Server, number: int, **fields: Any) -> None:
    preview = server.http.post("/api/v1/previews", json={"pr": number, **fields}).raise_for_status().json()
    wait_until_ready(server, preview)


def wait_until_ready(server: Server, preview: dict[str, Any]) -> None:
    while preview["status"] in ("queued", "building"):
        preview = server.http.get(f"/api/v1/previews/{preview['id']}?wait=30").raise_for_status().json()
    assert preview["status"] == "ready", preview["error"]


def edited(text: str) -> str:
    return f"{text.rstrip()}\n\n本段编号为 {uuid.uuid4().int}。\n"


def typical_api_pages(site: Site) -> list[str]:
    """The middle half by size, the median first and the rest in order of their distance from it."""
    paths = [page.described_in for page in site.index("en").generated.values()]
    by_size = sorted(paths, key=lambda path: (len(site.source(path).raw), path))
    middle = len(by_size) // 2
    return [by_size[at] for at in sorted(range(len(by_size)), key=lambda at: abs(at - middle))[:middle]]


def percentile(values: Sequence[float], which: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[which - 1]


@dataclass
class Report:
    missed: list[str] = field(default_factory=list)

    def row(self, name: str, figure: str, comparison: str = "", met: bool | None = None) -> None:
        verdict = "" if met is None else "met" if met else "MISSED"
        print(f"{name:<48} {figure:>10}  {comparison:<52} {verdict}", flush=True)
        if met is False:
            self.missed.append(name)

    def ratio(self, name: str, seconds: float, baseline: float, of: str, target: float) -> None:
        comparison = f"{baseline / seconds:.1f}x faster than {of} (target {target:g}x)"
        self.row(name, f"{seconds:.3f} s", comparison, baseline / seconds >= target)
