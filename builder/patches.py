"""Edits to text files, as `git apply` takes them."""

import difflib
import re

_LINES = re.compile(r"[^\n]*\n|[^\n]+")  # as git splits them: a CR stays in its line


def _quoted(name: str) -> str:
    if name.isprintable() and not re.search(r'[ "\\]', name):
        return name
    return '"' + re.sub(r'[\x00-\x1f"\\\x7f]', lambda match: f"\\{ord(match[0]):03o}", name) + '"'


def text_patch(path: str, before: str, after: str) -> str:
    if before == after:
        return ""
    old, new = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    lines = difflib.unified_diff(_LINES.findall(before), _LINES.findall(after), old, new)
    ended = (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    return f"diff --git {old} {new}\n{''.join(ended)}"
