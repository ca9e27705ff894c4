"""A real copy of the change's checkout, for a program that looks through it, such as towncrier."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress

_NOT_COPIED = (".git", "__pycache__")
_MOST_BYTES = 256 * 1024 * 1024


def copy_checkout(checkout: str, copy: str, open_file: Callable[[str], int]) -> bool:
    """False if it is too large. A child may make no links. `open_file` gives a descriptor to read."""
    sizes = {}
    for parent, folders, names in os.walk(checkout):
        folders[:] = [name for name in folders if name not in _NOT_COPIED]
        os.makedirs(copy + parent[len(checkout) :], exist_ok=True)
        for path in (os.path.join(parent, name) for name in names):
            sizes[path] = os.path.getsize(path)
    if sum(sizes.values()) > _MOST_BYTES:
        return False
    for path in sizes:
        with suppress(FileNotFoundError):  # a new module, which is not to be run
            real = open_file(path)
            with os.fdopen(real, "rb") as source:
                mode = 0o755 if os.fstat(real).st_mode & 0o100 else 0o644
                target = os.open(copy + path[len(checkout) :], os.O_WRONLY | os.O_CREAT, mode)
                with os.fdopen(target, "wb") as file:
                    shutil.copyfileobj(source, file)
    if os.path.isdir(history := os.path.join(checkout, ".git")):
        with open(os.path.join(copy, ".git"), "w", encoding="utf-8") as link:
            link.write(f"gitdir: {history}\n")
    return True


def forget_news_fragments() -> None:
    """sphinxcontrib-towncrier remembers the fragments that it found in the parent."""
    for name in [name for name in sys.modules if name.startswith("sphinxcontrib.towncrier")]:
        for function in list(vars(sys.modules[name]).values()):
            if hasattr(function, "cache_clear"):
                function.cache_clear()
