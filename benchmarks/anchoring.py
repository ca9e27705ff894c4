"""Replay pull requests with a comment on every line of each page's first version, and see where they end up.

As in the product, they are carried straight to the last version. Git alone says where they belong:
`git blame` at the last commit names the lines of the first version that nobody has touched since.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

import click

from builder.compare.anchoring import LineAnchor, carry
from builder.core.text import Format, format_of
from builder.sources.git import Repository

_BLAME = re.compile(r"^([0-9a-f]{40}) (\d+) (\d+)", re.M)
_PHRASE = re.compile(r"\w+(?: \w+)*")
_RELATED = 0.5  # difflib's ratio between a comment's first line and its last


@dataclass(frozen=True)
class Version:
    commit: str
    path: str
    text: str

    @property
    def lines(self) -> list[str]:
        return self.text.removeprefix("\ufeff").split("\n")


def own_commits(repository: Repository, ref: str) -> list[str]:
    """A pull request's commits, oldest first: those that are on no branch."""
    return repository.text("rev-list", "--reverse", "--first-parent", ref, "--not", "--branches").split()


def histories(repository: Repository, commits: list[str]) -> Iterator[list[Version]]:
    """The versions of each page that is changed, kept, and changed again, across renames."""
    versions: dict[str, list[tuple[str, str]]] = {}
    for parent, commit in pairwise([f"{commits[0]}^", *commits]):
        for change in repository.changes(parent, commit):
            earlier = versions.pop(change.base_path or "", [])
            if change.kind != "deleted" and format_of(change.path) in (Format.RST, Format.MARKDOWN):
                versions[change.path] = [*earlier, (commit, change.path)]
    for history in versions.values():
        if len(history) > 1:
            yield [
                Version(commit, path, repository.run("show", f"{commit}:{path}").decode(errors="replace"))
                for commit, path in history
            ]


def untouched_lines(repository: Repository, first: Version, last: Version) -> dict[int, int]:
    blame = repository.text(
        "blame", "-p", "--first-parent", f"{first.commit}..{last.commit}", "--", last.path
    )
    return {int(old): int(new) for commit, old, new in _BLAME.findall(blame) if commit == first.commit}


def replay(history: list[Version], quotes: dict[int, str]) -> dict[int, LineAnchor]:
    """By their first line, the comments that are not outdated at the end."""
    anchors = [LineAnchor(line, line, quote) for line, quote in quotes.items()]
    placements = carry(anchors, history[0].text, history[-1].text)
    return {
        anchor.line: LineAnchor(placement.line, placement.end_line, anchor.quote)
        for anchor, placement in zip(anchors, placements, strict=True)
        if not placement.outdated
    }


def is_related(was: str, now: str) -> bool:
    was, now = "".join(was.split()), "".join(now.split())
    return was in now or now in was or SequenceMatcher(None, was, now, autojunk=False).ratio() >= _RELATED


def verdicts(
    history: list[Version], truth: dict[int, int], quotes: dict[int, str]
) -> Iterator[tuple[str, str]]:
    anchors, old_lines, new_lines = replay(history, quotes), history[0].lines, history[-1].lines
    owners = {new: old for old, new in truth.items()}
    for line in quotes:
        anchor, was = anchors.get(line), old_lines[line - 1]
        now = "".join(new_lines[anchor.line - 1 : anchor.end_line]) if anchor else ""
        if anchor is None:
            verdict = "outdated"
        elif line in truth:
            verdict = "on its line" if anchor.line == anchor.end_line == truth[line] else "on another line"
        elif anchor.line in owners:
            verdict = "on another comment's line"
        else:
            verdict = "followed"
        if anchor and not is_related(was, now):
            verdict = "on a mostly different line"
        detail = f"{history[-1].commit[:9]} {history[-1].path}:{line} -> {anchor and anchor.line}"
        detail += f" (git: {truth.get(line)}) {quotes[line][:30]!r} in {was[:70]!r}, now {now[:70]!r}"
        yield f"{'unchanged' if line in truth else 'changed'} line, {verdict}", detail


@click.command(help=__doc__)
@click.option("--repo", type=Path, required=True, help="A mirror clone with refs/pull/N/head.")
@click.option("--pages", default=10, show_default=True, help="At most so many pages of one pull request.")
@click.option("--show", default="", help="List the comments whose verdict holds these words.")
def main(repo: Path, pages: int, show: str) -> None:
    repository, draw = Repository(repo), random.Random(0)
    counts: dict[str, Counter[str]] = {"whole lines": Counter(), "a phrase of each line": Counter()}
    replayed: Counter[str] = Counter()
    for ref in repository.text("for-each-ref", "--format=%(refname)", "refs/pull").split():
        commits = own_commits(repository, ref)
        found = list(histories(repository, commits)) if len(commits) > 1 else []
        replayed["pull requests"] += bool(found)
        draw.shuffle(found)
        found.sort(key=lambda history: history[0].path == history[-1].path)  # renamed pages are rare
        for history in found[:pages]:
            replayed["pages"] += 1
            replayed["renamed"] += history[0].path != history[-1].path
            truth = untouched_lines(repository, history[0], history[-1])
            lines = {number: line for number, line in enumerate(history[0].lines, 1) if line.strip()}
            phrases = {
                number: max(_PHRASE.findall(line), key=len, default=line) for number, line in lines.items()
            }
            for name, quotes in zip(counts, (dict.fromkeys(lines, ""), phrases), strict=True):
                for verdict, detail in verdicts(history, truth, quotes):
                    counts[name][verdict] += 1
                    if show and show in verdict:
                        click.echo(f"{verdict}: {detail}")
    click.echo(", ".join(f"{count} {name}" for name, count in replayed.items()))
    for name, count in counts.items():
        unchanged = sum(number for verdict, number in count.items() if verdict.startswith("unchanged"))
        share = count["unchanged line, on its line"] / max(1, unchanged)
        click.echo(f"Comments on {name}: {share:.2%} of {unchanged} on unchanged lines are still there")
        for verdict, number in sorted(count.items()):
            click.echo(f"  {number:7} {verdict}")


if __name__ == "__main__":
    main()
