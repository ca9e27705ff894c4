"""RST's inline markup: what the author meant, and a flaw wherever docutils will read it otherwise."""

import re

from docutils.utils import punctuation_chars

from builder.markup.document import Flaw, Inline, Markup, Span
from builder.markup.rst_names import LINK_ROLES, ROLES

_BEFORE = f"\\s{punctuation_chars.openers}{punctuation_chars.delimiters}"
_AFTER = f"\\s{punctuation_chars.closing_delimiters}{punctuation_chars.delimiters}{punctuation_chars.closers}"
may_precede = re.compile(f"[{_BEFORE}]|$").match
may_follow = re.compile(f"[{_AFTER}]|$").match

SCHEME = "(?:https?|ftp)://"
NOT_IN_URL = r"\s<>`\"\u3000-\u303f\uff00-\uffef“”"
URL = rf"{SCHEME}[^{NOT_IN_URL}]*[^{NOT_IN_URL}.,;:!?)'*]"
_TOKEN = re.compile(rf"\\[\s\S]|`+|\*\*?|_(?<=[^\W_]_|\]_)_?(?![^{_AFTER}])|\||{URL}")
_URL = re.compile(URL)
_ROLE = re.compile(r":([A-Za-z][A-Za-z0-9]*(?:[-_.+:][A-Za-z0-9]+){0,5}):\Z")
_MISTYPED_ROLE = re.compile(
    r"(?:[:：] ?({0})(?:[:：] ?)?|(?<![A-Za-z0-9_.])({0})[:：])\Z".format("|".join(sorted(ROLES)))
)
_NAME_BACKWARDS = re.compile(r"\][^\s\[\]]{1,40}\[|[^\W_]+(?:[-._+:][^\W_]+)*")
_BACKTICKS = re.compile("`+")
_UNESCAPED_BACKTICKS = re.compile(r"(?<![^\\]\\)`+")
_SEVERAL_BACKTICKS = re.compile("``+")
_STRONG_END = re.compile(r"(?<![\s\\])\*\*(?!\*)")
_EMPHASIS_END = re.compile(rf"(?<![\s\\])\*(?![^{_AFTER}])")
_SUBSTITUTION_END = re.compile(rf"(?<![\s\\])\|_{{0,2}}(?![^{_AFTER}])")
_NESTED = re.compile(r"``[^`]+``|:[a-z]+:`[^`]+`|`[^`]+`_")
_TEMPLATE_NAME = re.compile(r"[\w:]++<[\w:, ]++(?<!_)>", re.ASCII)  # such as vector<int>: no address
_OPERAND = re.compile(r"[A-Za-z0-9)\]}]").match
_DOMAINS = ("", "py", "c", "cpp", "std", "js", "math", "rst", "external")
_LONGEST_NAME = 100


