"""A profile's terms, as rules."""

import re
from collections.abc import Iterator
from functools import partial

from builder.core.messages import Message
from builder.languages import Language, language_named
from builder.lint.page import Page, PageKind
from builder.lint.rule import Problem, Rule
from builder.lint.settings import Scope, Term
from builder.markup.document import Span

FOR_CHINESE = ("", "chinese")  # as a term's scope
_BESIDE_A_WORD = re.compile(r"\A[a-z] |\0 [A-Za-z]\Z")


def languages_of(term: Term) -> tuple[str, ...]:
    if term.languages:
        return tuple((language_named(code) or Language.of(code)).base for code in term.languages)
    return ("zh",) if term.scope in FOR_CHINESE else ()


def _is_in_latin_phrase(term: Term, use: re.Match[str]) -> bool:
    """In Chinese text, such a phrase may be a proper name, as Environment Variable is."""
    around = use.string[max(use.start() - 2, 0) : use.start()], use.string[use.end() : use.end() + 2]
    is_for_chinese = languages_of(term) == ("zh",) if term.languages else term.scope not in list(Scope)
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


def term_rule(key: str, term: Term, scope: Scope | PageKind) -> Rule:
    explanation = Message.from_stored({"en": term.en, "zh": term.zh or term.en})
    covers = ("cjk-latin-spacing",) if term.replacement == "" else ()
    return Rule(
        f"term-{key}",
        term.severity,
        explanation,
        partial(_uses_of, term),
        scope,
        covers=covers,
        languages=languages_of(term),
    )
