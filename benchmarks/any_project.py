"""Replay any repository's docs changes on the project engine, and compare with its own `sphinx-build`.

It runs the repository's code, and `sphinx-build` runs it unconfined: use it on projects that you trust.
"""

import posixpath
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import click
import lxml.html
import psutil

from benchmarks.own_build import Content, OwnBuild, Run, content_of, text_of
from builder.core.findings import Finding, Severity
from builder.core.limits import MEGABYTE, Limits
from builder.engines.project.conf_files import find_conf_files
from builder.engines.project.engine import ProjectEngine
from builder.engines.project.environments import Environments
from builder.engines.project.interpreters import Environment, given_environment
from builder.engines.project.policy import usable_files
from builder.engines.project.site_conf import SiteConf
from builder.pipeline import Checker, Pipeline, changed_pages
from builder.profiles import load_profile
from builder.sandbox.policy import Secrets
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind
from builder.sources.git import Checkout, Repository
from builder.sources.snapshot import Snapshot

_PAGE_SUFFIXES = ("rst", "md", "ipynb", "po")
_NO_NETWORK = "intersphinx_mapping = {}"
_SLOW_BUILD_SECONDS = 20


@dataclass
class Score:
    """Of one change. The lists hold docnames, or findings."""

    commit: str
    edited_pages: int
    seconds: float
    memory_bytes: tuple[int, int]  # idle, and just after the change
    incremental: Run
    clean: Run
    compared: int = 0
    unlike: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    unreal_errors: list[str] = field(default_factory=list)


def with_conf_lines(snapshot: Snapshot, conf: str, lines: Sequence[str]) -> Snapshot:
    text = "\n".join(["", *lines, ""]).encode()
    return replace(snapshot.overlaid({conf: snapshot.read(conf, MEGABYTE) + text}), commit=snapshot.commit)


def docs_commits(repository: Repository, tip: str, site_conf: SiteConf) -> Iterator[str]:
    """The newest first, without those whose code would need a reviewer's approval."""
    folder = site_conf.as_json()["source"]
    patterns = [posixpath.join(folder, f"*.{suffix}") for suffix in _PAGE_SUFFIXES]
    for commit in repository.text(
        "rev-list", "--min-parents=1", "--max-parents=1", tip, "--", *patterns
    ).split():
        base, head = repository.snapshot(f"{commit}^"), repository.snapshot(commit)
        if (
            site_conf.conf in base.files
            and not usable_files(base, head, site_conf.conf, (), Limits()).left_out
        ):
            yield commit


def warm_memory(engine: ProjectEngine) -> tuple[int, int]:
    """Of the parents, and of those together with the children that wait a while after a change."""
    parents = [psutil.Process(each.tree.pid) for each in engine.pool.parents]
    children = [
        each for parent in parents for each in parent.children() if each.status() != psutil.STATUS_ZOMBIE
    ]
    idle = sum(each.memory_info().rss for each in parents)
    return idle, idle + sum(each.memory_full_info().uss for each in children)


def preview(
    checker: Checker, site: Site, base: Site, changes: list[Change]
) -> tuple[list[Change], list[Finding]]:
    """A worker's steps up to `ready`. Returns the pages that it lists, and the new findings."""
    pages = [each for each in changed_pages(site, base, changes) if each.kind is not ChangeKind.DELETED]
    pages += checker.affected_pages(site, base, changes)
    findings = [finding for page in pages for finding in checker.check_change(site, base, page).findings]
    return pages, [each for each in findings + checker.lint_change(site, base, changes) if each.new]


@dataclass
class Replay:
    repository: Repository
    snapshot_of: Callable[[str], Snapshot]
    environment_for: Callable[[Snapshot, bool], Environment]
    engine: ProjectEngine
    pipeline: Pipeline
    own: OwnBuild

    def score(self, commit: str) -> Score:
        base = self.snapshot_of(f"{commit}^")
        python = self.environment_for(base, False).python
        warm = self.engine.follow(base)
        if warm.failure:
            raise click.ClickException(str(warm.failure))
        base_site = Site(base, load_profile("sphinx")).based_on(base)
        for language in base_site.layout.codes:
            base_site.index(language)

        started = time.perf_counter()
        head = self.snapshot_of(commit)
        site = base_site.derived(head).based_on(base)
        with self.pipeline.batch(commit) as checker:
            pages, findings = preview(checker, site, base_site, self.repository.changes(f"{commit}^", commit))
        seconds, memory = time.perf_counter() - started, warm_memory(self.engine)

        session = warm.session(head)
        [(language, fork)] = session.forks.items()
        listed = [name for name, page in fork.documents.items() if page.path in {each.path for each in pages}]
        shown = {
            name: (
                content_of(session.themed_file(language, f"{name}.html") or b"<p>", fork.build.checkout),
                session.render_document(fork, name).html.replace(str(fork.build.checkout), ""),
            )
            for name in listed
        }

        self.own.clean(base, python)
        before = self.own.pages()
        incremental = self.own.incremental(base, head, python)
        clean = self.own.clean(head, python)
        after = self.own.pages()
        edited = sum(each.kind is not ChangeKind.AFFECTED for each in pages)
        score = Score(commit[:8], edited, seconds, memory, incremental, clean, len(shown))
        differences = {name: difference(*ours, after.get(name)) for name, ours in shown.items()}
        score.unlike = [f"{name} ({found})" for name, found in differences.items() if found]
        score.missed = [name for name in after if after[name] != before.get(name) and name not in shown]
        score.unreal_errors = [
            f"{each.path}:{each.line} {each.rule}"
            for each in findings
            if each.severity is Severity.ERROR and each.path not in clean.warnings
        ]
        return score


