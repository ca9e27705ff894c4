"""Submit a repository's real translation changes to Galley, and compare with `sphinx-build -D language=…`.

It runs the repository's code, and `sphinx-build` runs it unconfined: use it on projects that you trust.
"""

import posixpath
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from benchmarks.own_build import CACHE, NO_NETWORK, OwnBuild, Reference, content_of
from benchmarks.service import Report, scratch_mirror, start_galley, wait_until_idle
from builder.core.limits import MEGABYTE
from builder.engines.project.interpreters import Environment, given_environment
from builder.pipeline.trusted import site_confs
from builder.profiles import load_profile
from builder.site.layout import Layout
from builder.sources.git import Repository
from builder.sources.snapshot import Snapshot
from tests.support.repos import Repo
from tests.support.server import Server, eventually

_ENGINES = {"built-in": "plain", "project": "trusted"}  # and the slug of each one's project
_MOST_CATALOGS = 10  # a change to more is a merge of new source text into every language


@dataclass(frozen=True)
class Translation:
    """A real commit, with its parent's `conf.py` kept from the network."""

    original: str
    base: Snapshot
    files: dict[str, bytes | None]
    language: str


@dataclass
class Score:
    """Of one engine. The lists hold descriptions."""

    compared: int = 0
    unlike: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)  # of the changes to one catalog


def translations(repo: Repo, repository: Repository, tip: str) -> Iterator[Translation]:
    """The newest first, of those that edit one language's catalogs and no other file of the docs."""
    profile = load_profile("sphinx")
    folder = Layout(profile, repository.snapshot(tip)).root
    options = ["--min-parents=1", "--max-parents=1", tip, "--", "*.po"]
    for commit in repository.text("rev-list", *options).split():
        head = repository.snapshot(commit)
        layout = Layout(profile, head)
        paths = [each.path for each in repository.changes(f"{commit}^", commit)]
        paths = [each for each in paths if each.startswith(folder) or layout.is_catalog(each)]
        languages = set(map(layout.language, paths))
        if len(paths) <= _MOST_CATALOGS and len(languages) == 1 and all(map(layout.is_catalog, paths)):
            conf = site_confs(head, profile)[layout.source.code].conf
            offline = {conf: head.read(conf, MEGABYTE) + f"\n{NO_NETWORK}\n".encode()}
            base = repository.snapshot(repo.commit("refs/replayed", offline, parents=[f"{commit}^"]))
            files = {path: head.read(path, 64 * MEGABYTE) if path in head.files else None for path in paths}
            yield Translation(commit[:8], base, files, languages.pop())


