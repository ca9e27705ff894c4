"""A plug-in for markdown-it that makes links of bare addresses, as GitHub does, and of pictures."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_SCHEME = re.compile(r"https?\Z")
# Unlike markdown-it's own, it ends at Chinese punctuation, after which nobody types a space.
_REST = re.compile(r"://(?:[\w!#$%&'+,./:;=?@~-]|\*(?!\*)|\([\w%,.-]{0,200}\)|\[[\w-]{0,200}\](?==)){1,2000}")
_ENDS_A_SENTENCE = "!'*,.:;?_~"


def _link(address: str, words: str) -> list[Token]:
    opening = Token("link_open", "a", 1, attrs={"href": address})
    return [opening, Token("text", "", 0, content=words or address), Token("link_close", "a", -1)]


def _bare_address(state: StateInline, silent: bool) -> bool:
    """The parser stops at the colon, and has taken the scheme for text."""
    rest = not (silent or state.linkLevel) and _REST.match(state.src, state.pos, state.posMax)
    if not rest or not (scheme := _SCHEME.search(state.pending[-5:])):
        return False
    address = scheme[0] + rest[0].rstrip(_ENDS_A_SENTENCE)
    state.pending = state.pending.removesuffix(scheme[0])
    for each in _link(address, ""):
        token = state.push(each.type, each.tag, each.nesting)
        token.attrs, token.content = each.attrs, each.content
    state.pos += len(address) - len(scheme[0])
    return True


def _pictures_as_links(state: StateCore) -> None:
    """A picture would be a request to another site."""
    for block in (each for each in state.tokens if each.children):
        tokens, depth = [], 0
        for each in block.children or ():
            depth += each.nesting * (each.tag == "a")
            link = _link(str(each.attrs["src"]), each.content) if each.type == "image" else None
            tokens += [each] if link is None else link[1:2] if depth else link
        block.children = tokens


def plain_links(parser: MarkdownIt) -> None:
    parser.inline.ruler.after("text", "bare_address", _bare_address)
    parser.core.ruler.push("pictures_as_links", _pictures_as_links)
