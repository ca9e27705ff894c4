"""Fix every page, and let Sphinx judge: no new warning, the same code and formulas, nothing left to fix."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import click
import lxml.html

from benchmarks.sites import open_site
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.engines.builtin.protocol import Outcome, Work
from builder.markup.placeholders import PLACEHOLDER_CLASS
from builder.pipeline.checking import Checker
from builder.pipeline.pipeline import Pipeline
from builder.site.pages import page_at
from builder.site.site import Site

# A placeholder shows a broken block's source, and goes when the block is mended.
_CODE = f"//pre[not(ancestor-or-self::*[contains(@class, '{PLACEHOLDER_CLASS}')])]"
_MATH = "//*[contains(concat(' ', @class, ' '), ' math ')]"
# A warning may quote the prose around its subject, which a fix is free to change.
_QUOTED_TEXT = re.compile(r"\n.*", re.DOTALL)


@dataclass(frozen=True)
class Verdict:
    path: str
    fixed: bool = False
    harms: tuple[str, ...] = ()
    revealed: int = 0  # code blocks and formulas that broken markup had hidden


def _verbatim(html: str, xpath: str) -> Counter[str]:
    body = lxml.html.fragment_fromstring(html, create_parent="div")
    return Counter(each.text_content() for each in body.xpath(xpath))


def _warnings(outcome: Outcome) -> Counter[str]:
    said = Counter(_QUOTED_TEXT.sub("", warning.text) for warning in outcome.warnings)
    # Like warnings on one line come as one, so a dead reference counts once however its lines are split.
    return Counter({text: 1 if "undefined label" in text else count for text, count in said.items()})


def harms(before: Outcome, after: Outcome) -> Iterator[str]:
    if after.failure and not before.failure:
        yield f"fails: {after.failure.message.en}"
    yield from (f"new warning: {text}" for text in _warnings(after) - _warnings(before))
    for kind, xpath in (("code block", _CODE), ("formula", _MATH)):
        for text in _verbatim(before.html, xpath) - _verbatim(after.html, xpath):
            # A formula with a backtick in it had run on past its end, and is now what its author wrote.
            if kind != "formula" or "`" not in text:
                yield f"changed {kind}: {text[:80]!r}"


def judge(checker: Checker, site: Site, page: PageInput, fixed_site: Site, text: str) -> Verdict:
    """`text` is the page once fixed, and `fixed_site` the site that holds it."""
    fixed = replace(page, source=Source(page.source.path, text))
    before = checker.check_page(site, page, Work.RENDER)
    after = checker.check_page(fixed_site, fixed, Work.RENDER)
    found = list(harms(before, after))
    if text != page.source.raw and checker.check_page(fixed_site, fixed, Work.FIX).fixed != text:
        found.append("a second run changes it again")
    both = f"{_CODE} | {_MATH}"
    revealed = _verbatim(after.html, both).total() - _verbatim(before.html, both).total()
    return Verdict(page.source.path, text != page.source.raw, tuple(found), revealed)


@click.command()
@click.argument("repo", type=click.Path(exists=True, path_type=Path))
@click.option("--api-source", default="none")
@click.option("--threads", default=2)
def main(repo: Path, api_source: str, threads: int) -> None:
    site = open_site(repo, api_source)
    pages = [page_at(site, path) for path in site.scans]
    with Pipeline(site.profile) as pipeline:
        outcomes = pipeline.map(
            "fix", lambda each, page: each.check_page(site, page, Work.FIX), pages, threads
        )
        texts = {
            page: outcome.fixed or page.source.raw for page, outcome in zip(pages, outcomes, strict=True)
        }
        changed = {page.source.path: text.encode() for page, text in texts.items() if text != page.source.raw}
        fixed_site = site.overlaid(changed)
        # A page that was left alone can still be harmed through its links to one that was not.
        verdicts = list(
            pipeline.map(
                "fix",
                lambda each, page: judge(each, site, page, fixed_site, texts[page]),
                pages,
                threads,
            )
        )
    for verdict in verdicts:
        for harm in verdict.harms:
            click.echo(f"{verdict.path}: {harm}")
    harmed = sum(bool(each.harms) for each in verdicts)
    click.echo(
        f"{len(changed)} of {len(pages)} pages fixed; {harmed} harmed; "
        f"{sum(each.revealed for each in verdicts)} hidden code blocks and formulas now drawn"
    )
    raise SystemExit(harmed > 0)


if __name__ == "__main__":
    main()
