"""The page that a workspace opens at. On a small machine, the rest of the build gives way to it."""

import threading
import time
from collections.abc import Sequence

from django.conf import settings

from builder.sources import ChangeKind
from webapp.previews.models import Page

_LONGEST_WAIT = 0.3  # seconds. The page may be slow, its reader may leave, or another worker may serve it
_FEW_CORES = 2  # its two sides take them all
_going_first: dict[str, tuple[threading.Event, float]] = {}  # by head, with the time at which to give up
_lock = threading.Lock()


def first_to_show(pages: Sequence[Page]) -> Page | None:
    """A new page is usually the point of a pull request, and the edit to an index only follows from it."""
    order: dict[str, int] = {ChangeKind.ADDED: 0, ChangeKind.DELETED: 2, ChangeKind.AFFECTED: 3}
    return min(pages, key=lambda page: order.get(page.kind, 1), default=None)


def opens_beside_its_past(page: Page) -> bool:
    """Any other opens beside its counterpart."""
    return page.kind != ChangeKind.ADDED and (page.long or not page.counterpart_address)


def let_go_first(head: str) -> None:
    now = time.monotonic()
    with _lock:
        for each in [each for each, (_, until) in _going_first.items() if until < now]:
            del _going_first[each]
        if settings.CORES <= _FEW_CORES:
            _going_first.setdefault(head, (threading.Event(), now + _LONGEST_WAIT))


def note_shown(head: str) -> None:
    if first := _going_first.get(head):
        first[0].set()


def give_way(head: str) -> None:
    if first := _going_first.get(head):
        first[0].wait(first[1] - time.monotonic())
