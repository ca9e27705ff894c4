"""A constant such as `True`, `None` or "fast" that stands where the original has another."""

import re
from collections import Counter

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.languages import Language
from builder.lint.rule import Problem
from builder.lint.rules.drift_pair import Pair
from builder.lint.rules.drift_passages import Subject, Translated
from builder.lint.rules.drift_stated_defaults import stated_defaults

_CONSTANT = re.compile(
    r"""(?=['"“‘「TFNtfn])(?<![A-Za-z0-9_])(?:['"“‘「](?P<string>[A-Za-z][\w.-]{0,80}+)['"”’」]"""
    # In lower case these are ordinary words, unless they are code or all of a cell.
    r"|(?P<word>True|False|None(?! of)|TRUE|FALSE|NULL"
    r"|(?:\A|(?<=[`=]))(?:true|false|null|nil)(?=`|\Z)))(?![A-Za-z0-9_])",
    re.ASCII,
)
_INSTRUCTION = re.compile(r"(?:\A|\. )(?:Set|Use|Pass|Add) [^,;]{0,80}\Z")
_ALIASES = {"null": "none", "nil": "none"}
_NAME = re.compile(r"[`*](?!(?i:true|false|none|null|nil)\b)([-A-Za-z_][-\w.]*+)[`*=]", re.ASCII)


def _value(constant: re.Match[str]) -> str:
    value = (constant["word"] or constant["string"]).lower()
    return _ALIASES.get(value, value)


def _is_alone(constant: re.Match[str]) -> bool:
    return constant.string.strip("`* ") == constant[0]


def _is_code(constant: re.Match[str]) -> bool:
    return constant.string.endswith(("`", "="), 0, constant.start())


def _severity(
    passage: Translated, here: re.Match[str], there: re.Match[str], same_script: bool
) -> Severity | None:
    """None for what is likelier a quoted word and its translation, or two unrelated remarks."""
    is_cell = passage.is_cell and _is_alone(here) and _is_alone(there)
    is_default = any(each.start() <= there.start() < each.end() for each in stated_defaults(there.string))
    if here["string"] and there["string"]:
        is_code = _is_code(here) and _is_code(there)
        if same_script and not (is_default or is_cell or is_code):
            return None
        may_be_translated = same_script and not (is_default and (is_code or there["string"].islower()))
        is_sure = (is_default or is_code or is_cell) and not may_be_translated
        is_sure = is_sure or (is_cell and "default" in passage.all_english.lower())
    elif here.lastgroup != there.lastgroup:
        if not (is_cell or is_default):
            return None
        is_sure = is_cell
    else:
        # "It returns False on failure" may rightly become "It returns True on success".
        is_flipped = {_value(here), _value(there)} == {"true", "false"}
        is_told = _INSTRUCTION.search(there.string, 0, there.start()) and _NAME.search(there.string)
        is_sure = is_cell or is_default or bool(is_told) or not is_flipped
    # A translator often rewrites an API's description from its code.
    return Severity.WARNING if is_sure and passage.subject is Subject.PARAGRAPH else Severity.HINT


def constant_problem(pair: Pair, passage: Translated, language: Language) -> Problem | None:
    ours = list(_CONSTANT.finditer(passage.words))
    # An API's description that goes through several values is freely reworded.
    if not ours or (len(ours) > 1 and passage.subject is not Subject.PARAGRAPH):
        return None
    theirs = list(_CONSTANT.finditer(passage.english_words))
    our_counts, their_counts = Counter(map(_value, ours)), Counter(map(_value, theirs))
    added, lost = our_counts - their_counts, their_counts - our_counts
    if added.total() != 1 or lost.total() != 1:
        return None
    names = set(_NAME.findall(passage.words)), set(_NAME.findall(passage.english_words))
    if all(names) and names[0].isdisjoint(names[1]):
        return None  # they tell of different things, as the items of a reordered list do
    in_place = [each for each in zip(ours, theirs, strict=True) if _value(each[0]) != _value(each[1])]
    here = next(each for each, _ in in_place if _value(each) in added)
    there = next(each for _, each in in_place if _value(each) in lost)
    if not (severity := _severity(passage, here, there, language.script == pair.language.script)):
        return None
    is_sure = severity is Severity.WARNING and len(in_place) == 1
    said = pair.differs(Message("The values differ"), [here[0]], [there[0]])
    return Problem(passage.span(*here.span()), said, severity=None if is_sure else Severity.HINT)
