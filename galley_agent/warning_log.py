"""Sphinx's warnings, collected for the page that is being read or written."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sphinx.util.logging import WarningStreamHandler

_MOST_WARNINGS = 1000
_COLOUR = re.compile("\x1b\\[[0-9;]*m")


class Logged(NamedTuple):
    place: str
    is_error: bool
    category: str
    text: str


class WarningLog(logging.Filter):
    """The last filter of Sphinx's own handler, so that it sees what `sphinx-build` would print."""

    def __init__(self) -> None:
        super().__init__()
        self._collected: list[Logged] | None = None
        for handler in logging.getLogger("sphinx").handlers:
            if isinstance(handler, WarningStreamHandler):
                handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        if self._collected is not None and len(self._collected) < _MOST_WARNINGS:
            kinds = (getattr(record, "type", ""), getattr(record, "subtype", ""))
            category = ".".join(map(str, filter(None, kinds)))
            text = _COLOUR.sub("", logging.LogRecord.getMessage(record)).removesuffix(f" [{category}]")
            place = str(getattr(record, "location", None) or "")
            self._collected.append(Logged(place, record.levelno >= logging.ERROR, category, text))
        return True

    @contextmanager
    def collecting(self) -> Iterator[list[Logged]]:
        outer, self._collected = self._collected, []
        try:
            yield self._collected
        finally:
            self._collected = outer
