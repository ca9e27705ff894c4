"""What stands in a page for a block that is not drawn: its source, so that an edit in it is a change."""

import re
from hashlib import sha256
from html import escape

PLACEHOLDER_CLASS = "not-drawn"  # the style sheet adds the label, in the reader's language
UNKNOWN_ROLE_CLASS = "unknown-role"
_LONGEST_SOURCE = 16_000  # a chart's script can run to megabytes

# Elements that draw or do something, and that the sanitiser removes. The content of these is not page text.
_OPAQUE = "applet audio canvas iframe map math object script select style svg template textarea video"
OPAQUE_TAGS = tuple(_OPAQUE.split())
_OTHER_TAGS = ("button", "embed", "form", "frame", "input", "link", "meter", "progress")
_REMOVED = re.compile(rf"<(?:{'|'.join(OPAQUE_TAGS + _OTHER_TAGS)})[\s/>]", re.IGNORECASE | re.ASCII)
# A tag or comment that is never closed runs to the end, so that no text is read twice.
_TAG_OR_COMMENT = re.compile(
    r"""<!--.*?(?:-->|\Z)|<([a-zA-Z][^\s/>]*+)(?>(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>=]++|=)*)>?""", re.DOTALL
)
_LINE = re.compile(r' data-line="[0-9]+"')
_THEME_ORNAMENT = re.compile(r' (?:class|id)="sd-')  # sphinx-design's icons and tab switches
_TASK_BOX = 'class="task-list-item-checkbox"'


def shown_source(source: str) -> str:
    """A long one is cut, and ends in a digest of the rest."""
    source = source.strip("\n").rstrip()
    if len(source) <= _LONGEST_SOURCE:
        return source
    rest = source[_LONGEST_SOURCE:]
    digest = sha256(rest.encode(errors="replace")).hexdigest()[:12]
    return f"{source[:_LONGEST_SOURCE]}\n… +{len(rest):,} (sha256 {digest})"


def placeholder_html(source: str, line_attribute: str = "") -> str:
    """A `span`, since raw HTML may stand in the middle of a paragraph."""
    text = escape(shown_source(source), quote=False)
    return f'<span class="{PLACEHOLDER_CLASS}"{line_attribute}>{text}</span>'


def _stand_in(opening_tag: str, source: str) -> str:
    if _TASK_BOX in opening_tag:
        return "☑ " if " checked" in opening_tag else "☐ "
    if _THEME_ORNAMENT.search(opening_tag):
        return source
    line = _LINE.search(opening_tag)
    return placeholder_html(_LINE.sub("", source), line[0] if line else "")


def with_html_placeholders(html: str) -> str:
    """With a placeholder for each frame, video, script or the like. The result still needs sanitising."""
    if not _REMOVED.search(html):
        return html
    parts: list[str] = []
    never_closed: set[str] = set()
    copied = position = 0
    while tag := _TAG_OR_COMMENT.search(html, position):
        name, position = (tag[1] or "").lower(), tag.end()
        if name in OPAQUE_TAGS and name not in never_closed and not tag[0].endswith("/>"):
            if closing := re.compile(rf"</{name}\s*+>", re.IGNORECASE).search(html, position):
                position = closing.end()
            else:
                never_closed.add(name)
        if name in OPAQUE_TAGS or name in _OTHER_TAGS:
            parts += [html[copied : tag.start()], _stand_in(tag[0], html[tag.start() : position])]
            copied = position
    return "".join([*parts, html[copied:]])
