"""Memory settings for a process that has many threads and runs for months."""

import ctypes
import gc
import platform
import sys
import threading
import time

_M_ARENA_MAX = -8
# An index is a great many objects that all live on, and each full collection walks them.
_ALLOCATIONS_PER_COLLECTION = 20_000
_SECONDS_BETWEEN_TRIMS = 5
_GROWTH_BEFORE_A_COLLECTION = 1.1


def collect_seldom() -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)


def share_one_heap() -> None:
    if platform.libc_ver()[0] == "glibc":
        # Or each thread would keep a heap as large as the largest page it has ever handled.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _keep_trimming() -> None:
    in_use = sys.getallocatedblocks()
    while True:
        time.sleep(_SECONDS_BETWEEN_TRIMS)
        # Python's own full collections come so seldom that several dropped sites pile up between them.
        if sys.getallocatedblocks() > _GROWTH_BEFORE_A_COLLECTION * in_use:
            gc.collect()
            in_use = sys.getallocatedblocks()
        in_use = min(in_use, sys.getallocatedblocks())
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)


def give_back_freed_memory() -> None:
    """From now on. By itself glibc returns only the end of its heap, so its largest job sets its size."""
    threading.Thread(target=_keep_trimming, daemon=True).start()
