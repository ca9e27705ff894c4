"""Bounds on the processes that are kept warm, over all projects of a worker."""

import threading
import time
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol
from weakref import WeakKeyDictionary

from builder.core.limits import MEGABYTE
from builder.engines.project.parents import ParentProcess
from builder.engines.project.spare import Spare


class ChildHolder(Protocol):
    def release_child(self) -> None:
        """End its child, unless that is at work."""


class Pool:
    """The least recently used parent is let go, and loads its saved build when it is next wanted.

    A parent that is at work, and the latest one, stay whatever the bounds.
    """

    def __init__(
        self,
        most_parents: int = 4,
        memory_bytes: int = 4096 * MEGABYTE,
        most_children: int = 4,
        idle_child_seconds: float = 30,
    ) -> None:
        self._most_parents, self._memory_bytes = most_parents, memory_bytes
        self._most_children, self._idle_child_seconds = most_children, idle_child_seconds
        self._parents: OrderedDict[Path, ParentProcess] = OrderedDict()  # by the folder of the build
        self._users: Counter[Path] = Counter()
        self._starting: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
        self._children: OrderedDict[ChildHolder, float] = OrderedDict()  # to the time of its last use
        self._timer: threading.Timer | None = None
        self._lock = threading.Lock()
        self._spares: WeakKeyDictionary[ParentProcess, Spare] = WeakKeyDictionary()

    @property
    def parents(self) -> list[ParentProcess]:
        with self._lock:
            return list(self._parents.values())

    @contextmanager
    def parent(self, folder: Path, start: Callable[[], ParentProcess]) -> Iterator[ParentProcess]:
        with self._lock:
            self._users[folder] += 1
            starting = self._starting[folder]
        try:
            with starting:
                parent = self._parents.get(folder)
                if parent is None or not parent.can_fork:
                    if parent:
                        parent.close()
                    parent = start()
                with self._lock:
                    self._parents[folder] = parent
                    self._parents.move_to_end(folder)
            yield parent
        finally:
            with self._lock:
                self._users -= Counter([folder])
                if folder not in self._users:
                    del self._starting[folder]
            self._trim_parents()

    def spare_of(self, parent: ParentProcess) -> Spare:
        with self._lock:
            return self._spares.setdefault(parent, Spare())

    def expect_change(self, folder: Path) -> None:
        """Have the parent that was last used, of the builds in this folder, fork a spare child."""
        if parents := [each for each in self.parents if each.build.folder.is_relative_to(folder)]:
            threading.Thread(
                target=self.spare_of(parents[-1]).prepare, args=parents[-1:], daemon=True
            ).start()

    def _trim_parents(self) -> None:
        for oldest in self.parents[:-1]:
            parents = self.parents
            if (
                len(parents) <= self._most_parents
                and sum(p.memory_bytes for p in parents) <= self._memory_bytes
            ):
                return
            self.let_go(oldest.build.folder)

    def let_go(self, folder: Path) -> None:
        """End the idle parents of the builds in this folder."""
        with self._lock:
            idle = [each for each in self._parents if each.is_relative_to(folder) and each not in self._users]
            parents = [self._parents.pop(each) for each in idle]
        for parent in parents:
            parent.close()

    def note_idle(self, holder: ChildHolder) -> None:
        """A child is kept a little while, since one page of a change is seldom the last to be asked for."""
        with self._lock:
            self._children[holder] = time.monotonic()
            self._children.move_to_end(holder)
            if self._timer is None:
                self._set_timer()
            is_crowded = len(self._children) > self._most_children
        if is_crowded:  # ending a child takes as long as writing a page, which is waiting to be returned
            threading.Thread(target=self._trim_children, daemon=True).start()

    def _set_timer(self) -> None:
        self._timer = threading.Timer(self._idle_child_seconds, self._trim_later)
        self._timer.daemon = True
        self._timer.start()

    def _trim_children(self) -> None:
        with self._lock:
            since = time.monotonic() - self._idle_child_seconds
            surplus = len(self._children) - self._most_children
            old = [
                each for n, (each, used) in enumerate(self._children.items()) if n < surplus or used <= since
            ]
            for holder in old:
                del self._children[holder]
        for holder in old:
            holder.release_child()  # one that is at work is noted again when it is done

    def _trim_later(self) -> None:
        self._trim_children()
        with self._lock:
            self._timer = None
            if self._children:
                self._set_timer()
