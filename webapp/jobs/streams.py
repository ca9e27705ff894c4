"""Pass events on to open pages as server-sent events, with no thread for each reader.

The request is checked and answered like any other. Then its socket is taken from gunicorn, whose thread
goes on to the next request, and is only written to when there is an event.
"""

import os
import resource
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.views.decorators.http import require_GET

from webapp.jobs import events

TopicGuard = Callable[[HttpRequest, str], object]

_MOST_TOPICS = 12
_LIFE_SECONDS = 300  # then the page asks again, and so loses a topic that it may no longer hear
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 20  # proxies close a silent connection
_SECONDS_BETWEEN_SWEEPS = 2
_guards: dict[str, TopicGuard] = {}
_streams: set["_Stream"] = set()
_lock = threading.RLock()
_sweeper: threading.Thread | None = None


def topic(kind: str) -> Callable[[TopicGuard], TopicGuard]:
    """Let pages watch `kind:NAME`. `guard(request, NAME)` gives the key that `publish` is called with.

    It raises Http404 or a Refusal if this visitor may not know that the thing has changed.
    """

    def register(guard: TopicGuard) -> TopicGuard:
        _guards[kind] = guard
        return guard

    return register


class _Stream:
    def __init__(self, connection: socket.socket, names: Mapping[str, list[str]], chunked: bool) -> None:
        self.connection = connection
        self.names = names  # by topic, what the page calls it
        self.chunked = chunked
        self.opened_at = self.written_at = time.monotonic()

    def write(self, text: str) -> None:
        """A reader who does not keep up is dropped, and connects again."""
        data = text.encode()
        data = b"%x\r\n%s\r\n" % (len(data), data) if self.chunked else data
        with _lock:
            with suppress(OSError):
                if self.connection.send(data, socket.MSG_DONTWAIT) == len(data):
                    self.written_at = time.monotonic()
                    return
            self._drop()

    def tell(self, topic: str) -> None:
        self.write("".join(f"data: {name}\n\n" for name in self.names[topic]))

    def end(self) -> None:
        self.write("")  # the last chunk
        self._drop()

    def _drop(self) -> None:
        with _lock:
            _streams.discard(self)
            self.connection.close()
        events.unsubscribe(self.names, self.tell)


def _sweep() -> None:
    with _lock:
        # A page sends nothing more, so a socket that can be read has been closed.
        readable = select.poll()
        for stream in _streams:
            readable.register(stream.connection, select.POLLIN)
        closed, now = {descriptor for descriptor, _ in readable.poll(0)}, time.monotonic()
        for stream in list(_streams):
            expired = now - stream.opened_at > _LIFE_SECONDS or not events.is_connected()
            if expired or stream.connection.fileno() in closed:
                stream.end()
            elif now - stream.written_at > _SECONDS_BETWEEN_SIGNS_OF_LIFE:
                stream.write(":\n\n")


def _keep_sweeping() -> None:
    while True:
        time.sleep(_SECONDS_BETWEEN_SWEEPS)
        _sweep()


def _take_over(connection: socket.socket) -> socket.socket:
    """gunicorn is left a socket whose other end is closed, which it takes for a visitor who has gone."""
    taken = connection.dup()
    near, far = socket.socketpair()
    with near, far:
        os.dup2(near.fileno(), connection.fileno(), inheritable=False)
    return taken


def _has_room() -> bool:
    """Half of the files that a process may open are left for requests."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return limit == resource.RLIM_INFINITY or len(_streams) < limit // 2


def _body(request: HttpRequest, names: Mapping[str, list[str]]) -> Iterator[str]:
    """If the socket is not taken the answer just ends, and the page polls until its next try."""
    global _sweeper
    yield "retry: 3000\n\n"
    if "gunicorn.socket" not in request.META or not _has_room():
        return
    chunked = request.META["SERVER_PROTOCOL"] != "HTTP/1.0"
    stream = _Stream(_take_over(request.META["gunicorn.socket"]), names, chunked)
    with _lock:  # or an event could drop the stream first, and the sweeper be left a closed socket
        events.subscribe(names, stream.tell)
        _streams.add(stream)
        if _sweeper is None:
            _sweeper = threading.Thread(target=_keep_sweeping, daemon=True)
            _sweeper.start()
    stream.write("event: listening\ndata:\n\n")


@require_GET
def event_stream(request: HttpRequest) -> StreamingHttpResponse:
    names: dict[str, list[str]] = {}
    for name in request.GET.getlist("topic")[:_MOST_TOPICS]:
        kind, _, rest = name.partition(":")
        if kind not in _guards or not name.isprintable():
            raise Http404
        names.setdefault(f"{kind}:{_guards[kind](request, rest)}", []).append(name)
    if not names:
        raise Http404
    headers = {"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_body(request, names), content_type="text/event-stream", headers=headers)
