"""Roughly what a reader sees of a page, without building it.

It runs unconfined, so every pattern here takes linear time.
"""

import html
import re
from collections.abc import Iterator, Mapping

_MOST_SUBSTITUTED = 5000
_OPTION = (
    r":(?:name|class|alt|width|height|scale|align|target|widths|header-rows|maxdepth|hidden|glob|linenos"
    r"|emphasize-lines|language|orphan):.*"
)
_CODE_ROLE = "(?:code|literal|math|samp|file|command)"  # in which `<…>` is no target
# Each of these patterns starts with fixed text, and keeps what its last group matched.
_RST_BLOCKS = re.compile(
    r"\n[ \t]*+(?:"
    r"\.\.[ \t]++(?:code|code-block|sourcecode|image|figure|include|literalinclude|raw|highlight"
    r"|role|default-role|(?:py:)?currentmodule|\|[^|\n]{1,100}\| \w{1,30}) ?::.*"
    r"|\.\.[ \t]++(?:[\w:+.-]{1,60}? ?::|\[[^]\n]{1,60}\])"
    rf"|{_OPTION}"
    r"|\.\.(?:[ \t].*|$)"  # a comment or a label
    r"|[!-/:-@\[-`{-~][-=+~^*#:'\"`_ ]{2,}+$"
    r"|(?:[-*+]|\d{1,3}\.|#\.)[ \t]++(?:-[ \t])?"
    r")",
    re.MULTILINE,
)
# Under a directive's first line. The values of a few are shown.
_OPTIONS = re.compile(
    r"(\n[ \t]*+(?:\.\.[ \t]++[\w:+.-]{1,60}? ?::|[`~:]{3,}+\{).*+)((?>(?:\n[ \t]*+:[\w-]{1,40}:(?!\S).*+)+))"
)
_SHOWN_OPTION = re.compile(
    r"\n[ \t]*+:(?:caption|header|subtitle|default|value|type|annotation|platform):(.*)"
)
_RST_COMMENT_BODY = re.compile(
    r"\n\.\.(?:[ \t]++(?![_|\[]|[\w:+.-]{1,60}? ?::)\S.*|[ \t]*+\n[ \t].*)(?>(?:\n++[ \t].*)*)"
)
_RST_INLINE = re.compile(
    r"\\ |\\(.)|``(.{1,500}?)``|\*\*([^*\n]{1,500})\*\*|(?<!\w)\*(\w[^*\n]{0,200})(?<! )\*(?!\w)"
    rf"|:{_CODE_ROLE}:`([^`]{{1,500}})`"
    r"|(?::[\w:.-]{1,30}:)?`~?([^`<]{0,500}?) ?<[^`<>]{1,500}>`_{0,2}"
    r"|(?::[\w:.-]{1,30}:)?`~?([^`]{1,500})`_{0,2}"
)
_MARKDOWN_BLOCKS = re.compile(
    r"\n[ \t]*+(?:(?:```++|~~~++|:::++) ?"
    r"(?:\{(?!code|sourcecode|image|figure|include|literalinclude|raw)[\w:.-]{1,30}\}|.*)"  # a title is kept
    r"|\([^()\n]{1,200}\)=|\[\^[^]\n]{1,200}\]:|\[[^]\n]{1,200}\]:.*"
    rf"|{_OPTION}"
    r"|[-=|: ]{3,}+$|#{1,6}[ \t]|>|(?:[-*+]|\d{1,3}\.)[ \t])",
    re.MULTILINE,
)
_BLOCK_TAGS = r"br|center|details|div|h\d|li|ol|p|pre|summary|table|tbody|td|th|thead|tr|ul"
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCK_TAGS})\b")
_MARKDOWN_INLINE = re.compile(
    r"\\([!-/:-@\[-`{-~])"
    rf"|\{{(?!{_CODE_ROLE}\}})[\w:.-]{{1,30}}\}}`([^`<]{{1,500}}?) <[^`<>]{{1,500}}>`"
    r"|(?<![A-Za-z0-9_\]])\[([^][]{1,500})\]\[[^][\n]{0,200}\](?!\()"
    r"|(?:\{[\w:.-]{1,30}\})?`([^`\n]{1,500})`|\*\*|\[\^[^][\n]{1,200}\]"
    r"|(?<![\w*])\*(\w[^*\n`\[<]{0,200})(?<! )\*(?![\w*])"
    r"|!\[[^][\n]{0,200}\]\([^()\n]*+\)|\[([^][]{1,500})\]\([^()\n]*+\)"
    rf"|</?(?:{_BLOCK_TAGS}|a|b|code|del|em|font|i|img|ins|kbd|mark|s|small|span|strong|sub|sup|u)\b[^<>]{{0,500}}>"
)
# Front matter and comments. A comment that is never closed is text, and so is one in a code span.
_MARKDOWN_HIDDEN = re.compile(
    r"\A\n---\n(?=[\w-]{1,60}:).*?\n---(?=\n)|(?<!`)<!--(?>(?:(?!<!--|-->).)*)-->", re.DOTALL
)
_FENCE = re.compile(r"\n[ \t>]*+(?:[-*+] ++|\d{1,3}[.)] ++)?(```++|~~~++)([^`\n]*+)$", re.MULTILINE)
_SUBSTITUTION = re.compile(r"\|([^|\s][^|\n]{0,100})\|")
_REPLACEMENT = re.compile(rf"\.\. ++{_SUBSTITUTION.pattern} ++replace:: ++(.{{1,200}})")
_PLACE_OF_A_NUMBER = re.compile(r"(numref[:}]`[^`%{]{0,100}?) ?(?:%s|\{number\})")
_LAST_NAME_ONLY = re.compile(r"(?<=[:}]`)~(?>(?:\w{0,100}+\.){1,20})")


