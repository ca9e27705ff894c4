"""The life of a child: confine itself, then do the jobs it is sent until it is killed."""

import gc
import os
import socket
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from importlib import resources
from itertools import count
from pathlib import Path
from typing import Any

from builder.core.errors import Failure, GalleyError
from builder.core.findings import Finding, SphinxWarning
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.core.text import Expansion, Format, Source
from builder.engines.builtin.job_files import JobFiles
from builder.engines.builtin.page_build import PageBuild
from builder.engines.builtin.protocol import JOB, OUTCOME, Outcome, PageJob, Setup, Work
from builder.engines.builtin.shortcuts import forget_nodes
from builder.engines.builtin.sphinx_app import WarmSphinx
from builder.engines.sanitise import sanitise_page
from builder.markup.notebook import as_markdown
from builder.profiles import Profile
from builder.sandbox.confinement import confine
from builder.sandbox.frames import Frame, receive, send
from builder.site.expanders import expand_macros
from builder.site.questions import Ask, as_question
from builder.site.site import Site
from builder.sources.snapshot import Snapshot

_OBJECTS_BEFORE_A_COLLECTION = 15_000


def expand(source: Source, profile: Profile, ask: Ask) -> Expansion:
    """The text that Sphinx reads for a source."""
    if source.format is Format.NOTEBOOK:
        return as_markdown(source)
    return expand_macros(profile, source.text, ask) if source.format is Format.RST else Expansion(source.text)


def _failure(error: Exception, folder: Path) -> Failure:
    cause = getattr(error, "orig_exc", None) or error
    if isinstance(cause, GalleyError):
        return cause.failure
    if isinstance(cause, MemoryError):
        return Failure("out-of-memory", Message("The page needs too much memory."))
    if isinstance(cause, RecursionError):
        return Failure("too-deep", Message("The page is nested too deeply."))
    detail = f"{type(cause).__name__}: {cause}".replace(f"{folder}/repository/", "")[:500]
    return Failure("page-crashed", Message("The page could not be built. {detail}", detail=detail))


@dataclass(frozen=True)
class Linter:
    """Handed in from above, since rules parse a stranger's text too and a second child would cost time."""

    warm_up: Callable[[Profile], None]
    lint_page: Callable[[PageInput, Profile, Ask, Sequence[SphinxWarning]], list[Finding]]
    fix_page: Callable[[PageInput, Profile, Ask], str]
    questions: Sequence[Callable[..., Any]]


@dataclass
class PageBuilder:
    setup: Setup
    sphinx: WarmSphinx
    linter: Linter | None
    confined: bool = False  # not yet while the parent warms up, on its own text

    def _build(self, job: PageJob, folder: Path, ask: Ask) -> Outcome:
        self.sphinx.forget_pages()
        forget_nodes()
        files = JobFiles(folder, ask)
        build = PageBuild(self.sphinx, job.page, expand(job.page.source, self.setup.profile, ask), files, ask)
        with files if self.confined else nullcontext():
            build.read()
            if job.work is Work.OUTLINE:
                return Outcome(outline=build.outline())
            html = build.write()
        warnings = tuple(dict.fromkeys(build.warnings))
        return Outcome(sanitise_page(html), build.title, warnings, passages=tuple(build.passages))

    def do(self, job: PageJob, folder: Path, ask: Ask) -> Outcome:
        outcome = Outcome(warnings=job.warnings)
        try:
            if job.work not in (Work.LINT, Work.FIX):
                outcome = self._build(job, folder, ask)
            if job.work.lints:
                assert self.linter, "this parent was started without a linter"
                if job.work is Work.FIX:
                    return Outcome(fixed=self.linter.fix_page(job.page, self.setup.profile, ask))
                findings = self.linter.lint_page(job.page, self.setup.profile, ask, outcome.warnings)
                outcome = replace(outcome, findings=tuple(findings))
        except Exception as error:
            error.__traceback__ = None  # lets go of what filled the memory
            return replace(outcome, failure=_failure(error, folder))
        return outcome

    def rehearse(self, folder: Path, language: str, name: str) -> None:
        """Build one of Galley's own pages, to load and touch what a real one will need."""
        source = Source(name, (resources.files("builder.engines.builtin") / name).read_text("utf-8"))
        work = Work.CHECK if self.linter else Work.RENDER
        job = JOB.validate_json(JOB.dump_json(PageJob(work, PageInput(source, language, ""))))
        OUTCOME.dump_json(self.do(job, folder, Site(Snapshot(), self.setup.profile).ask))

    def serve(self, connection: socket.socket, folder: Path) -> None:
        confine(folder, self.setup.limits)
        self.confined = True
        send(connection, Frame.HELLO, str(os.getpid()).encode())
        for number in count():
            kind, body = receive(connection)
            if kind == Frame.REHEARSE:
                self.rehearse(folder / str(number), self.sphinx.usual_language, "rehearsal.rst")
                continue
            job = JOB.validate_json(body)
            outcome = self.do(job, folder / str(number), _asking(connection))
            send(connection, Frame.OUTCOME, OUTCOME.dump_json(outcome))
            if gc.get_count()[0] > _OBJECTS_BEFORE_A_COLLECTION:  # between pages, nearly all are garbage
                gc.collect()


def _asking(connection: socket.socket) -> Ask:
    known: dict[bytes, Any] = {}

    def ask(function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Any:
        question = as_question(function)
        request = f"{question.name}\n".encode() + question.arguments.dump_json(arguments)
        if request not in known:
            send(connection, Frame.QUESTION, request)
            known[request] = question.answers.validate_json(receive(connection)[1])
        return known[request]

    return ask
