"""Memory settings for a process that has many threads and runs for months."""

import ctypes
import gc
import platform

_M_ARENA_MAX = -8
# An index is a great many objects that all live on, and each full collection walks them.
_ALLOCATIONS_PER_COLLECTION = 20_000


def tune_memory() -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    if platform.libc_ver()[0] == "glibc":
        # Or each thread would keep a heap as large as the largest page it has ever handled.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
