"""Counts a repository's stale passages, and prints a random sample for someone to label."""

import random
import time
from collections import Counter
from pathlib import Path

import click

from benchmarks.sites import open_site
from builder.compare import text_diff
from builder.pipeline.stale_pages import Stale, StalePages, file_pairs
from builder.site.site import Site
from builder.sources.git import Repository

_MARKED = {"same": "{}", "removed": "[-{}-]", "added": "[+{}+]"}


def _case(site: Site, source: str, translation: str, stale: Stale) -> str:
    passage, commit = stale.passage, stale.commit
    lines = [f"{source} {passage.lines} {passage.kind} by {commit.id[:8]} {commit.subject}"]
    pieces = text_diff(passage.before, passage.after)
    lines.append("".join(_MARKED[kind].format(text) for kind, text in pieces))
    if passage.translation_lines:
        first, last = passage.translation_lines
        text = "\n".join(site.source(translation).text.split("\n")[first - 1 : last])
        return "\n".join([*lines, f"{translation}:{first}: {text}"])
    return "\n".join([*lines, f"{translation} has no such passage"])


@click.command(help=__doc__)
@click.option("--repo", required=True, type=click.Path(exists=True, path_type=Path), help="With its history.")
@click.option("--rev", default="HEAD", show_default=True)
@click.option("--profile", default="sphinx", show_default=True)
@click.option("--sample", default=20, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(repo: Path, rev: str, profile: str, sample: int, seed: int) -> None:
    site = open_site(repo, "none", rev, profile)
    pairs, started = file_pairs(site), time.perf_counter()
    by_pair = list(StalePages(site, Repository(repo), site.snapshot.commit).find(pairs))
    seconds = time.perf_counter() - started
    found = [(*pair, stale) for pair, each in zip(pairs, by_pair, strict=True) for stale in each]
    for number, case in enumerate(random.Random(seed).sample(found, min(sample, len(found))), 1):
        click.echo(f"--- {number}. {_case(site, *case)}\n")
    kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(each.passage.kind for *_, each in found).items())
    click.echo(f"{len(found)} stale passages ({kinds}) on {sum(map(bool, by_pair))} of {len(pairs)} pairs")
    click.echo(f"Found in {seconds:.1f} s")


if __name__ == "__main__":
    main()
