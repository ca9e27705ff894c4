"""What people write in a review: checked on the way in, and drawn from Markdown."""

import re
from html import escape

import nh3
from markdown_it import MarkdownIt

from builder.core.errors import InputError
from builder.core.messages import Message
from webapp.reviews.markdown_links import plain_links

LONGEST_TEXT = 65_536  # GitHub's own limit, so that whatever is written there fits here
_LONGEST_LINKS = 4 * LONGEST_TEXT  # together: each use of a reference repeats its address and title
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_MARKDOWN = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20}).use(plain_links)
_PERMISSIVE = MarkdownIt("js-default", {"html": True})


def checked_text(typed: str) -> str:
    if len(typed) > LONGEST_TEXT:
        raise InputError(
            "too-large",
            Message("A comment is limited to {longest_text} characters.", longest_text=f"{LONGEST_TEXT:,}"),
        )
    if found := _UNSTORABLE.search(typed):
        code = f"U+{ord(found[0]):04X}"
        raise InputError("bad-text", Message("The text holds {code}, which is no character.", code=code))
    return typed.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def checked_body(typed: str) -> str:
    return checked_text(typed).strip("\n").rstrip()


def lines_of(suggestion: str) -> list[str]:
    """As in a file: "" is no line, "\\n" is one blank line, and the last line break is optional."""
    return suggestion.removesuffix("\n").split("\n") if suggestion else []


def checked_suggestion(typed: str) -> str:
    """It keeps its last line break only after a blank line, which would otherwise be lost."""
    text = checked_text(typed)
    return text if lines_of(text)[-1:] == [""] else text.removesuffix("\n")


def has_live_markup(body: str) -> bool:
    """Whether other Markdown readers would find raw HTML, a picture or a link's definition in it."""
    definitions: dict[str, object] = {}
    tokens = _PERMISSIVE.parse(body, definitions)
    kinds = {each.type for block in tokens for each in (block, *(block.children or ()))}
    return bool(definitions) or not kinds.isdisjoint(("html_block", "html_inline", "image"))


def as_html(body: str) -> str:
    tokens = _MARKDOWN.parse(body)
    values = (value for block in tokens for each in block.children or () for value in each.attrs.values())
    if sum(len(str(value)) for value in values) > _LONGEST_LINKS:
        return f"<pre>{escape(body)}</pre>"
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return nh3.clean(html, link_rel="nofollow noopener noreferrer")
