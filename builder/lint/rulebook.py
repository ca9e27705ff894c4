"""The rules that a profile turns on, with its severities and terms."""

import pkgutil
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module

from builder.core.findings import Severity
from builder.core.messages import Message
from builder.lint import rules
from builder.lint.page import Page
from builder.lint.rule import REGISTERED, Problem, Rule
from builder.lint.settings import Scope, Settings, Term, bad_lint_settings, read_settings
from builder.markup.document import Span
from builder.profiles import Profile

# Loaded with this module, so that the questions which rules ask are known wherever they are answered.
for _module in pkgutil.iter_modules(rules.__path__):
    import_module(f"{rules.__name__}.{_module.name}")

_BESIDE_A_WORD = re.compile(r"\A[a-z] |\0 [A-Za-z]\Z")


@dataclass(frozen=True)
class Rulebook:
    settings: Settings
    rules: dict[str, Rule]  # those that are on
    names: frozenset[str]  # of all, on or off


def _is_in_latin_phrase(term: Term, use: re.Match[str]) -> bool:
    """In Chinese text, such a phrase may be a proper name, as Environment Variable is."""
    around = use.string[max(use.start() - 2, 0) : use.start()], use.string[use.end() : use.end() + 2]
    is_for_chinese = term.scope not in (Scope.ANY, Scope.RST, Scope.MARKDOWN)
    return is_for_chinese and use[0].isascii() and bool(_BESIDE_A_WORD.search("\0".join(around)))


def _uses_of(term: Term, page: Page) -> Iterator[Problem]:
    uses = list(term.pattern.finditer(page.prose))
    if not uses or (term.unless_page and term.unless_page.search(f"{page.path}\n{page.text}")):
        return
    excused: dict[Span, bool] = {}
    for use in uses:
        line = page.document.whole_line(use.start())
        if line not in excused:
            excused[line] = bool(term.unless_line and term.unless_line.search(page.text, *line))
        if use[0] and not excused[line]:
            fits = not term.replace_if or term.replace_if.match(page.prose, use.start())
            fix = use.expand(term.replacement) if fits and term.replacement is not None else None
            yield Problem(Span(*use.span()), fix=fix, certain=not _is_in_latin_phrase(term, use))


def _term_rule(key: str, term: Term) -> Rule:
    explanation = Message.from_stored({"en": term.en, "zh": term.zh or term.en})
    covers = ("cjk-latin-spacing",) if term.replacement == "" else ()
    return Rule(
        f"term-{key}", term.severity, "terms", explanation, partial(_uses_of, term), term.scope, None, covers
    )


_RULEBOOKS: dict[str, Rulebook] = {}


def rulebook(profile: Profile) -> Rulebook:
    if profile.digest not in _RULEBOOKS:
        settings = read_settings(profile)
        terms = (_term_rule(key, term) for key, term in settings.terms.items())
        every = REGISTERED | {each.name: each for each in terms}
        if unknown := sorted(settings.rules.keys() - every.keys()):
            raise bad_lint_settings(profile, f"rules.{unknown[0]}: no such rule")
        chosen = {
            name: replace(each, severity=Severity(severity))
            for name, each in every.items()
            if (severity := settings.rules.get(name, each.severity)) != "off"
        }
        _RULEBOOKS[profile.digest] = Rulebook(settings, chosen, frozenset(every))
    return _RULEBOOKS[profile.digest]
