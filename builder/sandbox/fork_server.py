"""The worker's hold on the warm parent and on the children it forks."""

import os
import secrets
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from builder.core.cores import CORES
from builder.core.errors import OperatorError
from builder.core.limits import Limits
from builder.core.messages import Message
from builder.sandbox.confinement import REUSE_SECONDS
from builder.sandbox.forking import FOLDER_NAME_BYTES
from builder.sandbox.frames import Frame, is_silent, receive, send, socket_pair
from builder.sandbox.priority import Priority

_START_SECONDS, _EXIT_SECONDS = 120, 5
_RETRIES, _RETRY_PAUSE = 10, 0.2
_MOST_IDLE, _IDLE_SECONDS = 2, 10  # of the children that wait for their owner's next page
_SECONDS_FOR_THE_READER = 0.5  # to get and draw a page, before spares take the processor
_WAITING_FACTOR = 3  # with the pages that its answers take, a page has this many times its limit


def renderer_failed() -> OperatorError:
    return OperatorError(
        "renderer-failed",
        Message(
            "Sphinx keeps stopping on this server, whatever the page. Try again; galley doctor finds the "
            "cause."
        ),
    )


def _later(seconds: float, work: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, work)
    timer.daemon = True
    timer.start()


class Child:
    def __init__(self, parent: "ForkServer") -> None:
        self._at_work = parent.at_work
        self.page_seconds = parent.limits.page_seconds
        self._seconds_used = 0.0
        self._folder = Path(tempfile.mkdtemp(prefix=parent.folder_prefix)).resolve()
        self._process_id: int | None = None
        self._connection, theirs = socket_pair()
        self._connection.settimeout(_START_SECONDS)
        try:
            with theirs:
                parent.fork(self._folder, theirs)
            self._process_id = int(receive(self._connection)[1])
            self._priority = Priority(self._process_id, parent.limits.background_niceness)
        except BaseException:
            self.close()
            raise

    @property
    def alive(self) -> bool:
        return is_silent(self._connection) and self.has_folder

    def rehearse(self) -> None:
        send(self._connection, Frame.REHEARSE, b"")

    @property
    def worn_out(self) -> bool:
        """Its limit of CPU time would no longer leave a page all of its share, or its priority is low."""
        return self._seconds_used > REUSE_SECONDS or self._priority.lowered

    @property
    def has_folder(self) -> bool:
        return self._folder.is_dir()

    def run(self, job: bytes, answer: Callable[[bytes], bytes]) -> bytes:
        """The child's reply. Raises TimeoutError at the limit, and ConnectionError if the child dies."""
        self._at_work.add(self)
        try:
            return self._converse(job, answer)
        finally:
            self._at_work.discard(self)

    def _cpu_seconds(self) -> float | None:
        try:
            fields = Path(f"/proc/{self._process_id}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return None
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def _converse(self, job: bytes, answer: Callable[[bytes], bytes]) -> bytes:
        """The limit counts the child's own work: a page is not slow because the machine is busy."""
        deadline = self._seconds_used + self.page_seconds
        cpu_at_start = self._cpu_seconds()
        at_the_latest = time.monotonic() + _WAITING_FACTOR * self.page_seconds
        self._connection.settimeout(self.page_seconds)
        replies = select.poll()
        replies.register(self._connection, select.POLLIN)
        self._priority.start_page()
        send(self._connection, Frame.JOB, job)
        while (started := time.monotonic()) < at_the_latest:
            if self._seconds_used >= deadline:
                cpu = self._cpu_seconds()
                if cpu is None or cpu_at_start is None or cpu - cpu_at_start >= self.page_seconds:
                    break
                deadline = self._seconds_used + self.page_seconds - (cpu - cpu_at_start)
            left = min(deadline - self._seconds_used, at_the_latest - started)
            frame = receive(self._connection) if self._priority.wait_for(replies, started + left) else None
            self._seconds_used += time.monotonic() - started
            if frame and frame[0] != Frame.QUESTION:
                return frame[1]
            if frame:
                send(self._connection, Frame.ANSWER, answer(frame[1]))
        raise TimeoutError

    def close(self) -> None:
        if self._process_id:
            with suppress(ProcessLookupError):
                os.kill(self._process_id, signal.SIGKILL)
        self._connection.close()
        shutil.rmtree(self._folder, ignore_errors=True)


class ForkServer:
    """Started on first use, and again whenever it is found dead. `program` is a module to `run_parent`."""

    def __init__(self, program: str, setup: bytes, limits: Limits) -> None:
        self._program = program
        self._setup = setup
        self.limits = limits
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._lock = threading.RLock()
        self.at_work: set[Child] = set()
        self._is_closed = False
        self.spares_wanted = 0
        self._spares: deque[Child] = deque()
        self._replenishing = threading.Lock()
        self._idle: dict[Child, tuple[str, threading.Timer]] = {}  # with its owner, oldest first
        self._idling = threading.Lock()
        self.folder_prefix = f"galley-job-{secrets.token_hex(4)}-"

    def start(self) -> socket.socket:
        with self._lock:
            if self._running is None or self._running[0].poll() is not None:
                self._stop()
                self._launch()
            assert self._running
            return self._running[1]

    def start_soon(self, delay: float = 0) -> None:
        def start() -> None:
            with suppress(OSError, OperatorError):  # the next page meets the same trouble, and reports it
                if not self._is_closed:
                    self.start()

        if self._running is None:
            _later(delay, start)

    def _launch(self) -> None:
        control, theirs = socket_pair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", self._program, self.folder_prefix],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env={
                    "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
                    "PYTHONUTF8": "1",
                    "DOCUTILSCONFIG": "",
                    "TMPDIR": tempfile.gettempdir(),
                },
                # Not a session of its own: Linux would then weigh it apart, and ignore its niceness.
                process_group=0,
            )
        self._running = (process, control)
        control.settimeout(_START_SECONDS)
        try:
            send(control, Frame.JOB, self._setup)
            receive(control)
        except OSError as error:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_EXIT_SECONDS)
            killed = (process.returncode or 0) < 0
            self._stop()
            if killed:  # which says nothing of the profile, so the caller may try again
                raise ConnectionResetError("Sphinx was killed as it started") from error
            raise OperatorError(
                "renderer-failed",
                Message("Sphinx did not start with this profile; the log has the cause."),
            ) from error

    def fork(self, folder: Path, connection: socket.socket) -> None:
        name = os.fsencode(folder).ljust(FOLDER_NAME_BYTES, b"/")
        with self._lock:
            socket.send_fds(self.start(), [name], [connection.fileno()])

    def replenish(self, delay: float = 0) -> None:
        """A spare has forked and copied its memory already, which is half of a small page's time."""
        if self._wants_a_spare():
            _later(delay, self._add_spares)

    def _wants_a_spare(self) -> bool:
        """Rehearsing is extra work, which pays only while a core is free."""
        return len(self._spares) < self.spares_wanted and len(self.at_work) < max(CORES, 2)

    def _add_spares(self) -> None:
        # The next page meets the same trouble, and reports it.
        with self._replenishing, suppress(OSError, OperatorError):
            while self._wants_a_spare():
                spare = self._new_child()
                spare.rehearse()
                self._spares.append(spare)

    def keep(self, child: Child, owner: str) -> None:
        """For a while, since a pull request's build is followed by views of its pages."""
        if not self.spares_wanted or not owner:  # a command, or a worker that nobody waits for
            child.close()
            self.replenish()
            return
        timer = threading.Timer(_IDLE_SECONDS, self._dismiss, [child])
        timer.daemon = True
        with self._idling:
            self._idle[child] = owner, timer
            surplus = list(self._idle)[:-_MOST_IDLE]
        timer.start()
        for each in surplus:  # the owner's next page does not wait for it, but the program's exit does
            threading.Thread(target=self._dismiss, args=[each], daemon=False).start()
        self.replenish(_SECONDS_FOR_THE_READER)

    def _take_idle(self, child: Child) -> bool:
        with self._idling:
            kept = self._idle.pop(child, None)
        if kept:
            kept[1].cancel()
        return bool(kept)

    def _dismiss(self, child: Child) -> None:
        if self._take_idle(child):
            child.close()

    def kept_for(self, owner: str) -> Child | None:
        with self._idling:
            children = [child for child, (whose, _) in self._idle.items() if whose == owner]
        return next(filter(self._take_idle, reversed(children)), None)

    def child(self) -> Child:
        with suppress(IndexError):
            while not (spare := self._spares.popleft()).alive:
                spare.close()
            return spare
        return self._new_child()

    def _new_child(self) -> Child:
        for _ in range(_RETRIES):
            try:
                return Child(self)
            except ConnectionError:  # it is dying, and `start` will soon find it dead
                time.sleep(_RETRY_PAUSE)
        raise renderer_failed()

    def _stop(self) -> None:
        with self._lock:
            if self._running:
                (process, control), self._running = self._running, None
                process.kill()  # first, or it would clear the folders of children that are still at work
                process.wait()
                control.close()

    def close(self) -> None:
        self._is_closed, self.spares_wanted = True, 0
        for child in list(self._idle):
            self._dismiss(child)
        with self._replenishing:
            while self._spares:
                self._spares.pop().close()
        self._stop()
