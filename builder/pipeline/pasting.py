"""Pasted text as a page of a site."""

import posixpath
import re

from builder.core.errors import InputError
from builder.core.limits import Limits
from builder.core.messages import Message
from builder.core.pages import PageInput
from builder.core.text import Format, Source, can_name_a_file, format_of
from builder.markup.guessing import guess_format
from builder.site.expanders import macro_keywords
from builder.site.site import Site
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
            Message("The path must stay inside the repository, such as docs/guides/start_cn.md."),
        )
    return path


def checked_page_path(typed: str) -> str:
    if not format_of(path := checked_path(typed)):
        raise InputError(
            "bad-path",
            Message("A page's path ends in .rst, .md or .ipynb."),
        )
    return path


def pasted_page(site: Site, text: str, path: str, kind: Format | None) -> tuple[Site, PageInput]:
    """With a path, the text takes that file's place in the tree. With none, it stands at the root."""
    has_repository = bool(site.snapshot.files)
    if not path:
        language = site.layout.language_of_paste(text)
        folder = site.layout.folder(language)
        source = Source(f"{folder}paste{kind or guess_format(text, macro_keywords(site.profile))}", text)
        return site, PageInput(source, language, folder, placed=False, has_repository=has_repository)
    path = site.layout.stored_path(path)
    site = site.overlaid({path: text.encode()})
    language = site.layout.language(path)
    folder = site.layout.folder(language) if site.layout.is_page(path) else ""
    return site, PageInput(Source(path, text), language, folder, has_repository=has_repository)
