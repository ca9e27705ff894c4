"""Begin a small piece of work while its job is still being stored and passed on, which takes as long."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Generic, TypeVar

from django.db import connection

Result = TypeVar("Result")


class HeadStart(Generic[Result]):
    """One piece at a time, since it takes no turn among the clients.

    Nothing is kept once the work has ended, so it must leave what is costly in a cache.
    """

    def __init__(self) -> None:
        self._under_way: dict[Hashable, Future[Result]] = {}
        self._turn = threading.Lock()

    def begin(self, key: Hashable, work: Callable[[], Result]) -> None:
        """Does nothing while other work is under way."""
        if self._turn.acquire(blocking=False):
            self._under_way[key] = future = Future[Result]()
            threading.Thread(target=self._run, args=[key, future, work], daemon=True).start()

    def _run(self, key: Hashable, future: Future[Result], work: Callable[[], Result]) -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)
        finally:
            del self._under_way[key]
            self._turn.release()
            connection.close()

    def join(self, key: Hashable) -> Result | None:
        """Wait for this work, and give its result or raise its error. None if it is not under way here."""
        future = self._under_way.get(key)
        return future.result() if future else None
