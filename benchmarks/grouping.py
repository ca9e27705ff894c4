"""Counts the groups and single pages of a large change, and whether planted stray edits stand out."""

import random
import re
import time
from collections.abc import Callable
from pathlib import Path

import click

from builder.compare.edit_groups import Grouping, group_pages
from builder.compare.edit_kinds import Sample
from builder.pipeline.grouping import edits_by_page
from builder.profiles import load_profile
from builder.site.site import Site
from builder.sources.git import Repository

# What is sought, and what it becomes.
_STRAYS: dict[str, tuple[str, Callable[[str], str]]] = {
    "a digit": (r"[0-9]", lambda digit: str((int(digit) + 1) % 10)),
    "a letter": (r"[A-Za-z]{4}", lambda word: word[:2] + word[3:]),
    "a character of prose": (r"[^\W\x00-\x7f]|\bthe\b", lambda word: ""),
    "a mark": (r"[，。,.`*]", lambda mark: ""),
    "a lost line": (r"(?m)^.+\n", lambda line: ""),
    "a new line": (r"\n\n", lambda gap: "\n\nThis is no longer supported.\n\n"),
}
_ON_THE_LINE = "a letter of the edit itself"


def _said(sample: Sample) -> str:
    return repr(f"{sample.before}[-{sample.removed}-][+{sample.added}+]{sample.after}")[:200]


def _list(grouping: Grouping) -> None:
    for each in grouping.exceptions:
        click.echo(f"single {each.path} {' '.join(map(_said, each.samples[:1]))}")
    for group in grouping.groups:
        click.echo(f"{len(group.paths):6} {_said(group.samples[0])}")


def _planted(text: str, added: str, stray: str, chance: random.Random) -> str:
    if stray == _ON_THE_LINE:
        at = text.find(added) + chance.randrange(len(added)) if added and added in text else None
        return text if at is None else f"{text[:at]}q{text[at:]}"
    pattern, changed = _STRAYS[stray]
    found = chance.choice([*re.finditer(pattern, text)] or [None])
    return text[: found.start()] + changed(found[0]) + text[found.end() :] if found else text


@click.command(help=__doc__)
@click.option(
    "--repo", required=True, type=click.Path(exists=True, path_type=Path), help="A mirror of the docs."
)
@click.option("--head", default="refs/pull/6171/head", show_default=True)
@click.option(
    "--base", help="By default, where the head left the default branch, or its parent if it is on it."
)
@click.option("--profile", default="paddle", show_default=True)
@click.option("--strays", default=20, show_default=True, help="Of each kind, planted one at a time.")
@click.option("--seed", default=0, show_default=True)
@click.option("--list", "listing", is_flag=True, help="Print each group and single page.")
def main(
    repo: Path, head: str, base: str | None, profile: str, strays: int, seed: int, listing: bool
) -> None:
    repository, chance = Repository(repo), random.Random(seed)
    head = repository.commit(head)
    base = base or repository.merge_base(f"{head}^", "HEAD") or ""
    site, earlier = (Site(repository.snapshot(each), load_profile(profile)) for each in (head, base))
    changes = {each.path: each for each in repository.changes(base, head) if site.layout.is_page(each.path)}
    started = time.perf_counter()
    edits = edits_by_page(site, earlier, list(changes.values()))
    grouping = group_pages(edits)
    seconds = time.perf_counter() - started
    if listing:
        _list(grouping)
    singles, examples = len(grouping.exceptions), sum(each.examples for each in grouping.groups)
    click.echo(
        f"{len(changes)} pages: {len(grouping.groups)} groups and {singles} exceptions, in {seconds:.1f} s"
    )
    click.echo(f"{singles + examples} pages to read")
    grouped = [path for each in grouping.groups for path in each.paths]
    smallest = [path for path in grouped if len(edits[path]) == 1 and path in site.snapshot.files]
    for stray in (*_STRAYS, _ON_THE_LINE) if strays else ():
        tried = found = 0
        for path in chance.sample(smallest, min(strays, len(smallest))):
            text = site.source(path).text
            if (planted := _planted(text, edits[path][0].sample.added, stray, chance)) != text:
                changed = Site(site.snapshot.overlaid({path: planted.encode()}), site.profile)
                again = group_pages(edits | edits_by_page(changed, earlier, [changes[path]]))
                tried += 1
                found += any(each.path == path for each in again.exceptions)
        click.echo(f"{found} of {tried} are exceptions: {stray}")


if __name__ == "__main__":
    main()
