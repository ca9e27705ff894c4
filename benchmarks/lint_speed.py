"""Lint's cost: on a typical API page beside its render, and on the whole site beside `sphinx-build`."""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.plain_sphinx import sphinx_build, write_project
from benchmarks.sites import open_site
from builder import lint
from builder.engines.builtin.protocol import Work
from builder.pipeline.pipeline import linting_renderer
from builder.site.pages import page_at

_API_PAGES = 200


def _milliseconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    started = clock()
    work()
    return (clock() - started) * 1000


@click.command()
@click.argument("repo", type=click.Path(exists=True, path_type=Path))
@click.option("--api-source", default="none")
@click.option("--whole/--no-whole", default=True, help="Also time the whole site, which takes minutes.")
@click.option(
    "--sample", default=0, help="Print this many of its errors and warnings, at random, to be judged."
)
@click.option("--rules", default="", help="Print a second sample, of the rules that this pattern matches.")
@click.option("--build/--no-build", default=True, help="Compare the whole site's time with sphinx-build's.")
@click.option("--seed", default=0)
def main(repo: Path, api_source: str, whole: bool, sample: int, rules: str, build: bool, seed: int) -> None:
    site, chance = open_site(repo, api_source), random.Random(seed)
    paths = sorted(filter(site.layout.is_api_page, site.scans))
    pages = [page_at(site, path) for path in chance.sample(paths, min(_API_PAGES, len(paths)))]
    for page in pages:  # so that the API source's first reading is not counted
        lint.lint_page(page, site.profile, site.ask)
    alone = median(
        _milliseconds(partial(lint.lint_page, page, site.profile, site.ask), time.process_time)
        for page in pages
    )
    with linting_renderer(site.profile) as renderer:
        renderer.start()
        times = [
            [
                _milliseconds(partial(renderer.run, site, work, page), time.perf_counter)
                for work in (Work.RENDER, Work.CHECK)
            ]
            for page in pages
        ]
    rendered, checked = map(median, zip(*times, strict=True))
    click.echo(
        f"API page, median: lint {alone:.1f} ms of CPU; "
        f"in a new child {rendered:.0f} ms to render and {checked:.0f} ms with lint"
    )
    if not whole:
        return
    command = [
        sys.executable,
        "-m",
        "webapp.cli",
        "lint",
        "--repo",
        str(repo),
        "--rev",
        "HEAD",
        "--format",
        "json",
    ]
    started = time.perf_counter()
    findings = json.loads(
        subprocess.run([*command, "--api-source", api_source], stdout=subprocess.PIPE).stdout
    )
    linted = time.perf_counter() - started
    serious = [each for each in findings if each["severity"] != "hint"]
    chosen = [each for each in serious if re.fullmatch(rules, each["rule"])]
    for among in (serious, chosen) if rules else (serious,):
        click.echo(f"Of {len(among)} errors and warnings:")
        for each in chance.sample(among, min(sample, len(among))):
            click.echo("{path}:{line}:{column}: {message} [{rule}]".format(**each))
    if not build:
        return
    with tempfile.TemporaryDirectory() as scratch:
        built = sphinx_build(write_project(site, Path(scratch, "source")), Path(scratch, "out"))
    click.echo(
        f"Whole site: {len(findings)} findings in {linted:.0f} s; "
        f"sphinx-build {built:.0f} s; ratio {linted / built:.2f}"
    )
    raise SystemExit(linted >= built)


if __name__ == "__main__":
    main()