def _kept(match: re.Match[str]) -> str:
    if match.lastindex:
        return match[match.lastindex]
    return " " if _BLOCK_TAG.match(match[0]) else ""


def _without_options(directive: re.Match[str]) -> str:
    return "\n".join([directive[1], *_SHOWN_OPTION.findall(directive[2])])


def substitutions_in(rst: str) -> dict[str, str]:
    return dict(_REPLACEMENT.findall(rst))


def _markdown_prose(text: str) -> str:
    text = _MARKDOWN_BLOCKS.sub("\n", _OPTIONS.sub(_without_options, text))
    return html.unescape(_MARKDOWN_INLINE.sub(_kept, text))


def _markdown_parts(text: str) -> Iterator[str]:
    """Fenced code is kept as it is. A directive's fence holds prose."""
    start, opened = 0, list[re.Match[str]]()
    for fence in _FENCE.finditer(text):
        in_code = bool(opened) and not opened[-1][2].lstrip().startswith("{")
        if opened and fence[1].startswith(opened[-1][1]) and not fence[2].strip():
            opener = opened.pop()
            if in_code:
                yield _markdown_prose(text[start : opener.start()])
                yield text[opener.end() : fence.start()]
                start = fence.end()
        elif not in_code:
            opened.append(fence)
    yield _markdown_prose(text[start:])


def plain_text(text: str, is_rst: bool, substitutions: Mapping[str, str] | None = None) -> str:
    """On one line. Code is kept, and comments, addresses and markup are left out."""
    text = _PLACE_OF_A_NUMBER.sub(r"\1", _LAST_NAME_ONLY.sub("", f"\n{text}"))
    if is_rst:
        text = _RST_BLOCKS.sub("\n", _RST_COMMENT_BODY.sub("", _OPTIONS.sub(_without_options, text)))
        if substitutions:
            text = _SUBSTITUTION.sub(
                lambda found: substitutions.get(found[1], found[0]), text, _MOST_SUBSTITUTED
            )
        text = _RST_INLINE.sub(_kept, text)
    else:
        text = " ".join(_markdown_parts(_MARKDOWN_HIDDEN.sub("", text)))
    return " ".join(word for word in text.split() if word != "|")  # the bars of a table
