"""A quick test for the usual page: one section that holds all the rest. Its patterns take linear time."""

import re
from collections.abc import Iterator

from builder.core.text import Format, Source

_RULE = r"([!-/:-@\[-`{-~])\1*+[ \t]*+$"
_UNDERLINED = re.compile(rf"^(?!\.\.)(?=[^\n]*+\n{_RULE})[ \t]*+\S", re.MULTILINE)
_OVERLINE = re.compile(_RULE)
_MARKDOWN_LINE = re.compile(
    r"^(?:<!--(?s:.*?)(?:-->|\Z)|[-*+>\d.) \t]*+(?P<fence>```+|~~~+)(?P<info>[^`\n]*+)$"
    r"| {0,3}(?P<hashes>#{1,6})(?!\S)"
    r"|\S[^\n]*+\n {0,3}(?P<rule>=++|-++)[ \t]*+$)",
    re.MULTILINE,
)
_COUNTED_TOO = re.compile("toctree|only::")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---", re.DOTALL)


def _rst_titles(text: str) -> Iterator[tuple[int, bool]]:
    """Where each starts, and whether it has the style of the first."""
    first, has_conditions = None, "only::" in text  # a section in one is indented
    for title in _UNDERLINED.finditer(text):
        above = text[text.rfind("\n", 0, max(title.start() - 1, 0)) + 1 : max(title.start() - 1, 0)]
        has_overline = bool(_OVERLINE.match(above))
        if has_overline or has_conditions or not title[0][0].isspace():
            first = first or (title[1], has_overline)
            yield title.start(), first == (title[1], has_overline)


def _markdown_titles(text: str) -> Iterator[tuple[int, bool]]:
    """Where each starts, and whether it is as high as the first."""
    fence, first = "", 0
    for line in _MARKDOWN_LINE.finditer(text, front.end() + 1 if (front := _FRONT_MATTER.match(text)) else 0):
        if fence:
            fence = "" if (line["fence"] or "").startswith(fence) and not line["info"].strip() else fence
        elif line["fence"]:
            fence = line["fence"]
        elif line["hashes"] or line["rule"]:
            level = len(line["hashes"] or "") or (1 if line["rule"].startswith("=") else 2)
            first = first or level
            yield line.start(), level <= first


def is_one_section(source: Source) -> bool:
    """False if in doubt, as for a toctree above the title, whose pages count beside the page."""
    if source.format is Format.NOTEBOOK:
        return False
    titles = _rst_titles(source.text) if source.format is Format.RST else _markdown_titles(source.text)
    starts = [start for start, is_top in titles if is_top]
    return len(starts) == 1 and not _COUNTED_TOO.search(source.text, 0, starts[0])
