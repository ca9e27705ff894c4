"""How many of the lines that reviews corrected lint flags first, and how many other lines it flags."""

import json
from collections import Counter
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from benchmarks.sites import open_site
from builder.core.findings import Severity
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import linting_renderer
from builder.sources.git import Repository

LEAST_RECALL = 0.59
MOST_OTHERS = 0.09


def part_of(case: dict[str, Any]) -> str:
    """A third of the pull requests are held out: nobody writing a rule should read their cases."""
    return "held out" if sha256(str(case["pr"]).encode()).digest()[0] % 3 == 0 else "tuning"


@click.command()
@click.argument("repo", type=click.Path(exists=True, path_type=Path))
@click.argument("cases", type=click.Path(exists=True, path_type=Path))
@click.option("--api-source", default="none")
@click.option("--by-rule", is_flag=True, help="Also count each rule's lines, in the tuning part alone.")
def main(repo: Path, cases: Path, api_source: str, by_rule: bool) -> None:
    """CASES has a line of JSON for each page: its pr, commit, path and corrected lines."""
    pages = [json.loads(line) for line in cases.read_text("utf-8").splitlines()]
    site, repository = open_site(repo, api_source), Repository(repo)
    lines: Counter[tuple[str, bool]] = Counter()
    flagged: Counter[tuple[str, bool]] = Counter()
    with linting_renderer(site.profile) as renderer, renderer.batch("recall") as batch:
        for commit, group in groupby(pages, lambda case: case["commit"]):
            site = site.derived(repository.snapshot(commit))
            for case in group:
                findings = Checker(batch).check(site, case["path"]).findings
                found = {(each.line, each.rule) for each in findings if each.severity is not Severity.HINT}
                marked, corrected = {line for line, _ in found}, set(case["corrected"])
                written = enumerate(site.source(case["path"]).text.split("\n"), 1)
                counted = corrected | {number for number, line in written if line.strip()}
                for part in (part_of(case), "all"):
                    lines.update((part, number in corrected) for number in counted)
                    flagged.update((part, number in corrected) for number in counted & marked)
                if part_of(case) == "tuning":
                    flagged.update((rule, line in corrected) for line, rule in found if line in counted)
    repository.close()
    if by_rule:
        for rule in sorted({name for name, _ in flagged.keys() - lines.keys()}):
            click.echo(f"{rule:32}{flagged[rule, True]:5} corrected{flagged[rule, False]:5} other")
    shares = {key: flagged[key] / count for key, count in lines.items()}
    for part in ("tuning", "held out", "all"):
        if lines[part, True]:
            click.echo(
                f"{part:9} recall {shares[part, True]:.1%} of {lines[part, True]} corrected lines; "
                f"{shares[part, False]:.1%} of {lines[part, False]} other lines flagged"
            )
    raise SystemExit(shares["all", True] < LEAST_RECALL or shares["all", False] > MOST_OTHERS)


if __name__ == "__main__":
    main()
