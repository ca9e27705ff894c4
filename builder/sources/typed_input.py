"""Check a text or a path that someone typed, before it is laid over a snapshot."""

import posixpath
import re

from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.core.messages import Message
from builder.core.text import can_name_a_file, format_of
from builder.sources.snapshot import too_large

_LONGEST_PATH = 500


def checked_text(text: str, limits: Limits) -> str:
    if len(text) > limits.page_bytes or len(text.encode(errors="replace")) > limits.page_bytes:
        raise too_large(Message("The text"), limits.page_bytes)
    if bad := re.search("[\0\ud800-\udfff]", text):
        line = text.count("\n", 0, bad.start()) + 1
        raise InputError(
            "not-text",
            Message(
                "Line {line} holds U+{code_point}, which is not text. Save the file as UTF-8.",
                line=line,
                code_point=f"{ord(bad[0]):04X}",
            ),
        )
    return text


def checked_path(typed: str) -> str:
    """A path in the repository, as typed on any system."""
    path = posixpath.normpath(typed.lstrip("\ufeff\u200b").strip().replace("\\", "/"))
    if f"{path}/".startswith(("/", "../")) or not can_name_a_file(path) or len(path) > _LONGEST_PATH:
        raise InputError(
            "bad-path",
            Message("The path must stay inside the repository, such as docs/guides/start.md."),
        )
    return path


def checked_page_or_catalog(typed: str) -> str:
    """The path of what a preview can show: a page, or a gettext catalog that translates some."""
    return path if (path := checked_path(typed)).endswith(".po") else checked_page_path(path)


def checked_page_path(typed: str) -> str:
    if not format_of(path := checked_path(typed)):
        raise InputError(
            "bad-path",
            Message("A page's path ends in .rst, .md or .ipynb."),
        )
    return path
