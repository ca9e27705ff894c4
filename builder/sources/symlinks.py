"""Symbolic links among a repository's paths, followed as a checkout's file system would."""

import os
import posixpath
from bisect import bisect_left
from collections import deque
from collections.abc import Collection, Mapping
from pathlib import Path

from builder.core.text import format_of

_MOST_HOPS = 40  # as in Linux
# Folders that link to each other multiply their paths without end.
_MOST_PATHS = 30_000
_LONGEST_PATH = 1000
_MOST_STEPS = 1_000_000


def link_on_disk(link: Path) -> str:
    """A link's target, relative to its folder even if it was written from the root of the disk."""
    target = link.readlink()
    return (
        os.path.relpath(os.path.realpath(target), link.parent.resolve())
        if target.is_absolute()
        else str(target)
    )


class _Tree:
    def __init__(self, files: Collection[str], links: Mapping[str, str]) -> None:
        self._links = links
        self._paths = sorted([*files, *links])
        self._steps_left = _MOST_STEPS

    def destination(self, link: str) -> str | None:
        """With no link left in it. None if it leads out of the repository, or in a circle."""
        reached, hops = "", 0
        ahead = deque(link.split("/"))
        while ahead:
            name = ahead.popleft()
            self._steps_left -= 1
            if self._steps_left < 0 or (name == ".." and not reached):
                return None
            path = posixpath.join(reached, name)
            if name == "..":
                reached = posixpath.dirname(reached)
            elif path in self._links:
                hops += 1
                if hops > _MOST_HOPS or self._links[path][:1] in ("", "/"):
                    return None
                ahead.extendleft(reversed(self._links[path].split("/")))
            elif name not in ("", "."):
                reached = path
        return reached

    def under(self, folder: str) -> range:
        if not folder:
            return range(len(self._paths))
        # "0" is the character after "/".
        return range(bisect_left(self._paths, f"{folder}/"), bisect_left(self._paths, f"{folder}0"))

    def __getitem__(self, index: int) -> str:
        return self._paths[index]


def _is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def follow_symlinks(files: Collection[str], links: Mapping[str, str]) -> tuple[dict[str, str], set[str]]:
    """The real file behind each path that passes through a link, and the links that lead to nothing.

    `links` gives each link's target as written.
    """
    tree = _Tree(files, links)
    destinations = {link: tree.destination(link) for link in links}
    real_paths: dict[str, str] = {}
    broken: set[str] = set()
    room = _MOST_PATHS
    # A path, the link that it names, and the links that were followed to get there.
    waiting = deque((link, link, frozenset[str]()) for link in sorted(links))
    while waiting:
        path, link, followed = waiting.popleft()
        destination = destinations[link]
        if destination is not None and destination in files:
            real_paths[path] = destination
            continue
        content = range(0) if destination is None else tree.under(destination)
        if destination is None or not 0 < len(content) <= room:
            broken.add(path)
            continue
        room -= len(content)
        followed |= {link}
        is_loop = _is_inside(link, destination)
        for real in map(tree.__getitem__, content):
            inner = posixpath.join(path, real[len(destination) :].lstrip("/"))
            if len(inner) > _LONGEST_PATH:
                continue
            if is_loop and format_of(real) and _is_inside(real, posixpath.dirname(link)):
                continue  # a link to a folder around itself would repeat the pages beside it
            if real not in links:
                real_paths[inner] = real
            elif real not in followed:
                waiting.append((inner, real, followed))
    return real_paths, broken
