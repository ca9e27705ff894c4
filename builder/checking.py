"""Render and lint pages of a site, and tell which findings a change introduced."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from queue import SimpleQueue
from typing import TypeVar

from builder import lint
from builder.errors import Failure, InputError
from builder.findings import Finding, Severity
from builder.pages import PageInput
from builder.render.protocol import Outcome, Work
from builder.render.renderer import Batch, Renderer
from builder.site import Site
from builder.sources.changes import Change

Item = TypeVar("Item")
Result = TypeVar("Result")


def page_at(site: Site, path: str) -> PageInput:
    """A file of the snapshot, placed in the site of the language it is written in."""
    language = site.layout.language(path)
    folder = site.layout.folder(language) if site.layout.is_page(path) else ""
    return PageInput(site.source(path), language, folder)


def failure_finding(path: str, failure: Failure) -> Finding:
    return Finding(path, 1, 1, 1, 1, failure.code, Severity.ERROR, failure.message)


@dataclass(frozen=True)
class Checker:
    """For more than a few pages, use `in_batches`: it is twice as fast."""

    renderer: Renderer | Batch

    def check_page(self, site: Site, page: PageInput, work: Work = Work.CHECK) -> Outcome:
        """A failure is among the findings too."""
        return _with_failure_as_finding(page.source.path, self.renderer.run(site, work, page))

    def check(self, site: Site, path: str, work: Work = Work.CHECK) -> Outcome:
        try:
            page = page_at(site, path)
        except InputError as error:
            return _with_failure_as_finding(path, Outcome(failure=error.failure))
        return self.check_page(site, page, work)

    def check_change(self, site: Site, base: Site, change: Change) -> Outcome:
        """Like `check`, with `new` false on the findings that the base has too."""
        outcome = self.check(site, change.path)
        if not outcome.findings or change.base_path is None or outcome.failure:
            return outcome
        try:
            before = page_at(base, change.base_path)
        except InputError:
            return outcome
        work = Work.CHECK if any(map(lint.needs_sphinx, outcome.findings)) else Work.LINT
        old_findings = self.renderer.run(base, work, before).findings
        text = site.source(change.path).text
        findings = lint.mark_new(outcome.findings, text, old_findings, before.source.text)
        return replace(outcome, findings=tuple(findings))


def _with_failure_as_finding(path: str, outcome: Outcome) -> Outcome:
    if outcome.failure is None:
        return outcome
    return replace(outcome, findings=(failure_finding(path, outcome.failure), *outcome.findings))


def in_batches(
    renderer: Renderer,
    owner: str,
    work: Callable[[Checker, Item], Result],
    items: Iterable[Item],
    threads: int,
) -> Iterator[Result]:
    """`work` on each item, in order, with one batch for each thread."""
    with ExitStack() as batches:
        idle: SimpleQueue[Checker] = SimpleQueue()
        for _ in range(threads):
            idle.put(Checker(batches.enter_context(renderer.batch(owner))))

        def work_on(item: Item) -> Result:
            checker = idle.get()
            try:
                return work(checker, item)
            finally:
                idle.put(checker)

        pool = ThreadPoolExecutor(threads)
        batches.callback(pool.shutdown, cancel_futures=True)
        yield from pool.map(work_on, items)
