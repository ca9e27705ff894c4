"""Begin a small piece of work while its job is still being stored and passed on, which takes as long."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Generic, TypeVar

from django.db import connection

Result = TypeVar("Result")


class HeadStart(Generic[Result]):
    """Only `most` pieces at a time, since they take no turn among the clients and cannot be stopped.

    Nothing is kept once a piece has ended, so it must leave what is costly in a cache.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._under_way: dict[Hashable, Future[Result]] = {}
        self._lock = threading.Lock()

    def begin(self, key: Hashable, work: Callable[[], Result]) -> None:
        """Does nothing if there is no room."""
        with self._lock:
            if key in self._under_way or len(self._under_way) >= self._most:
                return
            self._under_way[key] = future = Future[Result]()
        threading.Thread(target=self._run, args=[key, future, work], daemon=True).start()

    def _run(self, key: Hashable, future: Future[Result], work: Callable[[], Result]) -> None:
        try:
            try:
                result = work()
            finally:  # first, so that a job which tries again after an error does the work itself
                with self._lock:
                    del self._under_way[key]
                connection.close()
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(result)

    def result(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Of the piece under way with this key, or else of `work`."""
        future = self._under_way.get(key)
        return future.result() if future else work()