def difference(themed: Content, body: str, own: Content | None) -> str:
    """Empty if there is none. The workspace's body is compared by its characters, since tabs' labels move."""
    if own is None:
        return "sphinx-build has no such page"
    for ours, theirs in ((themed.text, own.text), (" ".join(themed.targets), " ".join(own.targets))):
        if ours != theirs:
            around = slice(max((at := len(posixpath.commonprefix([ours, theirs]))) - 30, 0), at + 50)
            return f"{ours[around]!r} for {theirs[around]!r}"
    characters, expected = Counter(text_of(lxml.html.fromstring(f"<div>{body}</div>"))), Counter(own.text)
    lacking, extra = (
        dict((a - b).most_common(8)) for a, b in ((expected, characters), (characters, expected))
    )
    return f"the workspace lacks {lacking} and adds {extra}" if lacking or extra else ""


def report(scores: Sequence[Score]) -> None:
    compared, unlike = sum(each.compared for each in scores), sum(len(each.unlike) for each in scores)
    click.echo(f"\n{len(scores)} changes; {compared - unlike} of {compared} pages as sphinx-build makes them")
    click.echo(f"pages missed: {sum(len(each.missed) for each in scores)}")
    click.echo(
        f"errors in files that Sphinx does not warn of: {sum(len(each.unreal_errors) for each in scores)}"
    )
    if small := [each for each in scores if 1 <= each.edited_pages <= 2]:
        seconds = statistics.median(each.seconds for each in small)
        incremental = statistics.median(each.incremental.seconds for each in small)
        clean = statistics.median(each.clean.seconds for each in small)
        aim = "aim: 0.05" if clean >= _SLOW_BUILD_SECONDS else f"no aim under {_SLOW_BUILD_SECONDS} s"
        click.echo(f"median of {len(small)} changes to one or two pages: {seconds:.2f} s")
        click.echo(
            f"  {seconds / incremental:.2f} of the incremental build's {incremental:.2f} s (aim: 0.33)"
        )
        click.echo(f"  {seconds / clean:.3f} of the clean build's {clean:.1f} s ({aim})")
    idle, busy = map(statistics.median, zip(*(each.memory_bytes for each in scores), strict=True))
    own = statistics.median(each.clean.memory_bytes for each in scores)
    click.echo(f"memory: {idle / MEGABYTE:.0f} MB, {idle / own:.2f} of sphinx-build's peak (aim: 1.5)")
    click.echo(f"  {busy / own:.2f} with the children that wait just after a change")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--conf", help="The path of conf.py in the repository. By default it is searched for.")
@click.option(
    "--python", type=click.Path(exists=True, path_type=Path), help="By default one is made with uv."
)
@click.option(
    "--tip", default="HEAD", show_default=True, help="The changes are the latest up to this commit."
)
@click.option("--changes", "count", default=20, show_default=True)
@click.option("--define", "-D", "defined", multiple=True, metavar="NAME=VALUE", help="As for sphinx-build.")
@click.option("--conf-line", "lines", multiple=True, help=f"Added to conf.py after `{_NO_NETWORK}`.")
def main(
    folder: Path,
    conf: str | None,
    python: Path | None,
    tip: str,
    count: int,
    defined: tuple[str, ...],
    lines: tuple[str, ...],
) -> None:
    with closing(Checkout(folder.resolve())) as repository, tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        site_conf = SiteConf(
            find_conf_files(repository.snapshot(tip), conf)[0],
            overrides=dict(each.partition("=")[::2] for each in defined),
        )
        given = python and given_environment(python.absolute())
        environments = Environments(scratch / "environments", Secrets())

        def snapshot_of(commit: str) -> Snapshot:
            return with_conf_lines(repository.snapshot(commit), site_conf.conf, [_NO_NETWORK, *lines])

        environment_for = (lambda *_: given) if given else environments.source(site_conf.conf, repository)
        commits = list(islice(docs_commits(repository, tip, site_conf), count))
        if not commits:
            raise click.ClickException("no commit changes the pages without changing code")
        engine = ProjectEngine(scratch / "builds", {"": site_conf}, environment_for, repository=repository)
        with engine, Pipeline(load_profile("sphinx"), engine=engine) as pipeline:
            pipeline.start(spares=1)
            own = OwnBuild(scratch / "own", repository, site_conf)
            replay, scores = Replay(repository, snapshot_of, environment_for, engine, pipeline, own), []
            for commit in reversed(commits):
                scores.append(score := replay.score(commit))
                click.echo(
                    f"{score.commit}  {score.edited_pages} edited, {score.compared} compared  "
                    f"{score.seconds:.2f} s against {score.incremental.seconds:.2f} "
                    f"and {score.clean.seconds:.1f}"
                )
                for kind in ("unlike", "missed", "unreal_errors"):
                    if found := getattr(score, kind):
                        click.echo(f"  {kind.replace('_', ' ')}: {', '.join(found)}")
    report(scores)


if __name__ == "__main__":
    main()
