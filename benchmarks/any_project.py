"""Submit any repository's docs changes to a real Galley, and compare with the project's own `sphinx-build`.

It runs the repository's code, and `sphinx-build` runs it unconfined: use it on projects that you trust.
"""

import os
import posixpath
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import click
import psutil

from benchmarks.docs_history import DocsChange, DocsHistory
from benchmarks.own_build import CACHE, NO_NETWORK, Content, OwnBuild, content_of
from benchmarks.service import Report, processes, start_galley
from builder.core.limits import MEGABYTE
from builder.engines.cache import digest
from builder.engines.project.environments import Environments
from builder.engines.project.interpreters import given_environment
from builder.pipeline.trusted import Trust, site_confs
from builder.profiles import load_profile
from builder.sandbox.policy import Secrets
from tests.support.repos import Repo
from tests.support.server import Server, eventually

_SLUG = "replayed"
_SLOW_BUILD_SECONDS = 20
_SET_UP_SECONDS = 3600


@dataclass
class Score:
    """Of one change. The lists hold pages' addresses, or findings."""

    seconds: float
    incremental_seconds: float = 0  # if the change was timed
    compared: int = 0
    unlike: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    unconfirmed_errors: list[str] = field(default_factory=list)


def difference(themed: Content, plain: Content, own: Content) -> str:
    """Empty if there is none. The sanitised body is compared by its characters, since tabs' labels move."""
    for ours, theirs in ((themed.text, own.text), (" ".join(themed.targets), " ".join(own.targets))):
        if ours != theirs:
            around = slice(max((at := len(posixpath.commonprefix([ours, theirs]))) - 30, 0), at + 50)
            return f"{ours[around]!r} for {theirs[around]!r}"
    characters, expected = Counter(plain.text), Counter(own.text)
    lacking, extra = (
        dict((a - b).most_common(8)) for a, b in ((expected, characters), (characters, expected))
    )
    return f"the sanitised body lacks {lacking} and adds {extra}" if lacking or extra else ""


def agents_memory(server: Server) -> int:
    """Of the project's parents, with what their children do not share with them."""
    agents = {}
    for process in processes(server):
        with suppress(psutil.Error):
            if any(each.endswith("galley_agent/__main__.py") for each in process.cmdline()):
                agents[process.pid] = (process.ppid(), process.memory_full_info())
    return sum(memory.uss if parent in agents else memory.rss for parent, memory in agents.values())


