"""From the places that docutils and Sphinx name to a file of the repository and a line in it."""

from __future__ import annotations

import inspect
import os
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

_DOCSTRING = re.compile(r"(?:^|[:/])docstring of ([^:]+)(?::(\d+))?")
_PLACE = re.compile(r"(.*?)(?::(\d*))?(?::<.*)?", re.DOTALL)
_AROUND_TEXT = re.compile(r"""^(?:#:|[rRuU]?['"]{3})""")
_WORD = re.compile(r"\w+")

# For each docstring of a page, its file and the line there of each line that autodoc gave to docutils.
DocstringLines = dict[str, tuple[str, list[int]]]


def _bare(line: str) -> str:
    return _AROUND_TEXT.sub("", line.strip()).strip("\"' \t").replace("\\", "")


@lru_cache(maxsize=16)
def _lines_of(file: str) -> tuple[list[str], dict[str, list[int]]]:
    """A file's lines without quotes or indentation, and the indexes at which each of them stands."""
    with open(file, encoding="utf-8", errors="replace") as source:
        lines = [_bare(line) for line in source]
    places: dict[str, list[int]] = {}
    for index, line in enumerate(lines):
        places.setdefault(line, []).append(index)
    return lines, places


def forget_files() -> None:
    _lines_of.cache_clear()


def _possible_modules(name: str, member: Any) -> Iterator[Any]:
    """Where a docstring may be written: beside the object, in its owner, or in a base class."""
    for each in (member, getattr(member, "fget", None), getattr(member, "func", None)):
        yield each if inspect.ismodule(each) else sys.modules.get(str(getattr(each, "__module__", "")))
    parts = name.split(".")
    cut = next((n for n in range(len(parts), 0, -1) if ".".join(parts[:n]) in sys.modules), 0)
    owner = sys.modules.get(".".join(parts[:cut]))
    yield owner
    for part in parts[cut:-1]:
        owner = getattr(owner, part, None)
    for each in (member, owner):
        if isinstance(each, type):
            yield from (sys.modules.get(base.__module__) for base in each.__mro__)


def _start_in(file: str, name: str, docstring: list[str]) -> int | None:
    """The index in the file of the docstring's first line, if most of its lines are found there."""
    lines, places = _lines_of(file)
    wanted = [(offset, text) for offset, text in enumerate(map(_bare, docstring)) if text]
    starts = {at - offset for offset, text in wanted[:3] for at in places.get(text, ()) if at >= offset}
    own_name = name.rpartition(".")[2]

    def matches(start: int) -> int:
        return sum(lines[start + offset : start + offset + 1] == [text] for offset, text in wanted)

    def is_beside_its_name(start: int) -> bool:
        above = (
            line for line in reversed(lines[:start]) if line.startswith(("def ", "async def ", "class "))
        )
        return own_name in _WORD.findall(next(above, ""))[:3]

    best = max(map(matches, starts), default=0)
    likely = sorted(start for start in starts if matches(start) == best and 2 * best >= len(wanted))
    return max(likely, key=is_beside_its_name) if len(likely) > 1 else next(iter(likely), None)


def _origins(raw: list[str], processed: list[str]) -> list[int]:
    """For each line as napoleon or the like rewrote it, the index of the raw line that it came from."""
    if processed[: len(raw)] == raw:
        return [min(index, len(raw) - 1) for index in range(len(processed))]
    words = [set(_WORD.findall(line)) for line in raw]
    found: list[int] = []
    at = -1
    for line in processed:
        own = set(_WORD.findall(line))
        later_first = [*range(at + 1, len(raw)), *range(at + 1)] if own else []
        best = max(later_first, key=lambda n: len(own & words[n]) / len(own | words[n]), default=at)
        at = best if own and own & words[best] else at
        found.append(max(at, 0))
    return found


class DocstringTracer:
    """Listens to autodoc before and after the other extensions, to find each docstring in its file."""

    def __init__(self, checkout: str) -> None:
        self._checkout = checkout + os.sep
        self._raw: list[str] = []
        self._seen: set[tuple[str, ...]] = set()
        self.found: DocstringLines = {}
        self.files: set[str] = set()

    def start_page(self) -> None:
        self._seen, self.found, self.files = set(), {}, set()

    def note_command(self, _app: Any, context: Any, _lines: list[str]) -> None:
        """sphinx-click shows the docstring of a command's function."""
        module = sys.modules.get(getattr(context.command.callback, "__module__", ""))
        if file := getattr(module, "__file__", None):
            self.files.add(os.path.abspath(file))

    def before(
        self, _app: Any, _kind: str, _name: str, _member: Any, _options: Any, lines: list[str]
    ) -> None:
        self._raw = list(lines)

    def after(self, _app: Any, _kind: str, name: str, member: Any, _options: Any, lines: list[str]) -> None:
        if (name, *self._raw) in self._seen:
            return
        self._seen.add((name, *self._raw))
        try:
            files = [getattr(module, "__file__", None) or "" for module in _possible_modules(name, member)]
            alias = f"{getattr(member, '__module__', '')}.{getattr(member, '__qualname__', '')}"
        except Exception:  # a proxy, such as a web framework's current request
            return
        for file in dict.fromkeys(map(os.path.abspath, filter(None, files))):
            if not (file.startswith(self._checkout) and file.endswith(".py") and os.path.isfile(file)):
                continue
            self.files.add(file)
            start = _start_in(file, name, self._raw)
            if start is not None:
                # A class's docstring may be followed by that of its `__init__`, counted on from it.
                _, numbers = self.found.setdefault(name, (file, []))
                numbers += [start + index + 1 for index in _origins(self._raw, lines)]
                numbers += numbers[-1:] if lines and lines[-1] else []
                self.found.setdefault(alias, self.found[name])
                return


def locate(place: str, docstrings: DocstringLines) -> tuple[str, int] | None:
    """`place` is such as `/a/b.rst:3` or `/a/b.py:docstring of b.f:3`. A line of 0 is unknown."""
    if docstring := _DOCSTRING.search(place):
        file, numbers = docstrings.get(docstring[1], ("", []))
        line = min(max(int(docstring[2] or 1), 1), len(numbers))
        return (file, numbers[line - 1]) if numbers else None
    found = _PLACE.fullmatch(place)
    assert found
    return (os.path.abspath(found[1]), int(found[2] or 0)) if found[1] and "<" not in found[1] else None
