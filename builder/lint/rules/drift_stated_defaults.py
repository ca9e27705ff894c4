"""The default that a passage states in words, against the one that its English states."""

import re

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.rule import Problem
from builder.lint.rules.drift_pair import Pair
from builder.lint.rules.drift_passages import Translated

_OPENS = r"[\s`*]{0,40}(?::\w+:`)?"
_LITERAL = (
    r"""(?P<word>None|True|False|true|false)|['"“](?P<string>[\w.-]{1,80})['"”]"""
    r"|(?P<number>[-+]?\d[\d.]{0,40}?(?:[eE][-+]?\d{1,9})?)"
)
_ENDS = r"[`*]{0,4}\s?(?=[。，,、；;）)（]|表示|代表|意味|即|です|입니다|\.(?![\dA-Za-z_])|$)"
_IS = r"(?:(?:设置?|設定?|取值?)?[为為是]|使用|采用|取|[は은:：])"
_DEFAULT = re.compile(
    r"(?:(?:默认|缺省|預設|デフォルト|既定|기본)(?:(?:情[况況]|状态)下[，,]?|で)?[值値값]?"
    rf"(?P<is>{_IS}{{1,2}})?"
    r"|\b[Dd]efaults?(?:\s+value)?(?:\s+(?:of|for)\s+[-\w`*.:]{1,80}(?=\s+is\b))?"
    r"(?:(?P<verb>\s+is|\s+to|\s?[:=])|\s?,)?)"
    # A bare word is a value only after "is" or a colon: "default settings" names none.
    rf"{_OPENS}(?:{_LITERAL}|(?(is)|(?(verb)|(?!)))(?P<bare>[A-Za-z][A-Za-z0-9_]{{0,40}})){_ENDS}",
    re.MULTILINE,
)
_BY_DEFAULT = re.compile(rf"(?:\bis|,){_OPENS}(?:{_LITERAL})[`*]{{0,4}}\s+by\s+default\b")


def _kind(stated: re.Match[str]) -> str | None:
    return "string" if stated.lastgroup == "bare" else stated.lastgroup


def _value(stated: re.Match[str]) -> str | float:
    try:
        return float(f"{float(stated['number'] or ''):.3g}")  # a page may round 1 / 3
    except ValueError:
        return stated[stated.lastgroup or 0].lower()


def stated_defaults(text: str) -> list[re.Match[str]]:
    return [*(_BY_DEFAULT.finditer(text) if "default" in text else ()), *_DEFAULT.finditer(text)]


def signature_default(passage: Translated) -> str:
    parameter = passage.described and passage.described.english.names.get(passage.parameter)
    return (parameter and parameter.default) or ""


def default_problem(pair: Pair, passage: Translated) -> Problem | None:
    ours = stated_defaults(passage.words)
    theirs = ours and stated_defaults(passage.english_words)
    if not theirs or set(map(_value, ours)) & set(map(_value, theirs)):
        return None
    # A bare word may describe the default, as "empty" does, so a literal goes before it.
    here, there = (max(reversed(side), key=lambda each: each.lastgroup != "bare") for side in (ours, theirs))
    if "bare" in (here.lastgroup, there.lastgroup) and _kind(here) != _kind(there):
        return None
    real = _DEFAULT.match(f"Default {signature_default(passage)}")
    # A default of None often stands for another value, and a flag may be given as 0 or 1.
    is_sure = _kind(here) == _kind(there) and not (real and _value(real) == _value(here))
    said = Message(
        "The default is given as {here} here and as {there} in {language}.",
        language=pair.language_name,
        here=shown(here[here.lastgroup or 0]),
        there=shown(there[there.lastgroup or 0]),
    )
    span = passage.span(*here.span(here.lastgroup or 0))
    return Problem(span, pair.says(said), severity=None if is_sure else Severity.HINT)
