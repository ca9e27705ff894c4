"""Carry a topic's name from any of Galley's processes to all that listen, by either broker."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

_REDIS_SECONDS = 2
_SECONDS_BETWEEN_PINGS = 10


class Channel(Protocol):
    def send(self, topic: str) -> None: ...

    def listen(self) -> Iterator[str | None]:
        """Gives None once it is sure to hear what is sent from then on, and then each topic."""


class PipeChannel:
    """A folder with a named pipe for each listening process. A short line is written to a pipe whole."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def send(self, topic: str) -> None:
        for path in self._folder.glob("*.pipe"):
            try:
                pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
            except OSError as error:
                if error.errno == errno.ENXIO:  # its process has ended
                    path.unlink(missing_ok=True)
                continue
            with suppress(OSError):  # a listener that is stuck must not hold up the others
                os.write(pipe, f"{topic}\n".encode())
            os.close(pipe)

    def listen(self) -> Iterator[str | None]:
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / uuid.uuid4().hex
        os.mkfifo(path)
        # For writing too, or it would read as ended whenever no sender has it open.
        with path.open("r+b", buffering=0) as pipe:
            path.rename(path.with_suffix(".pipe"))  # only now, or a sender would take it for a dead one's
            yield None
            unfinished = b""
            while True:
                *lines, unfinished = (unfinished + pipe.read(65536)).split(b"\n")
                yield from map(bytes.decode, lines)


class RedisChannel:
    def __init__(self, url: str) -> None:
        self._redis = Redis.from_url(
            url,
            socket_timeout=_REDIS_SECONDS,
            socket_connect_timeout=_REDIS_SECONDS,
            retry=Retry(NoBackoff(), 0),
            health_check_interval=_SECONDS_BETWEEN_PINGS,
        )
        # Redis shares its channels between databases, which may be those of different instances.
        self._name = f"galley-events-{self._redis.connection_pool.connection_kwargs.get('db', 0)}"

    def send(self, topic: str) -> None:
        self._redis.publish(self._name, topic)

    def listen(self) -> Iterator[str | None]:
        with self._redis.pubsub() as subscription:
            subscription.subscribe(self._name)
            while True:
                if message := subscription.get_message(timeout=_SECONDS_BETWEEN_PINGS):
                    yield message["data"].decode() if message["type"] == "message" else None
