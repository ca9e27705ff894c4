"""Extensions may rewrite a page at `source-read`. Sphinx then counts the lines of their text."""

from __future__ import annotations

from difflib import SequenceMatcher
from typing import Any


class RewriteTracer:
    """Listens before and after the other extensions."""

    def __init__(self) -> None:
        self.written = self.read = ""

    def before(self, _app: Any, _docname: str, source: list[str]) -> None:
        self.written = self.read = source[0]

    def after(self, _app: Any, _docname: str, source: list[str]) -> None:
        self.read = source[0]

    def author_lines(self) -> list[int]:
        """For each line that Sphinx read, the line of the file. Empty if they are the same."""
        if self.read.startswith(self.written):
            return []
        written, read = self.written.split("\n"), self.read.split("\n")
        found = []
        for _, start, end, first, last in SequenceMatcher(None, written, read).get_opcodes():
            top = max(end, 1)  # a longer replacement stays within what it replaces
            found += [min(start + 1 + each, top) for each in range(last - first)]
        return found
