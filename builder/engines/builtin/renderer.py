"""Have a page built: from the cache while its answers hold, else by a confined child."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, Self
from weakref import WeakValueDictionary

from builder.core.errors import InputError, OperatorError
from builder.core.findings import SphinxWarning
from builder.core.limits import Limits
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.core.text import Source
from builder.engines import cache
from builder.engines.builtin import results
from builder.engines.builtin.outcomes import outcome_of
from builder.engines.builtin.outlines import outliner
from builder.engines.builtin.protocol import JOB, SETUP, Outcome, Outline, PageJob, Setup, Work
from builder.engines.builtin.questions import RENDERING_QUESTIONS
from builder.engines.seam import PASSING_FAILURES
from builder.languages import ENGLISH
from builder.profiles import Profile
from builder.sandbox.fork_server import Child, ForkServer, renderer_failed
from builder.site.pages import page_for_sphinx
from builder.site.questions import question_table
from builder.site.site import Site

_RETRY_PAUSES = (0.05, 0.25, 1)  # seconds, so that whatever kills children has time to pass
_SECONDS_FOR_A_TWIN = 2  # to wait for the same page in another thread
_LONG_JOB = 50_000  # bytes, from which a new child costs little beside the page, and lets everyone reuse it
_PLAIN_PAGE = PageInput(Source("plain.rst", "Plain\n=====\n"), ENGLISH.code, "")
Warnings = tuple[SphinxWarning, ...]
logger = logging.getLogger(__name__)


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


def _failed_with(outcome: Outcome, code: str) -> bool:
    return outcome.failure is not None and outcome.failure.code == code


class Renderer:
    """Safe to share between threads."""

    def __init__(
        self,
        profile: Profile,
        limits: Limits | None = None,
        store: cache.Store | None = None,
        program: str = "builder.engines.builtin.parent",
        questions: Sequence[Callable[..., Any]] = (),
    ) -> None:
        """`program` is the parent's module. This one only renders; the pipeline has one that lints too.

        `questions` are those that its children may ask besides a render's.
        """
        limits = limits or Limits()
        self.parent = ForkServer(program, SETUP.dump_json(Setup(profile, limits)), limits)
        self._questions = question_table(profile, [*RENDERING_QUESTIONS, *questions])
        self.store = store or cache.MemoryStore()
        self._resident = Batch(self, "operator")
        self._resident_free = threading.Lock()
        self._in_hand: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._handing_out = threading.Lock()
        outside = cache.outside_version(profile)
        self.engine_version = f"{cache.engine_version()} {profile.digest}{outside}"
        self.version = f"{cache.builder_version()} {profile.digest}{outside}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def start(self, spares: int = 0) -> None:
        """Warm up now and not on the first page. `spares` is how many children to keep waiting."""
        self.parent.start()
        self.parent.spares_wanted = spares
        self.parent.replenish()

    def expect_pages(self) -> None:
        self.parent.replenish()

    def keep_spares(self, spares: int) -> None:
        """Like `start`, from the first page on."""
        self.parent.spares_wanted = spares

    def close(self) -> None:
        self._resident.close()
        self.parent.close()

    @contextmanager
    def trusted(self) -> Iterator["Renderer | Batch"]:
        """For text that the operator chose, such as a release's docstrings: one child serves it all."""
        if not self._resident_free.acquire(blocking=False):
            yield self
            return
        try:
            yield self._resident
        finally:
            self._resident_free.release()

    def run(self, site: Site, work: Work, page: PageInput, warnings: Warnings = ()) -> Outcome:
        """In a child of its own. A page that fails gives an outcome with a `failure`."""
        with self.batch("") as batch:
            return batch.run(site, work, page, warnings)

    @contextmanager
    def batch(self, owner: str, before_page: Callable[[], None] = lambda: None) -> Iterator["Batch"]:
        """For many pages of one owner, such as one pull request, from one thread."""
        batch = Batch(self, owner, before_page)
        try:
            yield batch
        finally:
            batch.set_aside()

    @contextmanager
    def turn_at(self, key: str) -> Iterator[None]:
        """A reader often opens a page just as its build reaches it, and then one of them finds it cached."""
        with self._handing_out:
            lock = self._in_hand.setdefault(key, threading.Lock())
        taken = lock.acquire(timeout=_SECONDS_FOR_A_TWIN)
        try:
            yield
        finally:
            if taken:
                lock.release()

    def reply(self, site: Site, request: bytes) -> bytes:
        name, _, arguments = request.decode().partition("\n")
        return self._questions[name].answer(site, arguments)

    def outline(self, site: Site, language: str, docname: str) -> Outline | None:
        try:
            return self.run(site, Work.OUTLINE, page_for_sphinx(site, language, docname)).outline
        except InputError:
            return None


