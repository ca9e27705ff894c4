"""Over a mirror's pull requests, hold which findings Galley calls new against git's own diff."""

import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import click

from benchmarks.sites import open_site, repo_options
from builder import lint
from builder.core.findings import Finding
from builder.core.pages import PageInput
from builder.engines.builtin.protocol import Outcome, Work
from builder.pipeline.checking import Checker
from builder.pipeline.edited_pages import changed_pages
from builder.pipeline.pipeline import linting_renderer
from builder.site.site import Site
from builder.sources.changes import Change
from builder.sources.mirror import Mirror
from builder.sources.pull_requests import CommitRange, find_span

_HEADER = re.compile(rb"@@ -(\d+)(?:,\d+)? \+(\d+)")
_WHOLE_FILE = "--unified=10000000"
_SLIDE = 2  # lines by which a finding about a paragraph or a page may move off a line that was removed

BLAMED = "Called new, though the base has it on the same untouched line"
EXCUSED = "Called old, though its line is added"
MISSED = "Called old, though the base has nothing like it there"
FAULTS = (BLAMED, EXCUSED, MISSED)
ON_CHANGED, CAUSED = "New, on a changed line", "New, on an untouched line where the base has no such finding"
ON_EDITED, UNTOUCHED = "Old, on an edited line that had it before", "Old, on an untouched line"


@dataclass
class GitsView:
    """One file's diff. It shares no code with what it judges. A block is a run of - and + lines."""

    base_line: dict[int, int] = field(default_factory=dict)  # of each untouched line
    block_adding: dict[int, int] = field(default_factory=dict)
    block_removing: dict[int, int] = field(default_factory=dict)

    @classmethod
    def read(cls, repo: Path, span: CommitRange, change: Change) -> "GitsView":
        files = (f"{span.base}:{change.base_path}", f"{span.head}:{change.path}")
        command = ["git", "-C", str(repo), "diff", "--no-color", "--no-ext-diff", "--diff-algorithm=myers"]
        diff = subprocess.run(
            [*command, "--text", _WHOLE_FILE, *files], capture_output=True, check=True
        ).stdout
        view, old, new, block, started = cls(), 1, 1, 0, False
        for line in diff.split(b"\n"):
            if not started:
                started = bool(_HEADER.match(line))
            elif line.startswith(b"-"):
                view.block_removing[old], old = block, old + 1
            elif line.startswith(b"+"):
                view.block_adding[new], new = block, new + 1
            elif not line.startswith(b"\\"):
                view.base_line[new], old, new, block = old, old + 1, new + 1, block + 1
        return view


def _identity(finding: Finding, line: int) -> tuple[object, ...]:
    """Numbers in a message are often those of lines, which move."""
    return line, finding.column, finding.rule, re.sub(r"\d+", "", finding.message.en.partition(". ")[0])


def judge(
    view: GitsView, marked: Sequence[Finding], base: Sequence[Finding]
) -> Iterator[tuple[str, Finding]]:
    """A verdict on each finding. The old ones go first, and each uses up one of the base's."""
    same = Counter(_identity(each, each.line) for each in base)
    removed = Counter((view.block_removing.get(each.line), each.rule) for each in base)
    rules_at = {(each.line, each.rule) for each in base}
    for finding in sorted(marked, key=lambda each: each.new):
        if (block := view.block_adding.get(finding.line)) is not None:
            if finding.new:
                yield ON_CHANGED, finding
            else:
                removed[block, finding.rule] -= 1
                yield (ON_EDITED if removed[block, finding.rule] >= 0 else EXCUSED), finding
            continue
        line = view.base_line.get(finding.line, finding.line)
        same[_identity(finding, line)] -= 1
        if finding.new:
            yield (BLAMED if same[_identity(finding, line)] >= 0 else CAUSED), finding
        elif (line, finding.rule) in rules_at or _slid(view, line, finding.rule, rules_at):
            yield UNTOUCHED, finding
        else:
            yield MISSED, finding