@dataclass
class Replay:
    history: DocsHistory
    server: Server
    own: Mapping[str, OwnBuild]  # by language

    def wait_for_branch(self, commit: str) -> None:
        def ended() -> tuple[str | None, str] | None:
            with closing(sqlite3.connect(next(self.server.data_dir.glob("*.sqlite3")))) as database:
                query = (
                    "SELECT stored_failure, log FROM previews_setup WHERE head = ? AND stored_step IS NULL"
                )
                return database.execute(query, [commit]).fetchone()

        failure, log = eventually(ended, _SET_UP_SECONDS)
        if failure:
            raise click.ClickException(f"Galley could not build the branch: {failure}\n{log[-2000:]}")

    def follow(self, commit: str) -> None:
        """Galley notices that the branch has moved when anything is submitted, here an empty change."""
        self.history.move_branch(commit)
        self.server.preview(self.history.repo.pull({}, onto=commit), project=_SLUG)
        self.wait_for_branch(commit)

    def _content(self, url: str) -> Content:
        """A preview host's name need not resolve."""
        parts = urlsplit(url)
        return content_of(self.server.http.get(parts.path, headers={"Host": parts.netloc}).content)

    def _compare(self, score: Score, preview: dict[str, Any], change: DocsChange) -> None:
        before: dict[str, Content] = {}
        after: dict[str, Content] = {}
        warnings = ""
        for language, own in self.own.items():
            for pages, commit in ((before, change.base), (after, change.head)):
                reference = own.reference(self.history.repository.snapshot(commit))
                pages |= {f"{language}/{name}.html": each for name, each in reference.pages.items()}
            warnings += reference.warnings
        listed = {
            unquote(each["url"].removeprefix(preview["site_url"])): each["url"]
            for each in preview["pages"]
            if each["change"] != "deleted"
        }
        # A file that conf.py excludes is listed for its findings, but is no page of the site.
        for address in listed.keys() & after.keys():
            plain = listed[address].replace(preview["site_url"], preview["plain_site_url"])
            score.compared += 1
            if found := difference(self._content(listed[address]), self._content(plain), after[address]):
                score.unlike.append(f"{address} ({found})")
        score.missed = [each for each in after if after[each] != before.get(each) and each not in listed]
        score.unconfirmed_errors = [
            f"{each['path']}:{each['line']} {each['rule']}: {each['message']}"
            for each in preview["findings"]
            if each["severity"] == "error" and not _is_confirmed(each, warnings)
        ]

    def score(self, change: DocsChange, is_timed: bool) -> Score:
        base, head = map(self.history.repository.snapshot, (change.base, change.head))
        incremental = 0.0
        for own in self.own.values():
            own.reference(base)
            if is_timed and own.tells_apart(base, head):
                incremental += own.incremental(base, head).seconds
        number, started = self.history.pull(change), time.perf_counter()
        preview = self.server.preview(number, project=_SLUG)
        score = Score(time.perf_counter() - started, incremental)
        if preview["status"] != "ready":
            raise click.ClickException(f"the preview of {change.original} failed: {preview['error']}")
        self._compare(score, preview, change)
        return score


def _is_confirmed(finding: dict[str, Any], warnings: str) -> bool:
    """Sphinx names the line on which a paragraph starts, so the file is what can be compared."""
    return f"/checkout/{finding['path']}:" in warnings


