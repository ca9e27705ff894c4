"""A rule is a decorated generator. Its docstring is its manual, which the catalogs translate."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from builder.core.findings import Severity
from builder.core.messages import Message, per_language
from builder.lint.settings import Scope
from builder.markup.document import Span

if TYPE_CHECKING:
    from builder.lint.change import ChangeProblem, WholeChange
    from builder.lint.page import Page

_LONGEST_QUOTE = 80


class Replacement(NamedTuple):
    span: Span
    text: str


def insert(offset: int, text: str) -> Replacement:
    return Replacement(Span(offset, offset), text)


def shown(text: str) -> str:
    """An author's text, short enough for a message."""
    text = " ".join(text[: 4 * _LONGEST_QUOTE].split())
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"


@dataclass(frozen=True, slots=True)
class Problem:
    span: Span
    message: Message | None = None  # by default, the first sentence of the rule's manual
    fix: str | Sequence[Replacement] | None = None  # a string replaces the span
    severity: Severity | None = None  # only to say less than the rule does, as in "not checked"
    reach: Span | None = None  # all that the mistake spoils, where that is more than the span
    certain: bool = True  # false where the author may have meant the text: the fix is then a suggestion

    @property
    def replacements(self) -> Sequence[Replacement]:
        return [Replacement(self.span, self.fix)] if isinstance(self.fix, str) else self.fix or ()


def _first_sentence(text: str) -> str:
    if text.endswith("。"):
        return text.partition("。")[0] + "。"
    return text.partition(". ")[0].rstrip(".") + "."


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    topic: str
    explanation: Message
    check: Callable[[Any], Iterable[Any]]
    scope: Scope | None  # None for a rule about a whole change
    explains: re.Pattern[str] | None = None
    covers: tuple[str, ...] = ()

    @property
    def summary(self) -> Message:
        return per_language(lambda language: _first_sentence(self.explanation.say(language)))


REGISTERED: dict[str, Rule] = {}


def _register(
    check: Callable[[Any], Iterable[Any]], severity: Severity, scope: Scope | None, **more: Any
) -> None:
    name = check.__name__.replace("_", "-")
    manual = " ".join((check.__doc__ or "").split())
    explanation = Message(manual)
    topic = check.__module__.rpartition(".")[2].partition("_")[0]
    if name in REGISTERED:
        raise ValueError(f"two rules are named {name}")
    REGISTERED[name] = Rule(name, severity, topic, explanation, check, scope, **more)


PageCheck = Callable[["Page"], Iterator[Problem]]
ChangeCheck = Callable[["WholeChange"], Iterator["ChangeProblem"]]


def rule(
    severity: Severity, on: Scope = Scope.ANY, explains: str = "", covers: tuple[str, ...] = ()
) -> Callable[[PageCheck], PageCheck]:
    """Register a rule about one page. Its topic is the first word of its module's name.

    `explains` matches the Sphinx warnings that say the same, which are then left out. If it has a group
    `name`, that must be the text of the problem's span; if not, the warning must be about the same block.
    `covers` names rules that stay quiet within this rule's problems: topics or rules.
    """

    def register(check: PageCheck) -> PageCheck:
        _register(check, severity, on, explains=re.compile(explains) if explains else None, covers=covers)
        return check

    return register


def change_rule(severity: Severity) -> Callable[[ChangeCheck], ChangeCheck]:
    """Register a rule about a whole change. It runs unconfined, so it must parse no page."""

    def register(check: ChangeCheck) -> ChangeCheck:
        _register(check, severity, None)
        return check

    return register
