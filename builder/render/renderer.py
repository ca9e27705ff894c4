"""The worker's side: start the warm parent, hand each page to a child, and answer its questions."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Self

from builder.apidoc.english import english_page
from builder.errors import Failure, InputError, OperatorError
from builder.limits import Limits
from builder.messages import Message
from builder.pages import PageInput
from builder.profiles import Profile
from builder.questions import QUESTIONS
from builder.render import cache
from builder.render.outlines import outliner
from builder.render.protocol import (
    JOB,
    OUTCOME,
    SETUP,
    Frame,
    Job,
    Outcome,
    Outline,
    Setup,
    Work,
    receive,
    send,
)
from builder.site import Site
from builder.text import Source

# Importing a module registers the questions that children may ask of it.
for _module in ("apidoc.copy_from", "index.lookups", "lint", "render.job_files"):
    import_module(f"builder.{_module}")

_START_SECONDS = 120
_PATH_BYTES = 4096
# The machine's fault as much as the page's, so never cached.
_PASSING_FAILURES = {"too-slow", "child-died", "out-of-memory"}


def page_of(site: Site, language: str, docname: str) -> PageInput:
    """A document of one language's site, committed or generated. Raises InputError if it has no text."""
    index, folder = site.index(language), site.layout.folder(language)
    if generated := index.generated.get(docname):
        return english_page_of(site, generated.api_name, generated.path)
    if docname not in index.documents:
        raise InputError("no-such-page", f"There is no page {docname}.", f"页面 {docname} 不存在。")
    return PageInput(site.source(index.documents[docname]), language, folder)


def english_page_of(site: Site, api_name: str, path: str) -> PageInput:
    english = english_page(site, api_name)
    if english.rst is None:
        assert english.reason
        raise InputError("no-english", english.reason.en, english.reason.zh)
    return PageInput(Source(path, english.rst), "en", site.layout.folder("en"))


class Renderer:
    """Safe to share between threads; each call has a child of its own."""

    def __init__(
        self, profile: Profile, limits: Limits | None = None, store: cache.Store | None = None
    ) -> None:
        self._setup = Setup(profile, limits or Limits())
        self._store = store or cache.MemoryStore()
        self._version = f"{cache.renderer_version()} {profile.digest} ".encode()
        self._parent: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._parent:
            (process, control), self._parent = self._parent, None
            control.close()
            process.kill()
            process.wait()

    def start(self) -> None:
        """Warm up now and not on the first page."""
        with self._lock:
            self._control()

    def _control(self) -> socket.socket:
        if self._parent and self._parent[0].poll() is None:
            return self._parent[1]
        self.close()
        control, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "builder.render.parent"],
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                env={
                    "PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in sys.path),  # noqa: PTH100
                    "PYTHONUTF8": "1",
                    "DOCUTILSCONFIG": "",
                    "TMPDIR": tempfile.gettempdir(),
                },
                start_new_session=True,
            )
        self._parent = (process, control)
        control.settimeout(_START_SECONDS)
        try:
            send(control, Frame.JOB, SETUP.dump_json(self._setup))
            receive(control)
        except OSError as error:
            self.close()
            raise OperatorError(
                "renderer-failed",
                "Sphinx did not start with this profile; the server's log has the cause.",
                "Sphinx 无法以此配置启动，原因见服务器日志。",
            ) from error
        return control

    def run(self, site: Site, work: Work, page: PageInput) -> Outcome:
        """A page that fails gives an outcome with a `failure`; only a broken renderer raises."""
        job = JOB.dump_json(Job(work, page))
        key = cache.digest(self._version + job)
        token = outliner.set(self._outline)
        try:
            if outcome := cache.recall(self._store, key, partial(_answer, site)):
                return outcome
            answers: dict[str, str] = {}
            outcome = self._in_child(site, job, answers)
        finally:
            outliner.reset(token)
        if not outcome.failure or outcome.failure.code not in _PASSING_FAILURES:
            cache.remember(self._store, key, cache.Entry(answers, outcome))
        return outcome

    def _outline(self, site: Site, language: str, docname: str) -> Outline | None:
        try:
            return self.run(site, Work.OUTLINE, page_of(site, language, docname)).outline
        except InputError:
            return None

    def _fork(self, folder: str) -> tuple[socket.socket, int]:
        connection, theirs = socket.socketpair()
        connection.settimeout(_START_SECONDS)
        try:
            with theirs, self._lock:
                # Padded, so that the parent reads one request at a time.
                name = os.fsencode(folder).ljust(_PATH_BYTES, b"/")
                socket.send_fds(self._control(), [name], [theirs.fileno()])
            return connection, int(receive(connection)[1])
        except BaseException:
            connection.close()
            raise

    def _in_child(self, site: Site, job: bytes, answers: dict[str, str]) -> Outcome:
        with tempfile.TemporaryDirectory(prefix="galley-job-") as name:
            folder = str(Path(name).resolve())
            try:
                connection, child = self._fork(folder)
            except ConnectionError:  # the parent died just now
                with self._lock:
                    self.close()
                connection, child = self._fork(folder)
            with connection:
                try:
                    return self._converse(connection, site, job, answers)
                except TimeoutError:
                    seconds = self._setup.limits.page_seconds
                    en, zh = (
                        f"The page was stopped after {seconds:g} s.",
                        f"页面构建超过 {seconds:g} 秒，已终止。",
                    )
                    return Outcome(failure=Failure("too-slow", Message(en, zh)))
                except ConnectionError:
                    en = "Sphinx died on this page, most likely at the limit of time or memory."
                    zh = "Sphinx 在处理此页面时退出，很可能超出了时间或内存上限。"
                    return Outcome(failure=Failure("child-died", Message(en, zh)))
                finally:
                    with suppress(ProcessLookupError):
                        os.kill(child, signal.SIGKILL)

    def _converse(
        self, connection: socket.socket, site: Site, job: bytes, answers: dict[str, str]
    ) -> Outcome:
        # Only the child's own time counts: an answer may take other pages to build.
        seconds_left = self._setup.limits.page_seconds
        reply = (Frame.JOB, job)
        while seconds_left > 0:
            started = time.monotonic()
            connection.settimeout(seconds_left)
            send(connection, *reply)
            kind, body = receive(connection)
            seconds_left -= time.monotonic() - started
            if kind != Frame.QUESTION:
                return OUTCOME.validate_json(body)
            reply = (Frame.ANSWER, _answer(site, body))
            answers[body.decode()] = cache.digest(reply[1])
        raise TimeoutError


def _answer(site: Site, request: bytes) -> bytes:
    name, _, arguments = request.decode().partition("\n")
    return QUESTIONS[name].answer(site, arguments)