def timed_changes(changes: Sequence[DocsChange], count: int) -> list[DocsChange]:
    """Changes to one or two pages, spread evenly."""
    small = [each for each in changes if 1 <= each.edited_pages <= 2]
    count = min(count, len(small))
    return [small[(number + 1) * len(small) // count - 1] for number in range(count)]


def summarise(scores: Sequence[Score], builds: Sequence[OwnBuild], memory_bytes: int) -> Report:
    report, compared = Report(), sum(each.compared for each in scores)
    alike = compared - sum(len(each.unlike) for each in scores)
    missed = sum(len(each.missed) for each in scores)
    errors = len({error for each in scores for error in each.unconfirmed_errors})
    name = f"Pages of {len(scores)} changes as sphinx-build makes them"
    report.row(name, f"{alike}/{compared}", "target 99%", alike >= 0.99 * compared)
    report.row("Changed pages that were not listed", str(missed), "target 0", not missed)
    report.row("Errors in files that Sphinx does not warn of", str(errors), "read them above")
    if timed := [each for each in scores if each.incremental_seconds]:
        seconds = statistics.median(each.seconds for each in timed)
        incremental = statistics.median(each.incremental_seconds for each in timed)
        runs = [each.clean_runs for each in builds if each.clean_runs]
        clean = statistics.mean(statistics.median(run.seconds for run in each) for each in runs)
        name = f"Submit to ready, median of {len(timed)} small changes"
        report.ratio(name, seconds, incremental, f"incremental, {incremental:.2f} s", 3)
        if clean >= _SLOW_BUILD_SECONDS:
            report.ratio("The same", seconds, clean, f"clean, {clean:.1f} s", 20)
        else:
            report.row("The clean build", f"{clean:.1f} s", f"{clean / seconds:.1f}x; too quick for a target")
        peak = statistics.mean(max(run.memory_bytes for run in each) for each in runs)
        share = memory_bytes / len(builds) / peak
        comparison = f"{share:.2f} of sphinx-build's peak (target 1.5)"
        report.row("Memory when warm", f"{memory_bytes / MEGABYTE:.0f} MB", comparison, share <= 1.5)
    return report


def run(replay: Replay, timed: Sequence[DocsChange], only_timed: bool) -> Report:
    """The branch stands at the base of the next timed change, so the others have branched earlier."""
    changes, scores = replay.history.changes, []
    standing = replay.history.repo.git("rev-parse", "HEAD")
    replay.wait_for_branch(standing)
    memory_bytes = agents_memory(replay.server)
    replay.follow(standing)
    for position, change in enumerate(changes):
        if only_timed and change not in timed:
            continue
        wanted = next((each for each in changes[position:] if each in timed), changes[-1]).base
        if wanted != standing:
            replay.follow(standing := wanted)
        scores.append(score := replay.score(change, change in timed))
        against = f" against {score.incremental_seconds:.2f} s" if change in timed else ""
        click.echo(
            f"{change.original[:8]}  {change.edited_pages} edited, {score.compared} compared  "
            f"{score.seconds:.2f} s{against}"
        )
        for kind in ("unlike", "missed", "unconfirmed_errors"):
            for found in getattr(score, kind):
                click.echo(f"  {kind.replace('_', ' ')}: {found}")
    return summarise(scores, list(replay.own.values()), memory_bytes)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--conf", default="", help="The path of conf.py in the repository. By default it is searched for."
)
@click.option(
    "--python", type=click.Path(exists=True, path_type=Path), help="By default one is made with uv."
)
@click.option("--tip", default="HEAD", show_default=True, help="Its code runs, on the changes up to it.")
@click.option("--changes", "count", default=20, show_default=True)
@click.option("--timed", default=7, show_default=True, help="How many of the small changes are timed.")
@click.option("--only-timed", is_flag=True, help="Leave out the other changes.")
@click.option("--conf-line", "lines", multiple=True, help=f"Added to conf.py after `{NO_NETWORK}`.")
@click.option(
    "--cache", type=click.Path(path_type=Path), default=CACHE, help="For environments and references."
)
def main(
    folder: Path,
    conf: str,
    python: Path | None,
    tip: str,
    count: int,
    timed: int,
    only_timed: bool,
    lines: tuple[str, ...],
    cache: Path,
) -> None:
    cache = cache.resolve() / digest(os.fsencode(folder.resolve()))[:12]
    with (
        tempfile.TemporaryDirectory() as name,
        closing(DocsHistory(folder.resolve(), Path(name, "replayed.git"), tip)) as history,
    ):
        scratch = Path(name)
        sites = site_confs(history.tip, Trust(conf=conf).fitted(load_profile("sphinx")), conf)
        folders = {language: each.as_json()["source"] for language, each in sites.items()}
        ending = "\n".join(["", NO_NETWORK, *lines, ""])
        history.replay(list(folders.values()), count, {each.conf: ending for each in sites.values()})
        if not history.changes:
            raise click.ClickException("no commit changes the pages")
        if python:
            environment = given_environment(python.absolute())
        else:  # as a server would make it, but kept for the next run
            environments = Environments(cache / "environments", Secrets())
            environment_for = environments.source(next(iter(sites.values())).conf, history.repository)
            environment = environment_for(history.tip, False)
        own = {
            language: OwnBuild(
                scratch / f"own-{language}",
                cache / "references",
                history.repository,
                site_conf,
                environment,
                tuple(
                    f"{each}/" for each in folders.values() if not f"{folders[language]}/".startswith(each)
                ),
                is_installed=not python,
            )
            for language, site_conf in sites.items()
        }
        with start_galley(scratch / "galley", Repo(scratch / "default.git"), "none") as server:
            options = ["--trust", "--python", environment.python, *(["--conf", conf] if conf else [])]
            server.galley("project", _SLUG, "--repo", history.repo.path, *options)
            report = run(Replay(history, server, own), timed_changes(history.changes, timed), only_timed)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
