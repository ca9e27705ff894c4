"""The first mistake in a formula that would keep MathJax from typesetting it."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from builder.core.messages import Message
from builder.core.text import shown
from builder.markup.document import Span

_NAMES = tomllib.loads((Path(__file__).parent / "tex_names.toml").read_text("utf-8"))
COMMANDS = frozenset(_NAMES["commands"].split())
_ENVIRONMENTS = frozenset(_NAMES["environments"].split())
_DELIMITERS = frozenset(_NAMES["delimiters"].split())
_TOKEN = re.compile(r"\\(begin|end)\s*+\{([^{}]{0,40}+)\}|\\[A-Za-z]++|\\.|%.*+|\S")
_TEXT = re.compile(
    r"\\(?:text(?:bf|it|rm|sf|tt|up|normal)?|mbox|hbox|label|tag|color|ce|pu|href|class|style|cssId)"
)
_TEXT_MARK = re.compile(r"\\.|[{}]")
_OPENING = re.compile(r"\s*+\{")
_BLANK_LINE = re.compile(r"\n[ \t]*+\n")
_OUTERMOST = {"align", "alignat", "flalign", "gather", "multline", "eqnarray"}
_TAKES_ARGUMENT = {"^", "_", "\\frac", "\\dfrac", "\\sqrt", "\\mathbf", "\\mathrm", "\\hat", "\\bar"}


class TexFault(NamedTuple):
    span: Span
    message: Message
    only_in_mathjax_4: bool = False


@dataclass
class _Group:
    opener: str  # "{", "\\left", an environment's name, or "" for the formula itself
    span: Span
    is_script: bool = False
    scripts: str = ""  # those that the current symbol has


class _Mistake(Exception):
    def __init__(self, span: tuple[int, int], message: Message, only_in_mathjax_4: bool = False) -> None:
        self.fault = TexFault(Span(*span), message, only_in_mathjax_4)


def _unclosed(group: _Group) -> _Mistake:
    closer = {"{": "}", "\\left": "\\right"}.get(group.opener, f"\\end{{{group.opener}}}")
    return _Mistake(group.span, Message("This has no matching {closer}.", closer=closer))


class _Reader:
    def __init__(self, tex: str, defined: set[str], aligned: bool) -> None:
        self.tex = tex
        self.defined = defined
        self.aligned = aligned
        self.groups = [_Group("", Span(0, 0))]

    def close(self, opener: str, token: re.Match[str]) -> None:
        group = self.groups[-1]
        if group.opener != opener:
            if any(each.opener == opener for each in self.groups):
                raise _unclosed(group)
            raise _Mistake(
                token.span(),
                Message("This {token} closes nothing.", token=shown(token[0])),
            )
        self.groups.pop()
        if not group.is_script:
            self.groups[-1].scripts = ""

    def skip_text(self, position: int) -> int:
        opening, depth = _OPENING.match(self.tex, position), 0
        if not opening:
            return position
        for mark in _TEXT_MARK.finditer(self.tex, position):
            depth += {"{": 1, "}": -1}.get(mark[0], 0)
            if not depth:
                return mark.end()
        raise _unclosed(_Group("{", Span(opening.end() - 1, opening.end())))

    def delimiter(self, token: re.Match[str]) -> int:
        following = _TOKEN.search(self.tex, token.end())
        if not following or following[0] not in _DELIMITERS:
            raise _Mistake(
                token.span(),
                Message("A bracket or a dot must follow {token}. Write a brace as \\{.", token=token[0]),
            )
        return following.end()

    def read(self, token: re.Match[str], after_script: bool) -> int:
        word, span, group = token[0], Span(*token.span()), self.groups[-1]
        if word in ("^", "_"):
            if word in group.scripts:
                raise _Mistake(
                    span,
                    Message(
                        "One symbol has two “{word}”. Group them with braces, or write an underscore as \\_.",
                        word=word,
                    ),
                )
            group.scripts += word
            return span.end
        if word == "{":
            self.groups.append(_Group(word, span, after_script))
            return span.end
        if word == "}":
            self.close("{", token)
            return span.end
        group.scripts = group.scripts if after_script or word in ("'", "\\limits") else ""
        if token[1] == "begin":
            if token[2] not in _ENVIRONMENTS and token[2] not in self.defined:
                raise _Mistake(span, Message("There is no environment “{token}”.", token=token[2]))
            if self.aligned and token[2].rstrip("*") in _OUTERMOST:
                raise _Mistake(
                    span,
                    Message(
                        "Sphinx already aligns this formula, and “{token}” cannot be nested. Use “aligned”.",
                        token=token[2],
                    ),
                    only_in_mathjax_4=not _BLANK_LINE.search(self.tex),  # then it is in `split`, not `align`
                )
            self.groups.append(_Group(token[2], span))
        elif token[1]:
            self.close(token[2], token)
        elif word == "\\left":
            self.groups.append(_Group(word, span))
            return self.delimiter(token)
        elif word == "\\right":
            self.close("\\left", token)
            return self.delimiter(token)
        elif word == "&" and (group.opener == "\\left" or not (group.opener or self.aligned)):
            raise _Mistake(
                span,
                Message("“&” aligns lines, and there are none here to align. Write the character as \\&."),
            )
        elif word == "#" and not self.defined:
            raise _Mistake(span, Message("Write “#” as \\# in a formula."))
        elif _TEXT.fullmatch(word):
            return self.skip_text(span.end)
        elif (
            word[1:2].isalpha()
            and word[1:].isascii()
            and word[1:] not in COMMANDS
            and word[1:] not in self.defined
        ):
            raise _Mistake(span, Message("There is no command {word}.", word=shown(word)))
        return span.end

    def check(self, position: int, end: int) -> None:
        last: re.Match[str] | None = None
        while (token := _TOKEN.search(self.tex, position, end)) or last:
            if last and last[0] in _TAKES_ARGUMENT and (not token or token[0] in ("}", "^", "_", "&")):
                raise _Mistake(last.span(), Message("Something must follow {last}.", last=last[0]))
            if not token:
                break
            position = self.read(token, last is not None and last[0] in ("^", "_"))
            last = token
        if len(self.groups) > 1:
            raise _unclosed(self.groups[-1])


def tex_fault(tex: str, defined: set[str], wrapped: bool) -> TexFault | None:
    """`defined` holds the commands and environments that the page defines for itself.

    Sphinx puts a `wrapped` formula of several lines in an environment that aligns them.
    """
    aligned = wrapped and ("\\\\" in tex or bool(_BLANK_LINE.search(tex)))
    try:
        _Reader(tex, defined, aligned).check(0, len(tex))
    except _Mistake as mistake:
        return mistake.fault
    return None
