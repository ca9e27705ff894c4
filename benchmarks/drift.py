"""Counts a site's drift findings, and prints a random sample with both sides for someone to label."""

import random
import time
from collections import Counter
from pathlib import Path

import click

from benchmarks.sites import pass_site
from builder.core.findings import Finding
from builder.pipeline.drift import PageDrift, site_drift
from builder.pipeline.pipeline import Pipeline
from builder.site.pairing import generated_text
from builder.site.site import Site


def _english(site: Site, row: PageDrift) -> str:
    twin = site.layout.twin(row.path)
    return site.source(twin).text if twin else generated_text(site, row.api_name).rst or ""


def _write_case(site: Site, row: PageDrift, finding: Finding, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "finding.txt").write_text(f"{row.path}:{finding.line}: {finding.message.en}\n", "utf-8")
    (folder / "chinese.txt").write_text(site.source(row.path).text, "utf-8")
    (folder / "english.txt").write_text(_english(site, row), "utf-8")


@click.command(help=__doc__)
@pass_site
@click.option("--sample", default=100, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--out", type=click.Path(path_type=Path), help="Write both pages of each sampled finding here.")
def main(site: Site, sample: int, seed: int, out: Path | None) -> None:
    with Pipeline(site.profile) as pipeline:
        started = time.perf_counter()
        rows = site_drift(site, pipeline)
        seconds = time.perf_counter() - started
        found = [(row, finding) for row in rows for finding in row.findings]
        for number, (row, finding) in enumerate(
            random.Random(seed).sample(found, min(sample, len(found))), 1
        ):
            click.echo(f"{number}\t{row.path}:{finding.line}\t{finding.rule}\t{finding.message.en}")
            if out:
                _write_case(site, row, finding, out / str(number))
    for name, count in Counter(row.status for row in rows).most_common():
        click.echo(f"{count:6} pages {name}")
    for rule, count in Counter(finding.rule for _, finding in found).most_common():
        pages = len({row.path for row, finding in found if finding.rule == rule})
        click.echo(f"{count:6} {rule} on {pages} pages")
    click.echo(f"{len(found)} findings in {seconds:.1f} s")


if __name__ == "__main__":
    main()
