"""Quicker highlighting with the same result. It is a sixth of the time to build an API page."""

import re
from collections.abc import Callable
from typing import Any

from pygments.formatter import Formatter
from pygments.lexers.python import PythonLexer
from sphinx.highlighting import PygmentsBridge

Match = Callable[[str, int], re.Match[str] | None]
Rule = tuple[Match, Any, Any]  # with its action and the next state

_new_formatter = PygmentsBridge.get_formatter
_formatters: dict[str, Formatter[str]] = {}
_MOST_FORMATTERS = 16
_NAMES_A_GROUP = re.compile(r"\\[1-9]|\(\?P[<=]|\(\?\(")


def _formatter(bridge: PygmentsBridge, **options: Any) -> Formatter[str]:
    """A new one works out a whole style sheet, which a page does not use."""
    key = repr((bridge.formatter, bridge.formatter_args, options))
    if key not in _formatters:
        if len(_formatters) == _MOST_FORMATTERS:
            _formatters.clear()
        _formatters[key] = _new_formatter(bridge, **options)
    return _formatters[key]


def in_one_search(rules: list[Rule]) -> list[Rule]:
    """Pygments tries some forty patterns in turn for a token. Here a first rule, which never matches,
    tries them all at once and puts the one that applies in the second place.
    """
    patterns: list[re.Pattern[str]] = [rule[0].__self__ for rule in rules]  # type: ignore[attr-defined]
    if any(_NAMES_A_GROUP.search(each.pattern) for each in patterns):
        return rules
    alternatives = (
        f"(?{'i' * bool(each.flags & re.IGNORECASE)}:{each.pattern.removeprefix('(?i)')})(?P<rule{number}>)"
        for number, each in enumerate(patterns)
    )
    every = re.compile("|".join(alternatives), PythonLexer.flags)
    by_group: dict[int | None, Rule] = dict(zip(every.groupindex.values(), rules, strict=True))

    def choose(text: str, position: int) -> None:
        found = every.match(text, position)
        chosen[1] = by_group[found.lastindex] if found else rules[0]

    chosen: list[Rule] = [(choose, None, None), rules[0]]
    return chosen


def speed_up_highlighting() -> None:
    """Only for a process with one thread."""
    PygmentsBridge.get_formatter = _formatter  # type: ignore[method-assign, assignment]
    states = PythonLexer()._tokens
    states["root"] = in_one_search(states["root"])
