"""A rule is a decorated generator. Its docstring is its manual, which the catalogs translate."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from builder.core.findings import Severity
from builder.core.messages import Message, per_language
from builder.lint.catalog_page import CatalogPage
from builder.lint.change import ChangeProblem, WholeChange
from builder.lint.page import Page, PageKind
from builder.lint.settings import Scope
from builder.markup.document import Span
from builder.markup.replacements import Replacement
from builder.profiles import Profile
from builder.site.extensions import NameKind


@dataclass(frozen=True, slots=True)
class Problem:
    span: Span
    message: Message | None = None  # by default, the first sentence of the rule's manual
    fix: str | Sequence[Replacement] | None = None  # a string replaces the span
    severity: Severity | None = None  # only to say less than the rule does, as in "not checked"
    reach: Span | None = None  # all that the mistake spoils, where that is more than the span
    certain: bool = True  # false where the author may have meant the text: the fix is then a suggestion
    restores: bool = False  # the fix brings back the markup of a translation's source, so it may alter code
    lacks: tuple[NameKind, str] | None = None  # a name that would mend it, if the project's `conf.py` had it
    near: tuple[str, ...] = ()  # the names like that one, which the site does have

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
    explanation: Message
    check: Callable[[Any], Iterable[Any]]
    scope: Scope | PageKind | None  # None for a rule about a whole change
    explains: re.Pattern[str] | None = None
    covers: tuple[str, ...] = ()
    covered_by: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()  # by default, all
    guesses: bool = False
    topic: str = ""  # the name of its rule set, which the rulebook fills in

    @property
    def summary(self) -> Message:
        return per_language(lambda language: _first_sentence(self.explanation.say(language)))


@dataclass(frozen=True)
class RuleSet:
    """Rules that a profile turns on together. The core's are in `rules`, and a plug-in's among its parts."""

    name: str
    title: Message
    rules: Sequence[Rule]
    applies: Callable[[Profile], bool] = lambda profile: True  # false where they could never report anything


def _from_function(
    check: Callable[[Any], Iterable[Any]], severity: Severity, scope: Scope | PageKind | None, **more: Any
) -> Rule:
    manual = " ".join((check.__doc__ or "").split())
    return Rule(check.__name__.replace("_", "-"), severity, Message(manual), check, scope, **more)


def rule(
    severity: Severity,
    on: Scope | PageKind = Scope.ANY,
    explains: str = "",
    covers: tuple[str, ...] = (),
    covered_by: tuple[str, ...] = (),
    languages: tuple[str, ...] = (),
    guesses: bool = False,
) -> Callable[[Callable[[Page], Iterator[Problem]]], Rule]:
    """Make a rule about one page. It runs once a rule set lists it.

    `explains` matches the Sphinx warnings that say the same, which are then left out. If it has a group
    `name`, that must be the text of the problem's span; if not, the warning must be about the same block.
    `covers` names the rules or rule sets that stay quiet within this rule's problems. `covered_by` is the
    reverse, for a plug-in's rule that must stay quiet within the problems of a rule that does not know it.
    `languages` are the codes, without script or territory, of those whose prose the rule is for.
    `guesses` marks a rule that calls a name unknown or taken, going by the scans. Where the project's own
    Sphinx built the page, it reports only what a warning confirms.
    """
    pattern = re.compile(explains) if explains else None
    return partial(
        _from_function,
        severity=severity,
        scope=on,
        explains=pattern,
        covers=covers,
        covered_by=covered_by,
        languages=languages,
        guesses=guesses,
    )


def entry_rule(
    severity: Severity, explains: str = "", covers: tuple[str, ...] = (), languages: tuple[str, ...] = ()
) -> Callable[[Callable[[CatalogPage], Iterator[Problem]]], Rule]:
    """Make a rule about the entries of a gettext catalog. The arguments are those of `rule`."""
    pattern = re.compile(explains) if explains else None
    return partial(
        _from_function,
        severity=severity,
        scope=Scope.CATALOG,
        explains=pattern,
        covers=covers,
        languages=languages,
    )


def change_rule(
    severity: Severity, guesses: bool = False
) -> Callable[[Callable[[WholeChange], Iterator[ChangeProblem]]], Rule]:
    """Make a rule about a whole change. It runs unconfined, so it must parse no page.

    One that `guesses` is left out where the project's own Sphinx builds the pages, and warns of the same.
    """
    return partial(_from_function, severity=severity, scope=None, guesses=guesses)