class _Scanner:
    def __init__(self, text: str, base: int) -> None:
        self.text = text
        self.base = base
        self.inlines: list[Inline] = []
        self.flaws: list[Flaw] = []
        self.done = 0  # the end of the last markup
        self.escaped = -1  # and of the last escaped character, which is text
        self.ends: dict[re.Pattern[str], re.Match[str] | None] = {}

    def span(self, start: int, end: int) -> Span:
        return Span(self.base + start, self.base + end)

    def add(
        self,
        kind: Markup,
        outer: tuple[int, int],
        inner: tuple[int, int],
        words: Span | None = None,
        target: Span | None = None,
        role: str = "",
    ) -> Inline:
        inline = Inline(kind, *self.span(*outer), self.span(*inner), words, target, role)
        self.inlines.append(inline)
        self.done = outer[1]
        return inline

    def flaw(self, kind: str, inline: Inline) -> None:
        self.flaws.append(Flaw(kind, Span(inline.start, inline.end), inline))

    def find(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        """Remembers its last answer, so that many openers with one far end cost one search."""
        known = self.ends.get(pattern)
        if pattern not in self.ends or (known and known.start() < position):
            known = self.ends[pattern] = pattern.search(self.text, position)
        return known

    def is_quoted(self, start: int, end: int) -> bool:
        text = self.text
        return start > 0 and end < len(text) and punctuation_chars.match_chars(text[start - 1], text[end])

    def opens(self, start: int, end: int) -> bool:
        return (
            bool(self.text[end : end + 1].strip())
            and (start == self.done != self.escaped or bool(may_precede(self.text[start - 1])))
            and not self.is_quoted(start, end)
        )

    def check_edges(self, inline: Inline) -> None:
        text, end = self.text, inline.end - self.base
        inner = text[inline.inner.start - self.base : inline.inner.end - self.base]
        escapes_space = inline.kind is not Markup.CODE and inner.endswith("\\ ") and not inner[0].isspace()
        if inner != inner.strip() and not escapes_space:
            self.flaw("padded", inline)
        elif not self.may_start(inline) or not may_follow(text[end : end + 1]):
            self.flaw("glued", inline)

    def may_start(self, inline: Inline) -> bool:
        """docutils starts afresh after each piece of markup, as in *i*:sup:`th`."""
        start = inline.start - self.base
        follows_markup = any(
            each.end == inline.start and each.kind is not Markup.ESCAPE for each in self.inlines[-2:]
        )
        return not start or follows_markup or bool(may_precede(self.text[start - 1]))

    def unclosed(self, start: int, end: int) -> int:
        self.flaws.append(Flaw("unclosed", self.span(start, end)))
        self.add(Markup.ESCAPE, (start, end), (start, end))
        return end

    def role_before(self, start: int) -> tuple[int, str, bool]:
        """Where the role in front of a backtick starts, its name, and whether it is mistyped."""
        text = self.text
        if start == self.done or (text[start - 1] == " " and text[start - 2 : start - 1] not in ":："):
            return start, "", False
        if text[start - 1] == ":" and (role := _ROLE.search(text, max(self.done, start - 60), start)):
            prefix, _, last = role[1].rpartition(":")
            stands_apart = not text[role.start() - 1 : role.start()].strip(" ([\n")
            if last in ROLES and not stands_apart and prefix.partition("+")[0] not in _DOMAINS:
                return start - len(last) - 2, last, False
            return role.start(), role[1].removeprefix("py:"), False
        role = _MISTYPED_ROLE.search(text, max(self.done, start - 14), start)
        if role and not (role[0].startswith(": ") and role[0].endswith(": ")):  # as in "Note: file: "
            return role.start(), role[1] or role[2], True
        return start, "", False

    def literal_end(self, start: int, opened: int) -> int:
        """Where a sound literal ends, which may hold backticks and even start or end with them; or 0."""
        closing = self.find(_SEVERAL_BACKTICKS, opened) if self.opens(start, start + 2) else None
        end = closing.end() if closing else 0
        return end if end and not self.text[end - 3].isspace() and may_follow(self.text[end : end + 1]) else 0

    def backticks(self, start: int, opened: int) -> int:
        text, count = self.text, opened - start
        if start == self.escaped and text[start - 1] == "`":
            return opened  # one backslash serves a whole run of them
        first, role, mistyped = self.role_before(start)
        if count > 1 and role not in ROLES and (end := self.literal_end(start, opened)):
            self.check_edges(self.add(Markup.CODE, (start, end), (start + 2, end - 2)))
            return end
        closing = (_BACKTICKS if count > 1 else _UNESCAPED_BACKTICKS).search(text, opened)
        if count == 2 and closing and closing[0] == "`" and not role:
            # A literal may hold single backticks.
            after = text.find("``", closing.end(), closing.end() + _LONGEST_NAME)
            if after > 0 and not text[after - 1].isspace() and may_follow(text[after + 2 : after + 3]):
                closing = _BACKTICKS.match(text, after)
        if not role and self.is_quoted(start, opened) and not (closing and len(closing[0]) == count):
            return opened
        if not closing and not role and text[start - 1 : start] == text[opened : opened + 1] == " ":
            return opened  # the character is named, not used
        if not closing or (text[closing.start() - 1].isspace() and len(closing[0]) != count):
            return self.unclosed(first, opened)
        closed, end = closing.span()
        if role not in ROLES and count > 1:
            first, role = start, ""
        if role:
            inline = self.role(role, (first, end), (opened, closed))
        elif count == 1 and text.startswith("_", end):
            inline = self.link((start, end + 1 + text.startswith("__", end)), (opened, closed))
        else:
            kind = Markup.CODE if count > 1 else Markup.DEFAULT_ROLE
            is_target = count == 1 and start > self.done and text[start - 1] == "_"  # as in _`name`
            first = start - 1 if is_target and self.opens(start - 1, opened) else start
            inline = self.add(kind, (first, end), (opened, closed))
        if role and (mistyped or count > 1 or end - closed > 1):
            self.flaw("mistyped-role", inline)
        elif count > 2 or end - closed != count:
            self.flaw("uneven", inline)
        else:
            self.check_edges(inline)
        return self.done

    def titled(self, opened: int, closed: int) -> tuple[Span | None, Span] | None:
        """The two parts of `title <target>`."""
        bracket = self.text.rfind("<", opened, closed)
        if bracket < 0 or not self.text.endswith(">", opened, closed) or self.text[bracket - 1] == "\\":
            return None
        title = self.text[opened:bracket].rstrip()
        return self.span(opened, opened + len(title)) if title else None, self.span(bracket + 1, closed - 1)

    def role(self, name: str, outer: tuple[int, int], inner: tuple[int, int]) -> Inline:
        if name in LINK_ROLES:
            words, target = self.titled(*inner) or (None, self.span(*inner))
            return self.add(Markup.ROLE, outer, inner, words, target, name)
        kind = Markup.MATH if name == "math" else Markup.CODE if name == "code" else Markup.ROLE
        return self.add(kind, outer, inner, role=name)

    def link(self, outer: tuple[int, int], inner: tuple[int, int]) -> Inline:
        parts = self.titled(*inner)
        if not parts or _TEMPLATE_NAME.fullmatch(self.text, *inner):
            url = _URL.search(self.text, *inner)  # where the angle brackets are missing
            return self.add(Markup.NAME, outer, inner, target=self.span(*(url.span() if url else inner)))
        inline = self.add(Markup.LINK, outer, inner, *parts)
        if parts[0] and parts[0].end + 1 == parts[1].start:
            self.flaw("link-space", inline)
        return inline

    def strong(self, start: int, opened: int) -> int:
        text, opens = self.text, self.opens(start, opened)
        closing = self.find(_STRONG_END, opened + 1)
        if not closing:
            return self.unclosed(start, opened) if opens else opened
        closed, end = closing.span()
        if not opens and (
            (start and _OPERAND(text[start - 1]))
            or closed - opened > _LONGEST_NAME
            or "**" in text[opened:closed]
            or self.is_quoted(start, opened)
            or (text[opened].isspace() and not may_follow(text[end : end + 1]))
        ):
            return opened  # a power, or stars meant as text
        nested = _NESTED.search(text, opened, closed)
        words = None if "`" in text[opened:closed] else self.span(opened, closed)
        inline = self.add(Markup.STRONG, (start, end), (opened, closed), words)
        self.check_edges(inline)
        if nested:
            self.flaws.append(Flaw("nested", self.span(*nested.span()), inline))
        return end

    def enclosed(self, start: int, opened: int) -> int:
        """Emphasis or a substitution. Both marks are common as text, so docutils' reading stands."""
        if not self.opens(start, opened) or self.text.startswith("||", start):
            return opened
        starred = self.text[start] == "*"
        closing = self.find(_EMPHASIS_END if starred else _SUBSTITUTION_END, opened + 1)
        if not closing:
            return self.unclosed(start, opened)
        inner = (opened, closing.start())
        if starred:
            words = None if "`" in self.text[opened : inner[1]] else self.span(*inner)
            self.add(Markup.EMPHASIS, (start, closing.end()), inner, words)
        else:
            self.add(Markup.NAME, (start, closing.end()), inner, role="|")
        return closing.end()

    def name(self, underscore: int, end: int) -> None:
        before = self.text[max(self.done, underscore - _LONGEST_NAME) : underscore]
        if name := _NAME_BACKWARDS.match(before[::-1]):
            start = underscore - name.end()
            if start == 0 or may_precede(self.text[start - 1]):
                target = None if name[0].startswith("]") else self.span(start, underscore)
                self.add(Markup.NAME, (start, end), (start, underscore), target=target)

    def scan(self) -> None:
        position = 0
        while token := _TOKEN.search(self.text, position):
            start, position = token.span()
            first = token[0][0]
            if first == "`":
                position = self.backticks(start, position)
            elif token[0] == "**":
                position = self.strong(start, position)
            elif first in "*|":
                position = self.enclosed(start, position)
            elif first == "_":
                self.name(start, position)
            elif first == "\\":
                self.add(Markup.ESCAPE, token.span(), token.span())
                self.escaped = position
            else:
                self.add(Markup.URL, token.span(), token.span(), target=self.span(start, position))


def scan_rst(text: str, base: int) -> tuple[list[Inline], list[Flaw]]:
    """`base` is the offset of `text` in its document."""
    if not _TOKEN.search(text):
        return [], []
    scanner = _Scanner(text, base)
    scanner.scan()
    return scanner.inlines, scanner.flaws
