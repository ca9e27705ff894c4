"""Starts the pages of random APIs from the template, and counts findings other than unfilled places."""

import random
from collections import Counter

import click

from benchmarks.sites import pass_site
from builder.core.findings import Finding, Severity
from builder.drafting.templates import Template, start_page
from builder.lint import lint_change
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import linting_renderer
from builder.plugins.docstrings.source import docstrings_in
from builder.site.site import Site
from builder.sources.changes import Change, ChangeKind


def documented_apis(site: Site) -> dict[str, str]:
    """The path of each page whose API the source has, by the API's name."""
    pages = site.index("en").generated.values()
    return {page.api_name: page.described_in for page in pages if docstrings_in(site.api).find(page.api_name)}


def without_page(site: Site, path: str) -> Site:
    """As before the page was written: it is gone, and so are its rows in Overview pages."""
    files: dict[str, bytes | None] = {path: None}
    labels = {label.name for label in site.scans[path].labels}
    for other in site.index("zh").pages_referring_to(labels, set()):
        if "/Overview" in other:
            lines = site.source(other).raw.splitlines(keepends=True)
            kept = (line for line in lines if not any(f"<{label}>" in line.lower() for label in labels))
            files[other] = "".join(kept).encode()
    return site.overlaid(files)


def template_findings(checker: Checker, base: Site, name: str) -> list[Finding]:
    """What the template brings in: on its page, on the Overview and about the whole change."""
    texts = start_page(base, Template("function", name)).texts
    site = base.overlaid({path: text.encode() for path, text in texts.items()})
    changes = [
        Change(path, ChangeKind.MODIFIED, path)
        if path in base.scans
        else Change(path, ChangeKind.ADDED, None)
        for path in texts
    ]
    found = [each for change in changes for each in checker.check_change(site, base, change).findings]
    return [each for each in (*found, *lint_change(site, base, changes)) if each.new]


@click.command(help=__doc__)
@pass_site
@click.option("--sample", default=100, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(site: Site, sample: int, seed: int) -> None:
    pages: Counter[str] = Counter()
    with (
        linting_renderer(site.profile) as renderer,
        renderer.batch("templates") as batch,
    ):
        apis = documented_apis(site)
        for name in random.Random(seed).sample(sorted(apis), min(sample, len(apis))):
            found = template_findings(Checker(batch), without_page(site, apis[name]), name)
            others = [each for each in found if each.rule != "unfilled-place"]
            for each in others:
                click.echo(
                    f"{name}\t{each.path}:{each.line}\t{each.severity}\t{each.rule}\t{each.message.en}"
                )
            if not found:
                pages["not started: another page describes the API"] += 1
            elif not others:
                pages["with unfilled places only"] += 1
            else:
                grave = any(each.severity is not Severity.HINT for each in others)
                pages["with other errors or warnings" if grave else "with other hints"] += 1
    for outcome, count in pages.most_common():
        click.echo(f"{count:5} of {pages.total()} {outcome}")


if __name__ == "__main__":
    main()
