"""Strangers' text in what Galley writes on GitHub: it mentions nobody and cannot leave its place."""

import re

LONGEST_COMMENT = 65_536  # characters; at four bytes each, also within the limit in bytes
_SIGNS = re.compile(r"[\\`*_\[\]<>&|~$!#:=+-]")
_BACKTICKS = re.compile("`+")
_ZERO_WIDTH = "\u200b"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def without_mentions(text: str) -> str:
    """GitHub finds mentions after it has read the Markdown, so a backslash or an entity does not stop one."""
    return (
        text.replace("@", f"@{_ZERO_WIDTH}")
        .replace("&#", f"&{_ZERO_WIDTH}#")
        .replace("&commat", "&amp;commat")
    )


def plain(text: str) -> str:
    """One line that reads as it was written, and refers to no person or issue."""
    escaped = _SIGNS.sub(r"\\\g<0>", " ".join(text.split()))
    return escaped.replace("@", f"@{_ZERO_WIDTH}").replace("#", f"#{_ZERO_WIDTH}")


def _ticks(text: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in _BACKTICKS.findall(text))])


def code(text: str) -> str:
    line = " ".join(text.split())
    ticks, pad = _ticks(line, 1), " " if "`" in line or not line else ""
    return f"{ticks}{pad}{line}{pad}{ticks}"


def fenced(text: str, kind: str = "text") -> str:
    """`text` is whole lines, each with its ending."""
    ticks = _ticks(text, 3)
    return f"{ticks}{kind}\n{text}{ticks}"


def quoted(markdown: str) -> str:
    """Someone's own Markdown. A fence or an HTML comment that it leaves open ends with the quotation."""
    return "\n".join(f"> {line}" for line in markdown.split("\n"))
