"""Whether text made to be slow takes linear time: long runs of one sign, and deep nesting."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import click

from benchmarks.service import Report
from builder.compare.anchoring import LineAnchor, carry
from builder.core.errors import InputError
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.engines.builtin.protocol import Work
from builder.engines.links import Addresses, place
from builder.engines.sanitise import sanitise_page
from builder.markup.scan import scan_page
from builder.pipeline.pipeline import linting_renderer
from builder.profiles import load_profile
from builder.site.site import Site
from builder.sources.snapshot import Snapshot

TIMES = 10
ALLOWED = 2 * TIMES  # quadratic work would take TIMES * TIMES
NOISE_SECONDS = 0.005
SHORTEST_TRY = 0.2  # seconds; a shorter one can fall wholly into a shared machine's fast moment
MARKUP = [*"`*_[(<|$ \n=中，", ".. ", "> ", "- ", ":a:`", "](", "a\n", ".. _a:\n", "<b>"]
HTML = [
    *'<>&°"a\n中',
    "<b>",
    "<div>",
    "<a>",
    "</p>",
    "<table>",
    "<ul><li>",
    "<p>中\n中",
    '<a href="a">a</a>',
    "<b><p>",
]

Shape = Callable[[int], str]


def run_of(unit: str) -> Shape:
    return lambda size: unit * (size // len(unit))


def staircase(size: int) -> str:
    return "".join(f"{'  ' * depth}- a\n\n" for depth in range(int(size**0.5)))


def pages() -> Iterator[tuple[str, str, Shape]]:
    for suffix in (".rst", ".md"):
        yield "nested lists", suffix, staircase
        yield from ((repr(unit), suffix, run_of(unit)) for unit in MARKUP)


@dataclass(frozen=True)
class Part:
    name: str
    work: Callable[[Source], object]  # raises InputError to refuse
    inputs: list[tuple[str, str, Shape]]
    short: int = 200_000  # characters

    def seconds(self, suffix: str, text: str) -> tuple[float, bool]:
        """The better of two tries, and whether it was refused. A quick try is a mean of several runs."""
        times, refused = [], False
        for attempt in range(2):
            started, runs = time.perf_counter(), 0
            while (elapsed := time.perf_counter() - started) < SHORTEST_TRY or not runs:
                runs += 1
                try:
                    self.work(Source(f"docs/page{attempt}_{runs}_cn{suffix}", text))
                except InputError:
                    refused = True
            times.append(elapsed / runs)
        return min(times), refused

    def measure(self, report: Report) -> None:
        results, refusals = [], 0
        for name, suffix, shape in self.inputs:
            short, _ = self.seconds(suffix, shape(self.short))
            long, refused = self.seconds(suffix, shape(self.short * TIMES))
            refusals += refused
            results.append((long / max(short, NOISE_SECONDS), long, f"{name} in {suffix}"))
        growth, _, which = max(results)
        report.row(
            f"{self.name}, worst growth", f"{growth:.1f}x", f"{which} (target {ALLOWED})", growth <= ALLOWED
        )
        _, longest, which = max(results, key=lambda result: result[1])
        report.row("  slowest", f"{longest:.2f} s", f"{which}; {refusals} of {len(results)} refused")


@click.command(help=__doc__)
def main() -> None:
    report, site = Report(), Site(Snapshot(), load_profile("paddle"))
    with linting_renderer(site.profile) as renderer:

        def lint(source: Source) -> None:
            if failure := renderer.run(site, Work.LINT, PageInput(source, "zh", "docs/")).failure:
                assert failure.code == "too-deep", failure
                raise InputError(failure.code, failure.message)

        def clean(source: Source) -> None:
            place(sanitise_page(source.text), site, PageInput(source, "zh", "docs/"), Addresses(str, str))

        def anchor(source: Source) -> None:
            carry([LineAnchor(2, 2, source.text[:9])], f"a\n{source.text}\nb", f"c\nd{source.text}e\nf")

        renderer.start()
        for part in (
            Part("Scanner", scan_page, list(pages())),
            Part("Lint", lint, list(pages()), short=30_000),
            Part("Sanitiser", clean, [(repr(unit), ".html", run_of(unit)) for unit in HTML]),
            Part("Anchoring", anchor, list(pages())),
        ):
            part.measure(report)
    raise SystemExit(bool(report.missed))


if __name__ == "__main__":
    main()
