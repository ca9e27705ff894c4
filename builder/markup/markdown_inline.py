"""Markdown's inline markup, with a flaw wherever bold text will show its stars."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Container
from unicodedata import category

from markdown_it.common.utils import normalizeReference

from builder.markup.document import Flaw, Inline, Markup, Span
from builder.markup.rst_inline import NOT_IN_URL, SCHEME, URL

_TAG = r"""<(?:/?[A-Za-z][A-Za-z0-9-]*+(?:\s(?>(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*))?/?|https?://[^\s<>]*+)>"""
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9A-Fa-fx]{1,7});"
_TOKEN = re.compile(rf"\\[!-/:-@\[-`{{-~]|`+|\$\$?|\*+|!?\[|\]|<!--|{_TAG}|{_ENTITY}|{SCHEME}")
_HTML_TOKEN = re.compile(rf"\$\$?|<!--|{_TAG}|{_ENTITY}|{SCHEME}")
_URL = re.compile(URL)
_URL_IN_BRACKETS = re.compile(rf"{SCHEME}[^{NOT_IN_URL}\]]*+(?=\])")
_BACKTICKS = re.compile("`+")
_DESTINATION = re.compile(
    r"""\(\s*+(?:<([^<>\n]{0,2000}+)>|((?>(?:[^\s()\\]|\\.|\([^\s()]{0,500}+\)){0,2000})))"""
    r"""(?:\s++(?:"[^"]{0,500}+"|'[^']{0,500}+'))?\s*+\)"""
)
_ADDRESS = re.compile(r"""\s(src|href)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""", re.IGNORECASE)
_POWERS = re.compile(r"[\w)] \*\* [\w(]", re.ASCII)
_AROUND_A_NAME = ("  ", "()", "（）", "“”", '""', "''")
_LONGEST_NAME = 200
# Outer brackets are taken for text, so that links inside links cost linear time.
_DEEPEST_BRACKETS = 20
_ROLE = re.compile(r"\{([\w:-]+)\}\Z")
_VERBATIM_TAG = re.compile(r"<(code|pre|script|style|kbd|tt|samp|var|textarea|math|svg)\b", re.IGNORECASE)

# The role of a formula that was more likely meant as two prices or shell variables.
PRICES = "prices"
_PRICES = re.compile(
    r"\$[\d.][^$\\^_{=]*+(?<![\d)\]])\$[\d.]"
    r"|\$[{(]?[A-Z][A-Z_]++[^$\\^=]*+(?<![A-Za-z0-9)\]}])\$[{(]?[A-Z][A-Z_]"
    r"|(?<=\d)\$[^\dA-Za-z$\\^_{=][^$\\^_{=]*+(?<=\d)\$"
)


def is_punctuation(character: str) -> bool:
    return category(character)[0] in "PS"


def flanks(outside: str, inside: str) -> bool:
    """CommonMark's test of whether a delimiter between these characters holds the inner one."""
    if not inside.strip():
        return False
    return not is_punctuation(inside) or not outside.strip() or is_punctuation(outside)


