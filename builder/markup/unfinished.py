"""The marks that a template or a merge leaves for the author to finish."""

import re

from builder.markup.document import Span

UNFILLED = re.compile(r"【(?:待填写|To fill in)[:：] ?([^【】\n]{1,200}+)】")
_MARKER = re.compile(r"^(<{7,}+|>{7,}+) \S.*", re.MULTILINE)


def unfilled(what: str, language: str = "zh") -> str:
    """How a template marks a place."""
    return f"【待填写：{what}】" if language.startswith("zh") else f"【To fill in: {what}】"


def conflicts_in(text: str) -> list[Span]:
    """Each from its opening marker through the closing one of the same length, which git lets vary."""
    openings: dict[int, int] = {}
    conflicts = []
    for marker in _MARKER.finditer(text):
        if marker[1].startswith("<"):
            openings[len(marker[1])] = marker.start()
        elif (start := openings.pop(len(marker[1]), None)) is not None:
            conflicts.append(Span(start, marker.end()))
    return sorted(conflicts)
