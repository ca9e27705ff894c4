"""An editor holds text with LF alone. These carry it to and from a file's own bytes."""

import re
from collections import Counter

from rapidfuzz.distance import Levenshtein

from builder.core.errors import InputError
from builder.core.messages import Message

_BOM = "\ufeff"
_ENDING = re.compile(r"\r\n?|\n")
# Matching lines takes quadratic time, and only a file that mixes its line endings needs it.
_MOST_MIXED_LINES = 50_000


def editor_text(raw: str) -> str:
    return _ENDING.sub("\n", raw.removeprefix(_BOM))


def saved_like(original: str, typed: str) -> str:
    """`typed`, with the original's byte order mark and the line ending that each untouched line had."""
    mark = _BOM if original.startswith(_BOM) else ""
    text, endings = editor_text(typed), _ENDING.findall(original)
    counts = Counter(endings)
    usual = counts.most_common(1)[0][0] if counts else "\n"
    if len(counts) < 2:
        return mark + text.replace("\n", usual)
    *old, _ = editor_text(original).split("\n")
    *new, unended = text.split("\n")
    if max(len(old), len(new)) > _MOST_MIXED_LINES:
        raise InputError(
            "too-large",
            Message(
                "A file that mixes line endings can be edited up to {most_mixed_lines} lines.",
                most_mixed_lines=_MOST_MIXED_LINES,
            ),
        )
    kept = [usual] * len(new)
    for block in Levenshtein.opcodes(old, new).as_matching_blocks():
        kept[block.b : block.b + block.size] = endings[block.a : block.a + block.size]
    return mark + "".join(map(str.__add__, new, kept)) + unended