def _slid(view: GitsView, line: int, rule: str, rules_at: set[tuple[int, str]]) -> bool:
    near = {view.block_removing.get(each) for each in range(line - _SLIDE - 1, line + _SLIDE + 2)}
    return any((at, rule) in rules_at for at, block in view.block_removing.items() if block in near)


class _RulesAlone:
    """Stands where the renderer does. It runs the rules in this process, and keeps the last few results."""

    def __init__(self) -> None:
        self._recent: dict[tuple[int, PageInput], Outcome] = {}

    def forget(self) -> None:
        self._recent.clear()

    def run(self, site: Site, work: Work, page: PageInput, warnings: object = ()) -> Outcome:
        if (key := (id(site), page)) not in self._recent:
            self._recent[key] = Outcome(findings=tuple(lint.lint_page(page, site.profile, site.ask)))
        return self._recent[key]


def _verdicts(
    mirror: Mirror, span: CommitRange, checker: Checker, site: Site, base: Site, change: Change
) -> Iterator[tuple[str, Finding]]:
    if marked := checker.check_change(site, base, change).findings:
        before = checker.check(base, change.base_path or "").findings
        yield from judge(GitsView.read(mirror.path, span, change), marked, before)


def _edited(mirror: Mirror, span: CommitRange, site: Site, base: Site) -> list[Change]:
    """On an added page every line is new, and so is every finding."""
    pages = changed_pages(site, base, mirror.changes(span.base, span.head))
    return [each for each in pages if each.base_path and each.path in site.snapshot.files]


@click.command(help=__doc__)
@repo_options
@click.option("--profile", default="paddle", show_default=True)
@click.option("--sphinx", is_flag=True, help="Build each page too, for Sphinx's warnings. Many times slower.")
@click.option("--verbose", is_flag=True, help="Also list the new findings on untouched lines.")
@click.argument("numbers", metavar="[PR]...", nargs=-1, type=int)
def main(
    repo: Path, api_source: str, profile: str, sphinx: bool, verbose: bool, numbers: tuple[int, ...]
) -> None:
    tally, rules, pages = Counter[str](), _RulesAlone(), 0
    with ExitStack() as stack:
        mirror = Mirror(str(repo), Path(stack.enter_context(tempfile.TemporaryDirectory())))
        mirror.ensure()
        stack.callback(mirror.close)
        mirror.run("fetch", "--quiet", mirror.remote, "refs/pull/*:refs/pull/*")
        refs = mirror.text("for-each-ref", "--format=%(refname)", "refs/pull/*/head").split()
        # In order, because each site is derived from the last one by reading the pages that differ.
        ordered = sorted(numbers or (int(ref.split("/")[2]) for ref in refs))
        first = open_site(repo, api_source, profile=profile)
        renderer = stack.enter_context(linting_renderer(first.profile)) if sphinx else None
        checker = Checker(stack.enter_context(renderer.batch("blame")) if renderer else rules)  # type: ignore[arg-type]
        site = None
        for number in ordered:
            span = find_span(mirror, mirror.commit(f"refs/pull/{number}/head"), None)
            snapshot = mirror.snapshot(span.base)
            base = site.derived(snapshot) if site else Site(snapshot, first.profile, first.api)
            site = base.derived(mirror.snapshot_near(span.head, span.base, snapshot))
            for change in _edited(mirror, span, site, base):
                pages += 1
                rules.forget()
                for verdict, each in _verdicts(mirror, span, checker, site, base, change):
                    tally[verdict] += 1
                    if verdict in FAULTS or (verbose and verdict == CAUSED):
                        click.echo(f"#{number} {each.path}:{each.line}:{each.column} {each.rule}: {verdict}")
    click.echo(f"{len(ordered):,} pull requests, {pages:,} edited pages, {tally.total():,} findings")
    for verdict in (ON_CHANGED, CAUSED, ON_EDITED, UNTOUCHED, *FAULTS):
        click.echo(f"{tally[verdict]:>9,}  {verdict}")
    raise SystemExit(not tally or any(tally[each] for each in FAULTS))


if __name__ == "__main__":
    main()