class Batch:
    """Pages that share a child, since half of a page's cost in a new child is the kernel copying memory.

    An earlier page could in principle sway a later one, so only a child's first outcome is cached
    for everyone; the rest are cached for the batch's owner alone.
    """

    def __init__(
        self, renderer: Renderer, owner: str, before_page: Callable[[], None] = lambda: None
    ) -> None:
        self._before_page = before_page
        self._renderer = renderer
        self._owner = owner
        self._child: Child | None = None

    def run(self, site: Site, work: Work, page: PageInput, warnings: Warnings = ()) -> Outcome:
        self._before_page()
        job = JOB.dump_json(PageJob(work, page, warnings))
        shared_key, own_key = self._keys(job)
        # Outlines are asked for in the middle of other pages, which must not wait for each other.
        with nullcontext() if work is Work.OUTLINE else self._renderer.turn_at(own_key):
            return self._recall_or_build(site, PageJob(work, page, warnings), job, shared_key, own_key)

    def _keys(self, job: bytes) -> tuple[str, str]:
        """Where a result is kept for everyone, and where for this owner alone."""
        shared_key = cache.digest(self._renderer.engine_version.encode() + job)
        return shared_key, cache.digest(f"{shared_key} {self._owner}".encode())

    def _linted(self, site: Site, page: PageInput, rendered: Outcome) -> Outcome:
        linted = self.run(site, Work.LINT, page, rendered.warnings)
        return replace(rendered, findings=linted.findings, failure=linted.failure)

    def _recall_or_build(
        self, site: Site, asked: PageJob, job: bytes, shared_key: str, own_key: str
    ) -> Outcome:
        store, work, page = self._renderer.store, asked.work, asked.page
        answers: dict[str, str] = {}

        def answer(request: bytes) -> bytes:
            token = outliner.set(self._renderer.outline)
            try:
                reply = self._renderer.reply(site, request)
            finally:
                outliner.reset(token)
            answers[request.decode()] = cache.digest(reply)
            return reply

        for key in (shared_key, own_key) if self._owner else (shared_key,):
            if not (entry := results.recall(store, key, answer)):
                continue
            if entry.made_by == self._renderer.version or not (work.lints or entry.outcome.failure):
                return entry.outcome
            if work is Work.CHECK and not entry.outcome.failure:  # only the rules have changed
                return self._linted(site, page, entry.outcome)
        if work is Work.CHECK and len(job) >= _LONG_JOB:  # the editor has such a page drawn first
            for key in self._keys(JOB.dump_json(replace(asked, work=Work.RENDER))):
                if (entry := results.recall(store, key, answer)) and not entry.outcome.failure:
                    return self._linted(site, page, entry.outcome)
        answers.clear()
        if not self._child and len(job) < _LONG_JOB:
            self._child = self._renderer.parent.kept_for(self._owner)
        if self._child and not self._child.alive:
            self.close()
        key = own_key if self._child else shared_key
        outcome = self._build(site, job, answer)
        if not outcome.failure or outcome.failure.code not in PASSING_FAILURES:
            results.remember(store, key, results.CacheEntry(answers, outcome, self._renderer.version))
        return outcome

    def _build(self, site: Site, job: bytes, answer: Callable[[bytes], bytes]) -> Outcome:
        """A page is blamed only if it kills one new child after another, while a plain page kills none."""
        shared_child = self._child is not None
        outcome = self._attempt(job, answer)
        if shared_child and _failed_with(outcome, "out-of-memory"):  # earlier pages may hold the memory
            outcome = self._attempt(job, answer)
        for pause in _RETRY_PAUSES:
            if not _failed_with(outcome, "child-died"):
                return outcome
            logger.warning("A child died, so its page is being built again")
            time.sleep(pause)
            outcome = self._attempt(job, answer)
        if _failed_with(outcome, "child-died"):
            plain = JOB.dump_json(PageJob(Work.RENDER, _PLAIN_PAGE))
            if self._attempt(plain, partial(self._renderer.reply, site)).failure:
                raise renderer_failed()
        return outcome

    def _attempt(self, job: bytes, answer: Callable[[bytes], bytes]) -> Outcome:
        self._child = self._child or self._renderer.parent.child()
        try:
            outcome = outcome_of(self._child, job, answer)
        except BaseException:
            self.close()
            raise
        if outcome.failure or self._child.worn_out or len(job) >= _LONG_JOB:  # which leaves it large
            self.close()
        return outcome

    def set_aside(self) -> None:
        """Leave the child to the owner's next batch."""
        if self._child:
            self._renderer.parent.keep(self._child, self._owner)
            self._child = None

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None
            self._renderer.parent.replenish()


def run_or_raise(
    runner: Renderer | Batch, site: Site, work: Work, page: PageInput, warnings: Warnings = ()
) -> Outcome:
    """A child that dies is Galley's failure, which must not be shown or stored as the page's."""
    outcome = runner.run(site, work, page, warnings)
    if _failed_with(outcome, "child-died"):
        raise RendererFailed(page.source.path)
    return outcome
