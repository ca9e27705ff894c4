"""Whom the running code works for, so that workers and storage can be shared fairly.

A client is an account or an address. A job inherits the client of whatever queued it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

GALLEY_ITSELF = ""  # periodic work, commands, and what GitHub's events cause
VISITOR = "visitor "  # how the name of a client with no account begins
_client: ContextVar[Callable[[], str] | None] = ContextVar("client", default=None)


def current_client() -> str:
    name = _client.get()
    return name() if name else GALLEY_ITSELF


@contextmanager
def working_for(name: Callable[[], str]) -> Iterator[None]:
    """`name` is a function because finding out who sent a request takes a query that most do not need."""
    previous = _client.set(name)
    try:
        yield
    finally:
        _client.reset(previous)
