"""Tell every process that something has changed, so that none has to poll for it.

An event is only the name of a topic, such as `review:12`. Whoever hears it reads the news from the
database. One may be lost, so a listener also looks by itself now and then.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from django.conf import settings
from django.db import transaction
from redis import RedisError

from webapp.jobs.event_channels import Channel, PipeChannel, RedisChannel

Listener = Callable[[str], object]

logger = logging.getLogger(__name__)
_SECONDS_BEFORE_ANOTHER_TRY = 10  # or every write would wait for a hung broker's time-out
_CHANNEL_ERRORS = (RedisError, OSError, ValueError)  # the last for an address that only Celery can read
_failed_at = float("-inf")


@cache
def _channel() -> Channel:
    if settings.REDIS_URL:
        return RedisChannel(settings.CELERY_BROKER_URL)
    return PipeChannel(settings.DATA_DIR / "broker" / "listeners")


def _send(topic: str) -> None:
    global _failed_at
    if time.monotonic() - _failed_at < _SECONDS_BEFORE_ANOTHER_TRY:
        return
    try:
        _channel().send(topic)
    except _CHANNEL_ERRORS as error:
        _failed_at = time.monotonic()
        logger.warning("The broker did not take an event, so open pages will learn of it later: %s", error)


def publish(kind: str, key: object) -> None:
    """Announce the topic `kind:key` once the caller's transaction, if there is one, has been committed."""
    transaction.on_commit(lambda: _send(f"{kind}:{key}"))


class _Subscriptions:
    """This process's listeners, and the one thread that calls them."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.listeners: dict[str, set[Listener]] = {}
        self.connected = False
        self.thread: threading.Thread | None = None

    def keep_listening(self) -> None:
        while True:
            try:
                for topic in _channel().listen():
                    self.connected = True
                    self._tell(topic)
            except _CHANNEL_ERRORS as error:
                if self.connected:
                    logger.warning("Events have stopped, so open pages will poll: %s", error)
                self.connected = False
                self._tell(None)
                time.sleep(1)

    def _tell(self, topic: str | None) -> None:
        """With None every listener is told, since events may have been missed."""
        with self.lock:
            topics = [topic] if topic else list(self.listeners)
            calls = [(listener, each) for each in topics for listener in self.listeners.get(each, ())]
        for listener, each in calls:
            listener(each)


_subscriptions = _Subscriptions()
os.register_at_fork(after_in_child=_subscriptions.__init__)  # type: ignore[misc]


def is_connected() -> bool:
    return _subscriptions.connected


def subscribe(topics: Iterable[str], listener: Listener) -> None:
    """`listener` is called in another thread, and must neither wait nor raise."""
    with _subscriptions.lock:
        for topic in topics:
            _subscriptions.listeners.setdefault(topic, set()).add(listener)
        if _subscriptions.thread is None:
            _subscriptions.thread = threading.Thread(target=_subscriptions.keep_listening, daemon=True)
            _subscriptions.thread.start()


def unsubscribe(topics: Iterable[str], listener: Listener) -> None:
    with _subscriptions.lock:
        for topic in topics:
            listeners = _subscriptions.listeners.get(topic, set())
            listeners.discard(listener)
            if not listeners:
                _subscriptions.listeners.pop(topic, None)


@contextmanager
def hearing(kind: str, key: object) -> Iterator[threading.Event]:
    """A flag that each event of a topic sets."""
    topics, flag = [f"{kind}:{key}"], threading.Event()

    def listener(_topic: str) -> None:
        flag.set()

    subscribe(topics, listener)
    try:
        yield flag
    finally:
        unsubscribe(topics, listener)
