"""Render and lint pages of a site, and tell which findings a change introduced."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from queue import SimpleQueue
from typing import TypeVar

from builder import lint
from builder.core.errors import Failure, InputError, OperatorError
from builder.core.findings import Finding, Severity
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.engines.builtin.protocol import Outcome, Work
from builder.engines.builtin.renderer import PASSING_FAILURES, Batch, Renderer
from builder.site.site import Site
from builder.sources.changes import Change

Item = TypeVar("Item")
Result = TypeVar("Result")
_CHILD_DIED = "child-died"


class RendererFailed(OperatorError):
    def __init__(self, path: str) -> None:
        super().__init__(
            "renderer-failed",
            Message(
                "Galley's page builder stopped unexpectedly while it was building {path}. That is "
                "Galley's failure, not a finding about the page. Try again.",
                path=path,
            ),
        )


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

    def _run(self, site: Site, work: Work, page: PageInput) -> Outcome:
        outcome = self.renderer.run(site, work, page)
        if outcome.failure and outcome.failure.code == _CHILD_DIED:
            raise RendererFailed(page.source.path)
        return outcome

    def check_page(self, site: Site, page: PageInput, work: Work = Work.CHECK) -> Outcome:
        """The page's failure is among the findings too. Galley's own is raised as `RendererFailed`."""
        return _with_failure_as_finding(page.source.path, self._run(site, work, page))

    def check(self, site: Site, path: str, work: Work = Work.CHECK) -> Outcome:
        try:
            page = page_at(site, path)
        except InputError as error:
            return _with_failure_as_finding(path, Outcome(failure=error.failure))
        return self.check_page(site, page, work)

    def check_change(self, site: Site, base: Site, change: Change) -> Outcome:
        """Like `check`, with `new` false on the findings that the base has too."""
        outcome = self.check(site, change.path)
        if not outcome.findings or change.base_path is None:
            return outcome
        if outcome.failure:
            new = not self._fails_alike(base, change.base_path, outcome.failure)
            return replace(outcome, findings=tuple(replace(each, new=new) for each in outcome.findings))
        try:
            before = page_at(base, change.base_path)
        except InputError:
            return outcome
        after = page_at(site, change.path)
        work = Work.CHECK if any(map(lint.needs_sphinx, outcome.findings)) else Work.LINT
        found, old = outcome.findings, self._findings_before(base, work, before)
        if lint.is_capped(found) or lint.is_capped(old):  # the new finding may be the last of thousands
            whole = self._run(site, work, replace(after, uncapped=True))
            whole_old = self._findings_before(base, work, replace(before, uncapped=True))
            if not whole.failure and len(whole_old) >= len(old):
                marked = lint.mark_new(whole.findings, after.source.text, whole_old, before.source.text)
                return replace(outcome, findings=tuple(lint.capped(marked)))
        return replace(
            outcome, findings=tuple(lint.mark_new(found, after.source.text, old, before.source.text))
        )

    def _findings_before(self, base: Site, work: Work, page: PageInput) -> tuple[Finding, ...]:
        """A change that mends a page which Sphinx could not build has not brought in its other faults."""
        outcome = self._run(base, work, page)
        if outcome.failure and work is Work.CHECK:
            outcome = self._run(base, Work.LINT, page)
        return outcome.findings

    def _fails_alike(self, base: Site, path: str, failure: Failure) -> bool:
        """A page that ran into a limit is not built a second time to find out."""
        before = None if failure.code in PASSING_FAILURES else self.check(base, path).failure
        return before is not None and before.code == failure.code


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
) -> Generator[Result, None, None]:
    """`work` on each item, in order, with one batch for each thread. Closing it drops the items not begun."""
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