@dataclass
class Replay:
    repo: Repo
    repository: Repository
    server: Server
    environment: Environment
    scratch: Path
    scores: dict[str, Score]
    incremental: list[float] = field(default_factory=list)

    def _get(self, url: str) -> Any:
        """A preview host's name need not resolve."""
        parts = urlsplit(url)
        return self.server.http.get(parts.path, headers={"Host": parts.netloc})

    def _warm_up(self, slug: str, change: Translation) -> None:
        """`sphinx-build` starts from a built base, and so does Galley. No page of the change is opened."""
        empty = self.server.preview(self.repo.pull({}, onto=change.base.commit), project=slug)
        page = f"{empty['plain_site_url']}{change.language}/no-such-page.html"
        eventually(lambda: self._get(page).status_code == 404, seconds=3600)

    def _compare(self, score: Score, name: str, preview: Any, before: Reference, after: Reference) -> None:
        listed = {each["docname"]: each for each in preview["pages"] if each["change"] != "deleted"}
        for docname in listed.keys() & after.pages.keys():
            ours, theirs = (
                content_of(self._get(listed[docname]["url"]).content).text,
                after.pages[docname].text,
            )
            score.compared += 1
            if ours != theirs:
                around = slice(max((at := len(posixpath.commonprefix([ours, theirs]))) - 30, 0), at + 50)
                score.unlike.append(f"{name} {docname}: {ours[around]!r} for {theirs[around]!r}")
        changed = (each for each, page in after.pages.items() if page != before.pages.get(each))
        score.missed += [f"{name} {each}" for each in changed if each not in listed]
        for each in preview["findings"]:
            if each["severity"] == "error" and each["new"]:
                # Sphinx names the source page, and only the line on which a paragraph starts.
                pages = [docname for docname, page in listed.items() if page["path"] == each["path"]]
                is_confirmed = any(f"/{docname}." in after.warnings for docname in pages)
                said = f"{name} {each['path']}:{each['line']} {each['rule']}: {each['message']}"
                (score.errors if is_confirmed else score.unconfirmed).append(said)

    def score(self, change: Translation) -> None:
        self.repo.git("update-ref", f"refs/heads/{self.repo.branch}", change.base.commit)
        number = self.repo.pull(change.files, onto=change.base.commit)
        head, profile = self.repository.snapshot(self.repo.head(number)), load_profile("sphinx")
        layout = Layout(profile, head)
        [edition] = (each for each in layout.catalog_editions if each.language.code == change.language)
        site_conf = site_confs(head, profile)[layout.source.code]
        told = {**site_conf.overrides, "language": edition.language.locale}
        own = OwnBuild(
            self.scratch / "own",
            CACHE,
            self.repository,
            replace(site_conf, overrides=told),
            self.environment,
            (),
        )
        before = own.reference(change.base)
        if is_timed := len(change.files) == 1:
            self.incremental.append(own.incremental(change.base, head).seconds)
        after = own.reference(head)
        for engine, score in self.scores.items():
            self._warm_up(_ENGINES[engine], change)
            if is_timed:
                wait_until_idle(self.server)  # a project's first preview starts processes in the background
            started = time.perf_counter()
            preview = self.server.preview(number, project=_ENGINES[engine])
            score.seconds += [time.perf_counter() - started] * is_timed
            if preview["status"] != "ready":
                raise click.ClickException(f"the preview of {change.original} failed: {preview['error']}")
            self._compare(score, f"{change.original} {change.language}", preview, before, after)
        click.echo(f"{change.original} {change.language}: {len(preview['pages'])} pages", err=True)


def report_on(report: Report, engine: str, score: Score, incremental: list[float]) -> None:
    click.echo(f"\nThe {engine} engine")
    for kind in ("unlike", "missed", "errors", "unconfirmed"):
        for each in getattr(score, kind):
            click.echo(f"  {kind}: {each}")
    alike = score.compared - len(score.unlike)
    is_met = score.compared > 0 and alike >= 0.99 * score.compared
    report.row(
        "Pages that read as sphinx-build makes them", f"{alike}/{score.compared}", "target 99%", is_met
    )
    report.row("Changed pages that were not listed", str(len(score.missed)), "target 0", not score.missed)
    report.row("New errors on pages that Sphinx warns of", str(len(score.errors)), "read them above")
    report.row("New errors on other pages", str(len(score.unconfirmed)), "read them above")
    if score.seconds:
        name = f"A change to one catalog, median of {len(score.seconds)}"
        seconds, baseline = statistics.median(score.seconds), statistics.median(incremental)
        report.ratio(name, seconds, baseline, "the incremental build", 3)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--python",
    type=click.Path(exists=True, path_type=Path),
    default=sys.executable,
    help="One that has the docs' requirements. By default, Galley's own.",
)
@click.option("--changes", "count", default=20, show_default=True)
@click.option(
    "--engine", "engines", multiple=True, type=click.Choice(list(_ENGINES)), help="By default, both."
)
def main(folder: Path, python: Path, count: int, engines: tuple[str, ...]) -> None:
    scores = {engine: Score() for engine in engines or _ENGINES}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        repo = scratch_mirror(folder.resolve(), scratch / "docs.git")
        with closing(Repository(repo.path)) as repository, start_galley(scratch, repo, "none") as server:
            changes = list(islice(translations(repo, repository, repo.branch), count))
            if not changes:
                raise click.ClickException("no commit changes only the catalogs of one language")
            for engine in scores:
                trust = ["--trust", "--python", python.absolute()] * (engine == "project")
                server.galley("project", _ENGINES[engine], "--repo", repo.path, *trust)
            replay = Replay(repo, repository, server, given_environment(python.absolute()), scratch, scores)
            for change in reversed(changes):
                replay.score(change)
    report = Report()
    click.echo(f"{len(changes)} changes in {len({each.language for each in changes})} languages")
    for engine, score in scores.items():
        report_on(report, engine, score, replay.incremental)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
