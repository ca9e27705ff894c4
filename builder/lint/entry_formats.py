"""Python's format strings as `msgfmt -c` compares them. Babel's checker differs from it both ways."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from gettext import c2py
from itertools import count
from string import Formatter
from typing import NamedTuple

from builder.core.messages import Message
from builder.core.text import shown
from builder.lint.entry_marks import differs, is_extra, lacks
from builder.markup.catalog import Catalog, Entry

_DIRECTIVE = re.compile(r"%(\([^()]*+\))?[-+ #0]*+(\*|\d*+)(?:\.(\*|\d*+))?[hlL]?(.?)", re.DOTALL)
_TYPES = {letter: group for group in ("c", "sr", "diuoxX", "eEfgG", "%") for letter in group}
_PLURAL = re.compile(r"\bplural\s*=([^;]+)")
_OFTEN = 5  # of the numbers up to 1,000, as in gettext


class _Argument(NamedTuple):
    key: str | int  # its name, or else its position
    type: str
    written: str


def _percent_arguments(text: str) -> Iterator[_Argument]:
    positions = count()
    for found in _DIRECTIVE.finditer(text):
        name, width, precision, letter = found.groups()
        if letter not in _TYPES:
            said = Message("“{text}” is no placeholder. Write a percent sign as `%%`.", text=shown(found[0]))
            raise ValueError(said)
        yield from (
            _Argument(next(positions), _TYPES["d"], found[0]) for each in (width, precision) if each == "*"
        )
        if name or letter != "%":
            yield _Argument(name or next(positions), _TYPES[letter], found[0])


def _brace_arguments(text: str) -> Iterator[_Argument]:
    positions = count()
    try:
        for _, name, spec, conversion in Formatter().parse(text):
            if name is not None:
                written = "{" + name + f"!{conversion}" * bool(conversion) + f":{spec}" * bool(spec) + "}"
                yield _Argument(written if name else next(positions), "", written)
    except ValueError:
        raise ValueError(Message("A brace here is part of no placeholder. Write it twice.")) from None


_READERS = {"python-format": _percent_arguments, "python-brace-format": _brace_arguments}
PYTHON_FORMATS = frozenset(_READERS)


@lru_cache(maxsize=32)
def _frequent_forms(plural_forms: str) -> frozenset[int]:
    declared = _PLURAL.search(plural_forms)
    try:
        uses = Counter(map(c2py(declared[1]), range(1001))) if declared else {}
    except (ValueError, ArithmeticError, SyntaxError):
        return frozenset()
    return frozenset(form for form, times in uses.items() if times >= _OFTEN)


def may_spell_number_out(catalog: Catalog, entry: Entry, form: int) -> bool:
    """True of a plural form for few numbers, such as English's first. Russian's first is also for 21."""
    if len(entry.msgstrs) == 1:
        return False
    is_bounded = any(flag.startswith("range:") for flag in entry.flags)
    return is_bounded or form not in _frequent_forms(catalog.headers.get("plural-forms", ""))


def format_fault(flag: str, source: str, text: str, may_omit_names: bool) -> Message | None:
    """The first reason to refuse a translation. There is none if its source is no valid format string."""
    try:
        wanted = list(_READERS[flag](source))
    except ValueError:
        return None
    theirs = {each.key: each for each in wanted}
    mixes_named_and_not = flag == "python-format" and len(set(map(type, theirs))) > 1
    if mixes_named_and_not or any(each.type != theirs[each.key].type for each in wanted):
        return None
    try:
        ours = list(_READERS[flag](text))
    except ValueError as error:
        said: Message = error.args[0]
        return said
    given = {each.key for each in ours}
    lost = [each for key, each in theirs.items() if key not in given]
    lost = [each for each in lost if isinstance(each.key, int) or not may_omit_names]
    for own in ours:
        if own.key not in theirs:
            return differs(lost[0].written, own.written) if lost else is_extra(own.written)
        if own.type != theirs[own.key].type and not any(isinstance(each.key, int) for each in lost):
            if isinstance(own.key, int) and Counter(each.type for each in ours) == Counter(
                each.type for each in theirs.values()
            ):
                return Message("Placeholders without names must keep their source's order.")
            return differs(theirs[own.key].written, own.written)
    if lost and isinstance(lost[0].key, int):  # of these, any may be the one that is left out
        missing = Counter(each.written for each in theirs.values()) - Counter(each.written for each in ours)
        return lacks(next(iter(missing), lost[0].written))
    return lacks(lost[0].written) if lost else None