class _Scanner:
    def __init__(self, text: str, base: int, names: Container[str]) -> None:
        self.names = names
        self.text = text
        self.base = base
        self.inlines: list[Inline] = []
        self.flaws: list[Flaw] = []
        self.brackets: deque[tuple[int, int]] = deque(maxlen=_DEEPEST_BRACKETS)
        self.stars: dict[int, int] = {}  # an open run of stars: its length to its start
        self.absent: set[str] = set()
        self.backtick_runs: dict[int, list[int]] = {}
        for run in _BACKTICKS.finditer(text):
            self.backtick_runs.setdefault(len(run[0]), []).append(run.start())

    def span(self, start: int, end: int) -> Span:
        return Span(self.base + start, self.base + end)

    def add(self, kind: Markup, start: int, end: int, edge: int = 0, **more: Span | str | None) -> int:
        inner = self.span(start + edge, end - edge)
        self.inlines.append(Inline(kind, *self.span(start, end), inner, **more))  # type: ignore[arg-type]
        return end

    def find(self, closer: str, position: int) -> int:
        found = -1 if closer in self.absent else self.text.find(closer, position)
        if found < 0:
            self.absent.add(closer)
        return found

    def code(self, start: int, opened: int) -> int:
        count = opened - start
        starts = self.backtick_runs.get(count, [])
        index = bisect_left(starts, opened)
        if index == len(starts):
            is_named = self.text[start - 1 : start] + self.text[opened : opened + 1] in _AROUND_A_NAME
            opens_definition = count > 2 and self.text.endswith("\n: ", 0, start)  # with a fence
            if not is_named and not opens_definition:
                self.flaws.append(Flaw("unclosed", self.span(start, opened)))
            return self.add(Markup.ESCAPE, start, opened)
        closed = starts[index]
        role = _ROLE.search(self.text, max(start - 30, 0), start) if self.text[start - 1] == "}" else None
        if not role:
            return self.add(Markup.CODE, start, closed + count, count)
        inner, target, words = self.span(opened, closed), None, None
        if role[1] in ("ref", "doc", "download"):
            bracket = self.text.rfind("<", opened, closed) if self.text[closed - 1] == ">" else -1
            target = inner if bracket < 0 else self.span(bracket + 1, closed - 1)
            words = self.span(opened, bracket) if bracket > opened else None
        kind = Markup.MATH if role[1] == "math" else Markup.ROLE
        self.inlines.append(
            Inline(kind, *self.span(role.start(), closed + count), inner, words, target, role[1])
        )
        return closed + count

    def math(self, start: int, opened: int) -> int:
        dollars = self.text[start:opened]
        closed = self.find(dollars, opened + 1)
        while closed > 0 and self.text[closed - 1] == "\\" and self.text[closed - 2] != "\\":
            closed = self.find(dollars, closed + 1)
        if closed < 0:
            self.absent.add(dollars)
            return start + 1  # of two dollars, the second may yet open a formula
        end = closed + len(dollars)
        role = PRICES if dollars == "$" and _PRICES.match(self.text, start, end + 3) else dollars
        return self.add(Markup.MATH, start, end, len(dollars), role=role)

    def emphasis(self, start: int, end: int) -> None:
        text, count = self.text, end - start
        before, after = text[start - 1 : start], text[end : end + 1]
        opener = self.stars.get(count)
        if count > 3:
            return
        if opener is None or (count == 1 and not flanks(after, before)):
            if flanks(before, after) or (count == 2 and after):
                self.stars[count] = start
            return
        del self.stars[count]
        first, outside = text[opener + count], text[opener - 1 : opener]
        sound = flanks(outside, first) and flanks(after, before)
        if not sound and before.isspace() and flanks(before, after) and after.isascii():
            self.stars[count] = start  # the earlier stars were text, as in `**kwargs`
            return
        powers = _POWERS.match(text, max(opener - 2, 0)) and _POWERS.match(text, start - 2)
        if powers or (first.isspace() and before.isspace() and outside.strip()):
            return
        kind = Markup.EMPHASIS if count == 1 else Markup.STRONG
        self.add(kind, opener, end, count, words=self.span(opener + count, start))
        if not sound:
            flaw = "padded" if first.isspace() or before.isspace() else "glued"
            self.flaws.append(Flaw(flaw, self.span(opener, end), self.inlines[-1]))

    def link(self, closed: int) -> int:
        if not self.brackets:
            return closed + 1
        start, opened = self.brackets.pop()
        destination = _DESTINATION.match(self.text, closed + 1)
        if not destination:
            name = self.text[opened:closed] if closed - opened < _LONGEST_NAME else ""
            if name.startswith("^") or (self.names and normalizeReference(name) in self.names):
                self.add(Markup.NAME, start, closed + 1, 1)
            return closed + 1
        target = self.span(*destination.span(1 if destination[1] is not None else 2))
        inner = self.span(opened, closed)
        kind, words = (Markup.LINK, inner) if opened - start == 1 else (Markup.PICTURE, None)
        self.inlines.append(Inline(kind, *self.span(start, destination.end()), inner, words, target))
        return destination.end()

    def tag(self, start: int, end: int) -> int:
        if self.text.startswith("<!--", start):
            closed = self.find("-->", end)
            return end if closed < 0 else self.add(Markup.TAG, start, closed + 3)
        if self.text.startswith(("<http:", "<https:"), start):
            return self.add(Markup.URL, start, end, target=self.span(start + 1, end - 1))
        verbatim = _VERBATIM_TAG.match(self.text, start)
        if verbatim and (closed := self.find(f"</{verbatim[1]}>", end)) >= 0:
            return self.add(Markup.CODE, start, closed + len(verbatim[1]) + 3)
        address = _ADDRESS.search(self.text, start, end)
        if not address or not address.lastindex:
            return self.add(Markup.TAG, start, end)
        role = "picture" if address[1].lower() == "src" else "link"
        return self.add(Markup.TAG, start, end, target=self.span(*address.span(address.lastindex)), role=role)

    def url(self, start: int, opened: int) -> int:
        # In a link's text, the address stops where the text does.
        if self.brackets and (words := _URL_IN_BRACKETS.match(self.text, start)):
            return self.add(Markup.URL, start, words.end())
        if not (address := _URL.match(self.text, start)):
            return opened
        return self.add(Markup.URL, start, address.end(), target=self.span(*address.span()))

    def scan(self, tokens: re.Pattern[str]) -> None:
        position = 0
        while token := tokens.search(self.text, position):
            start, position = token.span()
            first = token[0][0]
            if first == "`":
                position = self.code(start, position)
            elif first == "$":
                position = self.math(start, position)
            elif first == "*":
                self.emphasis(start, position)
            elif first in "![":
                self.brackets.append((start, position))
            elif first == "]":
                position = self.link(start)
            elif first == "<":
                position = self.tag(start, position)
            elif first in "\\&":
                self.add(Markup.ESCAPE, start, position)
            else:
                position = self.url(start, position)


def scan_markdown(text: str, base: int, html: bool, names: Container[str]) -> tuple[list[Inline], list[Flaw]]:
    """`base` is the offset of `text` in its document, and `names` are those of its link definitions.

    In a block of `html` only tags are markup.
    """
    tokens = _HTML_TOKEN if html else _TOKEN
    if not tokens.search(text):
        return [], []
    scanner = _Scanner(text, base, names)
    scanner.scan(tokens)
    return scanner.inlines, scanner.flaws
